"""Running one agent through episodes, and sampling its curves. Mazes and tasks share this."""

from collections.abc import Callable
from typing import Any, Protocol

from smarts._jit import Floats, Records, RngState, compiled, field, inlined
from smarts._jit.specialization import specialize_on
from smarts.agents.callback_agent import CallbackAgent
from smarts.agents.context import AgentContext
from smarts.agents.interface import Agent, Transition
from smarts.agents.registry import RECORD_STRUCTS, AnyStatelessAgent
from smarts.agents.state import NO_ACTION, AgentRecord, Algorithm
from smarts.approximators.interface import Approximator
from smarts.approximators.traces import TraceCounter
from smarts.core.environment import Environment
from smarts.core.loop import run_step
from smarts.params.limits import MAX_STEPS
from smarts.simulation.downsampling import (
    compute_next_sample_count,
    compute_sample_interval,
    downsample_if_full,
)
from smarts.simulation.step_record import record_step

EPISODE_STEPS, EPISODE_REWARD = range(2)
EPISODE_COLUMNS = ("steps", "reward")  # running totals
UNLIMITED_EPISODES = -1


class EpisodicRecord(AgentRecord, TraceCounter, *RECORD_STRUCTS):  # type: ignore[misc]
    episodes: int = field("i8", (0, MAX_STEPS))
    reward: float = field()  # in the whole run
    ended_at_step: int = field("i8", (0, MAX_STEPS))  # these two as of the end of the last episode
    ended_at_reward: float = field()


class EpisodicState(Protocol):
    """The arrays that the loop uses. A task's named tuple has these, and its own."""

    @property
    def agent(self) -> Records: ...  # one EpisodicRecord
    @property
    def last(self) -> Records: ...  # one StepRecord
    @property
    def weights(self) -> Floats: ...  # the Q table
    @property
    def settings(self) -> Records: ...
    @property
    def rng(self) -> RngState: ...
    @property
    def by_step(self) -> Floats: ...  # [sample, 0, column]
    @property
    def by_episode(self) -> Floats: ...
    @property
    def agent_arrays(self) -> Agent: ...


class EpisodicEnvironment(Environment, Protocol):
    def reset_episode(self) -> None:
        """Move to the start of the next episode."""

    def record_details(self, transition: Transition) -> None:
        """Add to the step record whatever else the inspector shows."""


class EpisodicRules(Protocol):
    """What follows from a task's parameters alone.

    numba cannot return a record within a tuple, so what these create holds arrays of one record.
    """

    @property
    def options(self) -> Any:
        """The numbers that switch on optional rules, such as an episode limit."""

    def create_environment(self, options: Any, state: Any, /) -> EpisodicEnvironment: ...

    def create_approximator(self, state: Any) -> Approximator: ...

    def write_sample(self, state: Any, sample: Floats) -> None:
        """Write the present value of each of the task's curves into `sample`."""


type LoopEntry = compiled[[EpisodicRules, EpisodicState, Agent, int, int, int], int]


class EpisodicLoop:
    """One task's loop, compiled on demand for each class of agent."""

    def __init__(self, task_name: str, default_algorithm: Algorithm, default_options: Any) -> None:
        """The two defaults together get a copy of the loop, with their branches resolved."""
        self._task_name = task_name
        self._run_default_until = specialize_on((default_algorithm, default_options))(_run_until)
        self._entries: dict[type, LoopEntry] = {}

    def get_entry(self, agent_class: type) -> LoopEntry:
        if agent_class not in self._entries:
            is_stateless = agent_class is AnyStatelessAgent
            run_until = self._run_default_until if is_stateless else _run_until
            self._entries[agent_class] = compiled(
                # Only the last step can be inspected, but a Python learner may fail at any step.
                _create_loop(run_until, records_every_step=agent_class is CallbackAgent),
                f".{self._task_name}.{agent_class.__name__}",
                releases_gil=agent_class is not CallbackAgent,
            )
        return self._entries[agent_class]


def _create_loop(run_until: Callable[..., int], records_every_step: bool) -> Callable[..., int]:
    def run_episodes(
        rules: EpisodicRules,
        state: EpisodicState,
        agent: Agent,
        first_interval: int,
        max_steps: int,
        max_episodes: int,
    ) -> int:
        """Run until `max_steps` steps or `max_episodes` episodes. Return the number of steps."""
        record = state.agent[0]
        first_step = record.age
        last_step = first_step + max_steps
        algorithm = Algorithm(state.settings[0].update, state.settings[0].exploration)
        variant = algorithm, rules.options
        while record.age < last_step and max_episodes:
            sample_step = compute_next_sample_count(record.age, first_interval)
            downsample_if_full(state.by_step, record.age + 1, first_interval)
            end_step = min(sample_step, last_step)
            max_episodes = run_until(
                variant, rules, state, agent, end_step, max_episodes, records_every_step
            )
            if record.age == sample_step:
                index = sample_step // compute_sample_interval(sample_step, first_interval)
                rules.write_sample(state, state.by_step[index, 0])
        return int(record.age - first_step)

    return run_episodes


@inlined
def _run_until(
    variant: tuple[Algorithm, Any],
    rules: EpisodicRules,
    state: EpisodicState,
    agent: Agent,
    end_step: int,
    max_episodes: int,
    records_every_step: bool,
) -> int:
    """Return how many of `max_episodes` remain."""
    algorithm, options = variant
    record = state.agent[0]
    step_record = state.last[0]
    settings = state.settings[0]
    environment = rules.create_environment(options, state)
    approximator = rules.create_approximator(state)
    context = AgentContext(
        approximator, environment, settings, algorithm, record, step_record, state.rng, 0
    )
    for remaining_steps in range(end_step - record.age, 0, -1):
        decision, transition, result = run_step(environment, agent, context)
        record.reward += transition.reward
        is_episode_over = transition.terminated or transition.truncated
        if records_every_step or remaining_steps == 1 or (is_episode_over and max_episodes == 1):
            record_step(step_record, context, decision, transition, result)
            environment.record_details(transition)
        if is_episode_over:
            _end_episode(record, state.by_episode)
            environment.reset_episode()
            max_episodes -= 1
            if max_episodes == 0:
                break
    return max_episodes


@inlined
def _end_episode(record: EpisodicRecord, samples: Floats) -> None:
    record.episodes += 1
    record.ended_at_step = record.age
    record.ended_at_reward = record.reward
    record.next_action = NO_ACTION
    record.traces = 0
    downsample_if_full(samples, record.episodes, 1)
    interval = compute_sample_interval(record.episodes, 1)
    if record.episodes % interval == 0:
        sample = samples[record.episodes // interval, 0]
        sample[EPISODE_STEPS] = record.age
        sample[EPISODE_REWARD] = record.reward


@inlined
def is_last_allowed_step(record: EpisodicRecord, episode_limit: int) -> bool:
    """Return True if the step being taken reaches `episode_limit`. A limit of 0 is no limit."""
    return 0 < episode_limit <= record.age + 1 - record.ended_at_step
