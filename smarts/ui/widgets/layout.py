"""Layout helpers: rows, columns, cards and splitters."""

from collections.abc import Sequence
from typing import override

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

STRETCH = None

# An item of a row or column: a widget, a layout, either of those with a stretch factor, a
# spacing in pixels, or STRETCH.
LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None


def _fill_layout[Box: QBoxLayout](
    box: Box, items: Sequence[LayoutItem], margin: int, spacing: int
) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        content, stretch = item if isinstance(item, tuple) else (item, 0)
        if content is STRETCH:
            box.addStretch(1)
        elif isinstance(content, int):
            box.addSpacing(content)
        elif isinstance(content, QLayout):
            box.addLayout(content, stretch)
        else:
            box.addWidget(content, stretch)
    return box


def create_row(*items: LayoutItem, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _fill_layout(QHBoxLayout(), items, margin, spacing)


def create_column(*items: LayoutItem, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _fill_layout(QVBoxLayout(), items, margin, spacing)


def create_panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def create_card(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    frame.setLayout(layout)
    return frame


class VerticalScrollArea(QScrollArea):
    """A scroll area whose size hint is its content's, and which scrolls only vertically."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True)
        margins = layout.contentsMargins()
        margins.setRight(4)  # a gap before the scroll bar
        layout.setContentsMargins(margins)
        self._content = create_panel(layout)
        self.setWidget(self._content)
        self._content.setAutoFillBackground(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumSizeHint().width(), self._content.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        scroll_bar_width = self.verticalScrollBar().sizeHint().width()
        return QSize(self._content.minimumSizeHint().width() + scroll_bar_width, 60)


class WrappingRow(QWidget):
    """Two layouts side by side, or stacked vertically if the width is insufficient."""

    def __init__(self, first: QLayout, second: QLayout) -> None:
        super().__init__()
        self._rows = (first, second)
        self._box = create_row(first, (second, 1))
        self.setLayout(self._box)

    def minimumSizeHint(self) -> QSize:
        max_width = max(row.minimumSize().width() for row in self._rows)
        return QSize(max_width, self._box.minimumSize().height())

    @override
    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            required_width = (
                sum(row.minimumSize().width() for row in self._rows) + self._box.spacing()
            )
            if required_width <= self.width():
                self._box.setDirection(QBoxLayout.Direction.LeftToRight)
            else:
                self._box.setDirection(QBoxLayout.Direction.TopToBottom)
        return super().event(event)


def fit_to_screen(window: QWidget, preferred_size: QSize) -> None:
    """Resize `window` to `preferred_size`, limited to the screen minus a margin for its frame."""
    window.resize(preferred_size.boundedTo(window.screen().availableSize() - QSize(20, 40)))


def create_splitter(name: str, *parts: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Create a splitter from `parts`, each a widget and its default size at 1366×768.

    The window saves and restores the splitter's state under `name`.
    """
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setObjectName(name)
    splitter.setHandleWidth(6)
    splitter.setChildrenCollapsible(False)
    for index, (widget, _) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setProperty("usual", [size * 10 for _, size in parts])
    splitter.setSizes(splitter.property("usual"))
    return splitter
