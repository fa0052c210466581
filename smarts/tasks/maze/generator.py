"""Random maze generation."""

from itertools import product

import numpy as np

from smarts.params.fields import Count
from smarts.params.limits import SEED
from smarts.tasks.maze.layout import DIRECTION_OFFSETS, MAX_MAZE_SIDE_CELLS, Plan, Tile

WIDTH = Count("Width", "Cells from left to right, walls included.", 5, MAX_MAZE_SIDE_CELLS)
HEIGHT = Count("Height", "Cells from top to bottom, walls included.", 5, MAX_MAZE_SIDE_CELLS)


def labyrinth(width: int = 21, height: int = 21, seed: int = 0) -> Plan:
    """Generate a maze with exactly one path between any two cells, by random depth-first search."""
    width = WIDTH.validate_value(width)
    height = HEIGHT.validate_value(height)
    rng = np.random.RandomState(np.random.PCG64(SEED.validate_value(seed)))
    unvisited = set(product(range(1, height - 1, 2), range(1, width - 1, 2)))
    draws = iter(rng.rand(len(unvisited)).tolist())
    start = (1, 1)
    goal = max(unvisited)
    stack = [start]
    floor_cells = [start]
    unvisited.remove(start)
    while stack:
        row, column = stack[-1]
        neighbors = [(row + 2 * down, column + 2 * right) for down, right in DIRECTION_OFFSETS]
        candidates = [cell for cell in neighbors if cell in unvisited]
        if candidates:
            cell = candidates[int(next(draws) * len(candidates))]
            stack.append(cell)
            floor_cells += [cell, ((row + cell[0]) // 2, (column + cell[1]) // 2)]
            unvisited.remove(cell)
        else:
            stack.pop()
    tiles = np.full((height, width), Tile.WALL, np.uint8)
    tiles[tuple(np.transpose(floor_cells))] = Tile.FLOOR
    tiles[goal] = Tile.GOAL
    return Plan(tiles, start)
