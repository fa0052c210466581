"""Every model that can be saved loads with the same state."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from smarts import Brain, Group, InputError, Maze, Params, Results, World, sweep
from smarts.tasks.maze.layout import Plan
from tests.support import maze_reference, worlds

NOTES = st.text(max_size=8)
SEEDS = st.integers(0, 2**63 - 1)
SMALL_INTEGERS = st.integers(0, 5)
REWARDS = st.sampled_from([-1e6, -1, 0, 0.1, 1e6])
RATES = st.sampled_from([0, 1e-300, 1 / 3, 1])
LEARNER = {
    "update": st.sampled_from(["q-learning", "sarsa", "expected-sarsa"]),
    "choice": st.sampled_from(["age", "epsilon", "falling-epsilon", "random"]),
    "learning_rate": RATES,
    "discount_rate": RATES,
}
GROUP = st.fixed_dictionaries(
    {"count": st.integers(0, 3)},
    optional=LEARNER | {"memory": st.just("table"), "sensors": st.integers(1, 3)},
)
WORLD_EDITS = [
    lambda world, n: world.step(n * 9),
    lambda world, n: world.paint([(n % 4, column) for column in range(5)], n % 3),
    lambda world, n: world.add_critter(heading=n),
    lambda world, n: world.add_critter(brain=World(worlds.MIXED, 1).critters[n].brain),
    lambda world, n: world.critters[n].remove(),
    lambda world, n: world.critters[n].drive(n),
    lambda world, n: world.revive(),
]
MAZE_EDITS = [
    lambda maze, n: maze.step(n * 9),
    lambda maze, n: maze.paint([(0, n)], n % 5),
    lambda maze, n: maze.paint([maze.position], n % 5),
    lambda maze, n: maze.move_start((n, 0)),
    lambda maze, n: maze.drive(n % 4),
]


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


def assert_round_trips(model, edits, capture_state, output_directory):
    for edit, number in edits:
        with suppress(InputError, IndexError):
            edit(model, number)
    model.save(output_directory / "run")
    assert capture_state(type(model).load(output_directory / "run")) == capture_state(model)

    try:
        results = sweep({"eta": [0.5]}, model, repeats=1, steps=5, seed=1, workers=1)
    except InputError:
        pass
    else:
        results.save(output_directory / "experiment")
        loaded = Results.load(output_directory / "experiment")
        assert loaded.rows() == results.rows()
        assert sweep({"eta": [0.5]}, loaded, repeats=1, steps=5, seed=1).rows() == results.rows()

    try:
        model.scenario.save(output_directory / "scenario")
    except InputError:
        return
    assert type(model).load(output_directory / "scenario").params == model.scenario.params


@settings(max_examples=60)
@given(
    st.dictionaries(st.text('aB. ="ü', min_size=1, max_size=3), GROUP, max_size=2),
    REWARDS,
    SEEDS,
    NOTES,
    st.lists(st.tuples(st.sampled_from(WORLD_EDITS), SMALL_INTEGERS), max_size=6),
)
def test_any_world_round_trips(output_directory, groups, reward, seed, note, edits):
    groups = [
        Group(f"{n}{name}", **overrides) for n, (name, overrides) in enumerate(groups.items())
    ]
    size_params = {"width": 5, "height": 4, "plants": 4, "rocks": 2, "critters": 3}
    world = World(Params(**size_params, eating_reward=reward, groups=groups), seed, note=note)
    assert_round_trips(world, edits, worlds.capture_full_state, output_directory)


@settings(max_examples=100)
@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.integers(0, 4)),
    st.fixed_dictionaries({}, optional=LEARNER | {"goal_reward": REWARDS, "trace_decay": RATES}),
    SEEDS,
    NOTES,
    st.lists(st.tuples(st.sampled_from(MAZE_EDITS), SMALL_INTEGERS), max_size=6),
)
def test_any_maze_round_trips(output_directory, tiles, changes, seed, note, edits):
    start = divmod(seed % tiles.size, tiles.shape[1])
    tiles[start] = 0
    assert_round_trips(
        Maze(Plan(tiles, start), None, seed, note, **changes),
        edits,
        maze_reference.capture_maze_state,
        output_directory,
    )


def test_a_critter_of_the_maximum_age_round_trips(tmp_path):
    Brain(Group(), np.zeros((7, 25)), np.zeros(25, bool), 2 * 10**15).save(tmp_path / "a")
    assert Brain.load(tmp_path / "a").age == 2 * 10**15
