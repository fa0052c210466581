"""Each parameter's declared conditions, checked against the engine and through the commands."""

import json
from contextlib import suppress

import numpy as np
import pytest

from smarts import Group, InputError, Maze, MazeParams, Params, Results, Texture, World, sweep
from smarts.experiments.experiment import Experiment
from smarts.tasks.maze.scenario import MazeScenario

# For each parameter, the values to try.
AGENT_VALUES = {
    "learning_rate": (0.1, 0.2),
    "discount_rate": (0.5, 0.6),
    "update": ("sarsa", "q-learning"),
    "choice": ("epsilon", "random"),
    "exploitation_rate": (0.5, 0.6),
    "epsilon": (0.5, 0.6),
    "half_age": (5, 6),
}
MAZE_VALUES = AGENT_VALUES | {
    "update": ("sarsa", "double-q", "q-learning"),
    "goal_reward": (3, 4),
    "hole_reward": (-3, -4),
    "cliff_reward": (3, 4),
    "step_reward": (-0.25, -0.5),
    "walls": ("bump", "blocked"),
    "slip": (0.3, 0.4),
    "bump_reward": (3, 4),
    "pays": ("leaving", "entering"),
    "wind": ((0, 1, 1, 0), (0, 1, 0, 0)),
    "reward_noise": (1, 2),
    "episode_limit": (4, 5),
    "trace_decay": (0.5, 0.6),
    "initial_value": (2, 3),
    "planning_steps": (2, 3),
    "exploration_bonus": (0.5, 0.6),
}
WORLD_VALUES = AGENT_VALUES | {
    "width": (10, 12),
    "height": (10, 12),
    "critters": (5, 6),
    "plants": (5, 6),
    "rocks": (5, 6),
    "berries": (5, 6),
    "move_punishment": (5, 6),
    "turn_punishment": (5, 6),
    "rest_punishment": (5, 6),
    "bump_punishment": (70, 80),
    "eating_reward": (70, 80),
    "berry_reward": (70, 80),
    "memory": ("table", "network"),
    "sensors": (2, 3),
    "sight": (2, 3),
    "hidden_units": (4, 8),
    "frozen": (True, False),
    "day_length": (7, 8),
    "starvation": (True, False),
    "feels_berries": (True, False),
    "generation_length": (30, 40),
    "fitness": ("reinforcement", "meals"),
    "tournament": (1, 2),
    "mutation_rate": (0.5, 0.6),
    "mutation_size": (1, 2),
    "inherits": ("learned", "genes"),
}
PLAIN_MAP = "S...\n.#..\n...$"
# Every action costs enough that some critters starve.
COSTS = {"move_punishment": 45, "turn_punishment": 18, "rest_punishment": 18}
SMALL_WORLD = Params(width=8, height=8, critters=6, plants=12, rocks=6, sensors=3, **COSTS)
EVOLUTION = {"generation_length": 200, "choice": "epsilon"}


def find_mismatches(scenario, values, get_outcome, is_solving=False):
    """Return the parameters whose declaration disagrees with whether they change the outcome."""
    baseline = get_outcome(scenario)
    mismatches = set()
    for name, candidates in values.items():
        variants = []
        for value in candidates:
            if value != getattr(scenario.params, name):
                with suppress(InputError):  # rejected, and so not silently ignored
                    variants.append(scenario.changed({name: value}))
        if variants:
            has_effect = any(get_outcome(variant) != baseline for variant in variants)
            reason = scenario.params.explain_inactive(name, scenario.map_contents, is_solving)
            if has_effect != (reason is None):
                mismatches.add(name)
    return mismatches


def run_maze(scenario):
    maze = scenario.start(1)
    maze.step(1500)
    return maze.q.tolist(), maze.visits.tolist(), maze.q_optimal.tolist(), maze.sample.tolist()


def run_worlds(scenario):
    """Use several seeds, since in one run a fitness or a starvation may happen not to matter."""
    return [run_world(scenario, seed) for seed in range(3)]


def run_world(scenario, seed):
    world = scenario.start(seed)
    for critter in world.critters:  # with all weights 0, a critter that cannot learn is random
        critter.weights = np.random.default_rng(critter.index).normal(size=critter.weights.shape)
    world.step(420)
    rows = [critter.brain.rows.tobytes() for critter in world.critters]
    fitness_curves = np.array(list(world.generations.values())).tolist()
    return world.totals, world.cells.tobytes(), rows, fitness_curves


def test_every_parameter_has_test_values():
    assert MAZE_VALUES.keys() == MazeParams.get_fields().keys() - {"learner"}
    assert WORLD_VALUES.keys() == Params.get_fields().keys()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"choice": "age"},
        {"choice": "epsilon"},
        {"choice": "falling-epsilon"},
        {"choice": "proportional"},
        {"walls": "bump"},
        {"slip": 0.2},
        {"wind": (0, 0, 1, 0)},
        {"pays": "leaving"},
        {"planning_steps": 1},
        {"update": "sarsa"},
        {"update": "double-q"},
        {"update": "monte-carlo"},
        {"discount_rate": 0},
        {"learning_rate": 0, "planning_steps": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("text", [PLAIN_MAP, "...H\n.#..\nSC.$"], ids=["plain", "hazards"])
def test_a_maze_parameter_changes_the_run_exactly_when_declared_active(text, changes):
    scenario = Maze.from_text(text, **changes).scenario
    assert find_mismatches(scenario, MAZE_VALUES, run_maze) == set()


@pytest.mark.parametrize("changes", [{}, {"walls": "bump"}, {"choice": "epsilon"}], ids=str)
def test_a_parameter_changes_planned_values_exactly_when_declared_active(changes):
    def solve_maze(scenario):
        return scenario.start(1).solve("random-policy").tolist()

    scenario = Maze.from_text(PLAIN_MAP, **changes).scenario
    assert find_mismatches(scenario, MAZE_VALUES, solve_maze, is_solving=True) == set()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"choice": "epsilon"},
        {"choice": "falling-epsilon"},
        {"choice": "random"},
        {"frozen": True},
        {"learning_rate": 0},
        {"memory": "table"},
        {"hidden_units": 4},
        {"plants": 0},
        {"berries": 4},
        {"day_length": 10},
        {"plants": 0, "berries": 8, "day_length": 10},
        {"critters": 1, "rocks": 0},
        EVOLUTION,
        EVOLUTION | {"mutation_rate": 0},
        EVOLUTION | {"learning_rate": 0},
        EVOLUTION | {"frozen": True},
    ],
    ids=str,
)
def test_a_world_parameter_changes_the_run_exactly_when_declared_active(changes):
    scenario = World(SMALL_WORLD.changed(changes)).scenario
    # η = 0 and frozen are redundant. If each disabled the other, a dialog could undo neither.
    expected = {"frozen"} if scenario.params.learning_rate == 0 else set()
    assert find_mismatches(scenario, WORLD_VALUES, run_worlds) == expected


def test_a_world_parameter_is_active_if_any_group_that_inherits_it_uses_it():
    groups = [Group("Coin", 2, choice="epsilon"), Group("Aged", 2)]
    params = Params(groups=groups)
    assert params.explain_inactive("epsilon") is None
    assert params.explain_inactive("Coin.epsilon") is None
    assert "unless choice is epsilon" in params.explain_inactive("Aged.epsilon")
    overridden = params.changed({"Coin.epsilon": 0.3})
    assert "unless choice is epsilon" in overridden.explain_inactive("epsilon")


@pytest.mark.parametrize(
    ("command", "expected_message"),
    [
        ("maze --set exploration_bonus=0.5", "exploration_bonus has no effect unless there are"),
        ("maze dyna --set hole_reward=-5", "hole_reward has no effect unless the maze has a hole"),
        ("maze --set eta=0.5 --solve value-iteration", "learning_rate has no effect unless an"),
        ("run --set epsilon=0.5", "epsilon has no effect unless choice is epsilon"),
        ("run --set tournament=2", "tournament has no effect unless generation_length"),
        ("sweep --set epsilon=0.5 --vary eta=0.1,0.2", "epsilon has no effect"),
        ("sweep dyna --vary cliff_reward=-1,-2", "cliff_reward has no effect"),
    ],
)
def test_commands_reject_an_inactive_parameter(run_cli, command, expected_message):
    assert expected_message in run_cli(command, status=2)


@pytest.mark.parametrize(
    "command",
    [
        "maze --steps 5 --set exploration_bonus=0.5 --set planning_steps=2",
        "maze --steps 5 --set exploration_bonus=0",
        "run --steps 5 --set memory=table --set hidden_units=0",
        "sweep --steps 5 --repeats 1 --set epsilon=0.5 --vary choice=age,epsilon",
        "sweep --steps 5 --repeats 1 --vary epsilon=0.1,0.5 --vary choice=age,epsilon",
    ],
)
def test_commands_accept_a_parameter_that_is_active_in_some_run_or_is_switched_off(
    run_cli, command
):
    assert run_cli(command)


def test_a_saved_world_is_judged_by_its_edited_map(run_cli):
    world = World(Params(plants=0), seed=1)
    world.save("bare.smarts")
    world.paint([(0, column) for column in range(20)], Texture.PLANT)
    world.save("planted.smarts")
    options = "--steps 5 --set eating_reward=9 --json"
    assert "eating_reward has no effect" in run_cli(f"run bare.smarts {options}", status=2)
    assert json.loads(run_cli(f"run planted.smarts {options}"))["params"]["eating_reward"] == 9


@pytest.mark.parametrize("name", ["run.smarts", "scenario.toml"])
def test_a_file_with_an_inactive_value_opens_and_keeps_it(run_cli, name):
    world = World(Params(epsilon=0.7), seed=1)
    world.save("run.smarts")
    world.scenario.save("scenario.toml")
    report = json.loads(run_cli(f"run {name} --steps 5 --set eta=0.1 --json"))
    assert report["params"]["epsilon"] == 0.7


def test_saved_results_of_an_inactive_parameter_open(tmp_path):
    vary = {"cliff_reward": [-1, -2]}
    with pytest.raises(InputError, match="cliff_reward has no effect"):
        sweep(vary, Maze("dyna"), repeats=1, steps=10)
    experiment = Experiment(MazeScenario.from_built_in("dyna"), vary, 1, 10, allow_inactive=True)
    Results(experiment).save(tmp_path / "old.smarts")
    assert Results.load(tmp_path / "old.smarts").experiment.vary == {"cliff_reward": (-1, -2)}
