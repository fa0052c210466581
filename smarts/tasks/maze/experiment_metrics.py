"""What experiments and homework measure in a maze."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from smarts._jit import Floats, Integers
from smarts.errors import InputError
from smarts.simulation.episode_metrics import (
    ENDLESS_EPISODE_HINT,
    EPISODE_CURVES,
    compute_episode_curves,
    sample_episodes,
)
from smarts.simulation.metrics import (
    CancellationCheck,
    CurveMetric,
    MetricSet,
    RunMetrics,
    TotalMetric,
    run_to_step,
    select_samples,
)
from smarts.tasks.maze.layout import Plan, Tile
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.scenario import MazeScenario
from smarts.tasks.maze.solver import check_rules
from smarts.tasks.maze.state import STEP_COLUMNS

_POLICY_CURVES = {
    "share_optimal": CurveMetric("Optimal cells", "The share of cells with an optimal action"),
    "distance": CurveMetric("Distance", "The distance from optimal: mean |Q − Q*|"),
}


def _measure_steps(maze: Maze, edges: Integers, check_cancelled: CancellationCheck) -> RunMetrics:
    run_to_step(maze, int(edges[-1]), check_cancelled)
    curves = maze.curves
    samples = select_samples(edges, curves.steps, curves.by_step)
    sums = dict(zip(STEP_COLUMNS, samples.T, strict=True))
    rates = {f"late_{name}": np.diff(sums[name]) / np.diff(edges) for name in ("reward", "goals")}
    return _build_run_metrics(maze, sums, rates)


def _measure_episodes(
    maze: Maze, edges: Integers, check_cancelled: CancellationCheck
) -> RunMetrics:
    sums = sample_episodes(maze, STEP_COLUMNS, edges, check_cancelled)
    return _build_run_metrics(maze, sums, compute_episode_curves(sums, edges))


def _build_run_metrics(
    maze: Maze, sums: Mapping[str, Floats], curves: dict[str, Floats]
) -> RunMetrics:
    """Add the totals and the learned policy's metrics to `curves`. `sums` are sampled at edges."""
    totals: dict[str, ArrayLike] = {name: values[-1] for name, values in sums.items()}
    totals["path_length"] = maze.path_length or -1
    totals["shortest_length"] = maze.shortest_length or -1
    totals["optimal"] = maze.solved
    return RunMetrics(totals, curves | {name: sums[name][1:] for name in _POLICY_CURVES})


def _convert_path_length(move_count: float) -> int | None:
    return None if move_count < 0 else int(move_count)


def _uses_random_policy(scenarios: Sequence[MazeScenario]) -> bool:
    """Return True if all act at random, so that their rewards do not reflect their learning."""
    return all(scenario.params.choice == "random" for scenario in scenarios)


def _select_step_headlines(scenarios: Sequence[MazeScenario]) -> Sequence[str]:
    if _uses_random_policy(scenarios):
        return *_POLICY_CURVES, "late_reward"
    return "late_reward", *_POLICY_CURVES


def _select_episode_headlines(scenarios: Sequence[MazeScenario]) -> Sequence[str]:
    if _uses_random_policy(scenarios):
        return "share_optimal", "late_return", "late_steps"
    if all(map(_has_constant_return, scenarios)):
        return "late_steps", "mean_steps", "late_return"
    return "late_return", "mean_return", "late_steps"


def _has_constant_return(scenario: MazeScenario) -> bool:
    """Return True if only the goal has a reward, so that episodes of any length earn the same."""
    params = scenario.params
    return not (params.step_reward or params.bump_reward) and not any(
        plan.used_custom_cells or Tile.HOLE in plan.tiles or Tile.CLIFF in plan.tiles
        for plan in scenario.plan.stages.values()
    )


def _check_scenario(scenario: MazeScenario) -> None:
    check_rules(scenario.plan, scenario.params)


def _check_episodic_scenario(scenario: MazeScenario) -> None:
    _check_scenario(scenario)
    plans = scenario.plan.stages.values()
    if not (scenario.params.max_episode_steps or any(map(_has_terminal_cell, plans))):
        raise InputError(f"Nothing in this maze ends an episode. {ENDLESS_EPISODE_HINT}")


def _has_terminal_cell(plan: Plan) -> bool:
    return bool(
        plan.goals.any()
        or Tile.HOLE in plan.tiles
        or any(cell.ends for cell in plan.used_custom_cells.values())
    )


_COMMON_TOTALS = {
    "goals": TotalMetric("Times that a goal was reached"),
    "reward": TotalMetric("The sum of all rewards", float),
    "path_length": TotalMetric("Moves in the greedy path", _convert_path_length),
    "shortest_length": TotalMetric("Moves in the shortest path", _convert_path_length),
    "optimal": TotalMetric("1 if the greedy policy is optimal, or else 0"),
}
MAZE_METRIC_SETS = {
    "step": MetricSet(
        totals={"episodes": TotalMetric("Episodes that have ended"), **_COMMON_TOTALS},
        curves={
            **_POLICY_CURVES,
            "late_reward": CurveMetric("Reward", "Reward per step", is_rate=True),
            "late_goals": CurveMetric("Goals", "Goals reached per step", is_rate=True),
        },
        select_headlines=_select_step_headlines,
        default_length=100_000,
        measure_run=_measure_steps,
        check_scenario=_check_scenario,
        success_total="optimal",
    ),
    "episode": MetricSet(
        totals={"steps": TotalMetric("Steps in the whole run"), **_COMMON_TOTALS},
        curves={
            **EPISODE_CURVES,
            "share_optimal": _POLICY_CURVES["share_optimal"],
        },
        select_headlines=_select_episode_headlines,
        default_length=500,
        measure_run=_measure_episodes,
        check_scenario=_check_episodic_scenario,
        success_total="optimal",
    ),
}
