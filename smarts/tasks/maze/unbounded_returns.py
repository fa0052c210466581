"""Detection of returns that are unbounded when γ = 1."""

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, compiled
from smarts.errors import InputError
from smarts.tasks.maze.bellman import compute_action_values
from smarts.tasks.maze.search import find_cells_leading_to, find_reachable_cells, get_possible_moves
from smarts.tasks.maze.transitions import (
    MAZE_ACTION_COUNT,
    CellIndices,
    Transitions,
    unpack_action_masks,
)

type BoolArray = NDArray[np.bool_]


def find_trap_cells(transitions: Transitions, is_random_policy: bool = False) -> BoolArray:
    """Return a mask of the cells that reach neither termination nor a zero-reward cycle."""
    moves = get_possible_moves(transitions)

    def can_reach(target_moves: BoolArray) -> BoolArray:
        return find_cells_leading_to(transitions, moves, target_moves)[1] > 0

    is_trapped = transitions.is_decision_state & ~can_reach(transitions.terminated)
    if not is_trapped.any():
        return is_trapped
    if is_random_policy:
        has_zero_return = is_trapped & ~can_reach(transitions.reward != 0)
    else:
        has_zero_return = np.asarray(find_zero_reward_actions(transitions, is_trapped).any(axis=1))
    return is_trapped & ~can_reach(has_zero_return[transitions.next_cell])


def find_zero_reward_actions(transitions: Transitions, region: BoolArray) -> BoolArray:
    """Return, as [cell, action], those that can keep the agent in `region` forever at reward 0."""
    actions = unpack_action_masks(transitions.action_mask * region)
    while True:
        has_action = np.asarray(actions.any(axis=1))
        cells = np.flatnonzero(has_action)
        is_zero_reward = (transitions.reward[cells] == 0) & has_action[transitions.next_cell[cells]]
        actions[cells] &= is_zero_reward[:, transitions.direction].all(axis=2)
        if actions[cells].any(axis=1).all():
            return actions


def check_traps_unreachable(transitions: Transitions, traps: BoolArray) -> None:
    if (
        traps.any()
        and traps[find_reachable_cells(transitions, get_possible_moves(transitions))].any()
    ):
        raise InputError(
            "With γ = 1 the values are infinite, because the agent can get to where no "
            "episode ends. Lower γ, or open a way to an exit."
        )


def has_positive_reward_cycle(transitions: Transitions) -> bool:
    """Return True if some cycle of moves has a positive mean reward."""
    cells = np.flatnonzero(transitions.is_decision_state).astype(np.uint32)
    transitions = transitions._replace(
        reward=np.where(transitions.terminated, 0.0, transitions.reward)
    )
    if transitions.reward[get_possible_moves(transitions)].max() <= 0:
        return False
    sweep_order = np.concatenate([cells, cells[::-1]])
    max_sweeps = min(100_000, 100 + 25_000_000 // len(cells))
    return _has_diverging_values(
        transitions, sweep_order, np.zeros(len(transitions.tiles)), max_sweeps
    )


@compiled
def _has_diverging_values(
    transitions: Transitions, order: CellIndices, values: Floats, max_sweeps: int
) -> bool:
    """Return True if the optimal-stopping `values` still increase after `max_sweeps` sweeps."""
    for _ in range(max_sweeps):
        has_increased = False
        for cell in order:
            action_values = compute_action_values(transitions, values, 1.0, cell)
            for action in range(MAZE_ACTION_COUNT):
                if transitions.action_mask[cell] >> action & 1:
                    has_increased |= action_values[action] > values[cell] * (1 + 1e-9)
                    values[cell] = max(values[cell], action_values[action])
        if not has_increased:
            return False
    return True
