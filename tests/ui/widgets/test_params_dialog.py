import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from smarts import Params, Tile


@pytest.mark.parametrize("text", ["0.00003", "0,00003", "3e-5", " ,00003 "])
def test_small_values_are_neither_rounded_nor_misread(user, text):
    user.set_params(exploitation_rate=text)
    assert user.snapshot.params == Params(exploitation_rate=0.00003)
    user.click_button("Change params")
    assert user.find_widget("Exploitation rate E").text() == "0.00003"


def test_apply_keeps_the_weights_and_annotates_the_plots(user):
    user.click_critter(0)
    user.run_steps(300)
    learned = user.snapshot.critter_snapshots[0].weights
    user.click_button("Change params")
    user.fill_field("Eating reward", "80")
    user.click_button("Apply")
    assert user.workspace.dialog.isVisible()
    assert (user.snapshot.steps, user.snapshot.params.eating_reward) == (300, 80)
    np.testing.assert_array_equal(user.snapshot.critter_snapshots[0].weights, learned)
    assert list(user.workspace.plots.plots[1].chart.annotations) == [(300, "eating reward = 80")]


def test_a_running_world_keeps_running(user, qtbot):
    user.click_button("Run")
    user.set_params(learning_rate="0.1")
    qtbot.waitUntil(lambda: user.snapshot.params.learning_rate == 0.1)
    assert user.workspace.runner.is_running


@pytest.mark.parametrize(
    ("name", "text", "expected_message"),
    [
        ("Discount rate γ", "1.5", "Discount rate γ must be a number from 0 to 1"),
        ("Bump punishment", "-20", "It is a cost"),
        ("Height", "21", "Height must be an even whole number from 4 to 2,000"),
        ("Plants", "400", "only 400 cells"),
        ("Learning rate η", "", "not empty"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(user, name, text, expected_message):
    user.click_button("Change params")
    user.fill_field("Eating reward", "80")
    user.fill_field(name, text)
    user.click_button("OK")
    assert expected_message in user.workspace.dialog.error_label.text()
    assert user.snapshot.params == Params()


def test_cancel_and_restore_defaults(user):
    user.set_params(discount_rate=0.5)
    for button_name, expected in (("Cancel", 0.5), ("OK", 0.9)):
        user.click_button("Change params")
        user.click_button("Restore defaults")
        user.click_button(button_name)
        assert user.snapshot.params.discount_rate == expected


def test_a_new_size_starts_a_new_world(user):
    user.run_steps(10)
    user.set_params(width=30)
    assert (user.snapshot.steps, user.snapshot.cells.shape, user.snapshot.seed) == (0, (20, 30), 1)


def test_scrolling_changes_no_field(user):
    user.click_button("Change params")
    for editor in user.workspace.dialog.editors.values():
        before = editor.text
        position = QPointF(5, 5)
        editor.widget.setFocus()
        no_buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        wheel = QWheelEvent(
            position,
            position,
            QPoint(),
            QPoint(0, -120),
            *no_buttons,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(editor.widget, wheel)
        assert editor.text == before


def test_a_field_is_enabled_as_soon_as_the_typed_values_give_it_an_effect(user):
    user.click_button("Change params")
    discount = user.workspace.dialog.editors["discount_rate"].widget
    user.fill_field("Learning rate η", "0")
    assert not discount.isEnabled()
    assert "unless learning_rate is above 0" in discount.toolTip()
    user.fill_field("Learning rate η", "0.1")
    assert discount.isEnabled()


def test_a_maze_field_follows_other_fields_and_the_map(user):
    user.window.show_page("Mazes")
    user.wait_until_idle().click_button("Change params")
    editors = user.workspace.dialog.editors
    assert not editors["exploration_bonus"].widget.isEnabled()
    editors["planning_steps"].widget.setText("5")
    assert editors["exploration_bonus"].widget.isEnabled()

    assert not editors["cliff_reward"].widget.isEnabled()
    user.workspace.session.edit_model(lambda maze: maze.paint([(1, 1), (2, 2)], Tile.CLIFF))
    user.wait_until_idle()
    assert editors["cliff_reward"].widget.isEnabled()
