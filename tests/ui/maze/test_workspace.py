import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor, QImage, QTextDocumentFragment
from PySide6.QtWidgets import QApplication

from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.layout import Tile
from smarts.tasks.maze.maze import Maze
from smarts.ui.maze.color_scale import ZERO, build_palette
from smarts.ui.widgets import theme
from smarts.ui.widgets.number_format import format_cell_value
from tests.support.maze_ui import open_maze_workspace, paste_text, read_q_table
from tests.support.ui_helpers import choose_file_from_menu


@pytest.fixture
def user(open_app):
    return open_maze_workspace(open_app)


def get_cell_color(user, *cell):
    view = user.workspace.view
    return view.grab().toImage().pixelColor(view.to_pixel(*cell).toPoint())


def test_stepping_training_and_rewinding_match_a_reference_run(user):
    reference = Maze(seed=1)
    user.click_button("Step")
    user.click_button("One episode")
    reference.run_episodes(1)
    assert (user.wait_until_idle().snapshot.steps, user.snapshot.episodes) == (reference.steps, 1)

    user.click_button("Train until done")
    reference.train()
    assert np.array_equal(user.wait_until_idle().snapshot.q_table, reference.state.weights)
    assert (
        user.workspace.update_panel.status_label.text()
        == "Optimal ✓  Greedy path: 41 moves. Shortest: 41 moves."
    )
    user.click_button("Train until done")
    assert user.wait_until_idle().snapshot.steps == reference.steps
    assert "already" in user.workspace.notice.text()

    user.press_keys("B")
    earlier = Maze(seed=1)
    earlier.step(reference.steps - 1)
    assert user.snapshot.position == earlier.position
    assert np.array_equal(user.snapshot.q_table, earlier.state.weights)


def test_forced_actions_give_the_expected_values_in_every_layer(user):
    paste_text(user, "S.$")
    user.press_keys("D")
    user.press_keys("Up")
    assert user.snapshot.steps == 0
    assert "wall" in user.workspace.notice.text()
    for _ in range(3):  # to the goal, which earns 0.3 × 1, and then the first move again
        user.press_keys("Right")
    update_text = QTextDocumentFragment.fromHtml(
        user.workspace.update_panel.update_label.text()
    ).toPlainText()
    assert "= 0 + 0.8 × 0.3" in update_text
    assert "= 0.3 × (0.24 − 0)" in update_text
    assert "now 0.072" in update_text
    assert read_q_table(user) == [
        ["(0, 0)", "", "0.072", "", "", "2"],
        ["(0, 1)", "", "0.3", "", "0", "1"],
    ]
    east = get_cell_color(user, 0.3, 1.4)
    west = get_cell_color(user, -0.3, 0.6)
    assert (
        east.rgb() == build_palette(theme.get_theme())[ZERO + 30]
    )  # 0.3, on a linear scale from 0 to 1
    assert west == QColor(theme.get_theme().ground)
    point = user.workspace.view.to_pixel(0, 1)
    assert "east: 0.3 (optimal 1)" in user.workspace.view.get_tooltip_text(point.x(), point.y())

    user.click_button("Optimal")
    assert read_q_table(user)[1][1:5] == ["", "1", "", "0.64"]
    user.click_button("Difference")
    assert read_q_table(user)[1][1:5] == ["", "−0.7", "", "−0.64"]
    assert get_cell_color(user, 0.3, 1.4).blue() > get_cell_color(user, 0.3, 1.4).green() + 40


def test_a_clicked_cell_stays_selected_until_it_is_clicked_again(user):
    def list_selected_cells():
        return [
            index.data() for index in user.find_widget("Q table").selectionModel().selectedRows()
        ]

    user.click_cell(9, 8)
    user.click_button("Step")
    assert list_selected_cells() == ["(9, 8)"]
    user.click_cell(9, 8)
    assert list_selected_cells() == ["(1, 1)"]


def test_painting_during_a_run_updates_the_solution_and_persists(user, tmp_path):
    paste_text(user, "S...$\n.....")
    user.click_button("Edit")
    user.click_button("Run")
    user.click_cell(0, 2)
    user.qtbot.waitUntil(lambda: user.snapshot.solution.shortest_length == 6)
    user.click_button("Pause")
    user.click_cell(1, 2)
    user.click_button("Train until done")
    assert "No goal can be reached" in user.wait_until_idle().workspace.notice.text()
    choose_file_from_menu(user, "Save maze as text", tmp_path / "shut.txt")
    assert user.message_box
    assert not (tmp_path / "shut.txt").exists()
    user.click_button("OK")

    user.press_keys("B")
    user.click_button("Cliff")
    user.click_cell(1, 4)
    user.click_button("Start")
    user.click_cell(1, 0)
    user.click_button("Restart")
    assert user.snapshot.plan.to_compact_text() == "..#.$\nS...C\n"
    user.choose_menu_item("Cliff walk")
    user.click_button("Bring back the last run")
    assert user.snapshot.steps  # the run before Restart, whose maze has the same walls
    assert user.snapshot.plan.tiles[0, 2] == Tile.WALL


def test_a_bad_paste_is_explained_and_a_copy_reads_back(user):
    before = user.snapshot.plan.to_compact_text()
    paste_text(user, "S..\n.$")
    assert "Line 2 has 2 cells" in user.message_box.text()
    user.click_button("OK")
    user.press_keys("Ctrl+Shift+C")
    copied = QApplication.clipboard().text()
    user.choose_menu_item("Cliff walk")
    assert user.snapshot.solution.shortest_length == 13
    paste_text(user, copied)
    assert user.snapshot.plan.to_compact_text() == before


def test_saving_exporting_and_opening(user, tmp_path):
    user.set_params(discount_rate=0.9)
    user.run_steps(20_000)
    reference = Maze(seed=1, discount_rate=0.9)
    reference.step(20_000)
    choose_file_from_menu(user, "Save as", tmp_path / "run.smarts")
    choose_file_from_menu(user, "Save as scenario", tmp_path / "task.toml")
    choose_file_from_menu(user, "Q table as CSV", tmp_path / "q.csv")
    start = next(csv.DictReader((tmp_path / "q.csv").read_text("utf-8-sig").splitlines()))
    assert float(start["optimal_east"]) == pytest.approx(0.9**40)
    choose_file_from_menu(user, "Maze as PNG or SVG", tmp_path / "maze.png")
    image = QImage(str(tmp_path / "maze.png"))
    view = user.workspace.view
    goal = view.to_pixel(*np.argwhere(reference.plan.tiles == Tile.GOAL)[0] - 0.35)
    goal *= image.width() / view.width()
    assert image.pixelColor(goal.toPoint()) == QColor(theme.get_theme().goal)

    choose_file_from_menu(user, "Open", tmp_path / "task.toml")
    assert (user.snapshot.steps, user.snapshot.seed, user.snapshot.params) == (
        0,
        1,
        reference.params,
    )
    user.press_keys("Ctrl+1")
    choose_file_from_menu(user, "Open", tmp_path / "run.smarts")
    assert np.array_equal(user.wait_until_idle().snapshot.q_table, reference.state.weights)


def test_a_labyrinth_with_more_cells_than_pixels_can_be_seen_and_learned(user):
    user.choose_menu_item("Labyrinth")
    user.fill_field("Width", "999")
    user.fill_field("Height", "99")
    user.click_button("OK")
    assert user.snapshot.plan.tiles.shape == (99, 999)
    assert user.workspace.view.scale < 1
    user.qtbot.waitUntil(lambda: not user.snapshot.solution.is_placeholder, timeout=60_000)
    assert (
        user.snapshot.solution.optimum.q_values[user.snapshot.plan.get_cell_index((1, 1))].max()
        > 1e-300
    )
    assert get_cell_color(user, 50, 500) == QColor(theme.get_theme().ground)

    user.workspace.view.zoom_by(1000, user.workspace.view.to_pixel(0, 0) + QPointF(0.1, 0.1))
    user.workspace.view.show_cell((0, 0))
    assert get_cell_color(user, 0, 0) == QColor(theme.get_theme().wall)


def test_numbers_in_cells_keep_two_digits():
    values = 1.33e-4, -0.0734, 0, -113.2, 25_000
    assert list(map(format_cell_value, values)) == ["1.3e−4", "−0.0734", "0", "−113.2", "2.5e4"]


def test_a_built_in_maze_is_named_and_unused_parameters_are_greyed_out(user):
    assert user.workspace.title.text() == "Obstacle course"
    paste_text(user, "S..$")
    assert user.wait_until_idle().workspace.title.text() == ""

    user.click_button("Change params")
    fields = [
        user.find_widget(name) for name in ("Exploitation rate E", "Exploration ε", "Half age H")
    ]
    user.fill_field("Choosing", "Coin flip, fixed ε")
    assert [field.isEnabled() for field in fields] == [False, True, False]
    user.fill_field("Exploration ε", "0.5")
    user.fill_field("Choosing", "Age-dependent")
    user.click_button("Restore defaults")
    assert [field.isEnabled() for field in fields] == [False, False, False]
    assert fields[1].text() == "0.1"


def test_a_discount_that_is_too_low_is_named_before_any_training(user):
    user.window.open_object(Maze(labyrinth(41, 41, 0), seed=0, step_reward=-1))
    assert "γ = 0.8 is too low: try γ = 0.99" in user.wait_until_idle().workspace.notice.text()
    user.click_button("Train until done")
    assert user.wait_until_idle().snapshot.steps == 0
    assert "Optimal" not in user.workspace.update_panel.status_label.text()


def test_the_agent_differs_from_a_cliff_in_lightness(user):
    user.choose_menu_item("Cliff walk")
    row, column = user.snapshot.position
    ring = get_cell_color(user, row, column + 7 / user.workspace.view.scale)
    agent = get_cell_color(user, row, column).lightness(), ring.lightness()
    assert agent == (0, 255)
    assert 60 < get_cell_color(user, row + 0.4, column + 1.4).lightness() < 200


def test_the_path_animation_does_nothing_before_the_first_maze_is_ready(user):
    animation = user.window.show_page("Mazes").path_animation
    animation.action.trigger()
    assert not animation.findChild(QTimer).isActive()
    user.wait_until_idle()
