"""Basic widgets: labels, a combo box and a canvas."""

import html
from typing import cast, override

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLabel, QSizePolicy, QToolTip, QWidget

from smarts.ui.widgets import theme

ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ALIGN_TOP_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
EXPORT_PROPERTIES_KEY = "export_properties"  # the name of a dynamic Qt property


def create_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Create a label that never interprets `text` as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def create_rich_label(markup: str = "") -> QLabel:
    """Create a rich-text label. The caller must escape any user input in `markup`."""
    return QLabel(
        markup, textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=ALIGN_TOP_LEFT
    )


def format_tooltip(text: str) -> str:
    """Escape `text` as a rich-text tooltip, so that it wraps and is not interpreted as markup."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def set_accessibility[Widget: QWidget](widget: Widget, name: str, tooltip: str = "") -> Widget:
    """Set the accessible `name` of `widget`, and its `tooltip` if not empty. Return `widget`."""
    widget.setAccessibleName(name)
    if tooltip:
        widget.setToolTip(format_tooltip(tooltip))
    return widget


def set_export_properties[Widget: QWidget](widget: Widget, **properties: object) -> Widget:
    """Set the Qt `properties` that `widget` has in an exported, non-interactive image."""
    widget.setProperty(EXPORT_PROPERTIES_KEY, properties)
    return widget


def make_shrinkable[Widget: QWidget](widget: Widget) -> Widget:
    """Let layouts make `widget` narrower than its size hint. Return `widget`."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


class ComboBox(QComboBox):
    """A combo box that ignores the mouse wheel, so that scrolling a form changes no value."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ElidedLabel(QWidget):
    """One line of text that may change in every frame, elided with … if it does not fit.

    Unlike a QLabel, it does not invalidate the window's layout when its text changes. `color_name`
    is the name of a field of `Theme`.
    """

    def __init__(self, color_name: str = "muted", text: str = "") -> None:
        super().__init__()
        self.color_name = color_name
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 2)

    def text(self) -> str:
        return self.accessibleName()

    def setText(self, text: str) -> None:
        if text != self.text():
            self.setAccessibleName(text)
            self.setToolTip(format_tooltip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        elided_text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.setPen(QColor(getattr(theme.get_theme(), self.color_name)))
            painter.drawText(self.rect(), ALIGN_LEFT, elided_text)


class LayoutIsolator(QWidget):
    """A container that stops a frequently updated label from invalidating the window's layout."""

    def __init__(self, label: QLabel) -> None:
        super().__init__()
        self._label = label
        label.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._label.setFixedSize(self.size())


class Canvas(QWidget):
    """A custom-painted widget on a card's background, with optional position-dependent tooltips."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        set_export_properties(self, exporting=True)

    @property
    def is_exporting(self) -> bool:
        """True during image export, which omits click hints and unscalable cached pixmaps."""
        return bool(self.property("exporting"))

    def draw_content(self, painter: QPainter) -> None:
        raise NotImplementedError

    def get_tooltip_text(self, x: float, y: float) -> str:
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.get_theme().card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw_content(painter)

    def show_tooltip(self, point: QPoint) -> None:
        text = self.get_tooltip_text(point.x(), point.y())
        QToolTip.showText(self.mapToGlobal(point), format_tooltip(text), self)

    @override
    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and not self.toolTip():
            self.show_tooltip(cast(QHelpEvent, event).pos())
            return True
        return super().event(event)
