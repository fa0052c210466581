"""A scatter plot of outcomes against one parameter."""

from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from smarts.ui.experiments.axes import Axis, OutcomeCanvas
from smarts.ui.experiments.series import SeriesLayout
from smarts.ui.plots.plot import FINE_STEPS, compute_ticks, draw_symbol
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_LEFT, ALIGN_RIGHT
from smarts.ui.widgets.number_format import format_rounded, round_up

MAX_DOT_COUNT = 3000


class OutcomePlot(OutcomeCanvas):
    """A dot for each run, and each setting's mean with its confidence interval."""

    run_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__("Outcome against a parameter")
        self._series: SeriesLayout | None = None
        self._dots = np.zeros((0, 4))  # x, y, run, value

    def draw_content(self, painter: QPainter) -> None:
        snapshot = self.snapshot
        layout = self._series
        if not (snapshot and layout and len(snapshot.runs)):
            return
        colors = theme.get_theme()
        axis = Axis.from_snapshot(snapshot, layout.axis)
        run_counts, mean, margin = (
            statistic.ravel()[layout.items] for statistic in snapshot.outcome
        )
        plotted_runs = np.sort(snapshot.runs)[: MAX_DOT_COUNT // len(snapshot.groups)]
        values = snapshot.results.outcomes[snapshot.metric][plotted_runs]
        all_values = np.concatenate([[0], values.ravel(), mean.ravel()])
        high = round_up(float(all_values.max()), FINE_STEPS)
        low = -round_up(-float(all_values.min()), FINE_STEPS)
        high = high if high > low else 1
        (ticks,) = compute_ticks(low, high, max(2, self.height() // 50))
        area = self.compute_plot_area([text for _, text in ticks])
        value_spacing = area.width() / len(axis.labels)
        series_count = mean.shape[1]

        def to_x_pixels(value_indices: np.ndarray, series_indices: np.ndarray) -> np.ndarray:
            return np.asarray(
                area.left()
                + value_spacing
                * (value_indices + 0.5 + 0.6 * ((series_indices + 0.5) / series_count - 0.5))
            )

        def to_y_pixels(value: np.ndarray | float) -> np.ndarray:
            y = area.bottom() - (value - low) / (high - low) * area.height()
            return np.asarray(np.clip(y, area.top() - 4, area.bottom() + 2))

        for value, text in ticks:
            y = float(to_y_pixels(value))
            painter.setPen(QColor(colors.border))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            painter.setPen(QColor(colors.muted))
            painter.drawText(QRectF(0, y - 10, area.left() - 4, 20), ALIGN_RIGHT, text)
        self.draw_bottom_axis(painter, area, axis)
        subject = (
            "runs"
            if len(plotted_runs) == len(snapshot.runs)
            else f"the first {len(plotted_runs):,} runs"
        )
        hint = f"Dots are {subject}" + ("." if self.is_exporting else ": click one to open it.")
        painter.drawText(QRectF(0, 0, self.width(), area.top() - 6), ALIGN_LEFT, hint)

        repeats, settings = np.divmod(plotted_runs, len(snapshot.experiment.settings))
        items = settings[:, None] * len(snapshot.groups) + np.arange(len(snapshot.groups))
        value_indices, series_indices = np.divmod(
            np.argsort(layout.items.ravel())[items], series_count
        )
        get_color = cache(layout.get_color)
        jitter = (repeats[:, None] * 0.618 % 1 - 0.5) * min(26, 0.5 * value_spacing / series_count)
        dot_columns = (
            to_x_pixels(value_indices, series_indices) + jitter,
            to_y_pixels(values),
            plotted_runs[:, None] + 0 * series_indices,
            values,
        )
        self._dots = np.stack(dot_columns, axis=-1).reshape(-1, 4)
        painter.setPen(Qt.PenStyle.NoPen)
        dots = zip(
            self._dots.tolist(),
            series_indices.ravel().tolist(),
            value_indices.ravel().tolist(),
            strict=True,
        )
        for (x, y, _, _), series_index, value_index in dots:
            color = QColor(get_color(series_index, value_index))
            color.setAlphaF(0.4)
            painter.setBrush(color)
            painter.drawEllipse(QPointF(x, y), 3, 3)
        for series_index in range(series_count):
            finished_indices = np.flatnonzero(run_counts[:, series_index])
            means = mean[finished_indices, series_index]
            margins = margin[finished_indices, series_index]
            xs = to_x_pixels(finished_indices, np.full(len(finished_indices), series_index))
            intervals = zip(
                finished_indices,
                xs,
                to_y_pixels(means),
                to_y_pixels(means - margins),
                to_y_pixels(means + margins),
                strict=True,
            )
            painter.setPen(QPen(QColor(layout.get_color(series_index)), 1.5))
            painter.drawPolyline(
                [QPointF(x, y) for x, y in zip(xs, to_y_pixels(means), strict=True)]
            )
            for value_index, x, y, bottom, top in intervals:
                painter.setPen(QPen(QColor(get_color(series_index, int(value_index))), 2))
                painter.drawLines([QLineF(x, bottom, x, top), QLineF(x - 6, y, x + 6, y)])
                draw_symbol(
                    painter,
                    QPointF(x, y),
                    layout.get_symbol(
                        series_index, int(value_index) if layout.is_single_series else None
                    ),
                )
                marker = snapshot.get_death_marker(
                    *divmod(int(layout.items[value_index, series_index]), len(snapshot.groups))
                )
                painter.drawText(QPointF(x + 10, y - 3), marker)

    def find_dot(self, x: float, y: float) -> tuple[int, float] | None:
        """Return (run index, outcome) for the nearest dot within 7 pixels of (`x`, `y`)."""
        distances = np.hypot(self._dots[:, 0] - x, self._dots[:, 1] - y)
        if not len(distances) or distances.min() > 7:
            return None
        run, value = self._dots[distances.argmin(), 2:]
        return int(run), value

    def get_dot_position(self, run: int) -> QPointF:
        return QPointF(*self._dots[self._dots[:, 2] == run][0, :2])

    def show_series(self, series: SeriesLayout) -> None:
        if series.snapshot.results is not (self.snapshot and self.snapshot.results):
            self._dots = np.zeros((0, 4))
        self._series = series
        self.show_snapshot(series.snapshot)

    def get_tooltip_text(self, x: float, y: float) -> str:
        dot = self.find_dot(x, y)
        if not (self.snapshot and dot):
            return ""
        run_index, outcome = dot
        experiment = self.snapshot.experiment
        label = experiment.format_setting(experiment.get_setting_index(run_index))
        seed = experiment.get_run_seed(run_index)
        return f"{format_rounded(outcome)} with {label}, seed {seed}. Click to open this run."

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if dot := self.find_dot(event.position().x(), event.position().y()):
            self.run_selected.emit(dot[0])
