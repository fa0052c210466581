"""The parameters of a maze."""

from dataclasses import dataclass
from typing import Annotated, Any

from smarts.agents.registry import AGENTS
from smarts.errors import InputError
from smarts.params.agent_fields import (
    IS_LEARNING,
    Choosing,
    DiscountRate,
    EpisodeLimit,
    Epsilon,
    ExploitationRate,
    HalfAge,
    InitialValue,
    LearningRate,
    create_agent_field,
)
from smarts.params.conditions import Condition, require_of_built_in
from smarts.params.fields import Choice, Count, Counts, Number
from smarts.params.learner_class_field import CustomLearnerParam
from smarts.params.limits import MILLION
from smarts.params.settings import Settings

WALLS = {"blocked": "Not on offer", "bump": "Bump, and stay put"}
PAYS = {"entering": "On entering", "leaving": "On leaving"}
MAX_WIND_LENGTH = 20_000  # numbers, or characters: checking millions would take seconds
TRACE_AGENTS = [name for name, spec in AGENTS.items() if spec.supports_traces]


def _create_reward_field(label: str, help: str) -> Number:
    return Number(label, help, -MILLION, MILLION, unset_text="step_reward")


class _WindField(Counts):
    def validate_value(self, value: object) -> Any:
        if isinstance(value, str | list | tuple) and len(value) > MAX_WIND_LENGTH:
            raise InputError("The wind has more numbers than the widest maze has columns.")
        return super().validate_value(value)


BUMP = _create_reward_field("Bump reward", "For a move that leaves the agent where it was.")
WIND = _WindField("Wind", "Cells northwards, for each column.", -20, 20, unset_text="none")
NOISE = Number("Reward noise", "Its standard deviation; an ending has none.", 0, MILLION)
PLANNING = Count("Planning steps", "Dyna-Q: imagined updates after each step.", 0, 10_000)
BONUS = Number("Exploration bonus", "Dyna-Q+: for what is long untried.", 0, MILLION, symbol="κ")

GOAL = _create_reward_field("Goal reward", "For a goal, which ends the episode.")
HOLE = _create_reward_field("Hole reward", "For a hole, which ends it too.")
CLIFF = _create_reward_field("Cliff reward", "For a fall, back to the start.")
DECAY = Number("Trace decay", "How far back each error reaches; 0 is off.", 0, 1, symbol="λ")


def _require_tile(tile_name: str) -> Condition:
    return Condition(
        f"the maze has a {tile_name}", lambda context: tile_name in context.map_contents
    )


RUNS_AGENT = Condition(
    "an agent runs, and with --solve none does", lambda context: not context.is_solving
)
CAN_BUMP = Condition(
    "walls is bump, or there is slip or wind",
    lambda context: context.params.walls == "bump" or context.params.slip or context.params.wind,
)
PLANS = require_of_built_in("there are planning steps", lambda agent: agent.planning_steps)
DISCOUNTS = require_of_built_in("discount_rate is above 0", lambda agent: agent.discount_rate)
HAS_TRACES = require_of_built_in(
    f"update is one of {', '.join(TRACE_AGENTS)}", lambda agent: agent.update in TRACE_AGENTS
)
IS_Q_LEARNING = require_of_built_in(
    "update is q-learning", lambda agent: agent.update == "q-learning"
)


@dataclass(frozen=True, kw_only=True)
class MazeParams(Settings):
    goal_reward: Annotated[float, GOAL, _require_tile("goal")] = 1
    hole_reward: Annotated[float, HOLE, _require_tile("hole")] = -1
    cliff_reward: Annotated[float, CLIFF, _require_tile("cliff")] = -100
    step_reward: Annotated[float, _create_reward_field("Step reward", "For any other move.")] = 0
    walls: Annotated[str, Choice("Walls", "What a move into a wall is.", WALLS)] = "blocked"
    slip: Annotated[float, Number("Slip", "The chance of going to one side instead.", 0, 1)] = 0
    bump_reward: Annotated[float, BUMP, CAN_BUMP] | None = None
    pays: Annotated[str, Choice("Cells pay", "When a cell pays, ends or jumps.", PAYS)] = "entering"
    wind: Annotated[tuple[int, ...], WIND] | None = None
    reward_noise: Annotated[float, NOISE, RUNS_AGENT] = 0
    episode_limit: Annotated[EpisodeLimit, RUNS_AGENT] | None = None

    learning_rate: Annotated[LearningRate, RUNS_AGENT] = 0.3
    discount_rate: DiscountRate = 0.8
    update: Annotated[str, create_agent_field(AGENTS), RUNS_AGENT] = "q-learning"
    trace_decay: Annotated[float, DECAY, RUNS_AGENT, HAS_TRACES, IS_LEARNING, DISCOUNTS] = 0
    initial_value: Annotated[InitialValue, RUNS_AGENT] = 0
    planning_steps: Annotated[int, PLANNING, RUNS_AGENT, IS_Q_LEARNING] = 0
    exploration_bonus: Annotated[float, BONUS, RUNS_AGENT, PLANS, IS_LEARNING] = 0
    choice: Annotated[Choosing, RUNS_AGENT] = "random"
    exploitation_rate: Annotated[ExploitationRate, RUNS_AGENT] = 0.0003
    epsilon: Annotated[Epsilon, RUNS_AGENT] = 0.1
    half_age: Annotated[HalfAge, RUNS_AGENT] = 10_000
    learner: CustomLearnerParam | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(self.wind or ()):
            object.__setattr__(self, "wind", None)
        if self.discount_rate == 1 and max(self.step_reward, self.cliff_reward) > 0:
            raise InputError(
                "With γ = 1, a step or cliff reward above 0 can be earned for ever, so the values "
                "are infinite. Lower γ or that reward."
            )
        method = AGENTS[self.update].title
        if self.trace_decay and self.update not in TRACE_AGENTS:
            raise InputError(f"{method} has no traces. Set the trace decay λ to 0.")
        if self.planning_steps and self.update != "q-learning":
            raise InputError(f"Planning steps go with Q-learning, not {method}. Set them to 0.")

    def list_restart_changes(self, other: MazeParams) -> list[str]:
        names = "initial_value", "learner"
        return [name for name in names if getattr(other, name) != getattr(self, name)]

    @property
    def max_episode_steps(self) -> int:
        """The episode limit, or 0 if there is none."""
        return self.episode_limit or AGENTS[self.update].default_episode_limit
