"""Any task's dynamics as an environment, and the state of a run of it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from smarts._jit import (
    Floats,
    Records,
    RngState,
    Vector,
    as_matrix_like,
    create_rng,
    create_weight_array,
    field,
    inlined,
    mask_values,
    with_methods,
)
from smarts._jit.vectors import get_padded_length
from smarts.agents.interface import Agent, Transition
from smarts.agents.registry import create_agent
from smarts.agents.spec import AgentSetup
from smarts.approximators.table import CountingTable
from smarts.params.agent_fields import create_agent_settings
from smarts.simulation.downsampling import MAX_SAMPLES
from smarts.simulation.episodic_loop import EPISODE_COLUMNS, EpisodicRecord, is_last_allowed_step
from smarts.simulation.step_record import MASKED_Q_BOUNDS, StepRecord
from smarts.tasks.generic.definition import Dynamics, TaskDefinition
from smarts.tasks.generic.params import TaskParams

# The running totals that every task samples. The counts of its shares follow them.
TOTAL_COLUMNS = ("reward", "episodes")
FIRST_SHARE_COLUMN = len(TOTAL_COLUMNS)


class TaskRecord(EpisodicRecord):
    observation: int = field("u4")


class TaskState(NamedTuple):
    agent: Records  # one TaskRecord
    last: Records
    weights: Floats  # the Q table, as [observation, action slot]
    counts: Floats  # of its updates, in the same shape
    settings: Records
    rng: RngState
    by_step: Floats
    by_episode: Floats
    agent_arrays: Agent
    dynamics: Dynamics
    share_counts: Floats


@with_methods
class TaskRules(NamedTuple):
    options: int  # the episode limit, or 0 if there is none

    def create_environment(self, episode_limit: int, state: TaskState) -> TaskEnvironment:
        return TaskEnvironment(episode_limit, state)

    def create_approximator(self, state: TaskState) -> CountingTable:
        values = as_matrix_like(state.weights, state.last[0].outputs)
        return CountingTable(values, state.counts, state.settings)

    def write_sample(self, state: TaskState, sample: Floats) -> None:
        sample[0] = state.agent[0].reward
        sample[1] = state.agent[0].episodes
        for index in range(len(state.share_counts)):
            sample[FIRST_SHARE_COLUMN + index] = state.share_counts[index]


@with_methods
class TaskEnvironment(NamedTuple):
    episode_limit: int
    state: TaskState

    def observe(self) -> int:
        return int(self.state.agent[0].observation)

    def mask_actions(self, observation: int, values: Vector) -> Vector:
        return mask_values(values, self.state.dynamics.get_action_mask(int(observation)))

    def apply_action(self, observation: int, action: int) -> tuple[float, int, bool, bool]:
        episode_limit, state = self
        reward, next_observation, terminated = state.dynamics.draw_transition(
            observation, int(action), state.share_counts, state.rng
        )
        record = state.agent[0]
        record.observation = _validate_observation(state, next_observation)
        truncated = not terminated and is_last_allowed_step(record, episode_limit)
        return reward, next_observation, terminated, truncated

    def reset_episode(self) -> None:
        state = self.state
        observation = state.dynamics.draw_start(state.rng)
        state.agent[0].observation = _validate_observation(state, observation)

    def record_details(self, transition: Transition) -> None:
        self.state.last[0].terminated = transition.terminated
        self.state.last[0].truncated = transition.truncated


@inlined
def _validate_observation(state: TaskState, observation: int) -> int:
    if not 0 <= observation < len(state.weights):
        raise IndexError("A task's observation must be from 0 to count_observations - 1.")
    return observation


def count_action_slots(action_count: int) -> int:
    """Round up to one of the few lengths that the loop is compiled for. The rest are masked."""
    return 4 if action_count <= 4 else max(16, get_padded_length(action_count))


def get_loop_key(definition: TaskDefinition, params: TaskParams) -> tuple[str, str, int]:
    """Return a value that differs between any two runs that need different compiled loops."""
    return definition.name, params.update, count_action_slots(len(definition.list_actions(params)))


@cache
def get_step_struct(slot_count: int) -> type[StepRecord]:
    class TaskStepRecord(StepRecord):
        outputs: Vector = field(("f8", slot_count))
        policy_q_values: Vector = field(("f8", slot_count), MASKED_Q_BOUNDS)
        next_q: Vector = field(("f8", slot_count), MASKED_Q_BOUNDS)
        terminated: bool = field("?")
        truncated: bool = field("?")

    return TaskStepRecord


def create_state(definition: TaskDefinition, params: TaskParams, seed: int) -> TaskState:
    rng = create_rng(seed)
    with np.errstate(over="ignore"):  # the RNG state wraps around on purpose
        dynamics = definition.create_dynamics(params, rng)
        records = TaskRecord.create_records(observation=dynamics.draw_start(rng))
    slot_count = count_action_slots(len(definition.list_actions(params)))
    weights = create_weight_array(definition.count_observations(params), slot_count)
    weights[:] = params.initial_value
    state = TaskState(
        records,
        get_step_struct(slot_count).create_records(),
        weights,
        np.zeros(weights.shape),
        create_agent_settings(params),
        rng,
        np.zeros((MAX_SAMPLES, 1, FIRST_SHARE_COLUMN + len(definition.shares))),
        np.zeros((MAX_SAMPLES, 1, len(EPISODE_COLUMNS))),
        create_agent(AgentSetup(params, weights, records[0], None)),
        dynamics,
        np.zeros(len(definition.shares)),
    )
    _validate_observation(state, records[0].observation)
    return state


def apply_params(definition: TaskDefinition, state: TaskState, params: TaskParams) -> TaskState:
    """Return `state` under `params`, without advancing its RNG."""
    with np.errstate(over="ignore"):
        dynamics = definition.create_dynamics(params, state.rng.copy())
    for name in definition.mutable_arrays:
        getattr(dynamics, name)[...] = getattr(state.dynamics, name)
    setup = AgentSetup(params, state.weights, state.agent[0], state.agent_arrays)
    return state._replace(
        settings=create_agent_settings(params), agent_arrays=create_agent(setup), dynamics=dynamics
    )
