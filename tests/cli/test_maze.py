"""`smarts maze`: training, stop conditions, and parsing its own output."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.layout import Tile
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.parsers import parse_maze_text
from smarts.tasks.maze.scenario import BUILT_IN


def test_the_default_gives_41_moves_on_every_seed(run_cli):
    for seed in range(25):
        assert "Greedy path: 41 moves. Shortest: 41 moves." in run_cli(f"maze --seed {seed}")


def test_a_large_labyrinth_is_solved(run_cli):
    result = json.loads(run_cli("maze labyrinth --size 41x41 --seed 1 --json"))
    path, tiles = result["path"], labyrinth(41, 41, 1).tiles
    assert len(path) - 1 == result["path_length"] == result["shortest_length"] > 200
    assert [tiles[row, column] for row, column in path] == [0] * (len(path) - 1) + [Tile.GOAL]
    assert all(np.abs(np.subtract(*pair)).sum() == 1 for pair in pairwise(path))


# Custom cell symbols can be parsed only with their scenario.
@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"jumps", "bridge", "two-exits"}))
@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ("", "Trained until the greedy path was optimal."),
        ("--steps 0", "no path yet"),
        ("--steps 20000", "The greedy path is"),
        ("--set eta=0", "Not trained"),
        ("", "Stopped at the cap"),
    ],
)
def test_the_printed_maze_parses_to_the_same_plan(
    run_cli, monkeypatch, name, options, expected_text
):
    if "cap" in expected_text:
        monkeypatch.setattr(Maze, "training_cap", 1)
    text = run_cli(f"maze {name} --seed 1 {options}")
    plan = Maze(name, seed=1).plan
    assert expected_text in text
    plan = plan.get_stage(20000 if "20000" in options else 0)
    parsed = parse_maze_text(f"$ smarts maze {name}\n{text}$ ")
    padding = int(parsed.tiles.shape != plan.tiles.shape)
    assert np.array_equal(parsed.tiles, np.pad(plan.tiles, padding, constant_values=Tile.WALL))
    assert parsed.start == (plan.start[0] + padding, plan.start[1] + padding)


def test_a_saved_run_resumes_as_in_python(run_cli):
    run_cli("maze cliff --seed 2 --set update=sarsa --steps 700 --save a.smarts")
    result = json.loads(run_cli("maze a.smarts --steps 4300 --json --csv a.csv"))
    maze = Maze("cliff", seed=2, update="sarsa")
    maze.step(5000)
    assert (result["q"], result["q_optimal"]) == (maze.q.tolist(), maze.q_optimal.tolist())
    assert len(Path("a.csv").read_text("utf-8").splitlines()) == 1 + maze.episodes


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("maze bad.txt", "line 2, column 2"),
        ("maze missing.txt", "missing.txt"),
        ("maze labirynth", "labyrinth"),
        ("maze cliff --size 9x9", "--size goes with the labyrinth"),
        ("maze labyrinth --size big", "41x21"),
        ("maze --set gamma=1 --set step_reward=1", "infinite"),
    ],
)
def test_invalid_input_gives_an_error_message(run_cli, command_line, expected_message):
    Path("bad.txt").write_text("S..\n.x$")
    assert expected_message in run_cli(command_line, status=2)
