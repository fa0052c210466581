"""Base class of the weight diagrams: a line per input, with tooltips and clickable cells."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from smarts._jit import Floats
from smarts.tasks.critters.features import get_input_name
from smarts.tasks.critters.state import ACTION_NAMES
from smarts.ui.critters.hinton import compute_square_side, draw_squares
from smarts.ui.critters.network_view_model import (
    DEFAULT_ROW_COUNT,
    InputRow,
    NetworkDiagram,
    build_input_rows,
)
from smarts.ui.critters.scene import get_group_colour
from smarts.ui.critters.tracked_value import TrackedValue
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, Canvas, set_accessibility
from smarts.ui.widgets.number_format import format_cell_value, format_exact, format_rounded
from smarts.ui.widgets.zoom import PAN_DIRECTIONS

MIN_PITCH_PIXELS = 10  # lines that do not fit at this pitch are reached by scrolling
MIN_NUMBERED_SIDE_PIXELS = 14  # a smaller square gets no numeric label


class CellInfo(NamedTuple):
    """The tooltip of a cell, and the value that a click on it plots."""

    text: str = ""
    tracked_value: TrackedValue | None = None


class WeightGrid(Canvas):
    """A grid of weights, addressed by line and column.

    Lines number the visible inputs from 0. Header lines are negative, and do not scroll.
    Columns number the weights from 0. Column −1 shows which inputs are active.
    """

    track_requested = Signal(object)
    rescaled = Signal()
    diagram: NetworkDiagram  # set once `rows` is not empty

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows: list[InputRow] = []  # the visible rows
        self.caption = ""  # the group's name, drawn in the top left corner
        self.weight_scale = self.q_scale = 1.0  # the values that fill a square
        self.weight_side = self.q_side = 0.0  # the sides of a full square, in pixels
        self.top_line = 0
        self.columns = range(0)
        self.setMinimumSize(315, 330)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._all_rows: list[InputRow] = []
        self._cursor = (0, 0)  # the line and column of the keyboard cursor
        self.scroll_bar = set_accessibility(QScrollBar(self), "Inputs in view")
        self.scroll_bar.valueChanged.connect(self._update_visible_rows)
        set_accessibility(self, name)

    def show_diagram(self, diagram: NetworkDiagram) -> None:
        previous_key = self.rows and self._layout_key
        self.diagram = diagram
        self._all_rows = self.build_rows(diagram)
        self.weight_scale, self.q_scale = self.compute_scales()
        if previous_key != self._layout_key:
            self.resizeEvent()
        self._update_visible_rows()

    @property
    def _layout_key(self) -> object:
        """The inputs of `update_layout`, other than the widget's size."""
        return self.diagram.group, self.weight_scale, self.q_scale, len(self._all_rows)

    def build_rows(self, diagram: NetworkDiagram) -> list[InputRow]:
        return build_input_rows(diagram)

    def compute_scales(self) -> tuple[float, float]:
        raise NotImplementedError

    def describe_cell(self, line: int, column: int) -> CellInfo:
        raise NotImplementedError

    # Layout.

    def get_cell_rect(self, line: int, column: int) -> QRectF:
        raise NotImplementedError

    def update_layout(self) -> None:
        """Set `top_line` and `columns`, call `fit_geometry`, and then set `q_side`."""
        raise NotImplementedError

    def resizeEvent(self, event: object = None) -> None:
        if self._all_rows:
            self.update_layout()
            self._update_visible_rows()
            self.rescaled.emit()

    def fit_geometry(self, header_lines: float) -> None:
        """Compute the cell sizes, leaving `header_lines` lines of height above the inputs."""
        metrics = self.fontMetrics()
        row_count = len(self._all_rows)
        self._header_height = 2 * metrics.height() - 2
        available_height = self.height() - self._header_height - 8
        self.pitch = min(
            34.0,
            max(
                MIN_PITCH_PIXELS,
                available_height / (max(DEFAULT_ROW_COUNT, row_count) + header_lines),
            ),
        )
        visible_count = min(row_count, int(available_height / self.pitch - header_lines + 1e-6))
        self._rows_top = self._header_height + 6 + header_lines * self.pitch  # the top of line 0

        scroll_bar_width = self.scroll_bar.sizeHint().width() if visible_count < row_count else 0
        self._right = self.width() - scroll_bar_width
        self.scroll_bar.setGeometry(
            self._right, int(self._rows_top), scroll_bar_width, self.height() - int(self._rows_top)
        )
        self.scroll_bar.setPageStep(visible_count)
        self.scroll_bar.setMaximum(row_count - visible_count)
        self.scroll_bar.setVisible(visible_count < row_count)

        self._font_scale = min(1, (self.pitch + 1) / metrics.height())
        label_width = self._font_scale * metrics.horizontalAdvance(self._get_widest_label())
        self._left = (
            max(metrics.horizontalAdvance("front right critter"), label_width) + 14 + self.pitch
        )
        self._column_width = (self._right - self._left) / self.columns.stop

        widest_number = "−0.88" if self.weight_scale <= 1000 else "−8.8e12"
        self._number_width = (
            min(0.85, self._font_scale) * metrics.horizontalAdvance(widest_number) + 5
        )
        if self._column_width - self._number_width < MIN_NUMBERED_SIDE_PIXELS:
            self._number_width = 0
        self.weight_side = min(self.pitch, self._column_width - self._number_width)
        self.weight_side -= min(3, self.weight_side / 4.5)

    def _get_widest_label(self) -> str:
        group = self.diagram.group
        if group.observation_spec.is_table:
            return f"row {group.shape.input_count}" + "R" * len(self._all_rows[0].name)
        return "front right far critter" if group.observation_spec.has_sight else ""

    @property
    def is_numbered(self) -> bool:
        """Whether each weight's value fits beside its square."""
        return self._number_width > 0

    def _update_visible_rows(self) -> None:
        self.rows = self._all_rows[self.scroll_bar.value() :][: self.scroll_bar.pageStep()]
        self.update()

    def find_cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        for line in range(self.top_line, len(self.rows)):
            if self.get_cell_rect(line, 0).top() <= y < self.get_cell_rect(line, 0).bottom():
                columns_to_left = (
                    column
                    for column in self.columns
                    if x >= self.get_cell_rect(line, column).left()
                )
                return line, max(columns_to_left, default=self.columns.start)
        return None

    # Drawing.

    def get_scaled_font(self, scale: float) -> QFont:
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * min(1, scale))
        return font

    def draw_band(self, painter: QPainter, band: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.get_theme().highlight))
        painter.drawRoundedRect(band, 4, 4)

    def draw_caption(self, painter: QPainter, corner: QRectF) -> None:
        caption = self.fontMetrics().elidedText(
            self.caption, Qt.TextElideMode.ElideRight, int(corner.width())
        )
        painter.setPen(QColor(get_group_colour(self.diagram.group)))
        painter.drawText(corner, ALIGN_LEFT, caption)

    def draw_inputs(self, painter: QPainter) -> None:
        colours = theme.get_theme()
        pitch = self.pitch
        input_rect = self.get_cell_rect(0, -1)
        text_colour = QColor(colours.text)
        muted_colour = QColor(colours.muted)
        border_colour = QColor(colours.border)
        is_table = self.diagram.group.observation_spec.is_table
        x = input_rect.center().x()
        right = input_rect.left()
        painter.setFont(self.get_scaled_font(self._font_scale))
        for index, row in enumerate(self.rows):
            top = self._rows_top + index * pitch
            is_active = row.unit in self.diagram.active_inputs
            text_rect = QRectF(0, top - 2, right - 2, pitch + 4)  # tall enough for descenders
            heading = row.heading
            if not heading and index == 0:
                heading = self._get_scrolled_heading()
            if heading:
                painter.setPen(border_colour)
                painter.drawLine(QLineF(0, round(top) - 0.5, self._right, round(top) - 0.5))
                painter.setPen(
                    muted_colour if row.is_absent or (is_table and not is_active) else text_colour
                )
                painter.drawText(text_rect, ALIGN_LEFT, heading)
            painter.setPen(text_colour if is_active else muted_colour)
            if row.is_absent:
                painter.drawText(text_rect, ALIGN_LEFT, "" if heading else row.name)
                continue
            if is_table:  # a fixed column per sensor, so that the dots can be counted
                width = self.fontMetrics().horizontalAdvance("R") + 1
                for offset, letter in enumerate(reversed(row.name), 1):
                    letter_rect = QRectF(
                        text_rect.right() - offset * width,
                        text_rect.top(),
                        width,
                        text_rect.height(),
                    )
                    painter.drawText(letter_rect, ALIGN_CENTER, letter)
            else:
                painter.drawText(text_rect, ALIGN_RIGHT, row.name)
            side = pitch * 0.62 if is_active else 3.0
            square = QRectF(x - side / 2, top + (pitch - side) / 2, side, side)
            painter.fillRect(square, text_colour if is_active else border_colour)
        painter.setFont(self.font())

    def _get_scrolled_heading(self) -> str:
        """Return the heading of the block whose first row has scrolled out of view."""
        return [row.heading for row in self._all_rows[: self.scroll_bar.value()] if row.heading][-1]

    def draw_weights(self, painter: QPainter, weights: Floats, line: int, column: int = 0) -> None:
        """Draw `weights`, indexed [line, column], starting at the cell (`line`, `column`)."""
        first = self.get_cell_rect(line, column)
        side = self.weight_side
        scale = self.weight_scale
        left = first.center().x() - self._number_width / 2
        top = first.center().y()
        lines, columns = weights.nonzero()
        xs, ys = (left + columns * self._column_width).tolist(), (top + lines * self.pitch).tolist()
        values = weights[lines, columns]
        draw_squares(
            painter,
            list(zip(xs, ys, compute_square_side(values, scale, side).tolist(), strict=True)),
        )
        if self.is_numbered:
            painter.setPen(QColor(theme.get_theme().muted))
            painter.setFont(self.get_scaled_font(min(0.85, self._font_scale)))
            baseline = painter.fontMetrics().capHeight() / 2
            for x, y, weight in zip(xs, ys, values.tolist(), strict=True):
                painter.drawText(QPointF(x + side / 2 + 2, y + baseline), format_weight(weight))
            painter.setFont(self.font())

    def draw_q_values(self, painter: QPainter, cells: Iterator[tuple[QRectF, float]]) -> None:
        squares = []
        painter.setPen(QColor(theme.get_theme().muted))
        for rect, value in cells:
            side = float(compute_square_side(value, self.q_scale, self.q_side))
            squares.append((rect.center().x(), rect.center().y(), side))
            if value == 0:  # has no square, but must look different from a missing value
                painter.drawText(rect, ALIGN_CENTER, "0")
        draw_squares(painter, squares)

    def draw_outlines(self, painter: QPainter, rects: list[QRectF]) -> None:
        """Draw the keyboard cursor, and an outline around each of `rects`."""
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.hasFocus():
            painter.setPen(QPen(QColor(theme.get_theme().text), 1, Qt.PenStyle.DotLine))
            painter.drawRect(self.get_cell_rect(*self._cursor))
        painter.setPen(QPen(QColor(theme.get_theme().accent), 1))
        for rect in rects:
            painter.drawRoundedRect(rect, 3, 3)

    # Tooltips.

    def describe_input(self, line: int) -> CellInfo:
        unit = self.rows[line].unit
        name = get_input_name(self.diagram.group.observation_spec, unit)
        return CellInfo(f"Input “{name}” = {int(unit in self.diagram.active_inputs)}")

    def describe_target(self, action: int) -> CellInfo:
        if self.diagram.group.learner:
            return CellInfo("A Python learner works out its own targets.")
        if self.diagram.target is None or action != self.diagram.action:
            return CellInfo("Only the action taken has a target.")
        return CellInfo(f"Target for {ACTION_NAMES[action]} = {format_exact(self.diagram.target)}")

    def describe_output(self, action: int) -> CellInfo:
        diagram = self.diagram
        if diagram.q_values is None or diagram.situation is None or action < 0:
            return CellInfo("What each action seemed to be worth when the critter chose.")
        tracked_value = TrackedValue.from_q_value(diagram.group, diagram.situation, action)
        return CellInfo(
            f"Q({ACTION_NAMES[action]}) = {format_exact(diagram.q_values[action])}", tracked_value
        )

    def get_tooltip_text(self, x: float, y: float) -> str:
        if not self.rows:
            return ""
        if self.caption and x < self._left and y < self._header_height:
            return f"Group: {self.caption}"
        cell = self.find_cell_at(x, y)
        return self.describe_cell(*cell).text if cell else ""

    # Mouse and keyboard events.

    def activate_cell(self, line: int, column: int) -> None:
        tracked_value = self.describe_cell(line, column).tracked_value
        if tracked_value and not self.diagram.group.learner:
            self.track_requested.emit(tracked_value)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.show_tooltip(event.position().toPoint())  # without Qt's tooltip delay

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self.find_cell_at(event.position().x(), event.position().y()):
            self.activate_cell(*cell)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_bar.event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line, column = self._cursor
        if direction := PAN_DIRECTIONS.get(Qt.Key(event.key())):
            line -= int(direction.y())
            if line == len(self.rows) or (
                line == -1 and direction.y() > 0 and self.scroll_bar.value()
            ):
                self.scroll_bar.setValue(self.scroll_bar.value() - int(direction.y()))
                line += int(direction.y())
            self._move_cursor(line, column - int(direction.x()))
            centre = self.get_cell_rect(*self._cursor).center()
            self.setAccessibleDescription(self.get_tooltip_text(centre.x(), centre.y()))
            self.show_tooltip(centre.toPoint())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._move_cursor(line, column)  # this brain may be smaller than the previous one
            self.activate_cell(*self._cursor)
        else:
            super().keyPressEvent(event)

    def _move_cursor(self, line: int, column: int) -> None:
        line = min(max(line, self.top_line), len(self.rows) - 1)
        self._cursor = line, min(max(column, self.columns[0]), self.columns[-1])
        self.update()


def format_weight(weight: float) -> str:
    """Format `weight` compactly enough to fit beside its square."""
    if abs(weight) > 1000:
        return format_cell_value(weight)
    decimals = 2 if abs(weight) < 1 else 1 if abs(weight) < 10 else 0
    return f"{weight:z.{decimals}f}".replace("-", "−")


class ScaleLegend(Canvas):
    """Shows the scales of the visible grid, as full squares at their actual size."""

    def __init__(self, *grids: WeightGrid) -> None:
        super().__init__()
        self._grids = grids
        for grid in grids:
            grid.rescaled.connect(self.update)
        self.setFixedHeight(self.fontMetrics().height() * 2 + 40)
        set_accessibility(self, "Scale", "A square's area is the size of its value.")

    def draw_content(self, painter: QPainter) -> None:
        grid = next(grid for grid in self._grids if not grid.isHidden())
        line_height = self.fontMetrics().height()
        half_width = self.width() / 2
        group = grid.diagram.group
        weight_name = (
            "effect" if group.learner else "entry" if group.observation_spec.is_table else "weight"
        )
        hint = "Area shows size." if group.learner else "Area shows size. Click to plot."
        middle = self.height() - line_height - 22
        painter.setPen(QColor(theme.get_theme().muted))
        painter.drawText(QRectF(0, 0, self.width(), line_height), ALIGN_LEFT, hint)
        squares: list[tuple[float, float, float]] = []
        for x, side, name, scale in (
            (0, grid.weight_side, weight_name, grid.weight_scale),
            (half_width, grid.q_side, "Q", grid.q_scale),
        ):
            squares.append((x + side / 2 + 1, middle + 2, side))
            rect = QRectF(x + side + 6, middle + 2 - line_height, half_width, 2 * line_height)
            painter.drawText(rect, ALIGN_LEFT, f"{name}\n{format_rounded(scale)}")
        for x, side, name in ((0, 10, "positive"), (half_width, -10, "negative")):
            squares.append((x + 6, self.height() - line_height / 2, side))
            painter.drawText(
                QRectF(x + 16, self.height() - line_height, half_width, line_height),
                ALIGN_LEFT,
                name,
            )
        draw_squares(painter, squares)
