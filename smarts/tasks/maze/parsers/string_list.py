"""Grids as a list of strings, with one string per row."""

import re

from smarts.errors import InputError
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, make_maze_size_error
from smarts.tasks.maze.parsers.character_grid import make_ambiguous_space_error
from smarts.tasks.maze.parsers.grid import SymbolGrid
from smarts.tasks.maze.parsers.header_detection import has_words
from smarts.tasks.maze.parsers.lines import MAX_LINE_COUNT, SourceLine

STRING_OR_COMMENT = re.compile(r"""(["'])(?P<row>[^"']*)\1(?=\s*([],)#]|$))|#.*""")


def find_string_lists(
    lines: list[SourceLine], translation: dict[int, str]
) -> list[list[SourceLine]]:
    """Return the strings of each Python list in `lines`, such as a FrozenLake map."""
    if sum(line.raw_text.count(",") for line in lines) > MAX_LINE_COUNT:
        return []
    lists: list[list[SourceLine]] = [[]]
    for line in lines:
        end = 0
        for match in [*STRING_OR_COMMENT.finditer(line.raw_text), None]:
            if re.search(r"[][=:]", line.raw_text[end : match and match.start()]):
                lists.append([])
            if match and match["row"] is not None:
                lists[-1].append(
                    SourceLine.from_raw_text(
                        line.number, match["row"], translation, match.start("row")
                    )
                )
            end = match.end() if match else end
    return lists


def is_foreign_row_list(rows: list[SourceLine]) -> bool:
    return len(rows) > 1 and all(row.length > 1 and not has_words(row.raw_text) for row in rows)


def read_strings(lines: list[SourceLine]) -> SymbolGrid:
    """Read one row per string. The quotes delimit the row, so every space is floor."""
    width = lines[0].length
    if max(width, len(lines)) > MAX_MAZE_SIDE_CELLS + 2:
        raise make_maze_size_error(len(lines), width)
    for line in lines:
        if line.length != width:
            raise InputError(
                f"The row at {line.format_location(0)} has {line.length:,} cells, "
                f"but the first row has {width:,}."
            )
    if width > 1 and not any(line.text[1::2].strip() for line in lines):
        raise make_ambiguous_space_error(lines[0].format_location(1))
    return SymbolGrid.from_rows({line: line.symbols.ljust(width) for line in lines})
