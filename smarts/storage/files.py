"""Atomic file writes, and I/O errors that name the file."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

from smarts.errors import InputError

type PathLike = str | os.PathLike[str]

# Installation moves the resources into the package. In a checkout they are its sibling.
_PACKAGE = Path(__file__).parents[1]
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"

TEMPORARY_FILE_PATTERN = ".smarts-*.part"
_temporary_paths: set[Path] = set()  # currently being written, by any thread


def get_backup_directory() -> Path:
    return get_data_directory().absolute() / "earlier runs"


def get_data_directory() -> Path:
    return Path(os.environ.get("SMARTS_DATA") or platformdirs.user_data_dir("smarts", False))


def is_device(path: PathLike) -> bool:
    """Return True if `path` is a character device or a FIFO, such as the standard output."""
    return Path(path).is_char_device() or Path(path).is_fifo()


@contextmanager
def translate_file_errors(path: PathLike, operation: str) -> Iterator[None]:
    """Re-raise I/O and input errors as an InputError that names `operation` and `path`."""
    try:
        yield
    except (OSError, InputError, UnicodeEncodeError) as error:
        cause = str(getattr(error, "strerror", None) or error)
        punctuation = "" if cause.endswith((".", "?")) else "."
        raise InputError(f"Cannot {operation} {os.fspath(path)}: {cause}{punctuation}") from error


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` only after it is flushed to disk."""
    with translate_file_errors(path, "write"):
        if is_device(path):
            with Path(path).open("wb") as device:
                yield device
            return
        target = Path(os.path.realpath(path))
        temporary_path = _choose_temporary_path(target)
        try:
            _temporary_paths.add(temporary_path)
            with temporary_path.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary_path)
            _replace_target(target, temporary_path)
        finally:
            with suppress(OSError):
                temporary_path.unlink()
            _temporary_paths.discard(temporary_path)


def _replace_target(target: Path, temporary_path: Path) -> None:
    try:
        temporary_path.replace(target)
    except PermissionError as error:
        if os.name == "nt":  # Windows reports a locked file as "access denied"
            raise InputError("it may be open in another program, such as Excel") from error
        raise


def is_writing() -> bool:
    return bool(_temporary_paths)


def discard_temporary_files() -> None:
    """Delete the files being written, before the process exits without unwinding."""
    for temporary_path in _temporary_paths.copy():
        with suppress(OSError):
            temporary_path.unlink()


def check_writable(path: PathLike) -> None:
    """Raise InputError if `path` cannot be written, so that a command fails before its work."""
    with translate_file_errors(path, "write"):
        if not is_device(path):
            target = Path(os.path.realpath(path))
            _create_and_delete(_choose_temporary_path(target))
            with suppress(FileExistsError):  # only the file system knows which names it accepts
                _create_and_delete(target)


def _create_and_delete(path: Path) -> None:
    path.touch(exist_ok=False)
    path.unlink()


def _choose_temporary_path(target: Path) -> Path:
    # Not `exists` or `is_dir`: they return False for every OSError, such as PermissionError.
    try:
        mode = target.lstat().st_mode
    except FileNotFoundError, NotADirectoryError:
        if not target.parent.is_dir():
            raise InputError("its folder does not exist") from None
    else:
        if stat.S_ISDIR(mode):
            raise InputError("it is a folder")
        if stat.S_ISLNK(mode):
            raise InputError("it is a link that leads back to itself")
        if not os.access(target, os.W_OK):
            raise InputError("it is read-only")
    return target.with_name(TEMPORARY_FILE_PATTERN.replace("*", secrets.token_hex(6)))


def check_size(path: PathLike, max_bytes: int) -> None:
    size = Path(path).stat().st_size
    if not Path(path).is_file():
        raise InputError("it is a folder" if Path(path).is_dir() else "it is not an ordinary file")
    if size == 0:
        raise InputError("it is empty")
    if size > max_bytes:
        raise InputError(f"it is larger than the limit of {max_bytes / 1e6:g} MB")
