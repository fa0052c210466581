"""Grids whose cells are delimited by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from itertools import groupby, pairwise

from smarts.errors import InputError
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, make_maze_size_error
from smarts.tasks.maze.parsers.grid import NUMBER, SymbolGrid, check_row_lengths, is_single_column
from smarts.tasks.maze.parsers.header_detection import extract_body, has_words, is_caption
from smarts.tasks.maze.parsers.lines import UNKNOWN_SYMBOL, SourceLine
from smarts.tasks.maze.parsers.symbol_tables import WORDS

BARS = re.compile("[|│┃║]")
JUNCTIONS = re.compile("[+|]|(?![─━═])[\u2500-\u257f]")
TABLE_RULE = re.compile(r"(?=.*[-=─━═])(?:[-=+:|\u2500-\u257f]++|(?<=\|) (?=[-:])| (?=\|))++")
CELL_PADDING = ' "|'
FLOOR_SYMBOLS = {*"._0OF", *(word for word in WORDS if WORDS[word] == "floor")}
type Rows = list[list[str]]


def read_delimited(lines: list[SourceLine]) -> SymbolGrid | None:
    """Read a grid as a spreadsheet saves or copies it. Return None for any other format."""
    content_lines = [line for line in lines if line.text]
    for delimiter in "\t;,":
        if not (content_lines and all(delimiter in line.raw_text for line in content_lines)):
            continue
        row_lines = [line for line in lines if delimiter in line.raw_text]
        max_delimiter_count = max(line.raw_text.count(delimiter) for line in row_lines)
        if max_delimiter_count > 2 * MAX_MAZE_SIDE_CELLS:
            raise make_maze_size_error(len(row_lines), max_delimiter_count + 1)
        try:
            rows = [
                next(csv.reader([line.raw_text], delimiter=delimiter, skipinitialspace=True))
                for line in row_lines
            ]
        except csv.Error as error:
            raise InputError(f"The cells cannot be told apart: {error}.") from error
        rows = [[re.sub(r"^'(.+)'$", r"\1", cell.strip()) for cell in row] for row in rows]
        if 2 * sum(_has_single_cells([row]) for row in rows) <= len(rows):
            continue
        if all(row[-1:] == [""] for row in rows[:-1]) and len(rows[-1]) == len(rows[0]) - 1:
            rows[-1].append("")  # a comma after every row but the last
        check_row_lengths(rows, [line.number for line in row_lines])
        rows = _strip_margins(_strip_numbering(rows))
        is_table = rows and (len(rows[0]) > 1 or is_single_column([row[0] for row in rows]))
        return SymbolGrid.from_cells(rows) if is_table else None
    return None


def read_columns(lines: list[SourceLine]) -> SymbolGrid | None:
    """Read space-separated cells, none of which is empty. Return None for any other format."""
    lines = [line for line in lines if line.text]
    rows = [line.raw_text.split() for line in lines]
    if len(rows[0]) < 2 or not _has_single_cells(rows):
        return None
    cells = set[str]().union(*rows)
    if len(set(map(len, rows))) > 1:
        if len(rows) > 1 and _is_index_sequence(rows[0]) and len(rows[1]) == len(rows[0]) + 1:
            rows[0].insert(0, "")
        elif not any(map(NUMBER.fullmatch, cells)):
            return None  # the spaces may be floor
        check_row_lengths(rows, [line.number for line in lines])
    if max(map(len, cells)) > 1 and not any(
        NUMBER.fullmatch(cell) or has_words(cell) for cell in cells
    ):
        return None
    column_starts = {
        tuple(match.start() for match in re.finditer(r"\S+", line.raw_text)) for line in lines[:50]
    }
    if len(column_starts) > 1 and not cells & {*"_.0O"} and max(map(len, cells)) == 1:
        return None  # the rows have equal symbol counts by coincidence
    return SymbolGrid.from_cells(_strip_numbering(rows))


def read_single_column(lines: list[SourceLine]) -> SymbolGrid | None:
    """Read one cell per line, so that -30 is an exit and not three cells."""
    if not any(NUMBER.fullmatch(line.raw_text.strip(CELL_PADDING)) for line in lines):
        return None
    rows = [line for line in extract_body(lines) if line.text]
    cells = [line.raw_text.strip(CELL_PADDING) for line in rows]
    if not is_single_column(cells):
        return None
    if max(line.raw_text.index(cell) for line, cell in zip(rows, cells, strict=True)) >= min(
        len(line.raw_text.rstrip()) for line in rows
    ):
        return None  # the cells do not overlap, so they may be in different columns
    for previous, line in pairwise(rows):
        if line.number > previous.number + 1:
            raise InputError(
                f"Line {previous.number + 1} is empty. Remove it or, if it is floor, write a dot."
            )
    return SymbolGrid.from_cells([[cell] for cell in cells])


def read_table(lines: list[SourceLine]) -> SymbolGrid | None:
    """Read a table with a bar between all cells, so that the bars are not walls."""
    bar_line_indices = [
        index for index, line in enumerate(lines) if BARS.match(line.raw_text.lstrip())
    ]
    if not bar_line_indices or len(BARS.findall(lines[bar_line_indices[0]].raw_text)) < 3:
        return None
    if not all(_is_rule(line) or is_caption(line) for line in lines[: bar_line_indices[0]]):
        return None
    if not all(_is_rule(line) or is_caption(line) for line in lines[bar_line_indices[-1] + 1 :]):
        return None
    table_lines = lines[bar_line_indices[0] : bar_line_indices[-1] + 1]
    bands = [list(band) for is_rule, band in groupby(table_lines, _is_rule) if not is_rule]
    if len(bands) > 1 and min(map(len, bands)) > 1:  # tall cells
        return None
    parts = [BARS.split(line.raw_text.strip()) for band in bands for line in band]
    if len(set(map(len, parts))) != 1 or any(part[0] or part[-1] for part in parts):
        return None
    junction_counts = {len(JUNCTIONS.findall(line.raw_text)) for line in lines if _is_rule(line)}
    if junction_counts - {0, 2, len(parts[0]) - 1}:  # a bar is missing, so the others are walls
        return None
    rows = [[cell.strip() for cell in part[1:-1]] for part in parts]
    if not (rows[0] and _has_single_cells(rows)):
        return None
    if len(bands) == 2 < len(rows) and not any(rows[0]):  # Markdown must have a heading
        del rows[0]
    return SymbolGrid.from_cells(_strip_numbering(rows))


def _is_rule(line: SourceLine) -> bool:
    text = line.raw_text.strip()
    return bool(TABLE_RULE.fullmatch(text)) and not re.search(r"\| \||\|-\|.*\| ", text)


def _has_single_cells(rows: Rows) -> bool:
    """Return True if each entry of `rows` is one cell, and not a run such as S..# or 0110."""
    return all(
        len(cell) < 2 or NUMBER.fullmatch(cell) or _is_name(cell)
        for cell in set[str]().union(*rows)
    )


def _is_name(cell: str) -> bool:
    return len(cell) < 20 and bool(
        re.fullmatch(r"[^\W\d_]\w*", cell) and UNKNOWN_SYMBOL.search(cell.upper().strip("FG"))
    )


def _is_index_sequence(cells: list[str]) -> bool:
    return any(cells == [str(index + first) for index in range(len(cells))] for first in (0, 1))


def _strip_numbering(rows: Rows) -> Rows:
    """Remove a header of column numbers, as pandas writes, and any row numbers."""
    if len(rows) > 1 and len(rows[0]) > 2:
        if (
            not rows[0][0]
            and _is_index_sequence(rows[0][1:])
            and _is_index_sequence([row[0] for row in rows[1:]])
        ):
            return [row[1:] for row in rows[1:]]
        if _is_index_sequence(rows[0]) and rows[0][0] == "0":
            return rows[1:]
    return rows


def _strip_margins(rows: Rows) -> Rows:
    """Remove the empty outer rows and columns, unless other empty cells represent floor."""
    used_columns = [index for index, column in enumerate(zip(*rows, strict=True)) if any(column)]
    inner_rows = [row[used_columns[0] : used_columns[-1] + 1] for row in rows if any(row)]
    has_floor = FLOOR_SYMBOLS & set[str]().union(*inner_rows)
    return (
        inner_rows if (has_floor or len(used_columns) == 1) and all(map(all, inner_rows)) else rows
    )
