"""A scenario's `cells` table, which defines custom cells by their symbols."""

from collections.abc import Mapping

from smarts.errors import InputError, make_unknown_name_error, quote_value
from smarts.params.fields import Flag, Number
from smarts.params.limits import MILLION
from smarts.storage.toml_io import normalize_keys
from smarts.tasks.maze.layout import TILE_SPECS, CustomCell, get_custom_symbols

CELL_REWARD = Number(
    "Reward", "What the cell pays, in place of the step reward.", -MILLION, MILLION
)
RESERVED_SYMBOLS = "S.#+-|"
MAX_CUSTOM_CELL_COUNT = 200


def parse_custom_cells(table: object) -> dict[str, CustomCell]:
    if not isinstance(table, Mapping) or len(table) > MAX_CUSTOM_CELL_COUNT:
        raise InputError(
            f"cells must be a table of at most {MAX_CUSTOM_CELL_COUNT}, "
            f"as in cells.A = {{ reward = 10 }}."
        )
    cells = {}
    for symbol, definition in table.items():
        try:
            cells[_validate_symbol(symbol)] = _parse_custom_cell(definition)
        except InputError as error:
            raise InputError(f"In cells.{quote_value(symbol)}: {error}") from error
    for tile, spec in TILE_SPECS.items():
        if get_custom_symbols(cells).issuperset(spec.symbols):
            choices = " or ".join(spec.symbols)
            raise InputError(f"cells must leave {choices} free, for a {tile.name.lower()}.")
    return cells


def _validate_symbol(symbol: object) -> str:
    if not (
        isinstance(symbol, str) and len(symbol.strip()) == len(symbol) == 1 and symbol.isprintable()
    ):
        raise InputError(f"a cell is named by one character, not {quote_value(symbol)}.")
    if symbol in RESERVED_SYMBOLS:
        raise InputError(f"the characters {' '.join(RESERVED_SYMBOLS)} keep their usual meanings.")
    return symbol


def _parse_custom_cell(definition: object) -> CustomCell:
    if not isinstance(definition, Mapping):
        raise InputError("give a table, as in { reward = 10, ends = true }.")
    values = normalize_keys(definition)
    if "maze" in values:
        raise InputError("maze is not part of a cell, so move it above [cells].")
    for key in values.keys() - CustomCell._fields:
        raise make_unknown_name_error("key", key, CustomCell._fields)
    ends = Flag("ends", "").validate_value(values.get("ends", False))
    jump = values.get("jump", "")
    if ends and jump:
        raise InputError("a cell can end the episode or jump, but not both.")
    reward = CELL_REWARD.validate_value(values["reward"]) if "reward" in values else None
    return CustomCell(reward, ends, jump if jump in ("", "S") else _validate_symbol(jump))


def serialize_custom_cells(
    cells: Mapping[str, CustomCell],
) -> dict[str, dict[str, float | bool | str]]:
    """Return `cells` as a scenario's `cells` table, without the default values."""
    defaults = CustomCell._field_defaults
    return {
        symbol: {
            key: value
            for key, value in custom_cell._asdict().items()
            if value is not defaults[key] and value != ""
        }
        for symbol, custom_cell in cells.items()
    }
