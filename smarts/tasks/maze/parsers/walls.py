"""Thin walls, from the lines around the cells of a drawing or an image."""

from dataclasses import replace

import numpy as np

from smarts.tasks.maze.parsers.grid import Mask, SymbolGrid, find_true_cells


def add_thin_walls(grid: SymbolGrid, horizontal_walls: Mask, vertical_walls: Mask) -> SymbolGrid:
    """Return `grid` with thin walls, and with the openings in its outer wall.

    To include the outer wall, `horizontal_walls` has one more row than `grid`, and `vertical_walls`
    one more column.
    """
    gaps = np.zeros(grid.codes.shape, bool)
    for side in (0, -1):
        gaps[side] |= ~horizontal_walls[side]
        gaps[:, side] |= ~vertical_walls[:, side]
    thin_walls = np.stack([vertical_walls[:, 1:], horizontal_walls[1:]], axis=-1)
    return replace(grid, thin_walls=thin_walls, openings=tuple(find_true_cells(gaps, 3)))
