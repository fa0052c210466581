"""Gymnasium's and PettingZoo's conformance checks. As in all tests, a warning is an error."""

import warnings
from functools import partial

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import smarts.envs
from smarts import Group

DEADLY = {"turn_punishment": 400}
MIXED = {"groups": [Group("a", 2, memory="table", sensors=2), Group("b", 2, update="sarsa")]}
RICH = {"berries": 20, "day_length": 3, "sight": 3, "hidden_units": 4, "starvation": False}


@pytest.fixture
def pettingzoo_test():
    pytest.importorskip("pettingzoo")
    with warnings.catch_warnings():  # importing these imports PettingZoo's own deprecated games
        warnings.filterwarnings("ignore", "The old environment creation API", DeprecationWarning)
        from pettingzoo import test
    return test


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("Smarts/Critter-v0", {}),
        ("Smarts/Critter-v0", MIXED),
        ("Smarts/Critter-v0", RICH),
        ("Smarts/Maze-v0", {}),
        ("Smarts/Maze-v0", {"maze": "slippery-lake", "update": "sarsa"}),
    ],
)
def test_gymnasium_check_env_passes(name, keywords):
    check_env(gymnasium.make(name, **keywords).unwrapped)


@pytest.mark.parametrize("name", ["Smarts/Critter-v0", "Smarts/Maze-v0"])
def test_environments_can_be_created_from_their_spec_and_as_vectors(name):
    spec = gymnasium.make(name, max_episode_steps=2).spec
    assert gymnasium.make(spec).spec == spec
    envs = gymnasium.make_vec(name, 2, max_episode_steps=2)
    envs.reset(seed=0)
    assert [envs.step([1, 1])[3].all() for _ in range(5)] == [False, True, False, False, True]


@pytest.mark.parametrize("keywords", [{}, DEADLY, MIXED, RICH, {"max_cycles": 9, **DEADLY}])
def test_pettingzoo_api_and_seed_tests_pass(pettingzoo_test, keywords):
    pettingzoo_test.api_test(smarts.envs.env(**keywords), 30)
    pettingzoo_test.parallel_api_test(smarts.envs.parallel_env(**keywords), 30)
    pettingzoo_test.seed_test(partial(smarts.envs.env, **keywords), 10)
    pettingzoo_test.parallel_seed_test(partial(smarts.envs.parallel_env, **keywords), 2)


def test_pettingzoo_render_and_max_cycles_tests_pass(pettingzoo_test):
    pettingzoo_test.render_test(partial(smarts.envs.env, critters=2))
    pettingzoo_test.max_cycles_test(smarts.envs)
