"""An immutable snapshot of a maze for the UI thread, taken between batches of steps."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats
from smarts.simulation.base import Cell, Change
from smarts.simulation.episodic_loop import EPISODE_COLUMNS
from smarts.tasks.maze.dynamic_programming import Planner
from smarts.tasks.maze.editing import count_changed_cells
from smarts.tasks.maze.engine import Curves
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.policy_diagnostics import PolicyAssessment, assess_policy
from smarts.tasks.maze.scenario import BUILT_IN, MazeScenario
from smarts.tasks.maze.state import STEP_COLUMNS, MoveReport
from smarts.tasks.maze.transitions import MASK_PENALTY, unpack_action_masks
from smarts.tasks.maze.value_iteration import Solution, compute_max_q
from smarts.ui.maze.color_scale import ColorScale, find_signs
from smarts.ui.widgets.number_format import remove_rounding_error

type SignedScale = tuple[ColorScale, tuple[int, ...]]  # a scale, and the signs of its values
_ZERO_COUNTS = np.zeros(1, np.int64)
NO_CURVES = Curves(
    _ZERO_COUNTS,
    np.zeros((1, len(STEP_COLUMNS))),
    _ZERO_COUNTS,
    np.zeros((1, len(EPISODE_COLUMNS))),
)


@lru_cache(maxsize=1)  # called for every snapshot
def find_built_in_title(plan: Plan, params: MazeParams) -> str:
    """Return the title of the built-in maze whose cells equal those of `plan`, or ""."""
    names = BUILT_IN.keys() - {"labyrinth"}  # a labyrinth depends on the seed
    mazes = {BUILT_IN[name]: MazeScenario.from_built_in(name) for name in names}
    matches = [
        (scenario.params.step_reward == params.step_reward, title)  # two have the same plan
        for title, scenario in mazes.items()
        if (scenario.plan.start, scenario.plan.tiles.shape) == (plan.start, plan.tiles.shape)
        and not count_changed_cells(scenario.plan, plan)
    ]
    return max(matches)[1] if matches else ""


@lru_cache(maxsize=1)
def compute_optimal_scales(solution: Solution) -> tuple[SignedScale, SignedScale]:
    def fit_scale(values: Floats) -> SignedScale:
        if not values.any():  # the goal is unreachable, but learned values remain
            values = np.zeros(1) if solution.is_placeholder else optimum.q_values
        return ColorScale.from_values(values), find_signs(values)

    optimum = solution.optimum
    cells = solution.optimum.reachable_cells
    return fit_scale(optimum.q_values.take(cells, axis=0)), fit_scale(solution.values.take(cells))


@dataclass(frozen=True, eq=False)
class MazeSnapshot:
    steps: int
    episodes: int
    seed: int
    params: MazeParams
    plan: Plan
    map_contents: frozenset[str]
    title: str
    solution: Solution  # immutable, so it is shared and not copied
    optimal_scales: tuple[SignedScale, SignedScale]  # for Q* and V*
    q_table: Floats  # [cell, action]
    signs: tuple[int, ...]  # the signs of the values in `q_table`
    visits: NDArray[np.int64]
    position: Cell
    last_step: MoveReport | None
    path: NDArray[np.uint32]
    optimal_path: NDArray[np.uint32]
    policy_report: PolicyAssessment
    curves: Curves
    changes: tuple[Change, ...]
    note: str
    next_layout_change: tuple[int, Plan] | None  # (step, plan)
    agent_class: type  # for which the loop is compiled
    planner: Planner | None

    @classmethod
    def from_maze(cls, maze: Maze, planner: Planner | None = None) -> MazeSnapshot:
        q_table = maze.q_table.copy()
        solution = maze.solver.solution_or_placeholder
        path = solution.find_greedy_path(q_table)
        return cls(
            steps=maze.steps,
            episodes=maze.episodes,
            seed=maze.seed,
            params=maze.params,
            plan=maze.plan,
            map_contents=maze.scheduled_plan.tile_names,
            title=find_built_in_title(maze.scheduled_plan, maze.params),
            solution=solution,
            optimal_scales=compute_optimal_scales(solution),
            q_table=q_table,
            signs=find_signs(q_table),
            visits=maze.state.visits.copy(),
            position=maze.position,
            last_step=maze.last_step,
            path=path,
            optimal_path=solution.optimal_path,
            policy_report=assess_policy(solution, maze.state, path),
            curves=NO_CURVES if solution.is_placeholder else maze.curves,
            changes=maze.changes,
            note=maze.note,
            next_layout_change=next(
                (change for change in maze.scheduled_plan.changes if change[0] > maze.steps), None
            ),
            agent_class=maze.agent_class,
            planner=planner and planner.copy(),
        )

    def get_action_values(self, layer: str, cells: NDArray[Any]) -> Floats:
        """Return the four action values of `layer` for each cell index in `cells`."""
        if layer == "Visits":
            return self.visits.take(cells).astype(float)[..., np.newaxis].repeat(4, axis=-1)
        planner = self.planner
        if layer == "Planned" and planner:
            q_values = planner.compute_q_values(cells.ravel(), planner.source_values).reshape(
                *cells.shape, -1
            )
            return np.where(np.isfinite(q_values) & (planner.steps > 0), q_values, 0.0)
        optimal = self.solution.optimum.q_values
        if layer == "Difference":
            optimal_values = optimal.take(cells, axis=0)
            return np.asarray(
                remove_rounding_error(
                    self.q_table.take(cells, axis=0) - optimal_values, optimal_values
                )
            )
        return (optimal if layer == "Optimal" else self.q_table).take(cells, axis=0)

    def _get_masked_values(self, layer: str, cells: NDArray[Any]) -> Floats:
        """Return the action values of `layer`, with −∞ for each masked action."""
        penalties = MASK_PENALTY.take(self.solution.transitions.action_mask.take(cells), axis=0)
        return np.asarray(self.get_action_values(layer, cells) + penalties)

    def get_state_values(self, layer: str, cells: NDArray[np.integer]) -> Floats:
        """Return V for `cells`: in a layer of Q-values, the maximum over the unmasked actions."""
        if layer == "Planned" and self.planner:
            return self.planner.values.take(cells)
        if layer == "Visits":
            return self.visits.take(cells).astype(float)
        if layer == "Optimal":
            is_decision_state = self.solution.transitions.is_decision_state.take(cells)
            return np.where(is_decision_state, self.solution.values.take(cells), 0.0)
        if layer == "Difference":
            optimal_values = self.get_state_values("Optimal", cells)
            return np.asarray(
                remove_rounding_error(
                    self.get_state_values("Learned", cells) - optimal_values, optimal_values
                )
            )
        best = compute_max_q(self._get_masked_values(layer, cells))
        return np.where(self.solution.transitions.is_decision_state.take(cells), best, 0.0)

    def compute_largest_errors(self, cells: NDArray[np.integer]) -> Floats:
        """Return each cell's Q − Q* of the largest magnitude, among its unmasked actions."""
        optimal_values = self.solution.optimum.q_values.take(cells, axis=0)
        errors = self.q_table.take(cells, axis=0) - optimal_values
        errors *= unpack_action_masks(self.solution.transitions.action_mask.take(cells))
        max_errors = compute_max_q(errors)
        max_negated_errors = compute_max_q(-errors)
        return np.asarray(
            remove_rounding_error(
                np.where(max_negated_errors > max_errors, -max_negated_errors, max_errors),
                compute_max_q(abs(optimal_values)),
            )
        )

    def find_best_actions(self, layer: str, cells: NDArray[Any]) -> NDArray[np.bool_]:
        """Return a mask of the best actions in `layer`: all False in a cell with no information."""
        planner = self.planner
        if layer == "Planned" and planner:
            best = planner.find_best_actions(cells.ravel()).reshape(*cells.shape, -1)
            return np.asarray(best & (planner.steps > 0))
        if layer == "Optimal":
            return unpack_action_masks(self.solution.optimum.best_action_masks.take(cells))
        q_values = self._get_masked_values(layer, cells)
        is_learned = (np.isfinite(q_values) & (q_values != self.params.initial_value)).any(
            axis=-1, keepdims=True
        ) & (layer == "Learned")
        return np.asarray(is_learned & (q_values == q_values.max(axis=-1, keepdims=True)))
