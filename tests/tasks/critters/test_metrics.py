"""Learning curves, against totals accumulated step by step."""

from dataclasses import replace

import numpy as np
import pytest

from smarts import Action, Group, Params, Texture, World
from smarts.simulation.downsampling import MAX_SAMPLES
from smarts.tasks.critters.metrics import COLUMNS, REINFORCEMENT
from tests.support.worlds import SMALL, force_action


def get_increments(step):
    ahead = step.textures[0] if step.action == Action.MOVE else None
    return {
        "critter_steps": 1,
        "meals": ahead == Texture.PLANT,
        "bumps": ahead in (Texture.ROCK, Texture.CRITTER),
        "rests": step.action == Action.REST,
        "turns": step.action not in (Action.MOVE, Action.REST),
        "reinforcement": step.reinforcement,
    }


def test_samples_are_the_totals_at_their_steps():
    groups = [Group("Learners", 2), Group("Doomed", 1, frozen=True)]
    world = World(Params(turn_punishment=3, groups=groups), seed=1)
    # [step, critter, column]. The curves are downsampled twice by the last step.
    expected_totals = np.zeros((2604, 3, len(COLUMNS)))
    expected_totals[0] = [{"strength": 3000, "alive": 1}.get(name, 0) for name in COLUMNS]
    for step_number in range(1, len(expected_totals)):
        living = [critter for critter in world.critters if critter.alive]
        world.step()
        expected_totals[step_number] = expected_totals[step_number - 1]
        for critter in living:
            row = expected_totals[step_number, critter.index]
            increments = get_increments(critter.last_step)
            row += [increments.get(name, 0) for name in COLUMNS]
            row[COLUMNS.index("strength")] = critter.strength
            row[COLUMNS.index("alive")] = critter.alive
        if step_number in (1, 5, 1249, 1250, 1251, 1260, 2500, 2501, 2603):
            curves = [world.curve, *world.group_curves, *map(world.curve_of, world.critters)]
            for curve, critter_indices in zip(
                curves, [[0, 1, 2], [0, 1], [2], [0], [1], [2]], strict=True
            ):
                assert (curve.steps[0], curve.steps[-1]) == (0, step_number)
                assert np.array_equal(
                    curve.totals, expected_totals[curve.steps][:, critter_indices].sum(axis=1)
                )
    totals = dict(zip(COLUMNS, expected_totals[-1].sum(axis=0), strict=True))
    assert world.totals._asdict().items() <= totals.items()
    assert not world.critters[2].alive


def test_a_long_run_keeps_a_bounded_evenly_spaced_curve():
    world = World(Params(critters=1, turn_punishment=0, move_punishment=0, rocks=0), seed=1)
    for steps in (2000, 30_000, 1_000_000):
        assert world.step(steps) == steps
        curve = world.curve
        assert MAX_SAMPLES // 2 <= len(curve.steps) <= MAX_SAMPLES
        assert len(set(np.diff(curve.steps[:-1]))) == 1
        assert np.array_equal(curve.totals[:, COLUMNS.index("critter_steps")], curve.steps)


@pytest.mark.parametrize("window", [1, 3])
def test_rates_are_per_living_critter(window):
    world = World(replace(SMALL, turn_punishment=100, frozen=True), seed=1)
    force_action(world, Action.TURN_60)
    world.step(100)
    curve = world.curve
    assert set(curve.compute_rates(REINFORCEMENT, window)) == {-100}
    assert list(curve.strength) == list(3000 - 100 * curve.steps)
    assert list(curve.alive) == [5 * (step < 30) for step in curve.steps]


def test_untracked_critters_have_current_totals():
    world = World(Params(critters=250), seed=1)
    world.step(40)
    current_totals = [world.curve_of(critter).totals[-1] for critter in world.critters]
    assert np.array_equal(np.sum(current_totals, axis=0), world.curve.totals[-1])
