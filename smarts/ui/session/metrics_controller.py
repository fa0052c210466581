"""Opens a workspace's metrics dialog, and updates it as the run changes."""

from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from smarts.ui.session.homework_controller import HomeworkController
from smarts.ui.session.metrics_dialog import MetricsDialog, MetricTable, build_metric_table
from smarts.ui.session.session import Session


class MetricsController:
    def __init__(
        self,
        workspace: QWidget,
        session: Session[Any],
        lesson_panel: QWidget,
        homework: HomeworkController,
    ) -> None:
        self._workspace = workspace
        self._session = session
        self._lesson_panel = lesson_panel
        self._homework = homework
        self._dialog: MetricsDialog | None = None
        self._table_key: object = None  # identifies the table that is shown or pending
        self._is_computing = False

    def show_dialog(self) -> None:
        if not self._dialog:
            panel_left = self._lesson_panel.mapTo(self._workspace, QPoint()).x()
            opens_on_right = panel_left < 0.45 * self._workspace.width()
            self._dialog = MetricsDialog(self._workspace, opens_on_right)
        self._dialog.show()
        self._dialog.activateWindow()
        self.refresh_table()

    def refresh_table(self) -> None:
        """Recompute the table if it is visible and out of date, with at most one job pending."""
        dialog = self._dialog
        session = self._session
        status = session.primary_status
        if not (dialog and dialog.isVisible() and status) or self._is_computing:
            return
        reading_metric = self._homework.reading_metric
        table_key = session.timeline, status.step, status.edit_count, status.forks, reading_metric
        if table_key == self._table_key:
            return
        homework_step_count = self._homework.step_count

        def build_table() -> MetricTable:
            try:
                model = session.model
                step_count = model.steps
                if step_count and getattr(model, "is_over", False):
                    step_count = max(step_count, homework_step_count)  # as grading counts it
                return build_metric_table(model, step_count)
            finally:
                self._is_computing = False

        self._table_key = table_key
        self._is_computing = True
        session.runner.submit_job(
            build_table, lambda table: dialog.show_table(table, reading_metric)
        )
