"""The base class and the parameter axes of the scatter plot and the heat map."""

from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from smarts.ui.experiments.snapshot import ResultsSnapshot
from smarts.ui.widgets import theme
from smarts.ui.widgets.basic import ALIGN_CENTER, Canvas, set_accessibility


class Axis(NamedTuple):
    title: str
    labels: list[str]

    @classmethod
    def from_snapshot(cls, snapshot: ResultsSnapshot, parameter_index: int) -> Axis:
        experiment = snapshot.experiment
        if parameter_index >= len(experiment.vary):
            return cls("", [""])
        name = list(experiment.vary)[parameter_index]
        labels = map(experiment.fields[name].describe_value, experiment.vary[name])
        return cls(experiment.format_full_title(name), list(labels))


class OutcomeCanvas(Canvas):
    """A plot whose axis values are evenly spaced, so that lists, ranges and names all fit."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.snapshot: ResultsSnapshot | None = None
        self.setMinimumSize(220, 160)
        self.setMouseTracking(True)
        set_accessibility(self, name)

    def show_snapshot(self, snapshot: ResultsSnapshot) -> None:
        self.snapshot = snapshot
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.show_tooltip(event.position().toPoint())

    def compute_plot_area(self, left_labels: list[str]) -> QRectF:
        line_height = self.fontMetrics().height()
        left = max(map(self.fontMetrics().horizontalAdvance, left_labels)) + 8
        return QRectF(self.rect()).adjusted(left, line_height + 6, -8, -2 * line_height - 6)

    def draw_bottom_axis(self, painter: QPainter, area: QRectF, axis: Axis) -> None:
        line_height = self.fontMetrics().height()
        label_spacing = area.width() / len(axis.labels)
        widths = [*map(self.fontMetrics().horizontalAdvance, axis.labels)]
        do_labels_fit = all(
            (left_width + right_width) / 2 + 6 < label_spacing
            for left_width, right_width in pairwise(widths)
        )
        stride = 1 if do_labels_fit else 1 + int((max(widths) + 6) / label_spacing)
        painter.setPen(QColor(theme.get_theme().muted))
        for index in range(0, len(axis.labels), stride):
            label_rect = QRectF(
                area.left() + (index + 0.5) * label_spacing - 100,
                area.bottom() + 3,
                200,
                line_height,
            )
            painter.drawText(label_rect, ALIGN_CENTER, axis.labels[index])
        painter.drawText(
            QRectF(area.left(), area.bottom() + line_height + 4, area.width(), line_height),
            ALIGN_CENTER,
            axis.title,
        )
