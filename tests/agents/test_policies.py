"""Each policy of exploring, and how its parameter changes with age, against numbers by hand."""

from math import inf, log
from types import SimpleNamespace

import numpy as np
import pytest

from smarts._jit import create_rng
from smarts.agents.policies import POLICIES
from tests.support.worlds import assert_frequencies

SETTINGS = SimpleNamespace(exploitation_rate=0.002, epsilon=0.25, half_age=300)
AGES = [0, 100, 300, 2700]
PARAMETERS = {  # at each of those ages, or None where the policy has no use for one
    "age": [0, 0.2, 0.6, 5.4],
    "epsilon": [0.25, 0.25, 0.25, 0.25],
    "falling-epsilon": [1, 0.75, 0.5, 0.1],
    "random": None,
    "proportional": None,
}

# Q, the parameter, and the probability of each action.
EPSILON_GREEDY_CASES = [
    ([1, 4, 2, 3], 0.2, [0.05, 0.85, 0.05, 0.05]),
    ([4, 1, 4, 3], 0.2, [0.45, 0.05, 0.45, 0.05]),
    ([-3, -inf, -1, -2], 0.3, [0.1, 0, 0.8, 0.1]),
    ([-inf, 2, 2, 0], 0.3, [0, 0.45, 0.45, 0.1]),
    ([5, 1, 5, -inf], 0, [0.5, 0, 0.5, 0]),
    ([9, -inf, 0, -inf], 1, [0.5, 0, 0.5, 0]),
]
PROBABILITIES = {
    "age": [
        ([0, 1, 2, 0], log(2), [1 / 8, 2 / 8, 4 / 8, 1 / 8]),
        ([-1, -inf, -3, -1], log(3), [9 / 19, 0, 1 / 19, 9 / 19]),
        ([1e6, 1e6 + 1], log(4), [0.2, 0.8]),  # exp(1e6) overflows
        ([7, -inf, -5, 0], 0, [1 / 3, 0, 1 / 3, 1 / 3]),  # 0 × ∞ is undefined
        ([2, 1.999, 2, -inf], 1e15, [0.5, 0, 0.5, 0]),
    ],
    "epsilon": EPSILON_GREEDY_CASES,
    "falling-epsilon": EPSILON_GREEDY_CASES,
    "random": [
        ([9, 0, -9, 1], 0.1, [0.25] * 4),
        ([9, -inf, -9, 9], 0.1, [1 / 3, 0, 1 / 3, 1 / 3]),
        ([-inf, -inf, -inf, -1], 0.1, [0, 0, 0, 1]),
        ([1, 2, -inf, 4, 5, -inf, 7], 0.1, [0.2, 0.2, 0, 0.2, 0.2, 0, 0.2]),
    ],
    "proportional": [
        ([1, 2, 3, 4], 0.1, [0.1, 0.2, 0.3, 0.4]),
        ([1, -5, 3, -inf], 0.1, [0.25, 0, 0.75, 0]),
        ([2, 0, 2, 0], 0.1, [0.5, 0, 0.5, 0]),
        ([0, -1, -inf, -7], 0.1, [1 / 3, 1 / 3, 0, 1 / 3]),  # none is above 0
    ],
}
CASES = [(name, *case) for name, cases in PROBABILITIES.items() for case in cases]


def test_every_listed_policy_has_been_worked_by_hand():
    assert POLICIES.keys() == PARAMETERS.keys() == {name for name, *_ in CASES}


@pytest.mark.parametrize(("name", "q", "parameter", "probabilities"), CASES)
def test_the_probabilities(name, q, parameter, probabilities):
    actual = POLICIES[name].create_distribution(np.array(q, float), parameter).get_probabilities()
    assert list(actual) == pytest.approx(probabilities, rel=1e-9, abs=0)


@pytest.mark.parametrize(("name", "q", "parameter", "probabilities"), CASES)
def test_draws_follow_the_probabilities(name, q, parameter, probabilities):
    distribution = POLICIES[name].create_distribution(np.array(q, float), parameter)
    rng = create_rng(1)
    with np.errstate(over="ignore"):  # the RNG state wraps around on purpose
        draws = [distribution.sample_action(rng) for _ in range(1000)]
    assert_frequencies(np.bincount(draws, minlength=len(q)), probabilities)


@pytest.mark.parametrize("name", PARAMETERS)
def test_the_parameter_at_each_age(name):
    policy = POLICIES[name]
    if PARAMETERS[name]:
        assert [policy.compute_parameter(SETTINGS, age) for age in AGES] == pytest.approx(
            PARAMETERS[name]
        )
    else:
        low, high = (
            policy.create_distribution(np.array([1.0, 3]), parameter).get_probabilities()
            for parameter in (0, 1)
        )
        assert list(low) == list(high)
