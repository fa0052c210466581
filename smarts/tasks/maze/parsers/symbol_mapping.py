"""Conversion of a `SymbolGrid` to a `Plan`. Ambiguity raises an error; nothing is guessed."""

import string
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from smarts.errors import InputError, quote_value
from smarts.simulation.base import Cell
from smarts.tasks.maze.custom_cells import CELL_REWARD
from smarts.tasks.maze.layout import CustomCell, Plan, Tile, get_custom_symbols
from smarts.tasks.maze.parsers.grid import (
    NUMBER,
    Mask,
    SymbolGrid,
    find_true_cells,
    format_cell_position,
)
from smarts.tasks.maze.parsers.import_options import AmbiguousMazeError, ImportOptions
from smarts.tasks.maze.parsers.symbol_tables import NATIVE_ALPHABET, UNAMBIGUOUS, detect_alphabet
from smarts.tasks.maze.search import find_shortest_path_length

EXIT_SYMBOLS = [char for char in string.ascii_letters if char not in NATIVE_ALPHABET.meanings]
BERKELEY_RULES = {"pays": "leaving", "walls": "bump"}  # for a grid whose numbers are exits
TILE_BY_MEANING = {tile.name.lower(): tile for tile in Tile}


class ParsedMaze(NamedTuple):
    plan: Plan
    params: Mapping[str, object]  # those that the file implies
    note: str  # the conventions that were assumed


def map_grid_to_plan(
    grid: SymbolGrid,
    options: ImportOptions,
    cells: Mapping[str, CustomCell] | None = None,
    needs_goal: bool = True,
) -> ParsedMaze:
    """Convert `grid` to a plan according to `options`. `cells` defines custom symbols."""
    _check_options(grid, options)
    custom_symbols = get_custom_symbols(cells or {})
    supplied_meanings = dict.fromkeys(custom_symbols, "marked") | dict(options.legend)
    alphabet, meanings = detect_alphabet(grid, supplied_meanings)

    def make_ambiguity_error(cause: str, *missing: str) -> AmbiguousMazeError:
        return AmbiguousMazeError(cause, grid, options._replace(legend=meanings), missing)

    def match_meanings(*requested: str) -> Mask:
        return grid.match_symbols(
            [symbol for symbol in grid.counts if meanings[symbol] in requested]
        )

    if not alphabet:
        known_options = options._replace(legend=UNAMBIGUOUS | supplied_meanings)
        raise AmbiguousMazeError(_describe_unknown_symbols(grid, meanings), grid, known_options)
    tile_by_code = [
        TILE_BY_MEANING.get(meanings.get(symbol, ""), Tile.FLOOR) for symbol in grid.symbols
    ]
    tiles = grid.map_symbols(tile_by_code)
    exits = _assign_exit_symbols(grid, meanings, custom_symbols)
    mark_by_code = [
        symbol if symbol in custom_symbols else exits.get(symbol, ("",))[0]
        for symbol in grid.symbols
    ]
    marks = np.array(mark_by_code).take(grid.codes) if any(mark_by_code) else None
    notes = []
    if alphabet is not NATIVE_ALPHABET and not options.legend:
        notes.append(f"Read with the {alphabet.name} symbols.")
    if grid.source_format == "picture":
        notes = [f"Read as {tiles.shape[1]:,} × {tiles.shape[0]:,} cells."]

    starts = [options.start] if options.start else find_true_cells(match_meanings("start"), 2)
    goals = [options.goal] if options.goal else find_true_cells(tiles == Tile.GOAL, 1)
    if needs_goal and not (starts or goals or exits):
        gaps = _find_border_gaps(grid, tiles != Tile.WALL)
        if gaps:
            starts, goals = gaps[:1], gaps[1:]
            options = options._replace(start=starts[0], goal=goals[0])
            notes.append("The start and the goal are at the two gaps in the outer wall.")
    if len(starts) > 1:
        first, second = map(grid.format_location, starts)
        raise make_ambiguity_error(f"There are two starts, at {first} and at {second}.", "start")
    is_drawing = (
        alphabet is NATIVE_ALPHABET and grid.source_format == "packed" and not options.legend
    )
    if needs_goal and not (goals or exits):
        missing = ["goal"] if starts or is_drawing else ["start", "goal"]
        raise make_ambiguity_error(
            f"There is no {' and no '.join(missing)} in {grid.extent}.", *missing
        )
    if not (starts or is_drawing):
        raise make_ambiguity_error(f"There is no start in {grid.extent}.", "start")
    starts = starts or find_true_cells(match_meanings("floor"), 1)
    if not starts:
        raise make_ambiguity_error(f"There is no floor to start on in {grid.extent}.")

    for name, cell in (("start", options.start), ("goal", options.goal)):
        if cell and tiles[cell] == Tile.WALL:
            raise make_ambiguity_error(
                f"The {name}, at {format_cell_position(cell)}, is in a wall."
            )
    if options.goal:
        tiles[tiles == Tile.GOAL] = Tile.FLOOR
        tiles[options.goal] = Tile.GOAL
    if options.goal == starts[0] or tiles[starts[0]] or (marks is not None and marks[starts[0]]):
        raise make_ambiguity_error(
            f"The start, at {format_cell_position(starts[0])}, must be on plain floor."
        )
    plan = Plan(tiles, starts[0], marks, {**(cells or {}), **dict(exits.values())}, grid.thin_walls)
    if needs_goal and not find_shortest_path_length(plan) and goals:
        raise make_ambiguity_error(
            f"The goal at {grid.format_location(goals[0])} cannot be reached "
            f"from the start at {grid.format_location(plan.start)}."
        )
    if exits:
        notes.append("Numbers are exits, which pay on leaving. A move into a wall stays put.")
    return ParsedMaze(plan, BERKELEY_RULES if exits else {}, " ".join(notes))


def _check_options(grid: SymbolGrid, options: ImportOptions) -> None:
    height, width = grid.codes.shape
    for name, cell in (("start", options.start), ("goal", options.goal)):
        if cell and not (cell[0] < height and cell[1] < width):
            raise InputError(
                f"The {name} cannot be at {format_cell_position(cell)}: "
                f"the rows are 0 to {height - 1}, and the columns 0 to {width - 1}."
            )
    for symbol in options.legend:
        other_case = symbol.swapcase()
        if (
            symbol not in grid.counts
            and other_case in grid.counts
            and other_case not in options.legend
        ):
            raise InputError(
                f"The legend has {quote_value(symbol)}, but the maze has {quote_value(other_case)}."
            )


def _assign_exit_symbols(
    grid: SymbolGrid, meanings: Mapping[str, str], custom_symbols: set[str]
) -> dict[str, tuple[str, CustomCell]]:
    """Return a custom symbol and its definition for each number in `grid` that is an exit."""
    numbers = [symbol for symbol in grid.counts if meanings[symbol] == "exit"]
    unused_symbols = [char for char in EXIT_SYMBOLS if char not in custom_symbols]
    if len(numbers) > len(unused_symbols):
        raise InputError(
            f"There are {len(numbers)} different exits, and the limit is {len(unused_symbols)}."
        )
    for symbol in numbers:
        if not NUMBER.fullmatch(symbol):
            raise InputError(
                f"An exit is a number, which it pays. {quote_value(symbol)} is not one."
            )
    return {
        symbol: (mark, CustomCell(CELL_REWARD.validate_value(float(symbol)), ends=True))
        for symbol, mark in zip(numbers, unused_symbols, strict=False)
    }


def _find_border_gaps(grid: SymbolGrid, is_open: Mask) -> list[Cell]:
    """Return the gaps in the outer wall if there are exactly two, or else an empty list."""
    if grid.openings is not None:
        gaps = [cell for cell in grid.openings if is_open[cell]]
    else:
        is_open_border = is_open.copy()
        is_open_border[1:-1, 1:-1] = False
        gaps = find_true_cells(is_open_border, 3) if min(is_open_border.shape) > 2 else []
        if len(gaps) == 2 and np.abs(np.diff(gaps, axis=0)).sum() == 1:  # one wide gap
            return []
    return gaps if len(gaps) == 2 else []


def _describe_unknown_symbols(grid: SymbolGrid, meanings: Mapping[str, str]) -> str:
    unknown_symbols = [symbol for symbol in grid.counts if symbol not in meanings]
    first_cell = find_true_cells(grid.match_symbols(unknown_symbols), 1)[0]
    first_symbol = grid.symbols[grid.codes[first_cell]]
    unknown_symbols.remove(first_symbol)
    cause = (
        f"There is {quote_value(first_symbol)} at {grid.format_location(first_cell)}, "
        "and its meaning is not clear."
    )
    if not unknown_symbols:
        return cause
    others = ", ".join(map(quote_value, unknown_symbols[:5]))
    if len(unknown_symbols) > 5:
        others += ", …"
    return f"{cause} Nor is that of {others}."
