"""The diagnosis is None for a healthy run, and reports a measurement for a failing one."""

import re

import numpy as np
import pytest

from smarts import Action, Group, Params, World
from smarts.tasks.critters.metrics import MEALS
from tests.support.worlds import force_action, set_biases

MEASUREMENT_PATTERN = (
    r"(The weights of .+ have diverged|(All|\d+ of) \d+ starved|They rest \d+% of the time"
    r"|Critter \d+ (spins on the spot|keeps bumping into things)|They are starving)\."
)


def run_world(steps, seed=1, **params):
    world = World(Params(**params), seed)
    world.step(steps)
    return world


@pytest.mark.parametrize("seed", range(30))
def test_diagnosis_is_none_throughout_a_default_run(seed):
    world = World(seed=seed)
    for steps in [0, 1, *[125] * 48, 14_000]:
        world.step(steps)
        assert world.diagnosis() is None, f"at step {world.steps}"


@pytest.mark.parametrize(
    ("params", "expected_fact"),
    [
        ({"learning_rate": 0}, "With η = 0 they learn nothing."),
        ({"exploitation_rate": 0.01}, ""),
        ({"discount_rate": 0.5}, ""),
        ({"learning_rate": 0.25}, ""),
        ({"plants": 0}, "There is nothing to eat."),
        ({"eating_reward": -5}, "No food has a reward above 0."),
        ({"choice": "random"}, "They choose their actions at random."),
        ({"exploitation_rate": 0}, "With E = 0 they choose their actions at random."),
    ],
)
def test_it_names_the_outcome_and_any_setting_that_rules_out_success(params, expected_fact):
    failure_count = 0
    for seed in range(25):
        world = run_world(4000, seed, **params)
        before = world.totals
        world.step(1000)
        critter_steps = world.totals.critter_steps - before.critter_steps
        rests = world.totals.rests
        if world.alive <= 7:
            outcome = "starved"
        elif (rests - before.rests) / critter_steps > 0.4:
            outcome = "They rest"
        else:
            continue
        assert outcome in world.diagnosis()
        assert world.diagnosis().partition(".")[2].strip() == expected_fact
        failure_count += 1
    assert failure_count >= 20


def test_it_counts_the_diverged():
    world = run_world(2000, learning_rate=1, choice="random", eating_reward=10**6)
    assert all(critter.diverged for critter in world.critters)
    assert world.diagnosis() == "The weights of all 10 have diverged."


def test_it_names_a_critter_that_spins():
    world = run_world(5000)
    world.params = world.params.changed({"turn_punishment": 0})
    set_biases(world.critters[3], 1e9 * np.eye(7)[Action.TURN_60] - 1e9)
    world.step(600)
    assert world.diagnosis() == "Critter 4 spins on the spot."


def test_turning_with_occasional_rests_counts_as_spinning():
    worlds = [
        run_world(5000, seed, turn_punishment=0, exploitation_rate=0.01) for seed in range(10)
    ]
    unfed_worlds = [
        world for world in worlds if world.curve.compute_rates(MEALS, window=50)[-1] < 0.01
    ]
    assert len(unfed_worlds) >= 5
    assert all("spins on the spot." in world.diagnosis() for world in unfed_worlds)


def test_it_names_a_critter_that_only_bumps():
    world = run_world(0, move_punishment=0, bump_punishment=0, rocks=330, learning_rate=1e-9)
    force_action(world, Action.MOVE)
    world.step(1000)
    assert "keeps bumping into things." in world.diagnosis()


def test_it_names_the_failing_group():
    world = run_world(5000, groups=[Group("Fine", 8), Group("Cold", 2, frozen=True)])
    assert world.diagnosis().startswith("Cold: All 2 starved. Their learning is frozen")


def test_critters_that_were_removed_have_not_starved():
    world = run_world(10)
    for critter in world.critters:
        critter.remove()
        assert world.diagnosis() is None


SLOW_EXPLORATION_DECAY = {"exploitation_rate": 0.00001, "starvation": False}
SWAPPING_REWARDS = {"berries": 60, "day_length": 10}


@pytest.mark.parametrize(
    "params",
    [
        {"hidden_units": 16},
        {"berries": 20},
        {"plants": 0, "berries": 60, "berry_reward": 50},
        {"plants": 30, "sight": 4},
        {"rest_punishment": 5},
        {"starvation": False},
        {"day_length": 1000, **SLOW_EXPLORATION_DECAY},
        {"rocks": 0, **SWAPPING_REWARDS, **SLOW_EXPLORATION_DECAY},
        {"rocks": 0, "hidden_units": 16, **SWAPPING_REWARDS, **SLOW_EXPLORATION_DECAY},
    ],
)
def test_diagnosis_is_none_in_healthy_worlds_with_optional_features(params):
    for seed in range(3):
        world = World(Params(**params), seed)
        for steps in [0, *[250] * 20, *[2500] * 6]:
            world.step(steps)
            assert world.diagnosis() is None, f"seed {seed}, step {world.steps}"


@pytest.mark.parametrize(
    "params",
    [
        SWAPPING_REWARDS,
        SWAPPING_REWARDS | {"hidden_units": 16},
        {"day_length": 10},
        {"hidden_units": 1},
        {"hidden_units": 16, "learning_rate": 0.5},
        {"hidden_units": 16, "eating_reward": 500},
        {"sight": 4, "learning_rate": 0.2},
        {"berries": 60, "berry_reward": -500},
        {"plants": 28},
        {"rest_punishment": 3000},
    ],
)
def test_a_failing_world_with_optional_features_gets_exactly_one_measurement(params):
    assert re.fullmatch(MEASUREMENT_PATTERN, run_world(6000, **params).diagnosis())


def test_it_reports_a_net_loss_where_none_can_starve():
    world = run_world(6000, learning_rate=0, starvation=False)
    assert world.diagnosis() == "They lose more than they gain. With η = 0 they learn nothing."


@pytest.mark.parametrize("seed", range(3))
def test_current_parameters_are_not_reported_for_weights_from_earlier_ones(seed):
    world = run_world(3000, seed, learning_rate=1)
    world.params = Params()
    world.revive()
    world.step(2000)
    assert re.fullmatch(MEASUREMENT_PATTERN, world.diagnosis())
