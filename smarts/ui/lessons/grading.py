"""The dialog that grades a class's submissions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QProgressBar, QTableView, QWidget

from smarts.errors import InputError, format_count
from smarts.grading.grader import grade
from smarts.grading.report import Grades
from smarts.lessons.lesson import Lesson
from smarts.storage.csv_export import Table
from smarts.ui.lessons.validation_dialog import ReportDialog, SubmitJob
from smarts.ui.widgets.basic import ALIGN_CENTER, format_tooltip, set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.file_dialogs import CSV_FILTER, show_save_dialog
from smarts.ui.widgets.layout import STRETCH, create_column, create_row
from smarts.ui.widgets.tables import ALIGNMENT, DISPLAY, TOOLTIP

MAX_CELL_CHARACTERS = 22
MAX_MEASURED_CELL_COUNT = 1000  # for computing the column widths

type ModelIndex = QModelIndex | QPersistentModelIndex


class _GradeTableModel(QAbstractTableModel):
    """Formats cells on demand, so only the visible ones are converted to text."""

    def __init__(self, table: Table, parent: QWidget) -> None:
        super().__init__(parent)
        self._header = table.header
        self._rows = list(table.rows)

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self._rows)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self._header)

    def data(self, index: ModelIndex, role: int = DISPLAY) -> object:
        value = self._rows[index.row()][index.column()]
        if role == DISPLAY and value is not None:
            text = f"{value:.6g}" if isinstance(value, float) else str(value)
            return " ".join(text[:200].split())
        if isinstance(value, str):
            return format_tooltip(value) if role == TOOLTIP else None
        return ALIGN_CENTER if role == ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        is_title = orientation == Qt.Orientation.Horizontal and role == DISPLAY
        return self._header[section].replace("_", " ") if is_title else None


class GradingDialog(ReportDialog):
    def __init__(
        self,
        parent: QWidget,
        homework: Lesson,
        source: str,
        submit: SubmitJob,
        is_quitting: Callable[[], bool],
    ) -> None:
        super().__init__(parent, "Grades", submit)
        self._is_quitting = is_quitting
        self._progress = (0, 0)  # done and total counts, assigned by the worker
        self.heading.setText(f"Grading {Path(source).name}…")
        self.bar = set_accessibility(QProgressBar(textVisible=False, maximum=0), "Progress")
        self.table = set_accessibility(QTableView(), "Grades")
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.hide()
        monospace_family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f'font-family: "{monospace_family}"')  # the summary has columns
        self._save_action = create_action(self, "Save as CSV…", self._ask_for_csv_path)
        self._save_action.setEnabled(False)
        self.close_action.setText("Cancel")
        buttons = create_row(
            (self.status, 1),
            STRETCH,
            create_button(self._save_action, "primary"),
            create_button(self.close_action),
        )
        self.setLayout(
            create_column(
                self.heading, self.bar, (self.table, 1), (self.text, 1), buttons, margin=10
            )
        )
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._show_progress)
        self._timer.start()
        self.submit_job(
            partial(grade, homework, source, self._on_progress),
            self._show_grades,
            self._show_outcome,
        )

    def _on_progress(self, done_count: int, total_count: int) -> None:
        if self.is_closed or self._is_quitting():
            raise InputError("Cancelled.")
        self._progress = done_count, total_count

    def _show_progress(self) -> None:
        self.bar.setMaximum(self._progress[1])
        self.bar.setValue(self._progress[0])

    def _show_outcome(self, text: str, heading: str = "Nobody was graded.") -> None:
        self._timer.stop()
        self.bar.hide()
        self.close_action.setText("Close")
        self.heading.setText(heading)
        self.text.setPlainText(text)

    def _show_grades(self, grades: Grades) -> None:
        self._grades = grades
        graded_count = len(grades.grades)
        skipped_count = len(grades.left_out)
        heading = f"Graded {format_count(graded_count, 'student')}."
        suspected_count = sum(bool(grade.suspicions) for grade in grades.grades)
        if suspected_count:
            heading += f" Check {format_count(suspected_count, 'row')}."
        if skipped_count:
            heading += f" Left out {format_count(skipped_count, 'file')}."
        self._show_outcome(grades.summary(), heading)
        self._fill_table(grades.table())
        self.table.setVisible(bool(graded_count))
        self._save_action.setEnabled(bool(graded_count))

    def _fill_table(self, table: Table) -> None:
        self.table.setModel(_GradeTableModel(table, self))
        header = self.table.horizontalHeader()
        header.setMaximumSectionSize(
            self.fontMetrics().horizontalAdvance("0" * MAX_CELL_CHARACTERS)
        )
        header.setResizeContentsPrecision(MAX_MEASURED_CELL_COUNT // len(table.header))
        self.table.resizeColumnsToContents()

    def _ask_for_csv_path(self) -> None:
        show_save_dialog(self, "Save the grades", CSV_FILTER, "grades", self._save_csv)

    def _save_csv(self, path: str) -> None:
        def write_csv() -> str:
            self._grades.to_csv(path)
            return f"Saved {path}"

        self.submit_job(write_csv, self.status.setText, self.status.setText)
