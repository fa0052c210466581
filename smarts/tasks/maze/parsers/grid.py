"""The output of every reader: a symbol for each cell, not yet mapped to a tile."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from smarts.errors import InputError, format_count
from smarts.simulation.base import Cell
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, make_maze_size_error
from smarts.tasks.maze.parsers.lines import SourceLine

type Mask = NDArray[np.bool_]
MAX_SYMBOL_COUNT = 60
NUMBER = re.compile(r"[-+−]?(?!0\d)([0-9]{1,30}([.,][0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


def format_cell_position(cell: Cell) -> str:
    return f"row {cell[0]}, column {cell[1]}"


@dataclass(frozen=True, eq=False)
class SymbolGrid:
    symbols: tuple[str, ...]  # a blank cell's is a space
    codes: NDArray[np.uint8]  # [row, column]: indices into `symbols`
    source_format: str  # packed, separated, ruled, picture or movingai
    format_location: Callable[[Cell], str] = format_cell_position  # a cell's source position
    extent: str = "the maze"
    thin_walls: Mask | None = None  # as in `Plan`
    openings: tuple[Cell, ...] | None = None  # the cells at gaps in a thin outer wall

    def __post_init__(self) -> None:
        check_size(*self.codes.shape)

    @classmethod
    def from_rows(
        cls, rows: Mapping[SourceLine, str], indent: int = 0, pitch: int = 1
    ) -> SymbolGrid:
        """Create a grid from `rows` of one character per cell."""
        lines = list(rows)
        text = "".join(rows.values())
        code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        is_present = np.zeros(int(code_points.max(initial=0)) + 1, bool)
        is_present[code_points] = True
        used_code_points = np.flatnonzero(is_present).tolist()
        _check_symbol_count(len(used_code_points))
        codes = (is_present.cumsum() - 1).astype(np.uint8).take(code_points).reshape(len(rows), -1)
        first = lines[0].number
        last = lines[-1].number
        return cls(
            tuple(map(chr, used_code_points)),
            codes,
            "packed",
            lambda cell: lines[cell[0]].format_location(indent + pitch * cell[1]),
            f"lines {first} to {last}" if first < last else f"line {first}",
        )

    @classmethod
    def from_cells(
        cls, rows: Sequence[Sequence[str]], source_format: str = "separated"
    ) -> SymbolGrid:
        """Create a grid from equal-length `rows` of one word, number or character per cell."""
        check_size(len(rows), len(rows[0]))
        spellings = set[str]().union(*rows)
        _check_symbol_count(len(spellings) // 4)  # a number has several spellings
        symbol_by_spelling = {spelling: normalize_symbol(spelling) for spelling in spellings}
        symbols = tuple(sorted(set(symbol_by_spelling.values())))
        _check_symbol_count(len(symbols))
        code_by_spelling = {
            spelling: symbols.index(symbol) for spelling, symbol in symbol_by_spelling.items()
        }
        codes = np.array(
            [[code_by_spelling[spelling] for spelling in row] for row in rows], np.uint8
        )
        return cls(symbols, codes, source_format)

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = [int(np.count_nonzero(self.codes == code)) for code in range(len(self.symbols))]
        return {symbol: count for symbol, count in zip(self.symbols, counts, strict=True) if count}

    def match_symbols(self, symbols: Sequence[str]) -> Mask:
        return self.map_symbols([symbol in symbols for symbol in self.symbols]).view(bool)

    def map_symbols(self, values: Sequence[int]) -> NDArray[np.uint8]:
        """Return [row, column] of `values`, which has one entry per symbol."""
        translated = bytearray(self.codes.tobytes()).translate(bytes(values).ljust(256))
        return np.frombuffer(translated, np.uint8).reshape(self.codes.shape)


def find_true_cells(mask: Mask, max_count: int) -> list[Cell]:
    """Return the first `max_count` cells where `mask` is True, in row-major order."""
    return [divmod(index, mask.shape[1]) for index in np.flatnonzero(mask)[:max_count].tolist()]


def normalize_symbol(text: str) -> str:
    """Return the canonical spelling of `text`, so that 1, +1 and 1.0 are equal."""
    text = text.strip()
    if NUMBER.fullmatch(text):
        return f"{float(text.replace('−', '-').replace(',', '.')) + 0:.12g}"
    return text or " "


def is_single_column(rows: Sequence[str]) -> bool:
    """Return True if each row is one cell, and the cells mix numbers with single characters."""
    symbols = [row for row in rows if not NUMBER.fullmatch(row)]
    return 0 < len(symbols) < len(rows) and all(len(symbol) == 1 for symbol in symbols)


def check_size(height: int, width: int) -> None:
    if not (height and width):
        raise InputError("The maze has no cells.")
    if max(height, width) > MAX_MAZE_SIDE_CELLS + 2:
        raise make_maze_size_error(height, width)


def check_row_lengths(rows: Sequence[Sequence[str]], line_numbers: Sequence[int]) -> None:
    for row, line_number in zip(rows, line_numbers, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(
                f"The row on line {line_number} has {format_count(len(row), 'cell')}, "
                f"but the first row has {len(rows[0]):,}."
            )


def _check_symbol_count(count: int) -> None:
    if count > MAX_SYMBOL_COUNT:
        raise InputError(
            f"There are over {MAX_SYMBOL_COUNT} different symbols, too many for a maze."
        )
