"""`smarts sweep`, against the same sweep from Python."""

import csv
import os
from pathlib import Path

import pytest

from smarts import InputError, Maze, Params, Results, sweep
from smarts.cli import main
from smarts.experiments import scheduler
from smarts.simulation import episode_metrics


@pytest.fixture(autouse=True)
def working_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def run_sweep_command(command_line):
    return main(["sweep", *command_line.split()])


def read_csv(name):
    return list(csv.DictReader(Path(name).read_text("utf-8").splitlines()))


def test_csv_output_matches_python_and_a_saved_file_reproduces_it(capsys):
    options = "--vary eta=0:0.1:2 --set rocks=9 --repeats 2 --steps 100 --seed 4"
    assert run_sweep_command(f"{options} --out a.csv --curves c.csv --save a.smarts") == 0
    assert "counting the dead as 0" in capsys.readouterr().out
    rows = sweep({"eta": [0, 0.1]}, Params(rocks=9), repeats=2, steps=100, seed=4).rows()
    assert read_csv("a.csv") == [{name: str(value) for name, value in row.items()} for row in rows]

    last = [row for row in read_csv("c.csv") if row["measure"] == "strength"][-1]
    first, second = (row["final_strength"] for row in rows[2:])
    mean = (first + second) / 2
    margin = 12.7062 * abs(first - second) / 2
    actual = [float(last[name]) for name in ("step", "low", "mean", "high")]
    assert actual == pytest.approx([100, mean - margin, mean, mean + margin], abs=0.05)

    assert run_sweep_command("a.smarts --out b.csv --workers 1") == 0
    assert read_csv("b.csv") == read_csv("a.csv")


def test_a_built_in_maze_is_accepted_by_name():
    assert run_sweep_command("cliff-walk --repeats 1 --steps 50 --out a.csv") == 0
    assert [row["shortest_length"] for row in read_csv("a.csv")] == ["13"]


@pytest.mark.parametrize("name", ["cliff-walk", "cliff", "labyrinth"])
def test_python_takes_a_built_in_name_as_the_command_does(name):
    assert run_sweep_command(f"{name} --repeats 2 --steps 50 --seed 3 --save a.smarts") == 0
    results = sweep({}, name, repeats=2, steps=50, seed=3)
    assert results.experiment.scenario.plan.tiles.tolist() == Maze(name, seed=3).plan.tiles.tolist()
    assert results.rows() == Results.load("a.smarts").rows()


def test_a_file_takes_precedence_over_a_built_in_name():
    assert Maze.load("cliff-walk").shortest_length == 13
    Path("cliff-walk").write_text("S..$")
    assert Maze.load("cliff-walk").shortest_length == 3
    assert sweep({}, "cliff-walk", repeats=1, steps=5).rows()[0]["shortest_length"] == 3


def test_a_misspelt_built_in_name_gets_a_suggestion():
    with pytest.raises(InputError, match="cliff-walk"):
        sweep({}, "clif-walk")


def test_episode_sweeps_report_by_episode_and_are_reproducible(capsys):
    options = "cliff-walk --vary update=q-learning,sarsa --episodes 20 --repeats 2"
    assert run_sweep_command(f"{options} --out a.csv --curves c.csv --save a.smarts") == 0
    heading, _, column_titles, *_ = capsys.readouterr().out.splitlines()
    assert heading.startswith("4 runs of 20 episodes")
    assert column_titles.split()[2:5] == ["return", "per", "episode"]
    episodes = [int(row["episode"]) for row in read_csv("c.csv") if row["measure"] == "return"]
    assert episodes == [*range(1, 21)] * 2
    assert run_sweep_command("a.smarts --out b.csv") == 0
    assert read_csv("b.csv") == read_csv("a.csv")
    assert run_sweep_command("a.smarts --steps 30 --out b.csv") == 0
    assert {row["steps"] for row in read_csv("b.csv")} == {"30"}


@pytest.mark.parametrize(("limits", "expected_row_count"), [("5,none", 1), ("none,5", 0)])
def test_a_non_terminating_episode_is_reported_and_finished_runs_are_saved(
    monkeypatch, capsys, limits, expected_row_count
):
    monkeypatch.setattr(episode_metrics, "MAX_EPISODE_STEPS", 10)  # the goal is 13 moves away
    options = f"cliff-walk --vary episode_limit={limits} --episodes 2 --repeats 1"
    assert run_sweep_command(f"{options} --out a.csv") == 2
    assert "Episode 1 had not ended after 10 steps" in capsys.readouterr().err
    assert (len(read_csv("a.csv")) if Path("a.csv").exists() else 0) == expected_row_count


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("--out no/a.csv", "does not exist"),
        ("--out a.csv --curves a.csv", "two results"),
        ("--vary plants=1,500 --out a.csv", "plants = 500"),
        ("--vary eta=0,1 --set learning_rate=0.5", "both set and varied"),
        ("--workers 0", "Workers"),
    ],
)
def test_invalid_options_are_rejected_before_any_run(
    capsys, monkeypatch, command_line, expected_message
):
    monkeypatch.delattr(scheduler, "execute_runs")
    assert run_sweep_command(command_line) == 2
    assert expected_message in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_ctrl_c_writes_the_finished_runs(monkeypatch):
    def wait_then_interrupt(futures, seconds):
        while not any(future.done() for future in futures):
            wait(futures, 0.01)
        raise KeyboardInterrupt

    wait = scheduler.wait
    monkeypatch.setattr(scheduler, "wait", wait_then_interrupt)
    assert run_sweep_command("--repeats 60000 --out a.csv --steps 20") == 130
    assert 0 < len(read_csv("a.csv")) < 60_000


@pytest.mark.parametrize(
    ("locked_pattern", "fallback_path"), [("a.csv", "a-2.csv"), ("*.csv", "d/rescued/a-2.csv")]
)
def test_an_unwritable_output_is_written_to_a_fallback_path(
    monkeypatch, capsys, locked_pattern, fallback_path
):
    def replace_unless_locked(source, target, replace=Path.replace):
        if target.match(locked_pattern) and target.parent.name != "rescued":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setenv("SMARTS_DATA", "d")
    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    assert run_sweep_command("--repeats 3 --steps 20 --out a.csv --save b.smarts") == 2
    assert f"written to {Path(fallback_path)} instead" in capsys.readouterr().err
    assert len(read_csv(fallback_path)) == len(Results.load("b.smarts").rows()) == 3


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file that is open")
def test_a_locked_csv_file_is_written_under_another_name(capsys):
    with Path("a.csv").open("w"):
        assert run_sweep_command("--repeats 3 --steps 20 --out a.csv") == 2
    assert "open in another program" in capsys.readouterr().err
    assert len(read_csv("a-2.csv")) == 3
