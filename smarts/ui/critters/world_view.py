"""The world view: critter selection, day and night, and fading cues for outcomes."""

import time
from collections import deque

import numpy as np
from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtGui import QPainter

from smarts._jit import Records
from smarts.tasks.critters.cell_types import (
    BUMP_OUTCOMES,
    CELL_SPECS,
    EAT_OUTCOMES,
    NIGHT_CELL_SPECS,
    Outcome,
    Texture,
)
from smarts.ui.critters import geometry
from smarts.ui.critters.legend import WorldLegend
from smarts.ui.critters.scene import MIN_LABEL_PIXELS, Scene, format_signed_reward
from smarts.ui.critters.snapshot import WorldSnapshot
from smarts.ui.widgets.basic import set_accessibility
from smarts.ui.widgets.zoom import ZoomView

CUE_SECONDS = 0.35
REACTION_SECONDS = 0.3  # a click also matches the positions that critters had this long ago
MAX_CUE_COUNT = 60
MIN_DAY_SECONDS = 0.6  # shorter days and nights would flash, so a steady dusk is drawn


class WorldView(ZoomView):
    critter_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: WorldSnapshot | None = None
        self.selected: int | None = None
        self.cues: dict[int, tuple[Outcome, float]] = {}  # critter index → outcome, start time
        self._position_history: deque[tuple[float, Records]] = deque(maxlen=16)
        self._fade_timer = QTimer(self, singleShot=True, interval=50)
        self._fade_timer.timeout.connect(self.update)
        self.legend = WorldLegend()
        self._is_painting_berries = False
        self._is_dusk = False
        self._day_timer = QTimer(self, singleShot=True, interval=int(1000 * MIN_DAY_SECONDS))
        self._day_timer.timeout.connect(self._end_dusk)
        self.setMinimumHeight(160)  # so that the tools and the legend fit a small screen too
        set_accessibility(self, "The world")
        self.setAccessibleDescription("N and P select critters. The arrow keys pan.")

    def show_snapshot(self, snapshot: WorldSnapshot, selected: int | None) -> None:
        previous = self.snapshot
        now = time.monotonic()
        self.snapshot = snapshot
        self.selected = selected
        if (
            previous is None
            or snapshot.steps < previous.steps
            or snapshot.cells.shape != previous.cells.shape
            or len(snapshot.bodies) != len(previous.bodies)
        ):
            self._position_history.clear()
            self.cues.clear()
        elif snapshot.steps > previous.steps and self.scale >= MIN_LABEL_PIXELS:
            self._position_history.append((now, previous.bodies[["row", "column"]]))
            while len(self._position_history) * len(snapshot.bodies) > 200_000:
                self._position_history.popleft()
            self._add_cues(snapshot, now)
        half_days = abs(_count_half_days(snapshot) - _count_half_days(previous)) if previous else 0
        if half_days:
            self._is_dusk = self._day_timer.isActive() or half_days > 1
            self._day_timer.start()
        self.set_extent(geometry.get_map_extent(*snapshot.cells.shape))
        self._refresh_legend()

    @property
    def is_night(self) -> bool | None:
        """Whether it is night, or None while days pass too quickly to be displayed."""
        if not (self.snapshot and self.snapshot.params.day_length):
            return False
        return None if self._is_dusk else bool(_count_half_days(self.snapshot) % 2)

    def reserve_berry_legend(self, is_reserved: bool) -> None:
        """Show the berry legend in advance, so that the first berry does not shift the map."""
        self._is_painting_berries = is_reserved
        self._refresh_legend()

    def _end_dusk(self) -> None:
        self._is_dusk = False
        self._refresh_legend()

    def _refresh_legend(self) -> None:
        if self.snapshot:
            has_berries = self.snapshot.params.has_berries or self._is_painting_berries
            self.legend.show_rules(self.snapshot.params, self.is_night, has_berries)
        self.update()

    def _add_cues(self, snapshot: WorldSnapshot, now: float) -> None:
        bodies = snapshot.bodies
        rect = self.visible_rect
        x, y = geometry.get_cell_centre(bodies["row"], bodies["column"])
        is_visible = (rect.left() < x) & (x < rect.right()) & (rect.top() < y) & (y < rect.bottom())
        cued_outcomes = [*EAT_OUTCOMES, *BUMP_OUTCOMES]
        if snapshot.params.rest_punishment:
            cued_outcomes.append(Outcome.RESTED)
        has_cue = np.isin(bodies["outcome"], cued_outcomes)
        indices = np.flatnonzero(bodies["alive"] & is_visible & has_cue)
        for index in indices[:MAX_CUE_COUNT].tolist():
            self.cues[index] = Outcome(bodies["outcome"][index]), now

    def draw_content(self, painter: QPainter) -> None:
        snapshot = self.snapshot
        if not snapshot:
            return
        now = time.monotonic()
        recent = [
            (index, cue)
            for index, cue in self.cues.items()
            if now - cue[1] < CUE_SECONDS and snapshot.bodies[index].alive
        ]
        self.cues = dict(recent[-MAX_CUE_COUNT:])
        fading_cues = {
            index: (outcome, (now - start_time) / CUE_SECONDS)
            for index, (outcome, start_time) in self.cues.items()
        }
        if self.is_exporting and not self.legend.isHidden():
            self._draw_legend(painter)
        darkness = 0.5 if self.is_night is None else float(self.is_night)
        Scene(self, painter, snapshot, darkness).draw_world(
            self.selected, {} if self.is_exporting else fading_cues
        )
        if self.cues:
            self._fade_timer.start()

    def _draw_legend(self, painter: QPainter) -> None:
        """Draw the legend in an exported image, and scale `painter` to fit the map below it."""
        self.legend.draw_content(painter)
        scale = 1 - self.legend.height() / self.height()
        painter.translate(self.width() * (1 - scale) / 2, self.legend.height())
        painter.scale(scale, scale)
        painter.setClipRect(self.rect())

    def to_pixel(self, row: int, column: int) -> QPointF:
        return self.origin + QPointF(*geometry.get_cell_centre(row, column)) * self.scale

    def find_cell(self, point: QPointF) -> tuple[int, int] | None:
        map_point = self.to_map(point)
        row, column = geometry.find_nearest_cell(map_point.x(), map_point.y())
        height, width = self.snapshot.cells.shape if self.snapshot else (0, 0)
        return (row, column) if 0 <= row < height and 0 <= column < width else None

    def find_critter_near(self, point: QPointF) -> int | None:
        """Return the nearest living critter in range of `point`, by current or recent position."""
        if not (self.snapshot and self.snapshot.alive):
            return None
        map_point = self.to_map(point)
        now = time.monotonic()
        history = [(now, self.snapshot.bodies), *self._position_history]
        distances = np.full(len(self.snapshot.bodies), np.inf)
        for timestamp, bodies in history:
            if now - timestamp < REACTION_SECONDS:
                x, y = geometry.get_cell_centre(bodies["row"], bodies["column"])
                candidate_distances = np.hypot(x - map_point.x(), y - map_point.y()) + (
                    0.5 if timestamp < now else 0
                )
                distances = np.minimum(distances, candidate_distances)
        distances[~self.snapshot.bodies["alive"]] = np.inf
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= max(1.6, 14 / self.scale) else None

    def find_critter_on(self, cell: tuple[int, int]) -> int | None:
        if not self.snapshot or self.snapshot.cells[cell] != Texture.CRITTER:
            return None
        bodies = self.snapshot.bodies
        return int(
            np.argmax(bodies["alive"] & (bodies["row"] == cell[0]) & (bodies["column"] == cell[1]))
        )

    def handle_click(self, point: QPointF) -> None:
        index = self.find_critter_near(point)
        if index is not None:
            self.critter_clicked.emit(index)

    def scroll_to_critter(self, index: int) -> None:
        if self.snapshot and index < len(self.snapshot.bodies):
            record = self.snapshot.bodies[index]
            self.ensure_visible(
                QPointF(*geometry.get_cell_centre(int(record.row), int(record.column)))
            )

    def get_tooltip_text(self, x: float, y: float) -> str:
        cell = self.find_cell(QPointF(x, y))
        if not (self.snapshot and cell):
            return ""
        texture = Texture(self.snapshot.cells[cell])
        index = self.find_critter_on(cell)
        if index is not None:
            record = self.snapshot.bodies[index]
            groups = self.snapshot.groups
            group = f" ({groups[record.group].name})" if len(groups) > 1 else ""
            return f"Critter {index + 1}{group}, strength {record.strength:,.0f}. Click to inspect."
        params = self.snapshot.params
        name = f"A {texture.name.lower()}"
        if not (CELL_SPECS[texture].is_food and params.pays_berry_reward):
            return "" if texture == Texture.EMPTY else name
        by_day, at_night = (
            format_signed_reward(cell_specs[texture].reward(params))
            for cell_specs in (CELL_SPECS, NIGHT_CELL_SPECS)
        )
        if params.day_length:
            return f"{name}: {by_day} by day, {at_night} at night"
        return f"{name}: {by_day}"


def _count_half_days(snapshot: WorldSnapshot) -> int:
    """Return the number of completed days plus completed nights."""
    return snapshot.params.day_length and snapshot.steps // snapshot.params.day_length
