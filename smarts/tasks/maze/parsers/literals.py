"""Grids as nested lists in Python, numpy, JSON, C or MATLAB. They are parsed, never executed."""

import re
from dataclasses import dataclass, field

from smarts.errors import InputError, quote_value
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS
from smarts.tasks.maze.parsers.grid import NUMBER, SymbolGrid, check_row_lengths, is_single_column
from smarts.tasks.maze.parsers.lines import SourceLine

OPENING_BRACKETS = "[({"
CLOSING_BRACKETS = "])}"
MAX_LIST_COUNT = 5 * MAX_MAZE_SIDE_CELLS
MAX_NESTING_DEPTH = 20
TOKEN = re.compile(r"""b?'[^']*'|b?"[^"]*"|[][(){};]|//.*|#(?!\s*[],}]).*|[^][(){};,\s'"]+""")
WRAPPERS = re.compile(r"(\w+\.)?(list|tuple|array)")  # calls that may wrap a row


@dataclass
class BracketGroup:
    """The tokens and nested groups between a pair of brackets."""

    line: int
    bracket: str
    starts_line: bool = False
    values: list[str] = field(default_factory=list)
    groups: list[BracketGroup] = field(default_factory=list)
    next_token: str = ""

    @property
    def row(self) -> list[str] | None:
        if len(self.groups) == 1 and self.bracket == "(" and not self.values:  # array([0, 1])
            return self.groups[0].row
        return None if self.groups or not self.values else self.values


def read_literal(lines: list[SourceLine]) -> SymbolGrid | None:
    if not any(bracket in line.raw_text for line in lines for bracket in OPENING_BRACKETS):
        return None
    root = _parse_brackets(lines)
    printed_rows = [group for group in root.groups if group.starts_line and group.bracket == "["]
    is_printed = len(printed_rows) > 1 and all(group.row for group in printed_rows)
    tables = (
        [BracketGroup(printed_rows[0].line, "", groups=printed_rows)]
        if is_printed
        else _find_tables(root)
    )
    if not tables:
        return None
    if len(tables) > 1:
        raise InputError(f"A second list begins at line {tables[1].line}. Give just one.")
    table = tables[0]
    rows = [group.row or [] for group in table.groups]
    if "..." in table.values or any("..." in row for row in rows):
        raise InputError(
            "Part of the array was left out, at the “...”. Print array.tolist() instead."
        )
    code_tokens = [token for token in table.values if not WRAPPERS.fullmatch(token)]
    code_tokens += [token for row in rows for token in row if not _is_value(token)]
    if table.next_token.startswith(("*", "+", "-", "/", ".T")):
        code_tokens.append(table.next_token)
    if code_tokens:
        raise InputError(
            f"The list at line {table.line} has {quote_value(code_tokens[0])}, which is code. "
            "Nothing is run, so write out every cell."
        )
    rows = [
        [token.lstrip("b")[1:-1] if token[-1] in "'\"" else token for token in row] for row in rows
    ]
    is_string_per_row = all(len(row) == 1 and row[0] for row in rows)
    if is_string_per_row and not is_single_column([row[0] for row in rows]):
        rows = [list(row[0]) for row in rows]
    check_row_lengths(rows, [group.line for group in table.groups])
    return SymbolGrid.from_cells(rows)


def _is_value(token: str) -> bool:
    is_word = token.isidentifier() and token not in ("for", "if")
    return len(token) == 1 or token[-1] in "'\"" or is_word or bool(NUMBER.fullmatch(token))


def _parse_brackets(lines: list[SourceLine]) -> BracketGroup:
    stack = [BracketGroup(1, "")]
    list_count = 0
    closed_group = None
    for line in lines:
        if len(line.raw_text) > 100_000 and line.raw_text.count(",") > 2 * MAX_MAZE_SIDE_CELLS**2:
            raise _make_size_error(line)
        for index, token in enumerate(TOKEN.findall(line.raw_text)):
            if closed_group:
                closed_group.next_token = token
                closed_group = None
            if token in OPENING_BRACKETS:
                group = BracketGroup(line.number, token, starts_line=index == 0)
                stack[-1].groups.append(group)
                stack.append(group)
                list_count += 1
                if list_count > MAX_LIST_COUNT or len(stack) > MAX_NESTING_DEPTH:
                    raise _make_size_error(line)
            elif token in CLOSING_BRACKETS:
                closed_group = _split_at_semicolons(stack.pop()) if len(stack) > 1 else None
            elif not token.startswith(("#", "//")) or (token == "#" and "]" in line.raw_text):
                stack[-1].values.append(token)
    if len(stack) > 1 and _find_tables(stack[0]):
        raise InputError(f"The bracket on line {stack[-1].line} is never closed.")
    return stack[0]


def _make_size_error(line: SourceLine) -> InputError:
    return InputError(
        f"At line {line.number} there are too many lists or values for a maze. "
        f"The limit is {MAX_MAZE_SIDE_CELLS:,} × {MAX_MAZE_SIDE_CELLS:,} cells."
    )


def _split_at_semicolons(group: BracketGroup) -> BracketGroup:
    """Split `group` into MATLAB's semicolon-separated rows."""
    if group.bracket == "[" and ";" in group.values and not group.groups:
        rows = (row.split("\n") for row in "\n".join(group.values).split(";"))
        cells = ([token for token in row if token] for row in rows)
        group.groups = [BracketGroup(group.line, "[", values=row) for row in cells if row]
        group.values = []
    return group


def _find_tables(group: BracketGroup) -> list[BracketGroup]:
    """Return the lists that contain rows. A call's or a dictionary's brackets are not a list."""
    rows = [child.row for child in group.groups]
    is_list = group.bracket == "[" or (
        bool(group.bracket) and len(rows) > 1 and all(map(WRAPPERS.fullmatch, group.values))
    )
    if is_list and rows and all(rows):
        return [group]
    return [table for child in group.groups for table in _find_tables(child)]
