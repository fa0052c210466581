"""`smarts task` and `smarts sweep bandit`."""

import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from smarts import Results, Task, sweep
from tests.support.tasks import change_params


def read_csv_rows(name):
    return list(csv.DictReader(Path(name).read_text("utf-8").splitlines()))


def test_the_default_is_1000_steps_of_the_bandit(run_cli):
    task = Task("bandit", seed=1)
    task.step(1000)
    heading, *lines = run_cli("task --seed 1").splitlines()
    printed = {name: float(value.replace(",", "")) for name, value, *_ in map(str.split, lines)}
    assert heading == "Bandit, seed 1, 1,000 steps"
    assert printed["mean_reward"] == pytest.approx(task.sample[0] / 1000, rel=1e-5)
    assert printed["optimal_action_share"] == task.counts[0, task.q_optimal.argmax()] / 1000


def test_changed_parameters_are_printed(run_cli):
    text = run_cli("task bandit --seed 2 --steps 1 --set arms=4")
    assert text.startswith("Bandit, seed 2, 1 step\nNot the default: arms = 4\n")


def test_zero_steps_give_no_metrics(run_cli):
    result = json.loads(run_cli("task --steps 0 --json --csv curve.csv --set initial_value=2"))
    assert result.keys() == {"task", "seed", "steps", "q", "params"}
    assert (result["q"], read_csv_rows("curve.csv")) == ([[2] * 10], [])


def test_a_saved_run_resumes_as_in_python(run_cli):
    Path("a.toml").write_text('task = "bandit"\nseed = 9\narms = 5')
    run_cli("task a.toml --seed 2 --set drift=0.1 --steps 700 --save a.smarts")
    result = json.loads(run_cli("task a.smarts --steps 301 --set epsilon=0.5 --json --csv a.csv"))
    task = Task("bandit", seed=2, arms=5, drift=0.1)
    task.step(700)
    change_params(task, epsilon=0.5)
    task.step(301)
    assert (result["q"], result["params"]) == (task.q.tolist(), task.params.as_dict())

    rows = read_csv_rows("a.csv")
    widths = np.diff([0, *(int(row["step"]) for row in rows)])
    for column, metric in ("reward_per_step", "mean_reward"), ("optimal_action_share",) * 2:
        assert widths @ [float(row[column]) for row in rows] / 1001 == pytest.approx(result[metric])


def test_a_sweep_matches_python_and_resumes(run_cli):
    run_cli("sweep bandit --vary epsilon=0,0.1 --set arms=4 --repeats 2 --seed 1 --save a.smarts")
    run_cli("sweep a.smarts --repeats 3 --save b.smarts --out runs.csv --curves curves.csv")
    expected = sweep({"epsilon": [0, 0.1]}, Task("bandit", arms=4), repeats=3, seed=1).rows()
    assert Results.load("b.smarts").rows() == expected
    rewards = [float(row["mean_reward"]) for row in read_csv_rows("runs.csv")]
    assert rewards == [row["mean_reward"] for row in expected]
    measures = ["reward", "mean_reward", "late_optimal_action_share", "optimal_action_share"]
    row_counts = Counter(row["measure"] for row in read_csv_rows("curves.csv"))
    assert row_counts == dict.fromkeys(measures, 2 * 50)  # settings × bins


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("task bandti", "Did you mean bandit?"),
        ("task missing.toml", "missing.toml"),
        ("task maze.toml", "Run it with `smarts maze`"),
        ("task --steps -1", "Steps must be"),
        ("task --seed x", "Seed must be"),
        ("task --set arms", "NAME=VALUE"),
        ("task --set arms=33", "from 2 to 32"),
        ("task --set arm=3", "Did you mean arms?"),
        ("task --set alpha=0.5", "no effect unless step_size is constant"),
        ("task --set gamma=0.5", "no effect unless the task has episodes"),
        ("task --set update=sarsa", "no effect unless the task has episodes"),
        ("task --set episode_limit=3", "no effect unless the task has episodes"),
        ("task --learner mine.py", "not in a task"),
        ("task a.smarts --learner mine.py", "not in a task"),
        ("task a.smarts --seed 2", "leave out --seed"),
        ("task a.smarts --set arms=3", "start a new task"),
        ("task --csv missing/curve.csv", "curve.csv"),
        ("run a.smarts", "Run it with `smarts task`"),
        ("maze a.smarts", "Run it with `smarts task`"),
        ("sweep bandti", "Did you mean bandit?"),
        ("sweep bandit --episodes 5", "no episodes"),
        ("sweep bandit --vary gamma=0,1", "no effect"),
        ("sweep bandit --learner mine.py", "not in a task"),
    ],
)
def test_invalid_input_gives_an_error_message(run_cli, command_line, expected_message):
    Path("maze.toml").write_text('maze = "S.$"')
    Path("mine.py").write_text(
        "import smarts\nclass Mine(smarts.Learner):\n    def q_values(self, inputs): return [0]"
    )
    Task("bandit", seed=1).save("a.smarts")
    assert expected_message in run_cli(command_line, status=2)
