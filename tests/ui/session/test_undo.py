"""Every command that replaces a run can be undone, or prompts first."""

import os
import time

import pytest

from smarts import Maze, World
from smarts.ui.session import backups
from tests.support.ui_helpers import (
    assert_shows_world,
    choose_file_from_menu,
    create_reference_world,
    paint_rock,
    seek_to_step,
)


def list_backup_actions(user):
    menu = user.window.files.backups_menu
    menu.aboutToShow.emit()
    return [action for action in menu.actions() if action.isEnabled()]


def start_new_branch(user):
    seek_to_step(user, 20)
    paint_rock(user)


REPLACING_COMMANDS = {
    "Restart": lambda user: user.click_button("Restart"),
    "New world": lambda user: user.click_button("New world"),
    "one more plant": lambda user: user.set_params(plants=61),
    "this map": lambda user: user.choose_menu_item("Restart from this map"),
    "Default world": lambda user: user.choose_menu_item("Default world"),
    "a lesson": lambda user: user.choose_menu_item("1. One update, step by step"),
    "a file": lambda user: user.window.open_object(World()),
    "another way": start_new_branch,
}


def test_whatever_replaces_a_run_can_be_undone(user):
    for count, (name, command) in enumerate(REPLACING_COMMANDS.items(), 1):
        user.run_steps(300)
        command(user)
        assert (user.wait_until_idle().message_box, user.snapshot.steps < 300) == (None, True), name
        user.click_button("Bring back the last run")
        assert_shows_world(user, create_reference_world(300 * count))
        assert f"World, seed 1, step {300 * count:,}" in " ".join(
            action.text() for action in list_backup_actions(user)
        )


def test_back_from_the_start_restores_the_run_with_its_history(user):
    user.run_steps(300)
    user.click_button("New world")
    user.click_button("New world")  # this one has no unsaved changes
    user.press_keys("Ctrl+Z")
    assert_shows_world(user, create_reference_world(300))
    seek_to_step(user, 100)
    assert_shows_world(user, create_reference_world(100))


def test_backups_persist_across_launches(user, open_app):
    for steps in (100, 200):
        user.run_steps(steps)
        user.click_button("Restart")
    user.run_steps(300)
    user.choose_menu_item("Quit")
    user.click_button("Don't save")
    user.qtbot.waitUntil(user.window.isHidden)
    user.window.shut_down()
    next_user = open_app()
    for steps in (300, 200, 100):
        next(
            action for action in list_backup_actions(next_user) if f"step {steps}" in action.text()
        ).trigger()
        assert_shows_world(next_user.wait_until_idle(), create_reference_world(steps))
        assert next_user.window.windowTitle() == "SMARTS"  # so Save asks where


def test_opening_a_file_again_loses_neither_the_run_nor_the_file(user, tmp_path):
    user.run_steps(100)
    path = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save", path)
    user.run_steps(200)
    choose_file_from_menu(user, "Open", path)
    assert_shows_world(user, create_reference_world(100))
    user.click_button("Bring back the last run")
    user.choose_menu_item("Save")
    assert World.load(path).steps == 300
    user.click_button("Bring back the last run")
    user.choose_menu_item("Save")
    assert "has changed since" in user.message_box.text()
    user.click_button("Cancel")
    assert World.load(path).steps == 300


def test_saving_an_earlier_step_leaves_the_later_ones_unsaved(user, open_app, tmp_path):
    user.run_steps(500)
    seek_to_step(user, 100)
    choose_file_from_menu(user, "Save", tmp_path / "mine.smarts")
    user.click_button("Save this step")
    user.choose_menu_item("Quit")
    assert "mine.smarts” first?" in user.message_box.text()
    user.click_button("Cancel")
    assert World.load(user.workspace.document.autosave.path).steps == 500


def test_a_failed_backup_prompts_to_save(user):
    backups.get_backup_directory().parent.mkdir(exist_ok=True)
    backups.get_backup_directory().touch()
    user.run_steps(100)
    for answer, steps in (("Cancel", 100), ("Don't save", 0)):
        user.click_button("Restart")
        assert "cannot keep a copy" in user.message_box.text()
        user.click_button(answer)
        assert user.snapshot.steps == steps


@pytest.mark.parametrize(
    ("days", "capacity", "remaining_count"), [(29, 10**6, 2), (31, 10**6, 1), (1, 1.5, 1)]
)
def test_old_backups_are_deleted_by_age_and_total_size(
    monkeypatch, tmp_path, days, capacity, remaining_count
):
    monkeypatch.setenv("SMARTS_DATA", str(tmp_path))
    backups.write_backup("old", Maze(seed=1).save)
    (old,) = backups.list_backups()
    os.utime(old.path, (time.time() - days * 86400,) * 2)
    monkeypatch.setattr(backups, "MAX_BACKUP_BYTES", capacity * old.nbytes)
    backups.write_backup("new", Maze(seed=1).save)
    assert [backup.title[:3] for backup in backups.list_backups()] == ["new", "old"][
        :remaining_count
    ]
