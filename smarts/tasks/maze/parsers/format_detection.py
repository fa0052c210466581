"""Detection of a text's format, and dispatch to its reader."""

import re
from collections.abc import Collection
from dataclasses import replace

from smarts.errors import InputError
from smarts.tasks.maze.parsers.character_grid import read_foreign_grid, read_packed_grid
from smarts.tasks.maze.parsers.delimited import (
    read_columns,
    read_delimited,
    read_single_column,
    read_table,
)
from smarts.tasks.maze.parsers.edge_walls import read_edge_walls
from smarts.tasks.maze.parsers.grid import SymbolGrid
from smarts.tasks.maze.parsers.header_detection import extract_body, has_words, strip_captions
from smarts.tasks.maze.parsers.lines import (
    CANONICAL_SYMBOLS,
    SETTING,
    SYMBOL_HELP,
    SourceLine,
    find_unknown_symbol_error,
    split_source_lines,
)
from smarts.tasks.maze.parsers.literals import read_literal
from smarts.tasks.maze.parsers.string_list import (
    find_string_lists,
    is_foreign_row_list,
    read_strings,
)

MOVING_AI = re.compile(
    r"\s*type \w+\s+(?=.*?height +(\d{1,9}))(?=.*?width +(\d{1,9}))"
    r"(?:\w+ +\d+\s+){2}map[ \t]*[\r\n]",
    re.S,
)

QUOTES = re.compile(r"(\"{3}|'{3})\\?\s*$")


def parse_text_grid(text: str, custom_symbols: Collection[str] = ()) -> SymbolGrid:
    """Parse `text` in any supported format. `custom_symbols` are those that a scenario defines."""
    translation = CANONICAL_SYMBOLS | dict.fromkeys(map(ord, custom_symbols), ".")
    lines = split_source_lines(text.replace("\ufe0f", ""), translation)  # U+FE0F follows some emoji
    if header := MOVING_AI.match(text[:200].removeprefix("\ufeff")):
        return _read_moving_ai(lines, int(header[1]), int(header[2]))
    if grid := read_single_column(lines) or read_table(lines) or read_edge_walls(lines):
        return grid
    # A comment's # and numpy's ... do not indicate a drawing.
    is_drawing = any(line.is_native and line.raw_text.strip() not in ("#", "...") for line in lines)
    grid = None if is_drawing else _read_list_or_delimited(lines, translation)
    if grid:
        return grid
    drawing = strip_captions(lines)
    symbol_error = find_unknown_symbol_error(drawing)
    if not symbol_error:
        return read_packed_grid(drawing)
    return _read_foreign_text(lines, symbol_error)


def _read_list_or_delimited(
    lines: list[SourceLine], translation: dict[int, str]
) -> SymbolGrid | None:
    lists = find_string_lists(lines, translation)
    native_lists = [rows for rows in lists if any(row.is_native for row in rows)]
    # Strings of one character are cells, not rows.
    has_row_strings = len(native_lists) == 1 and native_lists[0][0].length > 1
    if not has_row_strings:
        grid = read_literal(lines) or read_delimited(extract_body(lines))
        if grid:
            return grid
    candidates = native_lists or list(filter(is_foreign_row_list, lists))
    if not candidates:
        return None
    if len(candidates) > 1:
        raise InputError(
            f"A second list begins at {candidates[1][0].format_location(0)}. Give one list, "
            "with a string a row."
        )
    try:
        return read_strings(candidates[0])
    except InputError as error:
        symbol_error = find_unknown_symbol_error(candidates[0]) if native_lists else None
        raise symbol_error or error from None


def _read_foreign_text(lines: list[SourceLine], symbol_error: InputError) -> SymbolGrid:
    """Read non-native symbols. Raise `symbol_error` if they look like a typo in native ones."""
    if grid := read_literal(lines):
        return grid
    if assignments := [line for line in lines if SETTING.match(line.raw_text)]:
        quote_indices = [index for index, line in enumerate(lines) if QUOTES.search(line.raw_text)]
        if len(quote_indices) != 2 or assignments != [lines[quote_indices[0]]]:
            raise find_unknown_symbol_error(assignments) or symbol_error
        closing_line = lines[quote_indices[1]]  # of a multiline string
        if closing_line.raw_text.strip(" \t\"'"):
            raise symbol_error
        lines = lines[quote_indices[0] + 1 : quote_indices[1]]
    body = extract_body(lines)
    content_lines = [line for line in body if line.text]
    if not content_lines:
        raise symbol_error
    if grid := read_delimited(body) or read_columns(body):
        return grid
    if all(has_words(line.raw_text) and " " in line.text.strip() for line in content_lines):
        raise InputError(f"There are words here, but no maze. Draw one with {SYMBOL_HELP}.")
    if any("\t" in line.text for line in content_lines):
        raise symbol_error
    try:
        return read_foreign_grid(body)
    except InputError:
        if sum(not line.is_native for line in content_lines) == 1:
            raise symbol_error from None
        raise


def _read_moving_ai(lines: list[SourceLine], height: int, width: int) -> SymbolGrid:
    content_lines = [line for line in lines if line.text]
    header_index = next(
        index for index, line in enumerate(content_lines) if line.raw_text.rstrip().endswith("map")
    )
    rows = {line: line.raw_text.strip() for line in content_lines[header_index + 1 :]}
    if len(rows) != height or not height:
        raise InputError(f"The header says {height:,} rows, but there are {len(rows):,}.")
    for line, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"Line {line.number} has {len(row):,} cells, but the header says {width:,}."
            )
    return replace(SymbolGrid.from_rows(rows), source_format="movingai")
