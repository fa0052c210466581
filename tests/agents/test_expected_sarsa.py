"""Expected SARSA wherever a rule can be used. Each kind's reference checks its steps."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from smarts import Group, Maze, Params, World
from smarts.cli import main
from smarts.simulation.loader import open_file
from tests.regression.runs import hash_values
from tests.support import maze_reference as reference
from tests.support import worlds
from tests.support.subprocesses import run_python

RULE = "expected-sarsa"
CHOICES = ("age", "epsilon", "falling-epsilon", "random")


def create_world():
    groups = [
        Group(f"{memory} {choice}", 1, memory=memory, sensors=sensors, choice=choice)
        for memory, sensors in (("network", 6), ("table", 2))
        for choice in CHOICES
    ]
    return World(replace(worlds.MIXED, update=RULE, exploitation_rate=0.002, groups=groups), 1)


def create_maze(choice="age", trace_decay=0.7):
    rules = {"slip": 0.2, "cliff_reward": -1, "exploitation_rate": 0.003, "half_age": 200}
    plan = reference.make_random_plan(2)
    return Maze(plan, seed=1, update=RULE, choice=choice, trace_decay=trace_decay, **rules)


def capture_state(model):
    if isinstance(model, World):
        return worlds.capture_full_state(model)
    return reference.capture_maze_state(model)


def run_briefly():
    world = create_world()
    world.step(120)
    mazes = [
        create_maze(choice, decay) for choice in (*CHOICES, "proportional") for decay in (0, 0.7)
    ]
    for maze in mazes:
        maze.step(300)
    seen = [[maze.position, maze.q.tolist(), maze.last_step.target] for maze in mazes]
    return json.dumps([worlds.capture_world(world), seen])


def test_plain_python_gives_the_same_runs_bit_for_bit():
    code = """if True:
        import numpy
        from tests.agents.test_expected_sarsa import run_briefly
        with numpy.errstate(over="ignore"):  # the RNG state wraps around on purpose
            print(run_briefly())
    """
    assert json.loads(run_python(code, NUMBA_DISABLE_JIT="1")) == json.loads(run_briefly())


@pytest.mark.parametrize("create_model", [create_world, create_maze])
def test_a_saved_run_goes_on_bit_for_bit(tmp_path, create_model):
    model = create_model()
    model.step(137)
    model.save(tmp_path / "a.smarts")
    opened = open_file(tmp_path / "a.smarts")
    for steps in (0, 1, 500):
        assert opened.step(steps) == model.step(steps) == steps
        assert capture_state(opened) == capture_state(model)


def test_with_no_exploring_it_is_q_learning():
    mazes = [
        Maze("cliff-walk", seed=1, update=update, epsilon=0) for update in (RULE, "q-learning")
    ]
    for maze in mazes:
        maze.step(3000)
    assert mazes[0].episodes > 10
    assert mazes[0].q == pytest.approx(mazes[1].q)


MODEL_FACTORIES = {
    "run": lambda update, seed: World(Params(update=update), seed),
    "maze cliff-walk": lambda update, seed: Maze("cliff-walk", seed=seed, update=update),
}


@pytest.mark.parametrize("command", MODEL_FACTORIES)
def test_the_command_line_sets_it(monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    assert main(f"{command} --set update={RULE} --seed 7 --steps 400 --save a.smarts".split()) == 0
    model = MODEL_FACTORIES[command](RULE, 7)
    model.step(400)
    opened = open_file("a.smarts")
    assert capture_state(opened) == capture_state(model)
    assert (opened.critters[0] if command == "run" else opened).last_step.update == RULE


@pytest.mark.parametrize("command", MODEL_FACTORIES)
def test_a_sweep_runs_each_rule_as_it_runs_alone(monkeypatch, tmp_path, command):
    def compute_total_reward(update, seed):
        model = MODEL_FACTORIES[command](update, seed)
        model.step(2000)
        return model.totals.reinforcement if command == "run" else model.state.agent[0].reward

    monkeypatch.chdir(tmp_path)
    MODEL_FACTORIES[command]("sarsa", 1).scenario.save("a.toml")
    rules = ["q-learning", "sarsa", RULE]
    line = f"sweep a.toml --vary update={','.join(rules)} --repeats 1 --steps 2000 --seed 4"
    assert main([*line.split(), "--out", "a.csv"]) == 0
    rows = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["update"] for row in rows] == rules
    for row in rows:
        actual = float(row["reinforcement" if command == "run" else "reward"])
        matching = [
            update for update in rules if compute_total_reward(update, int(row["seed"])) == actual
        ]
        assert matching == [row["update"]]


# Answer keys rest on seeded runs, so these figures may never change.


def test_a_seeded_world_gives_what_it_always_has():
    actual = []
    for world in (World(Params(update=RULE), 1), create_world()):
        world.step(3000)
        weights = [weight for critter in world.critters for weight in critter.weights.flat]
        actual.append((world.totals.meals, hash_values(world.cells), hash_values(weights)))
    assert actual == [
        (4137, "4758054b2782", "6cb0b5f15587"),
        (5256, "2b1079bddf0c", "a77b4bd2a4d2"),
    ]


def test_a_seeded_maze_gives_what_it_always_has():
    actual = []
    for maze in (
        Maze("cliff-walk", seed=1, update=RULE),
        create_maze(),
        create_maze("proportional", 0),
    ):
        maze.step(20_000)
        actual.append((maze.episodes, hash_values(maze.visits), hash_values(maze.q)))
    assert actual == [
        (678, "8d492920bbe3", "0195f5aa8375"),
        (1737, "be6b73463334", "0c11084f082b"),
        (1975, "aa03564ec13f", "919d8ee3f0b9"),
    ]
