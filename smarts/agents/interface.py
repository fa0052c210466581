"""The interface of an agent, and the values that it exchanges with the loop."""

from typing import Any, NamedTuple, Protocol

from smarts._jit import Vector, inlined


class Decision(NamedTuple):
    action: int
    q_values: Vector  # of the observation, before the update
    is_greedy: bool
    is_forced: bool  # by the user
    was_selected_earlier: bool  # as the a′ of the step before
    # What the action was drawn from:
    policy: int
    policy_parameter: float
    policy_q_values: Vector


class Transition(NamedTuple):
    observation: int
    action: int
    reward: float
    next_observation: int
    terminated: bool  # nothing follows
    truncated: bool  # the episode was cut off, so the next state still has a value


class UpdateResult(NamedTuple):
    next_value: float
    target: float
    updated_weight_count: int


class Agent(Protocol):
    """A named tuple of an algorithm's own arrays. The registry makes its functions methods."""

    def select_action(self, context: Any, observation: int) -> Decision: ...

    def update_agent(
        self, context: Any, transition: Transition, decision: Decision
    ) -> UpdateResult: ...


@inlined
def compute_td_target(reward: float, discount_rate: float, next_value: float) -> float:
    return reward + discount_rate * next_value
