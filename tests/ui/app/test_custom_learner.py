"""Custom learners in the window."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

import smarts
from smarts.custom_learners import watchdog
from tests.support import stateful_learners as stateful
from tests.support.learners import (
    Q_LINE,
    SOURCE,
    Mine,
    create_learner_maze,
    create_learner_world,
    get_learned_state,
    inject_after_steps,
    write_learner_file,
)

SIMULATION_WORKSPACES = pytest.mark.parametrize("workspace", ["Mazes", "Critters"])
INFINITE_LOOP = "while True: pass"


def submit_path(user, path):
    (dialog,) = (dialog for dialog in user.window.findChildren(QFileDialog) if dialog.isVisible())
    dialog.setDirectory(str(path.parent))
    dialog.selectFile(path.name)
    dialog.accept()
    user.wait_until_idle()


def load_learner_file(user, workspace, path):
    user.choose_menu_item(workspace)
    user.choose_menu_item("Load a Python learner")
    submit_path(user, path)


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr(watchdog, "CALL_TIMEOUT_SECONDS", 0.05)


def test_the_starter_is_written_and_joins_the_other_critters(user, tmp_path):
    user.choose_menu_item("New Python learner")
    path = tmp_path / "first.py"
    submit_path(user, path)
    assert path.read_text("utf-8") == SOURCE
    user.click_button("Load it now")
    user.run_steps(5)
    assert [(group.name, group.count) for group in user.snapshot.groups] == [
        ("Critters", 10),
        ("Mine", 10),
    ]
    assert user.snapshot.steps == 5


@SIMULATION_WORKSPACES
def test_an_error_pauses_the_run_and_a_reload_continues_it(user, workspace, tmp_path):
    load_learner_file(
        user, workspace, write_learner_file(tmp_path, *inject_after_steps(30, "1 / 0"))
    )
    user.run_steps(100)
    assert "1 / 0" in user.message_box.text()
    stopped_at = user.snapshot.steps
    assert stopped_at in (30, 31)
    write_learner_file(tmp_path)
    user.click_button("Reload")
    user.click_button("Go on")
    user.run_steps(10)
    user.click_button("◂ Back")
    assert (user.snapshot.steps, user.message_box) == (stopped_at + 9, None)


def test_pause_and_quitting_interrupt_an_infinite_loop(user, tmp_path, short_timeout):
    load_learner_file(
        user, "Mazes", write_learner_file(tmp_path, *inject_after_steps(0, INFINITE_LOOP))
    )
    user.workspace.step_action.trigger()
    user.qtbot.waitUntil(lambda: "Pause stops it" in user.workspace.notice.text())
    user.click_button("Pause")
    assert INFINITE_LOOP in user.message_box.text()
    user.click_button("Close")
    user.click_button("Run")
    # The fixture's teardown asserts that the window can still shut down.
    user.qtbot.waitUntil(lambda: user.workspace.runner.is_stuck)


def test_reloading_interrupts_an_import_that_never_returns(user, tmp_path, short_timeout):
    user.window.learners.load_file(write_learner_file(tmp_path, "import smarts", INFINITE_LOOP))
    user.qtbot.waitUntil(lambda: user.workspace.runner.is_stuck)
    write_learner_file(tmp_path)
    user.choose_menu_item("Reload mine.py")
    assert (user.snapshot.groups[-1].name, user.message_box) == ("Mine", None)


def test_a_query_that_fails_only_in_a_snapshot_is_reported(user, tmp_path):
    failing = f"{Q_LINE} if not (inputs[5] and self.weights.any()) else None"
    user.window.open_object(
        create_learner_maze(smarts.load_learner(write_learner_file(tmp_path, Q_LINE, failing)))
    )
    user.wait_until_idle().click_button("Step")
    assert "returned None" in user.message_box.text()
    assert user.snapshot.steps == 1


@pytest.mark.parametrize("create_model", [create_learner_maze, create_learner_world])
def test_opening_asks_for_the_code_and_only_the_worker_runs_it(open_app, create_model, tmp_path):
    model = create_model(Mine)
    model.step(20)
    saved = tmp_path / "run.smarts"
    model.save(saved)
    user = open_app(str(saved)).wait_until_idle()
    assert "needs the learner “Mine”" in user.message_box.text()
    assert user.snapshot.steps == 20
    user.click_button("Choose its file…")
    thread_check = f"import threading; assert threading.get_ident() != {threading.get_ident()}"
    submit_path(user, write_learner_file(tmp_path, Q_LINE, f"{thread_check}; {Q_LINE}"))
    if create_model is create_learner_world:
        user.click_critter(2)
        user.click_button("Report card")
        user.click_button("What if")
    user.run_steps(5)
    model.step(5)
    assert (user.snapshot.steps, user.message_box) == (25, None)
    if create_model is create_learner_maze:
        assert (user.snapshot.q_table == model.q_table).all()
    else:
        critter = model.critters[2]
        snapshot = user.snapshot.critter_snapshots[2]
        assert snapshot.last_step.outputs == pytest.approx(critter.last_step.outputs)
        assert snapshot.weights == pytest.approx(critter.learner.weights)
        inspector = user.workspace.inspector
        answer = critter.what_if(*inspector.sensor_editor.situation)
        assert inspector.probability_bars.probabilities == pytest.approx(answer.probabilities)


def test_groups_offers_a_learner_only_once_there_is_one(user):
    user.choose_menu_item("Groups")
    with pytest.raises(AssertionError):
        user.find_widget("Learner")
    user.click_button("Cancel")
    user.window.open_object(create_learner_world(Mine))
    user.wait_until_idle().choose_menu_item("Groups")
    user.click_button("Add group")
    user.qtbot.wait(10)
    user.fill_field("Learner", "Mine")
    user.click_button("OK")
    assert [group.learner for group in user.snapshot.groups] == [None, Mine, Mine]


def test_an_experiment_varies_the_learner_and_cancel_interrupts_its_loop(
    user, tmp_path, short_timeout
):
    load_learner_file(
        user, "Experiments", write_learner_file(tmp_path, *inject_after_steps(50, INFINITE_LOOP))
    )
    user.qtbot.waitUntil(lambda: "Loaded" in user.workspace.status.text())
    user.fill_field("Parameter", "Mine: Learner")
    user.fill_field("Repeats", "1")
    user.fill_field("Steps", "20")
    user.click_button("Run experiment")
    user.wait_until_idle()
    rows = user.workspace.content.rows()
    assert {row["Mine.learner"] for row in rows} == {None, "Mine"}
    user.fill_field("Steps", "60")
    user.workspace.run_action.trigger()
    user.qtbot.wait(300)
    user.click_button("Cancel")
    assert INFINITE_LOOP in user.workspace.error_label.text()


SCRIPT = """
from PySide6.QtCore import QTimer
from smarts.ui.app.launch import start_qt
app = start_qt()
maze = smarts.Maze("cliff-walk", learner=Mine)

def step_or_exit():
    (window,) = (widget for widget in app.topLevelWidgets() if hasattr(widget, "pages"))
    if window.page.NOUN == "maze" and window.page.runner.is_idle:
        app.exit() if maze.steps else window.page.step_once()

timer = QTimer(interval=20)
timer.timeout.connect(step_or_exit)
timer.start()
smarts.show(maze)
print(maze.steps, maze.learner.weights.any())
"""


def test_show_steps_the_same_object_and_returns_to_the_script(tmp_path):
    path = tmp_path / "script.py"
    path.write_text(SOURCE + SCRIPT, "utf-8")
    directories = {"SMARTS_DATA": tmp_path, "XDG_CONFIG_HOME": tmp_path, "PYTHONPATH": Path.cwd()}
    env = os.environ | {name: str(directory) for name, directory in directories.items()}
    result = subprocess.run([sys.executable, path], env=env, capture_output=True, timeout=120)
    assert (result.returncode, result.stdout.split()) == (0, [b"1", b"True"])


def test_a_renamed_class_replaces_the_old_one(user, tmp_path):
    user.window.learners.load_file(write_learner_file(tmp_path))
    user.wait_until_idle().run_steps(5)
    write_learner_file(tmp_path, "class Mine", "class Clever")
    user.choose_menu_item("Reload mine.py")
    user.click_button("Go on")
    class_names = [group.learner and group.learner.__name__ for group in user.snapshot.groups]
    assert (class_names, user.snapshot.steps) == ([None, "Clever"], 5)
    user.window.learners.load_file(write_learner_file(tmp_path, name="other.py"))
    assert len(user.wait_until_idle().snapshot.groups) == 3


@pytest.mark.parametrize(
    ("answer", "expected_steps"), [("Continue anyway", 25), ("Start again", 5)]
)
def test_a_partial_state_continues_only_on_request(open_app, answer, expected_steps, tmp_path):
    maze = create_learner_maze(stateful.Opaque)
    maze.step(20)
    path = tmp_path / "run.smarts"
    maze.write_file(path)
    user = open_app(str(path)).wait_until_idle()
    user.click_button("Choose its file…")
    submit_path(user, Path(stateful.__file__))
    assert "Cannot restore: Opaque.network" in user.message_box.text()
    user.click_button("Cancel")
    assert user.workspace.session.model.learner is None
    user.choose_menu_item("Reload stateful_learners.py")
    user.click_button(answer)
    user.run_steps(5)
    assert (user.snapshot.steps, user.message_box) == (expected_steps, None)


@pytest.mark.parametrize("create_model", [create_learner_maze, create_learner_world])
def test_a_custom_state_survives_opening_reloading_and_rewinding(open_app, create_model, tmp_path):
    model = create_model(stateful.Stateful)
    model.step(20)
    path = tmp_path / "run.smarts"
    model.save(path)
    user = open_app(str(path)).wait_until_idle()
    user.click_button("Choose its file…")
    submit_path(user, Path(stateful.__file__))
    user.run_steps(5)
    user.choose_menu_item("Reload stateful_learners.py")
    user.click_button("Go on")
    user.run_steps(5)
    user.click_button("◂ Back")
    model.step(9)
    assert user.message_box is None
    assert get_learned_state(user.workspace.session.model) == get_learned_state(model)
