"""The Q table as a grid: the picture of any task that has none of its own."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from smarts.ui.tasks.drawing import TableIndex, TaskDrawing
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER
from smarts.ui.widgets.legend import LegendEntry
from smarts.ui.widgets.number_format import format_cell_value

MAX_ROW_COUNT = 500  # a longer table is drawn in pages, which follow the current observation
TEXT_ASPECT_RATIO = 3.5  # of a value


class QTableDrawing(TaskDrawing):
    """A row for each observation, in blocks side by side."""

    def list_legend_entries(self) -> Sequence[LegendEntry]:
        colors = theme.get_theme()
        return (
            (colors.positive, "■", "Q above 0"),
            (colors.negative, "■", "Q below 0"),
            (colors.accent, "□", "current state (a row)"),
            (colors.series["orange"], "□", "last update"),
        )

    @cached_property
    def _observations(self) -> range:
        first = self.snapshot.observation // MAX_ROW_COUNT * MAX_ROW_COUNT
        return range(len(self.snapshot.q_values))[first : first + MAX_ROW_COUNT]

    @property
    def _heading_height(self) -> float:
        return 1.4 * self.metrics.height()

    def _compute_cell_size(self, rows_per_block: int) -> QSizeF:
        block_count = math.ceil(len(self._observations) / rows_per_block)
        width = self.rect.width() / block_count / (len(self.snapshot.action_names) + 1)
        height = (self.rect.height() - self._heading_height) / rows_per_block
        return QSizeF(width, min(height, width))

    @cached_property
    def _rows_per_block(self) -> int:
        def compute_text_height(row_count: int) -> float:
            size = self._compute_cell_size(row_count)
            return min(size.height(), size.width() / TEXT_ASPECT_RATIO)

        row_counts = (math.ceil(len(self._observations) / count) for count in range(1, 20))
        return max(row_counts, key=compute_text_height)

    @cached_property
    def _cell_size(self) -> QSizeF:
        return self._compute_cell_size(self._rows_per_block)

    def _compute_cell(self, observation: int, action: int) -> QRectF:
        """An `action` of −1 gives the row's heading."""
        block, row = divmod(observation - self._observations.start, self._rows_per_block)
        column = block * (len(self.snapshot.action_names) + 1) + action + 1
        size = self._cell_size
        offset = QPointF(column * size.width(), self._heading_height + row * size.height())
        return QRectF(self.rect.topLeft() + offset, size)

    def find_table_index(self, point: QPointF) -> TableIndex | None:
        offset = point - self.rect.topLeft()
        column = math.floor(offset.x() / self._cell_size.width())
        row = math.floor((offset.y() - self._heading_height) / self._cell_size.height())
        block, column = divmod(column, len(self.snapshot.action_names) + 1)
        observation = self._observations.start + block * self._rows_per_block + row
        is_cell = column and 0 <= row < self._rows_per_block and observation in self._observations
        return (observation, column - 1) if is_cell else None

    def draw_content(self, painter: QPainter) -> None:
        colors = theme.get_theme()
        snapshot = self.snapshot
        max_magnitude = np.abs(snapshot.q_values).max() or 1
        allowed_fill = QColor(colors.text)
        allowed_fill.setAlphaF(0.06)
        self._draw_headings(painter)
        for observation in self._observations:
            for action in np.flatnonzero(snapshot.action_masks[observation]).tolist():
                value = snapshot.q_values[observation, action]
                fill = QColor(colors.positive if value > 0 else colors.negative)
                fill.setAlphaF(0.5 * abs(value) / max_magnitude)
                cell = self._compute_cell(observation, action)
                painter.fillRect(cell, allowed_fill)
                painter.fillRect(cell, fill)
                self._draw_value(painter, cell, value)

        painter.setPen(QPen(QColor(colors.accent), 2))
        last_cell = self._compute_cell(snapshot.observation, len(snapshot.action_names) - 1)
        painter.drawRect(self._compute_cell(snapshot.observation, -1).united(last_cell))
        step = snapshot.last_step
        if step and step.observation in self._observations:
            painter.setPen(QPen(QColor(colors.series["orange"]), 2))
            painter.drawRect(self._compute_cell(step.observation, step.action))

    def _draw_headings(self, painter: QPainter) -> None:
        """Label every row and column, or every n-th if they are too small."""
        painter.setPen(QColor(theme.get_theme().muted))
        flags = ALIGN_CENTER | Qt.TextFlag.TextDontClip
        row_stride = math.ceil(self.metrics.ascent() / self._cell_size.height())
        for observation in self._observations[::row_stride]:
            painter.drawText(self._compute_cell(observation, -1), flags, str(observation))
        names = self.snapshot.action_names
        label_width = max(map(self.metrics.horizontalAdvance, names)) + 6
        column_stride = math.ceil(label_width / self._cell_size.width())
        for observation in self._observations[:: self._rows_per_block]:
            for action in range(column_stride // 2, len(names), column_stride):
                cell = self._compute_cell(observation, action)
                heading = QRectF(cell.left(), self.rect.top(), cell.width(), self._heading_height)
                painter.drawText(heading, flags, names[action])

    def _draw_value(self, painter: QPainter, cell: QRectF, value: float) -> None:
        text = format_cell_value(value)
        is_tall_enough = cell.height() >= self.metrics.ascent()
        if is_tall_enough and cell.width() >= self.metrics.horizontalAdvance(text):
            painter.setPen(QColor(theme.get_theme().text))
            painter.drawText(cell, ALIGN_CENTER, text)
