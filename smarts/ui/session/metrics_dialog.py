"""A table of every metric of the displayed run, under the names that files use."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, QSize
from PySide6.QtWidgets import QDialog, QTableWidget, QTableWidgetItem, QWidget

from smarts.experiments.metrics import get_metric_sets
from smarts.experiments.run_metrics import compute_metrics, format_metric
from smarts.simulation.base import Simulation
from smarts.ui.widgets.basic import (
    ALIGN_LEFT,
    ALIGN_RIGHT,
    create_label,
    format_tooltip,
    set_accessibility,
)
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.layout import STRETCH, create_column, create_row, fit_to_screen

COLUMN_GAP = 14  # pixels


class MetricTable(NamedTuple):
    step_count: int
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    descriptions: Sequence[str] = ()  # one for each row


def build_metric_table(model: Simulation[Any, Any], step_count: int) -> MetricTable:
    """Compute the metrics of `model` at `step_count`. Call in the worker thread.

    `step_count` exceeds `model.steps` only if the run is over.
    """
    if not step_count:
        return MetricTable(0)
    scenario = model.scenario
    values = compute_metrics(model, step_count)
    group_names = list(scenario.group_settings) if len(scenario.group_settings) > 1 else []
    rows = []
    descriptions = []
    for name in get_metric_sets(scenario)["step"].list_columns([scenario]):
        description, overall, by_group = values[name]
        numbers = [overall, *by_group] if group_names else [overall]
        rows.append([name, *map(format_metric, numbers)])
        descriptions.append(description)
    header = ["Measure", "All" if group_names else "Value", *group_names]
    return MetricTable(step_count, header, rows, descriptions)


class MetricsDialog(QDialog):
    def __init__(self, workspace: QWidget, opens_on_right: bool) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._opens_on_right = opens_on_right
        self.setWindowTitle("Measures – SMARTS")
        self.heading = create_label(role="heading")
        self.table = set_accessibility(QTableWidget(), "Table of measures")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setHighlightSections(False)
        footer = create_row(
            create_label("Point at a row for its meaning.", "muted"),
            STRETCH,
            create_button(create_action(self, "Close", self.reject)),
        )
        self.setLayout(create_column(self.heading, (self.table, 1), footer, margin=10))

    def show_table(self, contents: MetricTable, highlighted_metric: str) -> None:
        step_count, header, rows, descriptions = contents
        self.heading.setText(f"At step {step_count:,}" if rows else "Take a step first.")
        table = self.table
        is_reshaped = (table.rowCount(), table.columnCount()) != (len(rows), len(header))
        table.setRowCount(len(rows))
        table.setColumnCount(len(header))
        table.clearSelection()
        for index, title in enumerate(header):
            table.setHorizontalHeaderItem(index, _create_item(title, index, title))
        for row_index, cells in enumerate(rows):
            for index, text in enumerate(cells):
                table.setItem(row_index, index, _create_item(text, index, descriptions[row_index]))
            if cells[0] == highlighted_metric:
                table.selectRow(row_index)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        table.resizeColumnsToContents()
        for index in range(len(header)):
            table.setColumnWidth(index, table.columnWidth(index) + COLUMN_GAP)
        if is_reshaped:
            self._fit_to_table()

    def _fit_to_table(self) -> None:
        """Resize to the table, and move to the side opposite the homework's answer editor."""
        width = self.table.horizontalHeader().length() + 40
        height = self.table.verticalHeader().length() + 120
        fit_to_screen(self, QSize(width, height))
        left = self._workspace.width() - self.width() - 10 if self._opens_on_right else 10
        self.move(self._workspace.mapToGlobal(QPoint(max(0, left), 40)))


def _create_item(text: str, column_index: int, tooltip: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setTextAlignment(ALIGN_RIGHT if column_index else ALIGN_LEFT)
    item.setToolTip(format_tooltip(tooltip))
    return item
