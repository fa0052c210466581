"""The parameters that every task has: those of its agent."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

from smarts.agents.registry import AGENTS
from smarts.errors import InputError
from smarts.params.agent_fields import (
    Choosing,
    DiscountRate,
    EpisodeLimit,
    Epsilon,
    ExploitationRate,
    HalfAge,
    InitialValue,
    LearningRate,
    StepSize,
    create_agent_field,
)
from smarts.params.conditions import Condition
from smarts.params.settings import Settings

IS_EPISODIC = Condition(
    "the task has episodes of several steps", lambda context: context.params.HAS_EPISODES
)
HAS_CONSTANT_STEP = Condition(
    "step_size is constant", lambda context: context.params.step_size == "constant"
)


@dataclass(frozen=True, kw_only=True)
class TaskParams(Settings):
    """A task's subclass adds its own parameters, and may redeclare these with other defaults."""

    HAS_EPISODES: ClassVar[bool] = True  # False if every step terminates
    RESTART_FIELDS: ClassVar[tuple[str, ...]] = ()  # of its own, that a run cannot take on
    learner: ClassVar[None] = None  # tasks take no Python learner

    episode_limit: Annotated[EpisodeLimit, IS_EPISODIC] | None = None
    update: Annotated[str, create_agent_field(AGENTS), IS_EPISODIC] = "q-learning"
    step_size: StepSize = "constant"
    learning_rate: Annotated[LearningRate, HAS_CONSTANT_STEP] = 0.1
    discount_rate: Annotated[DiscountRate, IS_EPISODIC] = 1
    initial_value: InitialValue = 0
    choice: Choosing = "epsilon"
    epsilon: Epsilon = 0.1
    exploitation_rate: ExploitationRate = 0.01
    half_age: HalfAge = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        spec = AGENTS[self.update]
        if self.step_size != "constant" and not spec.is_stateless:
            raise InputError(f"{spec.title} needs step_size=constant; got {self.step_size}.")

    def list_restart_changes(self, other: Self) -> list[str]:
        names = *self.RESTART_FIELDS, "initial_value"
        return [name for name in names if getattr(other, name) != getattr(self, name)]

    @property
    def max_episode_steps(self) -> int:
        """The episode limit, or 0 if there is none."""
        return self.episode_limit or AGENTS[self.update].default_episode_limit
