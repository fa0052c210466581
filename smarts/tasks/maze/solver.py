"""A maze's transition table and solution, each computed on first use."""

import threading
import weakref
from functools import cached_property

import numpy as np

from smarts.errors import InputError
from smarts.tasks.maze.evaluation import Optimum
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.transitions import Transitions, build_transitions
from smarts.tasks.maze.unbounded_returns import (
    check_traps_unreachable,
    find_trap_cells,
    has_positive_reward_cycle,
)
from smarts.tasks.maze.value_iteration import Solution, solve_maze

MAX_SYNCHRONOUS_CELL_COUNT = 40_000  # a larger maze may take seconds to solve
MAX_LEARNER_INPUT_COUNT = 50_000  # querying a custom learner for every cell takes quadratic time
_BACKGROUND_SOLVE_LOCK = threading.Lock()


def check_rules(plan: Plan, params: MazeParams) -> None:
    """Raise InputError if `params` are invalid for `plan`, or give it infinite values."""
    if params.learner and plan.tiles.size > MAX_LEARNER_INPUT_COUNT:
        raise InputError(
            "A Python learner has an input for each cell, "
            f"and the limit is {MAX_LEARNER_INPUT_COUNT:,}. "
            f"This maze has {plan.tiles.size:,}. Use a smaller one, or the built-in learner."
        )
    width = plan.tiles.shape[1]
    if params.wind and len(params.wind) != width:
        raise InputError(
            f"The wind needs a number for each of the {width:,} columns, not {len(params.wind):,}."
        )
    for stage in plan.stages.values() if params.discount_rate == 1 else ():
        # A basic maze has no one-way moves, and its goal may be unreachable during editing.
        if stage.used_custom_cells or params.wind or params.bump_reward is not None:
            _check_values_finite(build_transitions(stage, params))


def _check_values_finite(transitions: Transitions) -> None:
    if has_positive_reward_cycle(transitions):
        raise InputError(
            "With γ = 1 the values are infinite, because the agent can collect a reward above "
            "0 again and again. Lower γ, or make that cell end the episode."
        )
    check_traps_unreachable(transitions, find_trap_cells(transitions))


def create_placeholder_optimum(cell_count: int) -> Optimum:
    flags = np.zeros(cell_count, np.uint8), np.zeros(cell_count, np.bool_)
    return Optimum(np.zeros((cell_count, 4)), *flags, np.zeros(0, np.uint32))


class Solver:
    def __init__(self, plan: Plan, params: MazeParams, effort: float = 1) -> None:
        self.plan = plan
        self.params = params
        self.effort = effort
        self.is_solving_in_background = False
        self._solution: Solution | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type[Solver], tuple[Plan, MazeParams, float]]:
        """Support pickle and deepcopy, which cannot copy a lock."""
        return Solver, (self.plan, self.params, self.effort)

    @cached_property
    def transitions(self) -> Transitions:
        return build_transitions(self.plan, self.params)

    @property
    def is_large(self) -> bool:
        return self.plan.tiles.size > MAX_SYNCHRONOUS_CELL_COUNT

    @property
    def is_ready(self) -> bool:
        """Whether `solution` returns without a long computation."""
        return self._solution is not None or not self.is_large

    @property
    def solution(self) -> Solution:
        with self._lock:
            if not self._solution:
                self._solution = solve_maze(self.plan, self.params, self.transitions, self.effort)
            return self._solution

    @property
    def solution_or_placeholder(self) -> Solution:
        """The solution or, while a background thread computes it, a placeholder of zeros."""
        if self.is_ready:
            return self.solution
        placeholder = self._placeholder
        if not self.is_solving_in_background:
            self.is_solving_in_background = True
            threading.Thread(
                target=_solve_if_referenced, args=[weakref.ref(self)], daemon=True
            ).start()
        return placeholder

    @cached_property
    def _placeholder(self) -> Solution:
        optimum = create_placeholder_optimum(self.plan.tiles.size)
        zeros = np.zeros(self.plan.tiles.size)
        return Solution(
            self.plan, self.params, self.transitions, optimum, None, False, zeros, zeros
        )


def _solve_if_referenced(solver_reference: weakref.ref[Solver]) -> None:
    """Solve unless the solver has been dropped, as each edit of a maze replaces it."""
    with _BACKGROUND_SOLVE_LOCK:
        if solver := solver_reference():
            _ = solver.solution
