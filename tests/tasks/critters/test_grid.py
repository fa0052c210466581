"""The topology of the grid, and the distribution of random placements."""

import numpy as np
import pytest

from smarts import Action, Params, Texture, World
from smarts.tasks.critters.hexgrid import get_neighbours
from tests.support.critter_reference import get_neighbour, observe_cells
from tests.support.worlds import assert_frequencies, force_action

SHAPES = [(4, 4), (4, 5), (6, 4), (20, 20)]


@pytest.mark.parametrize("shape", SHAPES)
def test_neighbours_are_the_touching_hexagons_clockwise_from_east(shape):
    for cell in np.ndindex(shape):
        expected = [get_neighbour(shape, cell, direction) for direction in range(6)]
        assert list(get_neighbours(np.zeros(shape), *cell)) == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_neighbours_are_distinct_and_mutual_across_the_edges(shape):
    cells = np.zeros(shape)
    for cell in np.ndindex(shape):
        neighbours = get_neighbours(cells, *cell)
        assert len({cell, *neighbours}) == 7
        for direction, other in enumerate(neighbours):
            assert get_neighbours(cells, *other)[(direction + 3) % 6] == cell


@pytest.mark.parametrize(("height", "width"), [(4, 2000), (2000, 4), (300, 300)])
def test_observations_match_the_reference_in_large_worlds(height, width):
    world = World(Params(width=width, height=height, critters=200, plants=3000, rocks=900), seed=1)
    world.step(50)
    cells = world.cells
    for critter in world.critters:
        assert cells[critter.position] == Texture.CRITTER
        assert (
            critter.textures == observe_cells(cells, critter.position, critter.heading, 1, False)[0]
        )


def test_a_plant_respawns_on_a_uniformly_random_empty_cell():
    """Count by rank among the six empty cells, and by whether it is the vacated cell."""
    world = World(Params(width=4, height=4, critters=1, plants=10, rocks=0, choice="random"), 1)
    world.params = world.params.changed({"turn_punishment": 0, "move_punishment": 0})
    critter = world.critters[0]
    ranks = []
    is_on_previous_cell = []
    while len(ranks) < 2000:
        before = world.cells.copy()
        previous_position = critter.position
        meals = world.totals.meals
        world.step()
        if world.totals.meals > meals:
            before[previous_position] = Texture.EMPTY
            is_empty = before == Texture.EMPTY
            [rank] = np.flatnonzero(world.cells[is_empty] == Texture.PLANT)
            ranks.append(rank)
            is_on_previous_cell.append(world.cells[previous_position] == Texture.PLANT)
    assert_frequencies(np.bincount(ranks), [1 / 6] * 6)
    assert_frequencies(np.bincount(is_on_previous_cell), [5 / 6, 1 / 6])


def test_initial_cells_and_headings_are_uniform():
    params = Params(width=4, height=4, critters=1, plants=0, rocks=0)
    critters = [World(params, seed).critters[0] for seed in range(600)]
    cells = [4 * critter.position[0] + critter.position[1] for critter in critters]
    assert_frequencies(np.bincount(cells), [1 / 16] * 16)
    assert_frequencies(np.bincount([critter.heading for critter in critters]), [1 / 6] * 6)


def test_in_a_world_full_of_critters_every_move_is_a_bump():
    world = World(Params(width=4, height=4, critters=16, plants=0, rocks=0, frozen=True), seed=1)
    force_action(world, Action.MOVE)
    world.step(10)
    assert world.totals == (160, 0, 160, 0, 160 * -22)
