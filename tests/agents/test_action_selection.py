"""How often the compiled engine takes each action, against the formulas."""

import numpy as np
import pytest

from smarts import Params, World
from tests.support.critter_reference import compute_probabilities
from tests.support.worlds import assert_frequencies, set_age, set_biases

SPREAD = np.array([3.0, -2, 0, 1, 2.5, -6, 2])
TIED = np.array([5.0, 1, 5, -1, 4.999, 0, 5])
HUGE = np.array([-1e12, 1e12, 0, 1e12, 5, -7, 9e11])


def create_frozen_world(q, **settings):
    """Critters that all have these Q-values in every state, and never tire."""
    free = {"move_punishment": 0, "turn_punishment": 0, "bump_punishment": 0}
    world = World(Params(width=30, critters=200, frozen=True, **free, **settings), seed=1)
    for critter in world.critters:
        set_biases(critter, q)
    return world


def count_actions(world, age, recorded="action"):
    counts = np.zeros(7)
    for _ in range(500):
        set_age(world, age)
        world.step()
        counts += np.bincount(world.state.last[recorded], minlength=7)
    return counts


@pytest.mark.parametrize(
    ("q", "age", "settings"),
    [
        (SPREAD, 300, {}),
        (SPREAD, 3000, {}),
        (SPREAD, 10_000, {}),
        (SPREAD, 1, {"exploitation_rate": 1}),
        (SPREAD + 1e6, 3000, {}),
        (SPREAD * 1e-15, 10**15, {"exploitation_rate": 0.5}),
        (SPREAD, 50, {"choice": "epsilon", "epsilon": 0.3}),
        (TIED, 50, {"choice": "epsilon"}),
        (TIED, 50, {"choice": "epsilon", "epsilon": 0}),
        (SPREAD, 1, {"choice": "falling-epsilon", "half_age": 1}),
        (TIED, 900, {"choice": "falling-epsilon"}),
    ],
)
def test_frequencies_match_the_formula(q, age, settings):
    world = create_frozen_world(q, **settings)
    expected = compute_probabilities(q, age, **settings)
    assert_frequencies(count_actions(world, age), expected)
    assert world.critters[0].last_step.probabilities == pytest.approx(expected)


@pytest.mark.parametrize(
    ("age", "settings"),
    [
        (0, {"exploitation_rate": 1}),
        (0, {"choice": "falling-epsilon"}),
        (10**15, {"exploitation_rate": 0}),
        (10**15, {"choice": "epsilon", "epsilon": 1}),
        (10**15, {"choice": "random"}),
    ],
)
def test_newborns_and_pure_explorers_ignore_q(age, settings):
    assert_frequencies(count_actions(create_frozen_world(SPREAD, **settings), age), [1 / 7] * 7)


@pytest.mark.parametrize("age", [10**6, 10**15])
@pytest.mark.parametrize("q", [SPREAD, TIED, HUGE, -HUGE, np.zeros(7), np.full(7, -1e29)])
def test_the_very_old_take_only_the_best_and_share_ties(q, age):
    world = create_frozen_world(q, exploitation_rate=1)
    best = q == q.max()
    assert_frequencies(count_actions(world, age), best / best.sum())
    assert world.critters[0].last_step.probabilities == pytest.approx(best / best.sum())


@pytest.mark.parametrize("settings", [{"exploitation_rate": 0.3}, {"choice": "epsilon"}])
def test_sarsa_draws_its_next_action_as_if_one_step_older(settings):
    world = create_frozen_world(SPREAD, update="sarsa", **settings)
    assert_frequencies(
        count_actions(world, 1, "next_action"), compute_probabilities(SPREAD, 2, **settings)
    )
