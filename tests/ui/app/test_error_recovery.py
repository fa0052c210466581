"""Full disks, interruptions, other processes and unhandled exceptions lose no data."""

import sys
import threading

from PySide6.QtCore import QEventLoop, QPoint, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from smarts import World
from tests.support.disk_full import simulate_full_disk
from tests.support.ui_helpers import (
    assert_shows_world,
    choose_file_from_menu,
    create_reference_world,
    paint_rock,
    seek_to_step,
    submit_file_dialog,
)


def test_a_document_survives_a_full_disk_and_ctrl_c_and_keeps_its_name(user, open_app, tmp_path):
    path = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save", path)
    saved = path.read_bytes()
    paint_rock(user)
    with simulate_full_disk():
        user.workspace.document.autosave_now()
        user.choose_menu_item("Save")
    assert "mine.smarts" in user.message_box.text()
    assert path.read_bytes() == saved
    assert not list(tmp_path.rglob("*.part"))
    user.click_button("OK")
    user.window.shut_down()  # without closing, as after Ctrl+C
    next_user = open_app()
    next_user.click_button("Recover")
    assert_shows_world(next_user, user.workspace.session.model)
    assert next_user.window.windowTitle() == "mine.smarts* – SMARTS"


def test_saving_prompts_after_an_external_change_and_quitting_waits_for_the_save(user, tmp_path):
    path = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save", path)
    create_reference_world(50).save(path)
    user.choose_menu_item("Save")
    assert World.load(path).steps == 50
    user.click_button("Replace")
    assert World.load(path).steps == 0

    path.unlink()
    release_worker = threading.Event()
    user.workspace.runner.submit_job(release_worker.wait)
    user.workspace.document.save()
    is_closed = user.window.close()
    release_worker.set()
    assert not is_closed
    user.qtbot.waitUntil(user.window.isHidden)
    assert path.exists()


def test_unexpected_errors_show_one_dialog_that_can_save(user, tmp_path, monkeypatch):
    def raise_error():
        raise RuntimeError("out of mangoes")

    def raise_in_ui_thread():
        loop = QEventLoop()  # before PySide6 6.12, processEvents raises the error itself
        QTimer.singleShot(0, raise_error)
        QTimer.singleShot(0, loop.quit)
        loop.exec()

    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: user.window.report_crash(error))
    user.workspace.runner.submit_job(raise_error)
    assert "out of mangoes" in user.wait_until_idle().message_box.text()
    raise_in_ui_thread()
    user.click_button("Copy details")
    assert "in raise_error" in QApplication.clipboard().text()
    user.click_button("Save as…")
    raise_in_ui_thread()
    assert user.message_box is None
    path = tmp_path / "rescued.smarts"
    submit_file_dialog(user, path)
    assert_shows_world(user, World.load(path))


def test_settings_of_the_wrong_type_are_ignored(open_app, tmp_path):
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    for name in ("recent", "folder", "geometry", "theme"):
        settings.setValue(name, [QPoint(1, 2), 3])
    settings.sync()
    choose_file_from_menu(open_app(), "Save", tmp_path / "mine.smarts")
    assert settings.value("recent") == [str(tmp_path / "mine.smarts")]


def test_saving_while_rewound_asks_which_step(user, tmp_path):
    user.run_steps(300)
    path = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save", path)
    user.run_steps(200)
    seek_to_step(user, 100)
    for answer, steps in (("Cancel", 300), ("Save this step", 100), ("Save the latest, 500", 500)):
        user.choose_menu_item("Save")
        user.click_button(answer)
        assert World.load(path).steps == steps
    assert_shows_world(user, create_reference_world(500))


def test_rewinding_leaves_the_latest_step_in_the_autosave(user, open_app):
    user.run_steps(300)
    paint_rock(user)
    latest = user.workspace.session.model.copy()
    seek_to_step(user, 100)
    user.workspace.document.autosave_now()
    user.wait_until_idle().window.shut_down()
    next_user = open_app()
    assert "Recover the world autosaved" in next_user.message_box.text()
    next_user.click_button("Recover")
    assert_shows_world(next_user, latest)


def test_a_new_branch_is_autosaved(user, open_app):
    user.run_steps(300)
    seek_to_step(user, 100)
    paint_rock(user)
    user.window.shut_down()
    next_user = open_app()
    next_user.click_button("Recover")
    assert_shows_world(next_user, user.workspace.session.model)
