"""A process that ends in the middle of a write leaves the old file as it was."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

BLOCKING_WRITE_SCRIPT = """
import signal, sys, time
from smarts.cli import app, main
from smarts.storage.files import write_atomically

def write_and_block(_):
    with write_atomically(sys.argv[1]) as file:
        file.write(b"new" * 10_000)
        # As in the compiler, or compiled code: this thread does not receive Ctrl+C.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        print(flush=True)
        time.sleep(100)

app.main = write_and_block
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_termination_during_a_write_keeps_the_old_file(tmp_path, signal_name):
    path = tmp_path / "mine.smarts"
    path.write_text("old")
    command = [sys.executable, "-c", BLOCKING_WRITE_SCRIPT, path]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout.readline()
            process.send_signal(getattr(signal, signal_name))
            stderr = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert path.read_text() == "old"
    if signal_name == "SIGINT":
        assert (process.returncode, stderr) == (130, "smarts: stopped.\n")
        assert list(tmp_path.iterdir()) == [path]
