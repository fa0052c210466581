"""Report cards, and the baseline policies."""

import numpy as np
import pytest

from smarts import Action, Group, Learner, Params, Texture, World
from smarts.tasks.critters.baselines import build_heuristic_weights, references
from tests.support.worlds import RICH, capture_full_state, set_biases


def list_sensible_actions(params, title):
    """Return the actions that the probe named `title` accepts as the greedy action."""
    critter = World(params, seed=1).critters[0]
    actions = []
    for action in Action:
        weights = np.zeros(critter.weights.shape)
        weights[action, 24] = 1
        critter.weights = weights
        if next(result.sensible for result in critter.report_card() if result.title == title):
            actions.append(action)
    return actions


@pytest.mark.parametrize(
    ("changes", "title", "expected_actions"),
    [
        ({}, "Plant ahead", [0]),
        ({}, "Plant back left", [4]),
        ({}, "Rock ahead", [1, 2, 3, 4, 5]),
        ({}, "Nothing around", [0]),
        ({"eating_reward": -50}, "Plant ahead", [1, 2, 3, 4, 5, 6]),
        ({"eating_reward": -50}, "Nothing around", [6]),
        ({"eating_reward": 3}, "Plant ahead", [0]),  # 3 − 2
        ({"eating_reward": 3}, "Plant behind", [0, 1, 2, 4, 5, 6]),  # 3 − 2 − 2
        ({"plants": 0}, "Rock ahead", [6]),
        ({"plants": 0, "rest_punishment": 5}, "Rock ahead", [1, 2, 3, 4, 5]),
        ({"berries": 5}, "Berry ahead", [1, 2, 3, 4, 5, 6]),
        ({"berries": 5, "day_length": 2}, "Berry ahead, at night", [0]),
        ({"berries": 5, "day_length": 2}, "Plant ahead, at night", [1, 2, 3, 4, 5, 6]),
        ({"sight": 3}, "Plant far front right", [1]),
    ],
)
def test_what_is_sensible_follows_the_rewards(changes, title, expected_actions):
    assert list_sensible_actions(Params(**changes), title) == expected_actions


def test_descriptions_of_tied_and_unique_greedy_actions():
    critter = World(seed=1).critters[0]
    assert {(result.action_description, result.sensible) for result in critter.report_card()} == {
        ("has no favourite", False)
    }
    set_biases(critter, np.eye(7)[Action.TURN_180])
    assert critter.report_card().score == 2
    assert str(critter.report_card()).splitlines()[0].split("  ")[0] == "Plant ahead"
    assert (critter.report_card()[0].action_description, critter.report_card()[0].advice) == (
        "turns 180°",
        "move, to reach the plant.",
    )


def test_all_move_to_a_plant_ahead_but_few_turn_to_one_behind():
    results = []
    for seed in range(20):
        world = World(seed=seed)
        world.step(5000)
        results += [
            [result.sensible for result in critter.report_card()] for critter in world.critters
        ]
    ahead, _, _, behind, *_ = np.mean(results, axis=0)
    assert (ahead, behind) == (1, pytest.approx(0.05, abs=0.045))


def test_a_learner_without_q_values_is_evaluated_by_its_actions():
    class Rester(Learner):
        def choose(self, inputs):
            return Action.REST

    world = World(Params(groups=[Group("Mine", 1, learner=Rester)]), seed=1)
    assert {result.action_description for result in world.critters[0].report_card()} == {"rests"}
    world.step(600)
    assert "Rester" in world.diagnosis()


def test_the_heuristic_baseline_gets_the_maximum_score():
    critter = World(seed=1).critters[0]
    critter.weights = build_heuristic_weights(Params(), night=False)
    assert critter.report_card().score == 8


def test_report_cards_and_baselines_do_not_affect_the_run():
    world = World(RICH, seed=1)
    world.step(50)
    clone = world.copy()
    assert [len(critter.report_card()) for critter in world.critters[::2]] == [13, 9, 11]
    assert list(references(world)) == ["random walker", "hand-written rule"]
    assert (world.step(50), capture_full_state(world)) == (
        clone.step(50),
        capture_full_state(clone),
    )


def test_baseline_rates_of_the_default_world():
    meals = [[rates.meals for rates in references(World(seed=seed)).values()] for seed in range(8)]
    random_baseline, heuristic_baseline = np.mean(meals, axis=0)
    assert (random_baseline, heuristic_baseline) == (
        pytest.approx(0.014, abs=0.0015),
        pytest.approx(0.31, abs=0.01),
    )


def test_baselines_use_the_map_and_parameters_of_the_world():
    world = World(Params(groups=[Group("Few", 2, sensors=1, memory="table"), Group("More", 3)]), 1)
    world.paint(map(tuple, np.argwhere(world.cells == Texture.PLANT)), Texture.EMPTY)
    random_baseline, heuristic_baseline = references(world).values()
    assert (random_baseline.meals, heuristic_baseline.rests) == (0, 1)
    assert references(World(Params(eating_reward=-1)))["hand-written rule"] == (0, 0, 1, 0)
    night_rates = references(World(Params(berries=60, rocks=0, day_length=10), 1))[
        "hand-written rule"
    ]
    assert night_rates.reinforcement == pytest.approx(
        50 * night_rates.meals - 2, abs=0.01
    )  # no bad meal
    assert night_rates.meals > 0.25
    assert references(World(Params(critters=0))) == {}
