"""The hidden layer. `test_rules.py` also checks it against the reference."""

from dataclasses import replace

import numpy as np
import pytest

from smarts import Action, Brain, Group, InputError, Params, Texture, Timeline, World
from smarts.tasks.critters.reports import build_weight_table
from tests.support.worlds import RICH, SMALL, capture_full_state, capture_world


@pytest.mark.parametrize("hidden_units", [3, 16])
def test_the_update_is_gradient_descent_on_the_squared_error(hidden_units):
    world = World(replace(SMALL, hidden_units=hidden_units, learning_rate=0.03), seed=hidden_units)
    world.step(20)
    critter = world.critters[0]
    before = critter.brain
    world.step()
    step = critter.last_step
    layers = [before.weights.copy(), before.hidden_weights.copy()]

    def compute_loss():
        brain = replace(before, weights=layers[0], hidden_weights=layers[1])
        return ((step.target - brain.what_if(step.textures).outputs[step.action]) / 50) ** 2 / 2

    for layer, after in zip(layers, (critter.weights, critter.hidden_weights), strict=True):
        gradient = np.zeros(layer.shape)
        for index, weight in np.ndenumerate(layer.copy()):
            layer[index] = weight + 1e-6
            upper_loss = compute_loss()
            layer[index] = weight - 1e-6
            gradient[index] = (upper_loss - compute_loss()) / 2e-6
            layer[index] = weight
        assert gradient.any()
        assert after - layer == pytest.approx(-0.03 * gradient, abs=1e-9)


def test_an_update_worked_by_hand():
    world = World(Params(width=4, height=4, critters=1, plants=15, rocks=0, hidden_units=2), seed=1)
    critter = world.critters[0]
    active_inputs = [1, 5, 9, 13, 17, 21, 24]
    v = np.zeros((2, 25))
    w = np.zeros((7, 3))
    v[0, [1, 24]] = (0.3, 0.2)
    v[1, 24] = -1
    w[Action.MOVE] = (0.4, 9, 0.1)
    critter.hidden_weights = v
    critter.weights = w
    critter.drive(Action.MOVE)
    world.step()

    step = critter.last_step
    assert step.outputs[Action.MOVE] == pytest.approx(15)  # 50 × (0.4 × 0.5 + 0.1)
    assert step.target == pytest.approx(61.5)  # 48 + 0.9 × 15
    assert (list(step.backward.hidden), list(step.backward.weights)) == ([0.5, 0], [0.4, 9])
    assert step.backward.delta == pytest.approx(0.93)  # 46.5 / 50
    assert step.backward.weight_changes == pytest.approx([0.02325, 0, 0.0465])
    assert step.backward.hidden_changes == pytest.approx([0.0186, 0])  # 0.05 × 0.93 × 0.4
    v[0, active_inputs] += 0.0186
    w[Action.MOVE] += 0.02325, 0, 0.0465
    assert critter.hidden_weights == pytest.approx(v)
    assert critter.weights == pytest.approx(w)


def test_what_if_matches_the_engine_exactly_when_frozen():
    world = World(RICH.changed({"frozen": True}), seed=2)
    for _ in range(20):
        world.step()
        for critter in world.critters:
            step = critter.last_step
            output = critter.what_if(step.textures, step.seen, step.night)
            assert output.outputs.tolist() == step.outputs.tolist()
            assert output.hidden.tolist() == (
                step.backward.hidden.tolist() if step.backward else []
            )


def test_weights_at_birth_are_uniform_and_a_wipe_draws_new_ones():
    world = World(Params(critters=50, hidden_units=20), seed=1)
    for layer, size in ("hidden_weights", 0.1), ("weights", 0.5):
        values = np.ravel([getattr(critter, layer) for critter in world.critters])
        assert np.quantile(values / size, [0, 0.25, 0.5, 1]) == pytest.approx(
            [-1, -0.5, 0, 1], abs=0.04
        )
    critter = world.critters[0]
    initial_weights = critter.weights
    world.params = world.params.changed({"bump_punishment": 70})
    assert critter.output_scale == 50
    critter.wipe()
    assert critter.output_scale == world.add_critter().output_scale == 70
    assert (critter.weights != initial_weights).all()


@pytest.mark.parametrize(
    ("changes", "scale"),
    [
        ({"berry_reward": -90}, 50),
        ({"berry_reward": -90, "berries": 1}, 90),
        ({"berry_reward": -90, "day_length": 1}, 90),
        ({"rest_punishment": 60}, 60),
        ({"eating_reward": 0, "move_punishment": 0, "turn_punishment": 0, "bump_punishment": 0}, 1),
    ],
)
def test_output_scale_is_the_largest_possible_reward_magnitude(changes, scale):
    assert World(Params(hidden_units=1, **changes)).critters[0].output_scale == scale


@pytest.mark.parametrize("seed", range(3))
def test_a_network_that_has_diverged_stays_finite_and_can_be_saved(seed, tmp_path):
    params = Params(hidden_units=64, learning_rate=1, discount_rate=1, starvation=False)
    world = World(params, seed)
    world.step(500)
    assert any(critter.diverged for critter in world.critters)  # the others' ReLUs are all dead
    assert all(np.isfinite(critter.last_step.probabilities).all() for critter in world.critters)
    world.save(tmp_path / "wild.smarts")
    assert capture_full_state(World.load(tmp_path / "wild.smarts")) == capture_full_state(world)


def test_saving_and_rewinding_are_exact(tmp_path):
    timeline = Timeline(World(RICH, seed=3))
    timeline.advance(lambda world: world.step(30))
    timeline.apply(lambda world: world.critters[0].wipe())
    timeline.edit(lambda world: world.add_critter())
    timeline.advance(lambda world: world.step(30))
    expected_state = capture_full_state(timeline.model)
    timeline.model.save(tmp_path / "rich.smarts")
    timeline.go_to(timeline.moment_at(10))
    timeline.go_to(timeline.moment_at(60))
    loaded = World.load(tmp_path / "rich.smarts")
    assert capture_full_state(timeline.model) == capture_full_state(loaded) == expected_state
    assert (loaded.step(50), capture_world(loaded)) == (
        timeline.model.step(50),
        capture_world(timeline.model),
    )


def test_a_saved_critter_brings_both_layers_to_another_world(tmp_path):
    source_world = World(RICH.changed({"eating_reward": 80}), seed=1)
    source_world.step(100)
    source_world.critters[0].save(tmp_path / "own.critter")
    target_world = World(seed=1)
    added_critter = target_world.add_critter(brain=Brain.load(tmp_path / "own.critter"))
    situation = [Texture.EMPTY] * 6, [Texture.PLANT] * 6
    assert list(added_critter.what_if(*situation).outputs) == list(
        source_world.critters[0].what_if(*situation).outputs
    )
    assert (target_world.step(50), added_critter.output_scale, len(target_world.groups)) == (
        50,
        80,
        2,
    )


def test_the_table_of_weights_has_both_layers():
    world = World(Params(groups=[Group("Deep", 1, hidden_units=2), Group("Flat", 1)]), seed=1)
    world.step(10)
    headers, rows = build_weight_table(world)
    rows = list(rows)
    layered_critter = world.critters[0]
    assert headers[11:] == ["hidden_1", "hidden_2", "output_scale"]
    assert [row[11:13] for row in rows[:25]] == layered_critter.hidden_weights.T.tolist()
    assert [row[4:11] for row in rows[25:28]] == layered_critter.weights.T.tolist()
    assert [row[3] for row in rows[24:29]] == [
        "bias",
        "hidden 1",
        "hidden 2",
        "hidden bias",
        "empty ahead",
    ]
    assert {len(row) for row in rows} == {14}


def test_a_table_has_no_hidden_layer():
    with pytest.raises(InputError, match="no hidden layer"):
        Params(memory="table", hidden_units=4)
    params = Params(hidden_units=4, groups=[Group("Deep"), Group("Table", memory="table")])
    assert [group.hidden_units for group in params.all_groups] == [4, 0]
