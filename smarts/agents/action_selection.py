"""Calling a policy by its index in POLICIES, and the record of what a′ was drawn from."""

from smarts._jit import Struct, Vector, create_switch, field
from smarts.agents.policies import POLICIES
from smarts.agents.state import MAX_AGE

_DISTRIBUTIONS = [policy.create_distribution for policy in POLICIES.values()]

compute_policy_parameter = create_switch(
    [policy.compute_parameter for policy in POLICIES.values()], "settings, age"
)
draw_action = create_switch(
    _DISTRIBUTIONS, "q_values, parameter, rng", "f(q_values, parameter).sample_action(rng)"
)
compute_policy_probabilities = create_switch(
    _DISTRIBUTIONS, "q_values, parameter", "f(q_values, parameter).get_probabilities()"
)


class NextActionRecord(Struct):
    """The policy, its parameter and the Q-values from which a′ was drawn."""

    next_exploration: int = field("u1", names=list(POLICIES))
    next_parameter: float = field("f8", (0, MAX_AGE))
    next_q: Vector
