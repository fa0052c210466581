"""Creating and comparing groups in the window."""

import numpy as np
import pytest

from smarts import Group, Params
from tests.support.inspector_text import verify_equations
from tests.support.ui_helpers import (
    assert_shows_world,
    create_reference_world,
    get_plot_lines,
)
from tests.support.worlds import MIXED


def add_table_group(user):
    user.choose_menu_item("Groups")
    user.click_button("Add group")
    user.qtbot.waitUntil(lambda: user.find_widget("Name").text() == "Group 2")
    user.fill_field("Memory", "Lookup table")
    user.fill_field("Sensors", "2")
    user.fill_field("Name", "<b>Tables")


def test_groups_are_created_in_the_dialog_and_compared(user):
    add_table_group(user)
    user.fill_field("Count", "many")
    user.click_button("OK")
    assert len(user.snapshot.groups) == 1
    user.fill_field("Count", "3")
    user.click_button("OK")
    user.run_steps(400)
    groups = [Group("Critters", 10), Group("<b>Tables", 3, memory="table", sensors=2)]
    world = create_reference_world(400, Params(groups=groups))
    assert_shows_world(user, world)
    table = user.find_widget("Table of groups").model()
    strength = np.mean([critter.strength for critter in list(world.critters)[10:]])
    assert [table.index(1, index).data() for index in range(3)] == [
        "■ <b>Tables",
        "3",
        f"{strength:,.0f}",
    ]
    assert get_plot_lines(user, 2)["<b>Tables"].y[-1] == 3


def test_the_update_equation_is_correct_for_each_group(open_app, tmp_path):
    world = create_reference_world(59, MIXED)
    world.save(tmp_path / "mixed.smarts")
    user = open_app(str(tmp_path / "mixed.smarts"))
    previous_weights = [critter.weights for critter in world.critters]
    world.step()
    user.click_button("Step")
    inspector = user.workspace.inspector
    user.choose_menu_item("Previous critter")  # the last, so that the next is the first
    for critter, weights in zip(world.critters, previous_weights, strict=True):
        user.choose_menu_item("Next critter")
        step = critter.last_step
        group = critter.group
        text = inspector.equation_label.text()
        target, *change = verify_equations(text)
        assert target == pytest.approx(step.target, abs=0.01)
        weight_change = (critter.weights - weights)[step.action, step.inputs.argmax()]
        assert change == ([] if group.frozen else [pytest.approx(weight_change, rel=0.01)])
        assert ("Q(s′, a′)" in text) == (group.name == "Sarsa")
        assert (f"Visited {critter.brain.visited.sum()} of 64" in text) == (group.name == "Table")
        assert inspector.network.caption == group.name
