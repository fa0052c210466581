"""Creating the state of a new world."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import PCG64, RandomState
from numpy.typing import NDArray

from smarts._jit import Floats, Integers, Records, create_rng, create_weight_array, draw_integer
from smarts.params.agent_fields import create_agent_settings
from smarts.tasks.critters.cell_types import (
    CELL_SPECS,
    NIGHT_CELL_SPECS,
    TEXTURE_BY_COUNT_PARAMETER,
    Texture,
)
from smarts.tasks.critters.evolution_state import build_evolution_state
from smarts.tasks.critters.features import (
    FeatureIndexTable,
    ObservationSpec,
    build_feature_index_table,
)
from smarts.tasks.critters.layout import FIRST_GROUP_CODE, TEXTURE_BY_CODE, Layout
from smarts.tasks.critters.metrics import create_history
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.specializations import (
    DefaultEncoder,
    GeneralEncoder,
    LayeredApproximators,
    LinearApproximators,
)
from smarts.tasks.critters.state import (
    ACTION_COUNT,
    CellRule,
    Counters,
    CritterRecord,
    CritterStepRecord,
    Grid,
    GroupSpec,
    Rules,
    State,
)
from smarts.tasks.critters.weights import draw_initial_weights


class CritterArrays(NamedTuple):
    """The parts of a state that hold critters."""

    bodies: Records
    last: Records
    weights: Floats
    visited: NDArray[np.bool_]


def select_specializations(params: Params) -> tuple[type[Any], type[Any]]:
    """Return the classes of the encoder and of the approximators that `params` need."""
    is_default = all(group.observation_spec == ObservationSpec() for group in params.all_groups)
    has_layers = any(group.hidden_units for group in params.all_groups)
    return (
        DefaultEncoder if is_default else GeneralEncoder,
        LayeredApproximators if has_layers else LinearApproximators,
    )


def create_rules(params: Params) -> Rules:
    groups = params.all_groups
    specs = [*CELL_SPECS.values(), *NIGHT_CELL_SPECS.values()]
    columns = {name: [getattr(spec, name) for spec in specs] for name in CellRule.get_columns()}
    columns["reward"] = [spec.reward(params) for spec in specs]
    action_costs = [params.move_punishment, *[params.turn_punishment] * 5, params.rest_punishment]
    encoder_class, approximators_class = select_specializations(params)
    return Rules(
        encoder_class(create_observation_specs(groups, params.day_length)),
        approximators_class(create_agent_settings(*groups)),
        CellRule.create_records(len(specs), **columns).reshape(2, -1),
        np.array(action_costs, np.float64),
        params.starvation,
    )


def create_observation_specs(groups: Sequence[Group], day_length: int) -> Records:
    index_tables = [build_feature_index_table(group.observation_spec) for group in groups]
    return GroupSpec.create_records(
        len(groups),
        **{
            name: [table[name] for table in index_tables]
            for name in FeatureIndexTable.get_columns()
        },
        sight=[group.sight for group in groups],
        day_length=day_length,
        input_count=[group.shape.input_count for group in groups],
        hidden_units=[group.shape.hidden_unit_count for group in groups],
    )


def count_weight_rows(groups: Sequence[Group], group_indices: Integers) -> Integers:
    """Return the number of weight rows of each critter, given its item of `group_indices`."""
    return np.array([group.shape.row_count for group in groups])[group_indices]


def create_blank_critters(groups: Sequence[Group], group_indices: Integers) -> CritterArrays:
    """Create critters with zero weights and no position."""
    rows = count_weight_rows(groups, group_indices)
    bodies = CritterRecord.create_records(
        len(group_indices), group=group_indices, first_row=np.cumsum(rows) - rows
    )
    weights = create_weight_array(int(rows.sum()), ACTION_COUNT)
    visited = np.zeros(rows.sum(), np.bool_)
    return CritterArrays(
        bodies, CritterStepRecord.create_records(len(group_indices)), weights, visited
    )


def create_newborns(
    params: Params, group_indices: Integers, rng_factory: Callable[[], RandomState]
) -> CritterArrays:
    """Create the initial records and weights.

    Call `rng_factory` only for groups with hidden units, so that others do not advance the RNG.
    """
    newborns = create_blank_critters(params.all_groups, group_indices)
    for group_index, group in enumerate(params.all_groups):
        indices = np.flatnonzero(group_indices == group_index) if group.hidden_units else ()
        if len(indices):
            first_rows = newborns.bodies["first_row"][indices, np.newaxis]
            rows = first_rows + np.arange(group.shape.row_count)
            newborns.weights[rows] = draw_initial_weights(group.shape, len(indices), rng_factory())
            newborns.bodies["output_scale"][indices] = params.output_scale
    return newborns


def create_newborn(state: State, params: Params, group_index: int) -> CritterArrays:
    """Create one more member of a group, with any random weights seeded from the run's RNG."""

    def create_weight_rng() -> RandomState:
        with np.errstate(over="ignore"):  # the RNG state wraps around on purpose
            return RandomState(PCG64(draw_integer(2**53, state.rng)))

    return create_newborns(params, np.array([group_index]), create_weight_rng)


def create_grid(cells: NDArray[np.uint8], empties: Integers, step: int = 0) -> Grid:
    empty_cells = np.zeros(cells.size, np.uint32)
    slots = np.zeros(cells.size, np.uint32)
    empty_cells[: len(empties)] = empties
    slots[empties] = np.arange(len(empties))
    alive = np.count_nonzero(cells == Texture.CRITTER)
    return Grid(
        cells,
        empty_cells,
        slots,
        Counters.create_records(step=step, alive=alive, empties=len(empties)),
    )


def apply_params(state: State, params: Params) -> State:
    """Return `state` under `params`."""
    return state._replace(
        rules=create_rules(params), evolution=build_evolution_state(state, params)
    )


def create_state(params: Params, seed: int, layout: Layout | None) -> State:
    # numpy promises never to change RandomState, so a seed on a handout keeps its world.
    rng = RandomState(PCG64(seed))
    groups = params.all_groups
    if layout:
        cells = TEXTURE_BY_CODE[layout.codes]
        critter_cells = np.flatnonzero(cells == Texture.CRITTER)
        group_indices = layout.codes.flat[critter_cells] - FIRST_GROUP_CODE
    else:
        counts = [params.critters, *(getattr(params, name) for name in TEXTURE_BY_COUNT_PARAMETER)]
        shuffled = rng.permutation(params.width * params.height)[: sum(counts)]
        cells = np.zeros((params.height, params.width), np.uint8)
        critter_cells = shuffled[: counts[0]]
        cells.flat[shuffled] = np.repeat(
            np.array([Texture.CRITTER, *TEXTURE_BY_COUNT_PARAMETER.values()], np.uint8), counts
        )
        group_indices = np.repeat(np.arange(len(groups)), [group.count for group in groups])

    headings = rng.randint(6, size=len(critter_cells), dtype=np.int32)
    critters = create_newborns(params, group_indices, lambda: rng)
    critters.bodies["row"], critters.bodies["column"] = np.divmod(critter_cells, params.width)
    critters.bodies["heading"] = headings
    if layout:
        critters.bodies["heading"][: len(layout.headings)] = layout.headings
    grid = create_grid(cells, np.flatnonzero(cells == Texture.EMPTY))
    history = create_history(len(groups), len(critter_cells))
    state = State(grid, *critters, create_rules(params), create_rng(seed), history, None)
    return state._replace(evolution=build_evolution_state(state, params))
