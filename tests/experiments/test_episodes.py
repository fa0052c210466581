"""Experiments by episodes, and on mazes with the textbooks' rules."""

import csv
import io

import numpy as np
import pytest

from smarts import InputError, Maze, Results, sweep
from smarts.experiments.experiment import Experiment
from smarts.experiments.presets import PRESET_EXPERIMENTS
from smarts.experiments.scheduler import RunScheduler
from smarts.experiments.sweep import complete_runs, resolve_scenario
from smarts.simulation import episode_metrics
from tests.support.archives import get_result_tables, rewrite_archive

# The agent never explores, and is rewarded for bumping, so its first episode never ends.
NONTERMINATING_PARAMS = {
    "choice": "epsilon",
    "epsilon": 0,
    "learning_rate": 1,
    "bump_reward": 1,
    "walls": "bump",
}


def create_nonterminating_maze():
    return Maze.from_text("S" + "." * 30 + "$", **NONTERMINATING_PARAMS)


def compute_means(preset, repeats, metric, episodes):
    results = complete_runs(
        Results(Experiment(preset.scenario, preset.vary, repeats, seed=1, episodes=preset.length)),
        workers=1,
    )
    return results.curve(metric).mean[:, 0, episodes].mean(axis=-1)


def assert_near(means, reference, repeats):
    """`reference` has a separate implementation's means, with their deviations between seeds."""
    for mean, (expected, deviation) in zip(means, reference, strict=True):
        assert mean == pytest.approx(expected, abs=3.5 * deviation / repeats**0.5)


def test_the_cliffs_figure():
    means = compute_means(
        PRESET_EXPERIMENTS["Book figure: the cliff"](), 10, "late_return", slice(100, 500)
    )
    assert_near(means, [(-49.5, 3.4), (-27.7, 3.5), (-21.1, 1.1)], 10)


def test_dynas_figure():
    means = compute_means(PRESET_EXPERIMENTS["Book figure: Dyna"](), 20, "late_steps", slice(1, 10))
    assert_near(means, [(288, 103), (40.8, 7.1), (19.3, 1.7)], 20)


@pytest.mark.parametrize(("episodes", "width"), [(300, 1), (1001, 2)])
def test_curves_equal_those_of_a_maze_stepped_directly(episodes, width):
    def create_maze(seed=None):
        return Maze.from_text("S.\nH$", seed, step_reward=-0.25, goal_reward=3)

    results = sweep({}, create_maze(), repeats=1, episodes=episodes)
    (row,) = results.rows()
    reference_maze = create_maze(row["seed"])
    returns = np.zeros(episodes)
    lengths = np.zeros(episodes)
    while reference_maze.episodes < episodes:
        episode = reference_maze.episodes
        reference_maze.step()
        returns[episode] += {(1, 0): -1, (1, 1): 3}.get(reference_maze.last_step.entered, -0.25)
        lengths[episode] += 1
    assert (row["episodes"], row["steps"], row["reward"]) == (
        episodes,
        reference_maze.steps,
        returns.sum(),
    )
    for name, per_episode in {"return": returns, "steps": lengths}.items():
        bins = [per_episode[start : start + width].mean() for start in range(0, episodes, width)]
        assert results.curve(f"late_{name}").mean[0, 0] == pytest.approx(bins)
        assert row[f"late_{name}"] == pytest.approx(per_episode[results.late_after :].mean())
        assert row[f"mean_{name}"] == pytest.approx(per_episode.mean())


@pytest.mark.parametrize(
    ("maze", "length", "first"),
    [
        ("cliff-walk", "steps", "late_reward"),
        ("cliff-walk", "episodes", "late_return"),
        ("dyna", "episodes", "late_steps"),  # every return is 1
        ("obstacle-course", "steps", "share_optimal"),  # it acts at random
        ("obstacle-course", "episodes", "share_optimal"),
    ],
)
def test_the_first_metric_distinguishes_learners(maze, length, first):
    assert Results(Experiment(Maze(maze).scenario, {}, **{length: 9})).ranked_metrics[0] == first


def test_an_endless_episode_stops_the_experiment_unless_it_is_truncated(monkeypatch):
    monkeypatch.setattr(episode_metrics, "MAX_EPISODE_STEPS", 5000)
    results = Results(
        Experiment(
            create_nonterminating_maze().scenario, {"episode_limit": "5000,none"}, episodes=3
        )
    )
    with pytest.raises(InputError, match=r"limit = none, seed \d+: Episode 1 .* 5,000 steps"):
        complete_runs(results, workers=1)
    assert [row["steps"] for row in results.rows()] == [15_000]


def test_an_endless_episode_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(episode_metrics, "MAX_EPISODE_STEPS", 10**15)
    scheduler = RunScheduler(
        Results(Experiment(create_nonterminating_maze().scenario, {}, episodes=1))
    )
    scheduler.collect_results(0.02)
    scheduler.close()
    assert not scheduler.error_message
    assert not scheduler.results.done.any()


@pytest.mark.parametrize(
    ("name", "raw_values", "expected"),
    [
        ("episode_limit", "none, 10,20", (None, 10, 20)),
        ("episode_limit", [None, 10], (None, 10)),
        ("bump_reward", "step_reward,-1/2", (None, -0.5)),
        ("slip", "0, 1 / 3, 2/3", (0, 1 / 3, 2 / 3)),
        ("slip", "0:2/3:2", (0, 2 / 3)),
        ("wind", "none, 0 1 0, 1 -1 0", (None, (0, 1, 0), (1, -1, 0))),
        ("wind", "0,1,0; none", ((0, 1, 0), None)),
        ("wind", "0, 1, 0", ((0, 1, 0),)),
    ],
)
def test_value_lists_are_parsed(name, raw_values, expected):
    assert Experiment(Maze.from_text("S.$", walls="bump").scenario, {name: raw_values}).vary == {
        name: expected
    }


def test_a_fraction_is_named_as_it_was_typed():
    experiment = Experiment(Maze("frozen-lake").scenario, {"slip": "2/3, 0.25, 0.123456789012345"})
    labels = [experiment.format_setting(setting).removeprefix("slip = ") for setting in range(3)]
    assert labels == ["2/3", "0.25", "0.123456789012345"]


@pytest.mark.parametrize(
    ("maze", "vary", "sizes", "message"),
    [
        (None, {}, {"episodes": 5}, "world has no episodes"),
        ("dyna", {}, {"episodes": 5, "steps": 5}, "not both"),
        ("dyna", {}, {"episodes": 0}, "Episodes must be"),
        ("dyna", {}, {"episodes": 500, "repeats": 10_001}, "limit is 10,000"),
        ("jumps", {}, {"episodes": 5}, "Nothing in this maze ends"),
        ("jumps", {"gamma": "0.9,1"}, {}, "γ = 1: .*infinite"),
        ("dyna", {"update": "q-learning,sarsa"}, {}, "sarsa: Planning steps go with"),
        ("windy", {"wind": "none; 0 1"}, {}, "wind = 0 1: .*10 columns"),
        ("cliff-walk", {"kappa": "0,1"}, {}, "no effect unless there are planning"),
        ("obstacle-course", {"bump_reward": "0,-1"}, {}, "no effect unless walls"),
        ("cliff-walk", {"slip": "none,0"}, {}, "Slip must be"),
    ],
)
def test_invalid_definitions_are_rejected_before_any_run(maze, vary, sizes, message):
    with pytest.raises(InputError, match=message):
        Experiment(resolve_scenario(maze and Maze(maze)), vary, **sizes)


@pytest.mark.parametrize("length", [{"steps": 200}, {"episodes": 12}], ids=["steps", "episodes"])
def test_a_maze_with_every_addition_is_saved_reopened_and_finished(tmp_path, length):
    maze = Maze.from_text("S...\n....\n...$", walls="bump")
    maze.paint_reward([(0, 3)], 2, jump=(2, 0))
    maze.set_wall((0, 0), (0, 1))
    maze.step(30)
    maze.schedule_change()
    maze.paint_reward([(1, 1)], -3, ends=True)
    vary = {"wind": "none; 0 0 1 0", "episode_limit": "none,7"}
    results = sweep(vary, maze, repeats=1, seed=2, **length)
    expected_tables = get_result_tables(results)
    results.done[1:] = False
    results.save(tmp_path / "a.smarts")
    reopened = complete_runs(Results.load(tmp_path / "a.smarts"))
    assert get_result_tables(reopened) == expected_tables

    reference_maze = maze.restarted(seed=expected_tables[0][0]["seed"])
    reference_maze.step(reopened.get_step_count(0))
    assert (reference_maze.episodes, reference_maze.state.agent[0].reward) == tuple(
        expected_tables[0][0][name] for name in ("episodes", "reward")
    )
    reopened.to_csv(tmp_path / "a.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "a.csv").read_text())))
    assert [row[:2] for row in rows[1::3]] == [["", ""], ["0 0 1 0", "7"]]


def test_a_file_that_does_not_say_how_long_its_runs_were_is_refused(tmp_path):
    sweep({}, Maze("corners"), repeats=1, episodes=2).save(tmp_path / "a.smarts")
    with rewrite_archive(tmp_path / "a.smarts", tmp_path / "b.smarts") as (record, _):
        del record["columns"]["totals"]["steps"]
    with pytest.raises(InputError, match="damaged"):
        Results.load(tmp_path / "b.smarts")
