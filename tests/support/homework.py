"""A homework with every question type, answers computed without the grader, and file helpers."""

import zipfile

import numpy as np
from hypothesis import strategies as st

from smarts import Params, World
from smarts.lessons.lesson import Lesson
from smarts.storage.toml_io import parse_toml
from tests.support.paths import ROOT

HOMEWORK_TEXT = (
    """\
seed = 7
exploitation_rate = 0.01

[lesson]
title = "Week 1"
steps = 1000
explain = "The secret is resting."

[[questions]]  # the second is right
ask = "Which?"
choices = ["One", "Two", "Three"]
answer = 2

[[questions]]
ask = "How much?"
points = 2
answer = 0.3
within = 0.1

[[questions]]
ask = "How many meals?"
measure = "meals"
within = 2

[[questions]]
ask = "Make them eat."
points = 3
measure = "late_meals"
at_least = 0.04
may_change = ["E", "plants", "critters"]

[[questions]]
ask = """
    + '"""'
    + """Why?
answer = 5
[[questions]]
"""
    + '"""'
    + """
points = 4
"""
)
CHALLENGE_ANSWER = "{ exploitation_rate = 0.001, plants = 200 }"


DOWNLOADS = ROOT / "tests" / "grading" / "downloads"
DOWNLOADS_HOMEWORK = DOWNLOADS / "homework.toml"
TOML_VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text("1 a\n\0,.-é", max_size=5) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.fixed_dictionaries({"a": inner}),
    max_leaves=4,
)


def parse_lesson(text):
    return Lesson.from_dict(parse_toml(text), text)


HOMEWORK = parse_lesson(HOMEWORK_TEXT)


def write_files(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def measure_meals(seed, steps=1000, **changes):
    """Return the total meals, and the meals per critter and step in the last fifth of `steps`."""
    world = World(Params(**{"exploitation_rate": 0.01} | changes), seed)
    world.step(steps * 4 // 5)
    early_meals = world.totals.meals
    world.step(steps // 5)
    return world.totals.meals, np.subtract(world.totals.meals, early_meals) / (10 * steps / 5)


def format_submission(student, *answers, homework="Week 1", extra_lines=""):
    answer_text = ", ".join(map(str, answers))
    return (
        f'homework = "{homework}"\nstudent = "{student}"\n{extra_lines}answers = [{answer_text}]\n'
    )
