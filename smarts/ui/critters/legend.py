"""The legend above the world: food rewards, day or night, and other optional rules."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent

from smarts.tasks.critters.cell_types import CELL_SPECS, NIGHT_CELL_SPECS, Texture
from smarts.tasks.critters.params import Params
from smarts.ui.critters import shapes
from smarts.ui.critters.scene import format_signed_reward, get_cell_sprites
from smarts.ui.widgets import sprites, theme
from smarts.ui.widgets.basic import ALIGN_LEFT, Canvas, set_accessibility

GAP = 5  # pixels


class LegendEntry(NamedTuple):
    parts: list[str | sprites.Sprite]
    description: str
    is_current: bool = False


def iter_legend_entries(
    params: Params, is_night: bool | None, has_berries: bool
) -> Iterator[LegendEntry]:
    colours = theme.get_theme()
    cell_sprites = get_cell_sprites()
    foods = [Texture.PLANT, Texture.BERRY] if has_berries else [Texture.PLANT]

    def describe_foods(at_night: bool) -> tuple[list[str | sprites.Sprite], str]:
        cell_specs = NIGHT_CELL_SPECS if at_night else CELL_SPECS
        rewards = {food: format_signed_reward(cell_specs[food].reward(params)) for food in foods}
        text = " and ".join(f"a {food.name.lower()} pays {rewards[food]}" for food in foods)
        return [part for food in foods for part in (cell_sprites[food], rewards[food])], text

    if params.day_length:
        for at_night, name, shape in (
            (False, "Day", shapes.draw_sun),
            (True, "Night", shapes.draw_moon),
        ):
            parts, text = describe_foods(at_night)
            is_current = is_night == at_night
            title = f"{name} (now)" if is_current else name
            description = f"{title}: {text}. Each lasts {params.day_length:,} steps."
            yield LegendEntry([(shape, colours.text), name, *parts], description, is_current)
    elif has_berries:
        parts, text = describe_foods(False)
        yield LegendEntry(parts, f"{text.capitalize()}.")
    if cost := params.rest_punishment:
        yield LegendEntry([f"Rest {format_signed_reward(-cost)}"], f"A rest costs {cost:,g}.")
    if not params.starvation:
        description = "Nobody starves. A critter at strength 0 lives on, and is drawn hollow."
        yield LegendEntry(
            [(shapes.draw_ring, colours.muted), "lives on at strength 0"], description
        )


class WorldLegend(Canvas):
    """Displays the legend entries, and is hidden if there are none."""

    def __init__(self) -> None:
        super().__init__()
        self._rules: tuple[Params, bool | None, bool] = Params(), None, False
        set_accessibility(self, "Legend of the world")
        self.hide()

    def show_rules(self, params: Params, is_night: bool | None, has_berries: bool) -> None:
        """Update the entries. `is_night` is None while days pass too quickly to be displayed."""
        if (params, is_night, has_berries) != self._rules:
            self._rules = params, is_night, has_berries
            descriptions = [entry.description for entry in iter_legend_entries(*self._rules)]
            self.setAccessibleDescription(" ".join(descriptions))
            self.setVisible(bool(descriptions))
            self._fit_height()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        self.setFixedHeight(
            int(max((rect.bottom() + 1 for rect, _ in self._iter_entry_rects()), default=0))
        )

    def _measure_part(self, part: str | sprites.Sprite) -> int:
        metrics = self.fontMetrics()
        return metrics.horizontalAdvance(part) + GAP if isinstance(part, str) else metrics.height()

    def _iter_entry_rects(self) -> Iterator[tuple[QRectF, LegendEntry]]:
        """Yield each entry with its rectangle, from left to right, wrapping at the right edge."""
        x = 2
        y = 1
        height = self.fontMetrics().height() + 5
        for entry in iter_legend_entries(*self._rules):
            width = GAP + sum(self._measure_part(part) + 1 for part in entry.parts)
            if x > 2 and x + width > self.width():
                x, y = 2, y + height + 1
            yield QRectF(x, y, width, height), entry
            x += width + GAP

    def draw_content(self, painter: QPainter) -> None:
        colours = theme.get_theme()
        for rect, entry in self._iter_entry_rects():
            if entry.is_current:
                painter.setPen(QPen(QColor(colours.accent), 1.5))
                painter.setBrush(QColor(colours.highlight))
                painter.drawRoundedRect(rect, 5, 5)
            painter.setPen(QColor(colours.text))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            x = rect.left() + GAP
            for part in entry.parts:
                width = self._measure_part(part)
                if isinstance(part, str):
                    painter.drawText(QRectF(x, rect.top(), width, rect.height()), ALIGN_LEFT, part)
                else:
                    centre = QPointF(x + width / 2 - 1, rect.center().y())
                    sprites.paint_sprite(painter, part, centre, 1.1 * width)
                x += width + 1

    def get_tooltip_text(self, x: float, y: float) -> str:
        return next(
            (entry.description for rect, entry in self._iter_entry_rects() if rect.contains(x, y)),
            "",
        )
