"""Displays a critter's six adjacent cells and its far cells, with the critter facing up."""

from collections.abc import Iterator
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.features import list_features
from smarts.tasks.critters.observation import ALL_EMPTY, SENSOR_NAMES, Situation, list_sensors
from smarts.tasks.critters.params import Group
from smarts.ui.critters.geometry import RADIUS, from_polar, make_regular_polygon
from smarts.ui.critters.scene import get_cell_sprites, get_critter_sprite
from smarts.ui.widgets import sprites, theme
from smarts.ui.widgets.basic import Canvas, set_accessibility

DEFAULT_TOOLTIP = "The cells that it felt when it chose. Up is the way it faced."
FAR_DISTANCE = 1.95  # from the centre to a far cell, in cell widths
FAR_SIZE = 0.8  # the width of a far cell, in cell widths


@cache
def _get_hexagon(radius: float) -> QPolygonF:
    return make_regular_polygon(6, radius, 0)


class SensorView(Canvas):
    def __init__(
        self, size: int, name: str = "What it felt", tooltip: str = DEFAULT_TOOLTIP
    ) -> None:
        super().__init__()
        self.situation = Situation(ALL_EMPTY)
        self.group: Group | None = None
        self._size = size
        self._tooltip = tooltip
        self.setFixedSize(size, size)
        set_accessibility(self, name)

    def show_situation(self, group: Group, situation: Situation) -> None:
        """Display the part of `situation` that `group` can observe."""
        known_textures = {feature.texture for feature in list_features(group.observation_spec)}
        felt = tuple(
            texture if texture in known_textures else Texture.EMPTY
            for texture in situation.textures
        )
        seen = tuple(
            far
            if group.observation_spec.has_sight and far in known_textures and not near
            else Texture.EMPTY
            for near, far in zip(felt, situation.seen, strict=True)
        )
        situation = Situation(felt, seen, situation.night and group.observation_spec.has_time)
        if (group, situation) != (self.group, self.situation):
            self.group = group
            self.situation = situation
            size = self._size * 4 // 3 if self.has_sight else self._size
            self.setFixedSize(size, size)
            self.update()

    @property
    def has_sight(self) -> bool:
        return self.group is not None and self.group.observation_spec.has_sight

    @property
    def cell_size(self) -> float:
        return (self.height() - 3) / (2 * FAR_DISTANCE + FAR_SIZE if self.has_sight else 3)

    def iter_slots(self) -> Iterator[tuple[int, bool]]:
        """Yield (sensor, is_far) for each displayed cell."""
        if not self.group:
            return
        for sensor in list_sensors(self.group.sensors):
            yield sensor, False
            if self.has_sight:
                yield sensor, True

    def get_slot_centre(self, sensor: int, is_far: bool = False) -> QPointF:
        distance = self.cell_size * (FAR_DISTANCE if is_far else 1)
        return QRectF(self.rect()).center() + from_polar(distance, 60 * sensor - 90)

    def get_slot_hexagon(self, sensor: int, is_far: bool) -> QPolygonF:
        radius = self.cell_size * RADIUS * (FAR_SIZE if is_far else 1)
        return _get_hexagon(radius).translated(self.get_slot_centre(sensor, is_far))

    def find_slot_at(self, x: float, y: float) -> tuple[int, bool] | None:
        point = QPointF(x, y)
        rule = Qt.FillRule.OddEvenFill
        return next(
            (
                slot
                for slot in self.iter_slots()
                if self.get_slot_hexagon(*slot).containsPoint(point, rule)
            ),
            None,
        )

    def get_texture(self, sensor: int, is_far: bool) -> Texture:
        return Texture((self.situation.seen if is_far else self.situation.textures)[sensor])

    def draw_content(self, painter: QPainter) -> None:
        if not self.group:
            return
        colours = theme.get_theme()
        sprites_by_texture = get_cell_sprites() | {
            Texture.CRITTER: get_critter_sprite(self.group, None)
        }
        for sensor, is_far in self.iter_slots():
            if is_far:
                painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DotLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
            else:
                painter.setPen(QPen(QColor(colours.card), 1.5))
                painter.setBrush(QColor(colours.highlight))
            painter.drawPolygon(self.get_slot_hexagon(sensor, is_far))
            if sprite := sprites_by_texture.get(self.get_texture(sensor, is_far)):
                size = self.cell_size * 0.9 * (FAR_SIZE if is_far else 1)
                sprites.paint_sprite(painter, sprite, self.get_slot_centre(sensor, is_far), size)
        facing_up = get_critter_sprite(self.group, 4.5)
        sprites.paint_sprite(
            painter, facing_up, QRectF(self.rect()).center(), self.cell_size * 0.85
        )

    def get_tooltip_text(self, x: float, y: float) -> str:
        slot = self.find_slot_at(x, y)
        if not slot:
            return self._tooltip + (" Dotted cells are further off." if self.has_sight else "")
        sensor, is_far = slot
        texture = self.get_texture(sensor, is_far)
        content = "nothing in sight" if is_far and not texture else texture.name.lower()
        prefix = "far " if is_far else ""
        return f"{prefix}{SENSOR_NAMES[sensor]}: {content}".capitalize()


class SensorEditor(SensorView):
    """A sensor view in which a click cycles a cell through its textures."""

    changed = Signal()

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_accessibility(
            self, "Sensed cells", "Click a cell to change it, or press 0 (ahead) to 5."
        )

    def _cycle_texture(self, sensor: int, *far_flags: bool) -> None:
        """Give `sensor` its next texture, among the features whose `is_far` is in `far_flags`."""
        if not self.group or (sensor, False) not in self.iter_slots():
            return
        options = [
            (feature.texture, feature.is_far)
            for feature in list_features(self.group.observation_spec)
            if feature.sensor == sensor and feature.texture and feature.is_far in far_flags
        ]
        next_index = 0
        for index, (texture, is_far) in enumerate(options):
            if self.get_texture(sensor, is_far) == texture:
                next_index = index + 1
                break
        felt, seen = list(self.situation.textures), list(self.situation.seen)
        felt[sensor] = seen[sensor] = Texture.EMPTY
        if next_index < len(options):
            texture, is_far = options[next_index]
            (seen if is_far else felt)[sensor] = texture
        self._set_situation(self.situation._replace(textures=felt, seen=seen))

    def set_night(self, night: bool) -> None:
        self._set_situation(self.situation._replace(night=night))

    def _set_situation(self, situation: Situation) -> None:
        if self.group:
            self.show_situation(self.group, situation)
            self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if slot := self.find_slot_at(event.position().x(), event.position().y()):
            self._cycle_texture(*slot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in list("012345"):
            self._cycle_texture(int(event.text()), False, True)
        else:
            super().keyPressEvent(event)
