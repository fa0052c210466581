"""Saving and restoring the agent of an episodic run, from what its spec declares."""

from typing import Any

from numpy.typing import NDArray

from smarts.agents.registry import RECORD_STRUCTS
from smarts.agents.spec import AgentSpec
from smarts.agents.state import NO_ACTION
from smarts.approximators.interface import WEIGHT_BOUNDS
from smarts.simulation.episodic_loop import EPISODE_COLUMNS, EpisodicState
from smarts.storage.archive import (
    Archive,
    Columns,
    get_struct_columns,
    make_corruption_error,
    split_into_columns,
)

type Bounds = dict[str, Any]  # by field name


def get_field_bounds(state: EpisodicState, spec: AgentSpec, action_count: int) -> Bounds:
    """Return the bounds of each field that compiled code uses as an index."""
    observation_bounds = (0, len(state.weights) - 1)
    bounds: Bounds = dict.fromkeys(("state", "next_state"), observation_bounds)
    bounds |= dict.fromkeys(("action", "best_next_action"), (0, action_count - 1))
    bounds |= dict.fromkeys(("forced_action", "next_action"), (NO_ACTION, action_count - 1))
    # Another agent's counter must be 0, since a change of agent starts from it.
    for struct in RECORD_STRUCTS:
        for name, column in struct.get_columns().items():
            if column.is_counter:
                bounds[name] = (0, 0)
    return bounds | dict(spec.get_record_bounds(state.agent_arrays))


def list_agent_tables(state: EpisodicState, spec: AgentSpec, bounds: Bounds) -> dict[str, Columns]:
    tables = {"by_episode": split_into_columns(state.by_episode, EPISODE_COLUMNS)}
    for array in spec.list_saved_arrays(state.agent_arrays, state.agent[0]):
        if array.struct:
            tables[array.name] = get_struct_columns(array.struct, array.values, **bounds)
    return tables


def list_agent_arrays(state: EpisodicState, spec: AgentSpec) -> dict[str, NDArray[Any]]:
    declared = spec.list_saved_arrays(state.agent_arrays, state.agent[0])
    arrays = {array.name: array.values for array in declared if not array.struct}
    return {"weights": state.weights, "stream": state.rng, **arrays}


def restore_agent_arrays(archive: Archive, state: EpisodicState, spec: AgentSpec) -> None:
    """Call once the tables have been read."""
    state.weights[:] = archive.read_array("weights", "f8", state.weights.shape, WEIGHT_BOUNDS)
    state.rng[:] = archive.read_array("stream", "u8", (1,))
    record = state.agent[0]
    for name, values, bounds, struct in spec.list_saved_arrays(state.agent_arrays, record):
        if not struct:
            values[:] = archive.read_array(name, values.dtype, values.shape, bounds)
    corrupt_part = spec.finish_restore(state.agent_arrays, record)
    if corrupt_part:
        raise make_corruption_error(corrupt_part)
