"""Each step of the engine matches the reference implementation."""

from dataclasses import replace

import numpy as np
import pytest

from smarts import Action, Params, Texture, World
from tests.support.critter_reference import ReferenceWorld
from tests.support.worlds import MIXED, SMALL, force_action, set_age


def test_an_update_worked_by_hand():
    # Every other cell has a plant, so the eaten one can respawn only on the vacated cell.
    world = World(Params(width=4, height=4, critters=1, plants=15, rocks=0), seed=1)
    critter = world.critters[0]
    active_inputs = [1, 5, 9, 13, 17, 21, 24]
    weights = np.zeros((7, 25))
    weights[Action.MOVE, [1, 24]] = 6, 4
    weights[Action.MOVE, 2] = 99  # the input for a rock ahead, which is inactive
    weights[Action.REST, 24] = -3
    critter.weights = weights
    set_age(world, 10**9)

    world.step()

    step = critter.last_step
    assert step.textures == (Texture.PLANT,) * 6
    assert (
        list(np.flatnonzero(step.inputs)) == list(np.flatnonzero(step.next_inputs)) == active_inputs
    )
    assert list(step.outputs) == [10, 0, 0, 0, 0, 0, -3]
    assert (step.action, step.reinforcement) == (Action.MOVE, 48)  # −2 + 50
    assert step.target == pytest.approx(57)  # 48 + 0.9 × 10
    assert step.change == pytest.approx(2.35)  # 0.05 × (57 − 10)
    weights[Action.MOVE, active_inputs] += 2.35
    assert critter.weights == pytest.approx(weights)
    assert critter.strength == 3000


@pytest.mark.parametrize("seed", [1, 2])
def test_the_default_world_follows_the_reference(seed):
    world = World(seed=seed)
    ReferenceWorld(world).verify_steps(150)
    assert min(world.totals.meals, world.totals.bumps, world.totals.rests) > 0


@pytest.mark.parametrize(
    "variant",
    [
        *(
            {"memory": memory, "sensors": count}
            for memory in ("network", "table")
            for count in range(1, 7)
        ),
        {"update": "sarsa"},
        {"update": "sarsa", "memory": "table", "sensors": 2, "choice": "epsilon"},
        {"update": "expected-sarsa"},
        {"update": "expected-sarsa", "memory": "table", "sensors": 2, "choice": "epsilon"},
        {"update": "expected-sarsa", "sensors": 3, "choice": "falling-epsilon", "half_age": 30},
        {"update": "expected-sarsa", "choice": "random"},
        {"choice": "falling-epsilon", "half_age": 30},
        {"choice": "random"},
        {"frozen": True},
        {"berries": 5, "berry_reward": -7, "rest_punishment": 3},
        {"day_length": 3},
        {"berries": 4, "day_length": 1, "update": "sarsa"},
        {"sight": 2, "plants": 4},
        {"sight": 8, "berries": 2, "plants": 3, "rocks": 1, "day_length": 7, "sensors": 4},
        {"sight": 3, "berries": 3, "day_length": 4, "memory": "table", "sensors": 2},
        {"starvation": False, "turn_punishment": 400, "choice": "random"},
        *({"hidden_units": units} for units in (1, 8, 13, 64)),
        {"hidden_units": 16, "berries": 4, "berry_reward": -80, "day_length": 5, "sight": 3},
        {"hidden_units": 5, "update": "sarsa", "sensors": 2},
        {"move_punishment": 0.5, "turn_punishment": 3, "bump_punishment": 7, "eating_reward": -9},
        {"width": 4, "height": 4, "critters": 5, "plants": 9, "rocks": 2},
    ],
    ids=lambda variant: ",".join(f"{name}={value}" for name, value in variant.items()),
)
def test_a_variant_follows_the_reference(variant):
    world = World(replace(SMALL, **variant), seed=3)
    ReferenceWorld(world).verify_steps(100)
    assert world.totals.meals > 0


def test_groups_follow_the_reference_through_a_change_of_parameters():
    world = World(MIXED, seed=4)
    reference = ReferenceWorld(world)
    reference.verify_steps(100)
    world.params = MIXED.changed(
        {"eating_reward": 7, "discount_rate": 0.3, "Table.frozen": True, "Stuck.frozen": False}
    )
    reference.verify_steps(100)
    assert world.critters[-1].weights.any()


def test_a_change_of_rule_in_mid_run_follows_the_reference():
    world = World(SMALL, seed=4)
    reference = ReferenceWorld(world)
    for update in ("expected-sarsa", "sarsa", "expected-sarsa", "q-learning"):
        world.params = replace(SMALL, update=update)
        reference.verify_steps(20)


def test_deaths_follow_the_reference():
    world = World(replace(SMALL, choice="random", turn_punishment=100, move_punishment=300), seed=5)
    ReferenceWorld(world).verify_steps(60)
    assert world.alive == 0
    assert len({critter.age for critter in world.critters}) > 1


def test_divergence_follows_the_reference():
    world = World(replace(SMALL, learning_rate=1, choice="random"), seed=6)
    ReferenceWorld(world).verify_steps(150)
    assert all(critter.diverged for critter in world.critters)


def test_a_critter_dies_at_exactly_zero_strength():
    world = World(replace(SMALL, critters=1, turn_punishment=1000, frozen=True), seed=1)
    force_action(world, Action.TURN_60)
    assert world.step(10) == 3
    assert (world.critters[0].alive, world.critters[0].strength) == (False, 0)
    assert Texture.CRITTER not in world.cells
