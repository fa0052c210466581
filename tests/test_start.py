"""start.py, copied to a temporary directory, with pip and the operating system mocked."""

import ctypes
import importlib.util
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.paths import ROOT


@pytest.fixture
def start(tmp_path):
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def set_platform(start):
    """Return a function that mocks the interpreter and the platform, for start.py only."""

    def set_platform(
        minor=14,
        system="linux",
        machine="x86_64",
        bits=64,
        name="cpython",
        gil=True,
        release="2.34",
    ):
        start.sys = SimpleNamespace(
            **vars(sys)
            | {
                "version_info": (3, minor, 0),
                "platform": system,
                "maxsize": 2 ** (bits - 1) - 1,
                "implementation": SimpleNamespace(name=name),
            }
        )
        start.platform = SimpleNamespace(
            **vars(platform)
            | {
                "machine": lambda: machine,
                "mac_ver": lambda: (release,),
                "libc_ver": lambda: ("glibc", release),
            }
        )
        start.sysconfig = SimpleNamespace(
            **vars(sysconfig) | {"get_config_var": {"Py_GIL_DISABLED": not gil}.get}
        )

    return set_platform


@pytest.fixture
def system(start, set_platform):
    """Record commands instead of running them. Those with an argument in `failing` fail."""
    system = SimpleNamespace(commands=[], failing=set())

    def run_command(*command, quiet=False):
        if "venv" in command:
            start.VENV.mkdir(exist_ok=True)
        if not quiet:
            system.commands.append(command)
        return start.VENV.exists() and not system.failing.intersection(command)

    set_platform()
    start.run_command = run_command
    start.find_missing_packages = lambda _: []
    start.launch_module = lambda module, arguments: (
        system.commands.append((module, *arguments)) or 0
    )
    return system


@pytest.mark.parametrize(
    ("python", "message"),
    [
        ({"system": "darwin", "release": "15.1"}, "numba.*Intel Mac.*Apple silicon"),
        ({"system": "darwin", "machine": "arm64", "release": "13.7.1"}, "macOS 14.*has 13.7.1"),
        ({"release": "2.9"}, "glibc 2.34.*has 2.9"),
        ({"machine": "aarch64", "release": "2.36"}, "glibc 2.39.*has 2.36"),
        ({"minor": 16}, "numba.*not built for Python 3.16.*Install Python 3.15"),
        ({"system": "win32", "machine": "AMD64", "bits": 32}, "32-bit.*Install a 64-bit"),
        ({"gil": False}, "PySide6.*free-threaded.*standard Python"),
        ({"name": "pypy"}, "not built for pypy.*standard Python"),
    ],
)
def test_an_unsupported_python_is_reported_before_any_command(
    start, set_platform, system, python, message
):
    set_platform(**python)
    with pytest.raises(SystemExit, match=message):
        start.main([])
    assert system.commands == []


@pytest.mark.parametrize(
    "python",
    [
        {"minor": 15, "system": "darwin", "machine": "arm64", "release": "14.0"},
        {"minor": 15},
        {"minor": 14, "system": "win32", "machine": "AMD64"},
    ],
)
def test_a_supported_python_installs_wheels_and_launches(start, set_platform, system, python):
    set_platform(**python)
    assert start.main(["run", "--steps", "1"]) == 0
    venv, pip, smarts = system.commands
    assert "venv" in venv
    assert any(str(argument).startswith("--only-binary=llvmlite,numba") for argument in pip)
    assert smarts == ("smarts", "run", "--steps", "1")


def test_any_python_launches_an_existing_installation(start, set_platform, system):
    start.main([])
    system.commands.clear()
    set_platform(minor=16)
    start.main([])
    assert system.commands == [("smarts",)]


def test_the_engine_is_compiled_before_the_first_launch_and_after_an_update(
    start, system, tmp_path
):
    def launch_and_detect_compile():
        system.commands.clear()
        start.main([])
        assert system.commands[-1] == ("smarts",)
        return any("compile" in command for command in system.commands)

    source = tmp_path / "smarts" / "engine.py"
    source.parent.mkdir()
    source.write_text("old")
    assert [launch_and_detect_compile(), launch_and_detect_compile()] == [True, False]
    source.write_text("new")
    system.failing = {"compile"}
    assert launch_and_detect_compile()
    system.failing = set()
    assert [launch_and_detect_compile(), launch_and_detect_compile()] == [True, False]


def test_a_failed_install_names_both_likely_causes_and_is_retried(start, system):
    system.failing = {"install"}
    with pytest.raises(SystemExit, match=r"(?s)none for this Python on this system.*network"):
        start.main([])
    system.failing = set()
    system.commands = []
    start.main([])
    pip, *_ = system.commands
    assert "install" in pip


def test_extras_accumulate_and_changed_dependencies_are_installed(start, system, tmp_path):
    for extras in ({"test"}, {"lint"}, {"test"}, set()):
        start.install_project(extras)
    (tmp_path / "pyproject.toml").write_text("changed")
    start.install_project({"test"})
    installed = [command[-1] for command in system.commands if "install" in command]
    assert installed == [".[test]", ".[lint,test]", ".[test]"]


@pytest.mark.parametrize(("bits", "expected"), [(64, True), (32, False)])
def test_a_venv_of_an_unsupported_python_is_not_reused(
    start, tmp_path, monkeypatch, bits, expected
):
    (tmp_path / "pip.py").touch()
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys; sys.base_prefix = 'elsewhere'; sys.maxsize = {2 ** (bits - 1) - 1}"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    start.PYTHON = Path(sys.executable)
    assert start.is_venv_usable() == expected


def test_without_a_console_a_failure_opens_a_message_box(start, system, monkeypatch):
    messages = []
    user32 = SimpleNamespace(MessageBoxW=lambda _, text, *__: messages.append(text))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(user32=user32), raising=False)
    start.HAS_NO_CONSOLE = True
    start.sys.stderr = None
    system.failing = {"install"}
    with pytest.raises(SystemExit):
        start.main([])
    (text,) = messages
    assert text.startswith("The install failed. To see why, run `py start.py` in a terminal.")


def test_a_command_may_print_what_the_pipe_cannot_encode(start, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setenv("PYTHONUTF8", "0")
    monkeypatch.setenv("LC_ALL", "C")
    assert start.run_command(sys.executable, "-c", r"print('\u03b7')", quiet=True)


def test_only_the_program_writes_to_stdout_and_its_exit_status_is_kept(start, tmp_path):
    (tmp_path / "program.py").write_text("import sys; print(*sys.argv[1:]); sys.exit(3)")
    script = (
        "import pathlib, sys, start; start.PYTHON = pathlib.Path(sys.executable); "
        "start.print_status('\\u03b7'); start.run_command(sys.executable, '-c', 'print(\"pip\")'); "
        "sys.exit(start.launch_module('program', ['two words']))"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stdout.strip()) == (3, b"two words")
    assert result.stderr.split()[-1] == b"pip"
