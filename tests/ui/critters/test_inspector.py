import numpy as np
import pytest
from PySide6.QtGui import QColor

from smarts import World
from smarts.ui.critters.hinton import compute_square_side
from smarts.ui.critters.network import OUTPUT_LINE, TARGET_LINE
from smarts.ui.widgets import theme
from tests.support.inspector_text import get_cell_tooltip, parse_last_number, verify_equations


def test_tooltips_show_the_exact_values_of_the_last_step(user):
    user.click_critter(4)
    user.run_steps(1500)
    world = World(seed=1)
    world.step(1499)
    previous_weights = world.critters[4].weights
    world.step()
    step = world.critters[4].last_step
    weights = world.critters[4].weights
    network = user.workspace.inspector.network
    for action in range(7):
        assert parse_last_number(get_cell_tooltip(network, OUTPUT_LINE, action)) == pytest.approx(
            previous_weights[action] @ step.inputs
        )
        assert ("=" in get_cell_tooltip(network, TARGET_LINE, action)) == (action == step.action)
        for unit in range(25):
            assert (
                parse_last_number(get_cell_tooltip(network, unit, action)) == weights[action, unit]
            )
    assert [parse_last_number(get_cell_tooltip(network, unit, -1)) for unit in range(25)] == list(
        step.inputs
    )
    assert parse_last_number(get_cell_tooltip(network, TARGET_LINE, step.action)) == step.target


def test_the_displayed_equations_match_the_update(user):
    user.click_critter(0)
    user.run_steps(800)
    for _ in range(15):
        previous_weights = user.snapshot.critter_snapshots[0].weights
        user.click_button("Step")
        snapshot = user.snapshot.critter_snapshots[0]
        target, change = verify_equations(user.workspace.inspector.equation_label.text())
        assert target == pytest.approx(snapshot.last_step.target, abs=0.005)
        assert change == pytest.approx((snapshot.weights - previous_weights).sum() / 7, rel=0.01)
        assert sum(user.workspace.inspector.probability_bars.probabilities) == pytest.approx(1)


def test_changing_params_does_not_alter_the_displayed_last_step(user):
    user.click_critter(0)
    user.run_steps(500)
    inspector = user.workspace.inspector
    displayed = inspector.equation_label.text(), inspector.probability_bars.probabilities
    user.set_params(learning_rate=0.2, discount_rate=0.1, exploitation_rate=1, turn_punishment=9)
    assert (inspector.equation_label.text(), inspector.probability_bars.probabilities) == displayed


def test_square_area_is_proportional_to_magnitude():
    assert compute_square_side(25, 100, 20) == 10
    assert compute_square_side(-100, 100, 20) == -20


def test_positive_is_solid_green_and_negative_is_hollow(user):
    user.click_critter(0)
    user.run_steps(3000)
    network = user.workspace.inspector.network
    weights = user.snapshot.critter_snapshots[0].weights
    image = network.grab().toImage()
    colours = theme.get_theme()
    for find_extreme, colour in ((np.argmax, colours.positive), (np.argmin, colours.negative_fill)):
        action, unit = np.unravel_index(find_extreme(weights), weights.shape)
        assert image.pixelColor(network.get_cell_rect(unit, action).center().toPoint()) == QColor(
            colour
        )


def test_all_rows_fit_on_a_small_laptop(user):
    user.click_critter(0)
    user.window.resize(1366, 680)  # 768 minus a title bar and a task bar
    user.qtbot.waitUntil(lambda: user.window.height() == 680)
    network = user.workspace.inspector.network
    assert user.window.width() == 1366
    assert network.get_cell_rect(24, 6).bottom() <= network.height()
    assert network.pitch >= network.fontMetrics().height()


def test_several_critters_can_be_open_at_once(user):
    for index in (1, 7):
        user.click_critter(index)
        user.choose_menu_item("Own window")
    user.run_steps(20)
    windows = dict(user.workspace.inspector_windows)
    assert [window.title.text() for window in windows.values()] == ["Critter 2", "Critter 8"]
    assert all("age 20" in window.status_label.text() for window in windows.values())
    user.set_params(critters=3)
    assert list(user.workspace.inspector_windows) == [1]
    assert user.workspace.inspector.welcome.isVisible()
