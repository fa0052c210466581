"""Taking lessons in the window."""

import re
from pathlib import Path

import pytest
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import QAbstractButton

from smarts.lessons.lesson import Lesson, get_bundled_lesson_paths
from smarts.tasks.critters.scenario import WorldScenario
from smarts.tasks.maze.scenario import MazeScenario
from smarts.ui.critters import charts as critter_charts
from smarts.ui.lessons.text import render_markup
from smarts.ui.maze import charts as maze_charts
from smarts.ui.maze.update_text import format_last_update
from smarts.ui.session.backups import list_backups
from tests.support.ui_helpers import choose_file_from_menu

PATHS = get_bundled_lesson_paths()
MENU_TITLES = [f"{number}. {title}" for number, title in enumerate(PATHS, 1)]
CUSTOM_LESSON = '[lesson]\ntitle = "<i>T</i>"\npredict = "a <b>P"\nwatch = "W"\nexplain = "E"\n'


@pytest.fixture
def user(open_app):
    """A driver with no fixed seed, since each lesson sets one."""
    return open_app()


def wait_for_all_pages(user):
    """Wait for every page: one workspace loads a lesson, and another may then start it."""
    pages = user.window.pages
    user.qtbot.waitUntil(
        lambda: all(page.runner.is_idle for page in pages.values()), timeout=60_000
    )


def start_lesson(user, number):
    user.choose_menu_item(MENU_TITLES[number - 1])
    wait_for_all_pages(user)
    return user.workspace.lesson_panel


def open_custom_lesson(user, directory, text):
    path = directory / "own.toml"
    path.write_text(text, encoding="utf-8")
    choose_file_from_menu(user, "Open a lesson", path)
    return user.workspace.lesson_panel


def get_panel_text(panel):
    return re.sub("<[^>]+>", "", panel.text.text())


def test_lessons_are_offered_on_the_first_launch_only(open_app):
    first = open_app()
    first.click_button("Start the first lesson")
    assert first.workspace.lesson_panel.title.text() == "One update, step by step"
    assert not first.window.lessons.isVisible()
    assert not open_app().window.lessons.isVisible()


def test_next_lesson_visits_every_lesson_and_the_buttons_they_name_exist(user):
    user.click_button("Edit")
    start_lesson(user, 1)
    assert not user.workspace.tools.isVisible()
    for number, path in enumerate(PATHS.values(), 1):
        lesson = Lesson.load(path)
        workspace = user.workspace
        panel = user.workspace.lesson_panel
        assert (user.message_box, panel.title.text()) == (None, lesson.title)
        assert (user.snapshot.seed, user.snapshot.params) == (
            lesson.scenario.seed,
            lesson.scenario.params,
        )
        assert user.find_widget("Steps").text() == str(lesson.steps)
        assert workspace.plots.chart_names[: len(lesson.plots)] == list(lesson.plots)
        user.click_button(lesson.choices[0])
        user.click_button("Next")
        for name in re.findall(r"[Pp]ress \*\*(.+?)\*\*", " ".join(lesson.watch.split())):
            if name != "OK":
                assert user.find_widget(name, QAbstractButton).isEnabled()
        if lesson.drive or not lesson.run:
            user.click_button("↑ Move" if lesson.drive else "Step")
        else:
            user.run_steps(1000)
        user.click_button("Next")
        user.click_button("Finish" if number == len(PATHS) else "Next lesson")
        wait_for_all_pages(user)
    assert not panel.isVisible()
    assert not user.window.critters.selection.manual_control_bar.toggle.isChecked()


def test_the_prediction_is_required_first_and_answered_last(user):
    panel = start_lesson(user, 1)
    assert not user.find_widget("Next", QAbstractButton).isEnabled()
    lesson = panel.lesson
    correct = lesson.choices[lesson.answer - 1]
    wrong = lesson.choices[lesson.answer - 2]
    for choice, expected_text in (
        (wrong, f"You predicted: {wrong}. The answer"),
        (correct, "Right"),
    ):
        start_lesson(user, 1)
        user.click_button(correct)
        user.click_button(choice)
        user.click_button("Next")
        assert correct not in get_panel_text(panel)
        user.click_button("Previous")
        assert user.find_widget(choice).isChecked()
        assert not any(user.find_widget(option).isEnabled() for option in lesson.choices)
        user.click_button("Next")
        user.click_button("Next")
        assert get_panel_text(panel).startswith(expected_text)
    user.click_button("Close the lesson")
    assert user.workspace.statistics.critter_table.isVisible()
    assert not panel.isVisible()


def paint_wall(user):
    user.click_button("Edit")
    user.click_button("Wall")
    user.click_cell(0, 1)


def run_after_closing(user):
    user.click_button("Close the lesson")
    user.run_steps(1000)


USER_CHANGES = {
    "an edit": (1, lambda user: user.choose_menu_item("Wipe its brain")),
    "a long drive": (1, lambda user: (user.click_button("↑ Move"), user.click_button("Step"))),
    "a maze": (2, paint_wall),
    "parameters": (
        3,
        lambda user: (user.set_params(eating_reward=70), user.click_button("Restart")),
    ),
    "a run": (3, run_after_closing),
}


def test_user_changes_can_be_restored_after_starting_another_lesson(user):
    for name, (number, make_change) in USER_CHANGES.items():
        start_lesson(user, number)
        make_change(user)
        if name == "parameters":
            user.click_button("Bring back the last run")
        before = user.snapshot.params, user.snapshot.steps, user.snapshot.changes
        panel = start_lesson(user, number)
        assert (user.snapshot.steps, user.snapshot.changes) == (0, ()), name
        user.click_button("Bring back the last run")
        assert (user.snapshot.params, user.snapshot.steps, user.snapshot.changes) == before
        assert panel.isVisible() == (name != "a run")  # that case closed its lesson


def test_a_lesson_may_name_any_plot_and_no_other():
    assert (list(critter_charts.CHART_BUILDERS), list(maze_charts.CHARTS)) == (
        list(WorldScenario.PLOTS),
        list(MazeScenario.PLOTS),
    )


def test_a_copy_can_be_saved_edited_and_opened(user, tmp_path):
    copy = tmp_path / "mine.toml"
    choose_file_from_menu(user, "Learners against non-learners", copy)
    assert copy.read_bytes() == Path(PATHS["Learners against non-learners"]).read_bytes()
    assert f"Saved {copy}" in user.message_box.text()
    user.message_box.accept()
    text = copy.read_text(encoding="utf-8").replace("Learners against non-learners", "Week 3")
    panel = open_custom_lesson(user, tmp_path, "plants = 7\n" + text)
    assert (panel.title.text(), user.snapshot.params.plants) == ("Week 3", 7)


def test_an_open_question_needs_no_choice_and_html_is_escaped(user, tmp_path):
    panel = open_custom_lesson(user, tmp_path, CUSTOM_LESSON)
    assert get_panel_text(panel) == "a &lt;b&gt;P"
    assert panel.title.textFormat().name == "PlainText"
    for name in ("Next", "Next", "Finish"):
        user.click_button(name)
    assert not panel.isVisible()


def test_an_unknown_plot_changes_nothing(user, tmp_path):
    seed = user.snapshot.seed
    panel = open_custom_lesson(
        user, tmp_path, "seed = 9876543210\n" + CUSTOM_LESSON + 'plots = ["meal"]'
    )
    assert "Did you mean meals?" in user.message_box.text()
    user.message_box.accept()
    assert (user.snapshot.seed, panel.isVisible()) == (seed, False)


def test_markup_has_paragraphs_and_bold_and_nothing_else():
    markup = re.sub(" style='.*?'", "", render_markup("**a\nb** <img src=x>\n \n2 * 3 & **c"))
    assert markup == "<p><b>a<br>b</b> &lt;img src=x&gt;</p><p>2 * 3 &amp; **c</p>"


def test_a_numbered_list_keeps_its_numbers_and_its_lines():
    page = QTextDocument()
    page.setHtml(render_markup("Do\nthis:\n1. One\n   more\n7) **Two**\nDone. 3. No"))
    lines = [line.strip() for line in page.toPlainText().splitlines() if line.strip()]
    assert lines == ["Do", "this:", "1.", "One", "more", "7)", "Two", "Done. 3. No"]


def test_a_lesson_can_disable_running_and_the_diagnosis(user, tmp_path):
    for scenario, keys in ("", ["R", "F5", "Space", "Shift+R"]), ('maze = "S.$"\n', ["O", "T"]):
        open_custom_lesson(
            user, tmp_path, f"{scenario}{CUSTOM_LESSON}run = false\ndiagnosis = false"
        )
        wait_for_all_pages(user)
        for key in keys:
            user.press_keys(key)
            assert (user.workspace.runner.is_running, user.snapshot.steps) == (False, 0)
        user.click_button("Step")
        assert (user.snapshot.steps, user.find_widget("Run").isEnabled()) == (1, False)
        assert "a step at a time" in user.find_widget("Run").toolTip()
        user.workspace.show_status("", "Some advice")
        assert "advice" not in user.workspace.notice.text()
        user.click_button("Close the lesson")
        user.run_steps(5)
        assert (user.snapshot.steps, "at a time" in user.find_widget("Run").toolTip()) == (6, False)


def test_a_saved_run_or_a_backup_resumes_its_lesson(user, tmp_path):
    panel = open_custom_lesson(user, tmp_path, CUSTOM_LESSON + 'choices = ["A", "B"]')
    user.click_button("A")
    user.click_button("Step")
    assert not user.find_widget("B").isEnabled()
    user.click_button("Restart")
    user.click_button("Next")
    user.click_button("Step")
    user.choose_menu_item("Default world")
    assert not panel.isVisible()
    user.window.files.open_path(str(list_backups()[0].path))
    assert (user.wait_until_idle().snapshot.steps, get_panel_text(panel), panel.isVisible()) == (
        1,
        "W",
        True,
    )
    user.click_button("Next")
    saved = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save as", saved)
    user.click_button("Finish")
    choose_file_from_menu(user, "Open", saved)
    assert (get_panel_text(panel), panel.isVisible()) == ("You predicted: A.E", True)
    assert not user.workspace.document.is_unsaved


def test_finished_lessons_are_ticked_under_their_topics(open_app):
    user = open_app()
    user.click_button(start_lesson(user, 1).lesson.choices[0])
    user.click_button("Next")
    user.click_button("Next")
    start_lesson(user, 1)
    for window in user.window, open_app().window:
        (item,) = (
            action
            for action in window.lessons.findChildren(QAction)
            if action.isChecked() and not action.menu()
        )
        menus = [menu.title() for menu in item.associatedObjects()]
        assert (item.text(), menus) == (
            MENU_TITLES[0],
            [Lesson.load(next(iter(PATHS.values()))).topic],
        )


def test_the_prediction_is_disabled_after_the_first_step(user, tmp_path):
    panel = open_custom_lesson(user, tmp_path, CUSTOM_LESSON + 'choices = ["A", "B"]\nanswer = 1')
    user.click_button("Step")
    assert not user.find_widget("A").isEnabled()
    user.click_button("Next")
    user.click_button("Next")
    assert get_panel_text(panel) == "E"


def test_a_lesson_started_during_a_run_still_accepts_a_prediction(user):
    user.run_steps(50)
    user.workspace.run_action.trigger()
    panel = start_lesson(user, 3)
    assert user.find_widget(panel.lesson.choices[0]).isEnabled()


def test_restart_restores_the_lessons_planning_method(user):
    start_lesson(user, 11)
    user.click_button("Back to learning")
    user.click_button("Step")
    assert user.snapshot.planner is None
    user.click_button("Restart")
    assert (user.snapshot.planner.method, user.snapshot.planner.steps) == ("value-iteration", 0)


def test_a_noisy_reward_is_displayed_with_four_significant_digits(user):
    start_lesson(user, 13)
    user.click_button("Step")
    move = user.snapshot.last_step
    assert move.reinforcement != round(move.reinforcement, 4)
    digits = f"{move.reinforcement:.4g}".replace("-", "−")
    assert f"= {digits} + " in format_last_update(move, user.snapshot.params)


def test_a_students_seed_is_never_clipped(user, tmp_path):
    open_custom_lesson(user, tmp_path, f'seed = 888888888\nmaze = "S.$"\n{CUSTOM_LESSON}')
    wait_for_all_pages(user)
    user.window.resize(1093, 550)
    field = user.wait_until_idle().find_widget("Seed")
    assert user.window.width() == 1093
    assert field.width() >= field.fontMetrics().horizontalAdvance("888888888") + 16
