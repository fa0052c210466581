"""Autosave files for crash recovery. A lock file tells a crashed process from a running one."""

import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from smarts.errors import InputError
from smarts.storage.archive import open_archive
from smarts.storage.files import TEMPORARY_FILE_PATTERN, get_data_directory

MAX_TEMPORARY_FILE_AGE_SECONDS = 3600  # longer than any write by a running process


def get_autosave_directory() -> Path:
    return get_data_directory() / "autosave"


class Autosave:
    """The path of one autosave file, locked for as long as this process needs it."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or get_autosave_directory() / f"{secrets.token_hex(6)}.smarts"
        self._origin_path = self.path.with_suffix(".origin")
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only when its process has exited

    def try_lock(self) -> bool:
        """Acquire the lock without blocking, and return whether this process holds it."""
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def record_origin(self, path: Path | None) -> None:
        """Record `path` as the file that the autosaved document belongs to, or clear the record."""
        with suppress(OSError):
            if path:
                self._origin_path.write_bytes(os.fsencode(path.absolute()))
            else:
                self._origin_path.unlink()

    @property
    def origin(self) -> Path | None:
        """The document's file, or None if that was deleted or is newer than the autosave."""
        with suppress(OSError, ValueError):
            path = Path(os.fsdecode(self._origin_path.read_bytes()))
            if path.is_file() and path.stat().st_mtime <= self.path.stat().st_mtime:
                return path
        return None

    @property
    def kind(self) -> str:
        """The archive's kind, such as "world" or "experiment", or "work" if it is unreadable."""
        with suppress(InputError), open_archive(self.path) as archive:
            return archive.kind
        return "work"

    def release_lock(self) -> None:
        """Release the lock and keep the file, so that a later launch offers to recover it."""
        self._lock.unlock()

    def delete_files(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.record_origin(None)
        self.release_lock()


def delete_stale_temporary_files() -> None:
    """Delete the temporary files of processes that were killed during an autosave."""
    with suppress(OSError):
        for path in get_autosave_directory().glob(TEMPORARY_FILE_PATTERN):
            if time.time() - path.stat().st_mtime > MAX_TEMPORARY_FILE_AGE_SECONDS:
                path.unlink()


def find_orphaned_autosaves() -> list[Autosave]:
    """Lock and return the autosaves whose process has exited, the newest first."""
    modified_times: dict[Autosave, float] = {}
    with suppress(OSError):
        for autosave in map(Autosave, get_autosave_directory().glob("*.smarts")):
            with suppress(OSError):
                if autosave.try_lock():
                    modified_times[autosave] = autosave.path.stat().st_mtime
    return sorted(modified_times, key=modified_times.__getitem__, reverse=True)


def delete_orphaned_autosaves(should_delete: Callable[[Path], bool]) -> None:
    for autosave in find_orphaned_autosaves():
        if should_delete(autosave.path):
            autosave.delete_files()
        else:
            autosave.release_lock()
