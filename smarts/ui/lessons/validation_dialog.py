"""The dialog that validates an instructor's homework and writes the students' copy."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from smarts.errors import InputError
from smarts.lessons.dry_run import check_gradable, describe_dry_run
from smarts.lessons.lesson import Lesson
from smarts.storage.toml_io import read_text
from smarts.ui.widgets.basic import create_label, set_accessibility
from smarts.ui.widgets.commands import create_action, create_button
from smarts.ui.widgets.file_dialogs import show_save_dialog
from smarts.ui.widgets.layout import STRETCH, create_column, create_row, fit_to_screen

HOMEWORK_FILTER = "Homework (*.toml)"
type SubmitJob = Callable[[Callable[[], Any], Callable[[Any], object]], object]  # to a worker


class ReportDialog(QDialog):
    """A dialog whose jobs run in a worker, and may finish after it has been closed."""

    def __init__(self, parent: QWidget, title: str, submit: SubmitJob) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(f"{title} – SMARTS")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._submit = submit
        self.is_closed = False
        self.finished.connect(lambda: setattr(self, "is_closed", True))
        self.heading = create_label(role="heading", wrap=True)
        self.text = set_accessibility(QPlainTextEdit(readOnly=True), "Report")
        self.status = create_label(wrap=True)
        self.close_action = create_action(self, "Close", self.reject)
        metrics = self.fontMetrics()
        fit_to_screen(self, QSize(metrics.horizontalAdvance("0" * 115), 34 * metrics.height()))

    def submit_job(
        self,
        job: Callable[[], Any],
        on_success: Callable[[Any], object],
        on_error: Callable[[str], object],
    ) -> None:
        """Run `job`, then call `on_success` or `on_error` unless the dialog has been closed."""

        def run_job() -> Callable[[], object]:
            try:
                return partial(on_success, job())
            except InputError as error:
                return partial(on_error, str(error))

        self._submit(run_job, lambda callback: self.is_closed or callback())


def is_same_file(first_path: str, second_path: str) -> bool:
    with suppress(OSError):
        return Path(first_path).samefile(second_path)
    return False


def quote_source_lines(message: str, path: str) -> str:
    """Follow each error in `message` with the line of the file `path` that it refers to."""
    lines: list[str] = []
    with suppress(InputError, OSError):
        lines = read_text(path).split("\n")

    def quote_line(match: re.Match[str]) -> str:
        line = "".join(lines[int(match[1]) - 1 : int(match[1])]).strip()[:200]
        return f"\nLine {match[1]}: {match[2]}\n        {line}"

    message = message.removeprefix(f"Cannot open {path}: ")
    text = re.sub(r"(?m)^line (\d+): (.*)$", quote_line, message).strip()
    return text[:1].upper() + text[1:]


class ValidationDialog(ReportDialog):
    """A modeless dialog, which stays open while the file is edited in another program."""

    def __init__(
        self, parent: QWidget, path: str, submit: SubmitJob, open_file: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Check a homework", submit)
        self._path = path
        self._name = Path(path).name
        self._check_action = create_action(
            self, "Check again", self.check_homework, tooltip="Read the file afresh."
        )
        tooltip = "Write a copy that holds no answers and no comments."
        self._copy_action = create_action(
            self, "Make the students' copy…", self._ask_for_copy_path, tooltip=tooltip
        )
        self._try_action = create_action(self, "Try it as a student", partial(open_file, path))
        self._try_action.triggered.connect(self.reject)
        buttons = create_row(
            create_button(self._check_action),
            create_button(self._try_action),
            STRETCH,
            create_button(self._copy_action, "primary"),
            create_button(self.close_action),
        )
        self.setLayout(create_column(self.heading, (self.text, 1), self.status, buttons, margin=10))
        self.check_homework()

    def check_homework(self) -> None:
        self._show_report(f"Checking {self._name}…", "", False)
        self._check_action.setEnabled(False)
        self.submit_job(
            lambda: describe_dry_run(Lesson.load(self._path)), self._on_passed, self._on_failed
        )

    def _on_passed(self, text: str) -> None:
        self._show_report(f"{self._name} has no mistakes. This shows its answers.", text, True)

    def _on_failed(self, message: str) -> None:
        heading = f"{self._name} is not ready. Edit it, save it, and check again."
        self._show_report(heading, quote_source_lines(message, self._path), False)

    def _show_report(self, heading: str, text: str, is_valid: bool) -> None:
        self.heading.setText(heading)
        self.text.setPlainText(text)
        self.status.clear()
        self._check_action.setEnabled(True)
        for action in (self._copy_action, self._try_action):
            action.setEnabled(is_valid)

    def _ask_for_copy_path(self) -> None:
        name = f"{Path(self._path).stem}-for-students"
        show_save_dialog(self, "Make the students' copy", HOMEWORK_FILTER, name, self._write)

    def _write(self, path: str) -> None:
        def write_copy() -> str:
            if is_same_file(path, self._path):
                raise InputError("That is your own file, with the answers. Choose another name.")
            homework = Lesson.load(self._path)  # it may have been edited since the check
            check_gradable(homework)
            homework.save_for_students(path)
            return f"Saved {path}. Hand that out, and keep {self._name} for grading."

        self.submit_job(write_copy, self.status.setText, self.status.setText)
