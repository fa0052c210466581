"""Opening files: from the menu, recent files, a drop, the command line, and after a crash."""

import os
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QMenu

from smarts.errors import InputError
from smarts.simulation.loader import open_file
from smarts.storage.archive import is_archive
from smarts.storage.files import get_backup_directory
from smarts.ui.session.autosave import (
    Autosave,
    delete_stale_temporary_files,
    find_orphaned_autosaves,
)
from smarts.ui.session.backups import list_backups
from smarts.ui.session.document import FileVersion
from smarts.ui.session.tab import MainWindowBase, Page
from smarts.ui.widgets.commands import Callback, ask_question, create_action
from smarts.ui.widgets.file_dialogs import show_open_dialog

MAX_RECENT_FILE_COUNT = 8
MAX_LISTED_BACKUP_COUNT = 15
BACKUP_FILTER = "SMARTS files (*.smarts *.toml *.txt *.critter)"
OPEN_FILTER = (
    "SMARTS files and mazes (*.smarts *.toml *.txt *.critter "
    "*.csv *.tsv *.map *.lay *.maze *.png *.jpg *.gif *.bmp)"
)


class FileOpener(QObject):
    def __init__(self, window: MainWindowBase) -> None:
        super().__init__(window)
        self._window = window
        self.open_action = create_action(
            self,
            "&Open…",
            lambda: show_open_dialog(window, "Open", OPEN_FILTER, self.open_path),
            "Ctrl+O",
        )
        self.recent_menu = QMenu("Open &recent", window)
        self._update_recent_menu()
        self.backups_menu = QMenu("Ear&lier runs", window)
        self.backups_menu.aboutToShow.connect(self._update_backups_menu)

    def open_path(self, path: str, on_done: Callback | None = None) -> None:
        window = self._window
        page = window.page
        file = FileVersion(Path(path), None)

        def read_file() -> Any:
            nonlocal file
            file = FileVersion.from_path(Path(path))  # before reading, to detect a concurrent write
            try:
                return open_file(path)
            except InputError as error:
                return error

        def on_read(result: Any) -> None:
            if not isinstance(result, InputError):
                on_loaded(result)
                return
            for spec in window.workspaces:
                if spec.page_class.recover_from_open_error(page, file.path.name, result, on_loaded):
                    return
            page.runner.failed.emit(result)

        def on_loaded(loaded: Any) -> None:
            if file.path.parent == get_backup_directory():  # Save must not write there
                with suppress(OSError):
                    os.utime(path)  # restart its retention period
                window.open_object(loaded, on_done=on_done)
            else:
                self._add_recent_path(path, loaded)
                window.open_object(loaded, file if is_archive(path) else None, on_done=on_done)

        page.runner.submit_job(read_file, on_read)

    @staticmethod
    def get_dropped_path(data: QMimeData) -> str | None:
        """Return the path of the local file in `data`, or None unless there is exactly one."""
        paths = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        return paths[0] if len(paths) == 1 else None

    def _get_recent_paths(self) -> list[str]:
        stored = self._window.settings.value("recent")
        paths = stored if isinstance(stored, list) else [stored]
        return [path for path in paths if path and isinstance(path, str)][:MAX_RECENT_FILE_COUNT]

    def on_document_saved(self, page: Page, path: str) -> None:
        self._add_recent_path(path, page.document.state and page.document.state.content)

    def _add_recent_path(self, path: str, content: object) -> None:
        """Add `path` to the recent files, unless it is homework: students may share a login."""
        progress = getattr(content, "lesson_progress", None)
        if progress and progress.student:
            return
        paths = dict.fromkeys([str(Path(path).absolute()), *self._get_recent_paths()])
        self._window.settings.setValue("recent", list(paths)[:MAX_RECENT_FILE_COUNT])
        self._update_recent_menu()

    def _update_recent_menu(self) -> None:
        for entry in self.recent_menu.actions():
            self.recent_menu.removeAction(entry)
            entry.deleteLater()
        for path in self._get_recent_paths():
            name = Path(path).name.replace("&", "&&")
            self.recent_menu.addAction(
                create_action(self, name, partial(self.open_path, path), tooltip=path)
            )
        self.recent_menu.setToolTipsVisible(True)
        self.recent_menu.setEnabled(not self.recent_menu.isEmpty())

    def _update_backups_menu(self) -> None:
        menu = self.backups_menu
        backups = list_backups()
        menu.clear()
        for backup in backups[:MAX_LISTED_BACKUP_COUNT]:
            menu.addAction(
                create_action(menu, backup.title, partial(self.open_path, str(backup.path)))
            )
        if len(backups) > MAX_LISTED_BACKUP_COUNT:
            browse = partial(
                show_open_dialog,
                self._window,
                "Earlier runs",
                BACKUP_FILTER,
                self.open_path,
                get_backup_directory(),
            )
            menu.addAction(create_action(menu, "&Older ones…", browse))
        if not backups:
            menu.addAction("A run that you replace without saving is kept here").setEnabled(False)

    def prompt_recovery(self) -> None:
        """Offer to recover each orphaned autosave, the newest first."""
        delete_stale_temporary_files()
        self._prompt_recovery(find_orphaned_autosaves())

    def _prompt_recovery(self, autosaves: list[Autosave]) -> None:
        if not autosaves:
            return
        autosave, *older_autosaves = autosaves
        modified = datetime.fromtimestamp(autosave.path.stat().st_mtime)
        origin = autosave.origin
        file = FileVersion.from_path(origin) if origin else None
        description = f"the {autosave.kind}" + (f" “{origin.name}”," if origin else "")

        def on_recovered() -> None:
            # Delete the old autosave only after the recovered document has written a new one.
            self._window.page.document.autosave_now(on_done=autosave.delete_files)
            self._prompt_recovery(older_autosaves)

        def recover_autosave() -> None:
            self._window.page.runner.submit_job(
                lambda: open_file(autosave.path),
                lambda loaded: self._window.open_object(loaded, file, True, on_recovered),
            )

        def discard_autosave() -> None:
            autosave.delete_files()
            self._prompt_recovery(older_autosaves)

        def postpone_recovery() -> None:
            for remaining_autosave in autosaves:
                remaining_autosave.release_lock()

        ask_question(
            self._window,
            "SMARTS did not close properly. "
            f"Recover {description} autosaved on {modified.day} {modified:%B at %H:%M}?",
            {
                "&Recover": recover_autosave,
                "&Discard": discard_autosave,
                "Ask next time": postpone_recovery,
            },
        )
