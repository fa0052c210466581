"""Dynamic programming on a maze's transition table, one iteration at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, compiled
from smarts.errors import InputError
from smarts.params.fields import Choice, Count
from smarts.simulation.base import Simulation
from smarts.tasks.maze.bellman import compute_action_values
from smarts.tasks.maze.bellman_sweep import SweepConfig, build_maximizing_sweep, run_bellman_sweeps
from smarts.tasks.maze.evaluation import ROUNDING_TOLERANCE, BitMasks
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.transitions import (
    MAZE_ACTION_COUNT,
    CellIndices,
    Transitions,
    pack_action_masks,
    unpack_action_masks,
)
from smarts.tasks.maze.unbounded_returns import (
    check_traps_unreachable,
    find_trap_cells,
    find_zero_reward_actions,
)

PLANNING_METHODS = {
    "value-iteration": "Value iteration",
    "random-policy": "Random policy",
    "policy-iteration": "Policy iteration",
}
ITERATIONS = Count("Iterations", "", 0, 10**9)
PLANNING_METHOD = Choice("The method", "", PLANNING_METHODS)
TIE_TOLERANCE = 1e-9  # relative
MAX_BACKUP_COUNT = 3_000_000_000
BACKUPS_PER_CALL = 2_000_000  # one backup is of one cell


@compiled
def _fill_q_values(
    transitions: Transitions, cells: CellIndices, discount: float, values: Floats, q_values: Floats
) -> None:
    for index in range(len(cells)):
        action_values = compute_action_values(transitions, values, discount, cells[index])
        for action in range(MAZE_ACTION_COUNT):
            q_values[index, action] = action_values[action]


class PlannerState(NamedTuple):
    values: Floats  # [before this iteration or after it, cell]
    policy: BitMasks  # the actions over which a backup takes the maximum or the mean
    progress: NDArray[np.int64]  # the iteration count, and whether the last one changed nothing


class Planner(Simulation[MazeParams, PlannerState]):
    """A simulation whose steps are iterations. Values start at 0, and sweeps are synchronous."""

    transitions: Transitions
    method: str
    cells: CellIndices

    def __init__(self, transitions: Transitions, params: MazeParams, method: str) -> None:
        self._params = params
        method = PLANNING_METHOD.validate_value(method)
        state = PlannerState(
            values=np.zeros((2, len(transitions.tiles))),
            policy=transitions.action_mask.copy(),
            progress=np.zeros(2, np.int64),
        )
        cells = _find_finite_cells(transitions, params, method != "value-iteration")
        self._set_attributes(transitions=transitions, method=method, state=state, cells=cells)
        if method == "value-iteration":
            self._sweep_config = build_maximizing_sweep(transitions, params, cells)
        else:
            self._sweep_config = SweepConfig(cells, False, float(params.discount_rate))

    @property
    def steps(self) -> int:
        return int(self.state.progress[0])

    @property
    def settled(self) -> bool:
        return bool(self.state.progress[1])

    @property
    def turns_per_step(self) -> int:
        return (len(self.cells) + 1) * (1000 if self.method == "policy-iteration" else 1)

    @property
    def values(self) -> Floats:
        return np.asarray(self.state.values[1])

    @property
    def source_values(self) -> Floats:
        """The values that the last backups read. In policy iteration, these are a fixed point."""
        return np.asarray(self.state.values[int(self.method == "policy-iteration")])

    def compute_q_values(self, cells: CellIndices, values: Floats) -> Floats:
        """Return Q as [index in `cells`, action], with −∞ for masked actions."""
        q_values = np.empty((len(cells), MAZE_ACTION_COUNT))
        _fill_q_values(
            self.transitions, cells.astype(np.uint32), self._params.discount_rate, values, q_values
        )
        return np.where(unpack_action_masks(self.transitions.action_mask[cells]), q_values, -np.inf)

    def find_best_actions(self, cells: CellIndices) -> NDArray[np.bool_]:
        """Return the actions that gave V in value iteration, or else the greedy actions for V."""
        q_values = self.compute_q_values(
            cells, self.source_values if self.method == "value-iteration" else self.values
        )
        return self._find_ties(q_values)

    def _find_ties(self, q_values: Floats) -> NDArray[np.bool_]:
        return np.asarray(
            q_values
            >= q_values.max(axis=1, keepdims=True) - TIE_TOLERANCE * self._get_scale(q_values)
        )

    def _get_scale(self, q_values: Floats) -> Floats:
        """Return what tolerances are relative to: |max Q|, or |step_reward| if that is larger."""
        magnitude = np.abs(q_values.max(axis=1, keepdims=True))
        return np.asarray(np.maximum(magnitude, abs(self._params.step_reward)))

    def run_iterations(self, iterations: int | str | None) -> None:
        """Run `iterations` iterations or, if it is None, run until the values converge."""
        if iterations is not None:
            self.step(ITERATIONS.validate_value(iterations))
            return
        max_iterations = MAX_BACKUP_COUNT // (len(self.cells) + 10)
        self.step(max_iterations)
        if not self.settled:
            raise _make_convergence_error(max_iterations)

    def _run_steps(self, steps: int) -> int:
        start_step = self.steps
        progress = self.state.progress
        if self.method != "policy-iteration" and not self.settled:
            changed_sweep_count = self._run_sweeps(steps)
            progress[:] = (
                start_step + min(changed_sweep_count + 1, steps),
                changed_sweep_count < steps,
            )
        while self.steps < start_step + steps and not self.settled:
            if self.steps:
                self.state.policy[self.cells] = self._compute_greedy_policy()
            self._evaluate_policy()
            is_greedy = (self.state.policy[self.cells] & ~self._compute_greedy_policy()) == 0
            progress[:] = self.steps + 1, is_greedy.all()
        return self.steps - start_step

    def _compute_greedy_policy(self) -> BitMasks:
        """Return the improved policy, in which tied actions are equally likely.

        A tied action may be up to `TIE_TOLERANCE` worse than the best, so adding it can lower a
        cell's value, and then the policies can cycle. Such a cell only drops actions instead.
        """
        q_values = self.compute_q_values(self.cells, self.values)
        tied = self._find_ties(q_values)
        current = unpack_action_masks(self.state.policy[self.cells])
        current_value = q_values.mean(axis=1, where=current, keepdims=True)
        tied_value = q_values.mean(axis=1, where=tied, keepdims=True)
        is_worse = tied_value < current_value - ROUNDING_TOLERANCE * self._get_scale(q_values)
        best = np.where(is_worse, tied & current, tied)
        if self._params.discount_rate == 1:
            # Postponing a loss ties with taking it, though postponing it forever returns 0.
            zero_reward_actions = find_zero_reward_actions(
                self.transitions, self.transitions.is_decision_state & (self.values < 0)
            )[self.cells]
            best = np.where(
                zero_reward_actions.any(axis=1, keepdims=True), zero_reward_actions, best
            )
        return pack_action_masks(best)

    def _evaluate_policy(self) -> None:
        """Evaluate the policy from V = 0. Residue of the previous policy's V would break ties."""
        self.state.values[:] = 0
        batch_size = 1 + BACKUPS_PER_CALL // (len(self.cells) + 10)
        max_calls = MAX_BACKUP_COUNT // (batch_size * (len(self.cells) + 10))
        if all(self._run_sweeps(batch_size) == batch_size for _ in range(max_calls)):
            raise _make_convergence_error(max_calls * batch_size)

    def _run_sweeps(self, max_sweeps: int) -> int:
        return run_bellman_sweeps(
            self.transitions, self._sweep_config, self.state.policy, self.state.values, max_sweeps
        )


def _make_convergence_error(sweep_count: int) -> InputError:
    return InputError(f"The values have not settled after {sweep_count:,} sweeps. Lower γ.")


def _find_finite_cells(
    transitions: Transitions, params: MazeParams, is_random_policy: bool
) -> CellIndices:
    """Return the cells to plan for. With γ = 1 this excludes traps, whose value can be −∞."""
    is_included = transitions.is_decision_state
    if params.discount_rate == 1:
        traps = find_trap_cells(transitions, is_random_policy)
        check_traps_unreachable(transitions, traps)
        is_included = is_included & ~traps
    return np.flatnonzero(is_included).astype(np.uint32)
