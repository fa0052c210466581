"""Parsing the values of a varied parameter, from a list or a range as users type them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from smarts.errors import InputError, quote_value
from smarts.params.fields import Count, Counts, Field, Number

MAX_VALUE_COUNT = 1000
# Every comma and space separates two values; or only spaces do; or only commas.
SEPARATOR_PATTERNS = (r"[,\s]+", r"\s*,?\s+", r"\s*,\s*")
SEMICOLON_HINT = "Separate the values with semicolons."
RANGE_COUNT = Count("The number of values", "", 2, MAX_VALUE_COUNT)
type ValueParser = Callable[[object], Any]


def parse_values(field: Field, raw_values: object, is_optional: bool = False) -> tuple[Any, ...]:
    """Parse an iterable, or text of the form `A,B,C`, `FROM:TO:COUNT` or `FROM:TO:COUNT:log`.

    If `is_optional`, a value may also be None, which is typed as `none` or as `field.unset_text`.
    """

    def parse_value(raw_value: object) -> Any:
        word = raw_value.strip().lower() if isinstance(raw_value, str) else ""
        if is_optional and (raw_value is None or word in ("none", field.unset_text)):
            return None
        return field.serialize_value(field.validate_value(raw_value))

    if isinstance(raw_values, str):
        if ":" in raw_values:
            raw_values = _expand_range(field, raw_values)
        else:
            raw_values = _split_list(field, raw_values, parse_value)
    if not isinstance(raw_values, Iterable):
        raise InputError(f"{field.title} needs a list of values, not {quote_value(raw_values)}.")
    values: dict[Any, None] = {}
    for value in map(parse_value, raw_values):
        if value in values:
            raise InputError(
                f"{field.title} has the value {field.describe_value(value)} twice. "
                "With decimal commas, separate the values with semicolons."
            )
        if len(values) == MAX_VALUE_COUNT:
            raise InputError(f"{field.title} may have at most {MAX_VALUE_COUNT:,} values.")
        values[value] = None
    if not values:
        raise InputError(f"{field.title} needs at least one value.")
    return tuple(values)


def _split_list(field: Field, text: str, parse_value: ValueParser) -> list[str]:
    """Split `text`, or raise if it is ambiguous: a comma or a space may be part of a number."""
    if ";" in text:
        return list(filter(None, (part.strip(" ,") for part in text.split(";"))))
    text = re.sub(r" ?/ ?", "/", text.strip(", \t\r\n"))
    if not text:
        return []
    if isinstance(field, Counts):  # commas separate such values only if spaces are within them
        return text.split(",") if re.search(r"\d\s+[-−\d]", text) else [text]
    is_mixed = "," in text and re.search(r"\s", text)
    patterns = SEPARATOR_PATTERNS if is_mixed else SEPARATOR_PATTERNS[:1]
    splits = [re.split(pattern, text) for pattern in patterns]
    has_duplicates = len(set(splits[0])) < len(splits[0])
    if is_mixed and has_duplicates and all("," in part for part in text.split(", ")):
        # In "0,1, 0,2" the repeated 0 shows that the commas are decimal ones.
        splits = splits[1:]
    valid_splits = {_try_parse_parts(field, parts, parse_value): parts for parts in splits}
    valid_splits.pop(None, None)
    if len(valid_splits) > 1:
        first, second = (
            quote_value(" | ".join(map(field.describe_value, values or ())))
            for values in list(valid_splits)[:2]
        )
        raise InputError(f"{quote_value(text)} could mean {first} or {second}. {SEMICOLON_HINT}")
    if valid_splits:
        return next(iter(valid_splits.values()))
    if _has_leading_zero(splits[0]):
        raise InputError(
            f"In {quote_value(text)} a comma could be a decimal comma. {SEMICOLON_HINT}"
        )
    return splits[0]


def _has_leading_zero(parts: list[str]) -> bool:
    """Return True if a part looks like the decimals of a number that was split at its comma."""
    return any(re.match(r"0\d", part) for part in parts)


def _try_parse_parts(
    field: Field, parts: list[str], parse_value: ValueParser
) -> tuple[Any, ...] | None:
    """Return the values of `parts`, or None if this split cannot be the intended one."""
    if type(field) is Number:  # it would reject 50,100 as ambiguous, but that may be intended
        parts = [re.sub(r"^([^,.]*),(?=\d{3}$)", r"\1.", part) for part in parts]
    with suppress(InputError):
        if not _has_leading_zero(parts):
            return tuple(map(parse_value, parts[: MAX_VALUE_COUNT + 1]))
    return None


def _expand_range(field: Field, text: str) -> list[float]:
    parts = [part.strip() for part in text.lower().split(":")]
    if not isinstance(field, Number):
        raise InputError(
            f"{field.title} is not a number, so list its values: {field.accepted_values}."
        )
    if len(parts) < 3 or parts[3:] not in ([], ["log"], ["linear"]):
        raise InputError(f"A range is FROM:TO:COUNT or FROM:TO:COUNT:log, not {quote_value(text)}.")
    first = field.validate_value(parts[0])
    last = field.validate_value(parts[1])
    count = RANGE_COUNT.validate_value(parts[2])
    is_logarithmic = "log" in parts
    if is_logarithmic and min(first, last) <= 0:
        raise InputError(f"A logarithmic range of {field.title} must lie above 0.")
    values = (np.geomspace if is_logarithmic else np.linspace)(first, last, count).tolist()
    if isinstance(field, Count):
        unit = 2 if field.even else 1
        inner_values = [round(value / unit) * unit for value in values[1:-1]]
    else:  # 0.3, not 0.30000000000000004, and no more digits than distinguish the values
        digits = 4 if is_logarithmic and abs(values[1] / first - 1) > 0.05 else 12
        inner_values = [float(f"{value:.{digits}g}") for value in values[1:-1]]
    return list(dict.fromkeys([first, *inner_values, last]))
