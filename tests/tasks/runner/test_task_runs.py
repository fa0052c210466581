"""A task's run is the same however it is split, copied, saved or rewound."""

import json
import os
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import InputError, Task, Timeline
from smarts.experiments.run_metrics import compute_metrics
from smarts.params.limits import MAX_STEPS
from smarts.tasks.runner.reports import build_curve_table
from tests.support import archives
from tests.support.paths import SAMPLES
from tests.support.tasks import capture_task_state, change_params

TRIAL_COUNT = 4 * int(os.environ.get("SMARTS_FUZZ_TRIES", 15))
CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "drift": st.sampled_from([0, 0.1]),
        "step_size": st.sampled_from(["constant", "sample-average"]),
        "choice": st.sampled_from(["epsilon", "age", "falling-epsilon"]),
        "epsilon": st.sampled_from([0, 0.5]),
        "update": st.sampled_from(["q-learning", "sarsa", "expected-sarsa"]),
    },
)
# Each edit has parameter changes, a forced action or None, and the steps that follow.
EDITS = st.lists(
    st.tuples(CHANGES, st.none() | st.integers(0, 1), st.integers(0, 400)), min_size=1, max_size=4
)
ARM_COUNTS = st.sampled_from([2, 4, 5, 32])


def apply_edit(task, changes, action):
    change_params(task, **changes)
    if action is not None:
        task.drive(action)


@settings(max_examples=40)
@given(st.integers(0, 2**63 - 1), ARM_COUNTS, CHANGES, st.lists(st.integers(0, 600), max_size=6))
def test_a_run_is_the_same_however_it_is_split(seed, arm_count, changes, step_counts):
    whole = Task("bandit", seed=seed, arms=arm_count, **changes)
    by_steps = whole.restarted()
    by_episodes = whole.restarted()
    whole.step(sum(step_counts))
    for step_count in step_counts:
        assert by_steps.step(step_count) == by_episodes.run_episodes(step_count) == step_count
    expected = capture_task_state(whole)
    assert capture_task_state(by_steps) == capture_task_state(by_episodes) == expected


@settings(max_examples=15)
@given(ARM_COUNTS, EDITS)
def test_a_copy_and_a_saved_file_continue_as_the_original(tmp_path_factory, arm_count, edits):
    path = tmp_path_factory.mktemp("task") / "run.smarts"
    task = Task("bandit", seed=1, arms=arm_count)
    for changes, action, step_count in edits:
        apply_edit(task, changes, action)
        task.save(path)
        clones = [task.copy(), Task.load(path)]
        task.step(step_count)
        for clone in clones:
            clone.step(step_count)
            assert capture_task_state(clone) == capture_task_state(task)


@settings(max_examples=25)
@given(EDITS)
def test_rewinding_restores_every_moment(edits):
    timeline = Timeline(Task("bandit", seed=1))
    reference = Task("bandit", seed=1)
    expected_by_moment = {}
    for changes, action, step_count in edits:
        timeline.apply(lambda task: apply_edit(task, changes, action))  # noqa: B023
        apply_edit(reference, changes, action)
        for part in (step_count // 2, step_count):
            expected_by_moment[timeline.now] = capture_task_state(reference)
            timeline.advance(lambda task: task.step(part))  # noqa: B023
            reference.step(part)
        expected_by_moment[timeline.now] = capture_task_state(reference)
    for moment in [*reversed(expected_by_moment), *expected_by_moment]:
        timeline.go_to(moment)
        assert capture_task_state(timeline.model) == expected_by_moment[moment]


def test_a_parameter_change_draws_no_random_numbers():
    task = Task("bandit", seed=1, drift=0.1)
    task.step(50)
    unchanged = task.copy()
    change_params(task, epsilon=0.5)
    change_params(task, epsilon=0.1)
    task.step(50)
    unchanged.step(50)
    assert task.q.tolist() == unchanged.q.tolist()


def test_a_saved_scenario_restarts_the_run(tmp_path):
    task = Task("bandit", seed=4, note="Three arms", arms=3, mean_offset=-2, choice="age")
    task.scenario.save(tmp_path / "task.toml")
    loaded = Task.load(tmp_path / "task.toml")
    assert (capture_task_state(loaded), loaded.note) == (capture_task_state(task), "Three arms")


@pytest.mark.parametrize(
    "text",
    [
        'task = "bandit"\narms = 3\nstep_size = "constant"\nlearning_rate = 0.25',
        '\ufeffTask = "Bandit"\r\nArms = "3"\r\nstep-size = "Constant"\r\nalpha = 1/4\r\n',
        'task = " bandit "\n[params]\narms = 3.0\nstep_size = "constant"\neta = 0.25',
    ],
)
def test_a_typed_scenario_opens(tmp_path, text):
    (tmp_path / "task.toml").write_bytes(text.encode())
    expected = Task("bandit", arms=3, step_size="constant", learning_rate=0.25)
    assert Task.load(tmp_path / "task.toml").params == expected.params


def verify_usable(task, output_path):
    """Inspect and run `task`, and save it to `output_path` as a file that opens."""
    for _ in range(2):
        capture_task_state(task)
        task.step(25)
    metrics = compute_metrics(task, task.steps)
    json.dumps([metrics, list(build_curve_table(task).rows), task.q.tolist()], allow_nan=False)
    task.save(output_path)
    return task.steps > MAX_STEPS or Task.load(output_path)  # corruption can set the last step


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        ("task-3.smarts", archives.corrupt_array),
        ("task-3.smarts", archives.corrupt_record),
        ("task-3.smarts", archives.corrupt_file),
        ("task-2.toml", archives.corrupt_line),
    ],
)
def test_a_corrupted_file_is_rejected_or_usable(tmp_path, name, corrupt):
    rng = random.Random(2)
    error_messages = []
    for _ in range(TRIAL_COUNT):
        corrupt(rng, SAMPLES / name, tmp_path / name)
        try:
            task = Task.load(tmp_path / name)
        except InputError as error:
            error_messages.append(str(error))
        else:
            verify_usable(task, tmp_path / "again.smarts")
    assert 0 < len(error_messages) < TRIAL_COUNT
    assert all(name in message for message in error_messages)


@pytest.mark.parametrize(
    ("member", "dtype", "value"),
    [
        ("task/means", "f8", np.nan),
        ("counts", "f8", -1),
        ("weights", "f8", np.inf),
        ("agent/observation", "u4", 1),
        ("last/action", "i1", 5),  # a padding slot, since the sample has 5 arms
        ("last/policy_q_values", "f8", -np.inf),
    ],
)
def test_an_out_of_range_member_is_rejected(tmp_path, member, dtype, value):
    path = tmp_path / "task.smarts"
    with archives.rewrite_archive(SAMPLES / "task-3.smarts", path) as (_, members):
        members[member] = np.full_like(np.frombuffer(members[member], dtype), value).tobytes()
    with pytest.raises(InputError, match="damaged"):
        Task.load(path)
