"""A task's run in a .smarts file, from which it continues bit for bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from smarts.agents.registry import get_agent_spec
from smarts.agents.state import NO_ACTION
from smarts.params.limits import MAX_STEPS
from smarts.simulation.agent_serialization import (
    get_field_bounds,
    list_agent_arrays,
    list_agent_tables,
    restore_agent_arrays,
)
from smarts.storage.archive import (
    Archive,
    ArchiveContents,
    Columns,
    get_struct_columns,
    make_corruption_error,
    split_into_columns,
)
from smarts.tasks.generic.definition import TaskDefinition
from smarts.tasks.generic.environment import TOTAL_COLUMNS, TaskRecord, TaskState, get_step_struct
from smarts.tasks.generic.params import TaskParams


def _list_tables(
    definition: TaskDefinition, params: TaskParams, state: TaskState
) -> dict[str, Columns]:
    spec = get_agent_spec(params)
    bounds = get_field_bounds(state, spec, len(definition.list_actions(params)))
    bounds["observation"] = bounds["state"]
    step_struct = get_step_struct(state.weights.shape[1])
    return list_agent_tables(state, spec, bounds) | {
        "agent": get_struct_columns(TaskRecord, state.agent, **bounds),
        "last": get_struct_columns(step_struct, state.last, **bounds),
        "by_step": split_into_columns(state.by_step, [*TOTAL_COLUMNS, *definition.shares]),
        "shares": split_into_columns(state.share_counts[np.newaxis], definition.shares),
    }


def _list_dynamics_arrays(definition: TaskDefinition, state: TaskState) -> dict[str, NDArray[Any]]:
    return {f"task/{name}": getattr(state.dynamics, name) for name in definition.mutable_arrays}


def serialize_state(
    definition: TaskDefinition, params: TaskParams, state: TaskState
) -> ArchiveContents:
    arrays = list_agent_arrays(state, get_agent_spec(params))
    arrays |= _list_dynamics_arrays(definition, state) | {"counts": state.counts}
    return {"task": definition.name}, arrays, _list_tables(definition, params, state)


def restore_state(
    archive: Archive, definition: TaskDefinition, params: TaskParams, state: TaskState
) -> None:
    # The agent's record holds the lengths of the other tables.
    archive.read_tables(agent=_list_tables(definition, params, state)["agent"])
    archive.read_tables(**_list_tables(definition, params, state))
    restore_agent_arrays(archive, state, get_agent_spec(params))
    state.counts[:] = archive.read_array("counts", "f8", state.counts.shape, (0, MAX_STEPS))
    for name, array in _list_dynamics_arrays(definition, state).items():
        array[...] = archive.read_array(name, "f8", array.shape)

    record = state.agent[0]
    action_mask = state.dynamics.get_action_mask(int(record.observation))
    for action in (int(record.forced_action), int(record.next_action)):
        if not action_mask or (action != NO_ACTION and not action_mask >> action & 1):
            raise make_corruption_error("agent")
    if not np.isfinite([state.last[0].policy_q_values, state.last[0].next_q]).any(axis=1).all():
        raise make_corruption_error("last")
