"""Planning, the other learners, and the editor's tools for gridworlds, in the window."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest

from smarts import Maze
from smarts.tasks.maze import solver
from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.scenario import BUILT_IN
from smarts.ui.maze.color_scale import ZERO, ColorScale
from tests.support.maze_ui import open_maze_workspace, paste_text, read_q_table
from tests.support.ui_helpers import choose_file_from_menu


@pytest.fixture
def user(open_app):
    return open_maze_workspace(open_app)


def get_plain_text(label):
    return QTextDocumentFragment.fromHtml(label.text()).toPlainText()


def drag_over_cells(user, *cells):
    view = user.workspace.view
    left = Qt.MouseButton.LeftButton
    points = [view.to_pixel(*cell).toPoint() for cell in cells]
    QTest.mousePress(view, left, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(view, point)
    QTest.mouseRelease(view, left, pos=points[-1])
    user.wait_until_idle()


def open_maze(user, maze):
    user.window.open_object(maze)
    user.wait_until_idle().wait_until_idle()


def test_every_built_in_maze_has_its_title_and_draws_in_every_view(user):
    for name, title in BUILT_IN.items():
        if name != "labyrinth":
            user.choose_menu_item(title, within="Maze")
            user.click_button("Step")
            assert user.workspace.title.text() == title
            images = [user.workspace.view.grab().toImage()]
            for command in ("Optimal", "Show V", "Learned", "Show V"):
                user.click_button(command)
                images.append(user.workspace.view.grab().toImage())
            assert images[0] == images[-1] != images[1] != images[2]


def test_value_iteration_steps_goes_back_and_leaves_the_run_alone(user):
    user.choose_menu_item("Book grid")
    user.click_button("Step")
    user.choose_menu_item("Value iteration", within="Maze")
    for _ in range(3):
        user.click_button("Step")
    user.click_cell(0, 2)
    backup = get_plain_text(user.workspace.update_panel.backup_label)
    assert (
        "east: 0.8 × (0 + 0.9 × 1) + 0.1 × (0 + 0.9 × 0.72) + 0.1 × (0 + 0.9 × 0) = 0.785" in backup
    )
    assert "V(0, 2) = max(0.608, 0.785, 0.09, 0.0648) = 0.785" in backup
    assert [row[5] for row in read_q_table(user)[:4]] == ["0", "0.518", "0.785", "1"]
    user.press_keys("B")
    assert [row[5] for row in read_q_table(user)[:4]] == ["0", "0", "0.72", "1"]
    assert user.workspace.status.text().startswith("Iteration 2 of 3")
    user.run_steps(1000)
    assert "Settled" in user.workspace.update_panel.status_label.text()
    assert [row[5] for row in read_q_table(user)[:4]] == ["0.645", "0.744", "0.848", "1"]
    user.click_button("Back to learning")
    assert (user.snapshot.steps, user.snapshot.planner) == (1, None)


def test_the_random_policy_takes_a_mean_and_starts_again_when_the_rules_change(user):
    user.choose_menu_item("Corners")
    user.choose_menu_item("Random policy")
    user.click_button("Step")
    user.click_button("Step")
    user.click_cell(0, 1)
    assert "= (−2 + (−2) + (−2) + (−1)) / 4 = −1.75" in get_plain_text(
        user.workspace.update_panel.backup_label
    )
    user.set_params(step_reward="-2")
    assert user.wait_until_idle().snapshot.planner.steps == 0


def test_planning_for_infinite_values_is_refused(user):
    maze = Maze.from_text("S.$", step_reward=-1, discount_rate=1)
    maze.paint([(0, 1)], 1)
    open_maze(user, maze)
    user.choose_menu_item("Value iteration", within="Maze")
    assert "infinite" in user.wait_until_idle().message_box.text()
    assert user.snapshot.planner is None


@pytest.mark.parametrize(
    ("settings", "move_count", "expected_text"),
    [
        ({"update": "double-q"}, 1, "which picks it"),
        ({"update": "monte-carlo"}, 1, "It has noted 1 of this episode's steps."),
        ({"update": "monte-carlo"}, 2, "now 0.3. Each earlier step's target is"),
        ({"update": "expected-sarsa"}, 1, "Σ P(a′) Q(s′, a′)"),
        ({"planning_steps": 7}, 2, "then 7 imagined updates"),
        ({"initial_value": 2}, 1, "= 0.3 × (1.6 − 2)"),
        ({"episode_limit": 1}, 1, "The limit cuts it off."),
    ],
)
def test_the_update_text_describes_the_selected_algorithm(
    user, settings, move_count, expected_text
):
    open_maze(user, Maze.from_text("S.$", seed=1, **settings))
    user.press_keys("D")
    for _ in range(move_count):
        user.press_keys("Right")
    assert expected_text in get_plain_text(user.workspace.update_panel.update_label)


def test_the_path_animation_follows_the_greedy_path_and_changes_nothing(user):
    paste_text(user, "S..$")
    user.click_button("Train until done")
    steps = user.wait_until_idle().snapshot.steps
    animated_cells = []

    def has_arrived():
        animated_cells.append(user.workspace.view.animated_cell)
        return animated_cells[-1] == (0, 3)

    user.qtbot.waitUntil(has_arrived)
    visited_cells = [cell for cell in animated_cells if cell]
    assert visited_cells == sorted(visited_cells)
    assert user.snapshot.steps == steps
    user.click_button("Step")
    assert user.workspace.view.animated_cell is None


def test_the_tools_paint_a_gridworld_that_a_scenario_keeps(user, tmp_path):
    paste_text(user, "S...\n....\n...$")
    user.press_keys("E")
    for tool, reward_text, cells in [
        ("Reward", "-2", [(1, 0)]),
        ("Exit", "1/2", [(2, 0)]),
        ("Jump", "3", [(0, 1), (1, 2)]),
        ("Thin wall", None, [(2, 2), (2, 3)]),
        ("Wind", None, [(1, 3)]),
    ]:
        user.click_button(tool)
        if reward_text:
            user.workspace.brush.reward_editor.widget.setText(reward_text)
        drag_over_cells(user, *cells)
    choose_file_from_menu(user, "Save as scenario", tmp_path / "mine.toml")
    transitions = Maze.load(tmp_path / "mine.toml").solver.transitions
    east = 1
    south = 2
    assert (transitions.reward[0, south], transitions.next_cell[0, south]) == (-2, 4)
    assert (transitions.reward[4, south], transitions.terminated[4, south]) == (0.5, True)
    assert (transitions.reward[0, east], transitions.next_cell[0, east]) == (3, 6)
    assert transitions.next_cell[10, east] == 10
    assert transitions.next_cell[7, south] == 7  # the wind holds it


def test_a_scheduled_change_comes_again_after_a_restart(user):
    paste_text(user, "S..\n..$")
    user.run_steps(5)
    user.choose_menu_item("Schedule a change here")
    user.click_button("Wall")
    drag_over_cells(user, (0, 2))
    user.click_button("Restart")
    assert (user.snapshot.plan.tiles[0, 2], user.snapshot.next_layout_change[0]) == (0, 5)
    user.run_steps(5)
    assert (user.snapshot.plan.tiles[0, 2], user.snapshot.next_layout_change) == (1, None)


def test_advanced_settings_are_hidden_until_requested_or_changed(user):
    user.click_button("Change params")
    editors = user.workspace.dialog.editors
    assert not editors["wind"].widget.isVisible()
    user.click_button("More settings")
    editors["bump_reward"].widget.setText("-2/3")
    user.click_button("OK")
    assert user.snapshot.params.bump_reward == -2 / 3
    user.click_button("Change params")
    editors = user.workspace.dialog.editors
    assert editors["wind"].widget.isVisible()
    editors["bump_reward"].widget.clear()
    user.click_button("OK")
    assert user.snapshot.params.bump_reward is None


def test_a_large_maze_runs_before_its_true_values_arrive(user, monkeypatch):
    solver_gate = threading.Event()
    solve = solver.solve_maze
    monkeypatch.setattr(solver, "solve_maze", lambda *args: solver_gate.wait(60) and solve(*args))
    try:
        open_maze(user, Maze(labyrinth(251, 251), seed=1, slip=0.1))
        user.click_button("Step")
        assert (user.snapshot.steps, user.snapshot.solution.is_placeholder) == (1, True)
        assert "Working out" in user.workspace.update_panel.status_label.text()
    finally:
        solver_gate.set()
    user.qtbot.waitUntil(
        lambda: "Shortest" in user.workspace.update_panel.status_label.text(), timeout=60_000
    )


def test_the_colour_scale_is_chosen_from_the_values():
    narrow_values = np.linspace(0.54, 1, 5)
    wide_values = 0.8 ** np.arange(41.0)
    assert (
        ColorScale.from_values(narrow_values).to_palette_indices(narrow_values) - ZERO
    ).tolist() == [
        1,
        25,
        50,
        75,
        100,
    ]
    assert (
        len(set(ColorScale.from_values(wide_values).to_palette_indices(wide_values).tolist())) == 41
    )


def test_restart_back_and_export_act_on_what_is_shown_while_planning(user, tmp_path):
    user.choose_menu_item("Book grid")
    user.click_button("Step")
    user.choose_menu_item("Value iteration", within="Maze")
    user.click_button("Step")
    choose_file_from_menu(user, "Q table as CSV", tmp_path / "v.csv")
    assert "0,3,1.0,1.0,1.0,1.0,1.0" in (tmp_path / "v.csv").read_text("utf-8").splitlines()
    user.click_button("Restart")
    assert (user.snapshot.planner.steps, user.snapshot.steps) == (0, 1)
    user.press_keys("E")
    drag_over_cells(user, (0, 0))
    assert user.snapshot.plan.tiles[0, 0] == 1
    for _ in range(2):
        user.press_keys("B")
        assert (user.wait_until_idle().snapshot.plan.tiles[0, 0], user.snapshot.steps) == (0, 1)


def test_painting_survives_a_scheduled_change_which_can_be_cancelled(user):
    user.choose_menu_item("Shortcut")
    user.press_keys("E")
    drag_over_cells(user, (1, 1))
    user.run_steps(3000)
    assert (user.snapshot.plan.tiles[1, 1], user.snapshot.plan.tiles[3, 8]) == (1, 0)
    user.click_button("Restart")
    user.choose_menu_item("Cancel scheduled changes")
    user.run_steps(3000)
    assert (user.snapshot.plan.tiles[1, 1], user.snapshot.plan.tiles[3, 8]) == (1, 1)
