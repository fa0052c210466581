"""A maze's optimal Q-values and optimal actions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers, compiled
from smarts.tasks.maze.bellman import compute_action_values
from smarts.tasks.maze.bellman_sweep import SweepConfig, build_maximizing_sweep, run_bellman_sweeps
from smarts.tasks.maze.evaluation import Optimum, trace_greedy_path
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.search import find_goal_distances, find_reachable_cells, get_possible_moves
from smarts.tasks.maze.transitions import (
    MASK_PENALTY,
    MAZE_ACTION_COUNT,
    CellIndices,
    Transitions,
    pack_action_masks,
)
from smarts.tasks.maze.unbounded_returns import find_trap_cells

CONVERGENCE_TOLERANCE = 1e-13  # relative, since a value may be 1e-300 and still matter
MAX_UPDATE_COUNT = 200_000_000  # cell updates, which take a few seconds
FAST_SWEEP_CELL_THRESHOLD = 40_000
MAX_FAST_UPDATE_COUNT = 10_000_000_000  # about ten seconds
UPDATES_PER_CALL = 4_000_000
UNDERFLOW_THRESHOLD = 1e-300  # smaller values have lost precision
TIE_TOLERANCE = 1e-12  # relative: optimal values that differ by less are equal
SLIP_TIE_TOLERANCE = 1e-9  # relative
CANDIDATE_DISCOUNTS = (0.9, 0.95, 0.99, 0.999, 0.9999, 0.99999)


@dataclass(frozen=True, eq=False)
class Solution:
    plan: Plan
    params: MazeParams
    transitions: Transitions
    optimum: Optimum
    shortest_length: int | None
    has_converged: bool  # False if value iteration reached its update limit
    values: Floats  # [cell]: max Q
    margins: Floats  # [cell]: the best action's lead over any worse one, relative to its value

    @property
    def is_placeholder(self) -> bool:
        """Whether this is a placeholder for a solution that is still being computed."""
        return not len(self.optimum.reachable_cells)

    def find_greedy_path(self, q_values: Floats) -> CellIndices:
        """Return the indices of the cells on the greedy path of `q_values`."""
        return trace_greedy_path(self.transitions, self.optimum, q_values)

    @cached_property
    def optimal_path(self) -> NDArray[np.uint32]:
        """The cells that the optimal actions visit from the start."""
        return self.find_greedy_path(MASK_PENALTY.take(self.optimum.best_action_masks, axis=0) + 1)

    @cached_property
    def has_precision_loss(self) -> bool:
        """Whether rounding prevents a learner from ranking the actions on the optimal path."""
        params = self.params
        cells = self.optimal_path[self.transitions.is_decision_state[self.optimal_path]]
        if params.discount_rate == 1:
            return False
        # An update that is smaller than Q's last digit is lost, and such losses add up.
        effective_rate = max(params.learning_rate, 0.01) * (1 - params.discount_rate)
        return bool(self.margins[cells].min() < np.finfo(float).eps / effective_rate)

    @cached_property
    def suggested_discount(self) -> float | None:
        """The lowest candidate γ at which enough of the goal's value propagates to the start."""
        min_weight = 1e-6 if self.params.step_reward else 1e-200
        for discount in CANDIDATE_DISCOUNTS:
            if (
                discount > self.params.discount_rate
                and discount ** (self.shortest_length or 0) > min_weight
            ):
                params = self.params.changed({"discount_rate": discount})
                if not solve_maze(self.plan, params, self.transitions).has_precision_loss:
                    return discount
        return None


def compute_nonterminating_return(params: MazeParams) -> float:
    """Return the discounted return of receiving the step reward forever."""
    if params.discount_rate < 1:
        return params.step_reward / (1 - params.discount_rate)
    return -np.inf if params.step_reward else 0.0


def get_goal_reward(plan: Plan, params: MazeParams) -> float:
    """Return the reward of `plan.goals`, which may be custom exits."""
    if not plan.goals.any():
        return params.goal_reward
    custom_exit = plan.used_custom_cells.get(plan.marks.flat[plan.goals.argmax()])
    if custom_exit is None:
        return params.goal_reward
    return params.step_reward if custom_exit.reward is None else custom_exit.reward


def compute_termination_gain(params: MazeParams, reward: float | Floats) -> Floats:
    """Return the advantage of terminating with `reward` over never terminating."""
    gain = reward - compute_nonterminating_return(params)
    return np.where(np.abs(gain) > TIE_TOLERANCE * np.abs(reward), gain, 0.0)


@compiled
def _run_gauss_seidel_sweeps(
    transitions: Transitions,
    order: CellIndices,
    discount: float,
    values: Floats,
    q_values: Floats,
    max_sweeps: int,
) -> bool:
    """Repeat Q(s, a) ← E[r + γ·max Q(s′)] for at most `max_sweeps`. Return True on convergence."""
    for _ in range(max_sweeps):
        has_converged = True
        for cell in order:
            best_value = -np.inf
            action_values = compute_action_values(transitions, values, discount, cell)
            for action in range(MAZE_ACTION_COUNT):
                if transitions.action_mask[cell] >> action & 1:
                    q_values[cell, action] = action_values[action]
                    best_value = max(best_value, q_values[cell, action])
            has_converged &= (
                abs(best_value - values[cell])
                <= CONVERGENCE_TOLERANCE * abs(best_value) + UNDERFLOW_THRESHOLD / 1e5
            )
            values[cell] = best_value
        if has_converged:
            return True
    return False


def _compute_optimal_q(
    transitions: Transitions, order: CellIndices, discount: float, values: Floats, effort: float
) -> tuple[Floats, bool]:
    q_values = np.zeros(transitions.reward.shape)
    batch_size = 1 + UPDATES_PER_CALL // (1 + len(order))
    calls = range(int(effort * MAX_UPDATE_COUNT / UPDATES_PER_CALL))
    return q_values, any(
        _run_gauss_seidel_sweeps(transitions, order, discount, values, q_values, batch_size)
        for _ in calls
    )


def _run_fast_sweeps(
    transitions: Transitions, sweep: SweepConfig, values: Floats, effort: float
) -> bool:
    """Run vectorized sweeps on `values`, and return True on convergence.

    With slip a large maze needs thousands of sweeps, and these are much faster than in-place ones.
    """
    value_buffers = np.stack([values, values])
    sweep_cost = len(values) + 8 * len(sweep.table_cells)
    batch_size = 1 + 10 * UPDATES_PER_CALL // sweep_cost
    calls = range(int(effort * MAX_FAST_UPDATE_COUNT / (batch_size * sweep_cost)))
    has_converged = any(
        run_bellman_sweeps(transitions, sweep, transitions.action_mask, value_buffers, batch_size)
        < batch_size
        for _ in calls
    )
    values[:] = value_buffers[1]
    return has_converged


def _estimate_initial_values(
    goal_distances: Integers, discount: float, step_reward: float, goal_reward: float
) -> Floats:
    """Estimate V from `goal_distances`. An outward sweep then converges at once in most mazes."""
    reaches_goal = goal_distances > 0
    step_counts = np.where(reaches_goal, goal_distances - 1, 10**9 if discount < 1 else 0)
    if discount == 1:
        return np.asarray(step_reward * step_counts + goal_reward * reaches_goal, np.float64)
    goal_weights = discount**step_counts
    step_returns = step_reward * ((1 - goal_weights) / (1 - discount))
    values = step_returns + goal_reward * goal_weights * reaches_goal
    return np.asarray(np.maximum(values, step_reward / (1 - discount)), np.float64)


def compute_max_q(q_values: Floats) -> Floats:
    """Return the maximum over the four actions. `q_values.max(axis=-1)` is many times slower."""
    return np.maximum(
        np.maximum(q_values[..., 0], q_values[..., 1]),
        np.maximum(q_values[..., 2], q_values[..., 3]),
    )


def solve_maze(
    plan: Plan, params: MazeParams, transitions: Transitions, effort: float = 1
) -> Solution:
    """Solve the maze by value iteration.

    `effort` scales the limit on updates. If it is 0, only `shortest_length` is valid.
    """
    discount = params.discount_rate
    step_reward = params.step_reward
    possible_moves = get_possible_moves(transitions)
    order, goal_distances = find_goal_distances(transitions)
    max_step_reward = transitions.reward[possible_moves & ~transitions.terminated].max(
        initial=-np.inf
    )
    is_disconnected = transitions.is_decision_state & (goal_distances == 0)
    goal_reward = get_goal_reward(plan, params)
    if discount == 1:  # a cell whose value is −∞ is left at 0
        is_disconnected &= ~find_trap_cells(transitions)
    order = np.concatenate([order, np.flatnonzero(is_disconnected).astype(np.uint32)])

    initial_values = _estimate_initial_values(goal_distances, discount, step_reward, goal_reward)
    has_lower_bound = True
    if discount == 1 and max_step_reward >= 0:
        # Staying in place then costs nothing, and would preserve an overestimate. So start
        # from a lower bound: the values with every positive reward removed.
        initial_values[:] = 0
        cost_transitions = transitions._replace(reward=np.minimum(transitions.reward, 0))
        has_lower_bound = _compute_optimal_q(
            cost_transitions, order, discount, initial_values, effort
        )[1]
    q_values, has_converged = _compute_optimal_q(
        transitions, order, discount, initial_values, effort
    )
    if effort and not has_converged and len(order) > FAST_SWEEP_CELL_THRESHOLD:
        has_converged = _run_fast_sweeps(
            transitions, build_maximizing_sweep(transitions, params, order), initial_values, effort
        )
        _run_gauss_seidel_sweeps(transitions, order, discount, initial_values, q_values, 1)

    penalty = MASK_PENALTY.take(transitions.action_mask, axis=0)
    masked_q = q_values + penalty
    values = compute_max_q(masked_q)
    gains = values - compute_nonterminating_return(params)
    goal_gain = float(compute_termination_gain(params, goal_reward))
    is_imprecise = np.abs(gains) < 1e-3 * np.abs(values)
    if is_imprecise.any():
        # There all values are close to the nonterminating return, and their differences are lost
        # in rounding. Solving again with that return subtracted keeps full precision.
        rewards = np.where(
            transitions.terminated,
            compute_termination_gain(params, transitions.reward),
            transitions.reward - step_reward,
        )
        initial_values = _estimate_initial_values(goal_distances, discount, 0, goal_gain)
        shifted_q, has_shifted_converged = _compute_optimal_q(
            transitions._replace(reward=rewards), order, discount, initial_values, effort
        )
        has_converged &= has_shifted_converged
        masked_q[is_imprecise] = (shifted_q + penalty)[is_imprecise]
        gains[is_imprecise] = compute_max_q(masked_q[is_imprecise])

    max_q = compute_max_q(masked_q)
    tolerance = SLIP_TIE_TOLERANCE if params.slip else TIE_TOLERANCE
    # Positive and negative rewards may cancel to about 0.
    scale = np.maximum(np.abs(max_q), abs(step_reward) * ~is_imprecise)
    is_best = masked_q >= (max_q - tolerance * scale - UNDERFLOW_THRESHOLD)[:, np.newaxis]
    runner_up_q = compute_max_q(np.where(is_best, -np.inf, masked_q))
    with np.errstate(over="ignore"):
        margins = (max_q - runner_up_q) / (abs(values) + UNDERFLOW_THRESHOLD)
    best_action_masks = pack_action_masks(is_best)
    if goal_gain > 0 and discount < 1:
        zero_cells = np.flatnonzero((np.abs(gains) < UNDERFLOW_THRESHOLD) & (goal_distances > 0))
        # The other zeros are exact.
        underflowed = zero_cells[
            discount ** (goal_distances[zero_cells] - 1) < UNDERFLOW_THRESHOLD**0.5
        ]
        best_action_masks[underflowed] = margins[underflowed] = 0
    # If no goal is reachable, no action counts as optimal.
    if transitions.is_goal.any() and not goal_distances[transitions.start]:
        best_action_masks[goal_distances == 0] = 0
    if discount == 1:
        should_terminate = values > UNDERFLOW_THRESHOLD
    else:
        has_rewarding_moves = max_step_reward > step_reward
        should_terminate = (gains > UNDERFLOW_THRESHOLD) & (not has_rewarding_moves)

    optimum = Optimum(
        q_values,
        best_action_masks,
        should_terminate,
        find_reachable_cells(transitions, possible_moves),
    )
    shortest_length = int(goal_distances[transitions.start]) or None
    return Solution(
        plan,
        params,
        transitions,
        optimum,
        shortest_length,
        has_converged and has_lower_bound,
        values,
        margins,
    )
