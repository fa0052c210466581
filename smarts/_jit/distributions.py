"""Distributions over actions. Seeded runs depend on each one's exact sampling method."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from smarts._jit.decorators import inlined, with_methods
from smarts._jit.random import RngState, draw_integer, draw_uniform
from smarts._jit.vectors import Vector, as_bits, clip_below, create_index_vector, find_first_true

# For each bit mask of up to four actions, 12 entries divided equally among the actions in it.
ACTION_LOOKUP_TABLE = np.array(
    [np.resize([action for action in range(4) if bits >> action & 1], 12) for bits in range(16)],
    np.uint8,
)


class Distribution(Protocol):
    def sample_action(self, rng: RngState) -> int: ...
    def get_probabilities(self) -> Vector: ...


@with_methods
class WeightedDistribution(NamedTuple):
    """Probabilities proportional to `weights`."""

    weights: Vector

    def sample_action(self, rng: RngState) -> int:
        threshold = draw_uniform(rng) * _sum_in_order(self.weights)
        cumulative_weight = 0.0
        action = 0
        for index in range(len(self.weights) - 1):
            cumulative_weight += self.weights[index]
            action += cumulative_weight <= threshold
        return action

    def get_probabilities(self) -> Vector:
        return self.weights / _sum_in_order(self.weights)


@with_methods
class UniformDistribution(NamedTuple):
    """Equal probabilities for the actions at which `allowed` is 1."""

    allowed: Vector  # 1 or 0

    def sample_action(self, rng: RngState) -> int:
        if len(self.allowed) <= 4:
            return int(ACTION_LOOKUP_TABLE[as_bits(self.allowed), np.uint64(draw_integer(12, rng))])
        return WeightedDistribution(self.get_probabilities()).sample_action(rng)

    def get_probabilities(self) -> Vector:
        return self.allowed / self.allowed.sum()


@with_methods
class SoftmaxDistribution(NamedTuple):
    """Probabilities proportional to exp(`scale` · `values`). The maximum of `values` is 0."""

    scale: float
    values: Vector

    def get_logits(self) -> Vector:
        return max(self.scale, 1e-100) * self.values  # nonzero, since 0 × ∞ is NaN

    def sample_action(self, rng: RngState) -> int:
        """Draw an action by rejection sampling, since exp is slow.

        The proposal weights are cheap upper bounds on the true weights, and a proposal is accepted
        with the ratio of the two. The greedy action's weight is exactly 1, so it needs no test, and
        it is nearly always the one drawn.
        """
        x = self.get_logits()
        greedy_action = find_first_true(self.values == 0)
        # The denominator is the first four terms of the Taylor series of exp(−x).
        upper_bounds = 1 / (1 - x + x * x * (1 / 2 - x * (1 / 6)))
        while draw_uniform(rng) * upper_bounds.sum() >= 1:
            index = WeightedDistribution(
                upper_bounds - (create_index_vector(x) == greedy_action)
            ).sample_action(rng)
            if draw_uniform(rng) * upper_bounds[index] < math.exp(x[index]):
                return index
        return greedy_action

    def get_probabilities(self) -> Vector:
        return WeightedDistribution(_compute_exp(self.get_logits())).get_probabilities()


@inlined
def _sum_in_order(values: Vector) -> float:
    """Sum `values` sequentially, so that interpreted and compiled code round identically."""
    result = values[0]
    for index in range(1, len(values)):
        result += values[index]
    return result


@inlined
def _compute_exp(x: Vector) -> Vector:
    """Return exp(x) for x ≤ 0, to 12 digits. Unlike libm's, it is the same on every platform."""
    reduced_x: Vector = clip_below(x, -700.0) * 2.0**-11
    result = 1 + reduced_x * 0
    for term in range(13, 0, -1):
        result = 1 + result * reduced_x * (1 / term)
    for _ in range(11):
        result = result * result
    return result * (x > -700)
