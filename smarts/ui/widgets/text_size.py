"""The application-wide text size, which can change while the window is open."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QWidget

from smarts.ui.widgets.theme import replace_style_sheet

# At a larger scale, the critters' panels would not fit side by side in 1366 pixels.
TEXT_SCALES = {"Normal": 1.0, "Large": 1.17, "Largest": 1.33}  # relative to the system font
MAX_WIDGET_PIXELS = 2**24 - 1  # QWIDGETSIZE_MAX, which means no maximum size

_text_scale = 1.0


def get_text_scale() -> float:
    return _text_scale


def scale_with_text(*widgets: QWidget) -> None:
    """Rescale the font-derived size limits of `widgets` whenever the text size changes."""
    for widget in widgets:
        widget.setProperty("scales_with_text", True)


def apply_text_size(name: str) -> None:
    """Apply the scale `TEXT_SCALES[name]`, or the system's size if `name` is not a key."""
    global _text_scale
    app = QApplication.instance()
    new_scale = TEXT_SCALES.get(name, 1.0)
    if new_scale == _text_scale or not isinstance(app, QApplication):
        return
    ratio = new_scale / _text_scale
    _text_scale = new_scale
    for widget in app.allWidgets():
        if widget.property("scales_with_text"):
            min_size = _scale_size(widget.minimumSize(), ratio)
            max_size = _scale_size(widget.maximumSize(), ratio)
            widget.setMaximumSize(max_size)
            widget.setMinimumSize(min_size)
    font = app.font()
    font.setPointSizeF(round(font.pointSizeF() * ratio, 4))
    app.setFont(font)
    replace_style_sheet(app, app.styleSheet())  # or styled widgets keep the old font


def _scale_size(limit: QSize, ratio: float) -> QSize:
    sides = limit.width(), limit.height()
    return QSize(*(side if side == MAX_WIDGET_PIXELS else round(side * ratio) for side in sides))
