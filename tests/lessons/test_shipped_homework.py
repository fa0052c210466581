"""The two bundled homeworks: their answers, and their fairness across students' seeds."""

import itertools
import re
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from smarts import Params, World
from smarts.lessons.lesson import Lesson
from smarts.lessons.questions import KEYS, Question
from smarts.lessons.scoring import measure_question, score_answer
from smarts.storage.files import RESOURCES
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.scenario import WorldScenario
from tests.support.paths import ROOT

NAMES = ("critters", "gridworlds")
STUDENTS = [f"Student {number}" for number in range(60)]
MOVE = 0
EAST = 1
WEST = 3
START = (0, 2)
OPTIMISTIC_PARAMS = {"discount_rate": 0.9, "choice": "epsilon", "initial_value": 10}


@cache
def load_homework(name):
    return Lesson.load(str(RESOURCES / "homework" / f"{name}.toml"))


def get_question(name, number):
    return load_homework(name).questions[number - 1]


def get_expected_answer(name, number):
    """Return the answer in the file: a choice's text, or a number with its tolerance."""
    question = get_question(name, number)
    if question.choices:
        return question.choices[question.answer - 1]
    return pytest.approx(question.answer, abs=question.within)


def measure_students(name, question, students=STUDENTS, **changes):
    homework = load_homework(name)
    scenario = homework.scenario.changed(changes)
    return [
        measure_question(homework, question, scenario, homework.derive_seed(student))
        for student in students
    ]


@pytest.mark.parametrize("name", NAMES)
def test_it_has_every_question_type_and_no_hard_wrapped_lines(name):
    assert {question.kind for question in load_homework(name).questions} == set(KEYS)
    assert not any(
        re.search(r".\n(?!\n|\d\. )", question.ask) for question in load_homework(name).questions
    )


@pytest.mark.parametrize("name", NAMES)
def test_only_questions_on_the_students_own_run_carry_points(name):
    for question in load_homework(name).questions:
        requests_run_values = question.kind == "text" and "Give " in question.ask
        assert bool(question.points) == bool(question.measure or requests_run_values), question.ask


def test_they_are_packaged():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    patterns = project["tool"]["setuptools"]["package-data"]["smarts.resources"]
    packaged = {path for pattern in patterns for path in Path(str(RESOURCES)).glob(pattern)}
    assert {path.stem for path in packaged if path.parent.name == "homework"} == set(NAMES)


@pytest.mark.parametrize(
    ("name", "number"), [("critters", 1), ("critters", 2), ("gridworlds", 1), ("gridworlds", 2)]
)
def test_another_students_reading_is_rarely_correct(name, number):
    question = get_question(name, number)
    differences = np.array(
        [abs(a - b) for a, b in itertools.combinations(measure_students(name, question), 2)]
    )
    assert np.median(differences) > 30 * question.within
    assert np.mean(differences <= question.within) < 0.03


@pytest.mark.parametrize(
    ("name", "number", "solution"),
    [
        ("critters", 10, {"Eager.learning_rate": 0.05}),
        ("critters", 11, {"Hasty.exploitation_rate": 0.0003}),
        ("critters", 12, {"rest_punishment": 2}),
        ("gridworlds", 10, {"discount_rate": 0.9}),
        ("gridworlds", 12, OPTIMISTIC_PARAMS),
    ],
)
def test_a_challenge_takes_a_change_and_everyone_can_meet_it(name, number, solution):
    homework = load_homework(name)
    question = get_question(name, number)
    assert {score_answer(homework, question, student, {}).points for student in STUDENTS} == {0}
    assert {score_answer(homework, question, student, solution).points for student in STUDENTS} == {
        question.points
    }


def step_newborn_onto_plant(**changes):
    drawing = ". . . .\n. C P .\n. . . .\n. . . ."
    scenario = WorldScenario.from_dict({"map": drawing, "headings": [0], **changes})
    world = World.from_scenario(scenario)
    (critter,) = world.critters
    critter.drive(MOVE)
    world.step()
    return critter.last_step, critter.weights[MOVE] @ critter.last_step.inputs


def test_the_critter_calculations():
    meal, value = step_newborn_onto_plant()
    assert (meal.change, value) == (
        get_expected_answer("critters", 4),
        get_expected_answer("critters", 5),
    )
    assert (
        get_expected_answer("critters", 6)
        == -Params().turn_punishment + Params().discount_rate * 80
    )
    meal, value = step_newborn_onto_plant(learning_rate=0.5, eating_reward=12)
    assert (meal.target, value) == (10, get_expected_answer("critters", 8))


def test_the_hasty_earn_little_and_are_as_strong():
    def measure_median(column, group):
        question = Question("reading", "", measure=column, group=group)
        return np.median(measure_students("critters", question, STUDENTS[:9]))

    assert get_expected_answer("critters", 3).startswith("Resting is free")
    assert (
        measure_median("late_reinforcement", "Hasty")
        < measure_median("late_reinforcement", "Steady") / 10
    )
    assert measure_median("final_strength", "Hasty") == pytest.approx(
        measure_median("final_strength", "Steady"), abs=50
    )


def test_with_no_discount_a_turn_to_a_plant_is_worth_only_its_cost():
    world = World(Params(discount_rate=0), seed=1)
    world.step(4000)
    behind = [Texture.EMPTY] * 3 + [Texture.PLANT] + [Texture.EMPTY] * 2
    turns = [critter.what_if(behind).outputs[3] for critter in world.critters]
    assert get_expected_answer("critters", 7) == "That a plant behind is worth turning to"
    assert turns == pytest.approx([-2] * 10, abs=0.5)


def create_gridworld(**changes):
    return load_homework("gridworlds").scenario.changed(changes).start(1)


def test_random_moves_teach_everyone_the_best_values():
    homework = load_homework("gridworlds")
    assert get_expected_answer("gridworlds", 3) == "The values of the best policy"
    for student in STUDENTS:
        maze = homework.scenario.start(homework.derive_seed(student))
        maze.step(homework.steps)
        assert np.abs(maze.q - maze.q_optimal).max() < 0.01
        assert maze.q[START][EAST] == get_expected_answer("gridworlds", 4)
        assert maze.q[START].argmax() == WEST


def test_the_gridworld_calculations():
    tied = create_gridworld(goal_reward=get_question("gridworlds", 5).answer).q_optimal[START]
    assert tied[EAST] == pytest.approx(tied[WEST])
    assert get_expected_answer("gridworlds", 6) == 10 * (
        1 - (1 - create_gridworld().params.learning_rate) ** 3
    )
    at_start = [create_gridworld().solve(iterations=count)[START] for count in range(4)]
    assert np.flatnonzero(at_start)[0] == get_expected_answer("gridworlds", 7)
    assert get_expected_answer("gridworlds", 8) == "Where each move leads, and what it pays"
    one_step = create_gridworld(slip=0.2, discount_rate=0).q_optimal
    assert one_step[0, 4, EAST] == get_expected_answer("gridworlds", 9)
    best = [create_gridworld(discount_rate=rate).q_optimal[START].argmax() for rate in (0.56, 0.57)]
    assert best == [WEST, EAST]


def test_an_agent_that_seldom_explores_keeps_to_the_near_exit():
    question = get_question("gridworlds", 12)
    low_exploration_params = OPTIMISTIC_PARAMS | {"initial_value": 0, "epsilon": 0.01}
    assert np.median(measure_students("gridworlds", question, **low_exploration_params)) < 10
    assert 200 < np.median(measure_students("gridworlds", question, STUDENTS[:9])) < 600
