"""Presentation mode: a map beside its update equation, in a font large enough to project."""

import html
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from PySide6.QtGui import QAbstractTextDocumentLayout, QFont, QPainter, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QWidget

from smarts.ui.widgets.basic import Canvas, set_accessibility
from smarts.ui.widgets.layout import LayoutItem, create_card, create_column, create_row
from smarts.ui.widgets.zoom import ZoomView

LINES_PER_SCREEN = 22  # window height / maximum font size, which is 32 pixels at 1280 × 720
MIN_FONT_PIXELS = 10
CONTROLS_STYLE = "QToolButton, ElidedLabel, WorldLegend { font-size: 18px; }"


class UpdateEquation(NamedTuple):
    title: str
    markup: str


class EquationCanvas(Canvas):
    """Rich text that shrinks to fit. To avoid jitter, it grows only on a new title or a resize."""

    def __init__(self) -> None:
        super().__init__()
        self.document = QTextDocument(self, documentMargin=0, undoRedoEnabled=False)
        self._equation = UpdateEquation("", "")
        set_accessibility(self, "The worked update")

    @property
    def font_pixel_size(self) -> int:
        return max(MIN_FONT_PIXELS, self.document.defaultFont().pixelSize())

    def show_equation(self, equation: UpdateEquation) -> None:
        if equation != self._equation:
            has_new_title = equation.title != self._equation.title
            self._equation = equation
            title = f"<p style='margin:0 0 7px 0'><b>{html.escape(equation.title)}</b></p>"
            self.document.setHtml(title + equation.markup)
            self.setAccessibleDescription(self.document.toPlainText())
            self._fit_font(can_grow=has_new_title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_font(can_grow=True)

    def _fit_font(self, can_grow: bool) -> None:
        max_pixels = (
            max(MIN_FONT_PIXELS, self.window().height() // LINES_PER_SCREEN)
            if can_grow
            else self.font_pixel_size
        )
        self.document.setTextWidth(self.width())
        font = QFont(self.font())
        for pixels in range(max_pixels, MIN_FONT_PIXELS - 1, -1):
            font.setPixelSize(pixels)
            self.document.setDefaultFont(font)
            if self.document.size().height() <= self.height():
                break
        self.update()

    def draw_content(self, painter: QPainter) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = self.palette()
        self.document.documentLayout().draw(painter, context)


class PresentationView(QWidget):
    """A view that reparents the workspace's map and status widgets, so they behave as usual."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.equation_canvas = EquationCanvas()
        self._restore_stack = ExitStack()
        self.setStyleSheet(CONTROLS_STYLE)

    def build_layout(
        self,
        controls: Sequence[LayoutItem],
        map_widgets: Sequence[QWidget],
        status: Sequence[QWidget],
        notice: QWidget,
    ) -> None:
        """Take ownership of `controls`, and reparent the other widgets until `restore_widgets`."""
        hidden_states = {
            widget: self._detach_widget(widget) for widget in (*map_widgets, *status, notice)
        }
        map_items = ((widget, int(isinstance(widget, ZoomView))) for widget in map_widgets)
        left = create_column(
            create_row(*controls, spacing=4),
            (create_card(create_column(*map_items, margin=3, spacing=2)), 1),
            create_row((status[0], 1), *status[1:]),
            spacing=4,
        )
        right = create_column(
            (create_card(create_column(self.equation_canvas, margin=10)), 1), notice, spacing=4
        )
        self.setLayout(create_row((left, 1), (right, 1), margin=6))
        for widget, was_hidden in hidden_states.items():
            widget.setHidden(was_hidden)

    def _detach_widget(self, widget: QWidget) -> bool:
        """Replace `widget` in its layout with a placeholder. Return whether `widget` was hidden."""
        parent = widget.parentWidget()
        was_hidden = widget.isHidden()
        layout = parent.layout() if parent else None
        assert layout
        placeholder = QWidget()
        layout.replaceWidget(widget, placeholder)

        def restore_widget() -> None:
            is_hidden = widget.isHidden()
            layout.replaceWidget(placeholder, widget)
            widget.setHidden(is_hidden)
            for part in widget, *widget.findChildren(QWidget):
                part.setFont(QFont())  # reparenting under a style sheet fixes a font's size
            placeholder.hide()
            placeholder.deleteLater()

        self._restore_stack.callback(restore_widget)
        return was_hidden

    def restore_widgets(self) -> None:
        self.setStyleSheet("")  # or the widgets keep its font size
        self._restore_stack.close()
