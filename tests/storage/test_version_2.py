"""The version 2 samples load completely, and resume as they did when they were saved.

Neither the samples nor the expected values may change. Later versions add their own samples.
"""

import json

import numpy as np
import pytest

from smarts import Brain, Maze, Results, World
from smarts.experiments.sweep import complete_runs
from smarts.simulation.loader import open_file
from tests.regression.runs import hash_values
from tests.support.archives import read_members, read_stored_array
from tests.support.paths import SAMPLES
from tests.support.version_1 import OBSERVED, widen_observations

ARCHIVES = [
    "world-2.smarts",
    "maze-2.smarts",
    "critter-2.critter",
    "experiment-2.smarts",
    "maze-experiment-2.smarts",
]
# After 1,000 more steps: meals or episodes, a hash of the cells or visits, and one of the weights.
EXPECTED_AFTER_RESUMING = {
    "world-2.smarts": (1247, "8915b8daa25e", "1fe419d57f6e"),
    "scenario-2.toml": (1191, "fab84d6b3050", "946f348d362d"),
    "lesson-2.toml": (552, "02cf167b6e6a", "350b02532fd9"),
    "maze-2.smarts": (65, "100040300d18", "b4a1e149a068"),
    "maze-2.toml": (67, "92110a25340f", "01e3eb599397"),
}


def summarize_model(model):
    if isinstance(model, Maze):
        return model.episodes, hash_values(model.visits), hash_values(model.q)
    weights = np.hstack([critter.weights for critter in model.critters])
    return model.totals.meals, hash_values(model.cells), hash_values(weights)


def assert_preserved(old, new):
    """Assert that `new` contains `old`. Later versions may add keys and append to lists."""
    if isinstance(old, dict):
        for key in old:
            assert_preserved(old[key], new[key])
    else:
        assert old == (new[: len(old)] if isinstance(old, list) else new)


@pytest.mark.parametrize("name", ARCHIVES)
def test_resaving_a_sample_loses_nothing(tmp_path, name):
    open_file(SAMPLES / name).save(tmp_path / name)
    old, new = read_members(SAMPLES / name), read_members(tmp_path / name)
    record, resaved_record = (json.loads(members.pop("smarts.json")) for members in (old, new))
    assert record.pop("version") == 2
    record.get("group", {}).pop("count", None)  # means nothing for one critter
    if record.pop("scenario", None):  # the length of this text
        assert_preserved(*(json.loads(members.pop("scenario")) for members in (old, new)))
    assert_preserved(record, resaved_record)
    if record["kind"] == "world":
        old |= {member: widen_observations(old[member]) for member in OBSERVED}
    assert [member for member in old if new[member] != old[member]] == []


@pytest.mark.parametrize("name", EXPECTED_AFTER_RESUMING)
def test_a_sample_resumes_as_recorded(name):
    model = (Maze if name.startswith("maze") else World).load(SAMPLES / name)
    model.step(1000)
    assert summarize_model(model) == EXPECTED_AFTER_RESUMING[name]


def test_the_world_sample_matches_its_scenario():
    path = SAMPLES / ARCHIVES[0]
    world = World.load(path)
    fresh = World.load(SAMPLES / "scenario-2.toml")
    assert (world.steps, world.seed, world.changes) == (63, 12, ((40, "γ = 0.8"),))
    assert world.note == fresh.note == "Three rules.\nWatch γ."
    assert [
        (critter.last_step.update, critter.last_step.exploration) for critter in world.critters
    ] == [
        ("sarsa", "epsilon"),
        ("expected-sarsa", "falling-epsilon"),
        ("expected-sarsa", "age"),
        ("q-learning", "age"),
    ]
    weights = np.hstack([critter.weights for critter in world.critters])
    assert weights.T.ravel().tolist() == read_stored_array(path, "weights", "<f8")
    fresh.step(40)
    fresh.params = fresh.params.changed({"gamma": 0.8})
    fresh.step(23)
    assert (fresh.params, summarize_model(fresh)) == (world.params, summarize_model(world))


def test_the_maze_sample_matches_its_scenario():
    path = SAMPLES / ARCHIVES[1]
    maze = Maze.load(path)
    fresh = Maze.load(SAMPLES / "maze-2.toml")
    assert (maze.seed, maze.note, maze.changes) == (12, "Mind the hole.", ((100, "γ = 0.9"),))
    assert (maze.last_step.update, maze.params.trace_decay) == ("expected-sarsa", 0.7)
    assert maze.plan.to_compact_text().split() == ["S...", ".#H.", "C..$"]
    assert maze.q.ravel().tolist() == read_stored_array(path, "weights", "<f8")
    assert (
        maze.state.agent[0].traces == len(read_stored_array(path, "traces/eligibility", "<f8")) >= 3
    )
    fresh.step(100)
    fresh.params = fresh.params.changed({"gamma": 0.9})
    fresh.step(maze.steps - 100)
    assert (fresh.params, summarize_model(fresh)) == (maze.params, summarize_model(maze))


def test_the_critter_sample_matches_the_world_sample():
    brain = Brain.load(SAMPLES / ARCHIVES[2])
    critter = World.load(SAMPLES / ARCHIVES[0]).critters[1]
    assert (brain.age, brain.group.update, brain.group.half_age) == (63, "expected-sarsa", 20)
    assert brain.weights.any()
    assert brain.weights.tolist() == critter.weights.tolist()
    assert brain.visited.tolist() == critter.brain.visited.tolist()


@pytest.mark.parametrize(("name", "row_count"), [(ARCHIVES[3], 2 * 2 * 4), (ARCHIVES[4], 3 * 2)])
def test_an_experiment_sample_is_reproducible(name, row_count):
    results = Results.load(SAMPLES / name)
    repeated = complete_runs(Results(results.experiment))
    assert len(results.rows()) == row_count
    for old, new in zip(results.rows(), repeated.rows(), strict=True):
        assert {column: new[column] for column in old} == pytest.approx(old)
    for metric, curves in results.curves.items():
        assert repeated.curves[metric] == pytest.approx(curves)


def test_the_lesson_sample_loads_completely():
    lesson = open_file(SAMPLES / "lesson-2.toml")
    assert (lesson.title, lesson.plots) == ("On average", ("meals", "followed"))
    assert (lesson.steps, lesson.speed, lesson.select, lesson.drive) == (200, 10, 2, True)
    assert (lesson.choices, lesson.answer, lesson.watch) == (("Yes", "No"), 2, "Press **Step**.")
    assert lesson.scenario.params.update == "expected-sarsa"
