"""A maze run's results, as a JSON summary and CSV tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from smarts.simulation.episodic_loop import EPISODE_REWARD, EPISODE_STEPS
from smarts.storage.csv_export import Table
from smarts.tasks.maze.dynamic_programming import Planner
from smarts.tasks.maze.layout import DIRECTIONS, Plan
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.state import DISTANCE, EPISODES, OPTIMAL_SHARE


def summarize_maze(maze: Maze) -> dict[str, Any]:
    return {
        "seed": maze.seed,
        "steps": maze.steps,
        "episodes": maze.episodes,
        "path_length": maze.path_length,
        "shortest_length": maze.shortest_length,
        "optimal": maze.solved,
        "remark": maze.policy_status.diagnostic,
        "distance": maze.distance,
        "start": maze.plan.start,
        "path": maze.greedy_path if maze.path_length else None,
        "params": maze.params.as_dict(),
        "q": maze.q.tolist(),
        "q_optimal": maze.q_optimal.tolist(),
    }


def build_episode_table(maze: Maze) -> Table:
    """Return a row per episode or, once downsampled, the mean since the previous row."""
    curves = maze.curves
    columns = (
        curves.episodes[1:],
        curves.by_episode[1:, EPISODE_STEPS].astype(np.int64),
        curves.per_episode(EPISODE_STEPS),
        curves.per_episode(EPISODE_REWARD),
    )
    header = ["episode", "step", "steps_per_episode", "return_per_episode"]
    return Table(header, zip(*(column.tolist() for column in columns), strict=True))


def build_distance_table(maze: Maze) -> Table:
    curves = maze.curves
    rows = zip(curves.steps.tolist(), curves.by_step.tolist(), strict=True)
    return Table(
        ["step", "episodes", "distance", "share_optimal"],
        ([step, int(row[EPISODES]), row[DISTANCE], row[OPTIMAL_SHARE]] for step, row in rows),
    )


def build_q_table(maze: Maze) -> Table:
    """Return a row per floor cell. The columns of masked actions are empty."""

    def iter_rows() -> Iterator[list[object]]:
        is_floor = maze.on_offer.any(axis=-1)
        values = np.concatenate([maze.q[is_floor], maze.q_optimal[is_floor]], axis=1).astype(object)
        values[~np.tile(maze.on_offer[is_floor], 2)] = None
        cells_and_visits = zip(
            np.argwhere(is_floor).tolist(), maze.visits[is_floor].tolist(), strict=True
        )
        for (cell, visits), cell_values in zip(cells_and_visits, values.tolist(), strict=True):
            yield [*cell, visits, *cell_values]

    optimal = [f"optimal_{name}" for name in DIRECTIONS]
    return Table(["row", "column", "visits", *DIRECTIONS, *optimal], iter_rows())


def build_planner_table(plan: Plan, planner: Planner) -> Table:
    """Return V and each action's expected r + γ·V(s′). The columns of masked actions are empty."""
    cells = np.flatnonzero(planner.transitions.is_decision_state).astype(np.uint32)
    q_values = planner.compute_q_values(cells, planner.source_values)
    action_values = np.where(
        np.isfinite(q_values) & (planner.steps > 0), q_values, np.array(None)
    ).tolist()
    rows = zip(cells.tolist(), planner.values[cells].tolist(), action_values, strict=True)
    header = ["row", "column", "value", *DIRECTIONS]
    return Table(
        header, ([*plan.get_cell(cell), value, *cell_values] for cell, value, cell_values in rows)
    )
