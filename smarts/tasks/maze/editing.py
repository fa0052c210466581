"""Edits of a `Plan`. Each function returns a new plan."""

import string
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from smarts.errors import InputError
from smarts.simulation.base import Cell
from smarts.tasks.maze.layout import TILE_SPECS, CustomCell, Plan, Tile, get_custom_symbols

_TILE_SYMBOLS = "SFf" + "".join(spec.symbols for spec in TILE_SPECS.values())
CUSTOM_CELL_LETTERS = [
    char for char in string.ascii_uppercase + string.ascii_lowercase if char not in _TILE_SYMBOLS
]


def paint_tiles(plan: Plan, cells: Collection[Cell], tile: int, mark: str = "") -> Plan:
    """Set `cells`, other than the start, to `tile` and `mark`.

    A jump whose target is overwritten no longer jumps.
    """
    tiles = plan.tiles.copy()
    marks = plan.marks.copy()
    for cell in set(cells) - {plan.start}:
        tiles[cell] = tile
        marks[cell] = mark
    for symbol, custom_cell in plan.used_custom_cells.items():
        if custom_cell.jump not in ("", "S") and custom_cell.jump not in marks:
            marks[marks == symbol] = ""
    return replace(plan, tiles=tiles, marks=marks)


def move_start_cell(plan: Plan, cell: Cell) -> Plan:
    return replace(paint_tiles(plan, [cell], Tile.FLOOR), start=cell)


def paint_custom_cells(
    plan: Plan,
    known_cells: Mapping[str, CustomCell],
    cells: Collection[Cell],
    custom_cell: CustomCell,
    jump_target: Cell | None,
) -> Plan:
    """Set `cells` to `custom_cell`, jumping to `jump_target` unless that is None.

    `known_cells` holds the symbols in use in any stage of the maze.
    """
    definitions = dict(known_cells)
    if jump_target is not None:
        if jump_target in cells or plan.tiles[jump_target] != Tile.FLOOR:
            raise InputError("A jump must land on other floor.")
        target_symbol = "S" if jump_target == plan.start else str(plan.marks[jump_target])
        if not target_symbol or (plan.marks == target_symbol).sum() > 1:
            target_definition = definitions.get(target_symbol, CustomCell())
            target_symbol = _find_unused_symbol(definitions)
            definitions[target_symbol] = target_definition
            plan = replace(plan, cells=definitions)
            plan = paint_tiles(plan, [jump_target], Tile.FLOOR, target_symbol)
        custom_cell = custom_cell._replace(jump=target_symbol)
    target_symbols = {definition.jump for definition in definitions.values()}
    reusable_symbols = [
        symbol
        for symbol, definition in definitions.items()
        if definition == custom_cell and symbol not in target_symbols
    ]
    symbol = reusable_symbols[0] if reusable_symbols else _find_unused_symbol(definitions)
    definitions[symbol] = custom_cell
    return paint_tiles(replace(plan, cells=definitions), cells, Tile.FLOOR, symbol)


def _find_unused_symbol(definitions: Mapping[str, CustomCell]) -> str:
    used_symbols = get_custom_symbols(definitions)
    for symbol in CUSTOM_CELL_LETTERS:
        if symbol not in used_symbols:
            return symbol
    raise InputError("There are no letters left for another kind of cell.")


def set_thin_wall(plan: Plan, first_cell: Cell, second_cell: Cell, present: bool | None) -> Plan:
    """Add or remove the thin wall between two adjacent cells. `present=None` toggles it."""
    (row, column), neighbor = sorted((first_cell, second_cell))
    east_and_south = [(row, column + 1), (row + 1, column)]
    if neighbor not in east_and_south:
        raise InputError(f"set_wall needs two adjacent cells; got {first_cell} and {second_cell}.")
    thin_walls = plan.thin_walls.copy()
    index = row, column, east_and_south.index(neighbor)
    thin_walls[index] = not thin_walls[index] if present is None else present
    return replace(plan, thin_walls=thin_walls)


def replace_stage(scheduled_plan: Plan, step: int, edited: Plan) -> Plan:
    """Replace the stage in effect at `step` with `edited`.

    Later stages receive the edit wherever they were equal to the old stage.
    """
    stages = scheduled_plan.stages
    old_stage = scheduled_plan.get_stage(step)
    for first_step, stage in scheduled_plan.stages.items():
        if stage is old_stage:
            stages[first_step] = edited
        elif first_step > step:
            is_unchanged = (stage.tiles == old_stage.tiles) & (stage.marks == old_stage.marks)
            start = (
                edited.start
                if stage.start == old_stage.start and is_unchanged[edited.start]
                else stage.start
            )
            is_unchanged[start] &= start == edited.start
            tiles = np.where(is_unchanged, edited.tiles, stage.tiles)
            marks = np.where(is_unchanged, edited.marks, stage.marks)
            thin_walls = np.where(
                stage.thin_walls == old_stage.thin_walls, edited.thin_walls, stage.thin_walls
            )
            stages[first_step] = Plan(
                tiles, start, marks, {**stage.cells, **edited.cells}, thin_walls
            )
    return Plan.from_stages(stages)


def count_changed_cells(before: Plan, after: Plan) -> int:
    changed = (before.tiles != after.tiles) | (before.marks != after.marks)
    return int(np.sum(changed | (before.thin_walls != after.thin_walls).any(axis=-1)))
