"""Seeds and saved files of tasks keep their runs.

Neither the samples nor the expected values may change: answer keys depend on them.
"""

from smarts import Results, Task, sweep
from tests.regression.runs import hash_values
from tests.support.paths import SAMPLES
from tests.support.tasks import change_params


def summarize_task(task):
    arrays = task.q, task.q_optimal, list(task.curves.by_step.values())
    return [task.counts[0].tolist(), *map(hash_values, arrays)]


def test_the_default_bandit_is_reproduced_from_its_seed():
    task = Task("bandit", seed=1)
    task.step(1000)
    counts = [7, 10, 14, 6, 909, 9, 11, 11, 10, 13]
    assert summarize_task(task) == [counts, "d6fbaeb26af2", "9cfde408bf15", "709327a28b2e"]


def test_a_drifting_bandit_is_reproduced_from_scenario_and_archive():
    repeated = Task.load(SAMPLES / "task-2.toml")
    repeated.step(300)
    change_params(repeated, step_size="sample-average")
    repeated.step(200)
    repeated.drive(2)
    loaded = Task.load(SAMPLES / "task-3.smarts")
    assert (loaded.note, loaded.changes) == (repeated.note, repeated.changes)
    expected = [[33, 51, 50, 832, 34], "4d58f016acc4", "15d54d58c89f", "2e67f5547dda"]
    for task in repeated, loaded:
        task.step(500)
        assert summarize_task(task) == expected


def test_a_saved_experiment_matches_its_repetition():
    repeated = sweep({"epsilon": [0, 0.1]}, "bandit", repeats=2, steps=100, seed=1)
    assert Results.load(SAMPLES / "task-experiment-3.smarts").rows() == repeated.rows()
