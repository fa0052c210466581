"""The built-in gridworlds reproduce the results of their source books and courses."""

import numpy as np
import pytest

from smarts import Maze
from smarts.simulation.episodic_loop import EPISODE_REWARD, EPISODE_STEPS


@pytest.mark.parametrize(
    ("name", "method", "iterations", "row"),
    [
        ("jumps", "random-policy", None, [3.309, 8.789, 4.428, 5.322, 1.492]),
        ("jumps", "value-iteration", None, [21.977, 24.419, 21.977, 19.419, 17.477]),
        ("jumps", "policy-iteration", None, [21.977, 24.419, 21.977, 19.419, 17.477]),
        ("corners", "random-policy", 3, [0, -2.438, -2.938, -3]),
        ("corners", "random-policy", None, [0, -14, -20, -22]),
        ("book-grid", "value-iteration", 2, [0, 0, 0.72, 1]),
        ("book-grid", "value-iteration", 3, [0, 0.518, 0.785, 1]),
        ("book-grid", "value-iteration", None, [0.645, 0.744, 0.848, 1]),
    ],
)
def test_top_row_values(name, method, iterations, row):
    assert Maze(name).solve(method, iterations)[0] == pytest.approx(row, abs=0.00051)


@pytest.mark.parametrize(
    ("name", "changes", "value"),
    [
        ("four-by-three", {}, 0.745),
        ("four-by-three", {"pays": "leaving"}, 0.705),
        ("book-grid", {}, 0.491),
        ("bridge", {}, -17.28),
        ("bridge", {"slip": 0.01}, 1.995),
        ("two-exits", {}, 2.929),
        ("frozen-lake", {}, 0.542),
        ("windy", {}, -15),
        ("noisy-steps", {}, -1 - 0.95 - 0.95**2 + 5 * 0.95**3),
    ],
)
def test_start_value(name, changes, value):
    maze = Maze(name, **changes)
    tables = maze.solve(), maze.solve("policy-iteration"), maze.q_optimal.max(axis=-1)
    assert [values[maze.plan.start] for values in tables] == pytest.approx([value] * 3, abs=0.0005)
    assert maze.params.walls == "bump"


SEED_COUNT = 40


def assert_mean(measure, name, changes, mean, deviation, reference_seed_count=10):
    """Assert agreement within three standard errors, if `mean` is of at least ten runs."""
    runs = [measure(Maze(name, seed=seed, **changes)) for seed in range(SEED_COUNT)]
    standard_error = deviation * np.sqrt(1 / SEED_COUNT + 1 / reference_seed_count)
    assert np.mean(runs) == pytest.approx(mean, abs=3 * standard_error)
    return np.mean(runs)


def make_episode_mean_metric(column, first, last):
    def measure_episode_mean(maze):
        maze.run_episodes(first - 1)
        before = maze.curves.by_episode[-1, column]
        count = last - first + 1
        maze.run_episodes(count)
        return (maze.curves.by_episode[-1, column] - before) / count

    return measure_episode_mean


@pytest.mark.parametrize(
    ("update", "mean", "deviation"),
    [("q-learning", -49.5, 3.4), ("sarsa", -27.7, 3.5), ("expected-sarsa", -21.1, 1.1)],
)
def test_returns_on_the_cliff(update, mean, deviation):
    changes = {"update": update, "learning_rate": 0.5}
    assert_mean(
        make_episode_mean_metric(EPISODE_REWARD, 101, 500), "cliff-walk", changes, mean, deviation
    )


@pytest.mark.parametrize(
    ("update", "mean", "deviation"), [("q-learning", 32.2, 3.9), ("double-q", 2.0, 2.4)]
)
def test_maximisation_bias(update, mean, deviation):
    def measure_start_value(maze):
        maze.step(20_000)
        return maze.values[maze.plan.start]

    assert_mean(measure_start_value, "noisy-steps", {"update": update}, mean, deviation)


@pytest.mark.parametrize(
    ("planning", "mean", "deviation"), [(0, 288, 103), (5, 40.8, 7.1), (50, 19.3, 1.7)]
)
def test_planning_shortens_the_early_episodes(planning, mean, deviation):
    changes = {"planning_steps": planning}
    assert_mean(make_episode_mean_metric(EPISODE_STEPS, 2, 10), "dyna", changes, mean, deviation)


@pytest.mark.parametrize(
    ("bonus", "published", "mean", "deviation"), [(0, 170, 164.2, 4.4), (0.001, 223, 228.1, 7.3)]
)
def test_only_the_bonus_finds_the_shortcut(bonus, published, mean, deviation):
    """The published figures are rough. The means are of 50 runs of a plain Python agent."""

    def count_goals(maze):
        maze.step(3000)
        before = maze.episodes
        maze.step(3000)
        return maze.episodes - before

    actual = assert_mean(count_goals, "shortcut", {"exploration_bonus": bonus}, mean, deviation, 50)
    assert actual == pytest.approx(published, abs=2 * 5)  # twice the deviation given for Dyna-Q+
