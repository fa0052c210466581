"""Pickling, seeding and the transition model, as Gymnasium and PettingZoo define them."""

import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import smarts.envs
from smarts.tasks.maze.parsers import parse_maze_text

ENVIRONMENT_IDS = ["Smarts/Critter-v0", "Smarts/Maze-v0"]
LARGE_SEEDS = [2**63, 2**63 + 1, 2**64, 2**128 + 5]


def create_environment(name):
    if name == "Smarts/Maze-v0":
        return gymnasium.make(name, maze=parse_maze_text("S....\n.....\n....$"), slip=0.5)
    if name == "Smarts/Critter-v0":
        return gymnasium.make(name)
    pytest.importorskip("pettingzoo")
    return getattr(smarts.envs, name)(critters=3)


def collect_steps(env, step_count=40):
    results = []
    for index in range(step_count):
        action = index % 4
        if isinstance(env, gymnasium.Env):
            results.append(env.step(action))
            if results[-1][2]:
                env.reset()
        elif hasattr(env, "agent_iter"):
            env.step(action)
            results.append(env.last())
        else:
            results.append(env.step(dict.fromkeys(env.agents, action)))
    return tuple(results)


@pytest.mark.parametrize("name", [*ENVIRONMENT_IDS, "env", "parallel_env"])
def test_a_pickled_environment_continues_identically(name):
    env = create_environment(name)
    env.reset(seed=3)
    collect_steps(env, 7)
    copies = [pickle.loads(pickle.dumps(env, protocol)) for protocol in (4, 5)]
    copies.append(copy.deepcopy(env))
    expected = collect_steps(env)
    env.reset()
    expected_next_episode = collect_steps(env)
    for copied_env in copies:
        assert data_equivalence(collect_steps(copied_env), expected, exact=True)
        copied_env.reset()
        assert data_equivalence(collect_steps(copied_env), expected_next_episode, exact=True)


@pytest.mark.parametrize("name", [*ENVIRONMENT_IDS, "env", "parallel_env"])
def test_large_seeds_are_repeatable_and_distinct(name):
    env = create_environment(name)

    def run_seed(seed):
        env.reset(seed=seed)
        return repr(collect_steps(env))

    runs = [run_seed(seed) for seed in [0, 1, 5, *LARGE_SEEDS]]
    assert len(set(runs)) == len(runs)
    assert [run_seed(seed) for seed in LARGE_SEEDS] == runs[3:]
    env.reset(seed=2**63 - 1)
    model = env.unwrapped.maze if name == "Smarts/Maze-v0" else env.unwrapped.world
    assert model.seed == 2**63 - 1


@pytest.mark.parametrize("seed", [-1, 1.5, "one"])
def test_pettingzoo_refuses_an_invalid_seed(seed):
    with pytest.raises(smarts.InputError, match="non-negative integer"):
        create_environment("env").reset(seed=seed)


@pytest.mark.parametrize("name", ENVIRONMENT_IDS)
def test_an_assigned_generator_determines_the_run(name):
    def run_generator(seed):
        env = create_environment(name)
        env.np_random = np.random.default_rng(seed)
        env.reset()
        return repr(collect_steps(env))

    assert run_generator(1) == run_generator(1) != run_generator(2)


def test_a_generator_assigned_mid_episode_applies_until_the_next_seed():
    envs = [create_environment("Smarts/Maze-v0") for _ in range(3)]
    for seed, env in enumerate(envs[:2]):
        env.reset(seed=seed)
        env.np_random = np.random.default_rng(9)
    assert repr(collect_steps(envs[0])) == repr(collect_steps(envs[1]))
    envs[0].reset(seed=4)
    envs[2].reset(seed=4)
    assert repr(collect_steps(envs[0])) == repr(collect_steps(envs[2]))


def sum_outcomes(outcomes):
    probabilities = Counter()
    for probability, *outcome in outcomes:
        probabilities[tuple(outcome)] += probability
    return dict(probabilities)


def test_the_transition_model_equals_that_of_frozen_lake():
    expected = gymnasium.make("FrozenLake-v1").unwrapped.P
    rewards = {"goal_reward": 1, "hole_reward": 0, "step_reward": 0}
    plan = parse_maze_text("S...\n.H.H\n...H\nH..$")
    model = gymnasium.make("Smarts/Maze-v0", maze=plan, slip=2 / 3, **rewards).unwrapped.P
    assert model.keys() == expected.keys()
    for state in expected:
        for action in range(4):  # FrozenLake's order is west, south, east, north
            expected_outcomes = sum_outcomes(expected[state][3 - action])
            assert sum_outcomes(model[state][action]) == pytest.approx(expected_outcomes)


@pytest.mark.parametrize("changes", [{}, {"pays": "leaving"}, {"wind": (0, 1, 0, 0)}])
def test_the_transition_model_predicts_the_steps(changes):
    env = gymnasium.make(
        "Smarts/Maze-v0", maze=parse_maze_text("S.#$\n....\n.C.H"), slip=0.4, **changes
    )
    model = env.unwrapped.P
    state, _ = env.reset(seed=1)
    observed = Counter()
    for action in np.random.default_rng(1).integers(4, size=6000).tolist():
        next_state, reward, terminated, _, _ = env.step(action)
        observed[state, action, (next_state, reward, terminated)] += 1
        state = env.reset()[0] if terminated else next_state
    visits = Counter(key[:2] for key in observed.elements())
    for (state, action, outcome), count in observed.items():
        probability = sum_outcomes(model[state][action])[outcome]
        visit_count = visits[state, action]
        assert count / visit_count == pytest.approx(probability, abs=2 / visit_count**0.5)


def test_the_transition_model_follows_a_change_of_parameters():
    env = gymnasium.make("Smarts/Maze-v0", maze=parse_maze_text("S.$"), step_reward=-1).unwrapped
    assert env.P[0][1] == [(1.0, 1, -1.0, False)]
    env.maze.params = env.maze.params.changed({"step_reward": -2})
    assert env.P[0][1] == [(1.0, 1, -2.0, False)]
