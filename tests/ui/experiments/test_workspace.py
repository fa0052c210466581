"""The Experiments workspace, against the same sweeps from Python."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from smarts import Group, Maze, Params, Results, sweep
from smarts.experiments.scheduler import RunScheduler
from smarts.simulation import episode_metrics
from smarts.ui.widgets import theme
from tests.support.paths import SAMPLES
from tests.support.ui_helpers import choose_file_from_menu

LEFT_BUTTON = Qt.MouseButton.LeftButton


@pytest.fixture
def user(open_app):
    user = open_app()
    user.window.show_page("Experiments")
    user.qtbot.waitUntil(lambda: bool(user.workspace.form.variables))
    user.fill_field("Repeats", "2")
    user.fill_field("Steps", "300")
    return user


def run_experiment(user):
    user.click_button("Run experiment")
    return user.wait_until_idle().workspace.results_view.snapshot.results


def activate_option(user, name, text):
    field = user.fill_field(name, text)
    field.activated.emit(field.currentIndex())
    user.wait_until_idle()


def test_the_form_matches_the_python_api_and_exports_results(user, tmp_path):
    user.fill_field("Values", "0,1; 0,2")
    expected = sweep({"eta": [0.1, 0.2]}, repeats=2, steps=300, seed=1)
    assert run_experiment(user).rows() == expected.rows()
    assert user.workspace.status.text() == "4 of 4 runs  ·  done"
    expected.to_csv(tmp_path / "expected.csv")
    choose_file_from_menu(user, "Runs as CSV", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "expected.csv").read_bytes()
    choose_file_from_menu(user, "Outcomes as PNG or SVG", tmp_path / "a.svg")
    svg_text = (tmp_path / "a.svg").read_text("utf-8")
    assert "counting the dead" in svg_text
    assert "click" not in svg_text
    choose_file_from_menu(user, "Curves as PNG or SVG", tmp_path / "a.png")
    assert QImage(str(tmp_path / "a.png")).width() >= 1280
    choose_file_from_menu(user, "Save", tmp_path / "a.smarts")
    assert Results.load(tmp_path / "a.smarts").rows() == expected.rows()
    assert user.workspace.status.text().startswith("Saved")


def test_a_validation_error_keeps_the_results(user):
    results = run_experiment(user)
    user.fill_field("Values", "0.1, 7")
    assert run_experiment(user) is results
    assert "from 0 to 1" in user.workspace.error_label.text()


def test_a_dot_or_a_row_opens_its_run_without_confirmation(user):
    user.fill_field("Steps", "5000")
    rows = {row["run"]: row for row in run_experiment(user).rows()}
    results_view = user.workspace.results_view

    def assert_run_opens(row):
        critters = user.window.critters
        user.qtbot.waitUntil(
            lambda: critters.snapshot.seed == row["seed"] and critters.runner.is_idle
        )
        user.qtbot.waitUntil(lambda: critters.session.model.totals.meals == row["meals"])
        assert user.wait_until_idle().workspace is critters
        assert critters.session.model.totals.reinforcement == row["reinforcement"]
        user.window.show_page("Experiments")

    results_view.scatter.repaint()
    QTest.mouseClick(
        results_view.scatter, LEFT_BUTTON, pos=results_view.scatter.get_dot_position(5).toPoint()
    )
    assert_run_opens(rows[5])
    results_view.tables.setCurrentWidget(results_view.runs_table)
    second = results_view.runs_table.visualRect(
        results_view.runs_table.model().index(1, 0)
    ).center()
    QTest.mouseClick(results_view.runs_table.viewport(), LEFT_BUTTON, pos=second)
    assert_run_opens(rows[4])  # the first setting's second repeat


def test_cancel_keeps_the_finished_runs(user):
    user.fill_field("Repeats", "20000")
    QTest.mouseClick(user.find_widget("Run experiment"), LEFT_BUTTON)
    results_view = user.workspace.results_view
    user.qtbot.waitUntil(
        lambda: bool(results_view.snapshot and len(results_view.snapshot.runs)), timeout=60_000
    )
    finished_count = len(results_view.snapshot.runs)
    user.click_button("Cancel")
    assert (
        finished_count <= len(user.wait_until_idle().workspace.results_view.snapshot.runs) < 80_000
    )
    assert user.find_widget("Finish it").isEnabled()
    user.window.close()
    assert "Save this experiment" in user.message_box.text()
    user.message_box.close()


def test_a_saved_experiment_repeats_from_its_own_start(open_app, tmp_path):
    saved = Results.load(SAMPLES / "experiment-1.smarts")
    user = open_app()
    user.window.open_object(saved)
    user.qtbot.waitUntil(lambda: user.window.critters.runner.is_idle)
    repeated = run_experiment(user.wait_until_idle())
    expected = sweep(saved.experiment.vary, saved, repeats=2, steps=60, seed=7)
    assert repeated is not saved
    assert repeated.rows() == expected.rows()


def test_groups_have_a_legend_in_plain_text_for_either_parameter(user):
    base = Params(groups=[Group(name="<b>A", count=2), Group(name="B", count=2)])
    user.window.open_object(
        sweep({"eta": "0,1", "gamma": "0:1:3"}, base, repeats=1, steps=20), None
    )
    results_view = user.wait_until_idle().workspace.results_view
    assert results_view.heat_map.isVisible()
    activate_option(user, "Outcomes", "Against γ")
    assert results_view.scatter.isVisible()
    legend = results_view.legend.text().replace("&nbsp;", " ")
    assert "η = 1, &lt;b&gt;A" in legend
    assert "γ" not in legend
    lines = results_view.curves.chart.lines
    assert len(lines) == 4
    for line in lines:
        assert f"'{line.color}'>{line.symbol}</font> {line.name[:5]}" in legend


def test_an_unfinished_maze_experiment_is_finished_and_its_run_opened(user):
    results = sweep({"eta": "0.1,0.5"}, Maze("cliff-walk"), repeats=1, steps=900)
    rows = results.rows()
    results.done[1] = False
    results.totals["episodes"][1] = 0
    user.window.open_object(results, None)
    user.wait_until_idle().click_button("Finish it")
    assert user.wait_until_idle().workspace.results_view.snapshot.results.rows() == rows
    user.workspace.results_view.run_selected.emit(1)
    user.qtbot.waitUntil(lambda: user.workspace is user.window.pages.get("Mazes"), timeout=60_000)
    user.qtbot.waitUntil(
        lambda: user.wait_until_idle().workspace.session.model.steps == 900, timeout=60_000
    )
    maze = user.workspace.session.model
    assert (maze.seed, maze.episodes) == (rows[1]["seed"], rows[1]["episodes"])


def test_a_books_figure_is_drawn_by_episode_and_its_run_opened(user):
    with pytest.raises(AssertionError, match="nothing on screen"):
        user.find_widget("Length in")  # a world has no episodes
    activate_option(user, "Start from", "Book figure: the cliff")
    user.fill_field("Repeats", "2")
    rows = run_experiment(user).rows()
    results_view = user.workspace.results_view
    base = Maze("cliff-walk", eta=0.5)
    vary = {"update": "q-learning,sarsa,expected-sarsa"}
    assert rows == sweep(vary, base, repeats=2, episodes=500, seed=1).rows()
    chart = results_view.curves.chart
    assert (results_view.metric_box.currentText(), chart.x_label) == (
        "Return per episode",
        "episode",
    )
    assert [list(line.x) for line in chart.lines] == [[*range(1, 501)]] * 3
    bottom = results_view.curves.view.viewRange()[1][0]
    assert bottom > min(line.y[0] for line in chart.lines)
    drawn = [curve.getData()[1] for curve in results_view.curves.view.listDataItems()]
    assert not any((y_values < bottom).any() for y_values in drawn)

    results_view.run_selected.emit(0)
    user.qtbot.waitUntil(lambda: user.workspace is user.window.pages.get("Mazes"), timeout=60_000)
    user.qtbot.waitUntil(
        lambda: user.wait_until_idle().workspace.session.model.episodes == 500, timeout=60_000
    )
    assert user.workspace.session.model.steps == rows[0]["steps"]


def test_unset_values_are_shown_and_an_endless_episode_is_explained(user, monkeypatch):
    vary = {"wind": "none; 0 1 0", "episode_limit": "none,9"}
    saved = sweep(vary, Maze.from_text("S.$"), repeats=1, episodes=4)
    user.window.open_object(saved, None)
    user.wait_until_idle()
    user.qtbot.waitUntil(
        user.workspace.form.variables[-1].isVisible
    )  # new rows appear a moment later
    assert (user.find_widget("Values").text(), user.find_widget("Episodes").text()) == (
        "none, 9",
        "4",
    )
    assert run_experiment(user).rows() == saved.rows()
    table = user.workspace.results_view.settings_table.model()
    assert [table.index(row, 0).data() for row in (0, 3)] == ["none", "0 1 0"]

    monkeypatch.setattr(episode_metrics, "MAX_EPISODE_STEPS", 1)
    assert not run_experiment(user).is_complete
    assert "had not ended" in user.workspace.error_label.text()
    user.fill_field("Length in", "Steps")
    user.fill_field("Steps", "20")
    assert run_experiment(user).is_complete
    assert not user.workspace.error_label.text()


def test_groups_keep_their_colours_and_only_their_own_rates_are_offered(user):
    groups = [Group("A", 2, learning_rate=0.1), Group("B", 2, "teal", learning_rate=0.2)]
    user.window.open_object(sweep({}, Params(groups=groups), repeats=1, steps=20), None)
    lines = user.wait_until_idle().workspace.results_view.curves.chart.lines
    colors = theme.get_theme().series
    assert [line.color for line in lines] == [colors["red"], colors["teal"]]
    user.click_button("Vary another")
    assert user.workspace.form.variables[0].parameter_box.findData("learning_rate") == -1
    assert user.workspace.form.variables[0].parameter_box.findData("B.learning_rate") >= 0
    assert run_experiment(user).is_complete


@pytest.mark.parametrize("vary", [{"eta": "0:0.2:8"}, {"eta": "0:0.2:4", "gamma": "0,1"}])
def test_curves_differ_in_more_than_colour(user, vary):
    user.window.open_object(sweep(vary, repeats=1, steps=50))
    plot = user.wait_until_idle().workspace.results_view.curves
    assert len({line.symbol for line in plot.chart.lines} - {""}) == 8
    assert all(line.symbol in plot.legend.text() for line in plot.chart.lines)
    with_symbols = plot.view.grab().toImage()
    plot.show_chart(
        plot.chart._replace(lines=[line._replace(symbol="") for line in plot.chart.lines])
    )
    assert plot.view.grab().toImage() != with_symbols


def test_a_replaced_experiment_can_be_restored(user):
    first = run_experiment(user)
    user.fill_field("Values", "0.5")
    assert run_experiment(user) is not first
    user.click_button("Bring back the last experiment")
    assert user.workspace.results_view.snapshot.results is first
    # The form is built again, and Qt shows its new rows a moment later.
    user.qtbot.waitUntil(lambda: user.find_widget("Values").text() == "0.01, 0.05, 0.1, 0.25")


def test_a_sweep_that_is_slow_to_begin_says_that_it_is_compiling(user, monkeypatch):
    compiled = threading.Event()
    collect = RunScheduler.collect_results
    monkeypatch.setattr(
        RunScheduler, "collect_results", lambda *args: compiled.wait(10) and collect(*args)
    )
    user.workspace.run_action.trigger()
    user.qtbot.waitUntil(lambda: user.workspace.status.text().startswith("Compiling"))
    compiled.set()
    user.qtbot.waitUntil(lambda: user.workspace.status.text().endswith("done"), timeout=60_000)
