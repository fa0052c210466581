"""`smarts.sweep`, against the same seeds run directly."""

import multiprocessing
import re
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from pathlib import Path

import pytest

from smarts import Group, Maze, Params, World, sweep
from smarts.experiments import scheduler
from smarts.experiments.sweep import complete_runs
from tests.support.paths import ROOT


def test_rows_equal_worlds_run_directly_and_dead_critters_count_as_zero():
    def create_params(cost):
        return Params(bump_punishment=cost, choice="random")

    rows = sweep(
        {"bump_punishment": [20, 60, 10**6]}, create_params(0), repeats=2, steps=1000, seed=1
    ).rows()
    for row in rows:
        world = World(create_params(row["bump_punishment"]), seed=row["seed"])
        world.step(800)
        early_meals = world.totals.meals
        world.step(200)
        strengths = [critter.strength for critter in world.critters if critter.alive]
        for name in ("critter_steps", "meals", "bumps", "rests", "reinforcement"):
            assert row[name] == getattr(world.totals, name)
        assert (
            row["late_meals"] == (world.totals.meals - early_meals) / 2000
        )  # with no rounding noise
        assert (row["alive"], row["share_alive"]) == (len(strengths), len(strengths) / 10)
        assert row["final_strength"] == pytest.approx(sum(strengths) / 10)
    assert (len(rows), rows[-1]["alive"]) == (6, 0)


def test_a_group_is_varied_and_counted_alone():
    def create_params(count):
        return Params(groups=[Group(name="A", count=3), Group(name="B", count=count)])

    rows = sweep({"b.count": [1, 4]}, create_params(2), repeats=1, steps=333, seed=1).rows()
    assert [(row["group"], row["critters"]) for row in rows] == [
        ("A", 3),
        ("B", 1),
        ("A", 3),
        ("B", 4),
    ]
    world = World(create_params(4), seed=rows[-1]["seed"])
    world.step(333)
    assert rows[2]["bumps"] + rows[3]["bumps"] == world.totals.bumps
    assert rows[3]["alive"] == sum(critter.alive for critter in list(world.critters)[3:])


def test_rows_equal_mazes_run_directly():
    rows = sweep({"update": "sarsa,q-learning"}, Maze("cliff-walk"), repeats=1, steps=7777).rows()
    assert len(rows) == 2
    for row in rows:
        maze = Maze("cliff-walk", seed=row["seed"])
        maze.params = maze.params.changed({"update": row["update"]})
        maze.step(7777)
        assert (row["episodes"], row["path_length"]) == (maze.episodes, maze.path_length)
        assert row["shortest_length"] == 13


@pytest.fixture
def run_small_sweep(monkeypatch):
    monkeypatch.setattr(scheduler, "TURNS_PER_JOB", 1000)  # a job for each run
    return lambda repeats=3, **options: sweep(
        {"eta": "0,0.1"}, repeats=repeats, steps=300, seed=5, **options
    )


def test_results_do_not_depend_on_workers_or_executor(run_small_sweep):
    rows = run_small_sweep(workers=1).rows()
    assert run_small_sweep(workers=3).rows() == rows
    assert [row for row in run_small_sweep(4).rows() if row["repeat"] < 3] == rows
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert run_small_sweep(executor=pool).rows() == rows


class InterruptedExecutor(Executor):
    """Ctrl+C fails the first job, as it does in a pool's process, and then reaches the caller."""

    call_count = 0

    def submit(self, function, *arguments):
        self.call_count += 1
        future = Future()
        if self.call_count == 4:
            raise KeyboardInterrupt
        if self.call_count == 1:
            future.set_exception(KeyboardInterrupt())
        else:
            future.set_result(function(*arguments))
        return future


def test_an_interrupted_sweep_keeps_its_runs_and_can_be_finished(run_small_sweep):
    with pytest.warns(UserWarning, match="2 of 6 runs"):
        results = run_small_sweep(executor=InterruptedExecutor())
    assert sorted(row["run"] for row in results.rows()) == [1, 2]
    assert complete_runs(results).rows() == run_small_sweep().rows()


def test_the_documented_example_runs(tmp_path, monkeypatch):
    docs = ROOT / "docs"
    page = (docs / "experiments.md").read_text("utf-8")
    section = (docs / "python.md").read_text("utf-8").partition("\n## Experiments")[2]
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", section, re.DOTALL)[0], {})
    header, *rows = Path("runs.csv").read_text().splitlines()
    assert len(rows) == 10
    assert not [name for name in header.split(",")[1:] if f"`{name}`" not in page]
