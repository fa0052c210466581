"""Hinton diagram of a linear network or table: inputs at the left, target and Q-values on top."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from smarts.tasks.critters.features import get_input_name
from smarts.tasks.critters.state import ACTION_COUNT, ACTION_NAMES
from smarts.ui.critters.tracked_value import TrackedValue
from smarts.ui.critters.weight_grid import CellInfo, WeightGrid
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, ALIGN_RIGHT
from smarts.ui.widgets.number_format import format_exact, round_up

# The two lines above the weights.
TARGET_LINE = -2
OUTPUT_LINE = -1
HEADER_LINE_HEIGHT = 1.3  # of each of those lines, as a multiple of `pitch`


class NetworkView(WeightGrid):
    """Displays a table, or a network with no hidden layer. Each action has a column."""

    def compute_scales(self) -> tuple[float, float]:
        weights = self.diagram.brain.weights[:, [row.unit for row in self._all_rows]]
        weight_scale = round_up(max(1.0, float(np.abs(weights).max())))
        # The Q scale is at least twice `weight_scale`, so that it does not change at every step.
        return weight_scale, round_up(max(2 * weight_scale, self.diagram.max_abs_q))

    def update_layout(self) -> None:
        self.top_line = TARGET_LINE
        self.columns = range(-1, ACTION_COUNT)
        self.fit_geometry(2 * HEADER_LINE_HEIGHT)
        self.q_side = min(self.pitch * HEADER_LINE_HEIGHT, self._column_width) - 3

    def get_cell_rect(self, line: int, column: int) -> QRectF:
        pitch = self.pitch
        left = self._left
        width = self._column_width
        x, width = (left - pitch - 2, pitch) if column < 0 else (left + column * width, width)
        if line < 0:
            return QRectF(
                x,
                self._header_height + (line + 2) * HEADER_LINE_HEIGHT * pitch,
                width,
                HEADER_LINE_HEIGHT * pitch,
            )
        return QRectF(x, self._rows_top + line * pitch, width, pitch)

    def draw_content(self, painter: QPainter) -> None:
        diagram = self.diagram
        units = [row.unit for row in self.rows]
        updated_rects = []
        if diagram.action is not None:
            band = self.get_cell_rect(len(units) - 1, diagram.action)
            band.setTop(0)
            self.draw_band(painter, band)
            updated_rects = [
                self.get_cell_rect(line, diagram.action).adjusted(2, 0, -2, 0)
                for line, unit in enumerate(units)
                if diagram.is_updated and unit in diagram.active_inputs
            ]
        self.draw_caption(painter, QRectF(0, 0, self._left - 6, self._header_height))
        self._draw_headings(painter)
        self.draw_inputs(painter)
        self.draw_weights(painter, diagram.brain.weights[:, units].T, 0)
        self.draw_q_values(painter, self._iter_q_value_rects())
        self.draw_outlines(painter, updated_rects)

    def _iter_q_value_rects(self) -> Iterator[tuple[QRectF, float]]:
        diagram = self.diagram
        if diagram.q_values is not None:
            for action, q_value in enumerate(diagram.q_values.tolist()):
                yield self.get_cell_rect(OUTPUT_LINE, action), q_value
        if diagram.target is not None and diagram.action is not None:
            yield self.get_cell_rect(TARGET_LINE, diagram.action), diagram.target

    def _draw_headings(self, painter: QPainter) -> None:
        painter.setPen(QColor(theme.get_theme().text))
        for line, text in ((TARGET_LINE, "target"), (OUTPUT_LINE, "output Q")):
            if line == TARGET_LINE and self.diagram.group.learner:
                continue
            rect = self.get_cell_rect(line, -1)
            rect.setLeft(0)
            painter.drawText(rect, ALIGN_RIGHT, text)
        font_scale = self._column_width / (self.fontMetrics().horizontalAdvance("move") + 2)
        painter.setFont(self.get_scaled_font(max(0.7, font_scale)))
        for action, name in enumerate(ACTION_NAMES):
            rect = self.get_cell_rect(0, action)
            rect = QRectF(rect.left() - 4, 0, rect.width() + 8, self._header_height)
            painter.drawText(rect, ALIGN_CENTER, name.replace(" ", "\n"))
        painter.setFont(self.font())

    def describe_cell(self, line: int, column: int) -> CellInfo:
        if line < 0:
            return (
                self.describe_target(column)
                if line == TARGET_LINE
                else self.describe_output(column)
            )
        if column < 0:
            return self.describe_input(line)
        group = self.diagram.group
        unit = self.rows[line].unit
        action = ACTION_NAMES[column]
        name = get_input_name(group.observation_spec, unit)
        tracked_value = TrackedValue(
            f"{name} → {action}", group, lambda brain: brain.weights[column, unit]
        )
        weight = format_exact(tracked_value.read_value(self.diagram.brain))
        if group.learner:
            return CellInfo(f"Effect of “{name}” on Q({action}) = {weight}")
        if group.observation_spec.is_table:
            return CellInfo(f"Q(“{name}”, {action}) = {weight}", tracked_value)
        return CellInfo(f"Weight from “{name}” to “{action}” = {weight}", tracked_value)
