"""A maze run in a .smarts file, from which it continues bit for bit."""

from dataclasses import replace
from typing import Any

import numpy as np

from smarts.agents.spec import AgentSpec
from smarts.approximators.traces import TraceEntry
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
from smarts.tasks.maze.custom_cells import parse_custom_cells, serialize_custom_cells
from smarts.tasks.maze.layout import (
    MAX_MAZE_SIDE_CELLS,
    Plan,
    Tile,
    get_custom_symbols,
    get_max_change_count,
)
from smarts.tasks.maze.state import STEP_COLUMNS, MazeRecord, MazeStepRecord, State
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT, Transitions, unpack_action_masks


def _list_tables(state: State, spec: AgentSpec) -> dict[str, Columns]:
    bounds = get_field_bounds(state, spec, MAZE_ACTION_COUNT)
    bounds |= dict.fromkeys(("cell", "entered"), bounds["state"])
    bounds["traces"] = (0, len(state.traces))
    return list_agent_tables(state, spec, bounds) | {
        "agent": get_struct_columns(MazeRecord, state.agent, **bounds),
        "last": get_struct_columns(MazeStepRecord, state.last, **bounds),
        "traces": get_struct_columns(TraceEntry, state.traces[: state.agent[0].traces], **bounds),
        "by_step": split_into_columns(state.by_step, STEP_COLUMNS),
    }


def serialize_state(plan: Plan, state: State, spec: AgentSpec) -> ArchiveContents:
    height, width = plan.tiles.shape
    stages = plan.stages
    record: dict[str, Any] = {"height": height, "width": width, "schedule": list(stages)[1:]}
    arrays = list_agent_arrays(state, spec) | {"visits": state.visits}
    for prefix, stage in zip(_list_stage_prefixes(len(stages)), stages.values(), strict=True):
        record[f"{prefix}start"] = stage.get_cell_index(stage.start)
        arrays[f"{prefix}tiles"] = stage.tiles
        if stage.cells or stage.thin_walls.any():
            record[f"{prefix}cells"] = serialize_custom_cells(stage.cells)
            arrays[f"{prefix}marks"] = stage.marks.view(np.uint32)
            arrays[f"{prefix}thin_walls"] = stage.thin_walls
    return record, arrays, _list_tables(state, spec)


def _list_stage_prefixes(stage_count: int) -> list[str]:
    return ["", *(f"change{number}/" for number in range(1, stage_count))]


def read_plan(archive: Archive) -> Plan:
    height = archive.get_count("height", MAX_MAZE_SIDE_CELLS + 2)
    width = archive.get_count("width", MAX_MAZE_SIDE_CELLS + 2)
    steps = archive.get_value("schedule", list) if "schedule" in archive.record else []
    is_too_long = len(steps) > get_max_change_count(height * width)
    if is_too_long or any(type(step) is not int for step in steps):
        raise make_corruption_error("schedule")
    first, *later = (
        _read_stage(archive, prefix, (height, width))
        for prefix in _list_stage_prefixes(len(steps) + 1)
    )
    return replace(first, changes=tuple(zip(steps, later, strict=True))) if steps else first


def _read_stage(archive: Archive, prefix: str, shape: tuple[int, int]) -> Plan:
    tiles = archive.read_array(f"{prefix}tiles", "u1", shape, (0, max(Tile)))
    start = divmod(archive.get_count(f"{prefix}start", tiles.size - 1), shape[1])
    if f"{prefix}cells" not in archive.record:
        return Plan(tiles, start)
    cells = parse_custom_cells(archive.record[f"{prefix}cells"])
    codes = archive.read_array(f"{prefix}marks", "u4", shape)
    if not np.isin(codes, [0, *map(ord, get_custom_symbols(cells))]).all():
        raise make_corruption_error("marks")
    thin_walls = archive.read_array(f"{prefix}thin_walls", "?", (*shape, 2))
    return Plan(tiles, start, codes.view("U1"), cells, thin_walls)


def restore_state(archive: Archive, state: State, spec: AgentSpec) -> None:
    # The agent's record holds the lengths of the other tables.
    archive.read_tables(agent=_list_tables(state, spec)["agent"])
    archive.read_tables(**_list_tables(state, spec))
    restore_agent_arrays(archive, state, spec)
    state.visits[:] = archive.read_array("visits", "i8", state.visits.shape, (0, MAX_STEPS))


def check_restored_state(state: State, transitions: Transitions) -> None:
    """Raise InputError unless `state` is possible under `transitions`."""
    record = state.agent[0]
    # NO_ACTION is −1, so it indexes the appended item.
    is_allowed = np.append(unpack_action_masks(transitions.action_mask[record.cell]), True)
    pending_actions = [record.forced_action, record.next_action]
    if not (transitions.is_decision_state[record.cell] and is_allowed[pending_actions].all()):
        raise make_corruption_error("agent")
    step_record = state.last[0]
    if not np.isfinite([step_record.policy_q_values, step_record.next_q]).any(axis=1).all():
        raise make_corruption_error("last")
    if len(np.unique(state.traces[: record.traces][["state", "action"]])) < record.traces:
        raise make_corruption_error("traces")
