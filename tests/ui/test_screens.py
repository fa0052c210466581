"""The window on a small laptop, and under a native menu bar."""

from PySide6.QtWidgets import QDialog, QMenuBar

from smarts.lessons.lesson import get_bundled_lesson_paths
from smarts.tasks.maze.scenario import BUILT_IN
from tests.support.screens import assert_fits


def test_everything_fits_a_small_laptop(user):
    for page_name, commands in {
        "Critters": ["Next critter", "Drive", "Edit", "Change params", "How it works", "Groups"],
        "Mazes": ["Drive", "Edit", "Change params", "Labyrinth"],
        "Tasks": ["Step", "Change params"],
        "Experiments": ["Run experiment"],
    }.items():
        user.window.show_page(page_name)
        for command in commands:
            user.wait_until_idle().choose_menu_item(command)
            assert_fits(user.wait_until_idle().window)
            for dialog in user.window.findChildren(QDialog):
                assert_fits(dialog)
                dialog.close()


def test_the_workspaces_can_be_switched_under_a_native_menu_bar(open_app, monkeypatch):
    monkeypatch.setattr(QMenuBar, "isNativeMenuBar", lambda _: True)
    window = open_app().window
    window.menuBar().hide()
    assert window.tabs.isVisible()
    window.tabs.setCurrentIndex(3)
    assert window.page is window.pages["Experiments"]


def test_every_lesson_and_note_fits_a_small_laptop(user):
    for title in get_bundled_lesson_paths():
        user.window.lessons.start_lesson(title)
        assert_fits(user.wait_until_idle().wait_until_idle().window)
    for name in BUILT_IN:
        user.window.show_page("Mazes").open_built_in_maze(name)
        assert_fits(user.wait_until_idle().window)
