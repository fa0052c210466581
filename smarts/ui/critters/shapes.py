"""Sprite shapes, each drawn in a cell of width 1 centred on the origin."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from smarts.ui.critters.geometry import from_polar, make_regular_polygon

MARKER_POLYGONS = {
    "circle": make_regular_polygon(32, 0.39),
    "square": make_regular_polygon(4, 0.47, 45),
    "diamond": make_regular_polygon(4, 0.48),
    "hexagon": make_regular_polygon(6, 0.42, 0),
    "pentagon": make_regular_polygon(5, 0.43),
    "octagon": make_regular_polygon(8, 0.42, 22.5),
    "triangle": make_regular_polygon(3, 0.54),
    "star": QPolygonF([from_polar((0.5, 0.3)[index % 2], 36 * index - 90) for index in range(10)]),
}


def draw_plant(painter: QPainter, colour: str) -> None:
    leaf = QPainterPath(QPointF(0, 0))
    leaf.quadTo(0.22, -0.3, 0, -0.6)
    leaf.quadTo(-0.22, -0.3, 0, 0)
    painter.setBrush(QColor(colour))
    painter.translate(0, 0.28)
    for degrees in (-46, 46, 46):
        painter.rotate(degrees)
        painter.drawPath(leaf)


def draw_berry(painter: QPainter, colour: str) -> None:
    """Draw three berries, each with a highlight."""
    for x, y in ((-0.175, -0.12), (0.175, -0.12), (0, 0.185)):
        painter.setBrush(QColor(colour))
        painter.drawEllipse(QPointF(x, y), 0.165, 0.165)
        painter.setBrush(QColor(255, 255, 255, 190))
        painter.drawEllipse(QPointF(x - 0.05, y - 0.05), 0.045, 0.045)


def draw_rock(painter: QPainter, colour: str) -> None:
    outline = ((-36, 24), (-33, -10), (-10, -30), (22, -24), (37, 2), (32, 28))
    facet = ((-33, -10), (-10, -30), (22, -24), (2, -4))
    for corners, shade in ((outline, QColor(colour)), (facet, QColor(colour).lighter(118))):
        painter.setBrush(shade)
        painter.drawPolygon([QPointF(x / 100, y / 100) for x, y in corners])


def draw_critter(
    painter: QPainter, colour: str, heading_colour: str, marker: str, heading: float | None
) -> None:
    if heading is not None:
        heading_degrees = 60 * heading
        painter.setBrush(QColor(heading_colour))
        painter.drawPolygon(
            [
                from_polar(0.68, heading_degrees),
                from_polar(0.3, heading_degrees - 62),
                from_polar(0.3, heading_degrees + 62),
            ]
        )
    painter.setBrush(QColor(colour))
    painter.drawPolygon(MARKER_POLYGONS[marker])


def draw_hollow(painter: QPainter, colour: str, marker: str) -> None:
    """Cover the inside of a critter's sprite, leaving only its outline."""
    painter.setBrush(QColor(colour))
    painter.scale(0.72, 0.72)
    painter.drawPolygon(MARKER_POLYGONS[marker])


def draw_ring(painter: QPainter, colour: str) -> None:
    painter.setPen(QPen(QColor(colour), 0.15))
    painter.drawEllipse(QPointF(), 0.3, 0.3)


def draw_sun(painter: QPainter, colour: str) -> None:
    painter.setBrush(QColor(colour))
    painter.drawEllipse(QPointF(), 0.17, 0.17)
    painter.setPen(QPen(QColor(colour), 0.06))
    for angle in range(0, 360, 45):
        painter.drawLine(from_polar(0.28, angle), from_polar(0.37, angle))


def draw_moon(painter: QPainter, colour: str) -> None:
    crescent = QPainterPath(QPointF(0.08, -0.34))
    crescent.cubicTo(-0.55, -0.3, -0.35, 0.62, 0.32, 0.22)
    crescent.cubicTo(-0.05, 0.24, -0.17, -0.12, 0.08, -0.34)
    painter.setBrush(QColor(colour))
    painter.drawPath(crescent)
