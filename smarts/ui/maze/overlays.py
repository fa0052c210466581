"""Maze overlays: cell symbols, jumps, thin walls, wind and scheduled changes."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen

from smarts.simulation.base import Cell
from smarts.tasks.maze.layout import TILE_SPECS, Plan, Tile
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER
from smarts.ui.widgets.number_format import format_signed

WIND_ROW_HEIGHT = 0.5  # in cells; the row is below the map
MIN_REWARD_CELL_PIXELS = 30
MIN_BADGE_CELL_PIXELS = 60
MAX_JUMP_COUNT = 60
MAX_THIN_WALL_COUNT = 20_000


@lru_cache(maxsize=2)
def get_display_tiles(plan: Plan) -> NDArray[np.uint8]:
    """Return the flattened tiles. An exit is a goal if its reward is positive, or else a hole."""
    tiles = plan.tiles.copy()
    for symbol, custom_cell in plan.used_custom_cells.items():
        if custom_cell.ends:
            tiles[plan.marks == symbol] = Tile.GOAL if (custom_cell.reward or 0) > 0 else Tile.HOLE
    return tiles.ravel()


def get_symbol_and_reward(snapshot: MazeSnapshot, cell: Cell) -> tuple[str, float | None]:
    if symbol := str(snapshot.plan.marks[cell]):
        custom_cell = snapshot.plan.cells.get(symbol)
        return symbol, custom_cell.reward if custom_cell else None
    tile_spec = TILE_SPECS[Tile(snapshot.plan.tiles[cell])]
    return tile_spec.symbols[0], getattr(snapshot.params, tile_spec.reward_param, None)


class OverlayPainter:
    """Draws the overlays in one paint event. `cells` holds the visible cell indices, as a grid."""

    def __init__(
        self,
        painter: QPainter,
        snapshot: MazeSnapshot,
        cells: NDArray[np.intp],
        to_pixel: Callable[[float, float], QPointF],
    ) -> None:
        self.painter = painter
        self.snapshot = snapshot
        self.cells = cells
        self.to_pixel = to_pixel
        self.cell_size = to_pixel(0, 1).x() - to_pixel(0, 0).x()
        self.colors = theme.get_theme()

    def _find_visible_cells(self, mask: NDArray[np.bool_]) -> list[Cell]:
        """Return the visible cells where `mask`, which covers the whole plan, is True."""
        return list(map(self.snapshot.plan.get_cell, self.cells[mask.ravel()[self.cells]].tolist()))

    def _get_cell_rect(self, row: float, column: float) -> QRectF:
        return QRectF(
            self.to_pixel(row - 0.5, column - 0.5), self.to_pixel(row + 0.5, column + 0.5)
        )

    def _use_font(self, size: float, bold: bool = False) -> None:
        font = QFont(self.painter.font())
        font.setBold(bold)
        font.setPixelSize(max(8, int(size)))
        self.painter.setFont(font)

    def draw_symbols(self, values_are_shown: bool) -> None:
        """Draw each cell's symbol and reward, as a corner badge if the cell also shows values."""
        plan = self.snapshot.plan
        cells = self.cells
        tiles = get_display_tiles(plan)
        is_decision_state = self.snapshot.solution.transitions.is_decision_state
        has_symbol = (tiles[cells] > Tile.WALL) | (plan.marks.ravel()[cells] != "")
        for cell_index in cells[has_symbol].tolist():
            cell = plan.get_cell(cell_index)
            cell_rect = self._get_cell_rect(*cell)
            tile = tiles[cell_index]
            symbol, reward = get_symbol_and_reward(self.snapshot, cell)
            reward_text = (
                format_signed(reward)
                if reward is not None and self.cell_size >= MIN_REWARD_CELL_PIXELS
                else ""
            )
            if values_are_shown:
                uses_badge = (
                    is_decision_state[cell_index] or self.cell_size >= MIN_BADGE_CELL_PIXELS
                )
            else:
                uses_badge = is_decision_state[cell_index] and tile == Tile.FLOOR
            if uses_badge:
                self._draw_badge(cell_rect, f"{symbol} {reward_text}".strip())
                continue
            text_color = {Tile.FLOOR: self.colors.text, Tile.GOAL: "black"}.get(tile, "white")
            self.painter.setPen(QColor(text_color))
            self._use_font(min(self.cell_size * (0.42 if reward_text else 0.6), 34), bold=True)
            self.painter.drawText(
                cell_rect.translated(0, -0.14 * self.cell_size if reward_text else 0),
                ALIGN_CENTER,
                symbol,
            )
            self._use_font(
                min(self.cell_size * 0.3, 1.5 * self.cell_size / max(1, len(reward_text)), 20)
            )
            self.painter.drawText(
                cell_rect.translated(0, 0.24 * self.cell_size), ALIGN_CENTER, reward_text
            )

    def _draw_badge(self, cell_rect: QRectF, text: str) -> None:
        self._use_font(min(max(self.cell_size * 0.14, 10), 14), bold=True)
        metrics = self.painter.fontMetrics()
        badge_rect = QRectF(
            cell_rect.x() + 1,
            cell_rect.y() + 1,
            metrics.horizontalAdvance(text) + 4,
            metrics.height(),
        )
        self.painter.fillRect(badge_rect, QColor(self.colors.text))
        self.painter.setPen(QColor(self.colors.card))
        self.painter.drawText(badge_rect, ALIGN_CENTER, text)

    def draw_jumps(self) -> None:
        plan = self.snapshot.plan
        color = QColor(self.colors.series["blue"])
        for symbol in plan.used_custom_cells:
            target = plan.find_jump_target(symbol)
            if not target:
                continue
            for cell in self._find_visible_cells(plan.marks == symbol)[:MAX_JUMP_COUNT]:
                chord = QLineF(self.to_pixel(*cell), self.to_pixel(*target))
                normal = chord.normalVector().unitVector()
                offset = QPointF(normal.dx(), normal.dy()) * self.cell_size
                curve = QPainterPath(chord.p1() + offset * 0.36)  # avoids the centered values
                end = chord.p2() + offset * 0.36
                curve.quadTo(chord.center() + offset * 0.6, end)
                self.painter.strokePath(curve, QPen(color, 1.5, Qt.PenStyle.DashLine))
                self.painter.setPen(QPen(color, 2))
                for angle in (150, -150):
                    arrowhead_line = QLineF.fromPolar(9, curve.angleAtPercent(1) + angle)
                    self.painter.drawLine(arrowhead_line.translated(end))

    def draw_thin_walls(self) -> None:
        plan = self.snapshot.plan
        half_width = max(0.5, min(3, self.cell_size / 14))
        for axis, (down, right) in enumerate(((0, 1), (1, 0))):
            cells = self._find_visible_cells(plan.thin_walls[..., axis])
            if len(cells) > MAX_THIN_WALL_COUNT:
                continue  # too dense to be legible
            for row, column in cells:
                top_left = self.to_pixel(row + down - 0.5, column + right - 0.5)
                wall_rect = QRectF(top_left, self.to_pixel(row + 0.5, column + 0.5))
                self.painter.fillRect(
                    wall_rect.adjusted(-half_width, -half_width, half_width, half_width),
                    QColor(self.colors.text),
                )

    def draw_wind(self) -> None:
        wind_row = len(self.snapshot.plan.tiles) - 0.5 + WIND_ROW_HEIGHT / 2
        self._use_font(min(self.cell_size * 0.36, 20), bold=True)
        self.painter.setPen(QColor(self.colors.series["teal"]))
        for column, wind in enumerate(self.snapshot.params.wind or ()):
            text = f"{'↑' if wind > 0 else '↓'}{abs(wind)}" if wind else "0"
            self.painter.drawText(self._get_cell_rect(wind_row, column), ALIGN_CENTER, text)

    def draw_scheduled_changes(self) -> None:
        if self.snapshot.next_layout_change:
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.setPen(QPen(QColor(self.colors.goal), 2, Qt.PenStyle.DashLine))
            current_plan = self.snapshot.plan
            next_plan = self.snapshot.next_layout_change[1]
            for cell in self._find_visible_cells(
                (current_plan.tiles != next_plan.tiles) | (current_plan.marks != next_plan.marks)
            ):
                self.painter.drawRect(self._get_cell_rect(*cell).adjusted(3, 3, -3, -3))
