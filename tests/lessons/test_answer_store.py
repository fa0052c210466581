"""Storing a student's answers and lesson progress."""

import json
import random
import zipfile
from pathlib import Path

import pytest

from smarts import InputError, Maze
from smarts.lessons.answer_store import AnswerStore, list_started_homework
from smarts.lessons.lesson import Lesson
from smarts.lessons.progress import LessonProgress

HEADER = 'maze = "S.$"\n[lesson]\ntitle = "T"\n'


@pytest.fixture(autouse=True)
def _use_temporary_data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("SMARTS_DATA", str(tmp_path / "data"))


def create_homework(*prompts, extra_lines=""):
    return Lesson.from_text(
        HEADER + "".join(f'[[questions]]\nask = "{prompt}"\n{extra_lines}\n' for prompt in prompts)
    )


def list_raw_answers(store):
    return [store.get_raw_answer(index) for index in range(len(store.lesson.questions))]


def test_answers_survive_reordering_and_removal_of_questions():
    prompts = list("abcdef")
    rng = random.Random(1)
    store = AnswerStore(create_homework(*prompts), "Al")
    for index, prompt in enumerate(prompts):
        store.set_answer(index, prompt.upper())
    for _ in range(10):
        subset = rng.sample(prompts, rng.randint(1, 6))
        assert list_raw_answers(AnswerStore(create_homework(*subset), " AL")) == [
            prompt.upper() for prompt in subset
        ]


def test_a_reworded_question_keeps_its_answer_and_asks_for_a_check():
    store = AnswerStore(create_homework("Wy?", "Same", "Same"), "Al")
    for index in range(3):
        store.set_answer(index, str(index))
    reopened = AnswerStore(create_homework("Why?", "Same", "Same"), "Al")
    assert list_raw_answers(reopened) == ["0", "1", "2"]
    assert list(map(reopened.is_outdated, range(3))) == [True, False, False]


def test_a_choice_is_stored_by_its_text():
    AnswerStore(create_homework("a", extra_lines='choices = ["x", "y"]'), "Al").set_answer(0, "x")
    assert (
        AnswerStore(create_homework("a", extra_lines='choices = ["y", "x"]'), "Al").parse_value(0)
        == 2
    )
    assert AnswerStore(create_homework("a", extra_lines='choices = ["y", "z"]'), "Al").is_blank(0)


def test_two_windows_and_a_damaged_file_lose_no_other_answer():
    first_store, second_store = (AnswerStore(create_homework(*"abc"), "Al") for _ in range(2))
    first_store.set_answer(0, "first")
    (damaged,) = list_started_homework()[0].directory.glob("*.answer")
    first_store.set_answer(1, "second")
    second_store.set_answer(2, "third")
    damaged.write_text("[1")
    store = AnswerStore(first_store.lesson, "Al")
    assert (list_raw_answers(store), "damaged" in store.error_message) == (
        ["", "second", "third"],
        True,
    )


def test_correcting_a_name_overwrites_nobody():
    lesson = create_homework(*"ab")
    AnswerStore(lesson, "Bo").set_answer(0, "Bo's")
    store = AnswerStore(lesson, "Al")
    store.set_answer(0, "Al's")
    assert list_raw_answers(store.copy_to_student("Bo")) == ["Bo's", ""]
    assert list_raw_answers(AnswerStore(lesson, "Al").copy_to_student("Ali")) == ["Al's", ""]
    assert list_raw_answers(AnswerStore(lesson, "Al")) == ["Al's", ""]


def test_reverting_a_name_can_keep_the_later_answers():
    store = AnswerStore(create_homework("a"), "Al")
    store.set_answer(0, "first")
    renamed = store.copy_to_student("Ali")
    renamed.set_answer(0, "second")
    assert list_raw_answers(renamed.copy_to_student("Al", prefer_current=True)) == ["second"]
    assert list_raw_answers(AnswerStore(store.lesson, "Ali")) == ["first"]


def test_an_older_saved_run_does_not_revert_a_swap():
    store = AnswerStore(create_homework("a"), "Al")
    AnswerStore(store.lesson, "Ali").set_answer(0, "stored")
    store.set_answer(0, "current")
    saved_answers = store.answers
    store.copy_to_student("Ali", prefer_current=True)
    assert list_raw_answers(AnswerStore(store.lesson, "Al", saved_answers)) == ["stored"]


def test_a_swap_is_refused_if_the_displaced_answers_cannot_be_stored():
    store = AnswerStore(create_homework("a"), "Al")
    store.set_answer(0, "current")
    (answer_path,) = list_started_homework()[0].directory.glob("*.answer")
    answer_path.unlink()
    answer_path.mkdir()
    AnswerStore(store.lesson, "Ali").set_answer(0, "stored")
    with pytest.raises(InputError, match="the name is unchanged"):
        store.copy_to_student("Ali", prefer_current=True)
    assert list_raw_answers(store) == ["current"]
    assert list_raw_answers(AnswerStore(store.lesson, "Ali")) == ["stored"]


def test_a_former_name_from_a_saved_run_does_not_delete_a_namesakes_answers():
    lesson = create_homework("a")
    AnswerStore(lesson, "Al").set_answer(0, "same text")
    store = AnswerStore(lesson, "Ali", former_names=["Al"])
    store.set_answer(0, "same text")
    assert store.delete_answers(store.list_stored_former_names()) == ["Ali"]
    assert list_raw_answers(AnswerStore(lesson, "Al")) == ["same text"]


def test_answers_that_cannot_be_stored_can_still_be_submitted(tmp_path):
    (tmp_path / "data").write_text("in the way")
    store = AnswerStore(create_homework("a"), "Al")
    store.set_answer(0, "mine")
    assert "not being kept" in store.error_message
    output_path = tmp_path / "out.toml"
    store.write_submission(str(output_path))
    assert '"mine"' in output_path.read_text()
    output_path.write_text(store.lesson.text)
    with pytest.raises(InputError, match="the homework itself"):
        store.write_submission(str(output_path))


@pytest.mark.parametrize(
    "change",
    [
        {"stage": 2},
        {"stage": "0"},
        {"prediction": 1},
        {"bytes": 3},
        {"student": ""},
        {"former_names": "Al"},
        {"former_names": [3]},
        {"answers": [["../a", 0, "text", "", "", 0.0]]},
        {"answers": [["a", 0, "text", {"b": "c"}, "", 0.0]]},
    ],
    ids=str,
)
def test_a_saved_lesson_is_checked(tmp_path, change):
    lesson = create_homework("a")
    path = Path(tmp_path, "a.smarts")
    progress = LessonProgress(lesson, 1, None, True, "Al")
    lesson.scenario.start().write_file(path, progress)
    assert Maze.load(path).lesson_progress == progress
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    record = json.loads(members["smarts.json"])
    record["lesson"].update(change)
    assert record["version"] == 3
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"smarts.json": json.dumps(record)}).items():
            archive.writestr(name, data)
    with pytest.raises(InputError, match=r"damaged \(lesson\)"):
        Maze.load(path)


def test_a_reading_may_be_typed_as_the_window_shows_it():
    reading = AnswerStore(
        create_homework("a", extra_lines='measure = "episodes"\nwithin = 1'), "Al"
    )
    number = AnswerStore(create_homework("a", extra_lines="within = 1"), "Bo")
    for store in reading, number:
        store.set_answer(0, "2,980")
    assert reading.parse_value(0) == 2980
    assert number.get_answer_error(0) == "“2,980” could mean 2980 or 2.98. Type the one you mean."
