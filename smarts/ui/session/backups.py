"""Automatic backups of unsaved documents that were replaced, listed under File → Earlier runs."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from smarts.storage.files import get_backup_directory, translate_file_errors

MAX_BACKUP_AGE_DAYS = 30
MAX_BACKUP_BYTES = 2_000_000_000


class Backup(NamedTuple):
    time: float
    nbytes: int
    path: Path

    @property
    def title(self) -> str:
        modified = datetime.fromtimestamp(self.time)
        description = self.path.stem.partition(" - ")[2]
        return f"{description}\t{modified.day} {modified:%b, %H:%M}"


def list_backups() -> list[Backup]:
    """Return all backups, the newest first."""
    backups = []
    with suppress(OSError):
        for path in get_backup_directory().glob("* - *.smarts"):
            with suppress(OSError):
                status = path.stat()
                backups.append(Backup(status.st_mtime, status.st_size, path))
    return sorted(backups, key=lambda backup: (backup.time, backup.path), reverse=True)


def delete_backups(should_delete: Callable[[Path], bool]) -> None:
    for backup in list_backups():
        if should_delete(backup.path):
            with translate_file_errors(backup.path, "delete"):
                backup.path.unlink(missing_ok=True)


def write_backup(title: str, save: Callable[[Path], object]) -> None:
    """Call `save` with a new backup path, then delete backups over the age or total size limit."""
    directory = get_backup_directory()
    with translate_file_errors(directory, "write"):
        directory.mkdir(parents=True, exist_ok=True)
    save(directory / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f} - {title}.smarts")
    total_bytes = 0
    for backup in list_backups():
        total_bytes += backup.nbytes
        if (
            total_bytes > MAX_BACKUP_BYTES
            or time.time() - backup.time > MAX_BACKUP_AGE_DAYS * 24 * 3600
        ):
            with suppress(OSError):
                backup.path.unlink()
