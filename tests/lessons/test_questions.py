"""An instructor's file: validation errors, the student copy, and per-student seeds."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import InputError
from smarts.cli import main
from smarts.lessons.dry_run import describe_dry_run
from smarts.lessons.lesson import Lesson
from smarts.lessons.questions import ALL_KEYS
from smarts.storage.toml_io import parse_toml
from tests.support.homework import HOMEWORK_TEXT, TOML_VALUES, parse_lesson

EXPECTED_SEED = 668972769  # the first 8 bytes of the SHA-256 of "7 student 1", modulo 10⁹


def test_the_question_type_is_inferred_from_its_keys():
    questions = parse_lesson(HOMEWORK_TEXT).questions
    assert [question.kind for question in questions] == [
        "choice",
        "number",
        "reading",
        "challenge",
        "text",
    ]
    assert [question.points for question in questions] == [1, 2, 1, 3, 4]
    assert questions[3].may_change == ("exploitation_rate", "plants", "critters")
    assert (
        parse_lesson(HOMEWORK_TEXT.replace("[[questions]]", "[[lesson.questions]]", 5)).questions
        == questions
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("answer = 2", "answer = 4", 12, "from 1 to 3"),
        ("answer = 2", "", 9, "choice needs answer"),
        ("within = 0.1", "", 14, "number needs within"),
        ("within = 0.1", "within = -1", 18, "within must be"),
        ("within = 2", "witin = 2", 23, "Did you mean within"),
        ("within = 2", "within = 2\nanswer = 3", 24, "answer does not go with a reading"),
        ('"meals"', '"meels"', 22, "Did you mean meals"),
        ('"E",', '"speed",', 30, "Unknown parameter"),
        ("at_least = 0.04", "", 25, "needs at_least or at_most"),
        ("at_least = 0.04", "at_least = 1\nat_most = 0", 29, "nobody could succeed"),
        ("points = 4", "rocks = 4", 37, "belongs to the scenario"),
        ("points = 4", 'points = "many"', 37, "points must be"),
        ("points = 4", 'answer = "They rest."', 37, "free text has no answer"),
        ("[[questions]]", "[[question]]", 9, "with an s"),
        ('ask = "Which?"', "", 9, "needs ask"),
        ("steps = 1000", "steps = 0", 6, "steps must be"),
        ('title = "Week 1"', "", 4, "needs title"),
        ("exploitation_rate = 0.01", "Exploitation_Rate = 7", 2, "from 0 to 1"),
        ("seed = 7", "seed = 7\nplants = 999", 2, "only 400 cells"),
        ("seed = 7", "sead = 7", 1, "Did you mean seed"),
        ("[lesson]", "[[groups]]\n[[groups]]\nsensors = 9\ncount = 1\n[lesson]", 6, "from 1 to 6"),
    ],
)
def test_an_error_names_its_line(old, new, line, message):
    with pytest.raises(InputError, match=rf"line {line}: .*{re.escape(message)}"):
        parse_lesson(HOMEWORK_TEXT.replace(old, new, 1))


def test_all_errors_are_reported_together():
    text = HOMEWORK_TEXT.replace("answer = 2", "answer = 0").replace("seed = 7", "seed = -1")
    with pytest.raises(InputError, match=r"2 mistakes:\nline 1: .*\nline 12: "):
        parse_lesson(text)


@settings(max_examples=100)
@given(st.integers(0, 4), st.sampled_from(ALL_KEYS), TOML_VALUES)
def test_any_value_in_a_question_is_read_or_refused(number, key, value):
    document = parse_toml(HOMEWORK_TEXT)
    document["questions"][number][key] = value
    with contextlib.suppress(InputError):
        assert not any(
            question.is_missing_answer
            for question in Lesson.from_dict(document, HOMEWORK_TEXT).questions
        )


def test_the_students_copy_has_the_same_world_and_no_answers(tmp_path, capsys):
    instructor_path = tmp_path / "instructor.toml"
    instructor_path.write_text(HOMEWORK_TEXT)
    assert main(["homework", str(instructor_path), "--out", str(instructor_path)]) == 2
    student_path = tmp_path / "copy.toml"
    assert main(["homework", str(instructor_path), "--out", str(student_path)]) == 0
    assert not re.search(r"secret|right|0\.3|answer = 2", student_path.read_text())
    student_lesson = Lesson.load(student_path)
    instructor_lesson = parse_lesson(HOMEWORK_TEXT)
    assert student_lesson.scenario == instructor_lesson.scenario
    assert [vars(question) for question in student_lesson.questions] == [
        vars(question) | {"answer": None} for question in instructor_lesson.questions
    ]
    assert main(["grade", str(student_path), str(tmp_path)]) == 2
    assert "has no answers" in capsys.readouterr().err


def test_the_seed_is_a_stable_function_of_the_name_and_the_lesson_seed():
    lesson = parse_lesson(HOMEWORK_TEXT)
    assert lesson.derive_seed("Student 1") == EXPECTED_SEED
    assert len({lesson.derive_seed(name) for name in ("É B", " é\u00a0 b ", "E\u0301 B")}) == 1
    assert len({lesson.derive_seed(f"Student {n}") for n in range(300)}) == 300
    assert (
        parse_lesson(HOMEWORK_TEXT.replace("seed = 7", "seed = 8")).derive_seed("Student 1")
        != EXPECTED_SEED
    )


def test_a_dry_run_warns_of_a_copyable_reading_and_a_trivial_challenge():
    assert "copy" not in describe_dry_run(parse_lesson(HOMEWORK_TEXT))
    report = describe_dry_run(
        parse_lesson(HOMEWORK_TEXT.replace("within = 2", "within = 999").replace("0.04", "0"))
    )
    assert "one student could copy" in report
    assert "enough on 12" in report


def test_a_dry_run_warns_of_a_reading_that_has_no_value():
    path = '[[questions]]\nask = "?"\nmeasure = "path_length"\n'
    maze = f'maze = "obstacle-course"\n[lesson]\ntitle = "T"\n{path}within = 0\n{path}'
    reading, challenge = describe_dry_run(
        parse_lesson(maze + 'at_most = 50\nmay_change = "gamma"')
    ).splitlines()[2:]
    assert "no value on 12 of 12 seeds" in reading
    assert challenge.endswith("With nothing changed it is met on none of 12 seeds.")
