"""Collecting the errors in a lesson's file, to report them all at once with their line numbers."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from smarts.errors import InputError
from smarts.params.settings import normalize_name
from smarts.storage.toml_io import find_key_lines

MAX_REPORTED_ERRORS = 10
MAX_TRIED_KEYS = 200
type KeyPath = tuple[str | int, ...]  # such as ("questions", 0, "ask")


class ErrorCollector:
    def __init__(self, text: str) -> None:
        self._text = text
        self._errors: list[tuple[KeyPath, str]] = []

    def add_error(self, message: str, *key_path: str | int) -> None:
        self._errors.append((key_path, message))

    @contextmanager
    def collect_errors(self, *key_path: str | int) -> Iterator[None]:
        """Record an InputError from the block under `key_path`, and suppress it."""
        try:
            yield
        except InputError as error:
            self.add_error(str(error), *key_path)

    def try_read[Value](
        self, reader: Callable[[Any], Value], document: dict[str, Any]
    ) -> Value | None:
        """Return `reader(document)`, or record its InputError and return None.

        The error is attributed to the last key whose removal changes the message.
        """

        def get_error_message(values: Any) -> str:
            try:
                reader(values)
            except InputError as error:
                return str(error)
            return ""

        try:
            return reader(document)
        except InputError as error:
            message = str(error)
        removals = itertools.islice(_iter_key_removals(document), MAX_TRIED_KEYS)
        key_paths = (path for path, values in removals if get_error_message(values) != message)
        self.add_error(message, *next(key_paths, ()))
        return None

    def raise_errors(self) -> None:
        """Raise one InputError that lists the recorded errors, if there are any."""
        if not self._errors:
            return
        line_by_key_path = find_key_lines(self._text)
        located_messages = []
        for key_path, message in self._errors:
            prefixes = (key_path[:depth] for depth in range(len(key_path), 0, -1))
            line_number = next(filter(None, map(line_by_key_path.get, prefixes)), 0)
            location = f"line {line_number}: " if line_number else ""
            located_messages.append((line_number, location + re.sub(r"(?<![.?…])$", ".", message)))
        lines = [message for _, message in sorted(located_messages)[:MAX_REPORTED_ERRORS]]
        error_count = len(self._errors)
        if error_count > 1:
            suffix = ", beginning with" if error_count > MAX_REPORTED_ERRORS else ""
            lines.insert(0, f"it has {error_count} mistakes{suffix}:")
        raise InputError("\n".join(lines))


def _iter_key_removals(values: Any) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the path of each key, from last to first, with a copy of `values` that lacks it."""
    for key in reversed(values if isinstance(values, dict) else range(len(values))):
        name: Any = normalize_name(key) if isinstance(key, str) else key
        child = values[key]
        is_searched = name in ("params", "groups", "changes") or isinstance(values, list)
        if is_searched and isinstance(child, dict | list):
            for key_path, reduced_child in _iter_key_removals(child):
                reduced_values = values.copy()
                reduced_values[key] = reduced_child
                yield (name, *key_path), reduced_values
        if isinstance(values, dict):
            yield (name,), {other: value for other, value in values.items() if other != key}
