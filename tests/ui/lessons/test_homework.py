"""Doing, checking and grading homework in the window."""

import csv
import threading
import tomllib
import zipfile

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from smarts import Maze, grade
from smarts.grading import grader
from smarts.lessons.answer_store import list_started_homework
from smarts.lessons.lesson import Lesson, list_bundled_lessons
from smarts.lessons.scoring import score_answer
from smarts.lessons.submission import Submission
from smarts.tasks.critters.experiment_metrics import WORLD_METRIC_SETS
from smarts.tasks.maze.experiment_metrics import MAZE_METRIC_SETS
from smarts.ui.lessons.grading import GradingDialog
from smarts.ui.lessons.name_dialog import NameDialog
from smarts.ui.lessons.validation_dialog import ValidationDialog
from smarts.ui.session.backups import list_backups
from smarts.ui.session.metrics_dialog import MetricsDialog
from tests.support.screens import assert_fits
from tests.support.ui_helpers import choose_file_from_menu, submit_file_dialog

HOMEWORK = """seed = 3
{scenario}
[lesson]
title = "Week <b>1"
watch = "Look about you."
steps = 300
[[questions]]
ask = "Which?"
choices = ["This", "That"]
answer = 2
[[questions]]
ask = "How much?"
answer = -12.75
within = 0.01
[[questions]]
ask = "Read it."
measure = "{reading}"
within = 0
[[questions]]
ask = "Reach it."
{challenge}
[[questions]]
ask = "Why?"
"""
MAZE = HOMEWORK.format(
    scenario='maze = "S..$"',
    reading="episodes",
    challenge='measure = "goals"\nat_least = 70\nmay_change = ["choice", "epsilon"]',
)
WORLD = HOMEWORK.format(
    scenario='[[groups]]\nname = "Few"\ncount = 3',
    reading="final_strength",
    challenge='measure = "final_strength"\nat_least = 1\nmay_change = ["Few.learning_rate"]',
)


@pytest.fixture
def user(open_app):
    return open_app()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "week.toml"
    path.write_text(MAZE, encoding="utf-8")
    return path


def start_homework(user, path, name="Ana Li"):
    choose_file_from_menu(user, "Open a homework", path)
    user.enter_text("Your name", name)
    return user.wait_until_idle()


def show_question(user, number):
    user.find_widget("Question").setCurrentIndex(number)
    return user.wait_until_idle()


def get_panel_text(user):
    labels = user.workspace.lesson_panel.findChildren(QLabel)
    return " ".join(label.text() for label in labels if label.isVisible())


def click_and_wait(user, name):
    QTest.mouseClick(user.find_widget(name, QAbstractButton), Qt.MouseButton.LeftButton)
    user.wait_until_idle()


def test_a_student_answers_and_hands_in_and_is_graded(user, path, tmp_path):
    start_homework(user, path)
    seed = Lesson.load(path).derive_seed("Ana Li")
    assert user.snapshot.seed == seed
    assert "Look about you." in get_panel_text(user)
    show_question(user, 1).click_button("That")
    show_question(user, 2).fill_field("Your answer", "12 cm")
    assert "not a number" in get_panel_text(user)
    user.fill_field("Your answer", " -12,75")
    click_and_wait(show_question(user, 3), "Run it for this reading")
    assert "Take your reading now" in get_panel_text(user)
    reference = Maze.from_text("S..$", seed=seed)
    reference.step(300)
    assert user.snapshot.episodes == reference.episodes
    user.fill_field("Your answer", str(user.snapshot.episodes))
    show_question(user, 4).fill_field("Exploration ε", "2")
    assert "from 0 to 1" in get_panel_text(user)
    user.find_widget("Choosing").setCurrentIndex(user.find_widget("Choosing").findData("epsilon"))
    for epsilon, expected_text in ("1", "Not met"), ("0.05", "is met"):
        user.fill_field("Exploration ε", epsilon)
        user.click_button("Try it")
        assert expected_text in get_panel_text(user)
    assert "4/5" in get_panel_text(user)

    user.click_button("Hand in")
    assert user.message_box.text() == "Blank: question 5."
    user.click_button("Hand in anyway")
    output_path = tmp_path / "ana.toml"
    submit_file_dialog(user, output_path)
    user.message_box.accept()
    assert [result.points for result in grade(path, output_path).grades[0].marks] == [1, 1, 1, 1, 0]


def test_submission_completes_if_the_homework_is_closed_meanwhile(user, path, tmp_path):
    start_homework(user, path).click_button("Hand in")
    user.click_button("Hand in anyway")
    user.workspace.lesson_panel.close_lesson()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    output_path = tmp_path / "late.toml"
    submit_file_dialog(user, output_path)
    assert user.message_box.text().startswith(f"Saved {output_path}")


def test_a_run_that_differs_from_the_homework_is_reported(user, path):
    path.write_text(WORLD, encoding="utf-8")
    show_question(start_homework(user, path), 3)
    assert "still to come" in get_panel_text(user)
    for invalidate_run, expected_text in (
        (lambda: user.click_button("Step"), "gone past step 300"),
        (lambda: user.enter_text("Seed", "5"), "another seed"),
        (lambda: user.set_params(eating_reward=70), "changed or edited"),
        (
            lambda: (user.set_params(eating_reward=70), user.click_button("Restart")),
            "other parameters",
        ),
    ):
        click_and_wait(user, "Run it for this reading")
        assert (user.snapshot.steps, "Take your reading now" in get_panel_text(user)) == (300, True)
        invalidate_run()
        assert expected_text in get_panel_text(user.wait_until_idle())
    show_question(user, 4).fill_field("Few: Learning rate η", "0.1")
    user.click_button("Try it")
    assert get_panel_text(user).endswith(
        "The challenge is met."
    )  # the value would reveal another answer


def test_answers_are_restored_only_for_the_same_student(open_app, path, tmp_path):
    first = start_homework(open_app(), path)
    show_question(first, 5).find_widget("Your answer").setPlainText("Because\n<b>so")
    show_question(first, 3).fill_field("Your answer", "7")
    assert (
        show_question(start_homework(first, path, "Bo"), 3).find_widget("Your answer").text() == ""
    )
    path.unlink()

    user = open_app()
    prompt = " ".join(label.text() for label in user.window.lessons.findChildren(QLabel))
    assert "Week <b>1" in prompt
    assert "Ana" not in prompt
    user.click_button("Continue the homework")
    user.enter_text("Your name", "Cy")
    assert "no answers by “Cy”" in user.window.findChild(NameDialog).error_label.text()
    user.enter_text("Your name", "ana li")
    user.qtbot.waitUntil(lambda: user.workspace.lesson_panel.isVisible())
    assert show_question(user, 5).find_widget("Your answer").toPlainText() == "Because\n<b>so"
    show_question(user, 0).click_button("Correct my name")
    user.enter_text("Your name", "Anna Li")
    assert user.snapshot.seed == Lesson.from_text(MAZE).derive_seed("Anna Li")
    assert show_question(user, 3).find_widget("Your answer").text() == "7"
    assert "has changed since you answered" in get_panel_text(user)
    user.click_button("Hand in")
    assert (
        user.message_box.text()
        == "Blank: questions 1, 2, 4.\nChanged since you answered: question 3."
    )
    user.click_button("Hand in anyway")
    output_path = tmp_path / "anna.toml"
    submit_file_dialog(user, output_path)
    user.message_box.accept()
    written = tomllib.loads(output_path.read_text(encoding="utf-8"))
    assert (written["student"], written["answers"]) == (
        "Anna Li",
        ["", "", 7, "", "Because\n<b>so"],
    )
    assert written["former_names"] == ["Ana Li"]
    assert not open_app().window.lessons.isVisible()
    choose_file_from_menu(user, "Open a homework", output_path)
    assert "Continue a homework" in user.message_box.text()
    user.message_box.accept()


def test_a_saved_world_holds_the_students_answers_but_not_the_answer_key(
    user, path, tmp_path, monkeypatch
):
    show_question(start_homework(user, path), 2).fill_field("Your answer", "1/4")
    saved = tmp_path / "mine.smarts"
    choose_file_from_menu(user, "Save as", saved)
    with zipfile.ZipFile(saved) as archive:
        assert b"12.75" not in archive.read("lesson")
    user.click_button("Close the lesson")
    monkeypatch.setenv("SMARTS_DATA", str(tmp_path / "another computer"))
    choose_file_from_menu(user, "Open", saved)
    assert user.find_widget("Your answer").text() == "1/4"


def test_a_students_data_is_not_offered_to_the_next_student_on_the_same_account(
    user, path, tmp_path
):
    show_question(start_homework(user, path), 5).find_widget("Your answer").setPlainText(
        "My own words"
    )
    user.click_button("Step")
    choose_file_from_menu(user, "Save as", tmp_path / "mine.smarts")
    user.click_button("Step")
    choose_file_from_menu(user, "Open a homework", path)
    buttons = user.window.findChild(NameDialog).findChildren(QAbstractButton)
    assert not any("Ana" in button.text() for button in buttons)
    user.enter_text("Your name", "Bo")
    assert [entry.text() for entry in user.window.files.recent_menu.actions()] == ["week.toml"]
    assert [Maze.load(run.path).lesson_progress for run in list_backups()] == [None]

    show_question(user, 5).find_widget("Your answer").setPlainText("Mine too")
    show_question(user, 0).click_button("Erase my answers")
    user.click_button("Erase them")
    assert [homework.student for homework in list_started_homework()] == ["Ana Li"]
    assert not user.workspace.lesson_panel.isVisible()


def read_metrics(user):
    table = user.workspace.findChild(MetricsDialog).table
    return {table.item(row, 0).text(): table.item(row, 1).text() for row in range(table.rowCount())}


@pytest.mark.parametrize(
    ("scenario", "metric_sets"),
    [
        ('maze = "S..$"\nstep_reward = -0.37\nreward_noise = 1', MAZE_METRIC_SETS),
        (
            "plants = 5\nmove_punishment = 45.3\n[[groups]]\nname = 'A'\n[[groups]]\nname = 'B'",
            WORLD_METRIC_SETS,
        ),
        (
            "plants = 0\nrest_punishment = 50\nmove_punishment = 50\nturn_punishment = 50",
            WORLD_METRIC_SETS,
        ),
    ],
    ids=["maze", "some die", "all die"],
)
def test_every_displayed_metric_is_accepted_by_grading(user, path, scenario, metric_sets):
    header = f'{scenario}\n[lesson]\ntitle = "T"\nsteps = 300\n'
    question_template = '[[questions]]\nask = "?"\nmeasure = "{}"\nwithin = 0\n'
    names = metric_sets["step"].list_columns(
        [Lesson.from_text(header + '[[questions]]\nask = "?"').scenario]
    )
    path.write_text(header + "".join(map(question_template.format, names)), encoding="utf-8")
    click_and_wait(show_question(start_homework(user, path), 1), "Run it for this reading")
    click_and_wait(user, "Measures")
    displayed = read_metrics(user)
    assert list(displayed) == names
    homework = Lesson.load(path)
    for question in homework.questions:
        assert (
            score_answer(homework, question, "Ana Li", displayed[question.measure]).points == 1
        ), question.measure
    user.workspace.findChild(MetricsDialog).close()


def test_the_table_of_groups_counts_the_dead_as_grading_does(user, path):
    groups = "[[groups]]\nname = 'Eager'\nlearning_rate = 0.25\n[[groups]]\nname = 'B'\ncount = 1\n"
    question = '[[questions]]\nask = "?"\nmeasure = "final_strength"\ngroup = "Eager"\nwithin = 0.5'
    path.write_text(f'{groups}[lesson]\ntitle = "T"\nsteps = 5000\n{question}', encoding="utf-8")
    click_and_wait(show_question(start_homework(user, path), 1), "Run it for this reading")
    model = user.find_widget("Table of groups").model()
    assert 0 < int(model.index(0, 1).data()) < 10
    homework = Lesson.load(path)
    assert (
        score_answer(homework, homework.questions[0], "Ana Li", model.index(0, 2).data()).points
        == 1
    )


def test_an_instructor_checks_a_file_and_makes_the_students_copy(user, path, tmp_path):
    path.write_text(MAZE.replace("answer = 2", "answer = 3"), encoding="utf-8")
    choose_file_from_menu(user, "Check a homework", path)
    dialog = user.window.findChild(ValidationDialog)
    assert dialog.text.toPlainText().startswith("Line 10: ")
    assert dialog.text.toPlainText().endswith("answer = 3")
    assert not user.find_widget("Make the students' copy").isEnabled()
    path.write_text(MAZE, encoding="utf-8")
    user.click_button("Check again")
    assert "The answer is “That”" in dialog.text.toPlainText()
    user.click_button("Make the students' copy")
    copy = tmp_path / "theirs.toml"
    submit_file_dialog(user, copy)
    assert [question.answer for question in Lesson.load(copy).questions] == [None] * 5
    link = tmp_path / "link.toml"
    link.hardlink_to(path)
    dialog._write(str(link))
    assert (
        "your own file" in user.wait_until_idle().window.findChild(ValidationDialog).status.text()
    )
    assert path.read_text(encoding="utf-8") == MAZE
    user.click_button("Close")


def write_submissions(tmp_path):
    directory = tmp_path / "class"
    directory.mkdir()
    Submission("Week <b>1", "=Al", (2, -12.75, "", "", "<img src=x>")).save(directory / "a.toml")
    Submission("Week <b>1", "Bo", (1, -12.75, "", "", "")).save(directory / "b.toml")
    (directory / "stray.txt").write_text("hello")
    return directory


def test_a_class_is_graded(user, path, tmp_path):
    choose_file_from_menu(user, "Grade a folder", path)
    submit_file_dialog(user, write_submissions(tmp_path))
    dialog = user.window.findChild(GradingDialog)
    model = dialog.table.model()
    cells = [[model.index(row, column).data() for column in range(3)] for row in range(2)]
    assert cells == [["=Al", "a.toml", "2"], ["Bo", "b.toml", "1"]]
    indices = [
        model.index(row, column) for row in range(2) for column in range(model.columnCount())
    ]
    markup_index = next(index for index in indices if index.data() == "<img src=x>")
    assert "&lt;img" in markup_index.data(Qt.ItemDataRole.ToolTipRole)
    assert "stray.txt: it is not a hand-in" in dialog.text.toPlainText()
    user.click_button("Save as CSV")
    output_path = tmp_path / "grades.csv"
    submit_file_dialog(user, output_path)
    with output_path.open() as file:
        assert [(row["student"], row["total"]) for row in csv.DictReader(file)] == [
            ("'=Al", "2"),
            ("Bo", "1"),
        ]
    user.click_button("Close")


def test_grading_can_be_cancelled(user, path, tmp_path, monkeypatch):
    directory = write_submissions(tmp_path)
    cancelled = threading.Event()
    graded = []
    monkeypatch.setattr(
        grader,
        "find_files",
        lambda _, read=grader.find_files: cancelled.wait(9) and read(directory),
    )
    monkeypatch.setattr(grader, "score_answer", lambda *arguments: graded.append(arguments))
    dialog = GradingDialog(
        user.window, Lesson.load(path), str(directory), user.workspace.runner.submit_job, bool
    )
    dialog.open()
    assert dialog.bar.isVisible()
    QTest.mouseClick(user.find_widget("Cancel"), Qt.MouseButton.LeftButton)
    cancelled.set()
    assert (user.wait_until_idle().message_box, graded) == (None, [])


def test_an_edited_maze_differs_from_the_homework_even_after_a_restart(user, path):
    path.write_text(MAZE.replace('"S..$"', '"S..$\\n...."'), encoding="utf-8")
    show_question(start_homework(user, path), 3).click_button("Edit")
    user.click_button("Wall")
    user.click_cell(0, 1)
    assert "edited" in get_panel_text(user)
    user.click_button("Restart")
    assert "another map" in get_panel_text(user)
    user.choose_menu_item("Value iteration", "Maze")
    click_and_wait(user, "Run it for this reading")
    assert (user.snapshot.planner, "Take your reading now" in get_panel_text(user)) == (None, True)


def test_the_bundled_homework_fits_a_small_laptop(user):
    for title, _, path in list_bundled_lessons("homework"):
        user.choose_menu_item(f"Try “{title}”")
        user.enter_text("Your name", "Ana Li")
        for number in range(len(Lesson.load(path).questions) + 1):
            assert_fits(show_question(user, number).window)


def test_tab_moves_focus_from_the_question_to_its_answer_editor(user, path):
    show_question(start_homework(user, path), 2)
    user.find_widget("Homework").setFocus()
    QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
    assert user.window.focusWidget() is user.find_widget("Your answer")


def test_leaving_an_answer_editor_does_not_focus_the_hand_in_button(user, path):
    start_homework(user, path)
    show_question(user, 2)
    user.find_widget("Your answer").setFocus()
    show_question(user, 3)
    assert user.window.focusWidget().accessibleName() == "Homework"


def test_the_free_text_editor_scales_with_the_text_size(user, path):
    editor = show_question(start_homework(user, path), 5).find_widget("Your answer")
    before = editor.maximumHeight()
    user.choose_menu_item("Largest")
    grown = editor.maximumHeight()
    user.choose_menu_item("Normal")
    assert grown > 1.25 * before
