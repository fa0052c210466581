"""Erasing answers and correcting a name, on a login that students share."""

import shutil

import pytest

from smarts import Maze
from smarts.lessons.answer_store import AnswerStore, list_started_homework
from smarts.lessons.lesson import Lesson
from smarts.ui.session.autosave import get_autosave_directory
from smarts.ui.session.backups import list_backups, write_backup
from tests.support.ui_helpers import choose_file_from_menu

HOMEWORK = """maze = "S..$"
seed = 3
[lesson]
title = "Week 1"
steps = 50
[[questions]]
ask = "Why?"
[[questions]]
ask = "How?"
[[questions]]
ask = "Reach it."
measure = "goals"
at_least = 1
may_change = ["epsilon"]
"""
LESSON = Lesson.from_text(HOMEWORK)


@pytest.fixture
def user(open_app, tmp_path):
    """A driver for a window in which Ana has answered question 1."""
    path = tmp_path / "week.toml"
    path.write_text(HOMEWORK, encoding="utf-8")
    user = open_app()
    choose_file_from_menu(user, "Open a homework", path)
    user.enter_text("Your name", "Ana")
    enter_essay(user, 1, "Ana's essay")
    return user


def show_page(user, index):
    user.find_widget("Question").setCurrentIndex(index)
    return user.wait_until_idle()


def enter_essay(user, number, text):
    show_page(user, number).find_widget("Your answer").setPlainText(text)


def correct_name(user, name):
    show_page(user, 0).click_button("Correct my name")
    user.enter_text("Your name", name)


def erase_answers(user, button="Erase them"):
    show_page(user, 0).click_button("Erase my answers")
    user.click_button(button)
    user.wait_until_idle()


def read_essays(student):
    store = AnswerStore(LESSON, student)
    return [store.get_raw_answer(index) for index in range(2)]


def list_students():
    return sorted(started.student for started in list_started_homework())


@pytest.mark.parametrize("former_name_count", [0, 1])
def test_the_previous_run_cannot_restore_erased_answers(user, former_name_count):
    user.click_button("Step")
    if former_name_count:
        correct_name(user, "Anna")
    else:
        user.click_button("Restart")
    undo_action = user.workspace.document.undo_action
    assert undo_action.isEnabled()
    erase_answers(user)
    assert not undo_action.isEnabled()
    assert list_students() == []


def test_erasing_deletes_the_runs_that_contain_a_challenge_answer(user):
    write_backup("Maze, seed 5, step 0", Maze.from_text("S$", seed=5).save)
    show_page(user, 3).fill_field("Exploration ε", "0.123")
    for _ in range(2):
        user.click_button("Watch it")
        user.qtbot.waitUntil(lambda: user.snapshot.steps == 50)
        user.wait_until_idle()
    document = user.workspace.document
    document.autosave_now()
    user.wait_until_idle()
    shutil.copy(document.autosave.path, get_autosave_directory() / "crashed.smarts")
    Maze.from_text("S$", seed=5).save(get_autosave_directory() / "unrelated.smarts")
    assert Maze.load(list_backups()[0].path).params.epsilon == 0.123

    erase_answers(user)
    assert [Maze.load(backup.path).seed for backup in list_backups()] == [5]
    assert [path.name for path in get_autosave_directory().iterdir()] == ["unrelated.smarts"]
    assert user.snapshot.params.epsilon == LESSON.scenario.params.epsilon
    assert not document.undo_action.isEnabled()


def test_erasing_keeps_an_unrelated_previous_run(open_app, tmp_path):
    user = open_app()
    user.choose_menu_item("Mazes")
    user.wait_until_idle().enter_text("Seed", "5")
    user.click_button("Step")
    path = tmp_path / "week.toml"
    path.write_text(HOMEWORK, encoding="utf-8")
    choose_file_from_menu(user, "Open a homework", path)
    user.enter_text("Your name", "Ana")
    user.click_button("Step")
    erase_answers(user)
    user.choose_menu_item("Bring back the last run")
    assert (user.snapshot.seed, user.snapshot.steps) == (5, 1)


def test_erasing_includes_every_former_name(user):
    for name in ("Anna", "Anna Li"):
        correct_name(user, name)
        enter_essay(user, 1, f"Revised by {name}")
    erase_answers(user)
    assert list_students() == []


def test_erasing_keeps_another_students_answers_under_a_former_name(user):
    correct_name(user, "Anna")
    AnswerStore(LESSON, "Ana").set_answer(1, "A namesake's essay")
    AnswerStore(LESSON, "Bo").set_answer(0, "Ana's essay")
    erase_answers(user)
    assert read_essays("Ana") == ["", "A namesake's essay"]
    assert list_students() == ["Ana", "Bo"]


def test_erasing_can_exclude_the_former_names(user):
    correct_name(user, "Bo")
    erase_answers(user, "Only under this name")
    assert (list_students(), read_essays("Ana")) == (["Ana"], ["Ana's essay", ""])


@pytest.mark.parametrize(
    ("button", "selected_essay", "other_essay"),
    [
        ("Use the current answers", "Ana's essay", "Stored essay"),
        ("Use the stored answers", "Stored essay", "Ana's essay"),
    ],
)
def test_correcting_to_a_name_with_answers_keeps_both_versions(
    user, button, selected_essay, other_essay
):
    AnswerStore(LESSON, "Anna").set_answer(0, "Stored essay")
    user.click_button("Step")
    correct_name(user, "Anna")
    assert "differ in question 1" in user.message_box.text()
    user.click_button(button)
    assert show_page(user, 1).find_widget("Your answer").toPlainText() == selected_essay
    assert (read_essays("Anna")[0], read_essays("Ana")[0]) == (selected_essay, other_essay)
    assert AnswerStore(LESSON, "Anna").former_names == ("Ana",)
    erase_answers(user)
    assert list_students() == []


def test_answers_of_another_name_are_merged_only_after_confirmation(user):
    AnswerStore(LESSON, "Bo").set_answer(1, "Bo's essay")
    correct_name(user, "Bo")
    user.message_box.reject()
    assert user.wait_until_idle().snapshot.seed == LESSON.derive_seed("Ana")
    assert (read_essays("Ana"), read_essays("Bo")) == (["Ana's essay", ""], ["", "Bo's essay"])
    correct_name(user, "Bo")
    user.click_button("They are mine")
    assert read_essays("Bo") == ["Ana's essay", "Bo's essay"]
