"""Saved experiments: intact, old and corrupted."""

import json
import os
import random

import pytest

from smarts import InputError, Maze, Results, sweep
from smarts.experiments.sweep import complete_runs
from smarts.simulation.loader import open_file
from tests.support import archives
from tests.support.archives import get_result_tables
from tests.support.paths import SAMPLES

SAMPLE = SAMPLES / "experiment-1.smarts"


@pytest.mark.parametrize(
    "base", [SAMPLES / "scenario-1.toml", "slippery-lake"], ids=["map", "maze"]
)
def test_saved_results_reopen_and_reproduce_exactly(tmp_path, base):
    base = Maze(base) if isinstance(base, str) else base
    results = sweep({"gamma": [1 / 3, 0.9]}, base, repeats=2, steps=300, seed=3)
    results.save(tmp_path / "a.smarts")
    reopened = open_file(tmp_path / "a.smarts")
    assert (
        get_result_tables(reopened)
        == get_result_tables(complete_runs(Results(reopened.experiment)))
        == get_result_tables(results)
    )


def test_the_first_format_still_opens():
    results = Results.load(SAMPLE)
    assert results.experiment.vary == {"Tables.sensors": (1, 2), "discount_rate": (0.5, 0.9)}
    assert [row["group"] for row in results.rows()] == ["Nets", "Tables"] * 8


def corrupt_scenario(rng, sample, path):
    members = archives.read_members(sample)
    text = json.dumps(archives.corrupt_value(rng, json.loads(members["scenario"])))
    record = json.dumps(json.loads(members["smarts.json"]) | {"scenario": len(text)})
    archives.write_zip(path, members | {"smarts.json": record, "scenario": text})


@pytest.mark.parametrize(
    "corrupt",
    [
        archives.corrupt_file,
        archives.corrupt_array,
        archives.corrupt_record,
        corrupt_scenario,
    ],
)
@pytest.mark.parametrize("name", [SAMPLE.name, "experiment-2.smarts", "maze-experiment-2.smarts"])
def test_a_corrupted_file_is_rejected_or_else_works(tmp_path, name, corrupt):
    rng = random.Random(1)
    path = tmp_path / name
    error_messages = []
    for _ in range(int(os.environ.get("SMARTS_FUZZ_TRIES", 40))):
        corrupt(rng, SAMPLES / name, path)
        try:
            results = open_file(path)
        except InputError as error:
            error_messages.append(str(error))
            continue
        json.dumps(get_result_tables(results), allow_nan=False)
        results.experiment.start(0).step(5)
    assert error_messages
    assert all(name in message for message in error_messages)
