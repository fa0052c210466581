"""A saved run keeps a learner's plain data, and holds no code."""

import json
import zipfile
from collections import defaultdict, deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import smarts
from smarts.custom_learners import serialization
from smarts.custom_learners.loader import STARTER_PATH
from smarts.custom_learners.serialization import StateReader, StateWriter
from tests.support.learners import (
    Mine,
    Noisy,
    create_learner_maze,
    create_learner_world,
    get_learned_state,
)


@pytest.mark.parametrize("create_model", [create_learner_maze, create_learner_world])
@pytest.mark.parametrize(
    "learner", [Noisy, smarts.load_learner(STARTER_PATH.with_name("replay.py"))]
)
def test_a_file_resumes_exactly_once_its_learner_is_supplied(create_model, learner, tmp_path):
    model = create_model(learner)
    model.step(120)
    path = tmp_path / "run.smarts"
    model.save(path)
    without_class = type(model).load(path)
    with pytest.raises(smarts.LearnerError, match=f"needs the learner {learner.__name__}"):
        without_class.step()
    with pytest.raises(smarts.InputError, match="not Mine"):
        without_class.use_learner(Mine)
    without_class.save(path)
    loaded = type(model).load(path, learner=learner)
    assert model.step(100) == loaded.step(100)
    assert get_learned_state(model) == get_learned_state(loaded)


class Part:
    def __init__(self):
        self.count = 0


class MixedState(Mine):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.part = Part()
        self.seen = defaultdict(int)
        self.other = iter([1, 2])
        self.alias = self.weights

    def learn(self, step):
        self.part.count += 1
        self.seen[step.inputs.tobytes()] += 1


def test_unserializable_attributes_are_reported_and_the_rest_are_saved(tmp_path):
    maze = create_learner_maze(MixedState)
    maze.step(9)
    path = tmp_path / "run.smarts"
    with pytest.warns(UserWarning, match=r"Not kept: MixedState\.other\. "):
        maze.save(path)
    learner = smarts.Maze.load(path, learner=MixedState, allow_partial_state=True).learner
    assert (learner.part.count, sum(learner.seen.values()), learner.seen[b""]) == (9, 9, 0)
    assert learner.alias is learner.weights


KEYS = st.integers() | st.text() | st.binary() | st.booleans() | st.none()
VALUES = st.recursive(
    KEYS | st.floats() | st.floats().map(np.float64) | st.lists(st.booleans()).map(np.array),
    lambda inner: (
        st.lists(inner).map(tuple) | st.lists(inner).map(deque) | st.dictionaries(KEYS, inner)
    ),
    max_leaves=8,
)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(VALUES)
def test_plain_data_round_trips(value):
    writer = StateWriter()
    text = json.dumps(writer.write_value(value))
    assert repr(StateReader(bytes(writer.data)).read_value(json.loads(text))) == repr(value)


@pytest.mark.parametrize(
    ("old", "new"), [(b'"<f8"', b'"|O8"'), (b"[0, n", b"[7, n"), (b'"array"', b'"eval!"')]
)
def test_corrupt_learner_state_is_rejected(old, new, tmp_path):
    create_learner_maze(Mine).save(tmp_path / "a.smarts")
    with (
        zipfile.ZipFile(tmp_path / "a.smarts") as source,
        zipfile.ZipFile(tmp_path / "b.smarts", "w") as corrupted,
    ):
        for name in source.namelist():
            corrupted.writestr(
                name, source.read(name).replace(old, new) if "text" in name else source.read(name)
            )
    with pytest.raises(smarts.InputError, match="damaged"):
        smarts.Maze.load(tmp_path / "b.smarts")


def test_an_oversized_attribute_does_not_prevent_saving_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(serialization, "MAX_STATE_BYTES", 20_000)
    world = create_learner_world(Mine)
    world.step(9)
    world.critters[2].learner.memory = [np.zeros(100) for _ in range(50)]
    path = tmp_path / "run.smarts"
    assert world.write_file(path) == ["Mine.memory"]
    loaded = smarts.World.load(path, learner=Mine, allow_partial_state=True)
    assert get_learned_state(loaded) == get_learned_state(world)
