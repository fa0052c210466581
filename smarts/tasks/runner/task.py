"""An agent learning one of the textbook's tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers, generate_seed
from smarts.agents.state import NO_ACTION
from smarts.errors import InputError, require_type
from smarts.params.agent_fields import get_algorithm
from smarts.params.fields import Count
from smarts.params.limits import SEED, STEPS
from smarts.simulation.base import Simulation
from smarts.simulation.downsampling import collect_samples
from smarts.simulation.episodic_loop import UNLIMITED_EPISODES, EpisodicLoop
from smarts.simulation.read_only import make_read_only
from smarts.simulation.step_record import StepReport, read_report_fields
from smarts.storage.archive import Archive, ArchiveContents
from smarts.storage.toml_io import validate_note
from smarts.tasks.generic.definition import TaskDefinition
from smarts.tasks.generic.environment import (
    TOTAL_COLUMNS,
    TaskRules,
    TaskState,
    apply_params,
    create_state,
)
from smarts.tasks.generic.params import TaskParams
from smarts.tasks.registry import DEFAULT_TASK, TASKS, get_definition
from smarts.tasks.runner import serialization
from smarts.tasks.runner.scenario import FIRST_INTERVAL, TaskScenario

DEFAULT_MAX_STEPS = 10_000_000  # of `run_episodes`


@dataclass(frozen=True, eq=False)
class TaskStepReport(StepReport):
    observation: int
    next_observation: int
    terminated: bool
    truncated: bool


class TaskCurves(NamedTuple):
    """Running totals at sampled steps and episodes. A rate is a difference of two samples."""

    steps: Integers
    by_step: dict[str, Floats]  # "reward", "episodes", and the count behind each share
    episodes: Integers
    by_episode: Floats  # [sample, column of EPISODE_COLUMNS]


@cache
def _get_loop(name: str, slot_count: int) -> EpisodicLoop:
    return EpisodicLoop(f"{name}.{slot_count}", get_algorithm(TASKS[name].params_class), 0)


class Task(Simulation[TaskParams, TaskState]):
    """`name` is a task's name, such as "bandit". Keywords change single parameters."""

    KIND = "task"

    name: str

    def __init__(
        self,
        name: str = DEFAULT_TASK,
        params: TaskParams | None = None,
        seed: int | None = None,
        note: str = "",
        **changes: object,
    ) -> None:
        definition = get_definition(name)
        params = definition.params_class() if params is None else params
        self._params = require_type(params, definition.params_class).changed(changes)
        self._note = validate_note(note)
        seed = generate_seed() if seed is None else SEED.validate_value(seed)
        state = create_state(definition, self._params, seed)
        self._set_attributes(name=definition.name, seed=seed, state=state)

    @classmethod
    def from_scenario(cls, scenario: TaskScenario) -> Self:
        return cls(scenario.name, scenario.params, scenario.seed, scenario.note)

    @property
    def scenario(self) -> TaskScenario:
        return TaskScenario(name=self.name, params=self._params, seed=self.seed, note=self.note)

    def restarted(self, params: TaskParams | None = None, seed: int | None = None) -> Self:
        seed = self.seed if seed is None else seed
        return type(self)(self.name, params or self._params, seed, self.note)

    def __repr__(self) -> str:
        return f"<Task {self.name}, seed {self.seed}, step {self.steps:,}>"

    @property
    def definition(self) -> TaskDefinition:
        return TASKS[self.name]

    # Running.

    def _run_steps(self, steps: int, episodes: int = UNLIMITED_EPISODES) -> int:
        state = self.state
        entry = _get_loop(self.name, state.weights.shape[1]).get_entry(type(state.agent_arrays))
        rules = TaskRules(self._params.max_episode_steps)
        return entry.call_unchecked(
            rules, state, state.agent_arrays, FIRST_INTERVAL, steps, episodes
        )

    def run_episodes(self, episodes: int = 1, steps: int = DEFAULT_MAX_STEPS) -> int:
        """Run `episodes` more episodes, or at most `steps` steps. Return the number of steps."""
        last_episode = self.episodes + STEPS.validate_value(episodes)
        return sum(
            self._run_steps(batch_size, last_episode - self.episodes)
            for batch_size in self.iter_batches(steps)
        )

    def drive(self, action: int) -> None:
        """Force the next `action`, counting from 0. The agent learns from it as from any other."""
        action = Count("The action", "", 0, len(self.action_names) - 1).validate_value(action)
        if not self.on_offer[self.observation, action]:
            raise InputError(f"Action {action} is not allowed at observation {self.observation}.")
        self.state.agent[0].forced_action = action
        self.record_change()

    def _apply_params(self) -> None:
        self._set_attributes(state=apply_params(self.definition, self.state, self._params))
        self.state.agent[0].forced_action = self.state.agent[0].next_action = NO_ACTION

    def _serialize_state(self) -> ArchiveContents:
        return serialization.serialize_state(self.definition, self._params, self.state)

    def _restore_state(self, archive: Archive) -> None:
        definition = get_definition(archive.get_value("task", str))
        self._params = definition.params_class().changed(archive.get_value("params", dict))
        state = create_state(definition, self._params, self.seed)
        serialization.restore_state(archive, definition, self._params, state)
        self._set_attributes(name=definition.name, state=state)

    @property
    def first_interval(self) -> int:
        return FIRST_INTERVAL

    @property
    def turns_per_step(self) -> int:
        return int(self.state.weights.shape[1]) // 4

    # Inspecting.

    @property
    def steps(self) -> int:
        return int(self.state.agent["age"][0])

    @property
    def episodes(self) -> int:
        """The number of episodes that have ended."""
        return int(self.state.agent["episodes"][0])

    @property
    def observation(self) -> int:
        return int(self.state.agent["observation"][0])

    @property
    def action_names(self) -> Sequence[str]:
        return self.definition.list_actions(self._params)

    @property
    def on_offer(self) -> NDArray[np.bool_]:
        """Whether each action is allowed, as [observation, action]."""
        observations = range(len(self.state.weights))
        masks = np.array(list(map(self.state.dynamics.get_action_mask, observations)), np.int64)
        bits = masks[:, np.newaxis] >> np.arange(len(self.action_names)) & 1
        return make_read_only(np.asarray(bits, np.bool_))

    @property
    def q(self) -> Floats:
        """A read-only copy of the table, [observation, action], with 0 for what is not allowed."""
        values = self.state.weights[:, : len(self.action_names)]
        return make_read_only(np.where(self.on_offer, values, 0.0))

    @property
    def q_optimal(self) -> Floats | None:
        """The true values, in the shape of `q`, or None if the task does not know them."""
        get_optimal_q = self.definition.get_optimal_q
        return make_read_only(get_optimal_q(self.state.dynamics).copy()) if get_optimal_q else None

    @property
    def counts(self) -> Integers:
        """N: how many updates each item of `q` has had."""
        return make_read_only(self.state.counts[:, : len(self.action_names)].astype(np.int64))

    @property
    def last_step(self) -> TaskStepReport | None:
        if not self.steps:
            return None
        step_record = self.state.last[0]
        fields = read_report_fields(step_record, agent_record=self.state.agent[0])
        for name in "outputs", "probabilities":
            fields[name] = fields[name][: len(self.action_names)]
        return TaskStepReport(
            **fields,
            observation=int(step_record.state),
            next_observation=int(self.state.agent[0].next_state),
            terminated=bool(step_record.terminated),
            truncated=bool(step_record.truncated),
        )

    @property
    def sample(self) -> Floats:
        """The present running totals, in the order of `curves.by_step`."""
        sample = np.empty(self.state.by_step.shape[-1])
        TaskRules(0).write_sample(self.state, sample)
        return make_read_only(sample)

    @property
    def sample_columns(self) -> Sequence[str]:
        return *TOTAL_COLUMNS, *self.definition.shares

    @property
    def curves(self) -> TaskCurves:
        state = self.state
        steps, totals = collect_samples(
            self.steps, FIRST_INTERVAL, state.by_step[:, 0], self.sample
        )
        by_step = dict(zip(self.sample_columns, make_read_only(totals).T, strict=True))
        episode_totals = np.array([state.agent[0].ended_at_step, state.agent[0].ended_at_reward])
        by_episode = collect_samples(self.episodes, 1, state.by_episode[:, 0], episode_totals)
        return make_read_only(TaskCurves(steps, by_step, *by_episode))
