"""A run that ends on a birth reports the generation that has just ended."""

import json

import pytest

from smarts import Params, World, sweep
from smarts.cli import main

SETTINGS = {"choice": "epsilon", "learning_rate": 0}


def run_without_births(seed):
    """Return the survivors' strengths after 1,500 steps of a generation that is one step longer."""
    world = World(Params(generation_length=1501, **SETTINGS), seed)
    world.step(1500)
    return [critter.strength for critter in world.critters if critter.alive]


def test_python_and_a_saved_file_report_the_survivors(tmp_path):
    strengths = run_without_births(1)
    assert 0 < len(strengths) < 10
    world = World(Params(generation_length=1500, **SETTINGS), 1)
    world.step(1500)
    world.save(tmp_path / "run.smarts")
    for reported in (world, World.load(tmp_path / "run.smarts")):
        assert reported.alive == reported.curve.alive[-1] == len(strengths)
        assert reported.curve.strength[-1] == pytest.approx(sum(strengths) / len(strengths))
    world.step()
    assert world.alive == 10


def test_the_command_reports_the_survivors(capsys):
    settings = "--set generation_length=2500 --set choice=epsilon --set learning_rate=0"
    main(["run", *settings.split(), "--seed", "1"])
    assert "2 of 10 critters alive" in capsys.readouterr().out
    main(["run", *settings.split(), "--seed", "1", "--json"])
    assert json.loads(capsys.readouterr().out)["alive"] == 2


def test_a_sweep_reports_the_survivors():
    scenario = Params(generation_length=1500, **SETTINGS)
    for row in sweep({}, scenario, repeats=3, steps=1500, seed=1).rows():
        strengths = run_without_births(row["seed"])
        assert row["alive"] == len(strengths)
        assert row["final_strength"] == pytest.approx(sum(strengths) / 10)
