"""A command's output files. If one cannot be written, its content goes to a fallback path."""

import itertools
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from smarts.errors import InputError
from smarts.storage.files import check_writable, get_data_directory, is_device

type Writer = Callable[[str], object]


class OutputFiles:
    def __init__(
        self,
        *outputs: tuple[str | None, Writer],
        source: str | None,
        in_place_path: str | None = None,
    ) -> None:
        """Check that `outputs` are writable, and overwrite neither each other nor `source`.

        An output is a path, or None if it was not requested, with the function that writes it.
        Only `in_place_path` may be `source`, and only if it is a .smarts file.
        """
        self._outputs = [(path, write) for path, write in outputs if path]
        targets = set()
        for path, _ in self._outputs:
            check_writable(path)
            target = Path(path).resolve()
            if target in targets:
                raise InputError(f"Cannot write {path}: it is named for two results.")
            is_in_place = path == in_place_path and Path(path).suffix.lower() == ".smarts"
            if source and target == Path(source).resolve() and not is_in_place:
                raise InputError(f"Cannot write {path}: it is the file being read.")
            targets.add(target)

    def write_all(self) -> int:
        """Write every output, report the failures, and return the exit status."""
        results = [_write_with_fallback(path, write) for path, write in self._outputs]
        error_messages = list(filter(None, results))
        for error_message in error_messages:
            print(f"smarts: {error_message}", file=sys.stderr)
        return 2 if error_messages else 0


def _write_with_fallback(path: str, write: Writer) -> str:
    """Return an error message, or "" if `path` itself was written."""
    try:
        write(path)
    except InputError as error:
        directories = [] if is_device(path) else [Path(path).parent]
        for directory in (*directories, get_data_directory() / "rescued"):
            with suppress(InputError, OSError):
                directory.mkdir(parents=True, exist_ok=True)
                fallback_path = _find_unused_path(directory, Path(path))
                write(fallback_path)
                return f"{error} It was written to {fallback_path} instead."
        return str(error)
    return ""


def _find_unused_path(directory: Path, original: Path) -> str:
    names = (f"{original.stem}-{number}{original.suffix}" for number in itertools.count(2))
    return next(str(directory / name) for name in names if not os.path.lexists(directory / name))
