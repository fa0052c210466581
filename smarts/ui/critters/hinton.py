"""Hinton diagrams: values drawn as squares."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from smarts.ui.widgets import theme


def draw_squares(painter: QPainter, squares: list[tuple[float, float, float]]) -> None:
    """Draw `squares`, each given as (x, y, signed side).

    Negative squares are hollow, so that the sign is visible with red-green colour blindness.
    """
    colours = theme.get_theme()
    solid = []
    hollow = []
    for x, y, side in squares:
        if side > 0:
            solid.append(QRectF(x - side / 2, y - side / 2, side, side))
        elif side < 0:
            inner = max(-side - 1.2, 0.1)  # the pen's width adds the remainder
            hollow.append(QRectF(x - inner / 2, y - inner / 2, inner, inner))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.positive))
    painter.drawRects(solid)
    pen = QPen(QColor(colours.negative), 1.2)
    pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    painter.setPen(pen)
    painter.setBrush(QColor(colours.negative_fill))
    painter.drawRects(hollow)


def compute_square_side(value: float | np.ndarray, scale: float, max_side: float) -> np.ndarray:
    """Return the signed side of a square whose area is proportional to `abs(value)`.

    A `value` of `scale` gives `max_side`. An array is converted elementwise.
    """
    side: np.ndarray = np.copysign(max_side * np.sqrt(np.abs(value) / scale), value)
    return side
