"""A grid of symbols, colored by the meanings that the user has assigned."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen

from smarts.simulation.base import Cell
from smarts.tasks.maze.parsers.grid import SymbolGrid, find_true_cells, format_cell_position
from smarts.tasks.maze.parsers.import_options import ImportOptions
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, Canvas

MAX_CELL_PIXELS = 64
MIN_SYMBOL_CELL_PIXELS = 14


def _get_fill_colors() -> dict[str, str]:
    colors = theme.get_theme()
    return {
        "unassigned": colors.border,
        "wall": colors.wall,
        "floor": colors.ground,
        "start": colors.accent,
        "goal": colors.goal,
        "hole": "#000000",
        "cliff": colors.negative,
        "exit": colors.series["purple"],
    }


class SymbolGridView(Canvas):
    clicked = Signal(object)  # a cell

    def __init__(self, grid: SymbolGrid) -> None:
        super().__init__()
        self._grid = grid
        self._options = ImportOptions()
        self.setMinimumSize(260, 180)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_options(self, options: ImportOptions) -> None:
        self._options = options
        self.update()

    def _compute_geometry(self) -> tuple[QRectF, float]:
        """Return the rectangle of the maze and the size of a cell, in pixels."""
        height, width = self._grid.codes.shape
        cell_size = min((self.width() - 12) / width, (self.height() - 12) / height, MAX_CELL_PIXELS)
        cell_size = int(cell_size) if cell_size > 6 else cell_size
        left, top = (
            (self.width() - cell_size * width) // 2,
            (self.height() - cell_size * height) // 2,
        )
        return QRectF(left, top, cell_size * width, cell_size * height), cell_size

    def get_cell_rect(self, cell: Cell) -> QRectF:
        area, cell_size = self._compute_geometry()
        return QRectF(
            area.left() + cell[1] * cell_size,
            area.top() + cell[0] * cell_size,
            cell_size,
            cell_size,
        )

    def _find_cell(self, x: float, y: float) -> Cell | None:
        area, cell_size = self._compute_geometry()
        height, width = self._grid.codes.shape
        row, column = int((y - area.top()) // cell_size), int((x - area.left()) // cell_size)
        return (row, column) if 0 <= row < height and 0 <= column < width else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._find_cell(event.position().x(), event.position().y()):
            self.clicked.emit(cell)

    def get_tooltip_text(self, x: float, y: float) -> str:
        cell = self._find_cell(x, y)
        return format_cell_position(cell).capitalize() if cell else ""

    def _get_meanings(self) -> list[str]:
        """Return each symbol's meaning.

        A start or goal symbol is floor if a position overrides it.
        """
        overrides = {"start": self._options.start, "goal": self._options.goal}
        meanings = (self._options.legend.get(symbol, "unassigned") for symbol in self._grid.symbols)
        return ["floor" if overrides.get(meaning) else meaning for meaning in meanings]

    def draw_content(self, painter: QPainter) -> None:
        area, cell_size = self._compute_geometry()
        height, width = self._grid.codes.shape
        fill_colors = _get_fill_colors()
        meanings = self._get_meanings()
        palette = np.array([QColor(fill_colors[meaning]).rgb() for meaning in meanings], np.uint32)
        pixels = palette.take(self._grid.codes)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell_size < 2)
        painter.drawImage(area, QImage(pixels.data, width, height, QImage.Format.Format_RGB32))
        font = painter.font()
        font.setPixelSize(int(min(max(cell_size * 0.45, 10), 18)))
        painter.setFont(font)
        if cell_size >= MIN_SYMBOL_CELL_PIXELS:
            self._draw_symbols(painter, [fill_colors[meaning] for meaning in meanings])
        self._draw_walls(painter, area, cell_size)
        for name, cell in (("start", self._options.start), ("goal", self._options.goal)):
            if cell and cell[0] < height and cell[1] < width:
                radius = max(cell_size * 0.4, 7)
                center = self.get_cell_rect(cell).center()
                half_diagonal = QPointF(radius, radius)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(fill_colors[name]))
                marker_rect = QRectF(center - half_diagonal, center + half_diagonal)
                painter.drawEllipse(marker_rect)
                painter.setPen(_choose_text_color(fill_colors[name]))
                painter.drawText(marker_rect, ALIGN_CENTER, name[0].upper())

    def _draw_symbols(self, painter: QPainter, fill_colors: list[str]) -> None:
        for (row, column), code in np.ndenumerate(self._grid.codes):
            cell_rect = self.get_cell_rect((row, column))
            symbol = self._grid.symbols[code]
            painter.setPen(QColor(theme.get_theme().grid))
            painter.drawRect(cell_rect)
            does_fit = painter.fontMetrics().horizontalAdvance(symbol) < cell_rect.width()
            if does_fit and self._grid.source_format != "picture":
                painter.setPen(_choose_text_color(fill_colors[code]))
                painter.drawText(cell_rect, ALIGN_CENTER, symbol)

    def _draw_walls(self, painter: QPainter, area: QRectF, cell_size: float) -> None:
        thin_walls = self._grid.thin_walls
        colors = theme.get_theme()
        color, width = (colors.border, 1.0) if thin_walls is None else (colors.muted, cell_size / 9)
        painter.setPen(QPen(QColor(color), min(max(width, 1), 4)))
        painter.drawRect(area)
        if thin_walls is None or cell_size < 3:
            return
        for axis, (x, y) in enumerate(((0, cell_size), (cell_size, 0))):
            cells = find_true_cells(thin_walls[..., axis], thin_walls.size)
            corners = [self.get_cell_rect(cell).bottomRight() for cell in cells]
            painter.drawLines([QLineF(corner, corner - QPointF(x, y)) for corner in corners])


def _choose_text_color(fill_color: str) -> QColor:
    return QColor(theme.LIGHT.text if QColor(fill_color).lightnessF() > 0.55 else "#ffffff")
