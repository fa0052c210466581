"""Version 3 files load and resume, and seeds of worlds with optional features keep their runs.

Neither the samples nor the expected values may change: answer keys depend on them.
"""

import itertools

from smarts import Brain, Learner, Maze, Results, World, sweep
from tests.regression.runs import hash_values
from tests.support.paths import SAMPLES
from tests.support.worlds import RICH


def summarize_world(world):
    layers = [
        [*critter.weights.flat, *critter.hidden_weights.flat]
        for critter in world.critters
        if not critter.learner
    ]
    return [
        *world.totals,
        world.berry_meals,
        hash_values(world.cells),
        hash_values([*itertools.chain(*layers)]),
    ]


def run_rich_world(steps):
    world = World(RICH, seed=1)
    world.step(steps)
    return world


def test_a_world_with_optional_features_is_reproduced_from_seed_and_file():
    loaded = World.load(SAMPLES / "world-3.smarts")
    loaded.step(300)
    assert (
        summarize_world(loaded)
        == summarize_world(run_rich_world(500))
        == [3000, 69, 45, 452, -5198.0, 44, "83af3667ec83", "3df42a48af4e"]
    )


def test_a_critter_with_a_hidden_layer_loads_completely():
    brain = Brain.load(SAMPLES / "critter-3.critter")
    critter = run_rich_world(200).critters[0]
    assert (brain.group.hidden_units, brain.age, brain.output_scale) == (11, 200, 50)
    assert brain.weights.tolist() == critter.weights.tolist()
    assert brain.hidden_weights.tolist() == critter.hidden_weights.tolist()


def test_a_custom_learners_state_is_restored():
    class Kept(Learner):
        def __init__(self, *_):
            self.turns = 0

        def q_values(self, inputs):
            return [0] * 7

    world = World.load(SAMPLES / "learner-3.smarts", learner=Kept)
    assert [critter.learner.turns for critter in world.critters] == [20, 20]


def test_a_maze_and_an_experiment_load_completely():
    maze = Maze("cliff-walk", seed=1)
    maze.step(500)
    assert Maze.load(SAMPLES / "maze-3.smarts").q.tolist() == maze.q.tolist()
    repeated = sweep({"berries": [0, 20]}, repeats=2, steps=100, seed=1)
    assert Results.load(SAMPLES / "experiment-3.smarts").rows() == repeated.rows()
