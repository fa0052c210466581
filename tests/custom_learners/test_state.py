"""A learner's state is restored in full, or the run continues only on request."""

import json
import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import smarts
from smarts.cli import main
from tests.support import stateful_learners
from tests.support.learners import (
    Mine,
    create_learner_maze,
    create_learner_world,
    get_learned_state,
)
from tests.support.paths import SAMPLES
from tests.support.stateful_learners import Opaque, Stateful

BOTH_MODELS = pytest.mark.parametrize("create_model", [create_learner_maze, create_learner_world])


def run_model(create_model, learner, step_count):
    model = create_model(learner)
    model.step(step_count)
    return model


@BOTH_MODELS
def test_saving_copying_and_pickling_continue_as_an_uninterrupted_run(create_model, tmp_path):
    model = run_model(create_model, Stateful, 60)
    path = tmp_path / "run.smarts"
    model.save(path)
    type(model).load(path).save(path)  # without its class, the state is passed through
    copies = [type(model).load(path, Stateful), model.copy(), pickle.loads(pickle.dumps(model))]
    expected = get_learned_state(run_model(create_model, Opaque, 100))
    for continued in [*copies, model]:
        continued.step(40)
        assert get_learned_state(continued) == expected


@BOTH_MODELS
def test_rewinding_uses_the_state_methods(create_model):
    timeline = smarts.Timeline(run_model(create_model, Stateful, 20))
    timeline.advance(lambda model: model.step(40))
    timeline.go_to(timeline.moment_at(35))
    assert get_learned_state(timeline.model) == get_learned_state(
        run_model(create_model, Opaque, 35)
    )
    with pytest.raises(smarts.LearnerError, match=r"cannot be rewound or copied.*get_state"):
        create_model(Opaque).copy()


@BOTH_MODELS
def test_a_partial_state_needs_permission(create_model, tmp_path):
    model = run_model(create_model, Opaque, 30)
    path = tmp_path / "run.smarts"
    assert model.write_file(path) == ["Opaque.network"]
    type(model).load(path).write_file(path)
    with pytest.raises(smarts.PartialStateError, match="allow_partial_state") as caught:
        type(model).load(path, Opaque)
    assert pickle.loads(pickle.dumps(caught.value)).omitted == ["Opaque.network"]
    opened = type(model).load(path, Opaque, allow_partial_state=True)
    learner = opened.learner if create_model is create_learner_maze else opened.critters[-1].learner
    assert learner.update_count == 30
    assert np.abs(learner.weights).max() < 0.1
    assert opened.changes[-1] == (30, "reset Opaque.network")


def test_a_rejected_reload_changes_nothing():
    maze = run_model(create_learner_maze, Opaque, 30)
    with pytest.raises(smarts.PartialStateError):
        maze.use_learner(type("Opaque", (Opaque,), {}))
    maze.step(10)
    assert get_learned_state(maze) == get_learned_state(run_model(create_learner_maze, Opaque, 40))


def load_negated_weights(learner, state):
    learner.weights[:] = -state["network"]["weights"]


@pytest.mark.parametrize(
    ("methods", "expected"),
    [
        ({"get_state": lambda self: 1 / 0}, "get_state() (ZeroDivisionError"),
        ({"get_state": lambda self: self.network}, "it returned a value of type Network"),
        ({"set_state": lambda self, state: state["typo"]}, "set_state() (KeyError: 'typo')"),
        ({"set_state": lambda self, state: None}, "Stateful.network"),
        ({"set_state": load_negated_weights}, "it differs after set_state"),
    ],
)
def test_a_faulty_state_method_is_reported_and_the_run_is_saved(methods, expected, tmp_path):
    learner = type("Stateful", (Stateful,), methods)
    world = run_model(create_learner_world, learner, 30)
    path = tmp_path / "run.smarts"
    assert expected in world.write_file(path)[0]
    assert smarts.World.load(path).steps == 30
    with pytest.raises(smarts.LearnerError):
        smarts.World.load(path, learner)
    with pytest.raises(smarts.LearnerError, match="cannot be rewound or copied"):
        world.copy()


class Tensor(stateful_learners.Module):
    __slots__ = ("values",)

    def __init__(self, values):
        self.values = values

    def tolist(self):
        return self.values.tolist()


class IncompleteState(Stateful):
    """Its state methods omit two objects that change, and one that is constant."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.optimizer = SimpleNamespace(network=self.network, moments={})
        self.target = Tensor(self.weights.copy())
        self.config = SimpleNamespace(network=self.network, path=Path("log.txt"))

    def learn(self, step):
        super().learn(step)
        self.optimizer.moments[step.action] = step.reinforcement
        self.target.values[:] = self.weights


def test_objects_that_the_state_methods_omit_are_detected(tmp_path):
    maze = run_model(create_learner_maze, IncompleteState, 30)
    assert maze.write_file(tmp_path / "run.smarts") == [
        "IncompleteState.optimizer",
        "IncompleteState.target",
    ]
    with pytest.raises(smarts.LearnerError, match=r"do not restore IncompleteState\.optimizer"):
        maze.copy()


def test_a_class_that_lost_its_state_methods_is_rejected(tmp_path):
    path = tmp_path / "run.smarts"
    run_model(create_learner_maze, Stateful, 30).save(path)
    with pytest.raises(smarts.PartialStateError, match="set_state"):
        smarts.Maze.load(path, type("Stateful", (Opaque,), {}))


def test_inspecting_tolerates_an_attribute_that_cannot_be_copied():
    maze = run_model(create_learner_maze, Stateful, 30)
    maze.learner.last_loss = (value for value in [1])
    assert maze.q_table.any()
    maze.step(10)
    assert get_learned_state(maze) == get_learned_state(run_model(create_learner_maze, Opaque, 40))


class Closures(Mine):
    def __init__(self, inputs, actions, params, random):
        super().__init__(inputs, actions, params, random)
        counts = np.zeros(actions)
        scales = np.arange(actions) / 100
        self.count_action = lambda action: np.add.at(counts, action, 1)
        self.get_bonus = lambda: 1 / (1 + counts)
        self.predict = lambda inputs: self.weights @ inputs + scales * random.random()

    def q_values(self, inputs):
        return self.predict(inputs) + self.get_bonus()

    def learn(self, step):
        self.count_action(step.action)
        super().learn(step)


def test_a_copy_has_its_own_closures():
    maze = run_model(create_learner_maze, Closures, 30)
    for model in [maze.copy(), maze]:
        model.step(30)
        assert get_learned_state(model) == get_learned_state(
            run_model(create_learner_maze, Closures, 60)
        )


def test_only_the_closures_that_changed_are_omitted(tmp_path):
    omitted = (
        run_model(create_learner_maze, Closures, 30).copy().write_file(tmp_path / "run.smarts")
    )
    assert omitted == ["Closures.count_action", "Closures.get_bonus"]


def test_changed_class_attributes_and_slots_are_omitted(tmp_path):
    class Shared(Mine):
        __slots__ = ("last_action",)
        counts = np.zeros(4)
        constants = np.ones(4)

        def learn(self, step):
            self.last_action = step.action
            self.counts[step.action] += 1

    omitted = run_model(create_learner_maze, Shared, 5).write_file(tmp_path / "run.smarts")
    assert omitted == ["Shared.counts", "Shared.last_action"]


def test_a_file_that_does_not_list_its_omissions_is_checked_against_a_new_instance(tmp_path):
    path = tmp_path / "run.smarts"
    smarts.Maze.load(SAMPLES / "learner-partial-3.smarts").save(path)
    for source in (SAMPLES / "learner-partial-3.smarts", path):
        with pytest.raises(smarts.PartialStateError) as caught:
            smarts.Maze.load(source, Opaque)
        assert caught.value.omitted == ["Opaque.network"]
        assert smarts.Maze.load(source, Opaque, allow_partial_state=True).learner.update_count == 30


def test_the_sample_with_a_custom_state_continues():
    maze = smarts.Maze.load(SAMPLES / "learner-state-3.smarts", Stateful)
    maze.step(30)
    assert maze.learner.weights == pytest.approx(
        run_model(create_learner_maze, Opaque, 60).learner.weights
    )


@pytest.mark.parametrize(
    ("command", "create_model"), [("maze", create_learner_maze), ("run", create_learner_world)]
)
def test_a_command_needs_permission(command, create_model, tmp_path, capsys):
    path = tmp_path / "run.smarts"
    run_model(create_model, Opaque, 30).write_file(path)
    arguments = [
        command,
        str(path),
        "--learner",
        stateful_learners.__file__,
        "--steps",
        "5",
        "--json",
    ]
    assert main(arguments) == 2
    error_output = capsys.readouterr()
    assert not error_output.out
    assert "--allow-partial-state" in error_output.err
    assert main([*arguments, "--allow-partial-state"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["steps"] == 35
    assert "reset Opaque.network" in output.err
