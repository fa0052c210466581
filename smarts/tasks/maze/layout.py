"""A maze's layout: the tile in each cell, and the start."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smarts.errors import InputError, quote_value
from smarts.simulation.base import Cell, validate_cell
from smarts.simulation.read_only import make_read_only

MAX_MAZE_SIDE_CELLS = 1000  # excluding an outer wall
DIRECTIONS = ("north", "east", "south", "west")
DIRECTION_OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
NORTH, EAST, SOUTH, WEST = range(4)


class Tile(IntEnum):
    FLOOR = 0
    WALL = 1
    CLIFF = 2
    GOAL = 3
    HOLE = 4


class TileSpec(NamedTuple):
    symbols: str  # the first is written, unless a plan redefines it
    reward_param: str = ""  # the `MazeParams` field that holds its reward
    jumps_to_start: bool = False
    is_terminal: bool = False


TILE_SPECS = {
    Tile.FLOOR: TileSpec("."),
    Tile.WALL: TileSpec("#"),
    Tile.CLIFF: TileSpec("Cc", "cliff_reward", jumps_to_start=True),
    Tile.GOAL: TileSpec("$Gg", "goal_reward", is_terminal=True),
    Tile.HOLE: TileSpec("Hh", "hole_reward", is_terminal=True),
}


class CustomCell(NamedTuple):
    """The definition of a custom symbol on a floor cell. The field names are scenario keys."""

    reward: float | None = None  # replaces the step reward
    ends: bool = False
    jump: str = ""  # the symbol of the jump target; S is the start


def has_outer_wall(tiles: NDArray[np.uint8]) -> bool:
    return bool((tiles[[0, -1]] == Tile.WALL).all() and (tiles[:, [0, -1]] == Tile.WALL).all())


@dataclass(frozen=True, eq=False)
class Plan:
    tiles: NDArray[np.uint8]
    start: Cell
    marks: Any = None  # [row, column]: a key of `cells`, a jump target's symbol, or ""
    cells: Mapping[str, CustomCell] = field(default_factory=dict)
    thin_walls: Any = None  # [row, column, 2]: between a cell and the next, to the east and south
    changes: tuple[tuple[int, Plan], ...] = ()  # (step, the plan in effect from that step)

    def __post_init__(self) -> None:
        tiles = np.array(self.tiles)
        if tiles.ndim != 2 or not tiles.size:
            raise InputError(
                f"A maze's tiles must be a non-empty 2-D table; got shape {tiles.shape}."
            )
        is_valid = np.isin(tiles, list(Tile))
        if not is_valid.all():
            invalid_value = quote_value(tiles[~is_valid].tolist()[0])
            raise InputError(f"A maze's tiles must be Tile values; got {invalid_value}.")
        if max(tiles.shape) > MAX_MAZE_SIDE_CELLS + 2 * has_outer_wall(tiles):
            raise make_maze_size_error(*tiles.shape)
        marks = _create_layer("marks", self.marks, tiles.shape, "U1")
        thin_walls = _create_layer("thin_walls", self.thin_walls, (*tiles.shape, 2), "?")
        marks[tiles != Tile.FLOOR] = ""
        _clear_unused_targets(marks, self.cells)
        thin_walls[:, -1, 0] = thin_walls[-1, :, 1] = False
        arrays = {
            "tiles": tiles.astype(np.uint8, order="C"),
            "marks": marks,
            "thin_walls": thin_walls,
        }
        for array in arrays.values():
            array.flags.writeable = False
        vars(self).update(arrays, start=validate_cell(self.start, tiles.shape))
        if self.tiles[self.start] != Tile.FLOOR or marks[self.start]:
            raise InputError("The start must be on the floor.")
        for symbol in self.used_custom_cells:
            self.find_jump_target(symbol)
        self._check_changes()

    def _check_changes(self) -> None:
        max_count = get_max_change_count(self.tiles.size)
        if len(self.changes) > max_count:
            raise InputError(f"A maze of this size may have at most {max_count} scheduled changes.")
        steps = [0, *(step for step, _ in self.changes)]
        if steps != sorted(set(steps)):
            raise InputError(f"changes must have increasing steps, from 1; got {steps[1:]}.")
        for step, plan in self.changes:
            if plan.tiles.shape != self.tiles.shape:
                rows, columns = plan.tiles.shape
                height, width = self.tiles.shape
                raise InputError(
                    f"The maze after step {step:,} is {columns:,} × {rows:,} cells, "
                    f"but the first is {width:,} × {height:,}."
                )

    @property
    def nbytes(self) -> int:
        return 7 * self.tiles.size

    def get_cell_index(self, cell: Cell) -> int:
        return cell[0] * int(self.tiles.shape[1]) + cell[1]

    def get_cell(self, index: int) -> Cell:
        return divmod(int(index), int(self.tiles.shape[1]))

    @cached_property
    def used_custom_cells(self) -> dict[str, CustomCell]:
        """The entries of `cells` whose symbols are in `marks`."""
        used_symbols = (
            set(np.unique(self.marks[self.marks != ""]).tolist()) if self.cells else set()
        )
        return {
            symbol: custom_cell
            for symbol, custom_cell in self.cells.items()
            if symbol in used_symbols
        }

    def find_jump_target(self, symbol: str) -> Cell | None:
        """Return the cell that cells marked `symbol` jump to, or None if they do not jump."""
        target_symbol = self.cells[symbol].jump
        if not target_symbol:
            return None
        if target_symbol == "S":
            return self.start
        matches = np.argwhere(self.marks == target_symbol)
        if len(matches) != 1:
            raise InputError(
                f"{quote_value(symbol)} jumps to {quote_value(target_symbol)}, "
                f"which must be on the map once, not {len(matches):,} times."
            )
        target = self.cells.get(target_symbol, CustomCell())
        if target.ends or target.jump:
            raise InputError(
                f"{quote_value(symbol)} jumps to {quote_value(target_symbol)}, which must be floor."
            )
        return int(matches[0, 0]), int(matches[0, 1])

    @cached_property
    def goals(self) -> NDArray[np.bool_]:
        """[row, column]: the goal tiles or, if there are none, the highest-reward exits."""
        goals = np.asarray(self.tiles == Tile.GOAL)
        exit_rewards = {
            symbol: custom_cell.reward or 0
            for symbol, custom_cell in self.used_custom_cells.items()
            if custom_cell.ends
        }
        if exit_rewards and not goals.any():
            max_reward = max(exit_rewards.values())
            best_symbols = [symbol for symbol in exit_rewards if exit_rewards[symbol] == max_reward]
            goals = np.isin(self.marks, best_symbols)
        return make_read_only(goals)

    # Scheduled changes.

    @property
    def stages(self) -> dict[int, Plan]:
        return {0: self, **dict(self.changes)}

    @cached_property
    def tile_names(self) -> frozenset[str]:
        """The lower-case names of the tiles that are on the map at any time."""
        return frozenset(
            tile.name.lower()
            for stage in self.stages.values()
            for tile in Tile
            if (stage.tiles == tile.value).any()
        )

    @property
    def all_custom_cells(self) -> dict[str, CustomCell]:
        """The definitions of the custom symbols that are used in any stage."""
        return {
            symbol: custom_cell
            for plan in self.stages.values()
            for symbol, custom_cell in plan.used_custom_cells.items()
        }

    def get_stage(self, step: int) -> Plan:
        """Return the plan that is in effect at `step`."""
        return self.stages[max(first_step for first_step in self.stages if first_step <= step)]

    @staticmethod
    def from_stages(stages: Mapping[int, Plan]) -> Plan:
        change_steps = (step for step in sorted(stages) if step)
        changes = tuple((step, replace(stages[step], changes=())) for step in change_steps)
        return replace(stages[0], changes=changes) if changes or stages[0].changes else stages[0]

    # Text formats.

    @classmethod
    def from_compact_text(cls, text: str, cells: Mapping[str, CustomCell]) -> Plan:
        """Invert `to_compact_text`. Unlike `parse_maze_text`, this needs no path to a goal."""
        rows = text.splitlines()
        thin_walls = None
        if text.count("S") != 1 or len(set(map(len, rows))) != 1:
            raise InputError("The maze must have one start, and rows of one length.")
        symbols = np.array(list(map(list, rows)))
        if rows[0].startswith("+---") and symbols.shape[1] % 4 == len(rows) % 2 == 1:
            thin_walls = np.stack([symbols[1::2, 4::4], symbols[2::2, 2::4]], axis=-1) != " "
            symbols = symbols[1::2, 2::4]
        is_custom = np.isin(symbols, list(get_custom_symbols(cells)))
        tiles = np.full(symbols.shape, -1)
        for tile, spec in TILE_SPECS.items():
            tiles[np.isin(symbols, list(spec.symbols))] = tile
        tiles[is_custom | (symbols == "S")] = Tile.FLOOR
        start = divmod(int(np.argmax(symbols == "S")), symbols.shape[1])
        return cls(tiles, start, np.where(is_custom, symbols, ""), cells, thin_walls)

    def get_symbols(self, floor: str = ".") -> NDArray[np.str_]:
        """Return each cell's symbol as [row, column], without the start's."""
        custom_symbols = get_custom_symbols(self.cells)
        tile_symbols = [
            next(char for char in spec.symbols if char not in custom_symbols)
            for spec in TILE_SPECS.values()
        ]
        return np.where(
            self.marks == "", np.array([floor, *tile_symbols[1:]])[self.tiles], self.marks
        )

    def to_compact_text(self) -> str:
        """Return one character per cell, with dots for floor."""
        symbols = self.get_symbols()
        symbols[self.start] = "S"
        if self.thin_walls.any():
            return self.format_with_thin_walls(symbols)
        return _join_rows(symbols, "")

    def format_drawing(self, path: Collection[Cell] = ()) -> str:
        """Return a spaced, bordered drawing with `path` in dots. `parse_maze_text` reads it."""
        symbols = self.get_symbols(" ")
        first_floor = self.get_cell(int(np.argmax(symbols == " ")))
        for cell in path:
            symbols[cell] = "." if symbols[cell] == " " else symbols[cell]
        if self.start != first_floor or not path or self.thin_walls.any():
            symbols[self.start] = "S"
        if self.thin_walls.any():
            return self.format_with_thin_walls(symbols)
        if not has_outer_wall(self.tiles):
            symbols = np.pad(symbols, 1, constant_values="#")
        symbols[[0, -1]] = "-"
        symbols[:, [0, -1]] = "|"
        symbols[[0, 0, -1, -1], [0, -1, 0, -1]] = "+"
        return _join_rows(symbols, " ")

    def format_with_thin_walls(self, symbols: NDArray[np.str_]) -> str:
        """Return `symbols` at four characters per cell, with the thin walls between them."""
        canvas = np.full((2 * len(symbols) + 1, 4 * symbols.shape[1] + 1), " ")
        canvas[1::2, 2::4] = symbols
        canvas[1::2, 4::4][self.thin_walls[..., 0]] = "|"
        canvas[2::2, 1:][self.thin_walls[..., 1].repeat(4, axis=1)] = "-"
        canvas[[0, -1]] = "-"
        canvas[:, [0, -1]] = "|"
        canvas[::2, ::4] = "+"
        return _join_rows(canvas, "")


def _create_layer(
    name: str, values: ArrayLike | None, shape: tuple[int, ...], dtype: str
) -> NDArray[Any]:
    layer = np.zeros(shape, dtype) if values is None else np.array(values, dtype, order="C")
    if layer.shape != shape:
        raise InputError(f"{name} must have shape {shape} to match tiles; got {layer.shape}.")
    return layer


def _clear_unused_targets(marks: NDArray[np.str_], cells: Mapping[str, CustomCell]) -> None:
    """Clear from `marks` each jump target that no cell in `marks` jumps to."""
    used_symbols = set(np.unique(marks[marks != ""]).tolist())
    used_cells = {symbol: cells[symbol] for symbol in used_symbols & cells.keys()}
    for symbol in used_symbols - get_custom_symbols(used_cells):
        marks[marks == symbol] = ""


def _join_rows(symbols: NDArray[np.str_], separator: str) -> str:
    return "".join(f"{separator.join(row)}\n" for row in symbols.tolist())


def get_max_change_count(cell_count: int) -> int:
    return min(100, 10_000_000 // max(cell_count, 1))


def get_custom_symbols(cells: Mapping[str, CustomCell]) -> set[str]:
    """Return the symbols that `cells` defines, as custom cells or as jump targets."""
    return {*cells, *(custom_cell.jump for custom_cell in cells.values())} - {"", "S"}


def make_maze_size_error(height: int, width: int) -> InputError:
    return InputError(
        f"The maze is {width:,} × {height:,} cells, and the limit is "
        f"{MAX_MAZE_SIDE_CELLS:,} × {MAX_MAZE_SIDE_CELLS:,}."
    )
