"""A grid of hexagons that wraps both ways. Odd rows are shifted half a cell to the right.

Directions run clockwise from east:     4   5
                                      3   ·   0
                                        2   1
"""

import numpy as np
from numpy.typing import NDArray

from smarts._jit import RngState, draw_integer, inlined
from smarts._jit.specialization import int64, unsigned
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.observation import BITS_PER_SENSOR, FAR_BIT, rotate_digits
from smarts.tasks.critters.state import CritterRecord, Grid

type Ring = tuple[tuple[int, int], ...]  # (row, column) for each direction

ROW_OFFSETS = np.array([0, 1, 1, 0, -1, -1])
HALF_COLUMN_OFFSETS = np.array([2, 1, -1, -2, -1, 1])
DIGIT_LOW_BITS = 0x111111  # the lowest bit of each digit of an observation


@inlined
def wrap_index(index: int, size: int) -> int:
    """Return `index % size` without branching, for `-size <= index < 2 * size`."""
    return index + size * (index < 0) - size * (index >= size)


@inlined
def decrement_wrapped(index: int, size: int) -> int:
    return (index if index > 0 else size) - 1


@inlined
def increment_wrapped(index: int, size: int) -> int:
    return index + 1 if index + 1 < size else 0


@inlined
def expand_ring(cells: NDArray[np.uint8], ring: Ring) -> Ring:
    """Return the cells one step further than `ring` along each of the six directions."""
    height, width = cells.shape
    (row, east), (down, right), (_, left), (_, west), (up, _), _ = ring
    # Both are computed, so that the selection compiles without a branch.
    further_left, further_right = (
        decrement_wrapped(left, width),
        increment_wrapped(right, width),
    )
    left, right = (left, further_right) if down % 2 else (further_left, right)
    up, down = decrement_wrapped(up, height), increment_wrapped(down, height)
    west, east = decrement_wrapped(west, width), increment_wrapped(east, width)
    return (row, east), (down, right), (down, left), (row, west), (up, left), (up, right)


@inlined
def get_neighbours(cells: NDArray[np.uint8], row: int, column: int) -> Ring:
    cell = row, column
    return expand_ring(cells, (cell, cell, cell, cell, cell, cell))


@inlined
def observe_cells(cells: NDArray[np.uint8], body: CritterRecord, sight: int) -> int:
    """Return the sensor digits of `body`, clockwise from ahead.

    Each is the adjacent texture or, if that is empty, the first non-empty one within `sight` cells.
    """
    ring = get_neighbours(cells, int64(body.row), int64(body.column))
    digits = _pack_textures(cells, ring)
    for _ in range(sight - 1):
        ring = expand_ring(cells, ring)
        ring_digits = _pack_textures(cells, ring)
        first_seen_mask = _mask_occupied(ring_digits) & ~_mask_occupied(digits)
        digits |= ring_digits & first_seen_mask * (FAR_BIT - 1) | first_seen_mask * FAR_BIT
    return rotate_digits(digits, int64(body.heading))


@inlined
def _pack_textures(cells: NDArray[np.uint8], ring: Ring) -> int:
    digits = 0
    for direction, (row, column) in enumerate(ring):
        digits |= int64(cells[unsigned(row), unsigned(column)]) << BITS_PER_SENSOR * direction
    return digits


@inlined
def _mask_occupied(digits: int) -> int:
    """Return a mask with the lowest bit set in each digit whose texture is not empty."""
    return (digits | digits >> 1 | digits >> 2) & DIGIT_LOW_BITS


@inlined
def move_forward(
    grid: Grid, body: CritterRecord, texture: int, regrows: bool, rng: RngState
) -> None:
    """Move `body` to the cell ahead, which holds `texture`.

    If `regrows`, `texture` respawns on a uniformly random empty cell, which may be the vacated one.
    """
    height, width = grid.cells.shape
    row, column = int64(body.row), int64(body.column)
    vacated_cell = unsigned(row * width + column)
    # Indexing the result of `get_neighbours` would compile to an unpredictable branch.
    column = wrap_index(column + (HALF_COLUMN_OFFSETS[body.heading] + row % 2 >> 1), width)
    row = wrap_index(row + ROW_OFFSETS[body.heading], height)
    body.row, body.column = row, column
    filled_cell = unsigned(row * width + column)
    grid.cells.flat[filled_cell] = Texture.CRITTER
    if regrows:
        empty_count = grid.counters[0].empties
        slot = draw_integer(empty_count + 1, rng)
        filled_cell = (
            vacated_cell if slot == empty_count else unsigned(grid.empties[unsigned(slot)])
        )
        grid.cells.flat[filled_cell] = texture
    if filled_cell != vacated_cell:
        slot = grid.slots[filled_cell]
        grid.empties[unsigned(slot)] = vacated_cell
        grid.slots[vacated_cell] = slot
        grid.cells.flat[vacated_cell] = Texture.EMPTY


@inlined
def fill_cell(grid: Grid, row: int, column: int, texture: int) -> None:
    """Put `texture` on an empty cell, and remove that cell from `grid.empties`."""
    counters = grid.counters[0]
    counters.empties -= 1
    slot = grid.slots[row * grid.cells.shape[1] + column]
    last_empty_cell = grid.empties[counters.empties]
    grid.empties[slot] = last_empty_cell
    grid.slots[last_empty_cell] = slot
    grid.cells[row, column] = texture


@inlined
def clear_cell(grid: Grid, row: int, column: int) -> None:
    """Empty an occupied cell, and append it to `grid.empties`."""
    counters = grid.counters[0]
    cell = int64(row) * grid.cells.shape[1] + column
    grid.empties[counters.empties] = cell
    grid.slots[cell] = counters.empties
    counters.empties += 1
    grid.cells[row, column] = Texture.EMPTY


@inlined
def fill_random_cell(grid: Grid, texture: int, rng: RngState) -> tuple[int, int]:
    """Put `texture` on a uniformly random empty cell and return that cell. One must exist."""
    cell = np.uint32(grid.empties[draw_integer(grid.counters[0].empties, rng)])
    width = np.uint32(grid.cells.shape[1])
    row, column = int64(cell // width), int64(cell % width)
    fill_cell(grid, row, column, texture)
    return row, column
