"""The maze view. Each cell has a sector for each action, colored by its Q-value."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from smarts._jit import Floats
from smarts.simulation.base import Cell
from smarts.tasks.maze.layout import DIRECTION_OFFSETS, DIRECTIONS, CustomCell, Tile
from smarts.tasks.maze.transitions import MASK_PENALTY, unpack_action_masks
from smarts.ui.maze import color_scale, rasterization
from smarts.ui.maze.color_scale import ColorScale
from smarts.ui.maze.overlays import (
    MIN_BADGE_CELL_PIXELS,
    WIND_ROW_HEIGHT,
    OverlayPainter,
    get_display_tiles,
    get_symbol_and_reward,
)
from smarts.ui.maze.snapshot import MazeSnapshot
from smarts.ui.widgets import sprites, theme
from smarts.ui.widgets.basic import ALIGN_CENTER, set_accessibility
from smarts.ui.widgets.number_format import (
    format_cell_value,
    format_exact,
    format_fixed,
    format_rounded,
)
from smarts.ui.widgets.zoom import ZoomView

LAYERS = {
    "Learned": "The Q-values that the agent has learned, and its greedy path.",
    "Optimal": "The true Q-values, from value iteration, and their path.",
    "Difference": "Learned minus optimal. It fades as the agent learns.",
    "Visits": "How many steps have been taken from each cell.",
}
MIN_SPLIT_CELL_PIXELS = 6
MIN_ARROW_CELL_PIXELS = 14
MIN_Q_TEXT_CELL_PIXELS = 76
MAX_ARROW_COUNT = 4000
MAX_GOAL_MARKER_COUNT = 50
MAX_SAMPLED_CELL_COUNT = 2000
MIN_LINE_CELL_PIXELS = 4  # below this, the path is drawn as pixels: it may have 100,000 bends
MIN_V_TEXT_CELL_PIXELS = 24


def _draw_arrow(painter: QPainter, color: str, direction: int) -> None:
    painter.rotate(90 * direction)
    painter.setBrush(QColor(color))
    painter.drawPolygon(
        [QPointF(0, -0.2), QPointF(0.14, 0.13), QPointF(0, 0.05), QPointF(-0.14, 0.13)]
    )


def _draw_dot(painter: QPainter, color: str, outline_color: str) -> None:
    painter.setPen(QPen(QColor(outline_color), 0.15))
    painter.setBrush(QColor(color))
    painter.drawEllipse(QPointF(), 0.5, 0.5)


class MazeView(ZoomView):
    rescaled = Signal(object, object)  # the scale, and the signs that occur
    cell_selected = Signal(object)  # a cell that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: MazeSnapshot | None = None
        self.layer = "Learned"
        self.selected_cell: Cell | None = None
        self.animated_cell: Cell | None = None
        self.shows_state_values = False  # V for each cell, instead of four Q-values
        self._color_scale = ColorScale(0.1, 1)
        self._signs: tuple[int, ...] = (1,)
        set_accessibility(self, "The maze")

    def show_snapshot(self, snapshot: MazeSnapshot, layer: str, as_state_values: bool) -> None:
        reachable = snapshot.solution.optimum.reachable_cells
        self.layer = layer
        self.shows_state_values = layer == "Planned" or (as_state_values and layer != "Visits")
        self.snapshot = snapshot
        self._color_scale, signs = snapshot.optimal_scales[self.shows_state_values]
        if self.layer == "Visits":
            self._color_scale = ColorScale(0.5, max(10.0, float(snapshot.visits.max())))
            signs = (1,)
        elif self.layer != "Optimal":
            sampled_cells = reachable[:: 1 + len(reachable) // MAX_SAMPLED_CELL_COUNT]
            values = self._get_displayed_values(snapshot, self.layer, sampled_cells)
            layer_signs = (
                snapshot.signs if self.layer == "Learned" else color_scale.find_signs(values)
            )
            signs = (-1, 1) if self.layer == "Difference" else tuple(sorted({*signs, *layer_signs}))
            if len(signs) > 1 and not self._color_scale.is_log:
                self._color_scale = self._color_scale._replace(low=0.0)
            self._color_scale = self._color_scale.expand_to_include(values)
        self._signs = signs or (1,)
        self.rescaled.emit(self._color_scale, self._signs)
        height, width = snapshot.plan.tiles.shape
        self.set_extent(QSizeF(width, height + (WIND_ROW_HEIGHT if snapshot.params.wind else 0)))
        self.update()

    def _get_displayed_values(
        self, snapshot: MazeSnapshot, layer: str, cells: NDArray[np.integer]
    ) -> Floats:
        if self.shows_state_values:
            return snapshot.get_state_values(layer, cells)[..., np.newaxis].repeat(4, axis=-1)
        return snapshot.get_action_values(layer, cells)

    def _get_summary_values(self, snapshot: MazeSnapshot, cells: NDArray[np.integer]) -> Floats:
        """Return V or the largest error, for cells too small to split."""
        if self.layer == "Difference" and not self.shows_state_values:
            return snapshot.compute_largest_errors(cells)
        return snapshot.get_state_values(self.layer, cells)

    def set_animated_cell(self, cell: Cell | None) -> None:
        """Draw the agent at `cell` instead of at its position, unless `cell` is None."""
        self.animated_cell = cell
        if cell:
            self.show_cell(cell)
        self.update()

    def to_pixel(self, row: float, column: float) -> QPointF:
        return self.origin + QPointF(column + 0.5, row + 0.5) * self.scale

    def find_cell(self, point: QPointF) -> Cell | None:
        map_point = self.to_map(point)
        row, column = math.floor(map_point.y()), math.floor(map_point.x())
        height, width = self.snapshot.plan.tiles.shape if self.snapshot else (0, 0)
        return (row, column) if 0 <= row < height and 0 <= column < width else None

    def handle_click(self, point: QPointF) -> None:
        self.cell_selected.emit(self.find_cell(point))

    def select_cell(self, cell: Cell | None) -> None:
        if cell != self.selected_cell:
            self.selected_cell = cell
            self.update()

    def show_cell(self, cell: Cell) -> None:
        self.ensure_visible(QPointF(cell[1] + 0.5, cell[0] + 0.5))

    def draw_content(self, painter: QPainter) -> None:
        snapshot = self.snapshot
        if not snapshot:
            return
        block_size = math.ceil(1.2 / self.scale)  # draw at most one cell per pixel
        visible_rect = self.visible_rect
        top, left = (
            max(0, int(edge / block_size)) for edge in (visible_rect.top(), visible_rect.left())
        )
        bottom, right = (
            int(edge / block_size) + 1 for edge in (visible_rect.bottom(), visible_rect.right())
        )
        cells = rasterization.downsample_cells(snapshot.plan, block_size)[top:bottom, left:right]
        tiles = get_display_tiles(snapshot.plan).take(cells)
        masks = snapshot.solution.transitions.action_mask.take(cells)
        if self.scale < MIN_SPLIT_CELL_PIXELS:
            floor_indices = np.flatnonzero(tiles == Tile.FLOOR)
            palette_indices = rasterization.TILE_PALETTE_INDICES.take(tiles)
            palette_indices.put(
                floor_indices,
                self._color_scale.to_palette_indices(
                    self._get_summary_values(snapshot, cells.take(floor_indices))
                ),
            )
        else:
            values = self._get_displayed_values(snapshot, self.layer, cells)
            size = round(self.scale * (2 if self.is_exporting else self.devicePixelRatioF()))
            palette_indices = rasterization.rasterize_q_values(
                tiles, masks, values, self._color_scale, size
            )

        path = {"Optimal": snapshot.optimal_path, "Planned": snapshot.path[:0]}.get(
            self.layer, snapshot.path
        )
        rows, columns = np.divmod(path.astype(np.intp), snapshot.plan.tiles.shape[1])
        if self.scale < MIN_LINE_CELL_PIXELS:
            ys, xs = rows // block_size - top, columns // block_size - left
            is_inside = (
                (ys >= 0)
                & (ys < len(palette_indices))
                & (xs >= 0)
                & (xs < palette_indices.shape[1])
            )
            palette_indices[ys[is_inside], xs[is_inside]] = color_scale.PATH
        corner = self.to_pixel(top * block_size - 0.5, left * block_size - 0.5)
        painter.setRenderHint(
            QPainter.RenderHint.SmoothPixmapTransform, self.scale >= MIN_SPLIT_CELL_PIXELS
        )
        area = QRectF(corner, QSizeF(*cells.shape[::-1]) * self.scale * block_size)
        painter.drawImage(area, color_scale.create_image(palette_indices))
        overlays = OverlayPainter(painter, snapshot, cells, self.to_pixel)
        if self.scale >= MIN_LINE_CELL_PIXELS:
            overlays.draw_thin_walls()
            overlays.draw_jumps()
            overlays.draw_scheduled_changes()
            self._draw_path(painter, rows, columns)
        if self.scale >= MIN_ARROW_CELL_PIXELS and cells.size <= MAX_ARROW_COUNT:
            self._draw_arrows_and_values(
                painter, snapshot, cells, values + MASK_PENALTY.take(masks, axis=0)
            )
            overlays.draw_symbols(self.shows_state_values)
            overlays.draw_wind()
        elif self.scale < MIN_SPLIT_CELL_PIXELS:
            self._draw_goals(painter, snapshot, cells[tiles == Tile.GOAL])
        if self.layer != "Planned":
            self._draw_planning_samples(painter, snapshot)
        self._draw_agent(painter, snapshot)

    def _compute_centers(self, rows: np.ndarray, columns: np.ndarray) -> tuple[Floats, Floats]:
        corner = self.to_pixel(0, 0)
        return corner.x() + columns * self.scale, corner.y() + rows * self.scale

    def _draw_path(
        self, painter: QPainter, rows: NDArray[np.intp], columns: NDArray[np.intp]
    ) -> None:
        is_corner = np.ones(len(rows), np.bool_)
        is_corner[1:-1] = (np.diff(rows, 2) != 0) | (np.diff(columns, 2) != 0)
        points = np.column_stack(self._compute_centers(rows[is_corner], columns[is_corner]))
        low, high = np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])
        is_visible = ((high >= 0) & (low <= (self.width(), self.height()))).all(axis=1)
        half_width = min(2, max(1, self.scale / 14))
        color = QColor(theme.get_theme().accent)
        # Filling rectangles is much faster than stroking lines, which only wind and jumps need.
        is_diagonal = (low != high).all(axis=1)
        for rect in (
            np.hstack([low - half_width, high - low + 2 * half_width])[is_visible & ~is_diagonal]
            .round()
            .tolist()
        ):
            painter.fillRect(QRectF(*rect), color)
        painter.setPen(QPen(color, 2 * half_width))
        for endpoints in np.hstack([points[:-1], points[1:]])[is_visible & is_diagonal].tolist():
            painter.drawLine(QLineF(*endpoints))

    def _draw_planning_samples(self, painter: QPainter, snapshot: MazeSnapshot) -> None:
        """Draw a dot for each planning update of the last step, offset toward its action."""
        if not (snapshot.last_step and len(snapshot.last_step.planned)):
            return
        samples = snapshot.last_step.planned
        colors = theme.get_theme()
        radius = min(5, max(2, self.scale / 10))
        positions = samples[:, :2] + 0.36 * np.array(DIRECTION_OFFSETS)[samples[:, 2]]
        xs, ys = self._compute_centers(positions[:, 0], positions[:, 1])
        visible_indices = np.flatnonzero(
            (xs >= 0) & (xs <= self.width()) & (ys >= 0) & (ys <= self.height())
        )
        # Overlapping dots are drawn once.
        bin_indices = xs[visible_indices] // radius * self.height() + ys[visible_indices] // radius
        visible_indices = visible_indices[np.unique(bin_indices, return_index=True)[1]]
        dot = _draw_dot, colors.series["orange"], colors.card
        sprites.draw_sprites(
            painter, self, dot, xs[visible_indices], ys[visible_indices], 2 * radius
        )

    def _draw_goals(
        self, painter: QPainter, snapshot: MazeSnapshot, goals: NDArray[np.intp]
    ) -> None:
        """Draw `goals` as 8-pixel markers, so that one cell among a million is still visible."""
        painter.setPen(QPen(QColor(theme.get_theme().text), 1))
        painter.setBrush(QColor(theme.get_theme().goal))
        for goal in goals if len(goals) <= MAX_GOAL_MARKER_COUNT else ():
            corner = self.to_pixel(*snapshot.plan.get_cell(goal)) - QPointF(4, 4)
            painter.drawRect(QRectF(corner, QSizeF(8, 8)))

    def _draw_arrows_and_values(
        self, painter: QPainter, snapshot: MazeSnapshot, cells: NDArray[np.intp], values: Floats
    ) -> None:
        """Draw arrows for the best actions and, if the cells are large enough, the values."""
        colors = theme.get_theme()
        rows, columns = np.divmod(cells, snapshot.plan.tiles.shape[1])
        is_decision_state = snapshot.solution.transitions.is_decision_state[cells]
        tiles = get_display_tiles(snapshot.plan)[cells]
        is_floor = is_decision_state & (tiles == Tile.FLOOR)
        xs, ys = self._compute_centers(rows, columns)
        is_best = snapshot.find_best_actions(self.layer, cells) & is_floor[..., np.newaxis]
        is_best &= ~is_best.all(axis=-1, keepdims=True) | (self.layer != "Planned")  # all four tie
        has_numbers = self.scale >= (
            MIN_V_TEXT_CELL_PIXELS if self.shows_state_values else MIN_Q_TEXT_CELL_PIXELS
        )
        at_edges = self.shows_state_values and has_numbers  # all tied arrows fit at the edges
        arrow_size = min(self.scale * (0.55 if at_edges else 1), 60)
        arrow_offset = 0.37 * self.scale if at_edges else 0
        for direction, (row_offset, column_offset) in enumerate(DIRECTION_OFFSETS):
            has_arrow = is_best[..., direction] & (
                at_edges | (is_best.argmax(axis=-1) == direction)
            )
            positions = (
                xs[has_arrow] + arrow_offset * column_offset,
                ys[has_arrow] + arrow_offset * row_offset,
            )
            sprites.draw_sprites(
                painter, self, (_draw_arrow, colors.text, direction), *positions, arrow_size
            )

        font = QFont(self.font())
        font.setPixelSize(
            int(min(max(9, self.scale / 7), 22) if at_edges else max(10, self.scale / 9.5))
        )
        painter.setFont(font)
        painter.setPen(QColor(colors.text))
        shows_zero = (tiles != Tile.WALL) & (
            self.scale >= MIN_BADGE_CELL_PIXELS
        )  # their value is 0
        has_text = (
            is_decision_state | shows_zero if self.shows_state_values else is_floor
        ) & has_numbers
        format_value = (
            self._choose_state_value_format(painter)
            if self.shows_state_values
            else format_cell_value
        )
        for x, y, cell_values in zip(xs[has_text], ys[has_text], values[has_text], strict=True):
            self._draw_numbers(painter, QPointF(x, y), cell_values, format_value)

    def _choose_state_value_format(self, painter: QPainter) -> Callable[[float], str]:
        """Return a formatter with the most decimals that fit between the arrows in every cell."""
        if self._color_scale.is_log:
            return format_cell_value
        available_width = self.scale * (0.6 if self.scale > 2 * MIN_V_TEXT_CELL_PIXELS else 0.9)
        widest_value = -self._color_scale.high if -1 in self._signs else self._color_scale.high
        measure_text = painter.fontMetrics().horizontalAdvance
        decimals = next(
            (
                count
                for count in (3, 2, 1)
                if measure_text(format_fixed(widest_value - 0.001, count)) < available_width
            ),
            0,
        )
        return lambda value: format_fixed(value, decimals)

    def _draw_numbers(
        self,
        painter: QPainter,
        center: QPointF,
        values: Floats,
        format_value: Callable[[float], str],
    ) -> None:
        def draw_label(text: str, column_offset: float, row_offset: float) -> None:
            """Draw `text` on a translucent background, for contrast with cells and path."""
            text_rect = QRectF(0, 0, metrics.horizontalAdvance(text) + 2, metrics.height() - 1)
            max_offset = (QSizeF(self.scale - 4, self.scale - 4) - text_rect.size()) / 2
            text_rect.moveCenter(
                center
                + QPointF(column_offset * max_offset.width(), row_offset * max_offset.height())
            )
            painter.fillRect(text_rect, background)
            painter.drawText(text_rect, ALIGN_CENTER, text)

        metrics = painter.fontMetrics()
        background = QColor(theme.get_theme().card)
        background.setAlphaF(0.7)
        if self.layer == "Visits":
            draw_label(f"{values.max():,.0f}", 0, -1)
            return
        if self.shows_state_values:
            draw_label(format_value(float(values.max())), 0, 0)
            return
        for (row_offset, column_offset), value in zip(
            DIRECTION_OFFSETS, values.tolist(), strict=True
        ):
            if math.isfinite(value):  # east is raised and west lowered, so they never collide
                draw_label(format_value(value), column_offset, row_offset - 0.45 * column_offset)

    def _get_cell_rect(self, center: QPointF) -> QRectF:
        return QRectF(center - QPointF(self.scale, self.scale) / 2, QSizeF(self.scale, self.scale))

    def _draw_agent(self, painter: QPainter, snapshot: MazeSnapshot) -> None:
        colors = theme.get_theme()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(colors.accent), 2))
        start = self._get_cell_rect(self.to_pixel(*snapshot.plan.start))
        painter.drawRect(
            start.adjusted(1, 1, -1, -1) if self.scale > 8 else start.adjusted(-3, -3, 3, 3)
        )
        if self.selected_cell:
            painter.setPen(QPen(QColor(colors.text), 2, Qt.PenStyle.DotLine))
            painter.drawRect(self._get_cell_rect(self.to_pixel(*self.selected_cell)))
        if self.layer == "Planned":
            return
        radius = min(11, max(5, self.scale * 0.36))
        row, column = self.animated_cell or snapshot.position
        has_centered_value = self.shows_state_values and self.scale >= 2 * MIN_V_TEXT_CELL_PIXELS
        offset = 0.28 if has_centered_value else 0  # keeps the value visible
        center = self.to_pixel(row + offset, column + offset)
        # Concentric black and white circles differ from every tile, even with color blindness.
        painter.setPen(QPen(QColor("black"), radius / 4))
        for color, fraction in (("white", 1), ("black", 0.35)):
            painter.setBrush(QColor(color))
            painter.drawEllipse(center, radius * fraction, radius * fraction)

    def get_tooltip_text(self, x: float, y: float) -> str:
        snapshot = self.snapshot
        cell = self.find_cell(QPointF(x, y))
        if not (snapshot and cell):
            return ""
        tile = Tile(snapshot.plan.tiles[cell])
        cell_index = snapshot.plan.get_cell_index(cell)
        transitions = snapshot.solution.transitions
        description = "start" if cell == snapshot.plan.start else tile.name.lower()
        symbol, reward = get_symbol_and_reward(snapshot, cell)
        if snapshot.plan.marks[cell]:
            custom_cell = snapshot.plan.cells.get(symbol, CustomCell())
            description = symbol
            if custom_cell.ends:
                description += ", an exit"
            if custom_cell.jump:
                description += f", jumps to {custom_cell.jump}"
        lines = [f"Row {cell[0]}, column {cell[1]}: {description}"]
        if reward is not None:
            lines.append(f"Pays {format_exact(reward)} on {snapshot.params.pays}")
        if transitions.is_decision_state[cell_index] and snapshot.planner:
            lines.append(
                f"V = {format_exact(snapshot.planner.values[cell_index])}. Click for its backup."
            )
        elif transitions.is_decision_state[cell_index]:
            lines[0] += f", {snapshot.visits[cell_index]:,} visits"
            q_values = snapshot.q_table[cell_index]
            optimal_q_values = snapshot.solution.optimum.q_values[cell_index]
            for action in np.flatnonzero(unpack_action_masks(transitions.action_mask[cell_index])):
                line = f"{DIRECTIONS[action]}: {format_exact(q_values[action])}"
                if not snapshot.solution.is_placeholder:
                    line += f" (optimal {format_rounded(optimal_q_values[action], 4)})"
                lines.append(line)
        return "\n".join(lines)
