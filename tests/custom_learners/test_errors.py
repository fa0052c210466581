"""An error in a learner is reported at its source line, and the run can resume after it."""

import re
import time

import pytest

import smarts
from smarts.cli import main
from smarts.custom_learners import watchdog
from tests.support.learners import (
    LEARN_LINE,
    Q_LINE,
    SOURCE,
    Mine,
    create_learner_maze,
    create_learner_world,
    find_line_number,
    get_learned_state,
    inject_after_steps,
    write_learner_file,
)
from tests.support.paths import ROOT

BOTH_MODELS = pytest.mark.parametrize("create_model", [create_learner_maze, create_learner_world])


@BOTH_MODELS
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import numpy as np", "import nonesuch", "No module named"),
        ("import numpy as np", "import numpy as", "SyntaxError"),
        ("self.random = random", "raise SystemExit", "SystemExit"),
        ("self.random = random", "params.epsilon = 1", "cannot be assigned"),
        (Q_LINE, "return inputs @ self.weights", "ValueError"),
        (LEARN_LINE, "np.linalg.inv(step.inputs)", "LinAlgError"),
        ("def learn(self, step):", "def learn(self):", "positional argument"),
        ("def learn(self, step):", "def Learn(self, step):", "Name it learn"),
        ("def learn(self, step):", "def lern(self, step):", "Name it learn"),
        ("def __init__(self,", "def _init_(self,", "Name it __init__"),
        ("    def learn(self, step):", "def learn(self, step):", "Indent it"),
        ("= step.reinforcement", "= step.reward", "no “reward”. It has .* reinforcement"),
        ("+= self.params.learning_rate", "+= self.params.alpha", "no “alpha”.* learning_rate"),
    ],
)
def test_an_error_shows_its_source_line(create_model, old, new, cause, tmp_path):
    path = write_learner_file(tmp_path, old, new)
    with pytest.raises(smarts.LearnerError, match=cause) as caught:
        create_model(smarts.load_learner(path)).step()
    assert re.findall(r"^(.*), line (\d+)", str(caught.value), re.M) == [
        (str(path), str(find_line_number(old)))
    ]
    assert new in str(caught.value)


@BOTH_MODELS
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("return self.weights", r"returned shape \("),
        ("return 0", "one number"),
        ("return None", "returned None"),
        ("return self.weights @ inputs * np.nan", "returned nan"),
        ("return self.weights @ inputs - np.inf", "returned -inf"),
    ],
)
def test_an_invalid_result_shows_the_def_line(create_model, statement, cause, tmp_path):
    path = write_learner_file(tmp_path, Q_LINE, statement)
    with pytest.raises(smarts.LearnerError, match=f"q_values .*{cause}") as caught:
        create_model(smarts.load_learner(path)).step()
    def_line = "def q_values(self, inputs):"
    assert re.findall(r"^(.*), line (\d+)", str(caught.value), re.M) == [
        (str(path), str(find_line_number(def_line)))
    ]
    assert def_line in str(caught.value)


@pytest.mark.parametrize(("action", "cause"), [(4, "0 to 3"), (0.5, "whole"), (0, "wall")])
def test_an_invalid_action_is_rejected(action, cause):
    class Chooser(smarts.Learner):
        def choose(self, inputs):
            return action

    with pytest.raises(smarts.LearnerError, match=cause):
        smarts.Maze.from_text("S.$", learner=Chooser).step()


@BOTH_MODELS
@pytest.mark.parametrize("statement", ["1 / 0", "self.q_values = lambda inputs: None; return"])
def test_a_run_resumes_after_an_error_in_memory_and_from_a_file(create_model, statement, tmp_path):
    failed = create_model(
        smarts.load_learner(write_learner_file(tmp_path, *inject_after_steps(99, statement)))
    )
    with pytest.raises(smarts.LearnerError):
        failed.step(200)
    is_partial = statement != "1 / 0"  # a function assigned after __init__ cannot be saved
    path = tmp_path / "run.smarts"
    assert failed.write_file(path) == (["Mine.q_values"] if is_partial else [])
    loaded = type(failed).load(path, learner=Mine, allow_partial_state=is_partial)
    failed.use_learner(Mine, allow_partial_state=is_partial)
    for model in failed, loaded:
        model.step(200 - model.steps)
    assert get_learned_state(failed) == get_learned_state(loaded)
    if statement == "1 / 0":  # the other statement skips one update
        uninterrupted = create_model(Mine)
        uninterrupted.step(200)
        assert get_learned_state(failed) == get_learned_state(uninterrupted)


def test_an_infinite_loop_is_interrupted(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "CALL_TIMEOUT_SECONDS", 0.05)
    loop = "while True:\n                try: pass\n                except Exception: pass"
    maze = create_learner_maze(
        smarts.load_learner(write_learner_file(tmp_path, *inject_after_steps(3, loop)))
    )
    stop_time = time.monotonic() + 0.3
    with (
        watchdog.interrupt_stuck_calls(lambda: time.monotonic() > stop_time),
        pytest.raises(smarts.LearnerError, match="endless loop"),
    ):
        maze.step(10)
    assert time.monotonic() > stop_time
    assert maze.steps == 4


def test_windows_encodings_load_or_give_an_error(tmp_path):
    path = tmp_path / "my learner.py"
    path.write_bytes(SOURCE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert smarts.load_learner(path).__name__ == "Mine"
    for content, cause in (SOURCE.encode("utf-16"), "UTF-8"), (b"x = 1", "no class"):
        path.write_bytes(content)
        with pytest.raises(smarts.InputError, match=cause):
            smarts.load_learner(path)


def test_a_command_saves_on_an_error_and_needs_the_learner_to_resume(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_learner_file(tmp_path, *inject_after_steps(20, "1 / 0"))
    assert main(["run", "--learner", "mine.py", "--save", "a.smarts"]) == 2
    assert "1 / 0" in capsys.readouterr().err
    assert main(["run", "a.smarts"]) == 2
    assert "needs the learner Mine" in capsys.readouterr().err
    write_learner_file(tmp_path)
    assert main(["run", "a.smarts", "--learner", "mine.py", "--steps", "10"]) == 0
    assert "30 steps" in capsys.readouterr().out


def test_the_documented_examples_run(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "learners.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    write_learner_file(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), {"__name__": "script"})
    commands = re.findall(r"^smarts ([a-z].*)", page, re.M)
    assert [main(line.split()) for line in commands] == [0, 0, 0]


def test_the_diagnosis_reports_a_missing_learn_method(tmp_path):
    learner_class = smarts.load_learner(write_learner_file(tmp_path, "def learn(", "def train("))
    groups = [smarts.Group("Mine", 2, learner=learner_class)]
    world = smarts.World(smarts.Params(groups=groups, bump_punishment=5000), seed=1)
    world.step(200)
    assert "no method called learn" in world.diagnosis()
