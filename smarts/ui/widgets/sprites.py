"""Drawing many copies of a small image."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap

from smarts._jit import Floats
from smarts.ui.widgets.zoom import ZoomView

# A function that draws in a cell of width 1 around the origin, with its further arguments.
type Sprite = tuple[Callable[..., None], *tuple[Any, ...]]


def paint_sprite(painter: QPainter, sprite: Sprite, center: QPointF, size: float) -> None:
    """Draw `sprite` as vector graphics, which stay sharp in an exported image."""
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.translate(center)
    painter.scale(size, size)
    draw_function, *arguments = sprite
    draw_function(painter, *arguments)
    painter.restore()


@lru_cache(maxsize=256)
def _render_sprite(sprite: Sprite, size: float, pixel_ratio: float) -> QPixmap:
    """Rasterize `sprite` to a pixmap, which is much faster to draw repeatedly."""
    side_pixels = 2 * math.ceil(0.7 * size * pixel_ratio)
    pixmap = QPixmap(side_pixels, side_pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_sprite(painter, sprite, QPointF(side_pixels / 2, side_pixels / 2), size * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap


def draw_sprites(
    painter: QPainter, view: ZoomView, sprite: Sprite, xs: Floats, ys: Floats, size: float
) -> None:
    if view.is_exporting:
        for x, y in zip(xs, ys, strict=True):
            paint_sprite(painter, sprite, QPointF(x, y), size)
        return
    pixmap = _render_sprite(sprite, size, view.devicePixelRatioF())
    half_size = pixmap.deviceIndependentSize().width() / 2
    for x, y in zip((xs - half_size).tolist(), (ys - half_size).tolist(), strict=True):
        painter.drawPixmap(QPointF(x, y), pixmap)
