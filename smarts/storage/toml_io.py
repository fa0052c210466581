"""Reading and writing user-edited files: plain text and TOML."""

import io
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, String, StringType, Trivia

from smarts.errors import InputError, quote_value
from smarts.params.fields import Count
from smarts.params.settings import normalize_name
from smarts.storage.files import PathLike, check_size, write_atomically
from smarts.storage.migrations import upgrade_toml

MAX_TEXT_BYTES = 10_000_000  # enough for the largest map
MAX_NOTE_LENGTH = 10_000
MAX_TOML_STRUCTURE_LENGTH = 600_000  # unquoted characters; enough for every critter's heading
VERSION = 2

_QUOTES_AND_COMMENTS = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_TOKENS = re.compile(rf"""{_QUOTES_AND_COMMENTS.pattern}|[][{{}}=,\n]|[\w-]++""", re.DOTALL)
MAX_KEY_DEPTH = 10  # `find_key_lines` omits longer paths, which bounds its memory

type KeyPath = tuple[str | int, ...]


def is_toml(path: PathLike, text: str) -> bool:
    """Return True if `path` ends in .toml or Notepad's .toml.txt, or `text` starts `version =`."""
    has_toml_suffix = Path(path).name.lower().endswith((".toml", ".toml.txt"))
    return has_toml_suffix or bool(re.match(r"\s*version *= *\d", text))


def read_text(path: PathLike) -> str:
    check_size(path, MAX_TEXT_BYTES)
    return decode_text(Path(path).read_bytes())


def decode_text(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text. Save it again with the encoding UTF-8") from error


def write_text(path: PathLike, text: str) -> None:
    with write_atomically(path) as file:
        file.write(text.encode())


def parse_toml(text: str, max_structure_length: int = MAX_TOML_STRUCTURE_LENGTH) -> dict[str, Any]:
    """Parse `text`, normalize its top-level keys, and migrate it to the current version."""
    _check_complexity(text, max_structure_length)
    try:
        values = normalize_keys(tomllib.loads(_quote_fractions(text)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(_describe_syntax_error(error, text)) from error
    except InputError:
        raise
    except (RecursionError, ValueError) as error:  # excessive nesting, or too many digits
        raise InputError("it is not valid TOML") from error
    version = Count("version", "", 1, 10**6).validate_value(values.pop("version", 1))
    if version > VERSION:
        raise InputError("it was written for a newer SMARTS. Update SMARTS to open it")
    upgrade_toml(values, version)
    return values


def _quote_fractions(text: str) -> str:
    """Quote values such as 2/3, which TOML lacks.

    Also append a newline, so that an error on the last line has a line number.
    """
    pattern = re.compile(
        rf"{_QUOTES_AND_COMMENTS.pattern}|(=[ \t]*+)([+-]?\d++ ?/ ?\d++)", re.DOTALL
    )
    return (
        pattern.sub(lambda match: f'{match[1]}"{match[2]}"' if match[1] else match[0], text) + "\n"
    )


def _check_complexity(text: str, max_length: int) -> None:
    """Raise InputError if `text` would be too slow to parse.

    tomllib takes a minute for a million values, and hours for one key of a million parts.
    """
    structure = _QUOTES_AND_COMMENTS.sub("_", text)
    if len(structure) > max_length:
        raise InputError(f"it has more than {max_length:,} characters outside quotes")
    if re.search(r"(?:\.[ \t]*+[\w-]++[ \t]*+){50}", structure):
        raise InputError("it has a name with more than 50 dots")


def find_key_lines(text: str) -> dict[KeyPath, int]:
    """Map the path of each table and key in valid TOML to the number of its first line.

    An example of a path is ("groups", 0, "name").
    """
    lines: dict[KeyPath, int] = {}
    for path, line_number in _scan_key_paths(text):
        for depth in range(1, min(len(path), MAX_KEY_DEPTH) + 1):
            lines.setdefault(path[:depth], line_number)
    return lines


def _scan_key_paths(text: str) -> Iterator[tuple[KeyPath, int]]:
    """Yield the path and line number of each table header, key and inline table."""
    array_lengths: Counter[KeyPath] = Counter()  # of each array of tables
    parents: list[KeyPath] = [()]  # the last header's table, then each open array or inline table
    key_parts: list[str] = []
    value_path: KeyPath = ()  # empty while a key or a header is being read
    bracket_count = 0  # at the start of the header that is being read
    for token, line_number in _tokenize_toml(text):
        match token:
            case "[" if not value_path:
                bracket_count += 1
            case "]" if not value_path:
                if key_parts:
                    parents = [_resolve_header(key_parts, bracket_count == 2, array_lengths)]
                    yield parents[0], line_number
                key_parts = []
                bracket_count = 0
            case "=":
                value_path = (*parents[-1], *key_parts)
                key_parts = []
                yield value_path, line_number
            case "[":
                parents.append(value_path)
                value_path = (*value_path, 0)
            case "{":
                yield value_path, line_number
                parents.append(value_path)
                value_path = ()
            case "]" | "}":
                value_path = parents.pop()
            case ",":
                index = value_path[-1]
                value_path = (*parents[-1], index + 1) if isinstance(index, int) else ()
            case "\n":
                if len(parents) == 1:
                    value_path = ()
            case _ if not value_path:
                key_parts.append(normalize_name(token.strip("\"'")))


def _tokenize_toml(text: str) -> Iterator[tuple[str, int]]:
    """Yield each token and its line number, omitting comments and the dots of dotted keys."""
    line_number = 1
    for match in _TOKENS.finditer(text):
        if not match[0].startswith("#"):
            yield match[0], line_number
        line_number += match[0].count("\n")


def _resolve_header(
    key_parts: list[str], is_array: bool, array_lengths: Counter[KeyPath]
) -> KeyPath:
    """Return a header's path, with an index after each array of tables. Updates `array_lengths`."""
    path: KeyPath = ()
    for depth, key_part in enumerate(key_parts, 1):
        path = (*path, key_part)
        if is_array and depth == len(key_parts):
            array_lengths[path] += 1
        if path in array_lengths:
            path = (*path, array_lengths[path] - 1)
    return path


def normalize_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in table.items():
        if normalize_name(key) in values:
            raise InputError(f"{normalize_name(key)} is given twice")
        values[normalize_name(key)] = value
    return values


def pop_text(values: dict[str, Any], key: str, max_length: int = MAX_NOTE_LENGTH) -> str:
    text = values.pop(key, "")
    if not isinstance(text, str) or len(text) > max_length:
        raise InputError(f"{key} must be text in quotes, of at most {max_length:,} characters")
    return text


def validate_note(note: object) -> str:
    return pop_text({"note": note}, "note")


def _describe_syntax_error(error: tomllib.TOMLDecodeError, text: str) -> str:
    position = re.search(r"at line (\d+), column \d+\)$", str(error))
    if not position:
        return f"it is not valid TOML: {error}. Is a closing quote or bracket missing?"
    line = text.split("\n")[int(position[1]) - 1].strip()
    hints = {
        r"\xa0": "It has a no-break space, as pasted text can. Type its spaces again.",
        r"[“”‘’]": 'Use straight quotes, as in name = "Tables".',
        r"=\s*-?(\d*,\d|\.\d)": "Write decimals with a zero and a point, as in 0.05.",
        r"(?i)=\s*(true|false)\b": "Write true and false in small letters.",
        r"=\s*[A-Za-z]": 'Put words in quotes, as in memory = "table".',
        r"^\[groups\]": "Head each group with [[groups]], in double brackets.",
        r"^[^=\[]*$": "Write name = value, or start a title or comment with #.",
    }
    hint = next((hint for pattern, hint in hints.items() if re.search(pattern, line[:200])), "")
    cause = "That name is given twice." if "overwrite" in str(error) else hint or f"{error}."
    return f"line {position[1]}, {quote_value(line)}, is not valid TOML. {cause}"


def write_toml(path: PathLike, values: Mapping[str, Any], multiline_key: str = "") -> None:
    write_text(path, as_toml(values, multiline_key))


def as_toml(values: Mapping[str, Any], multiline_key: str = "") -> str:
    """Format `values` as TOML, with one line for each item of the list at `multiline_key`."""
    document = tomlkit.document()
    for key, value in {"version": VERSION, **values}.items():
        document[key] = (
            _create_multiline_array(value) if key == multiline_key else _convert_strings(value)
        )
    return tomlkit.dumps(document)


def _create_multiline_array(items: Iterable[Any]) -> Array:
    array = tomlkit.array()
    for item in map(_convert_strings, items):
        if isinstance(item, dict):
            table = tomlkit.inline_table()
            table.update(item)
            item = table
        array.append(item)
    return array.multiline(True)


def _convert_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _convert_strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_convert_strings, value))
    return _create_string_item(value) if isinstance(value, str) else value


def _create_string_item(text: str) -> String:
    """Return a TOML string that keeps the line breaks of `text`.

    The escaping is done here, since some of tomlkit's escapes are not valid TOML 1.0.
    """
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    escaped = re.sub(r"[\x00-\x09\x0b-\x1f\x7f]", lambda match: rf"\u{ord(match[0]):04x}", escaped)
    if "\n" in text:
        return String(StringType.MLB, text, f"\n{escaped}", Trivia())
    return String(StringType.SLB, text, escaped, Trivia())
