"""Rasterizing cells to an image of palette indices."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats
from smarts.tasks.maze.layout import Plan, Tile
from smarts.ui.maze import color_scale
from smarts.ui.maze.color_scale import ColorScale

type Bytes = NDArray[np.uint8]
TILE_PALETTE_INDICES = np.array(
    [0, color_scale.WALL, color_scale.CLIFF, color_scale.GOAL, color_scale.HOLE], np.uint8
)


def _find_nearest_action(action_mask: int, octant: int) -> int:
    """Return the action in `action_mask` nearest to `octant`, so a corridor cell splits in two."""
    allowed_actions = [action for action in range(4) if action_mask >> action & 1] or [0]
    return min(allowed_actions, key=lambda action: abs((octant + 0.5 - 2 * action + 4) % 8 - 4))


OCTANT_ACTIONS = np.array(
    [
        [_find_nearest_action(action_mask, octant) for octant in range(8)]
        for action_mask in range(16)
    ]
)


@lru_cache(maxsize=4)
def _build_octant_pattern(size: int) -> NDArray[np.intp]:
    """Return each pixel's octant in a cell, clockwise from north, or 8 on the cell's border."""
    y, x = np.mgrid[:size, :size] - (size - 1.99) / 2
    pattern: NDArray[np.intp] = np.floor(np.arctan2(x, -y) / (np.pi / 4)).astype(np.intp) % 8
    if size >= 12:
        pattern[-1] = 8
        pattern[:, -1] = 8
    return pattern


@lru_cache(maxsize=2)
def downsample_cells(plan: Plan, block_size: int) -> NDArray[np.intp]:
    """Return one representative cell index for each square block of `block_size` cells a side.

    Floor has priority over wall: every second row of a labyrinth is mostly wall, so sampling at a
    fixed stride could show only walls.
    """
    height, width = plan.tiles.shape
    cell_indices = np.arange(plan.tiles.size).reshape(height, width)
    ranked = cell_indices + plan.tiles.size * np.array([1, 0, 2, 3, 2])[plan.tiles]
    for axis, length in enumerate((height, width)):
        ranked = np.maximum.reduceat(ranked, np.arange(0, length, block_size), axis)
    return np.asarray(ranked % plan.tiles.size)


def rasterize_q_values(
    tiles: Bytes, masks: Bytes, values: Floats, scale: ColorScale, size: int
) -> Bytes:
    """Return a square of `size` pixels for each cell, with a sector for each action in `masks`."""
    sectors = np.empty((*tiles.shape, 9), np.uint8)
    is_solid = tiles != Tile.FLOOR
    sectors[..., :8] = np.take_along_axis(
        scale.to_palette_indices(values), OCTANT_ACTIONS.take(masks, axis=0), -1
    )
    sectors[..., 8] = color_scale.GAP
    sectors[is_solid] = TILE_PALETTE_INDICES[tiles[is_solid], np.newaxis]
    pixels = sectors.take(_build_octant_pattern(size), axis=2)  # [row, column, y, x]
    return pixels.swapaxes(1, 2).reshape(len(tiles) * size, -1)
