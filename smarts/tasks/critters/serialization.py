"""Writes a world's state to a .smarts archive and reads it back, so that it resumes exactly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats
from smarts._jit.records import Column
from smarts.agents.state import NO_ACTION
from smarts.approximators.interface import WEIGHT_BOUNDS
from smarts.evolution.operators import FROM_SECOND_PARENT, MUTATED
from smarts.params.limits import MAX_STEPS
from smarts.storage.archive import (
    Archive,
    ArchiveContents,
    Columns,
    get_struct_columns,
    make_corruption_error,
    split_into_columns,
)
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.features import is_observable
from smarts.tasks.critters.initialization import (
    apply_params,
    count_weight_rows,
    create_blank_critters,
    create_grid,
    create_rules,
)
from smarts.tasks.critters.layout import LETTERS, Layout
from smarts.tasks.critters.metrics import COLUMNS, create_history
from smarts.tasks.critters.observation import NIGHT_BIT
from smarts.tasks.critters.params import MAX_CRITTERS, Params, check_weight_rows
from smarts.tasks.critters.state import (
    ACTION_COUNT,
    GENERATION_METRICS,
    BirthRecord,
    CritterRecord,
    CritterStepRecord,
    GenerationTotals,
    State,
)

Q_BOUNDS = (-1e100, 1e100)  # two layers multiply their weights


def _get_saved_weights(state: State) -> Floats:
    """Return a view of the weights to save. Only a hidden layer uses a row's eighth element."""
    return (
        state.weights
        if state.rules.encoder.specs["hidden_units"].any()
        else state.weights[:, :ACTION_COUNT]
    )


def _get_gene_arrays(state: State) -> dict[str, tuple[NDArray[Any], tuple[float, float]]]:
    """Return (array, bounds) for each gene array, by its name in the archive."""
    evolution = state.evolution
    if not evolution:
        return {}
    return {
        "genes": (evolution.genes, WEIGHT_BOUNDS),
        "passed_on": (evolution.passed_on, WEIGHT_BOUNDS),
        "sources": (evolution.sources, (0, FROM_SECOND_PARENT + MUTATED)),
    }


def _get_tables(state: State) -> dict[str, Columns]:
    height, width = state.grid.cells.shape
    action_bounds = (NO_ACTION, ACTION_COUNT - 1)
    observation_bounds = (0, 2 * NIGHT_BIT - 1)
    bounds = {"row": (0, height - 1), "column": (0, width - 1), "first_row": None}
    bounds |= {
        "forced_action": action_bounds,
        "action": (0, ACTION_COUNT - 1),
        "next_action": action_bounds,
    }
    bounds |= {"state": observation_bounds, "next_state": observation_bounds}
    q_bounds = dict.fromkeys(
        ("outputs", "policy_q_values", "next_q", "next_value", "target"), Q_BOUNDS
    )
    evolution_tables = {}
    if evolution := state.evolution:
        evolution_tables = {
            "origins": get_struct_columns(BirthRecord, evolution.birth_records),
            "lineages": get_struct_columns(GenerationTotals, evolution.generation_totals),
            "generation_curves": split_into_columns(
                evolution.samples, GENERATION_METRICS, declaration=Column(bounds=Q_BOUNDS)
            ),
        }
    return evolution_tables | {
        "bodies": get_struct_columns(CritterRecord, state.bodies, **bounds),
        "last": get_struct_columns(CritterStepRecord, state.last, **bounds, **q_bounds),
        "group_curves": split_into_columns(state.history.groups, COLUMNS),
        "critter_curves": split_into_columns(state.history.critters, COLUMNS),
    }


def serialize_state(state: State, layout: Layout | None, edited: bool) -> ArchiveContents:
    grid = state.grid
    counters = state.grid.counters[0]
    record = {"steps": int(counters.step), "critters": len(state.bodies), "edited": edited}
    arrays: dict[str, Any] = {
        "cells": grid.cells,
        "empties": grid.empties[: counters.empties],
        "weights": _get_saved_weights(state),
        "visited": state.visited,
        "stream": state.rng,
    }
    arrays |= {name: array for name, (array, _) in _get_gene_arrays(state).items()}
    if layout:
        record["headings"] = len(layout.headings)
        arrays |= {"map/codes": layout.codes, "map/headings": np.array(layout.headings, np.uint8)}
    return record, arrays, _get_tables(state)


def read_layout(archive: Archive, params: Params) -> Layout | None:
    if archive.record.get("headings") is None:
        return None
    shape = (params.height, params.width)
    heading_count = archive.get_count("headings", params.critters)
    codes = archive.read_array("map/codes", "u1", shape, (0, len(LETTERS) - 1))
    layout = Layout(
        codes, tuple(archive.read_array("map/headings", "u1", (heading_count,), (0, 5)).tolist())
    )
    if not layout.is_compatible_with(params):
        raise make_corruption_error("map")
    return layout


def read_state(archive: Archive, params: Params) -> State:
    groups = params.all_groups
    shape = (params.height, params.width)
    critter_count = archive.get_count("critters", MAX_CRITTERS)
    group_indices = archive.read_array("bodies/group", "u1", (critter_count,), (0, len(groups) - 1))
    row_count = int(count_weight_rows(groups, group_indices).sum())
    check_weight_rows(row_count, groups)
    max_texture = Texture.BERRY if params.has_berries else Texture.CRITTER
    cells = archive.read_array("cells", "u1", shape, (0, max_texture)).copy()
    expected_empties = np.flatnonzero(cells == Texture.EMPTY)
    empties = archive.read_array("empties", "u4", expected_empties.shape)
    if not np.array_equal(np.sort(empties), expected_empties):
        raise make_corruption_error("empties")

    grid = create_grid(cells, empties, archive.get_count("steps", MAX_STEPS))
    rng = archive.read_array("stream", "u8", (1,)).copy()
    history = create_history(len(groups), critter_count)
    state = State(
        grid,
        *create_blank_critters(groups, group_indices),
        create_rules(params),
        rng,
        history,
        None,
    )
    state = apply_params(state, params)
    for name, (array, bounds) in _get_gene_arrays(state).items():
        array[:] = archive.read_array(name, array.dtype, array.shape, bounds)
    archive.read_tables(**_get_tables(state))
    weights = _get_saved_weights(state)
    weights[:] = archive.read_array("weights", "f8", weights.shape, WEIGHT_BOUNDS)
    state.visited[:] = archive.read_array("visited", "?", (row_count,))
    for group_index, group in enumerate(groups):
        for observations in state.last["state"], state.bodies["next_state"]:
            if not is_observable(
                group.observation_spec, observations[group_indices == group_index]
            ):
                raise make_corruption_error("what the critters sensed")

    living = state.bodies[state.bodies["alive"]]
    record_cells = np.sort(np.ravel_multi_index((living["row"], living["column"]), shape))
    grid_cells = np.flatnonzero(cells == Texture.CRITTER)
    if not np.array_equal(record_cells, grid_cells) or living["removed"].any():
        raise make_corruption_error("the critters are not where the map has them")
    return state
