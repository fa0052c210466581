"""The Tasks workspace, against the same runs from Python."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTableWidget

from smarts import Task, sweep
from smarts.agents.registry import AGENTS
from smarts.ui.tasks import view as task_view
from smarts.ui.tasks.q_table import QTableDrawing
from smarts.ui.tasks.snapshot import take_task_snapshot
from smarts.ui.widgets.update_equation import format_target
from tests.support.inspector_text import verify_equations
from tests.support.ui_helpers import choose_file_from_menu


@pytest.fixture
def user(open_app):
    user = open_app()
    user.press_keys("Ctrl+3")
    user.qtbot.waitUntil(lambda: user.workspace.is_ready, timeout=60_000)
    user.enter_text("Seed", "7")
    return user


def run_bandit(steps, **params):
    task = Task("bandit", seed=7, **params)
    task.step(steps)
    return task


def find_action_point(view, action):
    drawing = view.create_drawing()
    points = (QPoint(x, y) for y in range(0, view.height(), 5) for x in range(0, view.width(), 5))
    return next(
        point for point in points if drawing.find_table_index(QPointF(point)) == (0, action)
    )


def test_a_run_matches_python_and_can_be_rewound_saved_and_reopened(user, tmp_path):
    user.run_steps(200)
    assert np.array_equal(user.snapshot.q_values, run_bandit(200).q)
    user.click_button("◂ Back")
    assert np.array_equal(user.snapshot.q_values, run_bandit(199).q)
    user.click_button("Step")
    path = tmp_path / "run.smarts"
    choose_file_from_menu(user, "Save", path)
    user.choose_menu_item("New seed")
    user.press_keys("Ctrl+1")
    choose_file_from_menu(user, "Open", path)
    assert np.array_equal(user.wait_until_idle().snapshot.q_values, run_bandit(200).q)


@pytest.mark.parametrize("params", [{}, {"step_size": "Constant"}])
def test_the_displayed_update_gives_the_new_estimate(user, params):
    user.set_params(**params)
    for _ in range(12):
        before = user.snapshot.q_values[0]
        user.click_button("Step")
        (change,) = verify_equations(user.workspace.update_panel.update_label.text())
        action = user.snapshot.last_step.action
        assert user.snapshot.q_values[0, action] - before[action] == pytest.approx(change, rel=0.01)


@pytest.mark.parametrize("drawings", [task_view.DRAWINGS, {}], ids=["bandit", "table"])
def test_a_click_or_a_digit_takes_an_action_and_a_drag_does_not(user, monkeypatch, drawings):
    monkeypatch.setattr(task_view, "DRAWINGS", drawings)
    view = user.workspace.view
    point = find_action_point(view, 3)
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=point)
    user.wait_until_idle()
    QTest.keyClicks(view, "0")
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=point)
    QTest.mouseMove(view, point + QPoint(30, 0))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=point + QPoint(30, 0))
    counts = user.wait_until_idle().snapshot.update_counts
    assert counts.tolist() == [[0, 0, 0, 1, 0, 0, 0, 0, 0, 1]]
    assert "Q(arm 4) = " in view.get_tooltip_text(point.x(), point.y())


def test_changing_epsilon_keeps_the_estimates_and_changing_arms_restarts(user):
    user.run_steps(50)
    user.set_params(epsilon=0.5)
    assert np.array_equal(user.snapshot.q_values, run_bandit(50).q)
    user.set_params(arms=6)
    QTest.keyClicks(user.workspace.view, "9")  # there is no such arm
    assert (user.wait_until_idle().snapshot.steps, user.snapshot.q_values.shape) == (0, (1, 6))


def test_the_plots_the_export_and_the_measures_match_a_recomputation(user, tmp_path):
    task = Task("bandit", seed=7)
    rewards = []
    is_optimal = []
    for _ in range(128):
        task.step()
        rewards.append(task.last_step.reinforcement)
        is_optimal.append(task.last_step.action == task.q_optimal.argmax())
    user.run_steps(128)
    user.workspace.redraw_snapshot()
    reward_line, share_line, total_line = (
        plot.chart.lines[0] for plot in user.workspace.plots.plots
    )
    assert reward_line.y == pytest.approx(np.reshape(rewards, (-1, 8)).mean(axis=1))
    assert share_line.y == pytest.approx(100 * np.reshape(is_optimal, (-1, 8)).mean(axis=1))
    assert total_line.y[1:] == pytest.approx(np.cumsum(rewards))

    path = tmp_path / "curves.csv"
    choose_file_from_menu(user, "Curves as CSV", path)
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert [float(row["reward_per_step"]) for row in rows] == pytest.approx(rewards)
    user.choose_menu_item("Measures")
    assert user.find_widget("Table of measures", QTableWidget).rowCount() == 5


def test_an_experiment_on_the_current_task_matches_python(user):
    user.choose_menu_item("Experiments")
    source = user.fill_field("Start from", "The current task")
    source.activated.emit(source.currentIndex())
    user.qtbot.waitUntil(lambda: getattr(user.workspace.form.scenario, "KIND", "") == "task")
    user.fill_field("Repeats", "3")
    user.click_button("Run experiment")
    results = user.wait_until_idle().workspace.results_view.snapshot.results
    expected = sweep({"epsilon": [0, 0.01, 0.1]}, Task("bandit"), repeats=3, steps=1000, seed=1)
    assert results.rows() == expected.rows()


@pytest.mark.parametrize("observation_count", [7, 200, 1200])
@pytest.mark.usefixtures("qapp")
def test_the_table_drawing_fits_and_locates_every_cell_of_its_page(observation_count):
    shape = (observation_count, 2)
    snapshot = take_task_snapshot(Task("bandit", seed=1))._replace(
        observation=observation_count - 1,
        action_names=["hit", "stick"],
        action_masks=np.ones(shape, bool),
        q_values=np.linspace(-1, 1, 2 * observation_count).reshape(shape),
    )
    drawing = QTableDrawing(
        snapshot, QRectF(0, 0, 800, 400), QRectF(0, 0, 800, 400), QFontMetrics(QFont())
    )
    image = QImage(800, 400, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        drawing.draw_content(painter)
    points = (QPointF(x, y) for x in range(0, 800, 12) for y in range(0, 400, 4))
    page = range(observation_count // 500 * 500, observation_count)
    expected = {(observation, action) for observation in page for action in (0, 1)}
    assert set(map(drawing.find_table_index, points)) - {None} == expected


@pytest.mark.usefixtures("qapp")
def test_an_agent_with_another_target_shows_its_own_formula(monkeypatch):
    monkeypatch.setitem(AGENTS, "q-learning", AGENTS["q-learning"]._replace(target_formula="r − R"))
    step = replace(run_bandit(1).last_step, target=2.5)
    text = QTextDocumentFragment.fromHtml(format_target(step, [])).toPlainText()
    assert text.splitlines() == ["target = r − R", "= 2.5"]


def test_tooltips_follow_the_zoom_and_a_new_document_resets_it(user):
    view = user.workspace.view
    fitted_scale = view.scale
    user.click_button("+")
    assert view.scale > fitted_scale
    point = find_action_point(view, 5)
    assert "Q(arm 6) = 0" in view.get_tooltip_text(point.x(), point.y())
    user.choose_menu_item("Bandit")
    assert view.scale == fitted_scale
