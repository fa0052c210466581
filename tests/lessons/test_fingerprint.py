"""A homework that changes after distribution is graded correctly, or not at all."""

import itertools

import pytest

from smarts import Maze, grade
from smarts.lessons.answer_store import AnswerStore
from smarts.lessons.lesson import Lesson
from tests.support.paths import SAMPLES

HEADER = 'seed = 1\nmaze = "S..$"\n[lesson]\ntitle = "T"\nsteps = 300\n'
QUESTIONS = [
    '[[questions]]\nask = "Which?"\nchoices = [2, 1]\nanswer = 1\n',
    '[[questions]]\nask = "Which?"\nchoices = ["a", "A"]\nanswer = 2\n',
    '[[questions]]\nask = "Square 3."\nanswer = 9\nwithin = 0\n',
    '[[questions]]\nask = "Read."\nmeasure = "episodes"\nwithin = 0\n',
]
TEXT = HEADER + "".join(QUESTIONS)


@pytest.fixture
def submission_path(tmp_path, monkeypatch):
    monkeypatch.setenv("SMARTS_DATA", str(tmp_path / "data"))
    store = AnswerStore(Lesson.from_text(TEXT).create_student_copy(), "Al")
    maze = Maze.from_text("S..$", seed=store.seed)
    maze.step(300)
    for index, raw_answer in enumerate(["2", "A", "9", str(maze.episodes)]):
        store.set_answer(index, raw_answer)
    store.write_submission(str(tmp_path / "al.toml"))
    return tmp_path / "al.toml"


def test_questions_may_be_reordered_or_removed(submission_path):
    for count in (2, 4):
        for questions in itertools.permutations(QUESTIONS, count):
            (row,) = grade(Lesson.from_text(HEADER + "".join(questions)), submission_path).grades
            assert row.total == count


@pytest.mark.parametrize(
    ("old", "new", "expected_total"),
    [
        ("[2, 1]\nanswer = 1", "[1, 2]\nanswer = 2", 4),
        ("answer = 9", "answer = 9\npoints = 5", 8),
        ("answer = 9", "answer = 8", 3),
        ("seed = 1\n", "# Week 1\nSeed=1\n", 4),
    ],
)
def test_corrections_are_graded_by_the_new_values(submission_path, old, new, expected_total):
    (row,) = grade(Lesson.from_text(TEXT.replace(old, new)), submission_path).grades
    assert row.total == expected_total


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("seed = 1", "seed = 2", "its seed was 1, and yours is 2"),
        ("steps = 300", "steps = 400", "number of steps"),
        ("S..$", "S...$", "another map"),
        ("Square 3", "Square 4", "question 3"),
        ('"episodes"', '"goals"', "question 4"),
        ("[2, 1]", "[2, 3]", "question 1"),
        ("steps = 300\n", 'steps = 300\n[[questions]]\nask = "New"\n', "question 1"),
    ],
)
def test_another_run_or_another_question_is_refused(submission_path, old, new, reason):
    grades = grade(Lesson.from_text(TEXT.replace(old, new)), submission_path)
    assert not grades.grades
    assert reason in grades.left_out[0][1]


def test_a_saved_fingerprint_matches_in_every_release():
    (row,) = grade(SAMPLES / "homework-2.toml", SAMPLES / "hand-in-2-fingerprint.toml").grades
    assert row.submission.fingerprint
    assert (row.total, row.submission.former_names) == (7, ("Studnet 1",))
