"""Saved mazes and scenarios: valid ones are exact, and invalid ones are rejected by file name."""

import json
import os
import random

import pytest

from smarts import InputError
from smarts.simulation.loader import open_file
from smarts.tasks.maze import reports
from smarts.tasks.maze.layout import Tile
from smarts.tasks.maze.maze import Maze
from tests.support.archives import (
    corrupt_array,
    corrupt_file,
    corrupt_line,
    corrupt_record,
    read_members,
    read_stored_array,
)
from tests.support.maze_reference import capture_maze_state
from tests.support.paths import SAMPLES
from tests.support.version_1 import assert_nothing_lost

ARCHIVE = SAMPLES / "maze-1.smarts"
SCENARIO = SAMPLES / "maze-1.toml"


@pytest.mark.parametrize("steps", [0, 777])
@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("source", ["obstacle-course", SCENARIO])
def test_saved_maze_continues_bit_for_bit(tmp_path, source, is_edited, steps):
    maze = Maze.load(source) if source == SCENARIO else Maze(source, seed=1)
    maze.step(steps)
    if is_edited:
        maze.paint([(2, 1)], Tile.CLIFF)
        maze.drive(next(filter(maze.is_action_allowed, range(4))))
    maze.save(tmp_path / "a.smarts")
    loaded = open_file(tmp_path / "a.smarts")
    for step_count in (0, 1, 3000):
        assert loaded.step(step_count) == maze.step(step_count)
        assert capture_maze_state(loaded) == capture_maze_state(maze)


def test_a_scenario_starts_the_same_run(tmp_path):
    maze = Maze.load(SCENARIO)
    maze.scenario.save(tmp_path / "a.toml")
    reloaded = open_file(tmp_path / "a.toml")
    assert reloaded.step(100) == maze.step(100)
    assert capture_maze_state(reloaded) == capture_maze_state(maze)


def test_format_1_samples_load_without_loss(tmp_path):
    maze = Maze.load(ARCHIVE)
    start = Maze.load(SCENARIO)
    assert (start.seed, start.params.slip, start.note) == (11, 0.2, "Mind the hole.")
    assert start.plan.to_compact_text().split() == ["S...", ".#H.", "C..$"]
    assert (maze.steps, maze.changes) == (203, ((100, "γ = 0.9"),))
    assert maze.params == start.params.changed({"gamma": 0.9})
    assert maze.q.ravel().tolist() == read_stored_array(ARCHIVE, "weights", "<f8")
    maze.save(tmp_path / "again.smarts")
    assert_nothing_lost(read_members(ARCHIVE), read_members(tmp_path / "again.smarts"), maze)


@pytest.mark.parametrize("choice", ["age", "epsilon", "falling-epsilon", "random", "proportional"])
def test_format_1_loads_every_action_selection_without_loss(tmp_path, choice):
    sample = SAMPLES / f"maze-{choice}-1.smarts"
    resaved_path = tmp_path / "again.smarts"
    maze = Maze.load(sample)
    maze.save(resaved_path)
    assert_nothing_lost(read_members(sample), read_members(resaved_path), maze)


@pytest.mark.parametrize(
    ("sample", "corrupt"),
    [
        *(
            (sample, corrupt)
            for sample in (ARCHIVE, SAMPLES / "maze-2.smarts")
            for corrupt in (corrupt_file, corrupt_array, corrupt_record)
        ),
        *((SCENARIO, corrupt) for corrupt in (corrupt_file, corrupt_line)),
    ],
)
def test_corrupt_file_is_rejected_or_runs(tmp_path, sample, corrupt):
    rng = random.Random(1)
    path = tmp_path / sample.name
    error_messages = []
    trial_count = int(os.environ.get("SMARTS_FUZZ_TRIES", 40))
    if sample is SCENARIO:
        trial_count *= 10  # few bytes of such a short file can change without an error
    for _ in range(trial_count):
        corrupt(rng, sample, path)
        try:
            maze = Maze.load(path)
        except InputError as error:
            error_messages.append(str(error))
            continue
        capture_maze_state(maze)
        maze.step(300)
        assert maze.plan.tiles[maze.position] == Tile.FLOOR
        builders = reports.build_episode_table, reports.build_distance_table, reports.build_q_table
        tables = [list(build_table(maze).rows) for build_table in builders]
        json.dumps([reports.summarize_maze(maze), tables], allow_nan=False)
    assert 0 < len(error_messages) < trial_count
    assert all(sample.name in message for message in error_messages)
