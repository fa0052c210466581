"""Suspected copies keep their marks, and get a note that names the other row."""

from smarts import World, grade
from smarts.lessons.answer_store import AnswerStore
from smarts.lessons.progress import LessonProgress
from tests.support.homework import HOMEWORK, format_submission, measure_meals, write_files

ESSAY = '"They rest, because every move looks worse."'


def grade_files(directory, files):
    return {row.student: row for row in grade(HOMEWORK, write_files(directory, files)).grades}


def test_thirty_copies_of_one_file_are_all_flagged(tmp_path):
    files = {
        f"s{n}_{n}_{n}_a": format_submission(f"S{n}", 2, 0.3, '""', '""', ESSAY) for n in range(30)
    }
    rows = grade_files(tmp_path, files)
    assert {row.total for row in rows.values()} == {3}
    assert all(len(row.suspicions) == 2 for row in rows.values())
    assert rows["S0"].notes[1] == (
        "Same text in question 5 as s1 (id 1), s10 (id 10), s11 (id 11) and others."
    )


def test_an_essay_is_recognized_in_other_case_and_punctuation(tmp_path):
    retyped = '"they rest because EVERY move looks worse!"'
    files = {
        "a": format_submission("Al", 1, 0, 0, '""', ESSAY),
        "b": format_submission("Bo", 2, 0, 0, '""', retyped),
    }
    assert grade_files(tmp_path, files)["Bo"].notes == ["Same text in question 5 as Al (a)."]


def test_right_answers_and_short_texts_that_agree_are_not_flagged(tmp_path):
    files = {
        name: format_submission(
            name, 2, 0.3, measure_meals(HOMEWORK.derive_seed(name))[0], '""', '"I do not know"'
        )
        for name in ("Al", "Bo", "Cy")
    }
    files |= {name: format_submission(name, 2, 0.3, '""', '""', '""') for name in ("Di", "Ed")}
    assert not any(row.notes for row in grade_files(tmp_path, files).values())


def test_another_students_run_under_a_new_name_is_flagged(tmp_path, monkeypatch):
    monkeypatch.setenv("SMARTS_DATA", str(tmp_path / "first computer"))
    (tmp_path / "in").mkdir()
    original = AnswerStore(HOMEWORK, "Al")
    original.set_answer(0, "Two")
    original.write_submission(str(tmp_path / "in" / "al.toml"))
    copied = original.copy_to_student("Bo")
    progress = LessonProgress(HOMEWORK, 0, None, False, "Bo", copied.answers, copied.former_names)
    HOMEWORK.scenario.start().write_file(tmp_path / "run.smarts", progress)

    monkeypatch.setenv("SMARTS_DATA", str(tmp_path / "second computer"))
    progress = World.load(tmp_path / "run.smarts").lesson_progress
    AnswerStore(HOMEWORK, "Bo", progress.answers, progress.former_names)
    AnswerStore(HOMEWORK, "Bo").write_submission(str(tmp_path / "in" / "bo.toml"))
    row = grade_files(tmp_path / "in", {})["Bo"]
    assert row.total == 1
    assert row.notes[-1] == "Begun under the name “Al”, which is that of Al (al.toml)."
