import threading
from functools import cache

import pytest

import smarts
from smarts import Params
from smarts.tasks.critters import engine


@pytest.mark.parametrize(
    ("vary", "has_berry_meals"),
    [
        ({"hidden_units": [0, 4]}, False),
        ({"sight": [1, 3]}, False),
        ({"berries": [0, 30]}, True),
        ({"day_length": [0, 7]}, True),
    ],
)
def test_berry_meals_are_measured_where_some_setting_pays_them(vary, has_berry_meals, tmp_path):
    results = smarts.sweep(vary, Params(), repeats=1, steps=500, seed=1)
    results.save(tmp_path / "saved.smarts")
    assert smarts.Results.load(tmp_path / "saved.smarts").rows() == results.rows()
    for row in results.rows():
        world = results.experiment.start(row["run"])
        world.step(400)
        early_berry_meals = world.berry_meals
        world.step(100)
        assert row["meals"] == world.totals.meals
        assert ("berry_meals" in row) == ("late_berry_meals" in row) == has_berry_meals
        assert row.get("berry_meals", 0) == world.berry_meals
        assert row.get("late_berry_meals", 0) == pytest.approx(
            (world.berry_meals - early_berry_meals) / 1000
        )
    assert bool(world.berry_meals) == has_berry_meals


def test_no_worker_is_the_first_to_need_a_loop(monkeypatch):
    first_callers = {}

    class CallerRecorder:
        def __init__(self, run):
            self.run = run

        def __getattr__(self, name):
            first_callers.setdefault(self.run, threading.current_thread())
            return getattr(self.run, name)

        def __call__(self, *arguments):
            return self.__getattr__("__call__")(*arguments)

    create_loops = engine._create_loops
    create_recording_loops = cache(
        lambda *variants: create_loops(*variants)._replace(
            run=CallerRecorder(create_loops(*variants).run)
        )
    )
    monkeypatch.setattr(engine, "_create_loops", create_recording_loops)
    smarts.sweep({"hidden_units": [0, 4, 8], "sight": [1, 3]}, Params(), repeats=1, steps=5)
    assert list(first_callers.values()) == [threading.current_thread()] * 4
