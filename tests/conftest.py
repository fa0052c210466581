import pytest
from hypothesis import settings

from smarts.cli import main

pytest.register_assert_rewrite("tests.support")

settings.register_profile("repeatable", derandomize=True, database=None, deadline=None)
settings.load_profile("repeatable")


@pytest.fixture
def run_cli(capsys, monkeypatch, tmp_path):
    """Return a function that runs a `smarts` command line in an empty directory.

    It asserts the exit `status`, and returns stdout if that is 0, or else stderr.
    """
    monkeypatch.chdir(tmp_path)

    def run_command_line(command_line, status=0):
        assert main(command_line.split()) == status
        stdout, stderr = capsys.readouterr()
        assert not (stdout if status else stderr)
        return stderr if status else stdout

    return run_command_line
