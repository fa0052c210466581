"""A bandit's arms: each one's rewards, its true mean and the agent's estimate."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from smarts._jit import Floats
from smarts.ui.plots.plot import compute_ticks
from smarts.ui.tasks.drawing import TableIndex, TaskDrawing
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, ALIGN_RIGHT
from smarts.ui.widgets.legend import LegendEntry
from smarts.ui.widgets.number_format import format_compact, format_compact_count, format_fixed

DEVIATIONS = np.linspace(-3, 3, 31)  # of a reward from its arm's mean
DENSITIES = np.exp(-(DEVIATIONS**2) / 2)


class NumberRow(NamedTuple):
    title: str
    color: str
    texts: Sequence[str]  # by arm


def _format_value(value: float) -> str:
    return format_fixed(value, 2) if abs(value) < 100 else format_compact(float(f"{value:.4g}"))


class BanditDrawing(TaskDrawing):
    HINT = "Click an arm to pull it yourself."

    def list_legend_entries(self) -> Sequence[LegendEntry]:
        colors = theme.get_theme()
        return (
            (colors.accent, "●", "estimate Q"),
            (colors.text, "━", "true mean q*"),
            (colors.series["orange"], "◆", "last reward"),
            (colors.muted, "■", "spread of rewards"),
            (colors.positive, "■", "best arm"),
        )

    @cached_property
    def _means(self) -> Floats:
        assert self.snapshot.optimal_q_values is not None
        return np.asarray(self.snapshot.optimal_q_values[0])

    @cached_property
    def _plot_rect(self) -> QRectF:
        """The visible part of the plot. Zooming only widens the arms, so the labels stay."""
        table_height = sum(map(self._compute_row_height, self._rows))
        line_height = self.metrics.height()
        return self.viewport.adjusted(
            self._axis_width, 1.5 * line_height, 0, -table_height - line_height / 2
        )

    @cached_property
    def _axis_width(self) -> float:
        return self.metrics.horizontalAdvance("reward") + 12

    @cached_property
    def _column_width(self) -> float:
        return (self.rect.width() - self._axis_width) / len(self._means)

    @cached_property
    def _rows(self) -> Sequence[NumberRow]:
        colors = theme.get_theme()
        counts = self.snapshot.update_counts[0]
        return (
            NumberRow("arm", colors.text, [str(arm + 1) for arm in range(len(self._means))]),
            NumberRow("Q", colors.accent, list(map(_format_value, self.snapshot.q_values[0]))),
            NumberRow("q*", colors.text, list(map(_format_value, self._means))),
            NumberRow("N", colors.muted, list(map(format_compact_count, counts))),
        )

    def _compute_text_width(self, row: NumberRow) -> float:
        return max(map(self.metrics.horizontalAdvance, row.texts))

    def _is_rotated(self, row: NumberRow) -> bool:
        return self._compute_text_width(row) + 2 > self._column_width

    def _compute_row_height(self, row: NumberRow) -> float:
        return self._compute_text_width(row) + 8 if self._is_rotated(row) else self.metrics.height()

    @cached_property
    def _reward_range(self) -> tuple[float, float]:
        """Whole numbers, so that the axis is steady from step to step."""
        estimates = self.snapshot.q_values[0]
        low = min(self._means.min() + DEVIATIONS[0], estimates.min() - 0.2)
        high = max(self._means.max() + DEVIATIONS[-1], estimates.max() + 0.2)
        return math.floor(low), math.ceil(high)

    def _compute_y(self, reward: float) -> float:
        low, high = self._reward_range
        share = min(1, max(0, (reward - low) / (high - low)))
        return self._plot_rect.bottom() - share * self._plot_rect.height()

    def _compute_column(self, arm: int) -> QRectF:
        left = self.rect.left() + self._axis_width + arm * self._column_width
        return QRectF(left, self.viewport.top(), self._column_width, self.viewport.height())

    def find_table_index(self, point: QPointF) -> TableIndex | None:
        for arm in range(len(self._means)):
            if point.x() >= self._plot_rect.left() and self._compute_column(arm).contains(point):
                return 0, arm
        return None

    def draw_content(self, painter: QPainter) -> None:
        self._draw_axis(painter)
        self._draw_row_titles(painter)
        painter.setClipRect(self.viewport.adjusted(self._axis_width, 0, 0, 0))
        if step := self.snapshot.last_step:
            fill = QColor(theme.get_theme().accent)
            fill.setAlphaF(0.14)
            painter.fillRect(self._compute_column(step.action), fill)
        for arm in range(len(self._means)):
            self._draw_arm(painter, arm)
        self._draw_numbers(painter)

    def _draw_axis(self, painter: QPainter) -> None:
        colors = theme.get_theme()
        plot = self._plot_rect
        line_height = self.metrics.height()
        label = QRectF(self.viewport.left(), self.viewport.top(), 0, line_height)
        label.setRight(plot.left() - 6)
        painter.setPen(QColor(colors.muted))
        painter.drawText(label, ALIGN_RIGHT, "reward")
        max_tick_count = max(2, int(plot.height() / line_height / 1.5))
        for reward, text in compute_ticks(*self._reward_range, max_tick_count)[0]:
            y = self._compute_y(reward)
            painter.setPen(QPen(QColor(colors.border), 0.6))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.setPen(QColor(colors.muted))
            label.moveTop(y - line_height / 2)
            painter.drawText(label, ALIGN_RIGHT, text)

    def _draw_arm(self, painter: QPainter, arm: int) -> None:
        colors = theme.get_theme()
        column = self._compute_column(arm)
        x = column.center().x()
        half_width = min(0.36 * column.width(), 36)
        mean = self._means[arm]

        fill = QColor(colors.positive if mean == self._means.max() else colors.muted)
        fill.setAlphaF(0.35)
        outline = [
            QPointF(x + side * half_width * density, self._compute_y(mean + side * deviation))
            for side in (1, -1)
            for deviation, density in zip(DEVIATIONS, DENSITIES, strict=True)
        ]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawPolygon(QPolygonF(outline))

        mean_y = self._compute_y(mean)
        painter.setPen(QPen(QColor(colors.text), 2))
        painter.drawLine(QPointF(x - half_width, mean_y), QPointF(x + half_width, mean_y))

        radius = min(6, half_width * 0.7)
        painter.setPen(QPen(QColor(colors.card), 1))
        step = self.snapshot.last_step
        if step and step.action == arm:
            center = QPointF(x, self._compute_y(step.reinforcement))
            corners = (QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1))
            painter.setBrush(QColor(colors.series["orange"]))
            painter.drawPolygon(QPolygonF([center + corner * (1.7 * radius) for corner in corners]))
        painter.setBrush(QColor(colors.accent))
        estimate_y = self._compute_y(self.snapshot.q_values[0, arm])
        painter.drawEllipse(QPointF(x, estimate_y), radius, radius)

    def _iter_row_rects(self) -> Iterator[tuple[NumberRow, QRectF]]:
        """Yield each row, with the rectangle of its title."""
        bottom = self.viewport.bottom()
        for row in reversed(self._rows):
            height = self._compute_row_height(row)
            bottom -= height
            yield row, QRectF(self.viewport.left(), bottom, self._axis_width - 6, height)

    def _draw_row_titles(self, painter: QPainter) -> None:
        for row, title_rect in self._iter_row_rects():
            painter.setPen(QColor(row.color))
            painter.drawText(title_rect, ALIGN_RIGHT, row.title)

    def _draw_numbers(self, painter: QPainter) -> None:
        text_rect = QRectF(-100, -100, 200, 200)  # centered on the origin
        for row, title_rect in self._iter_row_rects():
            painter.setPen(QColor(row.color))
            angle = -90 if self._is_rotated(row) else 0
            for arm, text in enumerate(row.texts):
                painter.save()
                painter.translate(self._compute_column(arm).center().x(), title_rect.center().y())
                painter.rotate(angle)
                painter.drawText(text_rect, ALIGN_CENTER, text)
                painter.restore()
