"""Hinton diagram of a network with a hidden layer. Each hidden unit has a column.

From the bottom up, a column holds the unit's input weights (V), its activation (h) and its output
weights (W).
"""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from smarts.tasks.critters.features import get_input_name
from smarts.tasks.critters.state import ACTION_COUNT, ACTION_NAMES
from smarts.ui.critters.tracked_value import TrackedValue
from smarts.ui.critters.weight_grid import CellInfo, WeightGrid
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT
from smarts.ui.widgets.number_format import format_exact, round_up

# The two columns to the left of W.
TARGET_COLUMN = -2
OUTPUT_COLUMN = -1
UNITS_PER_PAGE = 16  # hidden units whose weights are shown at once; h has a line for each page
TITLE_GAP = 1.4  # lines above h and above V, for their titles


class LayersView(WeightGrid):
    unit_clicked = Signal(int)  # the index of a hidden unit

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.page = 0
        self.unit: int | None = None  # the hidden unit whose update is displayed

    @property
    def unit_count(self) -> int:
        return self.diagram.group.shape.hidden_unit_count

    @property
    def pages(self) -> list[range]:
        return [
            range(self.unit_count)[first : first + UNITS_PER_PAGE]
            for first in range(0, self.unit_count, UNITS_PER_PAGE)
        ]

    def compute_scales(self) -> tuple[float, float]:
        brain = self.diagram.brain
        largest = max(0.5, np.abs(brain.weights).max(), np.abs(brain.hidden_weights).max())
        return round_up(largest), round_up(max(brain.output_scale, self.diagram.max_abs_q))

    # Layout.

    def update_layout(self) -> None:
        self.top_line = -ACTION_COUNT - len(self.pages)
        self.columns = range(TARGET_COLUMN, len(self.pages[0]) + 1)  # the last is the bias
        self.fit_geometry(2 * TITLE_GAP - self.top_line)
        self.q_side = self.pitch - 2

    def get_cell_rect(self, line: int, column: int) -> QRectF:
        pitch = self.pitch
        gap_count = (line < 0) + (line < self.top_line + ACTION_COUNT)
        y = self._rows_top + (line - TITLE_GAP * gap_count) * pitch
        if column < 0:
            spacing = max(pitch, 2 * self.fontMetrics().height() - 4) if line < 0 else pitch
            return QRectF(self._left - 2 + column * spacing, y, spacing, pitch)
        return QRectF(self._left + column * self._column_width, y, self._column_width, pitch)

    def locate_unit(self, unit: int) -> tuple[int, int]:
        """Return the line and column of the activation of `unit`."""
        return self.top_line + ACTION_COUNT + unit // UNITS_PER_PAGE, unit % UNITS_PER_PAGE

    def _get_unit_at(self, line: int, column: int) -> int | None:
        page = line - self.top_line - ACTION_COUNT
        units = self.pages[page if page in range(len(self.pages)) else self.page]
        return units[column] if column in range(len(units)) else None

    # Drawing.

    def draw_content(self, painter: QPainter) -> None:
        diagram = self.diagram
        units = self.pages[self.page]
        bias_column = self.columns[-1]
        if diagram.action is not None:
            band = self.get_cell_rect(self.top_line + diagram.action, bias_column)
            band.setLeft(0)
            self.draw_band(painter, band)
        if self.unit is not None:
            band = self.get_cell_rect(len(self.rows) - 1, self.unit % UNITS_PER_PAGE)
            band.setTop(self._header_height / 2)
            self.draw_band(painter, band)
        self.draw_caption(painter, QRectF(0, 0, self._left - 6, self._header_height / 2 + 1))
        self._draw_headings(painter)
        self._draw_activations(painter)
        self.draw_inputs(painter)
        w, v = diagram.brain.weights, diagram.brain.hidden_weights
        self.draw_weights(painter, w[:, units], self.top_line)
        self.draw_weights(painter, w[:, -1:], self.top_line, bias_column)
        self.draw_weights(painter, v[units][:, [row.unit for row in self.rows]].T, 0)
        self.draw_q_values(painter, self._iter_q_value_rects())
        self.draw_outlines(painter, self._get_updated_rects())

    def _get_activation(self, unit: int) -> float:
        return 0.0 if self.diagram.hidden is None else float(self.diagram.hidden[unit])

    def _get_updated_rects(self) -> list[QRectF]:
        """Return the cells of the updated weights of `self.unit` only, to avoid clutter."""
        diagram = self.diagram
        unit = self.unit
        if (
            unit is None
            or diagram.action is None
            or not (diagram.is_updated and self._get_activation(unit))
        ):
            return []
        lines = [line for line, row in enumerate(self.rows) if row.unit in diagram.active_inputs]
        return [
            self.get_cell_rect(line, unit % UNITS_PER_PAGE)
            for line in (self.top_line + diagram.action, *lines)
        ]

    def _iter_q_value_rects(self) -> Iterator[tuple[QRectF, float]]:
        diagram = self.diagram
        if diagram.q_values is not None:
            for action, q_value in enumerate(diagram.q_values.tolist()):
                yield self.get_cell_rect(self.top_line + action, OUTPUT_COLUMN), q_value
        if diagram.target is not None and diagram.action is not None:
            yield self.get_cell_rect(self.top_line + diagram.action, TARGET_COLUMN), diagram.target

    def _draw_headings(self, painter: QPainter) -> None:
        text_colour = QColor(theme.get_theme().text)
        muted_colour = QColor(theme.get_theme().muted)
        half_height = self._header_height / 2

        def draw_heading(column: int, text: str, align: Qt.AlignmentFlag = ALIGN_CENTER) -> None:
            rect = self.get_cell_rect(self.top_line, column)
            margin = 20 if align == ALIGN_CENTER else 0
            painter.drawText(
                QRectF(rect.left() - 20, half_height, rect.width() + 20 + margin, half_height + 4),
                align,
                text,
            )

        painter.setFont(self.get_scaled_font(max(0.85, self._font_scale)))
        painter.setPen(text_colour)
        painter.drawText(
            QRectF(self._left, 0, self.width(), half_height + 1), ALIGN_LEFT, "W: hidden → actions"
        )
        hint = "" if self.is_exporting else " Click one."
        active_count = sum(self._get_activation(unit) > 0 for unit in range(self.unit_count))
        for line, title in (
            (
                self.top_line + ACTION_COUNT,
                f"h: {active_count} of {self.unit_count} hidden units on." + hint,
            ),
            (0, "V: inputs → hidden"),
        ):
            height = TITLE_GAP * self.pitch
            rect = QRectF(0, self.get_cell_rect(line, 0).top() - height, self.width(), height)
            painter.drawText(rect, ALIGN_LEFT, title)
        draw_heading(TARGET_COLUMN, "target", ALIGN_RIGHT)
        draw_heading(OUTPUT_COLUMN, "Q")
        painter.setFont(self.get_scaled_font(self._font_scale))
        for action, name in enumerate(ACTION_NAMES):
            rect = self.get_cell_rect(self.top_line + action, TARGET_COLUMN).adjusted(0, -2, 0, 2)
            rect.setLeft(0)
            painter.drawText(rect, ALIGN_LEFT, name)
        for page, units in enumerate(self.pages):
            rect = self.get_cell_rect(self.locate_unit(units[0])[0], OUTPUT_COLUMN)
            rect.setLeft(0)
            painter.setPen(text_colour if page == self.page else muted_colour)
            marker = "▸ " if page == self.page and len(self.pages) > 1 else ""
            painter.drawText(rect, ALIGN_RIGHT, f"{marker}units {units[0] + 1}–{units[-1] + 1} ")
        font_scale = self._column_width / (self.fontMetrics().horizontalAdvance("88") + 3)
        painter.setFont(self.get_scaled_font(max(0.55, font_scale)))
        for column, unit in enumerate(self.pages[self.page]):
            painter.setPen(text_colour if self._get_activation(unit) else muted_colour)
            draw_heading(column, str(unit + 1))
        painter.setPen(text_colour)
        is_wide = self._column_width > self.fontMetrics().horizontalAdvance("bias")
        draw_heading(self.columns[-1], "bias" if is_wide else "b")
        painter.setFont(self.font())

    def _draw_activations(self, painter: QPainter) -> None:
        """Draw each active unit as a dark square whose area is proportional to its activation."""
        colours = theme.get_theme()
        max_side = min(self.pitch, self._column_width) - 2
        max_activation = max(1.0, *map(self._get_activation, range(self.unit_count)))
        for unit in range(self.unit_count):
            activation = self._get_activation(unit)
            centre = self.get_cell_rect(*self.locate_unit(unit)).center()
            side = max(4.0, max_side * (activation / max_activation) ** 0.5) if activation else 3.0
            square = QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)
            painter.fillRect(square, QColor(colours.text if activation else colours.border))

    # Tooltips and clicks.

    def find_cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        """Return the cell at (`x`, `y`). A unit's column heading maps to its activation cell."""
        if self._header_height / 2 <= y < self._header_height + 4 and x >= self._left:
            y = self.get_cell_rect(*self.locate_unit(self.page * UNITS_PER_PAGE)).center().y()
        return super().find_cell_at(x, y)

    def describe_cell(self, line: int, column: int) -> CellInfo:
        action = line - self.top_line
        unit = self._get_unit_at(line, column)
        group = self.diagram.group
        if line >= 0:
            if unit is None:
                return self.describe_input(line) if column < 0 else CellInfo()
            source_index = self.rows[line].unit
            source = get_input_name(group.observation_spec, source_index)
            target = f"hidden {unit + 1}"
            tracked_value = TrackedValue(
                f"{source} → {target}",
                group,
                lambda brain: brain.hidden_weights[unit, source_index],
            )
        elif action >= ACTION_COUNT:
            if unit is None:
                return CellInfo()
            return CellInfo(
                f"Hidden unit {unit + 1}: h = {format_exact(self._get_activation(unit))}"
            )
        elif column < 0:
            return (
                self.describe_target(action)
                if column == TARGET_COLUMN
                else self.describe_output(action)
            )
        elif unit is None and column != self.columns[-1]:
            return CellInfo()
        else:
            source, source_index = (
                ("hidden bias", -1) if unit is None else (f"hidden {unit + 1}", unit)
            )
            target = ACTION_NAMES[action]
            tracked_value = TrackedValue(
                f"{source} → {target}", group, lambda brain: brain.weights[action, source_index]
            )
        weight = format_exact(tracked_value.read_value(self.diagram.brain))
        return CellInfo(f"Weight from “{source}” to “{target}” = {weight}", tracked_value)

    def activate_cell(self, line: int, column: int) -> None:
        if self.top_line + ACTION_COUNT <= line < 0:
            unit = self._get_unit_at(line, max(0, column))
            if unit is not None:
                self.unit_clicked.emit(unit)
        else:
            super().activate_cell(line, column)
