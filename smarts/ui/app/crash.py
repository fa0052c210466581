"""The dialog for unhandled exceptions."""

import time
import traceback
from contextlib import suppress

from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from smarts.ui.widgets.commands import Callback, create_message_box

REPEAT_SUPPRESSION_SECONDS = 2
MAX_CAUSE_LENGTH = 300


class CrashReporter:
    def __init__(self, window: QWidget, save: Callback) -> None:
        self._window = window
        self._save = save
        self._is_dialog_open = False
        self._seen_tracebacks: set[str] = set()
        self._suppressed_until = 0.0

    def report_error(self, error: BaseException) -> None:
        details = "".join(traceback.format_exception(error))
        stack_trace = "".join(traceback.format_tb(error.__traceback__))
        if stack_trace not in self._seen_tracebacks:
            self._seen_tracebacks.add(stack_trace)
            with suppress(OSError):
                traceback.print_exception(error)
        elif QApplication.activeModalWidget() or time.monotonic() < self._suppressed_until:
            self._suppress_repeats()  # an error in every repaint must not prevent saving
            return
        if not self._is_dialog_open:
            self._show_dialog((str(error) or type(error).__name__)[:MAX_CAUSE_LENGTH], details)

    def _suppress_repeats(self) -> None:
        self._suppressed_until = time.monotonic() + REPEAT_SUPPRESSION_SECONDS

    def _on_dialog_closed(self) -> None:
        self._is_dialog_open = False
        self._suppress_repeats()

    def _show_dialog(self, cause: str, details: str) -> None:
        box = create_message_box(
            self._window,
            f"Something went wrong in SMARTS: {cause}\n\n"
            "You may be able to go on, but save your work first.",
        )
        box.setObjectName("crash")
        box.setDetailedText(details)
        roles = QMessageBox.ButtonRole
        save_button = box.addButton("&Save as…", roles.AcceptRole)
        save_button.clicked.connect(lambda: self._save())
        copy_button = box.addButton("&Copy details", roles.ActionRole)
        copy_button.clicked.disconnect()  # so that the box stays open
        copy_button.clicked.connect(lambda: QApplication.clipboard().setText(details))
        box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Close))
        box.setDefaultButton(save_button)
        box.finished.connect(lambda: self._on_dialog_closed())
        self._is_dialog_open = True
        box.open()
