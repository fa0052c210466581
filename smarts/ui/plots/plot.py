"""A live line plot with a legend and annotations."""

import html
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QPainter, QPen
from PySide6.QtWidgets import QFrame, QGraphicsItem, QGraphicsPathItem, QToolTip, QWidget

from smarts._jit import Floats, Integers
from smarts.ui.widgets import text_size, theme
from smarts.ui.widgets.basic import (
    create_rich_label,
    format_tooltip,
    make_shrinkable,
    set_export_properties,
)
from smarts.ui.widgets.layout import create_column
from smarts.ui.widgets.number_format import format_compact, format_rounded, round_up
from smarts.ui.widgets.text_size import scale_with_text

import pyqtgraph as pg  # isort: skip (after PySide6, or it would pick PyQt)

SYMBOLS = "●▲■◆▼★✚✖"
DASHES = {"╌": Qt.PenStyle.DashLine, "┈": Qt.PenStyle.DotLine}  # keyed by legend glyph
EXPORT_SIZE = QSize(640, 360)  # the on-screen size is too small for a document
FINE_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


type TickLevels = list[list[tuple[float, str]]]  # pyqtgraph's format: (value, label) by level


class PlotLine(NamedTuple):
    name: str  # empty to leave it out of the legend
    x: Floats | Integers
    y: Floats
    color: str
    width: float = 1.8
    is_faint: bool = False
    margin: Floats | None = None  # shades a band this far above and below
    symbol: str = ""  # drawn along the line, so that color is not its only distinction
    dashes: str = ""  # one of DASHES


class Chart(NamedTuple):
    lines: Sequence[PlotLine]
    annotations: Sequence[tuple[int, str]] = ()  # (step, description)
    x_label: str = "step"
    min_y_limit: float = 0.0  # the y axis extends at least to this value
    right_axis_limit: float = 0.0  # if nonzero, the right axis's value at `min_y_limit`
    y_range: tuple[float, float] | None = None  # None fits the y axis to all lines


def compute_ticks(
    low: float, high: float, max_count: int, format_tick: Callable[[float], str] = format_compact
) -> TickLevels:
    spacing = round_up((high - low) / max_count)
    values = np.arange(np.ceil(low / spacing - 1e-9), np.floor(high / spacing + 1e-9) + 1) * spacing
    values = values if len(values) > 1 else np.unique([low, 0, high])
    return [[(value, format_tick(value + 0.0)) for value in values]]


class _SymbolLayer(QGraphicsItem):
    """Draws a few symbols on each line, staggered so that coinciding lines remain visible."""

    def __init__(self, view_box: pg.ViewBox) -> None:
        super().__init__(view_box)
        self._view_box = view_box
        self._font = QFont()
        self._lines: Sequence[PlotLine] = ()
        self.setZValue(1)

    def show_lines(self, lines: Sequence[PlotLine], font: QFont) -> None:
        if lines or self._lines:
            self.prepareGeometryChange()
            self._lines = lines
            self._font = QFont(font)
            self._font.setPointSizeF(
                font.pointSizeF() * (1 if self._view_box.height() > 120 else 0.75)
            )
            self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self._view_box.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self._font)
        symbol_count = max(2, int(self._view_box.width() // max(70, 24 * len(self._lines))))
        for line_index, line in enumerate(self._lines):
            painter.setPen(_compute_line_color(line))
            fractions = (
                np.arange(symbol_count) + (line_index + 0.5) / len(self._lines)
            ) / symbol_count
            for point_index in np.unique((fractions * len(line.x)).astype(int))[
                : len(line.x)
            ].tolist():
                if np.isfinite(line.y[point_index]):
                    point = self._view_box.mapFromView(
                        QPointF(line.x[point_index], line.y[point_index])
                    )
                    draw_symbol(painter, point, line.symbol)


def draw_symbol(painter: QPainter, center: QPointF, symbol: str) -> None:
    painter.drawText(
        center - QRectF(painter.fontMetrics().tightBoundingRect(symbol)).center(), symbol
    )


class Plot(QFrame):
    """A card with a heading, a legend and a plot.

    Graphics items are reused: freeing them can crash.
    """

    def __init__(self, heading: QWidget, name: str) -> None:
        super().__init__()
        self.setObjectName("card")
        set_export_properties(self, minimumSize=EXPORT_SIZE)
        self.chart = Chart([])
        self.legend = make_shrinkable(create_rich_label())
        self.legend.setIndent(4)
        self.legend.setMinimumHeight(self.fontMetrics().lineSpacing())
        scale_with_text(self.legend)
        self.view = pg.PlotWidget(enableMenu=False)
        self.view.setAccessibleName(name)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setMinimumSize(130, 64)
        self.view.viewport().installEventFilter(self)
        self._item = self.view.getPlotItem()
        self._item.setMouseEnabled(False, False)
        self._item.hideButtons()
        self._item.disableAutoRange()
        self._curves: list[pg.PlotCurveItem] = []
        self._bands: list[QGraphicsPathItem] = []
        self._annotation_lines = pg.PlotCurveItem(connect="pairs")
        self._item.addItem(self._annotation_lines)
        self._symbols = _SymbolLayer(self._item.getViewBox())
        self._annotation_label = pg.TextItem()
        self._annotation_label.setZValue(1)
        self._item.addItem(self._annotation_label, ignoreBounds=True)
        self._axes: object = None
        self._pen_scale: float | None = None
        self._style: tuple[theme.Theme, QFont] | None = None
        self._apply_style()
        self.setLayout(create_column(heading, self.legend, (self.view, 1), margin=5, spacing=0))

    def scale_pens(self, scale: float | None) -> None:
        """Set the pens' device pixels per point: `scale` for an image, None for the screen."""
        self._pen_scale = scale
        self.show_chart(self.chart)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        if self._style != (theme.get_theme(), self.font()):
            self._apply_style()
        while len(self._curves) < len(chart.lines):
            self._curves.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self._curves[-1].setSegmentedLineMode("on")  # much faster for wide pens
            self._item.addItem(self._curves[-1], ignoreBounds=True)
        for index, curve in enumerate(self._curves):
            curve.setVisible(index < len(chart.lines))
        scale = self._pen_scale or self.devicePixelRatioF()
        low, high = self._fit_axes(chart)
        y_limits = self._item.viewRange()[1]  # SVG does not clip, so the data must be
        lines = [
            line._replace(y=_clip_line(line.y, *y_limits)) if chart.y_range else line
            for line in chart.lines
        ]
        for curve, line in zip(self._curves, lines, strict=False):
            pen = pg.mkPen(
                _compute_line_color(line), width=line.width * scale, style=DASHES.get(line.dashes)
            )
            curve.setData(line.x.astype(float), line.y, pen=pen)
        self._show_bands([line for line in chart.lines if line.margin is not None], y_limits)
        self._symbols.show_lines([line for line in lines if line.symbol], self.font())
        steps = np.array([step for step, _ in chart.annotations], float)
        self._annotation_lines.setData(
            np.repeat(steps, 2), np.tile([low, high], len(steps)), connect="pairs"
        )
        self._label_last_annotation(chart, high)
        named_lines = [line for line in chart.lines if line.name]
        self.legend.setText(format_legend(sorted(named_lines, key=lambda line: line.width <= 1)))

    def _show_bands(self, lines: Sequence[PlotLine], y_limits: Sequence[float]) -> None:
        while len(self._bands) < len(lines):
            band = QGraphicsPathItem()
            self._bands.append(band)
            band.setPen(QPen(Qt.PenStyle.NoPen))
            self._item.getViewBox().addItem(band, ignoreBounds=True)
        for index, band in enumerate(self._bands):
            band.setVisible(index < len(lines))  # an empty path is invalid in SVG
        for band, line in zip(self._bands, lines, strict=False):
            low, high = np.clip(_compute_band_edges(line), y_limits[0], y_limits[1])
            outline = np.append(line.x, line.x[::-1]), np.append(high, low[::-1])
            band.setPath(pg.arrayToQPath(*outline))
            band.setBrush(QColor(line.color))
            band.setOpacity(0.18)

    def _label_last_annotation(self, chart: Chart, high: float) -> None:
        """Label the last annotation of `chart`. The tooltip describes the others."""
        step, text = chart.annotations[-1] if chart.annotations else (0, "")
        fraction = step / self._item.viewRange()[0][1]
        metrics = self.fontMetrics()
        available_width = int(self._item.getViewBox().width()) - 8
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, available_width)
        fits_beside = metrics.horizontalAdvance(text) < available_width * max(
            fraction, 1 - fraction
        )
        self._annotation_label.setText(text)
        self._annotation_label.setAnchor((float(fraction > 0.5) if fits_beside else fraction, 0.85))
        self._annotation_label.setPos(step, high)

    def _fit_axes(self, chart: Chart) -> tuple[float, float]:
        """Fit the axes to `chart`, and return the y limits. Rounding them makes redraws rare."""
        edges = (
            [chart.y_range]
            if chart.y_range
            else [edge for line in chart.lines for edge in _compute_band_edges(line)]
        )
        values = np.concatenate([[0.0, chart.min_y_limit], *edges])
        low = -round_up(float(np.nanmax(-values)), FINE_STEPS)
        high = round_up(float(np.nanmax(values)), FINE_STEPS)
        if not (high or low):
            high = 1.0
        x_max = round_up(
            max([10, *(line.x[-1] for line in chart.lines if len(line.x))]), FINE_STEPS
        )
        size = self.view.size() / text_size.get_text_scale()
        tick_counts = max(2, size.width() // 70), max(3, size.height() // 32)
        line_height = self.fontMetrics().height()
        plot_height = max(line_height, self.view.height() - 3 * line_height)
        headroom = line_height / plot_height if chart.annotations else 0.0
        axes = (low, high, x_max, tick_counts, headroom, chart.right_axis_limit, chart.x_label)
        if axes != self._axes:
            self._axes = axes
            margin = (high - low) * 0.02
            top = high + margin + (high - low) * headroom  # the annotation label is above the lines
            self._item.setRange(xRange=(0, x_max), yRange=(low - margin, top), padding=0)
            ticks = compute_ticks(
                0, x_max, tick_counts[0], lambda x: format_compact(x) if x else f"{chart.x_label} 0"
            )
            self._item.getAxis("bottom").setTicks(ticks)
            overhang = self.fontMetrics().horizontalAdvance(f"{chart.x_label} 0") // 2
            self._set_vertical_axis(
                "left", compute_ticks(low, high, tick_counts[1]), min_width=max(26, overhang)
            )
            self._item.showAxis("right", bool(chart.right_axis_limit))
            if chart.right_axis_limit:
                right_ticks = [
                    (0.0, "0"),
                    (chart.min_y_limit, format_compact(chart.right_axis_limit)),
                ]
                self._set_vertical_axis("right", [right_ticks])
        return low, high

    def _set_vertical_axis(self, side: str, ticks: TickLevels, min_width: int = 0) -> None:
        label_width = max(self.fontMetrics().horizontalAdvance(text) for _, text in ticks[0])
        self._item.getAxis(side).setTicks(ticks)
        self._item.getAxis(side).setWidth(max(label_width + 4, min_width))

    def _apply_style(self) -> None:
        colors = theme.get_theme()
        self._style = (colors, self.font())
        self._axes = None
        self.view.setBackground(colors.card)
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.88)
        for side in ("left", "bottom", "right"):
            axis = self._item.getAxis(side)
            axis.setPen(colors.border)
            axis.setTextPen(colors.muted)
            axis.setStyle(tickFont=font, tickLength=-3, tickTextOffset=3, hideOverlappingLabels=30)
        self._item.getAxis("bottom").setHeight(QFontMetrics(font).height() + 4)
        self._item.setContentsMargins(
            0, 7 * text_size.get_text_scale(), 14 * text_size.get_text_scale(), 0
        )
        pen = QPen(QColor(colors.warning), 0, Qt.PenStyle.DashLine)
        self._annotation_lines.setPen(pen)
        self._annotation_label.setColor(colors.warning)
        self._annotation_label.setFont(font)

    def get_tooltip_text(self, x: float) -> str:
        """Describe the annotations and the line values near the pixel column `x`."""
        view_box = self._item.getViewBox()
        step = view_box.mapSceneToView(QPointF(x, 0)).x()
        tolerance = view_box.mapSceneToView(QPointF(x + 6, 0)).x() - step
        entries = [
            f"Step {annotation_step:,}: {description}"
            for annotation_step, description in self.chart.annotations
            if abs(annotation_step - step) <= tolerance
        ]
        for line in self.chart.lines:
            if line.name and len(line.x):
                nearest_index = int(np.abs(line.x - step).argmin())
                value = self.get_axis_value(line, nearest_index)
                if np.isfinite(value):
                    x_text = f"{self.chart.x_label} {line.x[nearest_index]:,.0f}"
                    entries.append(f"{line.name}: {format_rounded(value)} at {x_text}")
        return "\n".join(entries[-12:])

    def get_axis_value(self, line: PlotLine, index: int) -> float:
        """Return `line.y[index]` in the units of its axis.

        Only the last line uses the right axis.
        """
        uses_right_axis = self.chart.right_axis_limit and line is self.chart.lines[-1]
        return float(line.y[index]) * (
            self.chart.right_axis_limit / self.chart.min_y_limit if uses_right_axis else 1
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            help_event = cast(QHelpEvent, event)
            text = self.get_tooltip_text(help_event.pos().x())
            QToolTip.showText(help_event.globalPos(), format_tooltip(text), self)
            return True
        if event.type() == QEvent.Type.Resize and self._style:
            self._fit_axes(self.chart)
        return False


def _compute_band_edges(line: PlotLine) -> tuple[Floats, Floats]:
    return (line.y, line.y) if line.margin is None else (line.y - line.margin, line.y + line.margin)


def _clip_line(y: Floats, low: float, high: float) -> Floats:
    """Clip `y` to [`low`, `high`], with NaN for points outside that have no neighbor inside."""
    is_inside = np.pad((low <= y) & (y <= high), 1)
    return np.where(is_inside[:-2] | is_inside[1:-1] | is_inside[2:], np.clip(y, low, high), np.nan)


def format_legend(lines: Sequence[PlotLine]) -> str:
    return " ".join(map(_format_legend_entry, lines))


def _format_legend_entry(line: PlotLine) -> str:
    name = html.escape(line.name).replace(" ", "&nbsp;" if len(line.name) <= 30 else " ")
    name = name.replace("-", "-&#8288;")  # a word joiner, so that no line ends at a hyphen
    glyph = line.symbol or line.dashes or ("━" if line.width > 1 else "─")
    return f"<font color='{_compute_line_color(line).name()}'>{glyph}</font>&nbsp;{name}&nbsp;"


def _compute_line_color(line: PlotLine) -> QColor:
    """Return the line's color, blended with the background if faint: translucent pens are slow."""
    foreground = QColor(line.color).getRgbF()
    background = QColor(theme.get_theme().card).getRgbF()
    opacity = 0.5 if line.is_faint else 1.0
    return QColor.fromRgbF(*(opacity * np.array(foreground) + (1 - opacity) * np.array(background)))
