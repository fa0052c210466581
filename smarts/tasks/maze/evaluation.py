"""Evaluation of a Q table: its greedy path, and its distance from the optimal values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers, as_matrix, compiled, inlined, mask_values
from smarts._jit.specialization import int64
from smarts._jit.vectors import as_bits, find_first_true
from smarts.agents.state import NO_ACTION
from smarts.tasks.maze.layout import Tile
from smarts.tasks.maze.search import search_breadth_first
from smarts.tasks.maze.transitions import (
    MAZE_ACTION_COUNT,
    CellIndices,
    Transitions,
    unpack_action_masks,
)

ROUNDING_TOLERANCE = 1e-12  # relative: a smaller difference is rounding error
type BitMasks = NDArray[np.uint8]


class Optimum(NamedTuple):
    q_values: Floats  # [cell, action]
    best_action_masks: BitMasks  # the optimal actions; 0 where rounding hides them
    should_terminate: NDArray[np.bool_]  # [cell]: never terminating is suboptimal
    reachable_cells: CellIndices  # the floor cells reachable from the start


@inlined
def get_greedy_action(q_values: Floats, action_masks: BitMasks, cell: int) -> int:
    """Return the first maximizing action in `cell`, or NO_ACTION if all its Q-values are 0."""
    masked_q = mask_values(as_matrix(q_values, 0, MAZE_ACTION_COUNT)[cell], action_masks[cell])
    if as_bits(masked_q == 0) == action_masks[cell] or masked_q.max() == -np.inf:
        return NO_ACTION
    return find_first_true(masked_q == masked_q.max())


@inlined
def is_optimal_action(optimum: Optimum, cell: int, action: int) -> bool:
    return action != NO_ACTION and bool(optimum.best_action_masks[cell] >> action & 1)


@compiled
def _fill_greedy_cells(
    transitions: Transitions,
    q_values: Floats,
    include_slips: bool,
    optimum: Optimum,
    cells: CellIndices,
    direction_masks: BitMasks,
) -> int:
    """Fill `cells` with those that the greedy policy visits, and return their count.

    `direction_masks` receives the directions taken from each cell. Without `include_slips`, `cells`
    is a path. With it, the count is 0 if any greedy action is not optimal.
    """
    cells[0] = transitions.start
    cell_count = 1
    head = 0
    direction_masks[transitions.start] = 1 << MAZE_ACTION_COUNT
    while head < cell_count:
        cell = int64(cells[head])
        head += 1
        action = get_greedy_action(q_values, transitions.action_mask, cell)
        if transitions.next_cell[cell, 0] != transitions.entered_cell[cell, 0] == cell:
            action = 0  # the cell pays on leaving, and all its actions are equivalent
        elif action == NO_ACTION or (
            include_slips and not is_optimal_action(optimum, cell, action)
        ):
            return 0 if include_slips else cell_count
        for outcome in range(len(transitions.outcome_probabilities) if include_slips else 1):
            direction = int64(transitions.direction[action, outcome]) if include_slips else action
            direction_masks[cell] |= 1 << direction
            next_cell = transitions.next_cell[cell, direction]
            entered_cell = transitions.entered_cell[cell, direction]
            if not include_slips and (
                transitions.terminated[cell, direction]
                or transitions.tiles[entered_cell] == Tile.CLIFF
            ):
                cells[cell_count] = entered_cell
                return cell_count + int(entered_cell != cell)
            if not (transitions.terminated[cell, direction] or direction_masks[next_cell]):
                cells[cell_count] = next_cell
                direction_masks[next_cell] = 1 << MAZE_ACTION_COUNT
                cell_count += 1
    return cell_count


def _find_greedy_cells(
    transitions: Transitions, optimum: Optimum, q_values: Floats, include_slips: bool
) -> tuple[CellIndices, BitMasks]:
    cells = np.empty(len(q_values) + 1, np.uint32)
    direction_masks = np.zeros(len(q_values), np.uint8)
    cell_count = _fill_greedy_cells(
        transitions, q_values, include_slips, optimum, cells, direction_masks
    )
    return cells[:cell_count], direction_masks


def trace_greedy_path(transitions: Transitions, optimum: Optimum, q_values: Floats) -> CellIndices:
    """Return the greedy path from the start, without slips.

    It stops at a cell that repeats, has no learned values, is terminal or is a cliff.
    """
    return _find_greedy_cells(transitions, optimum, q_values, False)[0]


def find_optimal_moves(
    transitions: Transitions, optimum: Optimum, q_values: Floats
) -> Integers | None:
    """Return the greedy policy's moves as 4 × cell + direction, or None if it is not optimal."""
    cells, direction_masks = _find_greedy_cells(transitions, optimum, q_values, True)
    if not len(cells):
        return None
    # Tied optimal actions can still form a cycle that never terminates.
    indices, directions = np.nonzero(unpack_action_masks(direction_masks[cells] & 0b1111))
    moves = MAZE_ACTION_COUNT * cells[indices].astype(np.intp) + directions
    next_cells = transitions.next_cell.take(moves)
    is_final_move = transitions.terminated.take(moves) | ~optimum.should_terminate[next_cells]
    is_final_cell = np.zeros(len(q_values), np.bool_)
    is_final_cell[cells[indices[is_final_move]]] = True
    _, distances = search_breadth_first(
        next_cells[~is_final_move], cells[indices[~is_final_move]], is_final_cell
    )
    can_terminate = distances[cells] >= 0
    return moves if (can_terminate | ~optimum.should_terminate[cells]).all() else None


@inlined
def compare_with_optimum(
    action_masks: BitMasks, optimum: Optimum, q_values: Floats
) -> tuple[float, float]:
    """Return the mean of |Q − Q*|, and the fraction of cells whose greedy action is optimal."""
    total_error = 0.0
    entry_count = 0
    optimal_count = 0
    for cell in optimum.reachable_cells:
        for action in range(MAZE_ACTION_COUNT):
            is_valid = action_masks[cell] >> action & 1
            optimal_q = optimum.q_values[cell, action]
            error = abs(q_values[cell, action] - optimal_q)
            total_error += is_valid * error * (error > ROUNDING_TOLERANCE * abs(optimal_q))
            entry_count += int64(is_valid)
        optimal_count += is_optimal_action(
            optimum, int64(cell), get_greedy_action(q_values, action_masks, int64(cell))
        )
    return total_error / entry_count, optimal_count / len(optimum.reachable_cells)
