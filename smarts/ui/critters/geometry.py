"""Geometry of the hexagonal grid. Distances are in cell widths, and y points down."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QPolygonF

RADIUS = 1 / math.sqrt(3)  # from the centre to a corner
ROW_PITCH = 1.5 * RADIUS


def get_cell_centre[T: (float, np.ndarray)](row: T, column: T) -> tuple[T, T]:
    """Return the centre (x, y) of one cell, or of arrays of cells."""
    return column + 0.5 + 0.5 * (row % 2), RADIUS + ROW_PITCH * row


def get_map_extent(height: int, width: int) -> QSizeF:
    return QSizeF(width + 0.5, ROW_PITCH * (height - 1) + 2 * RADIUS)


def find_nearest_cell(x: float, y: float) -> tuple[int, int]:
    above = math.floor((y - RADIUS) / ROW_PITCH)
    cells = ((row, math.floor(x - 0.5 * (row % 2))) for row in (above, above + 1))
    return min(cells, key=lambda cell: math.dist(get_cell_centre(*cell), (x, y)))


def from_polar(radius: float, degrees: float) -> QPointF:
    """Return the point at `radius` and `degrees`, measured clockwise from east like headings."""
    return QPointF(math.cos(math.radians(degrees)), math.sin(math.radians(degrees))) * radius


def make_regular_polygon(corner_count: int, radius: float, first_degrees: float = -90) -> QPolygonF:
    return QPolygonF(
        [
            from_polar(radius, first_degrees + 360 * index / corner_count)
            for index in range(corner_count)
        ]
    )
