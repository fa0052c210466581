"""With every rule and learner, a run is identical however it is batched, copied or rewound."""

import copy
import math
import pickle
import random
from contextlib import suppress

import numpy as np
import pytest

from smarts import InputError, Maze, Plan, Tile
from smarts.simulation.timeline import Timeline
from smarts.tasks.maze import solver
from tests.support.mazes import (
    LEARNER_PARAMS,
    capture_gridworld_state,
    choose_random_edit,
    get_seeds,
    make_random_gridworld,
)


@pytest.mark.parametrize("learner", LEARNER_PARAMS)
def test_splitting_steps_into_calls_changes_nothing(learner):
    for seed in get_seeds(5):
        rng = random.Random(seed)
        world = make_random_gridworld(f"{learner} {seed}", **LEARNER_PARAMS[learner])
        whole = world.build_maze(seed)
        split = world.build_maze(seed)
        while split.steps < 150:
            before = split.episodes, split.steps
            if rng.random() < 0.5:
                split.step(rng.choice([0, 1, 2, 11]))
            else:
                step_count = split.run_episodes(2, 25)
                assert step_count == split.steps - before[1]
                assert split.episodes == before[0] + 2 or step_count == 25
        whole.step(split.steps)
        assert capture_gridworld_state(whole) == capture_gridworld_state(split), seed


@pytest.mark.parametrize("method_name", ["apply", "edit"])
def test_rewinding_crosses_changes_edits_and_learners(method_name):
    for seed in get_seeds(10):
        rng = random.Random(seed)
        timeline = Timeline(make_random_gridworld(seed).build_maze(seed))
        states = {}
        for _ in range(12):
            timeline.advance(lambda maze, steps=rng.randint(1, 12): maze.step(steps))  # noqa: B008
            states[timeline.now] = capture_gridworld_state(timeline.model)
            with suppress(InputError):
                getattr(timeline, method_name)(choose_random_edit(rng, timeline.model))
            states[timeline.now] = capture_gridworld_state(timeline.model)
        for moment in rng.sample(list(states), 8):
            timeline.go_to(moment)
            assert capture_gridworld_state(timeline.model) == states[moment], seed


@pytest.mark.parametrize("old_learner", LEARNER_PARAMS)
def test_changing_the_learner_keeps_q_values_and_takes_effect(old_learner):
    for new_params in LEARNER_PARAMS.values():
        maze = Maze("noisy-steps", seed=1, **LEARNER_PARAMS[old_learner])
        maze.step(203)
        q = maze.q
        default_params = Maze("noisy-steps").params
        maze.params = default_params.changed(new_params)
        assert (maze.q == q).all()
        maze.step()
        move = maze.last_step
        assert (move.update, len(move.imagined)) == (maze.params.update, maze.params.planning_steps)
        if move.update == "double-q" != old_learner:  # both tables start from the old Q-values
            assert move.estimate == q[move.cell][move.action]
        maze.run_episodes()
        assert (maze.q != q).any()


@pytest.mark.parametrize("update", ["monte-carlo", "q-learning"])
def test_lowering_the_limit_below_the_episode_length_truncates(update):
    maze = Maze("jumps", seed=1, update=update)
    maze.step(50)
    maze.params = maze.params.changed({"episode_limit": 10})
    assert [maze.run_episodes(), maze.run_episodes()] == [1, 10]


def test_a_maze_can_be_pickled_and_deep_copied():
    maze = Maze("shortcut", seed=1)
    maze.step(100)
    assert (
        copy.deepcopy(maze).solution.shortest_length
        == pickle.loads(pickle.dumps(maze)).shortest_length
    )


class UnstartedThread:
    """A `Thread` stub that never runs its target."""

    def __init__(self, **_):
        self.start = lambda: None


@pytest.mark.parametrize("change", ["none", "edit", "params", "scheduled"])
def test_large_maze_run_is_independent_of_when_it_is_solved(monkeypatch, change):
    monkeypatch.setattr(solver.threading, "Thread", UnstartedThread)
    tiles = np.full((201, 201), Tile.WALL)
    tiles[:4, :4] = Tile.FLOOR
    tiles[3, 3] = Tile.GOAL
    changes = ((50, Plan(tiles, (1, 1))),) if change == "scheduled" else ()

    def run_maze(inspect_maze):
        maze = Maze(Plan(tiles, (0, 0), changes=changes), seed=1, slip=0.2)
        for steps in (10, 100, 150_000):
            inspect_maze(maze)
            maze.step(steps)
            if change == "edit":
                maze.paint_reward([(1, 2)], -steps)
            elif change == "params":
                maze.params = maze.params.changed({"goal_reward": steps})
        return [array.tobytes() for array in (maze.q, *maze.curves)]

    expected = run_maze(lambda _: None)
    assert run_maze(lambda maze: maze.solver.solution_or_placeholder) == expected
    assert run_maze(lambda maze: maze.curves) == expected


def test_a_large_maze_steps_and_is_edited_without_waiting_to_be_solved(monkeypatch):
    monkeypatch.setattr(solver, "solve_maze", None)
    maze = Maze(Plan(np.zeros((201, 201), int), (0, 0)), slip=0.2)
    assert (maze.step(100), maze.paint([(5, 5)], Tile.GOAL), maze.step(100)) == (100, 1, 100)


@pytest.mark.parametrize(
    ("name", "changes", "episodes", "total"),
    [
        ("noisy-steps", {}, 199, 572.3070288600271),
        ("noisy-steps", {"update": "double-q"}, 168, 7.93750359571306),
        (
            "dyna",
            {"update": "monte-carlo", "planning_steps": 0, "episode_limit": 500},
            137,
            25.59315611654704,
        ),
        ("dyna", {}, 271, 114.89620212848831),
        ("dyna", {"planning_steps": 0, "initial_value": 1}, 18, 161.07479331389146),
        ("shortcut", {"exploration_bonus": 0.001}, 283, 149.56886183911166),
    ],
)
def test_seeded_runs_match_pinned_values(name, changes, episodes, total):
    maze = Maze(name, seed=1, **changes)
    maze.step(5000)
    assert (maze.episodes, math.fsum(maze.q.flat)) == (episodes, total)
