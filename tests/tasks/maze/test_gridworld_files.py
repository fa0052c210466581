"""Gridworld scenarios and saved files: valid ones are exact, and invalid ones are rejected."""

import json
import os
import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from smarts import InputError, Maze, Tile
from smarts.tasks.maze import reports
from smarts.tasks.maze.scenario import BUILT_IN, MazeScenario
from tests.support.archives import (
    corrupt_array,
    corrupt_line,
    corrupt_record,
    read_members,
    write_zip,
)
from tests.support.mazes import (
    LEARNER_PARAMS,
    capture_gridworld_state,
    choose_random_edit,
    get_seeds,
    make_random_gridworld,
)
from tests.support.paths import SAMPLES

SCENARIO = SAMPLES / "gridworld-2.toml"
SAMPLE_LEARNERS = ["double-q", "monte-carlo", "dyna-q+"]


def get_sample_path(learner):
    return SAMPLES / f"gridworld-{learner.replace('+', '-plus')}-2.smarts"


def reproduce_sample_run(learner):
    scenario = Maze.load(SCENARIO).scenario.changed(LEARNER_PARAMS[learner])
    maze = scenario.start()
    maze.set_wall((2, 1), (2, 2))
    # In the samples, the scheduled change removes that wall again.
    maze._set_attributes(scheduled_plan=replace(maze.scheduled_plan, changes=scenario.plan.changes))
    maze.step(157)
    return maze


def make_edited_maze(seed, **changes):
    rng = random.Random(seed)
    maze = make_random_gridworld(seed, **changes).build_maze()
    for _ in range(rng.choice([0, 10])):
        maze.step(rng.randrange(6))
        with suppress(InputError):
            choose_random_edit(rng, maze)(maze)
    return maze


def assert_same_continuation(first_maze, second_maze):
    for step_count in (0, 1, 100):
        assert first_maze.step(step_count) == second_maze.step(step_count)
        assert capture_gridworld_state(first_maze) == capture_gridworld_state(second_maze)


@pytest.mark.parametrize("learner", LEARNER_PARAMS)
def test_saved_run_continues_bit_for_bit(tmp_path, learner):
    for seed in get_seeds(4):
        maze = make_edited_maze(f"{learner} {seed}", **LEARNER_PARAMS[learner])
        maze.step(seed % 4 * 9)
        maze.save(tmp_path / "a.smarts")
        assert_same_continuation(Maze.load(tmp_path / "a.smarts"), maze)


@pytest.mark.parametrize("learner", SAMPLE_LEARNERS)
def test_samples_continue_as_their_original_runs(learner):
    assert_same_continuation(Maze.load(get_sample_path(learner)), reproduce_sample_run(learner))


def test_a_scenario_starts_the_same_run(tmp_path):
    saved_count = 0
    for seed in get_seeds(20):
        maze = make_edited_maze(seed, has_thin_walls=seed % 3 == 0)
        assert_same_continuation(
            MazeScenario.from_saved(maze.scenario.as_dict()).start(), maze.restarted()
        )
        try:
            maze.scenario.save(tmp_path / "a.toml")
        except InputError as error:
            assert "reached" in str(error)  # noqa: PT017
        else:
            assert_same_continuation(Maze.load(tmp_path / "a.toml"), maze.restarted())
            saved_count += 1
    assert saved_count > 5


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_maze_round_trips_as_a_scenario(tmp_path, name):
    maze = Maze(name, seed=1)
    maze.scenario.save(tmp_path / "a.toml")
    assert_same_continuation(Maze.load(tmp_path / "a.toml"), maze)


@pytest.mark.parametrize("name", ["a.toml", "a.smarts"])
def test_overwriting_a_jump_removes_its_target(tmp_path, name):
    maze = Maze("jumps", seed=1)
    maze.paint([(0, 1)], Tile.FLOOR)
    maze.paint_reward([(2, 2)], 3)
    (maze.scenario if name == "a.toml" else maze).save(tmp_path / name)
    assert Maze.load(tmp_path / name).plan.to_compact_text().split() == [
        "S..B.",
        ".....",
        "..Ab.",
        ".....",
        ".....",
    ]


def load_scenario_text(tmp_path, text, maze="SA.a$"):
    path = tmp_path / "a.toml"
    path.write_text(f'maze = "{maze}"\n{text}', "utf-8")
    return Maze.load(path)


def test_a_fraction_is_a_number(tmp_path):
    text = 'slip = 2/3 # or = 1/2\nstep_reward=-1 / 25\neta = "1/8"\nnote = "slip = 1/3"\n'
    maze = load_scenario_text(tmp_path, text + 'cells.A = { reward = -5/2, jump = "a" }')
    params = maze.params
    assert (params.slip, params.step_reward, params.learning_rate) == (2 / 3, -0.04, 0.125)
    assert (maze.note, maze.plan.cells["A"].reward) == ("slip = 1/3", -2.5)
    assert Maze("corners", slip="2/3").params.slip == 2 / 3


format_change = '[[changes]]\nstep = {}\nmaze = "{}"\n'.format


@pytest.mark.parametrize(
    ("text", "maze", "cause"),
    [
        ("slip = 1/0", "S$", "Slip must be a number"),
        ("slip = 3/2", "S$", "Slip must be a number"),
        ("episode_limit = 5/2", "S$", "whole number"),
        ("episode_limit = 0", "S$", "whole number"),
        ("reward_noise = -1", "S$", "Reward noise must"),
        ("initial_value = inf", "S$", "Initial value must"),
        ("gamma = 1", "S..", "infinite"),
        ("gamma = 1\nwalls = 'bump'\nbump_reward = 1", "S.$", "infinite"),
        ("gamma = 1\ncells.A = { reward = 1 }", "SA$", "infinite"),
        ("gamma = 1\nstep_reward = -1\ncells.A = { reward = 3, jump = 'S' }", "$S.A", "infinite"),
        ("gamma = 1\nstep_reward = -1\nwind = [0, 1, 0]", "#.#\\nS.$", "infinite"),
        ("gamma = 1\ncells.A = { reward = 1 }\n" + format_change(5, "SA$"), "S.$", "infinite"),
        ("cells = 3", "S$", "cells must be a table"),
        ("cells.A = 3", "SA$", "give a table"),
        ("cells.AB = {}", "S$", "one character"),
        ("cells.S = {}", "S$", "usual meanings"),
        ("cells.A = { rewad = 1 }", "SA$", "reward"),
        ("cells.A = { reward = nan }", "SA$", "Reward must"),
        ("cells.A = { ends = 3 }", "SA$", "true or false"),
        ("cells.A = { jump = [1] }", "SA$", "one character"),
        ("cells.A = { ends = true, jump = 'a' }", "SAa$", "not both"),
        ("cells.A = { jump = 'a' }", "S.A$", "once, not 0"),
        ("cells.A = { jump = 'a' }", "SAaa$", "once, not 2"),
        ("cells.A = { jump = 'A' }", "SA$", "must be floor"),
        ("cells.A = { reward = 1 }", "Sa$", "line 1, column 2"),
        ("wind = [1]", "S.$", "each of the 3 columns"),
        ("wind = [0, 0.5, 0]", "S.$", "whole numbers"),
        ("wind = [0, 99, 0]", "S.$", "whole numbers"),
        ("wind = 1", "S.$", "whole numbers"),
        ("changes = 3", "S.$", "double brackets"),
        (format_change(0, "S.$"), "S.$", "step must"),
        (format_change(5, "S..$"), "S.$", "4 × 1"),
        (format_change(5, "S.$") * 2, "S.$", "two changes"),
        (format_change(5, "S.$") + "slip = 0.1", "S.$", "move it above"),
        (format_change(5, "S?$"), "S.$", "for step 5"),
        ("".join(format_change(step, "S$") for step in range(1, 103)), "S$", "at most 100"),
        ("update = 'double-q'\nplanning_steps = 5", "S$", "go with Q-learning"),
        ("update = 'monte-carlo'\nlambda = 0.5", "S$", "no traces"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_scenario_is_rejected_with_the_cause(tmp_path, text, maze, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario_text(tmp_path, text, maze)


def test_rejected_change_leaves_the_run_unchanged():
    maze = Maze("windy", seed=1)
    maze.step(10)
    clone = maze.copy()
    with pytest.raises(InputError, match="infinite"):
        maze.paint_reward([(0, 0)], 5)
    with pytest.raises(InputError, match="columns"):
        maze.params = maze.params.changed({"wind": "1 2"})
    assert_same_continuation(maze, clone)


@pytest.mark.parametrize(
    ("learner", "member", "dtype", "value"),
    [
        ("dyna-q+", "model/state", "<u4", 12),
        ("dyna-q+", "model/next_state", "<u4", 12),
        ("dyna-q+", "model/action", "u1", 4),
        ("dyna-q+", "model/tried_at", "<i8", 158),
        ("dyna-q+", "agent/memories", "<u4", 49),
        ("dyna-q+", "imagined", "<u4", 48),
        ("dyna-q+", "marks", "<u4", 0x110000),
        ("monte-carlo", "episode/state", "<u4", 12),
        ("monte-carlo", "episode/action", "u1", 4),
        ("monte-carlo", "agent/remembered", "<u4", 30),
        ("monte-carlo", "agent/ended_at_step", "<i8", 157),
        ("double-q", "pair", "<f8", np.nan),
        ("double-q", "agent/picked", "u1", 4),
    ],
)
def test_out_of_bounds_values_are_rejected(tmp_path, learner, member, dtype, value):
    members = read_members(get_sample_path(learner))
    array = np.frombuffer(members[member], dtype).copy()
    array[0] = value
    write_zip(tmp_path / "a.smarts", members | {member: array.tobytes()})
    with pytest.raises(InputError, match="damaged"):
        Maze.load(tmp_path / "a.smarts")


@pytest.mark.parametrize(
    ("source", "corrupt"),
    [
        *(
            (get_sample_path(learner), corrupt)
            for learner in SAMPLE_LEARNERS
            for corrupt in (corrupt_array, corrupt_record)
        ),
        (SCENARIO, corrupt_line),
    ],
)
def test_corrupt_file_is_rejected_or_runs(tmp_path, source, corrupt):
    rng = random.Random(1)
    path = tmp_path / source.name
    rejected_count = 0
    trial_count = int(os.environ.get("SMARTS_FUZZ_TRIES", 40))
    for _ in range(trial_count):
        corrupt(rng, source, path)
        try:
            maze = Maze.load(path)
        except InputError:
            rejected_count += 1
            continue
        capture_gridworld_state(maze)
        maze.step(300)
        capture_gridworld_state(maze)
        json.dumps(reports.summarize_maze(maze), allow_nan=False)
    assert 0 < rejected_count < trial_count
