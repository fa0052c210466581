"""The bandit, against numpy recomputations and the textbook's 10-armed testbed."""

import numpy as np
import pytest

from smarts import InputError, Task
from tests.support.tasks import change_params


def record_pulls(task, step_count):
    """Return the actions and the rewards of the next `step_count` steps."""
    reports = []
    for _ in range(step_count):
        task.step()
        reports.append(task.last_step)
    actions = np.array([report.action for report in reports])
    return actions, np.array([report.reinforcement for report in reports])


@pytest.mark.parametrize("arm_count", [2, 4, 5, 32])
def test_sample_averages_and_totals_match_numpy(arm_count):
    task = Task("bandit", seed=1, arms=arm_count, epsilon=0.8, initial_value=3)
    actions, rewards = record_pulls(task, 400)

    assert set(actions) == set(range(arm_count))
    expected_q = [rewards[actions == arm].mean() for arm in range(arm_count)]
    assert task.q.tolist() == [pytest.approx(expected_q, abs=1e-12)]
    assert task.counts.tolist() == [np.bincount(actions).tolist()]

    steps, totals, *_ = task.curves
    is_optimal = actions == task.q_optimal.argmax()
    assert totals["reward"] == pytest.approx(np.append(0, rewards.cumsum())[steps])
    assert np.array_equal(totals["optimal_action_share"], np.append(0, is_optimal.cumsum())[steps])


def test_a_constant_step_size_gives_the_exponential_recency_weighted_average():
    task = Task("bandit", seed=2, step_size="constant", learning_rate=0.25, initial_value=5)
    actions, rewards = record_pulls(task, 200)
    for arm in range(10):
        newest_first = rewards[actions == arm][::-1]
        weights = 0.25 * 0.75 ** np.arange(len(newest_first))
        expected = 0.75 ** len(newest_first) * 5 + weights @ newest_first  # equation 2.6
        assert task.q[0, arm] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("changes", "expected_reward", "expected_share"),
    [
        ({"epsilon": 0}, 1.02, 0.36),
        ({"epsilon": 0.01}, 1.19, 0.50),
        ({"epsilon": 0.1}, 1.30, 0.72),
        ({"epsilon": 0, "initial_value": 5, "step_size": "constant"}, 1.29, 0.71),
    ],
)
def test_the_testbed_matches_the_textbook(changes, expected_reward, expected_share):
    params = Task("bandit", **changes).params
    samples = []
    for seed in range(2000):
        task = Task("bandit", params, seed)
        task.step(1000)
        samples.append(task.sample)
    means = dict(zip(task.sample_columns, np.mean(samples, axis=0) / 1000, strict=True))
    assert means["reward"] == pytest.approx(expected_reward, abs=0.03)
    assert means["optimal_action_share"] == pytest.approx(expected_share, abs=0.02)


def test_means_and_rewards_are_normal_with_unit_variance():
    means = [Task("bandit", seed=seed, arms=32, mean_offset=4).q_optimal for seed in range(100)]
    assert (np.mean(means), np.std(means)) == pytest.approx((4, 1), abs=0.06)

    task = Task("bandit", seed=1, epsilon=1, mean_offset=4)
    actions, rewards = record_pulls(task, 2000)
    noise = rewards - task.q_optimal[0, actions]
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.07)


def test_drift_is_a_random_walk_and_the_optimal_arm_follows_it():
    task = Task("bandit", seed=1, drift=0.5)
    means = [task.q_optimal[0]]
    optimal_count = 0
    for _ in range(300):
        task.step()
        optimal_count += task.last_step.action == means[-1].argmax()
        means.append(task.q_optimal[0])
    increments = np.diff(means, axis=0)
    assert (increments.mean(), increments.std()) == pytest.approx((0, 0.5), abs=0.03)
    assert len(set(np.argmax(means, axis=1))) > 1
    assert task.curves.by_step["optimal_action_share"][-1] == optimal_count

    change_params(task, drift=0)
    task.step(10)
    assert np.array_equal(task.q_optimal[0], means[-1])


def test_the_report_of_a_forced_pull_has_the_update():
    task = Task("bandit", seed=1, arms=5)
    task.step(100)
    q_before = task.q[0]
    arm = int(q_before.argmin())
    count = task.counts[0, arm] + 1
    task.drive(arm)
    task.step()

    report = task.last_step
    assert (report.action, report.is_forced, report.terminated) == (arm, True, True)
    assert (report.target, report.learning_rate) == (report.reinforcement, 1 / count)
    assert report.outputs.tolist() == q_before.tolist()
    assert report.probabilities == pytest.approx(0.02 + 0.9 * (q_before == q_before.max()))
    assert task.q[0, arm] == pytest.approx(q_before[arm] + report.change)
    task.step()
    assert not task.last_step.is_forced


@pytest.mark.parametrize("choice", ["age", "epsilon", "falling-epsilon", "random", "proportional"])
def test_no_policy_selects_a_padding_slot(choice):
    task = Task("bandit", seed=1, arms=5, mean_offset=-50, choice=choice)  # padding has Q = 0
    task.step(2000)
    assert task.counts.sum() == 2000
    assert task.last_step.probabilities.sum() == pytest.approx(1)


def test_double_q_counts_its_updates():
    task = Task("bandit", seed=1, arms=4, update="double-q", step_size="constant")
    actions, _ = record_pulls(task, 100)
    assert task.counts.tolist() == [np.bincount(actions, minlength=4).tolist()]


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: Task("bandti"), "Did you mean bandit"),
        (lambda: Task("bandit", arms=1), "from 2 to 32"),
        (lambda: Task("bandit", arms=33), "from 2 to 32"),
        (lambda: Task("bandit", drift=float("nan")), "Drift"),
        (lambda: Task("bandit", update="double-q"), "needs step_size=constant"),
        (lambda: Task("bandit", arms=5).drive(5), "from 0 to 4"),
        (lambda: Task("bandit").drive(-1), "from 0 to 9"),
        (lambda: Task("bandit").run_episodes(-1), "whole number"),
        (lambda: change_params(Task("bandit"), arms=5), "arms, start a new task"),
        (lambda: change_params(Task("bandit"), mean_offset=1), "mean_offset, start a new task"),
        (lambda: change_params(Task("bandit"), initial_value=1), "initial_value, start a new"),
    ],
)
def test_invalid_input_raises_input_error(call, expected_message):
    with pytest.raises(InputError, match=expected_message):
        call()
