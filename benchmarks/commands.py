"""Whole commands, by the clock, with the engine already compiled."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Options, Row, compare_with_target, time_calls
from smarts.lessons.submission import Submission

LARGE_WORLD_OPTIONS = (
    "--set width=500 --set height=500 --set critters=10000 --set plants=37500 --set rocks=25000"
)
COMMANDS = {  # command line → (label, target in seconds or 0)
    "--help": ("--help", 0.3),
    "run --steps 1": ("run --steps 1", 1),
    "run --steps 1000000": ("run --steps 1000000", 0),
    f"run --steps 500 {LARGE_WORLD_OPTIONS} --save large.smarts": (
        "run 500×500, 10,000 critters, 500 steps, saved",
        0,
    ),
    "run large.smarts --steps 1": ("run that file for 1 step", 0),
    "run --steps 5000 --set generation_length=100 --set hidden_units=16": (
        "run, evolving with 16 hidden units",
        0,
    ),
    "maze": ("maze", 0),
    "maze labyrinth --size 61": ("maze labyrinth --size 61", 0),
    "grade homework.toml class": ("grade, 60 hand-ins with a reading and a challenge", 0),
}
HOMEWORK = """
[lesson]
title = "Timed"
steps = 5000

[[questions]]
ask = "How many meals?"
measure = "meals"
within = 1

[[questions]]
ask = "Eat more."
measure = "late_meals"
at_least = 0.2
may_change = ["learning_rate"]
"""


def _write_submissions(directory: Path, student_count: int) -> None:
    (directory / "homework.toml").write_text(HOMEWORK)
    (directory / "class").mkdir()
    for index in range(student_count):
        submission = Submission("Timed", f"Student {index}", (5000, {"learning_rate": 0.1}))
        submission.save(directory / "class" / f"{index}.toml")


def measure_section(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        _write_submissions(Path(directory), 60)
        for command_line, (title, max_seconds) in COMMANDS.items():
            seed = [] if command_line.startswith(("--", "run large", "grade")) else ["--seed", "1"]
            command = [sys.executable, "-m", "smarts", *command_line.split(), *seed]
            run = partial(subprocess.run, command, cwd=directory, check=True, capture_output=True)
            run()
            yield compare_with_target(
                f"smarts {title}", time_calls(options, run, 1), " s", maximum=max_seconds
            )
