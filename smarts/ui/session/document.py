"""A page's content as a file. Replacing unsaved content backs it up, so no prompt is needed."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from smarts.errors import InputError
from smarts.ui.session.autosave import Autosave
from smarts.ui.session.backups import MAX_BACKUP_AGE_DAYS, write_backup
from smarts.ui.session.runner import Runner
from smarts.ui.widgets.commands import Callback, ask_question, create_action
from smarts.ui.widgets.file_dialogs import show_save_dialog

AUTOSAVE_SECONDS = 15


class FileVersion(NamedTuple):
    path: Path
    stamp: tuple[int, int] | None  # modification time and size at the last read or write

    @classmethod
    def from_path(cls, path: Path) -> FileVersion:
        with suppress(OSError):
            if path.is_file():
                status = path.stat()
                return cls(path, (status.st_mtime_ns, status.st_size))
        return cls(path, None)

    @property
    def is_current(self) -> bool:
        """Whether overwriting the file would lose no changes made by another writer."""
        return FileVersion.from_path(self.path).stamp in (None, self.stamp)


class Savable(Protocol):
    """A run or an experiment. Only the worker thread may use it."""

    @property
    def version(self) -> object:
        """A value that changes whenever `save_latest` would write different data."""

    @property
    def title(self) -> str: ...
    def save_latest(self, path: Path) -> None: ...
    def save(self, path: Path) -> bool:
        """Write the displayed state to `path`, and return whether that is the latest state."""


@dataclass(eq=False)
class DocumentState[Content: Savable]:
    content: Content
    file: FileVersion | None = None
    saved_version: object = None  # the version that needs no saving
    backed_up_version: object = None  # the version that has a backup

    @property
    def is_unsaved(self) -> bool:
        return self.content.version != self.saved_version

    def back_up_content(self) -> None:
        version = self.content.version
        if version not in (self.saved_version, self.backed_up_version):
            write_backup(self.content.title, self.content.save_latest)
            self.backed_up_version = version


class Document[Content: Savable](QObject):
    saved = Signal(str)
    replaced = Signal(bool)  # whether the previous content was restored
    renamed = Signal()
    error_reported = Signal(str)

    def __init__(
        self,
        owner: QWidget,
        noun: str,
        runner: Runner,
        before_saving: Callable[[Callback], object] = lambda save: save(),
    ) -> None:
        super().__init__(owner)
        self._owner = owner
        self.noun = noun
        self._runner = runner
        self._before_saving = before_saving
        # Only the worker thread assigns these four.
        self.state: DocumentState[Content] | None = None
        self._previous_state: DocumentState[Content] | None = None
        self._autosaved_version: object = None
        self.is_unsaved = False
        self._next_autosave_time = 0.0
        self._pending_save_count = 0
        self._deferred_callback: Callback | None = None
        self.autosave = Autosave()
        self._timer = QTimer(self, interval=AUTOSAVE_SECONDS * 1000)
        self._timer.timeout.connect(self._write_autosave_if_due)
        self._timer.start()
        self.save_action = create_action(
            self, "&Save", self.save, "Ctrl+S", f"Save the {noun} as it is."
        )
        self.save_as_action = create_action(self, "Save &as…", self.save_as, "Ctrl+Shift+S")
        self.undo_action = create_action(
            self,
            "Bring back the &last run",
            self.restore_previous,
            tooltip="Undo what replaced it. Older ones are under File → Earlier runs.",
        )
        self.undo_action.setEnabled(False)
        self._published_state: object = None
        runner.snapshot_ready.connect(self._publish_state)

    @property
    def path(self) -> Path | None:
        state = self.state
        return state.file.path if state and state.file else None

    def poll_content(self) -> Content | None:
        """Update `is_unsaved` and return the content. The worker calls this for each snapshot."""
        self.is_unsaved = bool(self.state and self.state.is_unsaved)
        return self.state.content if self.state else None

    def _publish_state(self) -> None:
        state = self.path, self.is_unsaved, self._previous_state is not None
        if state != self._published_state:
            self._published_state = state
            self.undo_action.setEnabled(self._previous_state is not None)
            self.renamed.emit()

    # Replacing the content.

    def replace_content(
        self,
        create_content: Callable[[], Content],
        file: FileVersion | None = None,
        is_unsaved: bool = False,
        on_done: Callback = lambda: None,
    ) -> None:
        """Replace the content with the result of `create_content`, or keep it if that raises."""

        def create_state() -> DocumentState[Content]:
            content = create_content()
            return DocumentState(content, file, None if is_unsaved else content.version)

        self._replace_state(create_state, False, on_done)

    def restore_previous(self) -> None:
        self._replace_state(lambda: self._previous_state, True, lambda: None)

    def _replace_state(
        self,
        create_state: Callable[[], DocumentState[Content] | None],
        is_restoring: bool,
        on_done: Callback,
    ) -> None:
        def swap_state(should_back_up: bool) -> str:
            """Return an error message if the current content cannot be backed up, else ""."""
            new_state = create_state()
            if not new_state:
                return ""
            old_state = self.state
            if old_state and should_back_up:
                try:
                    old_state.back_up_content()
                except InputError as error:
                    return str(error)
            if old_state and (old_state.is_unsaved or old_state.file):
                self._previous_state = old_state
            elif is_restoring:
                self._previous_state = None
            self.state = new_state
            self._autosaved_version = None
            self.autosave.delete_files()
            self.poll_content()
            return ""

        def submit_swap(should_back_up: bool) -> None:
            self._runner.pause_run()
            self._runner.submit_job(partial(swap_state, should_back_up), on_swapped)

        def on_swapped(error_message: str) -> None:
            if error_message:
                question = f"SMARTS cannot keep a copy of this {self.noun}. {error_message}"
                self._ask_to_save(f"{question}\n\nSave it first?", partial(submit_swap, False))
            else:
                self.replaced.emit(is_restoring)
                on_done()

        submit_swap(True)

    def discard_content(self, should_discard_previous: Callable[[Content], bool]) -> None:
        """Make the next replacement keep no copy of the content. Call in the worker thread.

        Also drop the previous content, if `should_discard_previous` returns True for it.
        """
        if self.state:
            self.state = DocumentState(self.state.content, None, self.state.content.version)
        if self._previous_state and should_discard_previous(self._previous_state.content):
            self._previous_state = None
        self.autosave.delete_files()

    def back_up_branch(self, content: Content) -> None:
        """Back up `content`, a branch abandoned after a rewind. Call in the worker thread."""
        self._previous_state = DocumentState(content, self.state.file if self.state else None)
        try:
            self._previous_state.back_up_content()
        except InputError as error:
            self._runner.post_to_ui(
                partial(
                    self.error_reported.emit, f"The run that you left is in memory only. {error}"
                )
            )

    # Saving.

    def save(self, on_done: Callback | None = None) -> None:
        file = self.state.file if self.state else None
        if not file:
            self.save_as(on_done)
        elif self._pending_save_count or file.is_current:
            self._save_to(file.path, on_done)
        else:
            ask_question(
                self._owner,
                f"“{file.path.name}” has changed since this was opened from it or saved in it. "
                "Replacing it loses what was saved there.",
                {
                    "Save &as…": lambda: self.save_as(on_done),
                    "&Replace": lambda: self._save_to(file.path, on_done),
                    "Cancel": None,
                },
            )

    def save_as(self, on_done: Callback | None = None) -> None:
        file_filter = f"SMARTS {self.noun} (*.smarts)"
        name = self.path.stem if self.path else self.noun
        show_save_dialog(
            self._owner, "Save", file_filter, name, lambda path: self._save_to(Path(path), on_done)
        )

    def _save_to(self, path: Path, on_done: Callback | None) -> None:
        self._before_saving(lambda: self._save_now(path, on_done))

    def _save_now(self, path: Path, on_done: Callback | None) -> None:
        is_written = False

        def write_file() -> None:
            nonlocal is_written
            state = self.state
            if not state:
                raise InputError(f"There is no {self.noun} to save yet.")
            state.saved_version = state.content.version if state.content.save(path) else None
            state.file = FileVersion.from_path(path)
            is_written = True
            self.poll_content()
            self._autosaved_version = None
            if not self.is_unsaved:
                self.autosave.delete_files()

        def on_finished() -> None:
            self._pending_save_count -= 1
            if not is_written:
                self._deferred_callback = None
                return
            self.saved.emit(str(path))
            self.autosave_now()  # an autosave older than its file loses its `origin`
            if on_done:
                on_done()
            callback = self._deferred_callback
            if callback and not self._pending_save_count:
                self._deferred_callback = None
                callback()

        self._pending_save_count += 1
        self._runner.submit_job(write_file)
        self._runner.call_after_jobs(on_finished)  # a separate job, so it runs after a failure too

    def defer_until_saved(self, callback: Callback) -> bool:
        """Return whether a save is pending. If so, call `callback` once it has succeeded."""
        if self._pending_save_count:
            self._deferred_callback = callback
        return bool(self._pending_save_count)

    def confirm_quitting(self, on_done: Callback) -> None:
        name = f"“{self.path.name}”" if self.path else f"this {self.noun}"
        self._ask_to_save(
            f"Save {name} first? Otherwise it is kept only for {MAX_BACKUP_AGE_DAYS} days, "
            "under File → Earlier runs.",
            on_done,
        )

    def _ask_to_save(self, question: str, on_done: Callback) -> None:
        self._runner.pause_run()
        answers = {"&Save": lambda: self.save(on_done), "&Don't save": on_done, "Cancel": None}
        ask_question(self._owner, question, answers)

    # Autosaving.

    def _write_autosave_if_due(self) -> None:
        if time.monotonic() >= self._next_autosave_time:
            self.autosave_now()

    def autosave_now(self, on_done: Callback = lambda: None) -> None:
        def on_written(error_message: str) -> None:
            if error_message:
                self.error_reported.emit(error_message)
            else:
                on_done()

        if self.is_unsaved:
            self._runner.submit_job(self._write_autosave, on_written)

    def _write_autosave(self) -> str:
        """Write the autosave if it is out of date. Return an error message, or "" on success."""
        state = self.state
        if not (state and state.is_unsaved) or state.content.version == self._autosaved_version:
            return ""
        start_time = time.monotonic()
        try:
            self.autosave.try_lock()
            state.content.save_latest(self.autosave.path)
        except InputError as error:
            return f"Autosave failed, so save your work yourself. {error}"
        self.autosave.record_origin(
            state.file.path if state.file and state.file.is_current else None
        )
        self._autosaved_version = state.content.version
        # Spend at most a thirtieth of the time on autosaves, which are slow for a huge model.
        self._next_autosave_time = start_time + 30 * (time.monotonic() - start_time)
        return ""

    def close_document(self, is_clean_exit: bool) -> str:
        """Back up the content if `is_clean_exit`; otherwise, or if that fails, autosave it.

        Call after the runner has stopped. Return an error message, or "" on success.
        """
        with suppress(InputError):
            if is_clean_exit and self.state:
                self.state.back_up_content()
                self.autosave.delete_files()
                return ""
        return self._write_autosave()
