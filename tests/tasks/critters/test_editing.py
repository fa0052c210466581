"""Manual edits of a world, and querying and transferring brains."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import Brain, Group, InputError, Layout, Params, Texture, World, sweep
from tests.support.critter_reference import compute_probabilities
from tests.support.worlds import MIXED, SMALL, assert_consistent, capture_full_state, capture_world

EDITS = [
    lambda world, critter, cell, number: world.paint([(0, number % 7), cell], number % 4),
    lambda world, critter, cell, number: world.add_critter(cell, number),
    lambda world, critter, cell, number: world.add_critter(group="Table", brain=critter.brain),
    lambda world, critter, cell, number: world.add_critter(brain=critter.brain),
    lambda world, critter, cell, number: critter.move_to(cell),
    lambda world, critter, cell, number: critter.turn_to(number),
    lambda world, critter, cell, number: critter.drive(number),
    lambda world, critter, cell, number: critter.remove(),
    lambda world, critter, cell, number: critter.wipe(),
    lambda world, critter, cell, number: world.revive(),
    lambda world, critter, cell, number: world.step(number),
]
NUMBERS = st.integers(0, 7)
CELLS = st.tuples(st.integers(-1, 6), NUMBERS)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from(EDITS), NUMBERS, CELLS, NUMBERS), min_size=10, max_size=20)
)
def test_edits_keep_the_world_consistent_and_refused_ones_change_nothing(edits):
    world = World(MIXED, 1)
    for edit, index, cell, number in edits:
        before = world.copy()
        try:
            edit(world, world.critters[index], cell, number)
        except InputError:
            before.step()
            world.step()
            assert capture_full_state(world) == capture_full_state(before)
        assert_consistent(world)


def test_each_edit_changes_the_layout_as_specified():
    world = World(seed=1, layout=Layout.parse("C.P.\n.R..\n....\n...C", [0, 0]))
    assert world.paint([(0, 0), (0, 1), (0, 2), (1, 1)], Texture.ROCK) == 2
    world.paint([(1, 1)], Texture.EMPTY)
    world.critters[0].move_to((2, 0))
    world.critters[0].turn_to(4)
    world.critters[1].remove()
    world.add_critter((3, 1), heading=2)
    assert world.revive() == 0
    assert str(world.scenario.layout).split() == list(".RR.....1....1..")
    assert world.scenario.layout.headings == (4, 2)


def test_a_full_world_refuses_another_critter():
    with pytest.raises(InputError, match="no empty cell"):
        World(Params(width=4, height=4, critters=1, plants=15, rocks=0)).add_critter()


@pytest.mark.parametrize("index", range(8))
def test_what_if_is_a_dense_product_and_changes_nothing(index):
    world = World(MIXED, 2)
    world.step(300)
    clone = world.copy()
    critter = world.critters[index]
    sensors = sorted([0, 1, 5, 2, 4, 3][: critter.group.sensors])
    for textures in np.random.default_rng(0).integers(4, size=(10, 6)).tolist():
        inputs = np.zeros(critter.weights.shape[1])
        if critter.group.memory == "table":
            inputs[sum(textures[sensor] * 4**digit for digit, sensor in enumerate(sensors))] = 1
        else:
            inputs[[24, *(4 * sensor + textures[sensor] for sensor in sensors)]] = 1
        output = critter.what_if(textures)
        assert output.outputs == pytest.approx(critter.weights @ inputs)
        expected = compute_probabilities(output.outputs, critter.age, **critter.group.as_dict())
        assert output.probabilities == pytest.approx(expected)
    world.step(20)
    clone.step(20)
    assert capture_full_state(world) == capture_full_state(clone)


@pytest.mark.parametrize("update", ["q-learning", "sarsa"])
def test_a_forced_action_applies_once_and_is_learned_from(update):
    world = World(Params(update=update), 1, Layout.parse("CP..\n....\n....\n....", [0]))
    critter = world.critters[0]
    critter.drive(0)
    world.step()
    assert (critter.position, critter.last_step.is_forced) == ((0, 1), True)
    assert critter.weights[0] == pytest.approx(0.05 * 48 * critter.last_step.inputs)
    for action in range(7):
        critter.drive(action)
        world.step()
        assert critter.last_step.action == action
    world.step()
    assert not critter.last_step.is_forced


def test_wipe_reinitializes_only_one_brain():
    world = World(MIXED, 1)
    world.step(100)
    other_weights = [other.weights.tolist() for other in world.critters if other.index != 2]
    critter = world.critters[2]
    critter.wipe()
    assert (critter.age, critter.last_step, critter.alive) == (0, None, True)
    assert not critter.weights.any()
    assert not critter.brain.visited.any()
    assert other_weights == [other.weights.tolist() for other in world.critters if other.index != 2]


@pytest.mark.parametrize(
    ("index", "host_params", "group_names"),
    [
        (0, SMALL, ["Critters"]),
        (4, MIXED, ["Plain", "Table", "Sarsa", "Dim", "Stuck"]),
        (2, SMALL, ["Critters", "Table"]),
        (2, Params(groups=[Group("table")]), ["table", "Guests 1"]),
    ],
)
def test_a_saved_critter_moves_to_another_world(tmp_path, index, host_params, group_names):
    source_world = World(MIXED, 1)
    source_world.step(200)
    critter = source_world.critters[index]
    critter.save(tmp_path / "a.critter")
    world = World(host_params, 2)
    world.step(7)
    added_critter = world.add_critter(brain=Brain.load(tmp_path / "a.critter"))
    assert [group.name for group in world.groups] == group_names
    assert added_critter.group.name == ("Sarsa" if host_params is MIXED else group_names[-1])
    assert (added_critter.age, added_critter.weights.tolist()) == (200, critter.weights.tolist())
    assert added_critter.brain.visited.tolist() == critter.brain.visited.tolist()
    world.save(tmp_path / "a.smarts")
    loaded = World.load(tmp_path / "a.smarts")
    world.step(30)
    loaded.step(30)
    assert added_critter.age == 230
    assert capture_full_state(loaded) == capture_full_state(world)


def test_a_brain_is_refused_when_no_group_is_left_for_it():
    world = World(Params(groups=[Group(f"G{number}", 1) for number in range(8)]))
    with pytest.raises(InputError, match="8 is the limit"):
        world.add_critter(brain=World(MIXED).critters[2].brain)


@pytest.mark.parametrize("steps", [12, 500])
def test_the_scenario_of_an_edited_world_has_the_dead_but_not_the_removed(tmp_path, steps):
    world = World(MIXED.changed({"turn_punishment": 400, "move_punishment": 400}), 1)
    world.critters[0].remove()
    world.step(steps)
    dead = [critter for critter in world.critters[1:] if not critter.alive]
    assert dead
    world.paint([critter.position for critter in dead], Texture.ROCK)
    world.scenario.save(tmp_path / "a.toml")
    loaded = World.load(tmp_path / "a.toml")
    assert [group.count for group in loaded.groups] == [1, 2, 2, 1, 1]
    is_occupied = world.cells != Texture.EMPTY
    assert (loaded.cells[is_occupied] == world.cells[is_occupied]).all()
    assert sum(row["critters"] for row in sweep({}, world, repeats=1, steps=1).rows()) == 7


def test_a_map_with_no_empty_cell_for_a_dead_critter_is_rejected():
    world = World(Params(width=4, height=4, critters=1, plants=0, rocks=15, turn_punishment=9e3), 1)
    world.step(99)
    world.paint([world.critters[0].position], Texture.ROCK)
    with pytest.raises(InputError, match="no room for 1 of the critters"):
        _ = world.scenario


def test_adding_critters_does_not_modify_a_copy():
    world = World(Params(critters=60), seed=1)
    world.step(20)
    clone = world.copy()
    before = capture_world(world)
    for _ in range(12):  # exceeds the arrays' spare capacity
        world.add_critter()
        world.step()
    assert capture_world(clone) == before
    for _ in range(12):
        clone = clone.copy()
        clone.add_critter()
        clone.step()
    assert capture_world(clone) == capture_world(world)
