"""Composite UI actions, and assertions that compare the window with a reference run."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListView

from smarts import World
from tests.support.worlds import capture_world

LEFT = Qt.MouseButton.LeftButton


def create_reference_world(steps=0, params=None):
    world = World(params, seed=1)
    world.step(steps)
    return world


def assert_shows_world(user, world):
    assert (user.snapshot.steps, user.snapshot.cells.tolist()) == (
        world.steps,
        world.cells.tolist(),
    )
    assert capture_world(user.workspace.session.model) == capture_world(world)


def drag_mouse(user, start, end):
    view = user.workspace.view
    QTest.mousePress(view, LEFT, pos=view.to_pixel(*start).toPoint())
    QTest.mouseMove(view, view.to_pixel(*end).toPoint())
    QTest.mouseRelease(view, LEFT, pos=view.to_pixel(*end).toPoint())
    user.wait_unless_running()


def find_empty_cell(user):
    return divmod(int((user.snapshot.cells == 0).argmax()), user.snapshot.params.width)


def paint_rock(user):
    user.click_button("Edit")
    user.click_button("Rock")
    cell = find_empty_cell(user)
    user.click_cell(*cell)
    return cell


def submit_file_dialog(user, path):
    """Enter `path` in the visible file dialog, and accept it."""
    (dialog,) = (dialog for dialog in user.window.findChildren(QFileDialog) if dialog.isVisible())
    dialog.findChild(QListView, "listView").clearSelection()  # a selection overrides the typed name
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    user.wait_until_idle()


def choose_file_from_menu(user, menu_item, path):
    user.choose_menu_item(menu_item)
    submit_file_dialog(user, path)


def get_plot_lines(user, plot_index):
    """Return the lines of plot `plot_index`, by name."""
    return {line.name: line for line in user.workspace.plots.plots[plot_index].chart.lines}


def seek_to_step(user, step):
    user.find_widget("Timeline").setValue(step)
    assert user.wait_until_idle().snapshot.steps == step
