"""A heat map of outcomes against two parameters."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QLinearGradient, QMouseEvent, QPainter

from smarts.ui.experiments.axes import Axis, OutcomeCanvas
from smarts.ui.experiments.snapshot import ResultsSnapshot
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT
from smarts.ui.widgets.number_format import format_rounded

COLOR_BAR_WIDTH_PIXELS = 60


class HeatMap(OutcomeCanvas):
    """One group's outcomes by the first two varied parameters, averaged over any others."""

    setting_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__("Heat map")
        self.group_index = 0

    def _compute_cells(
        self, snapshot: ResultsSnapshot
    ) -> tuple[Axis, Axis, np.ndarray, np.ndarray]:
        """Return both axes, and the setting indices and means indexed by [column, row].

        A mean is NaN until each of its settings has a finished run.
        """
        x_axis = Axis.from_snapshot(snapshot, 0)
        y_axis = Axis.from_snapshot(snapshot, 1)
        shape = (len(x_axis.labels), len(y_axis.labels), -1)
        group = min(self.group_index, len(snapshot.groups) - 1)
        runs, mean, _ = (statistic[:, group].reshape(shape) for statistic in snapshot.outcome)
        means = np.where(runs.all(axis=-1), mean.mean(axis=-1), np.nan)
        return x_axis, y_axis, np.arange(runs.size).reshape(shape), means

    def _get_cell_rect(self, area: QRectF, shape: tuple[int, ...], column: int, row: int) -> QRectF:
        width, height = area.width() / shape[0], area.height() / shape[1]
        return QRectF(
            area.left() + column * width, area.bottom() - (row + 1) * height, width, height
        )

    def draw_content(self, painter: QPainter) -> None:
        snapshot = self.snapshot
        if not snapshot:
            return
        x_axis, y_axis, settings, means = self._compute_cells(snapshot)
        colors = theme.get_theme()
        area = self.compute_plot_area(y_axis.labels)
        finite_means = means[np.isfinite(means)]
        low, high = (finite_means.min(), finite_means.max()) if len(finite_means) else (0, 0)
        low_color = np.array(QColor(colors.window).getRgbF())
        high_color = np.array(QColor(colors.accent).getRgbF())
        for (column, row), mean in np.ndenumerate(means):
            if np.isfinite(mean):
                fraction = (mean - low) / ((high - low) or 1)
                cell_rect = self._get_cell_rect(area, means.shape, column, row)
                painter.fillRect(
                    cell_rect.adjusted(0, 0, -1, -1),
                    QColor.fromRgbF(*(low_color + (high_color - low_color) * fraction)),
                )
                text = format_rounded(float(f"{mean:.3g}")) + self._get_death_marker(
                    snapshot, settings[column, row]
                )
                if (
                    cell_rect.height() > self.fontMetrics().height()
                    and cell_rect.width() > self.fontMetrics().horizontalAdvance(text)
                ):
                    painter.setPen(QColor(colors.on_accent if fraction > 0.6 else colors.text))
                    painter.drawText(cell_rect, ALIGN_CENTER, text)
        self.draw_bottom_axis(painter, area, x_axis)
        stride = 1 + int(self.fontMetrics().height() * len(y_axis.labels) / area.height())
        for row in range(0, len(y_axis.labels), stride):
            y = self._get_cell_rect(area, means.shape, 0, row).center().y()
            painter.drawText(
                QRectF(0, y - 10, area.left() - 4, 20), ALIGN_RIGHT, y_axis.labels[row]
            )
        header_rect = QRectF(2, 0, area.right() - 2, area.top() - 4)
        title = y_axis.title
        if len(snapshot.experiment.vary) > 2:
            title += " (mean over the rest)"
        metrics = self.fontMetrics()
        title_width = (
            header_rect.width()
            - COLOR_BAR_WIDTH_PIXELS
            - metrics.horizontalAdvance(format_rounded(low) + format_rounded(high))
            - 16
        )
        painter.drawText(
            header_rect,
            ALIGN_LEFT,
            metrics.elidedText(title, Qt.TextElideMode.ElideRight, int(title_width)),
        )
        self._draw_color_bar(painter, header_rect, low, high)

    def _draw_color_bar(self, painter: QPainter, rect: QRectF, low: float, high: float) -> None:
        right = rect.right() - self.fontMetrics().horizontalAdvance(format_rounded(high)) - 4
        bar = QRectF(
            right - COLOR_BAR_WIDTH_PIXELS, rect.center().y() - 4, COLOR_BAR_WIDTH_PIXELS, 8
        )
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        gradient.setColorAt(0, QColor(theme.get_theme().window))
        gradient.setColorAt(1, QColor(theme.get_theme().accent))
        painter.fillRect(bar, gradient)
        painter.drawText(rect, ALIGN_RIGHT, format_rounded(high))
        painter.drawText(
            rect.adjusted(0, 0, bar.left() - rect.right() - 4, 0), ALIGN_RIGHT, format_rounded(low)
        )

    def _get_death_marker(self, snapshot: ResultsSnapshot, settings: np.ndarray) -> str:
        return max(
            snapshot.get_death_marker(
                setting_index, min(self.group_index, len(snapshot.groups) - 1)
            )
            for setting_index in settings
        )

    def _find_cell(self, x: float, y: float) -> tuple[int, float] | None:
        if not self.snapshot:
            return None
        _, y_axis, settings, means = self._compute_cells(self.snapshot)
        area = self.compute_plot_area(y_axis.labels)
        column = int((x - area.left()) // (area.width() / means.shape[0]))
        row = int((area.bottom() - y) // (area.height() / means.shape[1]))
        is_inside = column in range(means.shape[0]) and row in range(means.shape[1])
        return (int(settings[column, row, 0]), means[column, row]) if is_inside else None

    def get_tooltip_text(self, x: float, y: float) -> str:
        cell = self._find_cell(x, y)
        if not (self.snapshot and cell):
            return ""
        setting_index, mean = cell
        if not np.isfinite(mean):
            return ""
        experiment = self.snapshot.experiment
        setting_text = experiment.format_setting(setting_index, list(experiment.vary)[:2])
        return f"{format_rounded(mean)} with {setting_text}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._find_cell(event.position().x(), event.position().y()):
            self.setting_selected.emit(cell[0])
