"""A map view with zooming, panning, clicking and brush strokes."""

import math

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent

from smarts.ui.widgets.basic import ALIGN_CENTER, Canvas, create_label

MAX_CELL_PIXELS = 120.0
MARGIN_PIXELS = 4
PAN_DIRECTIONS = {
    Qt.Key.Key_Left: QPointF(1, 0),
    Qt.Key.Key_Right: QPointF(-1, 0),
    Qt.Key.Key_Up: QPointF(0, 1),
    Qt.Key.Key_Down: QPointF(0, -1),
}


def _clamp_offset(offset: float, free_pixels: float) -> float:
    """Center the map on an axis with `free_pixels` >= 0; otherwise allow a margin."""
    if free_pixels >= 0:
        return free_pixels / 2
    return min(MARGIN_PIXELS, max(free_pixels - MARGIN_PIXELS, offset))


class ZoomView(Canvas):
    """A view whose map coordinates are in cell widths. Subclasses draw the map and locate cells."""

    stroked = Signal(list, bool)  # the cells under the brush, and whether a stroke began
    stroke_finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.extent = QSizeF(1, 1)
        self.scale = 1.0
        self.origin = QPointF()  # the map's top left corner, in pixels
        self.is_paint_mode = False  # whether the left button paints rather than pans
        self._is_fitted = True
        self._press_position: QPointF | None = None
        self._last_position = QPointF()
        self._is_panning = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 200)
        self.toast = create_label(role="toast", wrap=True)
        self.toast.setParent(self)
        self.toast.setAlignment(ALIGN_CENTER)
        self.toast.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.toast.hide()

    def find_cell(self, point: QPointF) -> tuple[int, int] | None:
        """Return the row and column at the pixel `point`, or None if it is outside the map."""
        raise NotImplementedError

    def handle_click(self, point: QPointF) -> None:
        """Handle a left-button press at `point` outside paint mode."""

    def show_toast(self, text: str) -> None:
        """Show `text` over the map, or hide the message if `text` is empty."""
        if text != self.toast.text():
            self.toast.setText(text)
            self.toast.setVisible(bool(text))
            self._center_toast()

    def _center_toast(self) -> None:
        width = min(380, self.width() - 20)
        height = self.toast.heightForWidth(width)
        self.toast.setGeometry(
            (self.width() - width) // 2, (self.height() - height) // 2, width, height
        )

    def to_map(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self.scale

    @property
    def visible_rect(self) -> QRectF:
        return QRectF(self.to_map(QPointF()), self.to_map(QPointF(self.width(), self.height())))

    def set_extent(self, extent: QSizeF) -> None:
        if extent != self.extent:
            self.extent = extent
            self.zoom_to_fit()

    def zoom_to_fit(self) -> None:
        self._set_viewport(0, QPointF())

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        anchor = QRectF(self.rect()).center() if anchor is None else anchor
        scale = min(self.scale * factor, MAX_CELL_PIXELS)
        self._set_viewport(scale, anchor - self.to_map(anchor) * scale)

    def ensure_visible(self, map_point: QPointF) -> None:
        if not self.visible_rect.contains(map_point):
            self._set_viewport(self.scale, QRectF(self.rect()).center() - map_point * self.scale)

    def _set_viewport(self, scale: float, origin: QPointF) -> None:
        """Apply `scale` and `origin`, clamped so that the map stays in view."""
        fit_scale = min(
            MAX_CELL_PIXELS,
            (self.width() - 2 * MARGIN_PIXELS) / self.extent.width(),
            (self.height() - 2 * MARGIN_PIXELS) / self.extent.height(),
        )
        self._is_fitted = scale <= fit_scale
        self.scale = max(scale, fit_scale)
        self.origin = QPointF(
            _clamp_offset(origin.x(), self.width() - self.extent.width() * self.scale),
            _clamp_offset(origin.y(), self.height() - self.extent.height() * self.scale),
        )
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_viewport(0 if self._is_fitted else self.scale, self.origin)
        self._center_toast()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PAN_DIRECTIONS:
            self._set_viewport(self.scale, self.origin + PAN_DIRECTIONS[Qt.Key(event.key())] * 40)
        else:
            super().keyPressEvent(event)

    @property
    def is_stroking(self) -> bool:
        return self.is_paint_mode and self._press_position is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = self._last_position = event.position()
        self._is_panning = event.button() != Qt.MouseButton.LeftButton
        if self.is_paint_mode and not self._is_panning:
            self._extend_stroke(event.position(), is_first=True)
        elif not self._is_panning:
            self.handle_click(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press_position is None:
            return
        if self.is_paint_mode and not self._is_panning:
            self._extend_stroke(event.position(), is_first=False)
        elif self._is_panning or (event.position() - self._press_position).manhattanLength() > 6:
            self._is_panning = True
            self._set_viewport(self.scale, self.origin + event.position() - self._last_position)
        self._last_position = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._press_position = None
        if self.is_paint_mode and not self._is_panning:
            self.stroke_finished.emit()

    def _extend_stroke(self, end_point: QPointF, is_first: bool) -> None:
        """Emit the cells from the last position to `end_point`, since a fast mouse skips cells."""
        displacement = end_point - self._last_position
        sample_count = 1 + math.ceil(3 * displacement.manhattanLength() / self.scale)
        points = (
            self._last_position + displacement * (index / sample_count)
            for index in range(1, sample_count + 1)
        )
        if cells := list(dict.fromkeys(filter(None, map(self.find_cell, points)))):
            self.stroked.emit(cells, is_first)
