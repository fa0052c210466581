"""What experiments, homework and `smarts task` measure in a task."""

from functools import cache

import numpy as np

from smarts._jit import Integers
from smarts.simulation.episode_metrics import (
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
from smarts.tasks.registry import TASKS
from smarts.tasks.runner.task import Task

_REWARD_TOTAL = {"reward": TotalMetric("The sum of all rewards", float)}


def _measure_steps(task: Task, edges: Integers, check_cancelled: CancellationCheck) -> RunMetrics:
    run_to_step(task, int(edges[-1]), check_cancelled)
    sampled = task.curves
    totals = {
        name: select_samples(edges, sampled.steps, samples)
        for name, samples in sampled.by_step.items()
    }
    curves = {}
    for name in "reward", *task.definition.shares:
        curves["mean_reward" if name == "reward" else name] = totals[name][1:] / edges[1:]
        curves[f"late_{name}"] = np.diff(totals[name]) / np.diff(edges)
    return RunMetrics({name: values[-1] for name, values in totals.items()}, curves)


def _measure_episodes(
    task: Task, edges: Integers, check_cancelled: CancellationCheck
) -> RunMetrics:
    totals = sample_episodes(task, task.sample_columns, edges, check_cancelled)
    final_totals = {name: values[-1] for name, values in totals.items()}
    return RunMetrics(final_totals, compute_episode_curves(totals, edges))


@cache
def get_metric_sets(task_name: str) -> dict[str, MetricSet]:
    """Return the metrics by unit of run length."""
    definition = TASKS[task_name]
    curves = {
        "late_reward": CurveMetric("Reward", "Reward per step", is_rate=True),
        "mean_reward": CurveMetric("Overall reward", "The mean reward of all steps so far"),
    }
    for name, (title, event) in definition.shares.items():
        curves[f"late_{name}"] = CurveMetric(
            title, f"The share of steps that {event}", is_rate=True
        )
        curves[name] = CurveMetric(
            f"Overall {title.lower()}", f"The share of all steps so far that {event}"
        )
    headlines = ["late_reward", *(f"late_{name}" for name in definition.shares), "mean_reward"]
    by_step = MetricSet(
        totals=_REWARD_TOTAL,
        curves=curves,
        select_headlines=lambda _: headlines,
        default_length=definition.default_step_count,
        measure_run=_measure_steps,
    )
    if not definition.params_class.HAS_EPISODES:
        return {"step": by_step}
    episode_total = {"episodes": TotalMetric("Episodes that have ended")}
    return {
        "step": by_step._replace(totals=episode_total | _REWARD_TOTAL),
        "episode": MetricSet(
            totals={"steps": TotalMetric("Steps in the whole run"), **_REWARD_TOTAL},
            curves=EPISODE_CURVES,
            select_headlines=lambda _: ("late_return", "mean_return", "late_steps"),
            default_length=500,
            measure_run=_measure_episodes,
        ),
    }
