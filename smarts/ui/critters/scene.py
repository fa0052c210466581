"""Draws the visible part of a world: as sprites if cells are large, otherwise as pixels."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from smarts.simulation.base import Cell
from smarts.tasks.critters.cell_types import BUMP_OUTCOMES, Outcome, Texture
from smarts.tasks.critters.hexgrid import expand_ring, get_neighbours
from smarts.tasks.critters.observation import list_sensors
from smarts.tasks.critters.params import MARKERS, Group
from smarts.tasks.critters.state import MAX_STRENGTH
from smarts.ui.critters import shapes
from smarts.ui.critters.geometry import (
    RADIUS,
    ROW_PITCH,
    from_polar,
    get_cell_centre,
    make_regular_polygon,
)
from smarts.ui.critters.snapshot import WorldSnapshot
from smarts.ui.widgets import sprites, theme
from smarts.ui.widgets.basic import ALIGN_CENTER
from smarts.ui.widgets.zoom import ZoomView

MAX_SPRITE_CELLS = 9_000  # visible cells
MIN_SPRITE_PIXELS = 7  # cell width
MIN_LABEL_PIXELS = 15  # cell width


def get_group_colour(group: Group) -> str:
    return theme.get_theme().series[group.colour or "red"]


def get_group_symbol(group: Group) -> str:
    return "●■◆⬢⬟✸▲★"[MARKERS.index(group.marker or "circle")]


def get_critter_sprite(group: Group, heading: float | None) -> sprites.Sprite:
    return (
        shapes.draw_critter,
        get_group_colour(group),
        theme.get_theme().text,
        group.marker,
        heading,
    )


def get_cell_sprites() -> dict[Texture, sprites.Sprite]:
    colours = theme.get_theme()
    return {
        Texture.PLANT: (shapes.draw_plant, colours.plant),
        Texture.ROCK: (shapes.draw_rock, colours.rock),
        Texture.BERRY: (shapes.draw_berry, colours.berry),
    }


def format_signed_reward(reward: float) -> str:
    return f"{reward:+,.7g}".replace("-", "−") if reward else "0"


def iter_visible_cells(snapshot: WorldSnapshot, index: int) -> Iterator[tuple[int, Cell]]:
    """Yield (direction, cell) for each cell that critter `index` sees beyond its neighbours."""
    record = snapshot.bodies[index]
    group = snapshot.groups[record.group]
    ring = get_neighbours(snapshot.cells, int(record.row), int(record.column))
    directions = [(int(record.heading) + sensor) % 6 for sensor in list_sensors(group.sensors)]
    for _ in range((group.sight or 1) - 1):
        directions = [
            direction
            for direction in directions
            if snapshot.cells[ring[direction]] == Texture.EMPTY
        ]
        ring = expand_ring(snapshot.cells, ring)
        yield from ((direction, ring[direction]) for direction in directions)


class Scene:
    """Paints one snapshot once."""

    def __init__(
        self, view: ZoomView, painter: QPainter, snapshot: WorldSnapshot, darkness: float
    ) -> None:
        self.view = view
        self.painter = painter
        self.snapshot = snapshot
        self.colours = theme.apply_darkness(theme.get_theme(), darkness)
        self.scale = view.scale
        visible_rect = view.visible_rect
        height, width = snapshot.cells.shape
        top = int(visible_rect.top() / ROW_PITCH) - 1
        bottom = int(visible_rect.bottom() / ROW_PITCH) + 2
        self.rows = range(max(0, top - top % 2), min(height, bottom + bottom % 2))
        self.columns = range(
            max(0, int(visible_rect.left()) - 1), min(width, int(visible_rect.right()) + 2)
        )
        self.cells = snapshot.cells[
            self.rows.start : self.rows.stop, self.columns.start : self.columns.stop
        ]
        rows, columns = snapshot.bodies["row"], snapshot.bodies["column"]
        self.visible_indices = np.flatnonzero(
            snapshot.bodies["alive"]
            & (self.rows.start <= rows)
            & (rows < self.rows.stop)
            & (self.columns.start <= columns)
            & (columns < self.columns.stop)
        )

    def to_pixels[T: (float, np.ndarray)](self, row: T, column: T) -> tuple[T, T]:
        x, y = get_cell_centre(row, column)
        return self.view.origin.x() + x * self.scale, self.view.origin.y() + y * self.scale

    def get_critter_point(self, index: int) -> QPointF:
        record = self.snapshot.bodies[index]
        return QPointF(*self.to_pixels(int(record.row), int(record.column)))

    def draw_world(self, selected: int | None, cues: Mapping[int, tuple[Outcome, float]]) -> None:
        if selected is not None and not self.snapshot.bodies[selected].alive:
            selected = None
        if self.scale < MIN_SPRITE_PIXELS or self.cells.size > MAX_SPRITE_CELLS:
            self._draw_pixels()
            self._draw_sight(selected)
            self._draw_selection(selected)
        else:
            self._draw_grid()
            if selected is not None:
                self._draw_sensed(selected)
            self._draw_sight(selected)
            self._draw_cell_contents()
            for index, (outcome, fade_fraction) in cues.items():
                self._draw_cue(index, outcome, fade_fraction)
            self._draw_selection(selected)
            self._draw_critters()

    def _draw_selection(self, selected: int | None) -> None:
        if selected is not None:
            self.painter.setPen(QPen(QColor(self.colours.accent), 2))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            ring = make_regular_polygon(6, max(9, self.scale * RADIUS * 1.25))
            self.painter.drawPolygon(ring.translated(self.get_critter_point(selected)))

    def _draw_pixels(self) -> None:
        colours = self.colours
        bodies = self.snapshot.bodies
        stride = max(1, int(1 / (self.scale * self.view.devicePixelRatioF())))
        colour_indices = self.cells[::stride, ::stride].copy()
        rows = (bodies["row"][self.visible_indices] - self.rows.start) // stride
        columns = (bodies["column"][self.visible_indices] - self.columns.start) // stride
        sampled = colour_indices[rows, columns] == Texture.CRITTER
        colour_indices[rows[sampled], columns[sampled]] = (
            len(Texture) + bodies["group"][self.visible_indices[sampled]]
        )
        width = len(self.columns)
        if self.scale >= 2:  # two pixels per cell, so that odd rows can be shifted by one
            doubled = np.zeros((len(colour_indices), 2 * width + 1), np.uint8)
            doubled[::2, :-1] = colour_indices[::2].repeat(2, axis=1)
            doubled[1::2, 1:] = colour_indices[1::2].repeat(2, axis=1)
            colour_indices = doubled
        image_height, image_width = colour_indices.shape
        image = QImage(
            colour_indices.data,
            image_width,
            image_height,
            image_width,
            QImage.Format.Format_Indexed8,
        )
        texture_colours = {texture: sprite[1] for texture, sprite in get_cell_sprites().items()}
        palette = [texture_colours.get(texture, colours.ground) for texture in Texture]
        palette += map(get_group_colour, self.snapshot.groups)
        image.setColorTable([QColor(colour).rgb() for colour in palette])
        x, y = self.to_pixels(self.rows.start, self.columns.start)
        area = QRectF(
            x - self.scale / 2,
            y - self.scale * ROW_PITCH / 2,
            (width + 0.5) * self.scale,
            len(self.rows) * ROW_PITCH * self.scale,
        )
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.scale < 2)
        self.painter.drawImage(area, image.convertToFormat(QImage.Format.Format_RGB32))

    def _draw_grid(self) -> None:
        ratio = self.view.devicePixelRatioF()
        count = len(self.columns)
        for row in self.rows:
            first = QPointF(*self.to_pixels(row, self.columns.start))
            if self.view.is_exporting:
                _draw_hexagons(self.painter, first, count, self.scale, self.colours)
            else:
                strip = _render_hexagon_strip(count, self.scale, ratio, self.colours)
                self.painter.drawPixmap(first - QPointF(self.scale, self.scale), strip)

    def _draw_sensed(self, index: int) -> None:
        record = self.snapshot.bodies[index]
        neighbours = get_neighbours(self.snapshot.cells, int(record.row), int(record.column))
        hexagon = make_regular_polygon(6, self.scale * RADIUS - 1)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(self.colours.highlight))
        for sensor in list_sensors(self.snapshot.groups[record.group].sensors or 6):
            cell = neighbours[(int(record.heading) + sensor) % 6]
            self.painter.drawPolygon(hexagon.translated(*self.to_pixels(*cell)))

    def _draw_sight(self, selected: int | None) -> None:
        """Draw a dash on each empty cell that `selected` sees, and a circle around each object."""
        if selected is None:
            return
        self.painter.setPen(QPen(QColor(self.colours.accent), max(1, self.scale / 14)))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        for direction, cell in iter_visible_cells(self.snapshot, selected):
            centre = QPointF(*self.to_pixels(*cell))
            offset = from_polar(0.3 * self.scale, 60 * direction)
            if self.snapshot.cells[cell] == Texture.EMPTY:
                self.painter.drawLine(centre - offset, centre + offset)
            else:
                self.painter.drawEllipse(centre, 0.52 * self.scale, 0.52 * self.scale)

    def _draw_sprites(self, sprite: sprites.Sprite, rows: np.ndarray, columns: np.ndarray) -> None:
        xs, ys = self.to_pixels(rows, columns)
        sprites.draw_sprites(self.painter, self.view, sprite, xs, ys, self.scale)

    def _draw_cell_contents(self) -> None:
        for texture, sprite in get_cell_sprites().items():
            rows, columns = np.nonzero(self.cells == texture)
            self._draw_sprites(sprite, rows + self.rows.start, columns + self.columns.start)

    def _draw_critters(self) -> None:
        bodies = self.snapshot.bodies[self.visible_indices]
        sprite_keys = bodies["group"] * 6 + bodies["heading"]
        for sprite_key in np.unique(sprite_keys).tolist():
            matching = bodies[sprite_keys == sprite_key]
            sprite = get_critter_sprite(self.snapshot.groups[sprite_key // 6], sprite_key % 6)
            self._draw_sprites(sprite, matching["row"], matching["column"])
        exhausted = bodies[bodies["strength"] == 0]
        for group_index in np.unique(exhausted["group"]).tolist():
            matching = exhausted[exhausted["group"] == group_index]
            sprite = shapes.draw_hollow, self.colours.card, self.snapshot.groups[group_index].marker
            self._draw_sprites(sprite, matching["row"], matching["column"])
        if self.scale >= MIN_LABEL_PIXELS:
            for index in self.visible_indices.tolist():
                self._draw_label(index)

    def _draw_label(self, index: int) -> None:
        """Draw the number and the strength bar of critter `index`."""
        centre = self.get_critter_point(index)
        size = self.scale
        number = str(index + 1)
        strength_fraction = self.snapshot.bodies[index].strength / MAX_STRENGTH
        height = int(size * min(0.46, 0.9 / len(number)))
        if height >= 6:
            self.painter.setFont(_get_bold_font(self.view.font().family(), height))
            self.painter.setPen(
                QColor(self.colours.card if strength_fraction else self.colours.text)
            )
            self.painter.drawText(
                QRectF(centre.x() - size, centre.y() - size, 2 * size, 2 * size),
                ALIGN_CENTER,
                number,
            )
        bar = QRectF(
            centre.x() - 0.36 * size, centre.y() + 0.43 * size, 0.72 * size, max(2.5, 0.1 * size)
        )
        # At these headings, a bar below the critter would overlap its heading marker.
        if self.snapshot.bodies[index].heading in (1, 2):
            bar.moveBottom(centre.y() - 0.43 * size)
        self.painter.fillRect(bar, QColor(self.colours.border))
        bar.setWidth(bar.width() * strength_fraction)
        self.painter.fillRect(
            bar,
            QColor(self.colours.positive if strength_fraction > 1 / 3 else self.colours.negative),
        )

    def _draw_cue(self, index: int, outcome: Outcome, fade_fraction: float) -> None:
        """Draw the cue for `outcome`.

        A meal is a ring (jagged if its reward is negative), a bump is sparks, and a rest its cost.
        """
        centre = self.get_critter_point(index)
        params = self.snapshot.params
        radius = 0.6 + 0.3 * fade_fraction
        if outcome == Outcome.RESTED:
            self._set_cue_pen(self.colours.negative, fade_fraction)
            self.painter.setFont(
                _get_bold_font(self.view.font().family(), max(10, int(self.scale / 2)))
            )
            above = centre + QPointF(0.3, -radius) * self.scale
            self.painter.drawText(above, f"z {format_signed_reward(-params.rest_punishment)}")
        elif outcome in BUMP_OUTCOMES:
            self._set_cue_pen(self.colours.warning, fade_fraction)
            self._draw_sparks(index)
        elif (params.eating_reward if outcome == Outcome.ATE else params.berry_reward) < 0:
            self._set_cue_pen(self.colours.negative, fade_fraction)
            spikes = [
                from_polar((radius + corner % 2 / 4) * self.scale, 18 * corner)
                for corner in range(20)
            ]
            self.painter.drawPolygon(QPolygonF(spikes).translated(centre))
        else:
            self._set_cue_pen(self.colours.plant, fade_fraction)
            self.painter.drawEllipse(centre, radius * self.scale, radius * self.scale)

    def _set_cue_pen(self, colour_name: str, fade_fraction: float) -> None:
        colour = QColor(colour_name)
        colour.setAlphaF(1 - fade_fraction)
        self.painter.setPen(QPen(colour, max(1.5, self.scale / 11)))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)

    def _draw_sparks(self, index: int) -> None:
        heading_degrees = 60 * int(self.snapshot.bodies[index].heading)
        contact = self.get_critter_point(index) + from_polar(0.55 * self.scale, heading_degrees)
        for angle in (-100, -60, 60, 100):
            inner, outer = (
                from_polar(distance * self.scale, heading_degrees + angle)
                for distance in (0.25, 0.55)
            )
            self.painter.drawLine(contact + inner, contact + outer)


@lru_cache(maxsize=32)
def _get_bold_font(family: str, pixel_size: int) -> QFont:
    font = QFont(family)
    font.setBold(True)
    font.setPixelSize(pixel_size)
    return font


def _draw_hexagons(
    painter: QPainter, first: QPointF, count: int, scale: float, colours: theme.Theme
) -> None:
    path = QPainterPath()
    hexagon = make_regular_polygon(6, scale * RADIUS).translated(first)
    for column in range(count):
        path.addPolygon(hexagon.translated(column * scale, 0))
        path.closeSubpath()
    painter.setPen(QPen(QColor(colours.grid), 1))
    painter.setBrush(QColor(colours.ground))
    painter.drawPath(path)


@lru_cache(maxsize=4)
def _render_hexagon_strip(count: int, scale: float, ratio: float, colours: theme.Theme) -> QPixmap:
    strip = QPixmap(math.ceil((count + 1) * scale * ratio), math.ceil(2 * scale * ratio))
    strip.setDevicePixelRatio(ratio)
    strip.fill(Qt.GlobalColor.transparent)
    with QPainter(strip) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_hexagons(painter, QPointF(scale, scale), count, scale, colours)
    return strip
