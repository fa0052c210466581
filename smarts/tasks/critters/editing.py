"""Manual edits of a world. Each validates first, so a rejected edit changes nothing."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from smarts._jit import Integers, extend_array
from smarts.errors import InputError, make_unknown_name_error
from smarts.params.conditions import Context
from smarts.params.fields import Count
from smarts.params.limits import STEPS
from smarts.params.settings import normalize_name
from smarts.simulation.base import Cell, validate_cell
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.cell_types import TEXTURE_BY_COUNT_PARAMETER, Texture
from smarts.tasks.critters.features import map_input_indices
from smarts.tasks.critters.hexgrid import clear_cell, fill_cell, fill_random_cell
from smarts.tasks.critters.initialization import (
    apply_params,
    count_weight_rows,
    create_blank_critters,
    create_newborn,
)
from smarts.tasks.critters.metrics import extend_history
from smarts.tasks.critters.params import (
    IMPLICIT_SENSE_FIELDS,
    MAX_CRITTERS,
    MAX_GROUPS,
    Group,
    Params,
    check_weight_rows,
)
from smarts.tasks.critters.state import Grid, State
from smarts.tasks.critters.weights import get_weight_indices

HEADING = Count("The heading", "Sixths of a turn, clockwise from east.", 0, 5)


def validate_empty_cell(state: State, cell: Cell) -> Cell:
    cell = validate_cell(cell, state.grid.cells.shape)
    if state.grid.cells[cell] != Texture.EMPTY:
        raise InputError(f"The cell at row {cell[0]}, column {cell[1]} is not empty.")
    return cell


def find_cells_to_paint(grid: Grid, cells: Iterable[Cell], texture: int) -> list[Cell]:
    """Validate `cells`, and return those that painting with `texture` would change."""
    paintable = [Texture.EMPTY, *TEXTURE_BY_COUNT_PARAMETER.values()]
    if texture not in paintable:
        choices = " or ".join(f"Texture.{choice.name}" for choice in paintable)
        raise InputError(f"Paint with {choices}; got texture={texture!r}.")
    unique_cells = dict.fromkeys(validate_cell(cell, grid.cells.shape) for cell in cells)
    return [cell for cell in unique_cells if grid.cells[cell] not in (texture, Texture.CRITTER)]


def paint_cells(grid: Grid, cells: list[Cell], texture: int) -> None:
    for cell in cells:
        if grid.cells[cell] != Texture.EMPTY:
            clear_cell(grid, *cell)
        if texture != Texture.EMPTY:
            fill_cell(grid, *cell, texture)


def extend_state_inputs(state: State, old_params: Params, new_params: Params) -> State:
    """Return `state` with the additional inputs of `new_params`, preserving learned weights."""
    groups = new_params.all_groups
    group_indices = state.bodies["group"]
    check_weight_rows(int(count_weight_rows(groups, group_indices).sum()), groups)
    extended = create_blank_critters(groups, group_indices)
    index_maps = [
        _map_weight_indices(old_group, new_group)
        for old_group, new_group in zip(old_params.all_groups, groups, strict=True)
    ]
    array_pairs = [(state.weights, extended.weights)]
    evolution = state.evolution
    if evolution:
        for name in ("genes", "passed_on", "sources"):  # these have the layout of the weights
            old_array = getattr(evolution, name)
            new_array: Any = np.zeros(extended.weights.shape, old_array.dtype)
            array_pairs.append((old_array, new_array))
            evolution = evolution._replace(**{name: new_array})
    for group_index, old_row, new_row in zip(
        group_indices.tolist(),
        state.bodies["first_row"].tolist(),
        extended.bodies["first_row"].tolist(),
        strict=True,
    ):
        old_indices, new_indices, input_indices = index_maps[group_index]
        for old_array, new_array in array_pairs:
            new_array[new_row:].put(new_indices, old_array[old_row:].take(old_indices))
        visited = state.visited[old_row : old_row + len(input_indices)]
        extended.visited[new_row + input_indices] = visited
    state.bodies["first_row"] = extended.bodies["first_row"]
    state = state._replace(weights=extended.weights, visited=extended.visited, evolution=evolution)
    return apply_params(state, new_params)


def _map_weight_indices(old: Group, new: Group) -> tuple[Integers, Integers, Integers]:
    """Return each brain element's flat index in `old` and in `new`, and each input's new index."""
    input_indices = map_input_indices(old.observation_spec, new.observation_spec)
    (old_w, old_v) = get_weight_indices(old.shape)
    (new_w, new_v) = get_weight_indices(new.shape)
    old_indices = old_w, old_v, old.shape.update_cache_indices
    new_indices = (
        new_w if old.hidden_units else new_w[:, input_indices],
        new_v[:, input_indices],
        new.shape.update_cache_indices,
    )
    return (
        np.concatenate(old_indices, axis=None),
        np.concatenate(new_indices, axis=None),
        input_indices,
    )


def append_critter(
    state: State,
    params: Params,
    group_index: int,
    cell: Cell | None,
    heading: int,
    brain: Brain | None,
) -> State:
    """Return `state` with one more critter in group `group_index`. Invalidates `state`."""
    heading = HEADING.validate_value(heading)
    if cell is not None:
        cell = validate_empty_cell(state, cell)
    if not state.grid.counters[0].empties:
        raise InputError("There is no empty cell for another critter.")
    if len(state.bodies) == MAX_CRITTERS:
        raise InputError(f"A world holds at most {MAX_CRITTERS:,} critters, the dead included.")
    check_weight_rows(
        len(state.weights) + params.all_groups[group_index].shape.row_count, params.all_groups
    )

    if brain:
        brain = brain.extend_inputs(params.all_groups[group_index])
        newborn = create_blank_critters(params.all_groups, np.array([group_index]))
        newborn.weights[:] = brain.rows
        newborn.visited[: len(brain.visited)] = brain.visited
        newborn.bodies["age"] = STEPS.validate_value(brain.age)
        newborn.bodies["output_scale"] = brain.output_scale
    else:
        newborn = create_newborn(state, params, group_index)
    newborn.bodies["first_row"] = len(state.weights)
    if cell is None:
        with np.errstate(over="ignore"):  # the RNG state wraps modulo 2**64
            cell = fill_random_cell(state.grid, Texture.CRITTER, state.rng)
    else:
        fill_cell(state.grid, *cell, Texture.CRITTER)
    newborn.bodies["row"], newborn.bodies["column"] = cell
    newborn.bodies["heading"] = heading
    state.grid.counters[0].alive += 1

    extended_arrays: Any = {
        name: extend_array(getattr(state, name), new_rows)
        for name, new_rows in newborn._asdict().items()
    }
    history = extend_history(state.history, len(params.all_groups), len(state.bodies) + 1)
    state = apply_params(state._replace(**extended_arrays, history=history), params)
    if state.evolution and brain and brain.genes:
        state.evolution.genes[-len(newborn.weights) :] = brain.genes.rows
    return state


def describe_overridden_settings(brain_group: Group, host_group: Group) -> str:
    """List the agent settings in effect in `host_group` that differ from `brain_group`'s."""
    descriptions = []
    for name, field in Group.get_fields().items():
        if name not in Params.get_fields() or name in IMPLICIT_SENSE_FIELDS:
            continue
        if Group.find_unmet_requirement(name, Context(host_group)):
            continue
        old_value = getattr(brain_group, name)
        new_value = getattr(host_group, name)
        if new_value != old_value:
            label = field.symbol or field.label.lower()
            descriptions.append(
                f"{label} = {field.format_value(new_value)} (was {field.format_value(old_value)})"
            )
    return ", ".join(descriptions)


def select_group(params: Params, name: str | None, brain: Brain | None) -> tuple[Params, int]:
    """Return the parameters, and the index of the group that a new critter joins.

    `name` selects a group explicitly. Otherwise `brain` joins a group with the same observation
    spec and network shape; if there is none, the returned parameters have a new group for it.
    """
    groups = params.all_groups
    names = [normalize_name(group.name) for group in groups]
    compatible_indices = list(range(len(groups)))
    if brain:
        brain.check_built_in()
        brain_group = params.resolve_group(brain.group)
        compatible_indices = [index for index in compatible_indices if not groups[index].learner]
        compatible_indices = [
            index
            for index in compatible_indices
            if (groups[index].observation_spec, groups[index].shape)
            == (brain_group.observation_spec, brain_group.shape)
        ]
    if name is not None:
        if normalize_name(name) not in names:
            raise make_unknown_name_error("group", name, (group.name for group in groups))
        if names.index(normalize_name(name)) not in compatible_indices:
            raise InputError(f"That brain's memory or senses do not suit the group {name}.")
        return params, names.index(normalize_name(name))
    if compatible_indices or not brain:
        same_name_indices = [
            index
            for index in compatible_indices
            if brain and names[index] == normalize_name(brain.group.name)
        ]
        return params, (same_name_indices or compatible_indices)[0]
    if len(groups) == MAX_GROUPS:
        raise InputError(f"That brain needs a group of its own, and {MAX_GROUPS} is the limit.")
    candidate_names = [
        brain.group.name,
        *(f"Guests {number}" for number in range(1, MAX_GROUPS + 1)),
    ]
    new_name = next(
        new_name for new_name in candidate_names if normalize_name(new_name) not in names
    )
    new_group = dataclasses.replace(brain.group, name=new_name, count=0, colour=None, marker=None)
    existing_groups = params.groups or [Group(count=params.critters)]
    return dataclasses.replace(params, groups=[*existing_groups, new_group]), len(groups)
