"""The interfaces between the main window and its pages."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, cast

from PySide6.QtCore import QEvent, QSettings
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from smarts.custom_learners.errors import LearnerError
from smarts.errors import InputError
from smarts.params.learner_class_field import LearnerClass
from smarts.storage.csv_export import Table, write_csv
from smarts.ui.session.document import Document, FileVersion
from smarts.ui.session.runner import Runner
from smarts.ui.widgets.commands import Callback, create_action, create_button, create_message_box
from smarts.ui.widgets.file_dialogs import CSV_FILTER, show_save_dialog

type Menus = dict[str, list[QAction | QMenu | None]]  # entries by title; None is a separator
type TableBuilders = Mapping[str, Callable[[Any], Table]]  # by name; each takes a page's content


class Page(QWidget):
    """One tab of the main window.

    Qt's metaclass does not enforce `abstractmethod`, so required hooks raise NotImplementedError.
    """

    runner: Runner
    document: Document[Any]

    # Required hooks.

    @property
    def content(self) -> Any:
        """The model or the results. Only the worker thread may use them."""
        raise NotImplementedError

    def create_menus(self) -> Menus:
        """Return this page's menus. The entries under "Export" go into File → Export."""
        raise NotImplementedError

    def show_status_message(self, text: str) -> None:
        raise NotImplementedError

    def install_learners(self, learner_classes: Sequence[LearnerClass]) -> None:
        """Use `learner_classes`, which the user has loaded from a Python file."""
        raise NotImplementedError

    def open_object(
        self, loaded: Any, file: FileVersion | None, is_unsaved: bool, on_done: Callback
    ) -> None:
        """Open `loaded`, whose `KIND` is among the `kinds` of this page's `WorkspaceSpec`."""
        raise NotImplementedError

    # Optional hooks.

    def on_attached(self, window: MainWindowBase) -> None:
        """Finish setting up. `window` calls this once, after `__init__` and before the menus."""

    def on_deactivated(self) -> None:
        """Pause, because another page is about to be shown."""
        self.runner.pause_run()

    def close_windows(self) -> None:
        """Close this page's secondary windows, because the main window is closing."""

    def request_missing_learners(self) -> None:
        """Prompt for the learner classes that an opened file names, if they are not loaded."""

    @classmethod
    def recover_from_open_error(
        cls, page: Page, file_name: str, error: InputError, on_loaded: Callable[[Any], object]
    ) -> bool:
        """Return True if this class takes over a file that failed to open with `error`.

        It then passes the loaded object to `on_loaded`, unless the user cancels. `page` is the
        current page, of any class, and supplies the worker and the parent of any dialog.
        """
        return False

    def shut_down(self) -> bool:
        """Stop the worker, and return whether it stopped within the timeout."""
        return self.runner.stop_worker(0.25)

    # Shared behaviour.

    @property
    def main_window(self) -> MainWindowBase:
        return cast(MainWindowBase, self.window())

    def export_content(
        self, title: str, file_filter: str, name: str, write: Callable[[Any, str], object]
    ) -> None:
        """Prompt for a path, and call `write(content, path)` in the worker thread."""

        def start_export(path: str) -> None:
            self.runner.submit_job(
                lambda: write(self.content, path),
                lambda _: self.show_status_message(f"Saved {path}"),
            )

        show_save_dialog(self, title, file_filter, name, start_export)

    def create_table_exports(self, builders: TableBuilders) -> list[QAction]:
        def export_table(name: str) -> None:
            def write_table(content: Any, path: str) -> None:
                write_csv(path, builders[name](content))

            file_name = name.lower().replace(" ", "-")
            self.export_content(f"Export {name.lower()}", CSV_FILTER, file_name, write_table)

        return [
            create_action(self, f"{name} as CSV…", partial(export_table, name)) for name in builders
        ]

    def create_undo_button(self) -> QWidget:
        """Create a button that is visible only while there is a previous run to restore."""
        action = self.document.undo_action
        button = create_button(action, "small")
        button.hide()
        action.enabledChanged.connect(button.setVisible)
        return button

    def show_error(self, error: Exception) -> None:
        """Show `error` in a dialog if it is an InputError. Otherwise raise it."""
        if not isinstance(error, InputError):
            raise error
        if isinstance(error, LearnerError):
            self.main_window.report_learner_error(error)
        else:
            create_message_box(self, str(error)).open()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.document.state:
            self.runner.request_snapshot()  # to redraw in the new theme's colours


class WorkspaceSpec(NamedTuple):
    """A row of the main window's table of workspaces."""

    kinds: tuple[str, ...]  # the `KIND` of each model, scenario or other object that it opens
    title: str  # of its tab
    page_class: type[Page]


class LessonCatalog(Protocol):
    """The list of bundled lessons."""

    def get_next_lesson_starter(self, title: str) -> Callback | None:
        """Return a callback that starts the lesson after `title`, or None if there is none."""

    def mark_finished(self, title: str) -> None: ...
    def hide(self) -> None:
        """Hide the bar that offers a lesson."""


class MainWindowBase(QMainWindow):
    settings: QSettings
    workspaces: Sequence[WorkspaceSpec]
    pages: dict[str, Page]  # by tab title; each is created when it is first shown
    page: Page  # the current one
    lessons: LessonCatalog

    def find_workspace(self, kind: str) -> WorkspaceSpec:
        """Return the row of `workspaces` that opens objects whose `KIND` is `kind`."""
        for spec in self.workspaces:
            if kind in spec.kinds:
                return spec
        raise LookupError(f"No workspace is registered for kind {kind!r}.")

    def open_object(
        self,
        loaded: Any,
        file: FileVersion | None = None,
        is_unsaved: bool = False,
        on_done: Callback | None = None,
    ) -> None:
        """Open `loaded` in the workspace for its `KIND`, or for a lesson, its scenario's."""
        raise NotImplementedError

    def report_learner_error(self, error: LearnerError) -> None:
        raise NotImplementedError
