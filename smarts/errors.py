"""`InputError`, the only exception meant for users, and helpers for its messages."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """An invalid value or file. The message gives the reason in the user's terms."""


def replace_control_characters(text: str, keep_whitespace: bool = False) -> str:
    """Replace terminal control characters, line separators and bidi controls with "?"."""
    pattern = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(rf"(?![\t\n]){pattern}" if keep_whitespace else pattern, "?", text)


def quote_value(value: object) -> str:
    """Return `value` in quotation marks, truncated to 40 characters."""
    text = hex(value) if isinstance(value, int) and abs(value) > 10**100 else str(value)
    text = replace_control_characters(text[:41].replace("\t", " "))
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def format_count(count: int, noun: str) -> str:
    suffix = "" if count == 1 else "s"
    return f"{count:,} {noun}{suffix}"


def require_type[Value](value: object, expected_type: type[Value]) -> Value:
    """Return `value`, or raise InputError if it is not an instance of `expected_type`."""
    if not isinstance(value, expected_type):
        expected = "text" if expected_type is str else f"{expected_type.__name__}(...)"
        raise InputError(f"Expected {expected}, not {type(value).__name__}.")
    return value


def make_unknown_name_error(
    noun: str, name: str, known_names: Iterable[str], aliases: Iterable[str] = ()
) -> InputError:
    """Return an error that suggests the closest of `known_names` and `aliases` to `name`."""
    choices = {choice.lower(): choice for choice in known_names}
    lowercase_name = name[:100].lower()
    matches = (
        get_close_matches(lowercase_name, [*choices, *aliases], n=1, cutoff=0.75)
        or [choice for choice in choices if sorted(choice) == sorted(lowercase_name)]
        or [choice for choice in choices if len(lowercase_name) > 2 and lowercase_name in choice]
    )
    hint = f"Choose from: {', '.join(choices.values())}."
    if matches:
        hint = f"Did you mean {' or '.join(choices.get(match, match) for match in matches)}?"
    return InputError(f"Unknown {noun} {quote_value(name)}. {hint}")
