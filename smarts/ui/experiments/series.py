"""The selection of curves to draw, and the colors that they share with the scatter plot."""

import numpy as np
from PySide6.QtGui import QColor

from smarts.tasks.critters.params import COLOURS
from smarts.ui.experiments.snapshot import ResultsSnapshot
from smarts.ui.plots.plot import SYMBOLS, Chart, PlotLine
from smarts.ui.widgets import theme

HUES = (COLOURS[1], COLOURS[0], *COLOURS[2:])


def _sample_indices(count: int, required_index: int) -> list[int]:
    """Return up to `len(HUES)` evenly spaced indices below `count`, including `required_index`."""
    indices = np.linspace(0, count - 1, min(count, len(HUES))).round().astype(int)
    indices[np.abs(indices - required_index).argmin()] = required_index
    return list(indices.tolist())


class SeriesLayout:
    """Items (a setting and a group) indexed by [value of the parameter `axis`, series].

    A series is one group with one combination of the other parameters. Each has a hue, which
    darkens along `axis`. If there is only one series, each value has its own hue instead.
    """

    def __init__(self, snapshot: ResultsSnapshot, axis: int, selected_item: int | None) -> None:
        self.snapshot = snapshot
        self.axis = axis
        self.selected_item = selected_item
        shape = [*map(len, snapshot.experiment.vary.values())] or [1]
        grid = np.arange(snapshot.outcome.mean.size).reshape(*shape, -1)
        self.items = np.moveaxis(grid, axis, 0).reshape(shape[axis], -1)
        value_count, series_count = self.items.shape
        value_index, series_index = np.argwhere(self.items == (selected_item or 0))[0].tolist()
        self.is_single_series = series_count == 1
        groups = getattr(snapshot.experiment.scenario.params, "all_groups", ())
        group_hues = [] if len(groups) < 2 else [group.colour for group in groups]
        self._hues = list(dict.fromkeys([*group_hues, *HUES]))
        self.legend_series = _sample_indices(series_count, series_index)
        do_all_fit = self.is_single_series or self.items.size <= len(HUES)
        self._value_indices = (
            _sample_indices(value_count, value_index) if do_all_fit else [value_index]
        )

    def get_color(self, series_index: int, value_index: int | None = None) -> str:
        """Return the color of a series, or of one value in it: gray if it is not in a legend."""
        colors = theme.get_theme()
        key, keys = (
            (value_index, self._value_indices)
            if self.is_single_series
            else (series_index, self.legend_series)
        )
        if key is None or key not in keys:
            return colors.muted
        hue = QColor(colors.series[self._hues[keys.index(key)]])
        if self.is_single_series or value_index is None or len(self._value_indices) == 1:
            return hue.name()
        lightness = hue.lightnessF() + 0.18 - 0.36 * value_index / (len(self.items) - 1)
        return QColor.fromHslF(hue.hslHueF(), hue.hslSaturationF(), lightness).name()

    def get_symbol(self, series_index: int, value_index: int | None = None) -> str:
        """Return the unique symbol of a series or of one of its curves, or "" if not drawn."""
        if series_index not in self.legend_series or (
            value_index is not None and value_index not in self._value_indices
        ):
            return ""
        value_rank = self._value_indices.index(value_index) if value_index is not None else 0
        return SYMBOLS[
            value_rank * len(self.legend_series) + self.legend_series.index(series_index)
        ]

    def _format_item_name(self, item: int, names: list[str]) -> str:
        setting, group = divmod(item, len(self.snapshot.groups))
        parts = [self.snapshot.experiment.format_setting(setting, names)] if names else []
        if len(self.snapshot.groups) > 1 or not parts:
            parts.append(self.snapshot.groups[group])
        return ", ".join(parts)

    def format_series_name(self, series_index: int) -> str:
        other_names = [
            name for index, name in enumerate(self.snapshot.experiment.vary) if index != self.axis
        ]
        return self._format_item_name(int(self.items[0, series_index]), other_names)

    @property
    def note(self) -> str:
        drawn_count = len(self._value_indices) * len(self.legend_series)
        total_count = self.items.size
        return f" {drawn_count} of {total_count:,} curves" if drawn_count < total_count else ""

    def build_chart(self) -> Chart:
        snapshot = self.snapshot
        lines = []
        runs, mean, margin = (
            statistic.reshape(-1, statistic.shape[-1]) for statistic in snapshot.curve
        )
        width = 1.8 if mean.shape[1] <= 200 else 1.1  # dense points need a thinner line
        for series_index in self.legend_series:
            for value_index in self._value_indices:
                item = int(self.items[value_index, series_index])
                if runs[item, 0]:
                    name = self._format_item_name(item, list(snapshot.experiment.vary))
                    name += snapshot.get_death_marker(*divmod(item, len(snapshot.groups)))
                    line = PlotLine(
                        name,
                        snapshot.experiment.edges[1:],
                        mean[item],
                        self.get_color(series_index, value_index),
                        width=3 if item == self.selected_item else width,
                        margin=margin[item],
                        symbol=self.get_symbol(series_index, value_index),
                    )
                    lines.append(line)
        unit = snapshot.experiment.unit
        return Chart(
            lines, x_label=unit, y_range=_compute_y_range(lines) if unit == "episode" else None
        )


def _compute_y_range(lines: list[PlotLine]) -> tuple[float, float] | None:
    """Return the range of the means after the first 4%, if the earliest would flatten the plot.

    Textbook figures are cropped in the same way. Return None if no cropping is needed.
    """
    if not lines:
        return None
    means = np.array([line.y for line in lines])
    later_means = means[:, means.shape[1] // 25 :]
    if np.abs(means).max() > 2 * np.abs(later_means).max() > 0:
        return float(later_means.min()), float(later_means.max())
    return None
