"""The charts of a task, which follow from its definition."""

from functools import partial
from typing import NamedTuple

import numpy as np

from smarts._jit import Floats, Integers
from smarts.simulation.episodic_loop import EPISODE_REWARD, EPISODE_STEPS
from smarts.tasks.runner.scenario import TaskScenario
from smarts.tasks.runner.task import TaskCurves
from smarts.ui.plots.episode_chart import build_episode_chart
from smarts.ui.plots.plot import Chart, PlotLine
from smarts.ui.tasks.snapshot import TaskSnapshot
from smarts.ui.widgets import theme

MAX_POINT_COUNT = 40  # of a rate, which is too noisy to plot step by step
MIN_WINDOW_STEPS = 8
EPISODE_CHARTS = {"steps": EPISODE_STEPS, "return": EPISODE_REWARD}  # columns of `by_episode`
LINE_LABELS = {
    "reward": "recent mean",
    "total-reward": "sum of rewards",
    "steps": "steps",
    "return": "sum of rewards",
}

type Points = tuple[Integers, Floats]


class TaskChartSources(NamedTuple):
    snapshot: TaskSnapshot
    abandoned: TaskCurves | None  # the curves from before the last rewind


def _compute_rates(counts: Integers, totals: Floats, min_stride: int = 1) -> Points:
    """Return the slope of `totals` over equal windows. The last also takes the remainder."""
    last_index = len(counts) - 1
    stride = max(min_stride, 1 << (last_index // MAX_POINT_COUNT).bit_length())
    indices = np.unique([0, *range(0, last_index - stride + 1, stride), last_index])
    rates = np.diff(totals[indices]) / np.diff(counts[indices])
    if len(rates) == 1:  # a line needs two points
        return counts[indices], rates.repeat(2)
    return counts[indices[1:]], rates


def _extract_points(name: str, curves: TaskCurves) -> Points:
    if name == "total-reward":
        return curves.steps, curves.by_step["reward"]
    if name in EPISODE_CHARTS:
        return _compute_rates(curves.episodes, curves.by_episode[:, EPISODE_CHARTS[name]])
    steps, rates = _compute_rates(curves.steps, curves.by_step[name], MIN_WINDOW_STEPS)
    return steps, rates if name == "reward" else 100 * rates


def _build_chart(name: str, sources: TaskChartSources) -> Chart:
    snapshot, abandoned = sources
    colors = theme.get_theme()
    curves = snapshot.curves
    is_share = name in snapshot.definition.shares
    if not (is_share or name in LINE_LABELS):  # another task's, until the workspace replaces it
        return Chart([])

    label = "% of recent steps" if is_share else LINE_LABELS[name]
    lines = [PlotLine(label, *_extract_points(name, curves), colors.accent)]
    if abandoned:
        points = _extract_points(name, abandoned)
        lines.insert(0, PlotLine("before", *points, colors.muted, is_faint=True))
    optimal_q_values = snapshot.optimal_q_values
    if name == "reward" and optimal_q_values is not None and not snapshot.params.HAS_EPISODES:
        x_limits = np.array([0, max(1, snapshot.steps)])
        best_rewards = np.full(2, optimal_q_values[snapshot.observation].max())
        lines.append(PlotLine("best q* now", x_limits, best_rewards, colors.positive, 1))

    if name not in EPISODE_CHARTS:
        return Chart(lines, snapshot.changes, min_y_limit=100 if is_share else 0)
    return build_episode_chart(lines, snapshot.changes, curves.episodes, curves.by_episode)


CHARTS = {name: partial(_build_chart, name) for name in TaskScenario.PLOTS}
