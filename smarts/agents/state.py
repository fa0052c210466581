"""The settings and the state that every agent has, whatever its algorithm."""

from typing import NamedTuple

from smarts._jit import Struct, field

NO_ACTION = -1
MAX_AGE = 2 * 10**15


class Algorithm(NamedTuple):
    update: int  # an index into AGENTS
    exploration: int  # an index into POLICIES


class AgentSettings(Struct):
    """Each field is filled from the parameter of the same name, where the task has one."""

    update: int = field("i8")  # these two make its Algorithm
    exploration: int = field("i8")
    learning_rate: float = field()  # η
    discount_rate: float = field()  # γ
    trace_decay: float = field()  # λ
    exploitation_rate: float = field()  # E
    epsilon: float = field()  # ε
    half_age: float = field()  # H
    planning_steps: int = field("i8")
    exploration_bonus: float = field()  # κ
    off_policy: bool = field("?")
    averages_samples: bool = field("?")
    frozen: bool = field("?")
    is_custom: bool = field("?")  # a Python learner takes the place of the algorithm


class AgentRecord(Struct):
    age: int = field("i8", (0, MAX_AGE))  # n, the number of steps that it has taken
    forced_action: int = field(
        "i1", default=NO_ACTION, saved_as="command"
    )  # an action that the user has forced
    next_state: int = field("u4")  # s′
    next_action: int = field("i1", default=NO_ACTION)  # a′, if it has been selected already
    diverged: bool = field("?")
