"""Everything that a maze run changes, as flat arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import (
    Floats,
    Integers,
    Records,
    RngState,
    Vector,
    create_rng,
    create_weight_array,
    field,
)
from smarts.agents.dyna_q import DynaQ
from smarts.agents.interface import Agent
from smarts.agents.registry import create_agent
from smarts.agents.spec import AgentSetup
from smarts.approximators.traces import TraceEntry
from smarts.params.agent_fields import create_agent_settings
from smarts.params.limits import MAX_STEPS
from smarts.simulation.base import Cell
from smarts.simulation.downsampling import MAX_SAMPLES
from smarts.simulation.episodic_loop import EPISODE_COLUMNS, EpisodicRecord
from smarts.simulation.step_record import (
    MASKED_Q_BOUNDS,
    StepRecord,
    StepReport,
    read_report_fields,
)
from smarts.tasks.maze.layout import Plan, Tile
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT

# Three running totals, and two levels.
EPISODES, GOALS, REWARD, DISTANCE, OPTIMAL_SHARE = range(5)
STEP_COLUMNS = ("episodes", "goals", "reward", "distance", "share_optimal")


class MazeRecord(EpisodicRecord):
    cell: int = field("u4")
    direction: int = field("u1", (0, MAZE_ACTION_COUNT - 1))  # of its last move
    goals: int = field("i8", (0, MAX_STEPS))


class MazeStepRecord(StepRecord):
    outputs: Vector = field(("f8", MAZE_ACTION_COUNT))
    policy_q_values: Vector = field(
        ("f8", MAZE_ACTION_COUNT), MASKED_Q_BOUNDS, saved_as="drawn_from"
    )
    next_q: Vector = field(("f8", MAZE_ACTION_COUNT), MASKED_Q_BOUNDS)
    direction: int = field("i1", (0, MAZE_ACTION_COUNT - 1))  # not the action's, if it slipped
    entered: int = field("u4")
    tile: int = field("u1", (0, max(Tile)))
    truncated: bool = field("?", saved_as="cut_off")


class State(NamedTuple):
    agent: Records  # one MazeRecord
    last: Records  # one MazeStepRecord
    weights: Floats  # the Q table
    visits: NDArray[np.int64]
    traces: Records
    settings: Records
    rng: RngState
    by_step: Floats  # [sample, 0, column]
    by_episode: Floats
    agent_arrays: Agent


def create_state(plan: Plan, params: MazeParams, seed: int) -> State:
    weights = create_weight_array(plan.tiles.size, MAZE_ACTION_COUNT)
    if params.initial_value:
        weights[:] = params.initial_value
    records = MazeRecord.create_records(cell=plan.get_cell_index(plan.start))
    return State(
        records,
        MazeStepRecord.create_records(),
        weights,
        np.zeros(plan.tiles.size, np.int64),
        _create_trace_buffer(weights, params),
        create_agent_settings(params),
        create_rng(seed),
        np.zeros((MAX_SAMPLES, 1, len(STEP_COLUMNS))),
        np.zeros((MAX_SAMPLES, 1, len(EPISODE_COLUMNS))),
        create_agent(AgentSetup(params, weights, records[0], None)),
    )


def apply_params(state: State, params: MazeParams) -> State:
    """Return `state` under `params`. An agent that stays keeps what it has learned."""
    setup = AgentSetup(params, state.weights, state.agent[0], state.agent_arrays)
    return state._replace(
        settings=create_agent_settings(params),
        traces=_create_trace_buffer(state.weights, params),
        agent_arrays=create_agent(setup),
    )


def _create_trace_buffer(weights: Floats, params: MazeParams) -> Records:
    return TraceEntry.create_records(weights.size if params.trace_decay else 0)


def compute_first_interval(plan: Plan) -> int:
    """Return the steps between samples. A sample visits every cell, so it grows with `plan`."""
    return int(10 ** len(str(plan.tiles.size // 2)))


@dataclass(frozen=True, eq=False)
class MoveReport(StepReport):
    cell: Cell
    direction: int
    entered: Cell
    tile: Tile
    ended: bool
    truncated: bool
    next_cell: Cell
    planned: Integers  # Dyna-Q: the row, column and action of each planning update

    @property
    def imagined(self) -> list[tuple[Cell, int]]:
        """Dyna-Q: the cell and action of each planning update."""
        return [((row, column), action) for row, column, action in self.planned.tolist()]

    @classmethod
    def from_state(cls, state: State, plan: Plan) -> MoveReport:
        step_record = state.last[0]
        record = state.agent[0]
        fields = read_report_fields(step_record, agent_record=record)
        terminated = bool(record.ended_at_step == record.age and not step_record.truncated)
        if terminated:
            fields["next_action"] = None
        return cls(
            **fields,
            cell=plan.get_cell(step_record.state),
            direction=int(step_record.direction),
            entered=plan.get_cell(step_record.entered),
            tile=Tile(step_record.tile),
            ended=terminated,
            truncated=bool(step_record.truncated),
            next_cell=plan.get_cell(record.next_state),
            planned=_list_planning_updates(state.agent_arrays, plan),
        )


def _list_planning_updates(agent: Agent, plan: Plan) -> Integers:
    if not isinstance(agent, DynaQ):
        return np.empty((0, 3), np.int64)
    entries = agent.model.take(agent.planning_samples[agent.planning_samples > 0] - 1)
    rows, columns = np.divmod(entries["state"].astype(np.int64), plan.tiles.shape[1])
    return np.column_stack([rows, columns, entries["action"]])
