"""Policies: from Q-values to the probability of each action.

An action that is not allowed has Q = −∞. Each policy has one parameter, which may change with age.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from smarts._jit import (
    Distribution,
    SoftmaxDistribution,
    UniformDistribution,
    Vector,
    WeightedDistribution,
    clip_below,
    inlined,
)
from smarts.agents.state import AgentSettings


@inlined
def create_softmax(q_values: Vector, inverse_temperature: float) -> Distribution:
    """Weight each action by exp(`inverse_temperature` · Q). Subtracting max Q stops overflow."""
    return SoftmaxDistribution(inverse_temperature, q_values - q_values.max())


@inlined
def create_epsilon_greedy(q_values: Vector, epsilon: float) -> Distribution:
    """Take any action with probability `epsilon`, and otherwise one of the greedy actions."""
    is_allowed = q_values > -inf
    is_greedy = q_values == q_values.max()
    exploring = epsilon * (is_allowed / is_allowed.sum())
    return WeightedDistribution(exploring + (1 - epsilon) / is_greedy.sum() * is_greedy)


@inlined
def create_uniform(q_values: Vector, _: float) -> Distribution:
    """Take any allowed action, whatever its value."""
    return UniformDistribution(q_values > -inf)


@inlined
def create_proportional(q_values: Vector, _: float) -> Distribution:
    """Weight each action by Q, where that is above 0. While none is, all are equally likely."""
    if q_values.max() > 0:
        return WeightedDistribution(clip_below(q_values, 0.0) / q_values.max())
    is_allowed = q_values > -inf
    return WeightedDistribution(is_allowed / is_allowed.sum())


@inlined
def compute_inverse_temperature(settings: AgentSettings, age: int) -> float:
    """Return E·n, so that a newborn acts at random, and an old agent greedily."""
    return settings.exploitation_rate * age


@inlined
def get_fixed_epsilon(settings: AgentSettings, age: int) -> float:
    return settings.epsilon


@inlined
def compute_decaying_epsilon(settings: AgentSettings, age: int) -> float:
    """Return an ε that is 1 at `age` 0, and ½ at `half_age`."""
    return settings.half_age / (settings.half_age + age)


class PolicySpec(NamedTuple):
    title: str
    create_distribution: Callable[[Vector, float], Distribution]
    description: str  # for the inspector; {} stands for the parameter
    compute_parameter: Callable[[AgentSettings, int], float] = get_fixed_epsilon
    setting: str = ""  # the one that the parameter comes from


_EPSILON_DESCRIPTION = "Coin flip, ε = {}"
POLICIES = {
    "age": PolicySpec(
        "Age-dependent",
        create_softmax,
        "∝ exp(E·n·Q), E·n = {}",
        compute_inverse_temperature,
        "exploitation_rate",
    ),
    "epsilon": PolicySpec(
        "Coin flip, fixed ε",
        create_epsilon_greedy,
        _EPSILON_DESCRIPTION,
        get_fixed_epsilon,
        "epsilon",
    ),
    "falling-epsilon": PolicySpec(
        "Coin flip, falling ε",
        create_epsilon_greedy,
        _EPSILON_DESCRIPTION,
        compute_decaying_epsilon,
        "half_age",
    ),
    "random": PolicySpec("Uniformly random", create_uniform, "At random, whatever Q is"),
    "proportional": PolicySpec("In proportion to Q", create_proportional, "In proportion to Q"),
}
