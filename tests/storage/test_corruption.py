"""Corrupted files that contain optional features, evolution, custom learners or homework."""

import json
import os
import random

import pytest

from smarts import Brain, InputError, Learner, Results, World, grade
from smarts.lessons.dry_run import describe_dry_run
from smarts.lessons.lesson import Lesson
from smarts.params.limits import MAX_STEPS
from smarts.simulation.loader import open_file
from smarts.tasks.critters import reports
from tests.support.archives import corrupt_array, corrupt_file, corrupt_line, corrupt_record
from tests.support.paths import SAMPLES
from tests.support.worlds import SMALL, assert_consistent

TRIAL_COUNT = int(os.environ.get("SMARTS_FUZZ_TRIES", 15))
ARCHIVES = ["world-3.smarts", "evolution-3.smarts", "learner-3.smarts", "homework-3.smarts"]
ARCHIVES += ["critter-3.critter", "experiment-3.smarts"]
TABLE_BUILDERS = (
    reports.build_curve_table,
    reports.build_weight_table,
    reports.build_generation_table,
    reports.build_gene_table,
)


class Kept(Learner):
    def __init__(self, *_):
        self.turns = 0

    def q_values(self, inputs):
        return [0] * 7


def verify_usable(loaded, output_path):
    """Inspect and run `loaded`, and save it to `output_path` as a file that opens."""
    if isinstance(loaded, Results):
        return json.dumps(loaded.rows(), allow_nan=False)
    if isinstance(loaded, Lesson):
        return loaded.questions and loaded.save_for_students(output_path.with_suffix(".toml"))
    world = loaded
    if isinstance(loaded, Brain):
        world = World(SMALL, 1)
        world.add_critter(brain=loaded)
    if world.params.learner_classes:
        world.use_learner(Kept)
    for _ in range(2):
        for critter in world.critters[::2]:
            _ = critter.last_step, critter.birth, critter.fitness, critter.report_card()
        world.step(25)
    assert_consistent(world)
    json.dumps(
        [
            reports.summarize_world(world),
            [list(build_table(world).rows) for build_table in TABLE_BUILDERS],
        ],
        allow_nan=False,
    )
    world.save(output_path)
    return world.steps > MAX_STEPS or World.load(output_path)  # corruption can set the last step


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        *((name, corrupt) for name in ARCHIVES for corrupt in (corrupt_array, corrupt_record)),
        *(("homework-2.toml", corrupt) for corrupt in (corrupt_file, corrupt_line)),
    ],
)
def test_a_corrupted_file_is_rejected_or_usable(tmp_path, name, corrupt):
    rng = random.Random(2)
    path = tmp_path / name
    error_messages = []
    trial_count = TRIAL_COUNT * (
        4 if name.endswith(".toml") else 1
    )  # text is fast, and seldom stays valid
    for _ in range(trial_count):
        corrupt(rng, SAMPLES / name, path)
        try:
            loaded = open_file(path)
        except InputError as error:
            error_messages.append(str(error))
        else:
            verify_usable(loaded, tmp_path / "again.smarts")
    assert len(error_messages) < trial_count
    assert all(name in message for message in error_messages)


@pytest.mark.parametrize("corrupt", [corrupt_file, corrupt_line])
def test_every_corrupted_submission_is_graded_or_reported(tmp_path, corrupt):
    rng = random.Random(2)
    names = [f"{number}.toml" for number in range(4 * TRIAL_COUNT)]
    for name in names:
        corrupt(rng, SAMPLES / "hand-in-2.toml", tmp_path / name)
    grades = grade(SAMPLES / "homework-2.toml", tmp_path)
    assert sorted([*(entry.file for entry in grades.grades), *dict(grades.left_out)]) == sorted(
        names
    )
    grades.to_csv(tmp_path / "grades.csv")
    assert "damaged" in grades.summary()


def test_the_uncorrupted_samples_load_completely():
    homework = Lesson.load(SAMPLES / "homework-2.toml")
    (graded,) = grade(homework, SAMPLES / "hand-in-2.toml").grades
    assert (graded.student, graded.total, graded.marks[4].answer) == ("Student 1", 7, "Because.")
    assert "5 questions, 11 points" in describe_dry_run(homework)
    progress = World.load(SAMPLES / "homework-3.smarts").lesson_progress
    assert (progress.lesson.questions, progress.stage) == (homework.questions, 2)
    assert "0.35" in repr(progress.answers)
