"""Commands on the selected critter: What if, manual control, tracking, saving and wiping."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from smarts import Params, World
from smarts.tasks.critters.cell_types import Outcome
from tests.support.ui_helpers import (
    LEFT,
    assert_shows_world,
    choose_file_from_menu,
    create_reference_world,
    get_plot_lines,
)


def click_weight(user, line, action):
    network = user.workspace.inspector.network
    QTest.mouseClick(network, LEFT, pos=network.get_cell_rect(line, action).center().toPoint())
    user.wait_until_idle()


def test_what_if_sums_the_weights_and_does_not_affect_the_run(user):
    user.run_steps(800)
    user.click_button("What if")
    critter = create_reference_world(800).critters[0]
    editor = user.find_widget("Sensed cells")
    QTest.mouseClick(editor, LEFT, pos=editor.get_slot_centre(2).toPoint())
    felt = [(texture + (sensor == 2)) % 4 for sensor, texture in enumerate(critter.textures)]
    q_values = critter.weights[
        :, [*(4 * index + texture for index, texture in enumerate(felt)), 24]
    ].sum(axis=1)
    odds = np.exp(Params().exploitation_rate * critter.age * q_values)
    assert user.workspace.inspector.network.diagram.q_values == pytest.approx(q_values)
    assert user.workspace.inspector.probability_bars.probabilities == pytest.approx(
        odds / odds.sum()
    )
    user.run_steps(20)
    assert_shows_world(user, create_reference_world(820))


def test_manual_control_pauses_and_takes_one_step_per_key(user):
    user.click_button("What if")
    user.click_button("Run")
    user.click_button("Drive")
    assert not user.workspace.runner.is_running
    world = create_reference_world(user.snapshot.steps)
    for key, action in (("Up", 0), ("Right", 1), ("4", 4), ("Left", 5), ("6", 6)):
        user.press_keys(key)
        world.critters[0].drive(action)
        world.step()
    assert_shows_world(user, world)
    assert user.workspace.inspector.step_label.text() == "Rested."
    user.click_button("Drive")
    user.press_keys("6")
    assert user.snapshot.steps == world.steps


def test_a_tracked_weight_shows_its_history_until_the_approximator_changes(user):
    user.run_steps(300)
    click_weight(user, 24, 0)
    ((name, line),) = get_plot_lines(user, 2).items()
    assert name == "critter 1: bias → move"
    for index in (len(line.x) // 2, -1):
        assert (
            line.y[index]
            == create_reference_world(int(line.x[index])).critters[0].weights[0, 24]
            != 0
        )
    user.choose_menu_item("Groups")
    user.fill_field("Memory", "Lookup table")
    user.click_button("OK")
    assert name not in get_plot_lines(user, 2)


def test_a_critter_is_saved_wiped_and_added_to_another_world(user, tmp_path):
    user.run_steps(500)
    choose_file_from_menu(user, "Save critter", tmp_path / "pet")
    user.choose_menu_item("Wipe its brain")
    assert not user.workspace.inspector.snapshot.weights.any()
    user.click_button("◂ Back")
    trained = create_reference_world(500)
    assert_shows_world(user, trained)
    user.enter_text("Seed", "2")
    choose_file_from_menu(user, "Add a saved critter", tmp_path / "pet.critter")
    world = World(seed=2)
    world.add_critter(brain=trained.critters[0].brain)
    assert_shows_world(user, world)
    assert "age 500" in user.workspace.inspector.status_label.text()


def test_adding_a_saved_critter_reports_the_overridden_settings(user, tmp_path):
    source_world = World(Params(choice="epsilon", epsilon=0.3, learning_rate=0.1), 1)
    source_world.critters[0].save(tmp_path / "pet.critter")
    choose_file_from_menu(user, "Add a saved critter", tmp_path / "pet.critter")
    assert "choosing = age (was epsilon), η = 0.05 (was 0.1)." in user.message_box.text()
    user.click_button("OK")


def test_run_until_stops_at_the_first_meal_or_bump(user):
    user.run_steps(1)  # also sets the maximum speed
    world = create_reference_world(1)
    bumps = {Outcome.BUMPED_ROCK, Outcome.BUMPED_CRITTER}
    for event, outcomes in (("eats", {Outcome.ATE}), ("bumps", bumps)):
        user.choose_menu_item(f"Run until it {event}")
        while world.step() and world.critters[0].last_step.outcome not in outcomes:
            pass
        assert_shows_world(user.wait_until_idle(), world)
        assert user.workspace.notice.text() == f"Critter 1 {event}."


def test_q_values_after_a_long_rest_show_no_rounding_noise(user):
    world = World(Params(discount_rate=0.5), 1)
    world.step(55_000)
    noisy = next(
        critter for critter in world.critters if 0 < abs(critter.last_step.outputs[6]) < 1e-12
    )
    user.window.open_object(world)
    user.wait_until_idle().workspace.select_critter(noisy.index)
    inspector = user.wait_until_idle().workspace.inspector
    assert "= 0.05 × (0 − 0)" in inspector.equation_label.text()
    assert "e−" not in inspector.equation_label.text()
    assert inspector.network.diagram.q_values[6] == 0
    user.click_button("What if")
    assert "Q(rest) = 0<" in inspector.answer_label.text()
