"""Mazes for grading, which run no more value iteration than the graded metric needs."""

from functools import lru_cache
from typing import ClassVar

from smarts.errors import InputError
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.scenario import MazeScenario
from smarts.tasks.maze.solver import Solver

METRICS_NEEDING_SOLUTION = ("optimal", "share_optimal", "distance")
LIMITED_EFFORT = 0.1  # a fraction of the default, for parameters that a student has chosen
_get_cached_solver = lru_cache(maxsize=4)(Solver)  # most students have the same parameters


class _SolvedMaze(Maze):
    effort: ClassVar[float] = 1

    def _create_solver(self, plan: Plan) -> Solver:
        return _get_cached_solver(plan, self._params, self.effort)


class _UnsolvedMaze(_SolvedMaze):
    effort = 0


class _LimitedEffortMaze(_SolvedMaze):
    effort = LIMITED_EFFORT

    def _create_solver(self, plan: Plan) -> Solver:
        solver = super()._create_solver(plan)
        if not solver.solution.has_converged:
            raise InputError(
                "With these parameters, the optimal values take too long to work out. "
                "Try a lower γ, or rewards that are closer in size."
            )
        return solver


def start_graded_maze(
    scenario: MazeScenario, seed: int, metric: str, base_scenario: MazeScenario
) -> Maze:
    """Return a maze that is valid only for `metric`. `base_scenario` is the homework's."""
    maze_class: type[Maze] = _SolvedMaze
    if metric not in METRICS_NEEDING_SOLUTION:
        maze_class = _UnsolvedMaze
    elif scenario.params != base_scenario.params and _is_quick_to_solve(base_scenario):
        maze_class = _LimitedEffortMaze
    return maze_class(scenario.plan, scenario.params, seed)


def _is_quick_to_solve(scenario: MazeScenario) -> bool:
    """Return True if `LIMITED_EFFORT` is at least four times what `scenario` needs."""
    return all(
        _get_cached_solver(plan, scenario.params, LIMITED_EFFORT / 4).solution.has_converged
        for plan in scenario.plan.stages.values()
    )
