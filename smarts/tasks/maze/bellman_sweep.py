"""Fast synchronous Bellman sweeps over every cell.

Most cells are regular floor, where a move enters the adjacent cell or bumps. Their backups need no
table lookup, so they are vectorized. The results are bit-identical to those of
`compute_action_values`.
"""

from typing import NamedTuple

import numpy as np

from smarts._jit import Floats, compiled, inlined
from smarts._jit.specialization import int64
from smarts.tasks.maze.bellman import (
    DirectionValues,
    compute_action_values,
    compute_direction_values,
)
from smarts.tasks.maze.evaluation import BitMasks
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT, CellIndices, Transitions

CONVERGENCE_TOLERANCE = 1e-13  # relative


class SweepConfig(NamedTuple):
    table_cells: CellIndices  # the cells that are backed up from the transition table
    is_maximizing: bool  # False takes the mean over the policy's actions
    discount: float
    # Used only if `is_maximizing`:
    # [cell]: the open directions in the low 4 bits, and the action mask in the high 4
    cell_codes: BitMasks = np.zeros(0, np.uint8)
    step_reward: float = 0.0
    bump_reward: float = 0.0
    slip: float = 0.0


def build_maximizing_sweep(
    transitions: Transitions, params: MazeParams, cells: CellIndices
) -> SweepConfig:
    step_reward = float(params.step_reward)
    bump_reward = step_reward if params.bump_reward is None else float(params.bump_reward)
    cell_codes = np.zeros_like(transitions.action_mask)
    table_cells = cells.copy()
    table_cell_count = _classify_cells(
        transitions, step_reward, bump_reward, table_cells, cell_codes
    )
    discount = float(params.discount_rate)
    slip = float(params.slip)
    return SweepConfig(
        table_cells[:table_cell_count], True, discount, cell_codes, step_reward, bump_reward, slip
    )


@compiled
def _classify_cells(
    transitions: Transitions,
    step_reward: float,
    bump_reward: float,
    cells: CellIndices,
    cell_codes: BitMasks,
) -> int:
    """Write `cell_codes` for the regular cells, and move the others to the front of `cells`.

    Return the number of those others, which are backed up from `transitions`.
    """
    table_cell_count = 0
    offsets = (-transitions.width, 1, transitions.width, -1)
    for cell in cells:
        is_regular = transitions.width <= cell < len(cell_codes) - transitions.width
        open_directions = 0
        for direction in range(MAZE_ACTION_COUNT):
            is_open = transitions.next_cell[cell, direction] == int64(cell) + offsets[direction]
            is_regular &= is_open | (transitions.next_cell[cell, direction] == cell)
            regular_reward = step_reward if is_open else bump_reward
            is_regular &= transitions.reward[cell, direction] == regular_reward
            is_regular &= not transitions.terminated[cell, direction]
            open_directions |= is_open << direction
        if is_regular:
            cell_codes[cell] = open_directions | transitions.action_mask[cell] << MAZE_ACTION_COUNT
        else:
            cells[table_cell_count] = cell
            table_cell_count += 1
    return table_cell_count


@compiled
def run_bellman_sweeps(
    transitions: Transitions, sweep: SweepConfig, policy: BitMasks, values: Floats, max_sweeps: int
) -> int:
    """Sweep `values` in place, and return how many of at most `max_sweeps` sweeps changed them.

    `values[0]` holds the values before the last sweep, and `values[1]` those after it.
    """
    sweep_count = 0
    has_changed = True
    while has_changed and sweep_count < max_sweeps:
        old_values, new_values = values[1 - sweep_count % 2], values[sweep_count % 2]
        if not sweep.is_maximizing:
            has_changed = _run_averaging_sweep(transitions, sweep, policy, old_values, new_values)
        elif sweep.slip:  # each call is specialized on its constant `has_slip`
            has_changed = _run_maximizing_sweep(transitions, sweep, old_values, new_values, True)
        else:
            has_changed = _run_maximizing_sweep(transitions, sweep, old_values, new_values, False)
        sweep_count += 1
    for cell in range(values.shape[1] * (sweep_count % 2)):  # an odd count leaves the rows swapped
        values[0, cell], values[1, cell] = values[1, cell], values[0, cell]
    return sweep_count - (not has_changed)


@inlined
def _has_changed(new_value: float, old_value: float) -> bool:
    return abs(new_value - old_value) > CONVERGENCE_TOLERANCE * abs(new_value) + 1e-305


@inlined
def _run_averaging_sweep(
    transitions: Transitions,
    sweep: SweepConfig,
    policy: BitMasks,
    old_values: Floats,
    new_values: Floats,
) -> bool:
    has_changed = False
    for cell in sweep.table_cells:
        q_values = compute_action_values(transitions, old_values, sweep.discount, cell)
        total = 0.0
        action_count = 0
        for action in range(MAZE_ACTION_COUNT):
            if policy[cell] >> action & 1:
                total += q_values[action]
                action_count += 1
        new_values[cell] = total / action_count
        has_changed |= _has_changed(new_values[cell], old_values[cell])
    return has_changed


@inlined
def _run_maximizing_sweep(
    transitions: Transitions,
    sweep: SweepConfig,
    old_values: Floats,
    new_values: Floats,
    has_slip: bool,
) -> bool:
    has_changed = _update_regular_cells(sweep, transitions.width, old_values, new_values, has_slip)
    for cell in sweep.table_cells:
        direction_values = compute_direction_values(transitions, old_values, sweep.discount, cell)
        new_values[cell] = best_value = _compute_best_value(
            direction_values, transitions.action_mask[cell], sweep.slip, has_slip
        )
        has_changed |= _has_changed(best_value, old_values[cell])
    return has_changed


@inlined
def _update_regular_cells(
    sweep: SweepConfig, width: int, old_values: Floats, new_values: Floats, has_slip: bool
) -> bool:
    """Back up the regular cells, which exclude the first and last rows.

    No branch depends on the cell, because that would prevent vectorization.
    """
    codes = sweep.cell_codes[width:-width]
    old_centre = old_values[width:]
    new_centre = new_values[width:]
    old_east = old_values[width + 1 :]
    old_south = old_values[2 * width :]
    old_west = old_values[width - 1 :]
    step_reward = sweep.step_reward
    discount = sweep.discount
    change_count = 0
    for index in range(len(codes)):
        code = codes[index]
        value = old_centre[index]
        bump_value = sweep.bump_reward + discount * value
        north = _select_value(code & 1, step_reward + discount * old_values[index], bump_value)
        east = _select_value(code & 2, step_reward + discount * old_east[index], bump_value)
        south = _select_value(code & 4, step_reward + discount * old_south[index], bump_value)
        west = _select_value(code & 8, step_reward + discount * old_west[index], bump_value)
        best_value = _compute_best_value(
            (north, east, south, west), code >> MAZE_ACTION_COUNT, sweep.slip, has_slip
        )
        new_centre[index] = best_value = _select_value(code, best_value, value)
        change_count += _has_changed(best_value, value)
    return change_count > 0


@inlined
def _compute_best_value(
    direction_values: DirectionValues, action_mask: int, slip: float, has_slip: bool
) -> float:
    north, east, south, west = direction_values
    if has_slip:
        side_probability = slip / 2
        forward_probability = 1 - slip
        east_west_slip = side_probability * east + side_probability * west
        north_south_slip = side_probability * north + side_probability * south
        north = east_west_slip + forward_probability * north
        south = east_west_slip + forward_probability * south
        east = north_south_slip + forward_probability * east
        west = north_south_slip + forward_probability * west
    north = _select_value(action_mask & 1, north, -np.inf)
    east = _select_value(action_mask & 2, east, -np.inf)
    south = _select_value(action_mask & 4, south, -np.inf)
    west = _select_value(action_mask & 8, west, -np.inf)
    first_max = _select_value(north > east, north, east)
    second_max = _select_value(south > west, south, west)
    return _select_value(first_max > second_max, first_max, second_max)


@inlined
def _select_value(condition: int, if_true: float, if_false: float) -> float:
    return if_true if condition else if_false
