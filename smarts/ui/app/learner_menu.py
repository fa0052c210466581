"""Menu commands to create, load and reload a custom learner, and the dialog for its errors."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox

from smarts.custom_learners.errors import LearnerError, MissingLearnerError
from smarts.custom_learners.loader import STARTER_PATH, load_learner_classes
from smarts.params.learner_class_field import LearnerClass
from smarts.storage.toml_io import read_text, write_text
from smarts.ui.session.tab import MainWindowBase
from smarts.ui.widgets.commands import ask_question, create_action, create_message_box
from smarts.ui.widgets.file_dialogs import show_open_dialog, show_save_dialog

PYTHON_FILTER = "Python file (*.py)"


class LearnerMenu(QObject):
    def __init__(self, window: MainWindowBase) -> None:
        super().__init__(window)
        self._window = window
        self._path: Path | None = None
        self.is_loading = False
        self._error_box: QMessageBox | None = None
        tooltip = "Run its file again, after you have changed it."
        self._reload_action = create_action(
            self, "Reload the learner", self.reload_file, "Ctrl+L", tooltip
        )
        self._reload_action.setVisible(False)

    def create_menu_entries(self) -> list[QAction]:
        save = partial(
            show_save_dialog,
            self._window,
            "New learner",
            PYTHON_FILTER,
            "mine",
            self._write_starter,
        )
        return [
            create_action(
                self, "&New Python learner…", save, tooltip="Write a Python file for you to change."
            ),
            create_action(
                self,
                "Loa&d a Python learner…",
                self.choose_file,
                tooltip="Run a Python file that you trust.",
            ),
            self._reload_action,
        ]

    def _write_starter(self, path: str) -> None:
        text = (
            f"Saved {path}\n\nIt works as it is. Change it in any editor, "
            "and press Ctrl+L here to reload it."
        )
        answers = {"&Load it now": partial(self.load_file, path), "Later": None}
        self._window.page.runner.submit_job(
            lambda: write_text(path, read_text(STARTER_PATH)),
            lambda _: ask_question(self._window, text, answers),
        )

    def choose_file(self) -> None:
        show_open_dialog(self._window, "Load a learner", PYTHON_FILTER, self.load_file)

    def remember_path(self, path: Path) -> None:
        self._path = path
        self._reload_action.setText(f"Reload {path.name.replace('&', '&&')}")
        self._reload_action.setVisible(True)

    def load_file(self, path: str | Path) -> None:
        file = Path(path).absolute()
        self.remember_path(file)
        page = self._window.page

        def install_classes(learner_classes: list[LearnerClass]) -> None:
            if self._error_box:  # it describes the previous code
                self._error_box.close()
            page.install_learners(learner_classes)

        page.runner.pause_run()
        self.is_loading = True
        page.runner.submit_job(lambda: load_learner_classes(file), install_classes)
        page.runner.call_after_jobs(lambda: setattr(self, "is_loading", False))

    def reload_file(self) -> None:
        if self._path:
            self.load_file(self._path)

    def report_error(self, error: LearnerError) -> None:
        if isinstance(error, MissingLearnerError):
            text = (
                f"This {self._window.page.document.noun} needs the learner “{error.name}”. "
                "A saved file holds no code, so choose the Python file that it is in. "
                "That file will be run: choose only one that you trust."
            )
            ask_question(
                self._window, text, {"&Choose its file…": self.choose_file, "Just look": None}
            )
        elif self._error_box:
            self._error_box.setText(str(error))
        else:
            self._error_box = box = create_message_box(self._window, str(error))
            box.finished.connect(lambda: setattr(self, "_error_box", None))
            box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Close))
            if self._path:
                box.setInformativeText("Nothing is lost. Change the file, save it, and reload.")
                reload_button = box.addButton("&Reload", QMessageBox.ButtonRole.AcceptRole)
                reload_button.clicked.connect(lambda: self.reload_file())
                box.setDefaultButton(reload_button)
            box.open()
