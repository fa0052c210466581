"""Invariants of every world, and its Python API."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from smarts import Action, InputError, Params, Texture, World
from smarts.tasks.critters.cell_types import Outcome
from tests.support.critter_reference import compute_probabilities
from tests.support.worlds import MIXED, SMALL, capture_world, force_action

DEADLY = replace(SMALL, turn_punishment=100, choice="random")
SEEDS = st.integers(0, 2**63 - 1)


@st.composite
def draw_params(draw):
    width, height = draw(st.integers(4, 7)), draw(st.sampled_from([4, 6]))
    critters = draw(st.integers(0, 16))
    free_cell_count = width * height - critters
    plants = draw(st.integers(0, free_cell_count))
    rate = st.floats(0, 1)
    cost = st.floats(0, 30) | st.floats(0, 1e6)
    return Params(
        width=width,
        height=height,
        critters=critters,
        plants=plants,
        rocks=draw(st.just(free_cell_count - plants) | st.integers(0, free_cell_count - plants)),
        **{f"{name}_punishment": draw(cost) for name in ("move", "turn", "bump")},
        eating_reward=draw(st.floats(-1e6, 1e6)),
        **{f"{name}_rate": draw(rate) for name in ("learning", "discount", "exploitation")},
        memory=draw(st.sampled_from(["network", "table"])),
        sensors=draw(st.integers(1, 6)),
        update=draw(st.sampled_from(["q-learning", "sarsa"])),
        choice=draw(st.sampled_from(["age", "epsilon", "falling-epsilon", "random"])),
    )


def assert_invariants(world):
    cells = world.cells
    living = [critter for critter in world.critters if critter.alive]
    assert np.count_nonzero(cells == Texture.PLANT) == world.params.plants
    assert sorted(critter.position for critter in living) == list(
        zip(*np.nonzero(cells == Texture.CRITTER), strict=True)
    )
    assert world.alive == len(living)
    assert world.totals.critter_steps == sum(critter.age for critter in world.critters)
    assert np.isfinite(world.curve.totals).all()
    for critter in world.critters:
        assert 0 < critter.strength <= 3000 if critter.alive else critter.strength == 0
        assert np.isfinite(critter.weights).all()
        if step := critter.last_step:
            assert np.isfinite([step.target, step.change, *step.outputs]).all()
            assert step.probabilities.sum() == pytest.approx(1)


@given(draw_params(), SEEDS, st.lists(st.integers(0, 1500), min_size=1, max_size=3))
@example(Params(learning_rate=1, discount_rate=1, eating_reward=1e6), 1, [5000])
def test_cell_counts_are_conserved_and_values_stay_finite(params, seed, batches):
    world = World(params, seed)
    rocks = world.cells == Texture.ROCK
    assert rocks.sum() == params.rocks
    for steps in batches:
        world.step(steps)
        assert_invariants(world)
        world.revive()
        assert_invariants(world)
        assert np.array_equal(world.cells == Texture.ROCK, rocks)


@settings(max_examples=40)
@given(st.sampled_from([Params(), MIXED, DEADLY]), SEEDS, st.lists(st.integers(0, 900), max_size=8))
@example(Params(), 1, [1] * 1300)
@example(Params(), 1, [50_000, 50_000])
def test_any_batching_gives_the_same_run(params, seed, batches):
    single_batch_world = World(params, seed)
    batched_world = World(params, seed)
    assert single_batch_world.step(sum(batches)) == sum(map(batched_world.step, batches))
    assert capture_world(single_batch_world) == capture_world(batched_world)


def test_a_world_without_a_seed_can_be_repeated_from_the_one_it_drew():
    world = World()
    same = World(seed=world.seed)
    other = World(seed=world.seed + 1)
    for stepped_world in (world, same, other):
        stepped_world.step(20)
    assert capture_world(same) == capture_world(world) != capture_world(other)


def test_inspection_does_not_affect_the_run():
    inspected_world = World(MIXED, seed=1)
    control_world = World(MIXED, seed=1)
    for _ in range(30):
        inspected_world.step()
        arrays = [inspected_world.curve.totals, inspected_world.cells]
        for critter in inspected_world.critters:
            critter.what_if(critter.textures).outputs.fill(9)
            arrays += [critter.last_step.outputs, inspected_world.curve_of(critter).totals]
        for array in arrays:
            with pytest.raises(ValueError, match="read-only"):
                array.fill(1)
    control_world.step(30)
    assert capture_world(inspected_world) == capture_world(control_world)


def test_what_if_uses_the_current_weights_and_age():
    world = World(seed=1)
    world.step(500)
    critter = world.critters[3]
    output = critter.what_if([1, 0, 2, 3, 0, 1])
    assert list(np.flatnonzero(output.inputs)) == [1, 4, 10, 15, 16, 21, 24]
    assert output.outputs == pytest.approx(critter.weights @ output.inputs)
    assert output.probabilities == pytest.approx(compute_probabilities(output.outputs, age=500))


def test_a_copy_runs_identically_and_independently():
    world = World(MIXED, seed=1)
    world.step(100)
    clone = world.copy()
    before = capture_world(world)
    clone.step(2000)
    assert capture_world(world) == before
    world.step(2000)
    assert capture_world(world) == capture_world(clone)


def test_a_diverged_critter_keeps_acting_but_stops_learning():
    zero_costs = {"move_punishment": 0, "turn_punishment": 0, "bump_punishment": 0}
    world = World(Params(learning_rate=1, choice="random", **zero_costs), seed=1)
    world.step(2000)
    critter = world.critters[0]
    weights = critter.weights
    world.step(100)
    assert (critter.diverged, critter.age, critter.last_step.updated_weight_count) == (
        True,
        2100,
        False,
    )
    assert np.array_equal(critter.weights, weights)


def test_the_dead_revive_at_full_strength_with_what_they_learned():
    world = World(DEADLY, seed=1)
    assert world.step(1000) < 1000
    assert world.step() == world.alive == 0
    before = [(critter.age, critter.weights.tolist()) for critter in world.critters]
    assert world.revive() == 5
    assert [(critter.age, critter.weights.tolist()) for critter in world.critters] == before
    assert [critter.strength for critter in world.critters] == [3000] * 5
    assert world.step() == 1


def test_revive_does_not_modify_living_critters():
    world = World(DEADLY, seed=1)
    while world.alive > 3:
        world.step()
    living = {
        critter: (critter.position, critter.strength) for critter in world.critters if critter.alive
    }
    assert world.revive() == 5 - len(living) < 5
    assert {critter: (critter.position, critter.strength) for critter in living} == living
    assert world.revive() == 0


def test_changing_parameters_preserves_state_and_is_logged():
    world = World(MIXED, seed=1)
    world.step(200)
    before = capture_world(world)
    world.params = replace(MIXED, learning_rate=0.2)
    assert capture_world(world) == before
    assert world.changes == ((200, "η = 0.2"),)


@pytest.mark.parametrize(
    "change", [{"width": 21}, {"critters": 9}, {"plants": 1}, {"memory": "table"}, {"sensors": 2}]
)
def test_a_running_world_refuses_a_new_shape(change):
    world = World(seed=1)
    with pytest.raises(InputError, match=f"To change {next(iter(change))}, start a new world"):
        world.params = Params(learning_rate=0.5, **change)
    assert (world.params, world.changes) == (Params(), ())


@pytest.mark.parametrize("outcomes", [[Outcome.ATE], [Outcome.BUMPED_ROCK, Outcome.BUMPED_CRITTER]])
def test_step_until_stops_at_each_next_occurrence(outcomes):
    world = World(seed=1)
    single_step_world = World(seed=1)
    for _ in range(5):
        assert world.step_until(world.critters[2], outcomes, 10_000)
        while (
            single_step_world.step()
            and single_step_world.critters[2].last_step.outcome not in outcomes
        ):
            pass
        assert capture_world(world) == capture_world(single_step_world)


def test_step_until_stops_at_the_step_limit_or_at_death():
    world = World(replace(SMALL, frozen=True), seed=1)
    force_action(world, Action.TURN_60)
    assert not world.step_until(world.critters[0], [Outcome.ATE], 40)
    assert world.steps == 40
    assert world.step_until(world.critters[0], [Outcome.ATE], 10_000)
    assert world.steps == 1500


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda world: world.step(-1), "Steps must be"),
        (lambda world: world.step(2.5), "Steps must be"),
        (lambda world: World(seed=-1), "Seed must be"),
        (lambda world: World({"width": 5}), "Expected Params"),
        (lambda world: world.curve_of(World().critters[0]), "not one of this world's"),
        (lambda world: world.critters[0].what_if([0] * 5), "six textures"),
        (lambda world: world.critters[0].what_if([5] * 6), "six textures"),
        (lambda world: world.critters[0].what_if([4] * 6), "no inputs for berries"),
        (lambda world: setattr(world.critters[0], "weights", np.ones((25, 7))), "7×25"),
        (lambda world: setattr(world.critters[0], "weights", np.full((7, 25), np.nan)), "7×25"),
        (lambda world: setattr(world.critters[0], "weights", "text"), "7×25.*got “text”"),
    ],
)
def test_misuse_gets_a_message_and_changes_nothing(misuse, message):
    world = World(seed=1)
    with pytest.raises(InputError, match=message):
        misuse(world)
    assert capture_world(world) == capture_world(World(seed=1))
