"""A learner from a file works in other processes, and its output stays out of the results."""

import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

import smarts
from smarts.cli import main
from tests.support.learners import (
    LEARN_LINE,
    create_learner_maze,
    get_learned_state,
    write_learner_file,
)

START_METHODS = sorted({"forkserver", "spawn"} & set(multiprocessing.get_all_start_methods()))


def step_maze(maze):
    maze.step(20)
    return maze


@pytest.mark.parametrize("start_method", START_METHODS)
def test_a_process_pool_runs_the_source_that_was_loaded(start_method, tmp_path):
    path = write_learner_file(tmp_path)
    first_class = smarts.load_learner(path)
    second_class = smarts.load_learner(write_learner_file(tmp_path, LEARN_LINE, "return"))
    path.unlink()
    mazes = [
        step_maze(create_learner_maze(first_class)),
        step_maze(create_learner_maze(second_class)),
    ]
    with ProcessPoolExecutor(1, multiprocessing.get_context(start_method)) as pool:
        results = list(pool.map(step_maze, mazes))
    assert [type(maze.learner) for maze in results] == [first_class, second_class]
    assert [maze.learner.weights.any() for maze in results] == [True, False]
    assert list(map(get_learned_state, results)) == [
        get_learned_state(step_maze(maze)) for maze in mazes
    ]


@pytest.mark.parametrize(
    "command",
    [
        "run --steps 5 --json",
        "maze cliff-walk --steps 5 --json",
        "maze cliff-walk --solve --json",
        "sweep --vary learning_rate=0.01,0.02 --repeats 2 --steps 5",
    ],
)
def test_printing_does_not_change_the_standard_output(command, tmp_path, capsys):
    path = write_learner_file(tmp_path)
    arguments = [*command.split(), "--seed", "1", "--learner", str(path)]
    assert main(arguments) == 0
    expected = capsys.readouterr().out
    assert expected
    write_learner_file(tmp_path, LEARN_LINE, f"print('learning'); {LEARN_LINE}")
    path.write_text(path.read_text("utf-8") + "\nprint('loading')\n", "utf-8")
    assert main(arguments) == 0
    output = capsys.readouterr()
    assert output.out == expected
    assert "loading" in output.err
    assert ("learning" in output.err) == ("--solve" not in command)


def test_native_output_and_exit_handlers_go_to_stderr(tmp_path):
    statements = "import atexit, os; os.write(1, b'native'); atexit.register(print, 'exiting')"
    path = write_learner_file(tmp_path, LEARN_LINE, f"{statements}; {LEARN_LINE}")
    arguments = ["maze", "cliff-walk", "--steps", "2", "--json", "--learner", str(path)]
    if os.name == "posix":
        arguments += ["--csv", "/dev/stdout"]
    process = subprocess.run(
        [sys.executable, "-m", "smarts", *arguments], capture_output=True, text=True, check=True
    )
    *csv_lines, json_line = process.stdout.splitlines()
    assert json.loads(json_line)["steps"] == 2
    assert [line.split(",")[0] for line in csv_lines] == (["episode"] if os.name == "posix" else [])
    assert process.stderr.split() == ["nativenativeexiting", "exiting"]
