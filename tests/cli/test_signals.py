"""A command that receives a stop signal saves its partial results."""

import signal
import subprocess
import sys

import pytest

from smarts.simulation.loader import open_file

SELF_SIGNALLING_SCRIPT = """
import signal, sys
from tqdm import tqdm
from smarts.cli import main

def update(bar, count, sent=[]):
    if count and not sent:
        sent.append(signal.raise_signal({number}))

tqdm.update = update
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("signal_name", "command_line"),
    [
        ("SIGINT", "run --steps 1e12"),
        ("SIGTERM", "maze --steps 1e12"),
        ("SIGTERM", "sweep --repeats 100000"),
        ("SIGHUP" if hasattr(signal, "SIGHUP") else "SIGBREAK", "sweep --repeats 100000"),
    ],
)
def test_partial_results_are_saved(tmp_path, signal_name, command_line):
    signal_number = getattr(signal, signal_name)
    path = tmp_path / "a.smarts"
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [
        sys.executable,
        "-c",
        code + SELF_SIGNALLING_SCRIPT.format(number=signal_number),
        *command_line.split(),
    ]
    process = subprocess.run([*command, "--save", path], capture_output=True, timeout=120)
    assert process.returncode == 128 + signal_number, process.stderr
    saved = open_file(path)
    assert saved.rows() if command_line.startswith("sweep") else saved.steps
