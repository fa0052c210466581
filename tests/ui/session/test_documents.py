"""Saving, opening, exporting and crash recovery."""

import csv
from xml.etree import ElementTree

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage

from smarts import World
from smarts.tasks.critters.cell_types import Texture
from smarts.ui.session import document
from smarts.ui.widgets import theme
from tests.support.ui_helpers import (
    LEFT,
    assert_shows_world,
    choose_file_from_menu,
    create_reference_world,
    paint_rock,
    submit_file_dialog,
)


def drop_file(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    drop_action = Qt.DropAction.CopyAction
    modifiers = Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), drop_action, data, LEFT, modifiers))
    user.wait_until_idle()


def test_a_saved_world_continues_identically_however_it_is_opened(user, open_app, tmp_path):
    user.run_steps(100)
    choose_file_from_menu(user, "Save", tmp_path / "mine")
    path = tmp_path / "mine.smarts"
    for reopen in (
        lambda: choose_file_from_menu(user, "Open", path),
        lambda: user.choose_menu_item("mine.smarts"),
        lambda: drop_file(user, path),
    ):
        user.choose_menu_item("New world")
        reopen()
        assert_shows_world(user, create_reference_world(100))
    other = open_app(str(path))
    other.run_steps(50)
    assert_shows_world(other, create_reference_world(150))
    assert other.window.windowTitle() == "mine.smarts* – SMARTS"


def test_a_scenario_shows_its_whole_note_and_is_written_back(user, tmp_path):
    note = "<b>Predict</b> what happens, then run it. " * 4 + "Why?"
    (tmp_path / "lab.toml").write_text(f'seed = 7\nplants = 9\nnote = "{note}"')
    drop_file(user, tmp_path / "lab.toml")
    assert (user.snapshot.seed, (user.snapshot.cells == Texture.PLANT).sum()) == (7, 9)
    assert user.find_widget("Note").toPlainText() == note
    user.qtbot.waitUntil(lambda: user.find_widget("Note").verticalScrollBar().maximum() == 0)
    paint_rock(user)
    choose_file_from_menu(user, "Save as scenario", tmp_path / "out")
    written = World.load(tmp_path / "out.toml")
    assert (written.note, written.cells.tolist()) == (note, user.snapshot.cells.tolist())


def test_a_name_with_a_dot_gets_its_suffix_and_prompts_before_overwriting(user, tmp_path):
    path = tmp_path / "gamma 0.5.smarts"
    path.write_text("older")
    choose_file_from_menu(user, "Save", tmp_path / "gamma 0.5")
    assert path.read_text() == "older"
    user.click_button("Replace")
    assert_shows_world(user, World.load(path))


def test_exports(user, tmp_path):
    user.run_steps(200)
    choose_file_from_menu(user, "Weights as CSV", tmp_path / "weights")
    choose_file_from_menu(user, "Curves as CSV", tmp_path / "curves")
    weights, curves = (
        list(csv.reader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("weights.csv", "curves.csv")
    )
    assert repr(float(create_reference_world(200).critters[9].weights[6, 24])) in weights[-1]
    assert curves[-1][curves[0].index("step")] == "200"

    colours = theme.get_theme()
    size = user.workspace.plots.plots[0].size()
    expected_colours = {
        "World": colours.plant,
        "Inspector": colours.positive,
        "Left plot": colours.accent,
    }
    for name, colour in expected_colours.items():
        for suffix in ("png", "svg"):
            choose_file_from_menu(user, f"{name} as PNG or SVG", tmp_path / f"{name}.{suffix}")
        image = QImage(tmp_path / f"{name}.png").convertToFormat(QImage.Format.Format_RGB888)
        assert image.width() > 800
        assert bytes.fromhex(colour[1:]) in bytes(image.constBits())
        svg = (tmp_path / f"{name}.svg").read_text("utf-8")
        assert ElementTree.fromstring(svg).tag.endswith("svg")
        assert colour.lower() in svg
        assert "▾" not in svg
    assert user.workspace.plots.plots[0].size() == size
    user.click_button("What if")  # the controls are visible again


def test_closing_offers_to_save_and_stays_open_if_that_fails(user, tmp_path):
    path = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save", path)
    cell = paint_rock(user)
    user.choose_menu_item("Quit")
    user.click_button("Cancel")
    path.unlink()
    path.mkdir()
    user.choose_menu_item("Quit")
    user.click_button("Save")
    assert "mine.smarts" in user.message_box.text()
    user.click_button("OK")
    path.rmdir()
    user.choose_menu_item("Quit")
    user.click_button("Save")
    user.qtbot.waitUntil(user.window.isHidden)
    assert World.load(path).cells[cell] == Texture.ROCK


def test_an_autosave_is_recovered_after_a_crash_but_not_from_a_running_process(
    open_app, tmp_path, monkeypatch
):
    monkeypatch.setattr(document, "AUTOSAVE_SECONDS", 1)
    user = open_app()
    paint_rock(user)
    user.qtbot.waitUntil(lambda: any(tmp_path.glob("data/autosave/*.smarts")))
    expected_world = user.wait_until_idle().workspace.session.model.copy()
    assert open_app().message_box is None
    for _ in range(2):  # recovered work survives a second crash
        user.window.shut_down()  # without closing, as in a crash
        user = open_app()
        user.click_button("Recover")
        assert_shows_world(user, expected_world)
    user.choose_menu_item("Quit")
    user.click_button("Don't save")
    user.window.shut_down()
    assert open_app().message_box is None


def test_an_invalid_file_is_named_and_leaves_the_world_unchanged(user, tmp_path):
    user.run_steps(10)
    valid_path = tmp_path / "good.smarts"
    create_reference_world().save(valid_path)
    for name, content, cause in (
        ("cut.smarts", valid_path.read_bytes()[:500], "damaged"),
        ("typo.toml", b"plnts = 3", "plnts"),
        ("broken.toml", b"\nseed = = 3", "line 2"),
    ):
        (tmp_path / name).write_bytes(content)
        user.choose_menu_item("Open")
        submit_file_dialog(user, tmp_path / name)
        assert name in user.message_box.text()
        assert cause in user.message_box.text()
        user.click_button("OK")
        assert_shows_world(user, create_reference_world(10))
