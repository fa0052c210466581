"""The charts of a maze."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from smarts.simulation.episodic_loop import EPISODE_REWARD, EPISODE_STEPS
from smarts.tasks.maze.engine import Curves
from smarts.tasks.maze.scenario import MazeScenario
from smarts.tasks.maze.state import DISTANCE, OPTIMAL_SHARE
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.plots.episode_chart import build_episode_chart
from smarts.ui.plots.plot import Chart, PlotLine
from smarts.ui.widgets import theme


class MazeChartSources(NamedTuple):
    snapshot: MazeSnapshot
    abandoned: Curves | None  # the curves from before the last rewind


type CurveExtractor = Callable[[Curves], tuple[np.ndarray, np.ndarray]]


def _create_episode_extractor(column: int) -> CurveExtractor:
    def extract_curve(curves: Curves) -> tuple[np.ndarray, np.ndarray]:
        means = curves.per_episode(column)
        if len(means) == 1:  # a line needs two points
            return curves.episodes, means.repeat(2)
        return curves.episodes[1:], means

    return extract_curve


def _build_lines(
    sources: MazeChartSources, name: str, extract_curve: CurveExtractor
) -> list[PlotLine]:
    colors = theme.get_theme()
    lines = []
    if sources.abandoned:
        lines.append(
            PlotLine("before", *extract_curve(sources.abandoned), colors.muted, is_faint=True)
        )
    lines.append(PlotLine(name, *extract_curve(sources.snapshot.curves), colors.accent))
    return lines


def _build_episode_chart(sources: MazeChartSources, lines: list[PlotLine]) -> Chart:
    curves = sources.snapshot.curves
    return build_episode_chart(lines, sources.snapshot.changes, curves.episodes, curves.by_episode)


def _build_episode_length_chart(sources: MazeChartSources) -> Chart:
    lines = _build_lines(sources, "steps", _create_episode_extractor(EPISODE_STEPS))
    if shortest_length := sources.snapshot.solution.shortest_length:
        x_limits = np.array([0, max(1, sources.snapshot.episodes)])
        lines.append(
            PlotLine(
                "shortest",
                x_limits,
                np.full(2, float(shortest_length)),
                theme.get_theme().positive,
                1,
            )
        )
    return _build_episode_chart(sources, lines)


def _create_step_chart_builder(
    name: str, column: int, factor: float = 1
) -> Callable[[MazeChartSources], Chart]:
    def build_chart(sources: MazeChartSources) -> Chart:
        lines = _build_lines(
            sources, name, lambda curves: (curves.steps, curves.by_step[:, column] * factor)
        )
        return Chart(lines, sources.snapshot.changes, min_y_limit=factor if factor > 1 else 0)

    return build_chart


CHARTS: dict[str, Callable[[MazeChartSources], Chart]] = {
    "steps": _build_episode_length_chart,
    "return": lambda sources: _build_episode_chart(
        sources, _build_lines(sources, "sum of rewards", _create_episode_extractor(EPISODE_REWARD))
    ),
    "distance": _create_step_chart_builder("mean |Q − Q*|", DISTANCE),
    "optimal-cells": _create_step_chart_builder("% acting optimally", OPTIMAL_SHARE, 100),
}
TITLES = MazeScenario.PLOTS | {"optimal-cells": "Optimal cells"}  # to fit beside a lesson
