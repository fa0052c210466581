"""The user's options for importing a maze: the legend, the start and the goal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from smarts.errors import InputError, make_unknown_name_error, quote_value
from smarts.simulation.base import Cell
from smarts.tasks.maze.parsers.grid import SymbolGrid, normalize_symbol
from smarts.tasks.maze.parsers.symbol_tables import MEANINGS, UNAMBIGUOUS

Legend = str | Mapping[Any, str] | None
CellArgument = str | Cell | None
SYMBOL_NAMES = {" ": "space", ",": "comma"}
LEGEND_ENTRY = re.compile(r"\s*([^=]{1,100}|=)=\s*(\w+)\s*(?:,|$)")


class ImportOptions(NamedTuple):
    legend: Mapping[str, str] = {}
    start: Cell | None = None
    goal: Cell | None = None

    @classmethod
    def from_arguments(
        cls, legend: Legend = None, start: CellArgument = None, goal: CellArgument = None
    ) -> ImportOptions:
        """Parse the options from Python values or command-line strings."""
        return cls(_parse_legend(legend), _parse_cell("start", start), _parse_cell("goal", goal))


class AmbiguousMazeError(InputError):
    """The cells were parsed, but `ImportOptions` are needed to map them to a maze."""

    def __init__(
        self,
        cause: str,
        grid: SymbolGrid,
        known_options: ImportOptions,
        missing: Sequence[str] = (),
    ) -> None:
        """`missing` names the cells that the user must supply: "start", "goal" or both."""
        super().__init__(f"{cause} {_format_hint(grid, known_options.legend, missing)}")
        self.cause = cause
        self.grid = grid
        self.known_options = known_options  # established by the file or the user; never a guess

    def __reduce__(self) -> tuple[type[InputError], tuple[object, ...]]:
        return InputError, self.args  # a grid cannot be pickled


def _format_hint(
    grid: SymbolGrid, known_meanings: Mapping[str, str], missing: Sequence[str]
) -> str:
    """Return the options to add. Values are placeholders: a guess could give a wrong maze."""
    if grid.counts.keys() - known_meanings.keys():
        # A second --legend replaces the first, so the user's entries are repeated.
        legend = ",".join(
            f"{SYMBOL_NAMES.get(symbol, symbol)}={known_meanings.get(symbol, 'MEANING')}"
            for symbol in grid.counts
            if (symbol, known_meanings.get(symbol)) not in UNAMBIGUOUS.items()
        )
        escaped = re.sub(r'["`\\]', r"\\\g<0>", legend)
        return (
            f'Give --legend "{escaped}" (in Python, legend={legend!r}), '
            f"replacing each MEANING with one of: {', '.join(MEANINGS)}."
        )
    if missing:
        options = " ".join(f"--{name} ROW,COLUMN" for name in missing)
        keywords = ", ".join(f"{name}=(ROW, COLUMN)" for name in missing)
        return f"Add {options} (in Python, {keywords}), counting from 0."
    return "If a symbol, the start or the goal was misread, give --legend, --start or --goal."


def _parse_legend(legend: Legend) -> dict[str, str]:
    if legend is None:
        return {}
    if isinstance(legend, str) and not LEGEND_ENTRY.sub("", legend[:10_000]).strip():
        pairs = LEGEND_ENTRY.findall(legend)
    elif isinstance(legend, Mapping):
        pairs = list(legend.items())
    else:
        raise InputError(f"A legend is written as in 1=wall,0=floor, not {quote_value(legend)}.")
    symbol_by_name = {name: symbol for symbol, name in SYMBOL_NAMES.items()}
    meanings = dict[str, str]()
    for raw_symbol, raw_meaning in pairs:
        symbol = normalize_symbol(str(raw_symbol))
        meaning = str(raw_meaning).lower()
        if meaning not in MEANINGS:
            raise make_unknown_name_error("meaning", meaning, MEANINGS)
        if meanings.setdefault(symbol_by_name.get(symbol, symbol), meaning) != meaning:
            raise InputError(f"The legend gives {quote_value(symbol)} two meanings.")
    return meanings


def _parse_cell(name: str, raw_cell: CellArgument) -> Cell | None:
    if raw_cell is None:
        return None
    try:
        text = raw_cell if isinstance(raw_cell, str) else ",".join(map(str, raw_cell))
    except TypeError, ValueError:
        text = ""
    match = re.fullmatch(r"[\s(]*(\d{1,9})\s*,\s*(\d{1,9})[\s)]*", text)
    if not match:
        raise InputError(
            f"The {name} is a row and a column, counted from 0, as in 4,6, "
            f"not {quote_value(raw_cell)}."
        )
    return int(match[1]), int(match[2])
