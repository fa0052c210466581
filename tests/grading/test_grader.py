"""Grading a class's submissions."""

import csv
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import InputError, Maze, grade
from smarts.cli import main
from smarts.experiments.experiment import Experiment
from smarts.experiments.results import Results
from smarts.lessons.scoring import score_answer
from smarts.lessons.submission import Submission
from smarts.tasks.maze import value_iteration
from smarts.tasks.maze.experiment_metrics import MAZE_METRIC_SETS
from tests.support.homework import (
    CHALLENGE_ANSWER,
    HOMEWORK,
    HOMEWORK_TEXT,
    TOML_VALUES,
    format_submission,
    measure_meals,
    parse_lesson,
    write_files,
    write_zip,
)


def format_correct_submission(student):
    return format_submission(
        student,
        2,
        0.4,
        measure_meals(HOMEWORK.derive_seed(student))[0] + 2,
        CHALLENGE_ANSWER,
        '"Because."',
    )


def test_a_row_for_each_student(tmp_path, capsys):
    copied = (
        format_correct_submission("Student 1")
        .replace("Student 1", "=Student 2")
        .replace("Because.", "@sum")
    )
    files = {
        "a.toml": format_correct_submission("Student 1"),
        "b.toml": copied,
        "c.toml": format_submission("Student 3", 1, 0.41),
    }
    (tmp_path / "instructor.toml").write_text(HOMEWORK_TEXT)
    arguments = (
        tmp_path / "instructor.toml",
        write_files(tmp_path / "in", files),
        "--out",
        tmp_path / "out.csv",
    )
    assert main(["grade", *map(str, arguments)]) == 0

    second, first, third = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    seed = HOMEWORK.derive_seed("Student 1")
    assert [first[name] for name in ("student", "file", "total")] == ["Student 1", "a.toml", "7"]
    assert [first[f"q{n}_points"] for n in range(1, 6)] == ["1", "2", "1", "3", ""]
    assert int(first["q3_measured"]) == measure_meals(seed)[0]
    assert float(first["q4_measured"]) == pytest.approx(
        measure_meals(seed, exploitation_rate=0.001, plants=200)[1]
    )
    assert (second["student"], second["q5_answer"], second["q3_points"]) == (
        "'=Student 2",
        "'@sum",
        "0",
    )
    assert "Question 3 has the reading of Student 1 (a.toml)." in second["notes"]
    assert (third["total"], third["notes"]) == ("0", "It has 2 answers for 5 questions.")
    summary = capsys.readouterr().out
    assert "1. missed by 1 of 3 (1 chose 1)" in summary
    assert "3. missed by 2 of 3" in summary


@pytest.mark.parametrize(
    ("answer", "points", "diagnostic"),
    [
        ({"E": 0.001, "Plants": "200"}, 3, ""),
        ({"E": 0.001, "plants": 200, "rocks": 40}, 3, ""),
        ({}, 0, ""),
        ({"E": 0.001, "plants": 200, "rocks": 39}, 0, "It changes rocks"),
        ({"E": 0.001, "plants": 200, "seed": 1}, 0, "Unknown parameter"),
        ({"E": 0.001, "exploitation_rate": 1}, 0, "twice"),
        ({"plants": 4_000_000}, 0, "only 400 cells"),
        (0.5, 0, "not a table"),
    ],
)
def test_a_challenge_may_change_only_what_it_lists(answer, points, diagnostic):
    score = score_answer(HOMEWORK, HOMEWORK.questions[3], "Student 1", answer)
    assert (score.points, bool(score.diagnostic)) == (points, bool(diagnostic))
    assert diagnostic in score.diagnostic


@pytest.mark.parametrize(
    "answer",
    [
        {"width": 2000, "height": 2000},
        {"width": 200, "critters": 3000},
        {"memory": "table", "sight": 2, "critters": 30},
        {"width": 80, "sight": 8, "critters": 1000},
    ],
)
def test_a_challenge_cannot_make_grading_slow(answer):
    homework = parse_lesson(
        HOMEWORK_TEXT.replace('"plants"', '"width", "height", "memory", "sight"')
    )
    assert "times as long" in score_answer(homework, homework.questions[3], "A", answer).diagnostic


def test_groups_are_measured_one_by_one_or_together():
    groups = '[[groups]]\nname = "Few"\ncount = 2\n[[groups]]\nname = "Many"\ncount = 8\n[lesson]'
    text = HOMEWORK_TEXT.replace("[lesson]", groups).replace('"critters"', '"few.eta"')
    both = parse_lesson(text)
    few = parse_lesson(text.replace("within = 2", 'within = 2\ngroup = "few"'))
    seed = both.derive_seed("A")
    total, late = measure_meals(seed)
    assert score_answer(both, both.questions[2], "A", 0).measured == total
    assert score_answer(
        both, both.questions[3], "A", {"Few": {"η": 0.05}}
    ).measured == pytest.approx(late)
    world = both.scenario.start(seed)
    world.step(1000)
    assert (
        score_answer(few, few.questions[2], "A", 0).measured
        == world.group_curves[0].totals[-1, 1]
        < total
    )


def test_a_maze_reading_is_recomputed():
    head = 'maze = "cliff-walk"\n[lesson]\ntitle = "T"\nsteps = 3000\n[[questions]]\nask = "?"\n'
    homework = parse_lesson(head + 'measure = "episodes"\nwithin = 0')
    maze = Maze("cliff-walk", seed=homework.derive_seed("A"))
    maze.step(3000)
    points = [
        score_answer(homework, homework.questions[0], "A", maze.episodes + n).points for n in (0, 1)
    ]
    assert points == [1, 0]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_bulk_download_is_graded_without_preparation(tmp_path, is_zipped):
    earlier, later = (f"handed_in = 2027-01-0{day}T10:00:00Z\n" for day in (1, 2))
    files = {
        "one_123_assignsubmission_file/week1.toml.txt": "\ufeff"
        + format_correct_submission("Student 1").replace("\n", "\r\n"),
        "two_LATE_4_99_week1 (1)": format_submission("Student 2", 2, extra_lines=later),
        "two_z.toml": format_submission(" student  2", 2, 0.3, extra_lines=earlier),
        "three.zip": write_zip(
            tmp_path / "inner", {"w/x.toml": format_submission("Student 3", 2)}
        ).read_bytes(),
        "cut.toml": format_correct_submission("Student 4")[:-9],
        "wide.toml": format_correct_submission("Student 5").encode("utf-16"),
        "other.toml": format_submission("Student 6", 2, homework="Week 2"),
        "photo.png": b"\x89PNG" + os.urandom(300_000),
        "index.html": "<p>Submissions</p>",
        "homework.toml": HOMEWORK_TEXT,
        "empty.toml": "",
        "__MACOSX/._three.zip": b"\0\5",
    }
    source = (
        write_zip(tmp_path / "all.zip", files)
        if is_zipped
        else write_files(tmp_path / "all", files)
    )
    grades = grade(HOMEWORK, source)
    assert [(item.student, item.total) for item in grades.grades] == [
        ("Student 1", 7),
        ("student  2", 3),
        ("Student 2", 1),
        ("Student 3", 1),
    ]
    assert grades.grades[3].file == "three.zip/w/x.toml"
    assert "Same typed name as student  2 (two_z.toml)." in grades.grades[2].notes
    expected = {"cut.toml": "damaged", "empty.toml": "empty", "other.toml": "another homework"}
    expected |= {"wide.toml": "not UTF-8"}
    expected |= dict.fromkeys(["homework.toml", "index.html", "photo.png"], "not a hand-in")
    assert dict(grades.left_out).keys() == expected.keys()
    for name, reason in grades.left_out:
        assert expected[name] in reason
        assert name in grades.summary()


def test_errors_name_a_missing_directory_and_a_truncated_zip(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*nowhere"):
        grade(HOMEWORK, tmp_path / "nowhere")
    (tmp_path / "cut.zip").write_bytes(write_zip(tmp_path / "a", {"a": "b"}).read_bytes()[:-30])
    with pytest.raises(InputError, match=r"cut\.zip.*cut short"):
        grade(HOMEWORK, tmp_path / "cut.zip")


@settings(max_examples=100)
@given(
    st.integers(0, 4),
    TOML_VALUES | st.dictionaries(st.sampled_from(["E", "plants", "a.b", ""]), TOML_VALUES),
)
def test_any_answer_gets_a_score(number, answer):
    question = HOMEWORK.questions[number]
    assert score_answer(HOMEWORK, question, "A", answer).points in (0, None, question.points)


def test_a_submission_round_trips(tmp_path):
    answers = (
        2,
        -0.5,
        "",
        {"Few.learning_rate": 0.1, "wind": (0, 1), "update": "sarsa"},
        'A "b"\n\\ é',
    )
    path = tmp_path / "mine.toml"
    Submission("Week 1", "Student 1", answers).save(path)
    loaded = Submission.from_bytes(path.read_bytes())
    assert loaded.answers == (*answers[:3], answers[3] | {"wind": [0, 1]}, answers[4])
    assert loaded.handed_in
    assert '{"Few.learning_rate" = 0.1, wind = [0, 1], update = "sarsa"},' in path.read_text()


def create_maze_challenge(maze, measure):
    return parse_lesson(
        f'maze = "{maze}"\n[lesson]\ntitle = "T"\n[[questions]]\nask = "?"\n'
        f'measure = "{measure}"\nat_least = 0\nmay_change = ["gamma", "slip", "bump_reward"]'
    )


SLOW_CONVERGENCE_PARAMS = {
    "gamma": 0.999999999,
    "bump_reward": 5,
}  # value iteration needs 10⁹ sweeps to converge


@pytest.mark.parametrize("measure", MAZE_METRIC_SETS["step"].list_columns([]))
@pytest.mark.parametrize("maze", ["frozen-lake", "shortcut"])
def test_maze_scoring_matches_the_experiment_metric(maze, measure):
    homework = create_maze_challenge(maze, measure)
    answer = {"gamma": 0.9999, "slip": 0.1}
    experiment = Experiment(homework.scenario.changed(answer), {}, repeats=1, steps=1000, seed=0)
    model = experiment.scenario.start(homework.derive_seed("A"))
    results = Results(experiment)
    results.add_run(0, experiment.metric_set.measure_run(model, experiment.edges, lambda: None))
    score = score_answer(homework, homework.questions[0], "A", answer)
    assert (score.measured, score.diagnostic) == (results.rows()[0][measure], "")


@pytest.mark.parametrize(
    ("measure", "points", "max_call_count"), [("goals", 1, 0), ("optimal", 0, 12)]
)
def test_a_maze_is_solved_only_for_a_measure_that_needs_it_and_not_for_long(
    monkeypatch, measure, points, max_call_count
):
    calls = []
    iterate = value_iteration._run_gauss_seidel_sweeps
    monkeypatch.setattr(
        value_iteration, "_run_gauss_seidel_sweeps", lambda *args: calls.append(1) or iterate(*args)
    )
    homework = create_maze_challenge("frozen-lake", measure)
    score = score_answer(homework, homework.questions[0], "A", SLOW_CONVERGENCE_PARAMS)
    assert (score.points, "too long to work out" in score.diagnostic) == (points, not points)
    assert len(calls) <= max_call_count


def test_a_run_too_long_to_grade_is_refused_by_its_line():
    text = '[lesson]\ntitle = "T"\nsteps = 1000000000\n[[questions]]\nask = "?"\n'
    assert parse_lesson(text).steps == 10**9
    with pytest.raises(InputError, match=r"line 3: .* at most 90,909,090 in this world"):
        parse_lesson(text + 'measure = "meals"\nwithin = 1')


def test_a_hand_typed_answer_counts_as_it_would_in_the_window():
    homework = parse_lesson(
        HOMEWORK_TEXT.replace('"One", "Two", "Three"', "2, 20, 1").replace(
            "0.01", "0.001\nplants = 200"
        )
    )
    choice, number, reading = homework.questions[:3]
    meal_count = measure_meals(homework.derive_seed("A"), exploitation_rate=0.001, plants=200)[0]
    assert 1000 <= meal_count < 10**6
    assert score_answer(homework, reading, "A", f"{meal_count:,}").points == 1
    assert [score_answer(homework, choice, "A", item).points for item in (2, 20, "20", 1)] == [
        1,
        1,
        1,
        0,
    ]
    assert score_answer(homework, choice, "A", "b").diagnostic == "“b” is not one of the choices."
    assert "could mean 1250 or 1.25." in score_answer(homework, number, "A", "1,250").diagnostic


def test_files_that_need_attention_come_before_a_course_sites_receipts(tmp_path):
    files = {
        "a.txt": "Name: A",
        "b.toml": HOMEWORK.create_student_copy().text,
        "c.toml": "student = ",
    }
    lines = grade(HOMEWORK, write_files(tmp_path, files)).summary().splitlines()[-3:]
    assert [line.split(":")[0].strip() for line in lines] == ["b.toml", "c.toml", "a.txt"]
    assert "a homework's questions" in lines[0]


def test_oversized_lists_are_rejected_before_parsing():
    names = ", ".join(['"nonsense"'] * 101)
    with pytest.raises(InputError, match="at most 100 parameters"):
        parse_lesson(f'{HOMEWORK_TEXT}\n[[questions]]\nask = "?"\nmay_change = [{names}]')
    homework = create_maze_challenge("frozen-lake", "goals")
    assert (
        "widest maze"
        in score_answer(homework, homework.questions[0], "A", {"wind": "1 " * 10**5}).diagnostic
    )
