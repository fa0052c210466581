"""A workspace that implements only the required hooks gets every shared feature."""

from typing import NamedTuple

import pytest
from PySide6.QtWidgets import QTableWidget

from smarts import Maze, MazeParams
from smarts.ui.app import window
from smarts.ui.plots.plot_row import PlotRow
from smarts.ui.session.tab import WorkspaceSpec
from smarts.ui.session.workspace import Workspace
from smarts.ui.widgets.forms import FormSection
from smarts.ui.widgets.zoom import ZoomView
from tests.support.ui_helpers import choose_file_from_menu

CHART_NAMES = ("first", "second", "third")
HOMEWORK = 'maze = "S..$"\n[lesson]\ntitle = "T"\n[[questions]]\nask = "?"\n'


class MinimalSnapshot(NamedTuple):
    steps: int
    seed: int
    params: MazeParams
    note: str
    map_contents: frozenset[str] = frozenset()


class BlankView(ZoomView):
    def draw_content(self, painter):
        pass


class MinimalWorkspace(Workspace[Maze]):
    NOUN = "task"
    SECTIONS = ((FormSection("Learning", ("learning_rate",)),),)

    def __init__(self):
        super().__init__(BlankView())
        self.plots = PlotRow(dict.fromkeys(CHART_NAMES), {name: name for name in CHART_NAMES}, "")

    @classmethod
    def create_initial_model(cls):
        return Maze(seed=1)

    def take_snapshot(self, model):
        return MinimalSnapshot(model.steps, model.seed, model.params, model.note)

    def show_snapshot(self, snapshot, timeline_status):
        self.show_status("minimal")


@pytest.fixture
def user(open_app, monkeypatch):
    minimal = WorkspaceSpec((Maze.KIND,), "Minimal", MinimalWorkspace)
    experiments = [spec for spec in window.WORKSPACES if "experiment" in spec.kinds]
    monkeypatch.setattr(window, "WORKSPACES", (minimal, *experiments))
    return open_app()


def test_it_steps_runs_rewinds_changes_params_and_saves(user, tmp_path):
    user.click_button("Step")
    user.run_steps(20)
    user.click_button("◂ Back")
    assert user.workspace.status.text() == "Step 20 of 21  ·  minimal"
    user.set_params(learning_rate=0.25)
    path = tmp_path / "run.smarts"
    choose_file_from_menu(user, "Save", path)
    saved = Maze.load(path)
    assert (saved.steps, saved.params.learning_rate) == (20, 0.25)
    user.choose_menu_item("New seed")
    choose_file_from_menu(user, "Open", path)
    assert (user.snapshot.steps, user.snapshot.seed) == (20, 1)


def test_it_has_homework_and_metrics(user, tmp_path):
    path = tmp_path / "homework.toml"
    path.write_text(HOMEWORK)
    choose_file_from_menu(user, "Open", path)
    user.enter_text("Your name", "Al")
    assert user.find_widget("Question").isVisible()
    user.run_steps(10)
    user.choose_menu_item("Measures")
    assert user.find_widget("Table of measures", QTableWidget).rowCount() > 0


def test_it_has_presentation_mode_and_no_editing_tools(user):
    user.press_keys("F11")
    user.click_button("Step")
    user.press_keys("Esc")
    assert user.snapshot.steps == 1
    user.press_keys("E")
    assert not user.workspace.tools.isVisible()
    with pytest.raises(AssertionError):
        user.find_widget("Edit")


def test_it_is_a_source_for_experiments(user):
    user.choose_menu_item("Experiments")
    assert user.find_widget("Start from").currentText() == "The current task"
    user.qtbot.waitUntil(lambda: user.workspace.form.scenario is not None)
    assert user.workspace.form.scenario.KIND == Maze.KIND


def test_an_unregistered_kind_is_named_in_the_error(user):
    with pytest.raises(LookupError, match="'world'"):
        user.window.find_workspace("world")
