"""A color scale for values that span many orders of magnitude, and its color bar."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QSizePolicy

from smarts._jit import Floats
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, Canvas, set_accessibility
from smarts.ui.widgets.number_format import format_cell_value, round_up

LEVEL_COUNT = 100  # on each side of zero
MIN_INTENSITY = 0.14  # keeps every nonzero value visible
ZERO = LEVEL_COUNT
HOLE_COLOR = "#000000"
WALL, GAP, GOAL, HOLE, CLIFF, PATH = range(2 * LEVEL_COUNT + 1, 2 * LEVEL_COUNT + 7)


def find_signs(values: Floats) -> tuple[int, ...]:
    """Return those of -1 and 1 that occur as the sign of an element of `values`."""
    signs = []
    if values.min(initial=0) < 0:
        signs.append(-1)
    if values.max(initial=0) > 0:
        signs.append(1)
    return tuple(signs)


class ColorScale(NamedTuple):
    """A linear or logarithmic scale of absolute values, from `low` to `high`."""

    low: float
    high: float
    is_log: bool = True

    @classmethod
    def from_values(cls, values: Floats) -> ColorScale:
        """Fit a scale to `values`: logarithmic only if a linear one would show many as 0."""
        magnitudes = np.abs(values[values != 0])
        if not len(magnitudes):
            return cls(0.0, 1.0, False)
        low, high = float(magnitudes.min()), max(float(magnitudes.max()), 1e-303)
        if np.count_nonzero(magnitudes < high / 50) > len(magnitudes) / 3 and low < high / 1000:
            return cls(max(low / 2, 1e-305), high)
        has_one_sign = values.min() >= 0 or values.max() <= 0
        return cls(low if has_one_sign and low < high else 0.0, high, False)

    def expand_to_include(self, values: Floats) -> ColorScale:
        """Extend a linear scale to cover `values`, in rounded steps to avoid flicker."""
        magnitudes = np.abs(values[values != 0])
        if self.is_log or not len(magnitudes):
            return self
        high = (
            self.high if magnitudes.max() < 1.2 * self.high else round_up(float(magnitudes.max()))
        )
        return ColorScale(self.low if magnitudes.min() > 0.9 * self.low else 0.0, high, False)

    def to_palette_indices(self, values: Floats) -> NDArray[np.uint8]:
        """Map `values` to indices into the result of `build_palette`."""
        magnitudes = np.clip(np.abs(values), self.low, self.high)
        low = self.low
        high = self.high
        if self.is_log:
            magnitudes = np.log(magnitudes)
            low = math.log(low)
            high = math.log(high)
        levels = np.floor(1 + (magnitudes - low) / (high - low) * (LEVEL_COUNT - 1) + 1e-9)
        return np.asarray(ZERO + np.copysign(levels, values) * (values != 0)).astype(np.uint8)


@lru_cache(maxsize=2)
def build_palette(colors: theme.Theme) -> list[int]:
    """Return RGB colors: purple below zero and green above, which is safe for color blindness."""

    def build_gradient(color: str) -> list[int]:
        start = np.array(QColor(colors.ground).getRgbF())
        end = np.array(QColor(color).getRgbF())
        fractions = np.linspace(MIN_INTENSITY, 0.85, LEVEL_COUNT)
        return [
            QColor.fromRgbF(*(start + (end - start) * fraction)).rgb() for fraction in fractions
        ]

    tile_colors = colors.wall, colors.grid, colors.goal, HOLE_COLOR, colors.negative, colors.accent
    negative_colors = build_gradient(colors.series["purple"])[::-1]
    positive_colors = build_gradient(colors.positive)
    return [
        *negative_colors,
        QColor(colors.ground).rgb(),
        *positive_colors,
        *(QColor(name).rgb() for name in tile_colors),
    ]


def create_image(palette_indices: NDArray[np.uint8]) -> QImage:
    palette_indices = np.ascontiguousarray(palette_indices)
    height, width = palette_indices.shape
    image = QImage(palette_indices.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(build_palette(theme.get_theme()))
    return image.convertToFormat(QImage.Format.Format_RGB32)


class ColorBar(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._scale = ColorScale(0.1, 1)
        self._signs: tuple[int, ...] = (1,)
        self.setMinimumWidth(150)
        self.setMaximumWidth(300)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        set_accessibility(
            self, "Colour scale", "On a log scale, each step in colour is a constant factor."
        )

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), self.fontMetrics().height() + 8)

    def show_scale(self, scale: ColorScale, signs: tuple[int, ...]) -> None:
        if (scale, signs) != (self._scale, self._signs):
            self._scale = scale
            self._signs = signs
            self.update()

    def _format_labels(self) -> tuple[str, str, str]:
        """Return the left, middle and right labels."""
        low, high, is_log = self._scale
        if not is_log:
            left_value = -high if -1 in self._signs else low
            right_value = high if 1 in self._signs else -low
            middle = "0" if len(self._signs) > 1 else ""
            return format_cell_value(left_value), middle, format_cell_value(right_value)
        if self._signs == (1,):
            return f"≤ {format_cell_value(2 * low)}", "log", format_cell_value(high)
        if self._signs == (-1,):
            return format_cell_value(-high), "log", f"≥ {format_cell_value(-2 * low)}"
        return format_cell_value(-high), "0 (log)", format_cell_value(high)

    def draw_content(self, painter: QPainter) -> None:
        line_height = self.fontMetrics().height()
        first_index = ZERO - LEVEL_COUNT if -1 in self._signs else ZERO
        last_index = ZERO + LEVEL_COUNT if 1 in self._signs else ZERO
        gradient = create_image(np.arange(first_index, last_index + 1, dtype=np.uint8)[np.newaxis])
        painter.drawImage(QRectF(0, line_height, self.width(), 7), gradient)

        left, middle, right = self._format_labels()
        measure_text = self.fontMetrics().horizontalAdvance
        left_width = measure_text(left)
        right_width = measure_text(right)
        long_middle = middle.replace("log", "log scale")
        if 2 * max(left_width, right_width) + measure_text(long_middle) + 8 < self.width():
            middle = long_middle
        painter.setPen(QColor(theme.get_theme().muted))
        label_rect = QRectF(0, 0, self.width(), line_height)
        inner_rect = label_rect.adjusted(left_width, 0, -right_width, 0)
        painter.drawText(label_rect, ALIGN_LEFT, left)
        painter.drawText(label_rect if len(self._signs) > 1 else inner_rect, ALIGN_CENTER, middle)
        painter.drawText(label_rect, ALIGN_RIGHT, right)
