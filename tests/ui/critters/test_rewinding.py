"""Rewinding a critter world with the timeline."""

import pytest
from PySide6.QtTest import QTest

from smarts import Params
from smarts.tasks.critters.cell_types import Texture
from tests.support.ui_helpers import (
    LEFT,
    assert_shows_world,
    create_reference_world,
    get_plot_lines,
    paint_rock,
)


def test_rewinding_crosses_changes_and_plots_the_abandoned_run(user):
    user.run_steps(200)
    user.set_params(eating_reward=80)
    user.run_steps(200)
    cell = paint_rock(user)
    user.run_steps(200)
    old_line = get_plot_lines(user, 0)["all critters"]
    world = create_reference_world(200)
    world.params = Params(eating_reward=80)
    world.step(200)
    world.paint([cell], Texture.ROCK)
    world.step(50)
    for step, expected in (
        (100, create_reference_world(100)),
        (450, world),
        (100, create_reference_world(100)),
    ):
        user.find_widget("Timeline").setValue(step)
        assert_shows_world(user.wait_until_idle(), expected)
        assert user.snapshot.params == expected.params
    assert "before" not in get_plot_lines(user, 0)

    user.set_params(bump_punishment=5)
    user.run_steps(100)
    abandoned_line = get_plot_lines(user, 0)["before"]
    assert (abandoned_line.x[0], abandoned_line.x[-1]) == (100, 600)
    assert abandoned_line.y.tolist() == old_line.y[old_line.x >= 100].tolist()
    user.choose_menu_item("Clear grey curves")
    assert "before" not in get_plot_lines(user, 0)


def test_a_click_on_the_timeline_seeks_to_that_step(user):
    user.run_steps(400)
    QTest.mouseClick(user.find_widget("Timeline"), LEFT)  # in the middle
    assert user.wait_until_idle().snapshot.steps == pytest.approx(200, abs=5)
    assert_shows_world(user, create_reference_world(user.snapshot.steps))
