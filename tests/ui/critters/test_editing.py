"""The editing tools of a critter world."""

from smarts.tasks.critters.cell_types import Texture
from tests.support.ui_helpers import (
    assert_shows_world,
    create_reference_world,
    drag_mouse,
    find_empty_cell,
)


def test_each_editing_tool_and_undoing_a_stroke(user):
    world = create_reference_world()
    user.click_button("Edit")
    for tool, row, texture in (("Plant", 2, 1), ("Rock", 4, 2), ("Erase", 4, 0)):
        user.click_button(tool)
        start = int((world.cells[row] != Texture.CRITTER).argmax())
        previous_world = world.copy()
        drag_mouse(user, (row, start), (row, 12))
        world.paint([(row, column) for column in range(start, 13)], texture)
        assert_shows_world(user, world)
    user.click_button("◂ Back")
    world = previous_world
    assert_shows_world(user, world)

    user.click_button("Critter")
    cell = find_empty_cell(user)
    user.click_cell(*cell)
    user.click_cell(*cell)
    goal = find_empty_cell(user)
    drag_mouse(user, cell, goal)
    user.click_button("Erase")
    user.click_critter(0)
    world.add_critter(cell, 1).move_to(goal)
    world.critters[0].remove()
    user.run_steps(50)
    world.step(50)
    assert_shows_world(user, world)


def test_an_edit_during_a_run_is_replayed_at_the_same_step(user):
    user.click_button("Edit")
    user.click_button("Rock")
    user.click_button("Run")
    drag_mouse(user, (6, 0), (6, 19))
    user.qtbot.waitUntil(lambda: (user.snapshot.cells[6] == Texture.ROCK).sum() > 12)
    assert user.workspace.runner.is_running
    user.click_button("Pause")
    user.run_steps(30)
    reached = user.workspace.session.model.copy()
    for step in (0, reached.steps):
        user.find_widget("Timeline").setValue(step)
        assert user.wait_until_idle().snapshot.steps == step
    assert_shows_world(user, reached)
