"""The inspector with a hidden layer, and with berries, nights and sight."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from smarts import Params, World
from smarts.tasks.critters.cell_types import Outcome, Texture
from smarts.tasks.critters.features import get_input_name
from smarts.ui.critters import update_text
from smarts.ui.critters.hidden_unit import UnitResponse
from smarts.ui.critters.inspector import Inspector
from smarts.ui.critters.layers import OUTPUT_COLUMN
from smarts.ui.critters.snapshot import CritterSnapshot
from smarts.ui.critters.weight_grid import format_weight
from tests.support.inspector_text import get_cell_tooltip, parse_last_number, verify_equations

LEFT = Qt.MouseButton.LeftButton
OPTIONAL_FEATURES = {"berries": 40, "day_length": 10, "sight": 4, "starvation": False}


def create_world(steps, **settings):
    world = World(Params(**settings), 1)
    world.step(steps)
    return world


def click_grid_cell(grid, line, column):
    QTest.mouseClick(grid, LEFT, pos=grid.get_cell_rect(line, column).center().toPoint())


@pytest.fixture
def show_inspector(qtbot):
    inspector = Inspector()
    qtbot.addWidget(inspector)
    inspector.resize(585, 685)

    def show_world(world):
        inspector.show_snapshot(CritterSnapshot.from_world(world, 0))
        inspector.show()
        inspector.grab()  # forces layout and painting
        return inspector

    return show_world


def test_the_displayed_backward_pass_matches_the_weight_changes(show_inspector):
    world = create_world(500, hidden_units=16)
    critter = world.critters[0]
    for _ in range(10):
        w, v = critter.weights, critter.hidden_weights
        world.step()
        step = critter.last_step
        inspector = show_inspector(world)
        layers = inspector.layers
        h = np.maximum(0, v @ step.inputs)
        assert layers.unit == np.abs(h * w[step.action, :-1]).argmax()
        displayed = [
            parse_last_number(get_cell_tooltip(layers, *layers.locate_unit(unit)))
            for unit in range(16)
        ]
        assert displayed == pytest.approx(h)
        target, delta, w_change, v_change = verify_equations(inspector.equation_label.text())
        assert delta == pytest.approx((target - step.estimate) / 50, rel=0.02)
        assert w_change == pytest.approx((critter.weights - w)[step.action, layers.unit], rel=0.01)
        actual_v_change = (critter.hidden_weights - v)[layers.unit]
        assert actual_v_change == pytest.approx(v_change * step.inputs, rel=0.01)


def test_every_weight_of_the_largest_network_can_be_reached(show_inspector):
    world = create_world(200, hidden_units=64, **OPTIONAL_FEATURES)
    critter = world.critters[0]
    inspector = show_inspector(world)
    layers = inspector.layers
    w = critter.weights
    v = critter.hidden_weights
    for unit in (0, 21, 63):
        click_grid_cell(layers, *layers.locate_unit(unit))
        assert inspector.unit_panel.title.text() == f"Hidden unit {unit + 1}"
        assert f"Unit {unit + 1}" in inspector.equation_label.text()
        for column, source in ((unit % 16, unit), (16, 64)):
            displayed = [
                parse_last_number(get_cell_tooltip(layers, layers.top_line + action, column))
                for action in range(7)
            ]
            assert displayed == list(w[:, source])
        tooltips = set()
        for scroll_position in (0, layers.scroll_bar.maximum()):
            layers.scroll_bar.setValue(scroll_position)
            assert layers.get_cell_rect(len(layers.rows) - 1, 0).bottom() <= layers.height()
            tooltips |= {
                get_cell_tooltip(layers, line, unit % 16) for line in range(len(layers.rows))
            }
        by_name = {
            text.split("“")[1].partition("”")[0]: parse_last_number(text) for text in tooltips
        }
        assert by_name == {
            get_input_name(critter.group.observation_spec, index): v[unit, index]
            for index in range(57)
        }
    assert show_inspector(create_world(5, hidden_units=3)).selected_unit is None
    assert show_inspector(create_world(5)).network.isVisible()
    assert not layers.isVisible()


def test_the_unit_response_matches_an_exhaustive_search():
    brain = create_world(0, hidden_units=8, sensors=2, **OPTIONAL_FEATURES).critters[0].brain
    hidden_weights = brain.hidden_weights.copy()
    hidden_weights[:, 24] += 5  # always active, so that h equals the preactivation
    brain = replace(brain, hidden_weights=hidden_weights)
    cells = [*((texture, 0) for texture in range(5)), *((0, texture) for texture in range(1, 5))]
    sums = np.array(
        [
            brain.what_if([near_a, near_b, 0, 0, 0, 0], [far_a, far_b, 0, 0, 0, 0], night).hidden
            for (near_a, far_a), (near_b, far_b), night in product(cells, cells, (False, True))
        ]
    )
    for unit, activations in enumerate(sums.T):
        response = UnitResponse(brain, unit)
        assert (response.min_preactivation, response.max_preactivation) == pytest.approx(
            (activations.min(), activations.max())
        )
        assert brain.what_if(*response.situation).hidden[unit] == pytest.approx(activations.max())
        assert "always on" in response.format_summary()
    dead = replace(brain, hidden_weights=-np.abs(brain.hidden_weights))
    assert "Nothing can switch it on" in UnitResponse(dead, 0).format_summary()


def test_tracking_manual_control_rewinding_and_wiping_with_a_hidden_layer(user):
    user.window.open_object(create_world(0, hidden_units=8))
    user.wait_until_idle().run_steps(200)
    layers = user.workspace.inspector.layers
    reference = create_world(200, hidden_units=8).critters[0]
    active_unit = reference.last_step.backward.hidden.argmax()
    for cell, expected in (
        ((24, active_unit), reference.hidden_weights[active_unit, 24]),
        ((layers.top_line + 3, 8), reference.weights[3, 8]),
        (
            (layers.top_line, OUTPUT_COLUMN),
            reference.what_if(reference.last_step.textures).outputs[0],
        ),
    ):
        click_grid_cell(layers, *cell)
        (line,) = user.wait_until_idle().workspace.plots.plots[2].chart.lines
        assert line.y[-1] == expected != line.y[0]
    user.choose_menu_item("Own window")
    displayed = user.workspace.inspector.equation_label.text()
    assert user.workspace.inspector_windows[0].equation_label.text() == displayed
    user.click_button("Drive")
    user.press_keys("6")
    assert layers.diagram.action == 6
    user.click_button("◂ Back")
    assert user.workspace.inspector.equation_label.text() == displayed
    user.choose_menu_item("Wipe its brain")
    assert layers.diagram.hidden is None
    assert not layers.grab().isNull()


def test_a_diverged_network_is_reported_and_fits_its_scales(show_inspector):
    world = create_world(20, hidden_units=16)
    critter = world.critters[0]
    critter.weights = np.full((7, 17), 1e15)
    critter.hidden_weights = np.full((16, 25), 1e12)
    world.step()
    inspector = show_inspector(world)
    assert "diverged" in inspector.status_label.text()
    assert "stopped learning" in inspector.equation_label.text()
    assert inspector.layers.weight_scale >= 1e15
    assert inspector.layers.q_scale >= critter.last_step.outputs.max()


def test_what_if_offers_berries_far_cells_and_night_only_if_observable(show_inspector):
    world = create_world(300, **OPTIONAL_FEATURES)
    inspector = show_inspector(world)
    inspector.what_if_action.trigger()
    editor = show_inspector(world).sensor_editor
    reached_textures = set()
    for _ in range(9):
        QTest.keyClick(editor, "0")
        reached_textures.add((editor.get_texture(0, False), editor.get_texture(0, True)))
    assert len(reached_textures) == 9
    while editor.get_texture(0, True) != Texture.BERRY:
        QTest.mouseClick(editor, LEFT, pos=editor.get_slot_centre(0, True).toPoint())
    inspector.night_checkbox.click()
    diagram = inspector.network.diagram
    active_names = {
        get_input_name(diagram.group.observation_spec, unit)
        for unit in np.flatnonzero(diagram.inputs)
    }
    assert active_names >= {"empty ahead", "berry far ahead", "night"}
    assert diagram.q_values == pytest.approx(world.critters[0].weights @ diagram.inputs)
    show_inspector(create_world(5))
    assert not any(editor.situation.seen)
    assert not editor.situation.night
    assert not inspector.night_checkbox.isVisible()


def test_a_table_row_name_encodes_the_observation(show_inspector):
    world = create_world(50, memory="table", sensors=2, **OPTIONAL_FEATURES)
    for _ in range(12):
        world.step()
        step = world.critters[0].last_step
        rows = show_inspector(world).network.rows
        cells = [
            "·prcb"[step.seen[sensor]] if step.seen[sensor] else "·PRCB"[step.textures[sensor]]
            for sensor in (0, 1)
        ]
        (row,) = (row for row in rows if step.inputs[row.unit])
        assert row.name == "".join(cells) + "DN"[step.night]


def test_the_step_description_covers_berries_nights_rests_and_sight():
    world = create_world(0, rest_punishment=3, learning_rate=0, **OPTIONAL_FEATURES)
    texts = {}
    for _ in range(300):
        world.step()
        for critter in world.critters:
            step = critter.last_step
            key = step.outcome, step.night
            if key not in texts:
                snapshot = CritterSnapshot.from_world(world, critter.index)
                texts[key] = update_text.describe_last_step(
                    snapshot
                ) + update_text.format_last_update(snapshot)
                for texture in set(step.seen) - {Texture.EMPTY}:
                    count = step.seen.count(texture)
                    name = texture.name.lower()[:-1]
                    assert f"{'a' if count == 1 else count} {name}" in texts[key].split("Saw")[1]
    for key, *phrases in (
        ((Outcome.ATE_BERRY, False), "Day. Felt a berry ahead", "r = −2 − 50 = −52"),
        ((Outcome.ATE_BERRY, True), "Night. Felt a plant ahead", "−52", "swap rewards"),
        ((Outcome.ATE, True), "Night. Felt a berry ahead", "r = −2 + 50 = 48"),
        ((Outcome.RESTED, False), "Rested, at a cost of 3.", "r = −3"),
    ):
        assert all(phrase in texts[key] for phrase in phrases)


def test_weights_are_labelled_only_if_the_cells_are_wide_enough(show_inspector):
    world = create_world(500)
    inspector = show_inspector(world)
    assert not inspector.network.is_numbered
    inspector.resize(820, 900)
    assert show_inspector(world).network.is_numbered
    weights = (-123.4, 5.26, -0.126, -0.001, 3.21e12)
    assert list(map(format_weight, weights)) == ["−123", "5.3", "−0.13", "0.00", "3.2e12"]
