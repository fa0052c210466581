"""Sweeps, lessons and homework on a bandit."""

import pytest

from smarts import InputError, Results, Task, grade, sweep
from smarts.lessons.dry_run import describe_dry_run
from tests.support.archives import get_result_tables
from tests.support.homework import format_submission, parse_lesson, write_files

LESSON_TEXT = """\
task = "bandit"
seed = 7
epsilon = 0

[lesson]
title = "Week 1"
steps = 1000
drive = true
plots = ["reward", "optimal_action_share"]
predict = "Does a greedy agent find the best arm?"
choices = ["Always", "Sometimes"]
answer = 2
watch = "Press **Run**."
explain = "It keeps the first arm that pays."
"""
QUESTIONS_TEXT = """
[[questions]]
ask = "What is the mean reward?"
measure = "mean_reward"
within = 0.001

[[questions]]
ask = "Make it take the best arm in 5% to 15% of the steps."
points = 2
measure = "optimal_action_share"
at_least = 0.05
at_most = 0.15
may_change = ["epsilon"]
"""


def get_totals(task):
    return dict(zip(task.sample_columns, task.sample, strict=True))


# The late steps are the last 10 of 50 bins, whose width is a multiple of the sample interval.
@pytest.mark.parametrize(("step_count", "late_count"), [(1, 1), (50, 10), (1000, 200), (1003, 187)])
def test_each_row_of_a_sweep_matches_its_replayed_run(step_count, late_count):
    results = sweep(
        {"arms": [2, 5]}, Task("bandit", drift=0.1), repeats=2, steps=step_count, seed=1
    )
    assert len(results.rows()) == 4
    for row in results.rows():
        task = results.experiment.start(row["run"])
        assert (task.seed, task.params.arms, task.params.drift) == (row["seed"], row["arms"], 0.1)
        task.step(step_count - late_count)
        early = get_totals(task)
        task.step(late_count)
        totals = get_totals(task)
        assert row["reward"] == totals["reward"]
        for total, metric in ("reward", "mean_reward"), ("optimal_action_share",) * 2:
            assert row[metric] == pytest.approx(totals[total] / step_count)
            late_rate = (totals[total] - early[total]) / late_count
            assert row[f"late_{total}"] == pytest.approx(late_rate)


def test_saved_results_load_and_repeat(tmp_path):
    results = sweep({"epsilon": [0, 0.1]}, "bandit", repeats=3, seed=1)
    results.save(tmp_path / "results.smarts")
    loaded = Results.load(tmp_path / "results.smarts")
    repeated = sweep(loaded.experiment.vary, loaded, repeats=3, seed=1, workers=1)
    assert loaded.experiment.steps == 1000
    assert get_result_tables(loaded) == get_result_tables(repeated) == get_result_tables(results)


def test_a_lesson_opens_as_its_task(tmp_path):
    path = write_files(tmp_path, {"lesson.toml": LESSON_TEXT}) / "lesson.toml"
    task = Task.load(path)
    assert (task.name, task.seed, task.params.epsilon) == ("bandit", 7, 0)


@pytest.mark.parametrize(
    ("valid_text", "invalid_text", "expected_message"),
    [
        ('["reward",', '["return",', "optimal_action_share"),
        ("drive = true", "select = 1", "select"),
        ('"mean_reward"', '"late_meals"', "late_reward"),
        ('["epsilon"]', '["plants"]', "plants"),
    ],
)
def test_what_a_bandit_lacks_is_rejected_in_homework(valid_text, invalid_text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        parse_lesson((LESSON_TEXT + QUESTIONS_TEXT).replace(valid_text, invalid_text))


def test_homework_is_graded_on_each_students_own_bandit(tmp_path):
    homework = parse_lesson(LESSON_TEXT + QUESTIONS_TEXT)
    assert "2 questions, 3 points" in describe_dry_run(homework)
    task = Task("bandit", seed=homework.derive_seed("Ada"), epsilon=0)
    task.step(1000)
    reading = round(get_totals(task)["reward"] / 1000, 3)
    submissions = {
        "a.toml": format_submission("Ada", reading, "{ epsilon = 1 }"),
        "b.toml": format_submission("Bob", reading, "{ epsilon = 0.1 }"),
        "c.toml": format_submission("Cy", '""', '{ choice = "random" }'),
    }
    grades = grade(homework, write_files(tmp_path, submissions)).grades
    assert {entry.student: entry.total for entry in grades} == {"Ada": 3, "Bob": 0, "Cy": 0}
