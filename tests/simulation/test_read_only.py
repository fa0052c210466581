"""An array that the Python API exposes as an attribute raises when it is written to."""

import dataclasses

import numpy as np
import pytest

from smarts import Maze, Params, World

# These are not in the public API, or lead back to an object that is checked anyway.
INTERNAL = {"state", "body", "world", "q_table", "solver", "solution", "adapter_pool", "shape"}


def find_arrays(value, path, depth=4):
    """Yield (path, array) for every array reachable through public attributes and items."""
    if isinstance(value, np.ndarray):
        yield path, value
    elif depth and isinstance(value, dict):
        for key, item in value.items():
            yield from find_arrays(item, f"{path}[{key!r}]", depth - 1)
    elif depth and type(value) in (list, tuple):
        for index, item in enumerate(value[:2]):
            yield from find_arrays(item, f"{path}[{index}]", depth - 1)
    elif depth and type(value).__module__.startswith("smarts."):
        for name in dir(value):
            if not name.startswith("_") and name not in INTERNAL:
                yield from find_arrays(getattr(value, name), f"{path}.{name}", depth - 1)


def find_writable_paths(value, path):
    arrays = dict(find_arrays(value, path))
    assert len(arrays) > 5
    return [path for path, array in arrays.items() if array.flags.writeable]


@pytest.mark.parametrize("name", ["q", "values", "q_optimal", "visits"])
def test_writing_into_a_maze_array_raises(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(Maze(), name)[0, 0] = 1


def test_writing_into_the_cells_of_a_world_raises():
    with pytest.raises(ValueError, match="read-only"):
        World().cells[0, 0] = 1


@pytest.mark.parametrize("changes", [{}, {"update": "double-q"}, {"planning_steps": 2}], ids=str)
def test_no_attribute_of_a_maze_is_a_writable_array(changes):
    maze = Maze("cliff-walk", seed=1, **changes)
    maze.step(100)
    assert find_writable_paths(maze, "maze") == []


@pytest.mark.parametrize("changes", [{}, {"hidden_units": 4}, {"memory": "table"}], ids=str)
def test_no_attribute_of_a_world_or_critter_is_a_writable_array(changes):
    world = World(Params(generation_length=20, **changes), seed=1)
    world.step(50)
    assert find_writable_paths(world, "world") == []
    assert find_writable_paths(world.critters[0], "critter") == []


def test_a_brain_does_not_freeze_or_share_the_array_it_was_given():
    brain = World(seed=1).critters[0].brain
    weights = brain.weights + 1
    changed = dataclasses.replace(brain, weights=weights)
    weights[:] = 7
    assert (changed.weights == brain.weights + 1).all()
