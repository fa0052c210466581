"""Runs whose results must never change, since instructors' answer keys depend on them.

`figures.json` has their results at commit c2d3538. Neither those nor the runs may change: a failure
here is a compatibility break. Later features pin their runs in separate files.
"""

import contextlib
import csv
import hashlib
import io
import itertools
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from smarts import Brain, Group, Maze, Params, Results, Texture, Tile, World, labyrinth, sweep
from smarts.cli import main
from tests.support.paths import SAMPLES

UPDATES = ("q-learning", "sarsa")
CHOICES = ("age", "epsilon", "falling-epsilon", "random")
MAZE_CHOICES = (*CHOICES, "proportional")
MAZES = ("obstacle-course", "mosquitoes-and-mangoes", "cliff-walk", "slippery-lake", "labyrinth")


def hash_values(values):
    """Hash the exact bits of `values`."""
    return hashlib.sha256(np.ascontiguousarray(values, "<f8").tobytes()).hexdigest()[:12]


def mark_approximate(values):
    """Mark `values` for approximate comparison, as numpy's exp and pow differ between CPUs."""
    return {"close": np.ravel(values).astype(float).tolist()}


def hash_csv_exports(model, command, *options):
    """Hash the parsed CSV files that `command` writes for `model`, one for each of `options`."""
    with tempfile.TemporaryDirectory() as directory, contextlib.redirect_stdout(io.StringIO()):
        model_path = Path(directory, "run.smarts")
        model.save(model_path)
        paths = {option: Path(directory, f"{option}.csv") for option in options}
        outputs = [f"--{option}={path}" for option, path in paths.items()]
        assert main([command, str(model_path), "--steps=0", *outputs]) == 0
        tables = [
            list(csv.reader(io.StringIO(path.read_text("utf-8-sig")))) for path in paths.values()
        ]
    return hashlib.sha256(ascii(tables).encode()).hexdigest()[:12]


def summarize_steps(steps):
    records = [step for step in steps if step]
    return {
        "updates": hash_values(
            [[step.action, step.reinforcement, step.target, *step.outputs] for step in records]
        ),
        "chances": mark_approximate(
            [step.probabilities @ np.arange(len(step.outputs)) for step in records]
        ),
    }


def summarize_world(world):
    critters = list(world.critters)
    return {
        "steps": world.steps,
        "totals": list(world.totals),
        "cells": hash_values(world.cells),
        "bodies": hash_values(
            [
                [*critter.position, critter.heading, critter.age, critter.strength, critter.alive]
                for critter in critters
            ]
        ),
        "weights": hash_values(np.concatenate([critter.weights.ravel() for critter in critters])),
        "curves": hash_values(
            [[curves.steps, curves.alive, curves.strength] for curves in world.group_curves]
        ),
        "tables": hash_csv_exports(world, "run", "csv", "weights"),
        **summarize_steps(critter.last_step for critter in critters[:16]),
    }


def summarize_maze(maze):
    curves = maze.curves
    return {
        "steps": maze.steps,
        "episodes": maze.episodes,
        "lengths": [maze.path_length, maze.shortest_length],
        "q": hash_values(maze.q),
        "visits": hash_values(maze.visits),
        "optimal": mark_approximate([maze.q_optimal.sum(), maze.q_optimal.max(), maze.distance]),
        "curves": mark_approximate(curves.steps @ curves.by_step[:, :5]),
        "tables": hash_csv_exports(maze, "maze", "csv"),
        **summarize_steps([maze.last_step]),
    }


def summarize_results(results):
    columns = {}
    for row in results.rows():
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "curves.csv")
        results.curves_to_csv(path)
        curves = {}
        for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))):
            name = f"curve of {row['measure']}"
            curves[name] = curves.get(name, 0) + int(row["step"]) * float(row["mean"])
    if "distance" in columns:
        columns["distance"] = mark_approximate(columns["distance"])
    return columns | {name: mark_approximate(value) for name, value in curves.items()}


def summarize_model(model):
    return summarize_world(model) if isinstance(model, World) else summarize_maze(model)


def run_and_summarize(steps, create_model, *arguments, **keywords):
    model = create_model(*arguments, **keywords)
    model.step(steps)
    return summarize_model(model)


def create_world(seed, **settings):
    return World(Params(**settings), seed)


def train_maze(plan, seed):
    maze = Maze(plan, seed=seed)
    return {"optimal policy": maze.train(), **summarize_maze(maze)}


def run_edited_world():
    world = World(Params(turn_punishment=40, learning_rate=0.01), 5)
    world.step(150)
    world.revive()
    world.paint([(3, column) for column in range(20)], Texture.ROCK)
    world.add_critter(brain=Brain.load(SAMPLES / "critter-1.critter"))
    world.params = world.params.changed({"turn_punishment": 1, "update": "sarsa"})
    world.step(100)
    world.critters[-1].drive(2)
    world.critters[0].wipe()
    world.step(400)
    return summarize_world(world)


def run_edited_maze():
    maze = Maze("cliff-walk", seed=5, update="sarsa")
    maze.step(5000)
    maze.paint([(1, 5)], Tile.WALL)
    maze.params = maze.params.changed({"trace_decay": 0.5, "slip": 0.1})
    maze.drive(0)
    maze.step(5000)
    return summarize_maze(maze)


def resume_sample(load, name):
    model = load(SAMPLES / name)
    summaries = {}
    for steps in (0, 1, 2000):
        model.step(steps)
        summaries[f"{steps} more"] = summarize_model(model)
    return summaries


def run_saved_critter():
    brain = Brain.load(SAMPLES / "critter-1.critter")
    result = brain.what_if([1, 0, 2, 0, 3, 1])
    world = World(seed=3)
    world.add_critter(brain=brain)
    world.step(500)
    return {
        "q": hash_values(result.outputs),
        "odds": mark_approximate(result.probabilities),
        **summarize_world(world),
    }


def run_saved_experiment(name):
    results = Results.load(SAMPLES / name)
    experiment = results.experiment
    repeated = sweep(
        experiment.vary,
        results,
        repeats=experiment.repeats + 1,
        steps=experiment.steps,
        seed=experiment.seed,
    )
    return {"opened": summarize_results(results), "repeated": summarize_results(repeated)}


def run_sweep(vary, create_base, steps):
    return summarize_results(sweep(vary, create_base(), repeats=2, steps=steps, seed=9))


def build_runs():
    runs = {
        "edited world": run_edited_world,
        "edited maze": run_edited_maze,
        "critter": run_saved_critter,
    }
    for seed in (0, 1, 2, 54321, 2**63 - 1):
        runs[f"default world {seed}"] = partial(run_and_summarize, 5000, World, seed=seed)
    for memory, update, choice in itertools.product(("network", "table"), UPDATES, CHOICES):
        for seed, sensors in ((1, 6), (2, 3)):
            learner = {"memory": memory, "update": update, "choice": choice, "sensors": sensors}
            name = f"{memory} {update} {choice} {sensors}"
            runs[name] = partial(run_and_summarize, 1500, create_world, seed, critters=4, **learner)
    for name, settings in {
        "frozen": {"frozen": True},
        "diverging": {"learning_rate": 1, "choice": "random"},
        "crowded": {"width": 50, "height": 40, "critters": 300, "plants": 400},
        "groups": {"groups": [Group("A", 3), Group("B", 3, memory="table", sensors=1)]},
    }.items():
        runs[f"{name} world"] = partial(run_and_summarize, 700, create_world, 7, **settings)

    for name, seed in itertools.product(MAZES, (1, 2, 3)):
        runs[f"trained {name} {seed}"] = partial(train_maze, name, seed)
    runs["wide labyrinth"] = lambda: train_maze(labyrinth(31, 11, 4), 4)
    for update, choice, decay in itertools.product(UPDATES, MAZE_CHOICES, (0, 0.8)):
        learner = {"update": update, "choice": choice, "trace_decay": decay}
        for seed, name in enumerate(("obstacle-course", "slippery-lake"), 1):
            run = partial(run_and_summarize, 20_000, Maze, name, seed=seed, **learner)
            runs[f"{name} {update} {choice} {decay}"] = run

    for name in ("world-1.smarts", "learners-1.smarts", "scenario-1.toml"):
        runs[name] = partial(resume_sample, World.load, name)
    for name in (
        "maze-1.smarts",
        "maze-1.toml",
        *(f"maze-{choice}-1.smarts" for choice in MAZE_CHOICES),
    ):
        runs[name] = partial(resume_sample, Maze.load, name)
    runs["drawing-1.txt"] = lambda: train_maze(Maze.load(SAMPLES / "drawing-1.txt").plan, 1)
    for name in ("experiment-1.smarts", "maze-experiment-1.smarts"):
        runs[name] = partial(run_saved_experiment, name)
    runs["sweep of a world"] = partial(
        run_sweep, {"update": UPDATES, "eta": "0:0.1:2"}, Params, 3000
    )
    runs["sweep of a maze"] = partial(
        run_sweep, {"update": UPDATES}, lambda: Maze("cliff-walk"), 9000
    )
    return runs
