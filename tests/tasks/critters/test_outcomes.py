"""Learned behaviour, against an independent implementation's means over 400 seeds."""

from math import sqrt

import numpy as np
import pytest

from smarts import Params, World

SEED_COUNT = 60


def measure_outcome(params, seed):
    """Return the rates per critter-step in steps 4,001 to 5,000, and the final fraction alive."""
    world = World(params, seed)
    world.step(4000)
    before = world.totals
    world.step(1000)
    steps, meals, _, rests, _ = np.subtract(world.totals, before)
    rates = {"meals": meals / steps, "rests": rests / steps} if steps else {}
    return rates | {"alive": world.alive / params.critters}


@pytest.mark.parametrize(
    ("changes", "expected"),  # the mean, and the standard deviation between seeds
    [
        ({}, {"meals": (0.259, 0.010), "rests": (0.001, 0.003), "alive": (1, 0)}),
        ({"η": 0}, {"alive": (0, 0)}),
        ({"E": 0.01}, {"meals": (0.009, 0.034), "rests": (0.958, 0.159), "alive": (1, 0)}),
        ({"γ": 0.5}, {"meals": (0.064, 0.033), "rests": (0.594, 0.091), "alive": (0.97, 0.10)}),
        ({"η": 0.25}, {"meals": (0, 0), "rests": (0.907, 0.084), "alive": (0.51, 0.23)}),
    ],
    ids=["forage", "starve", "rest", "short-sighted", "overshoot"],
)
def test_expected_outcomes(changes, expected):
    outcomes = [measure_outcome(Params().changed(changes), seed) for seed in range(SEED_COUNT)]
    for name, (mean, deviation) in expected.items():
        rounding = 0.005 if name == "alive" else 0.0005
        tolerance = 4 * deviation * sqrt(1 / SEED_COUNT + 1 / 400) + rounding
        actual = np.mean([outcome[name] for outcome in outcomes if name in outcome])
        assert actual == pytest.approx(mean, abs=tolerance), name


NIGHTS = {"berries": 60, "rocks": 0, "day_length": 10, "E": 0.00001, "starvation": False}


@pytest.mark.parametrize(
    ("changes", "steps", "meals", "reinforcement", "alive"),
    [
        ({"hidden_units": 16}, 5000, (0.244, 0.013), (10.1, 0.6), (0.99, 0.03)),
        ({"berries": 20}, 5000, (0.247, 0.012), (10.3, 0.6), (1, 0)),
        ({"plants": 30}, 5000, (0.053, 0.038), (1.7, 1.3), (0.61, 0.27)),
        ({"plants": 30, "sight": 4}, 5000, (0.197, 0.011), (7.9, 0.5), (0.98, 0.05)),
        (NIGHTS, 30_000, (0.099, 0.004), (3.2, 0.2), (1, 0)),
        (NIGHTS | {"hidden_units": 16}, 30_000, (0.240, 0.009), (9.6, 0.5), (1, 0)),
    ],
    ids=["hidden", "berries", "scarce", "sight", "exclusive-or", "exclusive-or, hidden"],
)
def test_expected_outcomes_with_optional_features(changes, steps, meals, reinforcement, alive):
    """Measure the last fifth, with the dead as 0. The deviations of `alive` are from SMARTS."""
    measurements = []
    seed_count = 200_000 // steps
    for seed in range(seed_count):
        world = World(Params().changed(changes), seed)
        world.step(steps * 4 // 5)
        before = world.totals
        world.step(steps // 5)
        rates = np.subtract(world.totals, before) / (10 * steps / 5)
        measurements.append([rates[1], rates[4], world.alive / 10])
    expected = zip((meals, reinforcement, alive), (0.0005, 0.05, 0.005), strict=True)
    for value, ((mean, deviation), rounding) in zip(
        np.mean(measurements, 0), expected, strict=True
    ):
        assert value == pytest.approx(mean, abs=4 * deviation / sqrt(seed_count) + rounding)


def test_a_random_walker_seldom_eats():
    worlds = [World(Params(choice="random"), seed) for seed in range(SEED_COUNT)]
    for world in worlds:
        world.step(1000)
    steps, meals, *_ = np.sum([world.totals for world in worlds], axis=0)
    assert meals / steps == pytest.approx(0.014, abs=0.0015)
