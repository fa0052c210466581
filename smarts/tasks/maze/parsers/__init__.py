"""Parsers for mazes in text and images.

The reader for each format finds the cells, as a `SymbolGrid`. `map_grid_to_plan` then converts that
to a `Plan`. Input that could describe two different mazes raises an error.
"""

from collections.abc import Mapping

from smarts.errors import InputError
from smarts.tasks.maze.layout import CustomCell, Plan, get_custom_symbols
from smarts.tasks.maze.parsers.format_detection import parse_text_grid
from smarts.tasks.maze.parsers.import_options import AmbiguousMazeError, ImportOptions
from smarts.tasks.maze.parsers.lines import SYMBOL_HELP
from smarts.tasks.maze.parsers.symbol_mapping import map_grid_to_plan


def parse_maze_text(
    text: str, cells: Mapping[str, CustomCell] | None = None, needs_goal: bool = True
) -> Plan:
    """Parse `text` where no import options can be supplied. `cells` defines custom symbols."""
    try:
        grid = parse_text_grid(text, get_custom_symbols(cells or {}))
        return map_grid_to_plan(grid, ImportOptions(), cells, needs_goal).plan
    except AmbiguousMazeError as error:
        needs_hint = error.cause.startswith(("There is “", "There is no"))
        hint = f" Use {SYMBOL_HELP}." if needs_hint else ""
        raise InputError(error.cause + hint) from None
