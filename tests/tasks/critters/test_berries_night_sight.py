"""Berries, night and sight. `test_rules.py` also checks them against the reference."""

import numpy as np
import pytest

from smarts import Action, Group, InputError, Layout, Outcome, Params, Texture, Timeline, World
from smarts.tasks.critters.features import ObservationSpec, get_input_name
from smarts.tasks.critters.reports import build_curve_table, summarize_world
from tests.support.worlds import RICH, assert_consistent, capture_full_state

EMPTY, PLANT, ROCK, CRITTER, BERRY = Texture
MAP_TEXT = "1 . . b . . . R\n" + ". . . . . . . .\n" * 7


def test_a_sensor_reports_the_first_occupied_cell_within_sight():
    def observe_ahead_and_behind(sight):
        critter = World(Params(sight=sight), 1, Layout.parse(MAP_TEXT, [0])).critters[0]
        return critter.situation.textures[::3], critter.situation.seen[::3]

    assert observe_ahead_and_behind(2) == ((EMPTY, ROCK), (EMPTY, EMPTY))
    assert (
        observe_ahead_and_behind(3)
        == observe_ahead_and_behind(8)
        == ((EMPTY, ROCK), (BERRY, EMPTY))
    )


@pytest.mark.parametrize(("rest_count", "reward", "meals"), [(0, -52, 0), (1, 48, 1), (4, -52, 0)])
def test_a_berry_gives_eating_reward_only_at_night(rest_count, reward, meals):
    world = World(Params(day_length=3), 1, Layout.parse(MAP_TEXT, [0]))
    for action in [Action.REST] * rest_count + [Action.MOVE] * 3:
        world.critters[0].drive(action)
        world.step()
    step = world.critters[0].last_step
    assert (step.reinforcement, world.totals.meals, world.berry_meals) == (reward, meals, 1 - meals)
    assert step.outcome == (Outcome.ATE if meals else Outcome.ATE_BERRY)
    assert np.count_nonzero(world.cells == BERRY) == 1
    assert summarize_world(world)["totals"]["berry_meals"] == 1 - meals
    assert build_curve_table(world)[0][-1] == "berry_meals_per_step"


def test_painting_the_first_berry_adds_inputs_and_preserves_q_values(tmp_path):
    timeline = Timeline(World(RICH.changed({"berries": 0}), seed=1))
    timeline.advance(lambda world: world.step(200))
    situations = [critter.situation for critter in timeline.model.critters]

    def list_q_values():
        return [
            critter.what_if(*situation).outputs.tolist()
            for critter in timeline.model.critters
            for situation in situations
        ]

    before = list_q_values()
    timeline.apply(lambda world: world.paint([(row, 0) for row in range(8)], BERRY))
    assert list_q_values() == before
    assert [group.shape.input_count for group in timeline.model.groups] == [57, 2 * 9**2, 33]
    timeline.model.save(tmp_path / "painted.smarts")
    timeline.advance(lambda world: world.step(100))
    expected_state = capture_full_state(timeline.model)
    assert timeline.model.critters[-1].weights[:, 25:31].any()
    assert_consistent(timeline.model)
    timeline.go_to(timeline.moment_at(100))
    timeline.go_to(timeline.moment_at(300))
    loaded = World.load(tmp_path / "painted.smarts")
    loaded.step(100)
    assert capture_full_state(timeline.model) == capture_full_state(loaded) == expected_state


def test_a_brain_added_to_a_world_with_more_inputs_keeps_its_weights():
    source_world = World(seed=1)
    source_world.step(500)
    target_world = World(Params(berries=5, day_length=9), seed=1)
    added_critter = target_world.add_critter(brain=source_world.critters[0].brain)
    assert len(target_world.groups) == 1
    assert (
        added_critter.weights.tolist()
        == np.pad(source_world.critters[0].weights, ((0, 0), (0, 8))).tolist()
    )


def test_a_map_with_berries_is_written_as_it_was_read(tmp_path):
    world = World(Params(), 1, Layout.parse(MAP_TEXT))
    assert (world.params.berries, world.cells[0, 3]) == (1, BERRY)
    world.scenario.save(tmp_path / "map.toml")
    assert str(World.load(tmp_path / "map.toml").layout).split() == MAP_TEXT.upper().split()


def test_a_table_that_is_too_large_is_refused_with_its_size():
    with pytest.raises(InputError, match="Each table has 1,062,882"):  # 9⁶ × 2
        Params(berries=1, day_length=1, groups=[Group("Big", 4, memory="table", sight=2)])


def test_a_table_row_is_named_after_its_observation():
    spec = ObservationSpec(2, is_table=True, has_berries=True, has_time=True, has_sight=True)
    assert get_input_name(spec, 4 + 9 * 5 + 81) == "berry ahead, plant far front right, night"


@pytest.mark.parametrize("name", ["berries", "day_length", "sight", "hidden_units"])
def test_new_inputs_need_a_new_world(name):
    world = World(seed=1)
    with pytest.raises(InputError, match=f"To change {name}, start a new world"):
        world.params = world.params.changed({name: 2})
