"""Arguments to the Python API are validated before compiled code receives them."""

import numpy as np
import pytest

from smarts import Brain, Critter, Group, InputError, Layout, Maze, World
from tests.support.worlds import capture_world

CRITTERS = np.full((5, 5), 3)
WEIGHTS = np.zeros((7, 25))
VISITED = np.zeros(25, bool)


def step_until_invalid_critter(world):
    world.step_until(Critter(world, -1), [], 5)


@pytest.mark.parametrize(
    "invalid_call",
    [
        lambda: Layout(CRITTERS, (200,)),
        lambda: Layout(-CRITTERS),
        lambda: Layout(CRITTERS / 2),
        lambda: World(layout="..C"),
        lambda: World(note=None),
        lambda: step_until_invalid_critter(World()),
        lambda: World().add_critter((0.5, 1)),
        lambda: Brain(Group(), WEIGHTS[:, :3], VISITED, 0),
        lambda: Brain(Group(), WEIGHTS * np.nan, VISITED, 0),
        lambda: Brain(Group(), WEIGHTS, VISITED[:1], 0),
        lambda: Brain(Group(), WEIGHTS, VISITED, -1),
        lambda: Maze(3),
        lambda: Maze().paint([(1, 2)], 1.5),
    ],
)
def test_an_invalid_argument_is_rejected(invalid_call):
    with pytest.raises(InputError):
        invalid_call()


def test_a_layout_is_independent_of_dtype_and_memory_order():
    codes = np.random.default_rng(0).integers(0, 4, (6, 8))
    worlds = [
        World(seed=1, layout=Layout(array)) for array in (codes.astype("u1"), codes.T.copy().T)
    ]
    for world in worlds:
        world.step(20)
    assert capture_world(worlds[0]) == capture_world(worlds[1])


def test_a_brain_uses_defaults_for_unset_group_parameters():
    assert World().add_critter(brain=Brain(Group(), WEIGHTS + 1, VISITED, 5)).weights.min() == 1


@pytest.mark.parametrize(
    ("create_object", "name", "expected_message"),
    [
        (World, "learning_rate", r"world.params = world.params.changed"),
        (Maze, "slip", r"maze.params = maze.params.changed"),
        *((World, name, "cannot be assigned") for name in ("seed", "groups", "layout", "state")),
        *((Maze, name, "cannot be assigned") for name in ("plan", "seed", "q", "solution")),
        (lambda: World().critters[0], "index", "cannot be assigned"),
        (lambda: World().critters[0], "epsilon", "has no epsilon"),
    ],
)
def test_assigning_a_read_only_attribute_raises(create_object, name, expected_message):
    with pytest.raises(AttributeError, match=expected_message):
        setattr(create_object(), name, 0.5)
