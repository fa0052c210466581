import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QLineEdit, QScrollBar, QSplitter

from smarts import Params, World
from smarts.ui.widgets import theme


def create_stepped_world(steps, seed=1, **params):
    world = World(Params(**params), seed)
    world.step(steps)
    return world


def test_the_first_screen_says_what_to_do(open_app):
    user = open_app()
    assert "SMARTS" in user.window.windowTitle()
    assert not user.window.windowIcon().pixmap(32).isNull()
    assert user.workspace.inspector.title.text() == "Critter 1"
    assert user.workspace.hint.isVisible()
    assert "Press <b>Run</b>" in user.workspace.hint.text()
    assert user.snapshot.steps == 0
    assert user.workspace.runner.speed == 30
    assert user.find_widget("Seed").text() == str(user.snapshot.seed)


def test_every_control_has_a_name(user):
    user.click_critter(0)
    user.click_button("Change params")
    for widget_class in (QAbstractButton, QAbstractSlider, QLineEdit):
        for widget in user.window.findChildren(widget_class):
            if widget.isVisible() and not isinstance(widget, QScrollBar):
                assert widget.accessibleName() or (
                    widget_class is QAbstractButton and widget.text()
                )


def test_the_window_shows_the_same_run_as_python_whatever_is_inspected(user):
    user.click_button("Step")
    user.click_critter(3)
    user.choose_menu_item("Own window")
    user.press_keys("S")
    user.run_steps(998)
    world = create_stepped_world(1000)
    assert user.snapshot.steps == 1000
    np.testing.assert_array_equal(user.snapshot.cells, world.cells)
    np.testing.assert_array_equal(
        user.snapshot.critter_snapshots[3].weights, world.critters[3].weights
    )


@pytest.mark.parametrize("key", ["R", "Space"])
def test_run_continues_until_pause(user, qtbot, key):
    user.press_keys(key)
    qtbot.waitUntil(lambda: user.snapshot.steps >= 3)
    user.click_button("Pause")
    assert user.snapshot.steps == user.workspace.session.model.steps
    assert user.find_widget("Run").isEnabled()


def test_restart_repeats_the_run_and_new_world_does_not(user, monkeypatch):
    monkeypatch.setattr("smarts.ui.session.workspace.generate_seed", lambda: 77)
    user.run_steps(50)
    user.click_button("Restart")
    np.testing.assert_array_equal(user.snapshot.cells, create_stepped_world(0).cells)
    user.click_button("New world")
    assert user.find_widget("Seed").text() == "77"
    np.testing.assert_array_equal(user.snapshot.cells, create_stepped_world(0, seed=77).cells)


@pytest.mark.parametrize(("name", "text"), [("Seed", "abc"), ("Seed", "-1"), ("Steps", "0")])
def test_an_invalid_number_gets_a_message_and_changes_nothing(user, name, text):
    user.click_button("Step")
    user.enter_text(name, text)
    assert f"{name} must be a whole number" in user.message_box.text()
    assert (user.snapshot.seed, user.snapshot.steps) == (1, 1)


def test_running_stops_when_all_are_dead_and_revive_keeps_what_they_learned(user):
    user.set_params(eating_reward=0, move_punishment=500, turn_punishment=500)
    user.set_params(exploitation_rate=0)
    user.click_critter(0)
    user.run_steps(100_000)
    assert user.snapshot.alive == 0
    assert user.snapshot.steps < 100
    assert "no critter is alive" in user.workspace.notice.text()
    assert "Revive" in user.workspace.view.toast.text()
    learned = user.snapshot.critter_snapshots[0].weights
    user.click_button("Revive")
    assert (user.snapshot.bodies["strength"] == 3000).all()
    assert learned.any()
    np.testing.assert_array_equal(user.snapshot.critter_snapshots[0].weights, learned)
    assert not user.workspace.view.toast.isVisible()


def test_the_list_sorts_and_selects(user):
    user.run_steps(2000)
    table = user.find_widget("List of critters")
    header = table.horizontalHeader()
    meals = header.rect().center()
    meals.setX(header.sectionViewportPosition(3) + 10)
    for _ in range(2):  # ascending, then descending
        QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=meals)
    displayed_counts = [int(table.model().index(row, 3).data()) for row in range(10)]
    world = create_stepped_world(2000)
    eaten = [int(world.curve_of(critter).totals[-1, 1]) for critter in world.critters]
    assert displayed_counts == sorted(eaten, reverse=True)
    top = table.visualRect(table.model().index(0, 1)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=top)
    user.wait_until_idle()
    assert eaten[user.workspace.inspector.snapshot.index] == max(eaten)


def test_plots_compare_the_selected_critter_and_stay_bounded(user):
    user.click_critter(2)
    user.run_steps(100_000)
    critter_series, overall_series = user.workspace.plots.plots[0].chart.lines
    assert (critter_series.name, overall_series.name) == ("critter 3", "all critters")
    assert overall_series.x[-1] == 100_000
    assert len(overall_series.x) <= 251
    assert overall_series.y[-1] == pytest.approx(
        11, abs=1.5
    )  # about 0.26 meals of 50, less 2 a step


def test_a_critter_past_the_tracked_ones_gets_a_curve_once_selected(user):
    user.set_params(critters=150)
    user.press_keys("P")
    for _ in range(3):
        user.click_button("Step")
    critter_series = user.workspace.plots.plots[0].chart.lines[0]
    assert (critter_series.name, list(critter_series.x)) == ("critter 150", [1, 2, 3])


def test_theme_and_layout_are_remembered(open_app):
    first = open_app()
    first.click_button("No, thanks")  # the lesson bar takes up space on the first launch only
    first.choose_menu_item("Dark")
    first.window.findChild(QSplitter, "world and plots").setSizes([300, 400])
    sizes = first.window.findChild(QSplitter, "world and plots").sizes()
    first.press_keys("Ctrl+Q")
    assert not first.window.isVisible()
    theme.apply_theme("Light")
    second = open_app()
    assert theme.get_theme() is theme.DARK
    restored = second.window.findChild(QSplitter, "world and plots").sizes()
    assert restored == pytest.approx(sizes, abs=3)


def test_the_status_line_says_when_the_worker_is_slow(user, qtbot, monkeypatch):
    monkeypatch.setattr("smarts.ui.session.runner.SLOW_SECONDS", 0.05)
    status = user.workspace.status
    release_worker = threading.Event()
    user.workspace.runner.submit_job(lambda: release_worker.wait(10))
    qtbot.waitUntil(lambda: status.text().startswith("Working…  ·  Step 0"))
    release_worker.set()
    user.wait_until_idle()
    assert status.text().startswith("Step 0")
