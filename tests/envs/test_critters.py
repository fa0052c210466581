"""Each critter environment gives the same run as a `World` with the same forced actions."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import smarts.envs
from smarts import Action, Group, InputError, Params, World

CROWDED = Params(width=6, height=6, critters=8, plants=10, rocks=4, bump_punishment=500, sensors=5)
INVALID_ACTIONS = [-1, 7, 256, 10**30, 1.0, "1", None, [1], np.array([1, 2])]


def assert_same_world(world, expected_world):
    assert (world.steps, world.totals) == (expected_world.steps, expected_world.totals)
    assert np.array_equal(world.cells, expected_world.cells)
    assert np.array_equal(world.state.weights, expected_world.state.weights)
    assert np.array_equal(world.curve.totals, expected_world.curve.totals)


def assert_step_result(critter, reward, terminated, info):
    last_step = critter.last_step
    assert (reward, terminated) == (last_step.reinforcement, not critter.alive)
    assert info == {"strength": critter.strength, "outcome": last_step.outcome}


def test_one_critter_is_driven_until_it_dies_and_the_others_learn():
    env = gymnasium.make("Smarts/Critter-v0", params=CROWDED)
    expected_world = World(CROWDED, seed=3)
    observation, _ = env.reset(seed=3)
    critter = expected_world.critters[0]
    rng = np.random.default_rng(0)
    while critter.alive:
        action = rng.choice([0, 0, 0, 1, 2, 3, 4, 5, 6])
        critter.drive(action)
        expected_world.step()
        assert np.array_equal(observation, critter.last_step.inputs)
        observation, reward, terminated, truncated, info = env.step(action)
        assert_step_result(critter, reward, terminated, info)
        assert not truncated
    assert_same_world(env.unwrapped.world, expected_world)
    assert expected_world.critters[1].weights.any()
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_aec_observations_include_earlier_turns():
    pytest.importorskip("pettingzoo")
    env = smarts.envs.env(CROWDED)
    expected_world = World(CROWDED, seed=3)
    env.reset(seed=3)
    rng = np.random.default_rng(0)
    changed_observation_count = 0
    while expected_world.alive:
        living = {
            f"critter_{critter.index}": critter
            for critter in expected_world.critters
            if critter.alive
        }
        actions = {agent: rng.choice([0, 0, 1, 4]) for agent in living}
        before = {agent: env.observe(agent) for agent in living}
        for agent, critter in living.items():
            critter.drive(actions[agent])
        expected_world.step()
        for agent, critter in living.items():
            assert env.agent_selection == agent
            assert np.array_equal(env.last()[0], critter.last_step.inputs)
            changed_observation_count += not np.array_equal(env.last()[0], before[agent])
            env.step(actions[agent])
            assert_step_result(
                critter, env.rewards[agent], env.terminations[agent], env.infos[agent]
            )
            if not critter.alive:
                with pytest.raises(InputError, match=f"ended for {agent}"):
                    env.step(0)
                env.step(None)
    assert changed_observation_count
    assert_same_world(env.world, expected_world)
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_in_parallel_all_are_driven_until_all_are_dead():
    pytest.importorskip("pettingzoo")
    env = smarts.envs.parallel_env(CROWDED)
    expected_world = World(CROWDED, seed=3)
    observations, _ = env.reset(seed=3)
    rng = np.random.default_rng(0)
    while expected_world.alive:
        living = {
            f"critter_{critter.index}": critter
            for critter in expected_world.critters
            if critter.alive
        }
        assert env.agents == list(living)
        actions = {agent: rng.choice([0, 0, 1, 4]) for agent in env.possible_agents}
        for agent, critter in living.items():
            assert np.array_equal(observations[agent], critter.what_if(critter.textures).inputs)
            critter.drive(actions[agent])
        expected_world.step()
        observations, rewards, terminated, truncated, infos = env.step(actions)
        for agent, critter in living.items():
            assert_step_result(critter, rewards[agent], terminated[agent], infos[agent])
        assert not any(truncated.values())
    assert_same_world(env.world, expected_world)
    with pytest.raises(ResetNeeded):
        env.step({})


def test_the_time_limit_truncates_and_ends_the_episode():
    env = gymnasium.make("Smarts/Critter-v0")
    env.reset(seed=0)
    episode_flags = [env.step(Action.REST)[2:4] for _ in range(5000)]
    assert episode_flags == [(False, False)] * 4999 + [(False, True)]
    with pytest.raises(ResetNeeded):
        env.step(Action.REST)
    env.reset()
    assert env.step(Action.REST)[2:4] == (False, False)


def test_pettingzoo_distinguishes_termination_from_truncation_in_the_last_step():
    pytest.importorskip("pettingzoo")
    keywords = {"critters": 2, "turn_punishment": 1500, "max_cycles": 2}
    actions = {"critter_0": Action.REST, "critter_1": Action.TURN_60}
    expected = {"critter_0": (False, True), "critter_1": (True, False)}

    env = smarts.envs.env(**keywords)
    episode_flags = {}
    env.reset()
    for agent in env.agent_iter():
        episode_flags[agent] = env.last()[2:4]
        env.step(None if any(episode_flags[agent]) else actions[agent])
    assert (episode_flags, env.world.steps) == (expected, 2)

    env = smarts.envs.parallel_env(**keywords)
    env.reset()
    env.step(actions)
    _, _, terminated, truncated, _ = env.step(actions)
    assert {agent: (terminated[agent], truncated[agent]) for agent in actions} == expected
    assert env.agents == []


@pytest.mark.parametrize("env_class", [smarts.envs.CritterEnv, smarts.envs.env])
def test_a_seed_determines_later_episodes(env_class):
    if env_class is smarts.envs.env:
        pytest.importorskip("pettingzoo")

    def list_world_seeds(first_seed):
        env = env_class()
        world_seeds = []
        for seed in (first_seed, None, None):
            env.reset(seed=seed)
            world_seeds.append(env.world.seed)
        return world_seeds

    assert list_world_seeds(1) == list_world_seeds(1)
    assert len({*list_world_seeds(1), *list_world_seeds(2)}) == 6


def test_a_critter_with_a_table_still_observes_a_network_s_inputs():
    table, network = (
        smarts.envs.CritterEnv(memory=memory, sensors=2).reset(seed=1)[0]
        for memory in ("table", "network")
    )
    assert np.array_equal(table, network)
    assert table.sum() == 3


@pytest.mark.parametrize("action", INVALID_ACTIONS, ids=repr)
def test_a_bad_action_is_refused_and_changes_nothing(action):
    pytest.importorskip("pettingzoo")
    parallel = smarts.envs.parallel_env(critters=2)
    for env, step_argument in [
        (smarts.envs.CritterEnv(), action),
        (smarts.envs.env(), action),
        (parallel, {"critter_0": 0, "critter_1": action}),
    ]:
        with pytest.raises(ResetNeeded):
            env.step(step_argument)
        env.reset(seed=0)
        before = env.world.state.bodies.tobytes()
        with pytest.raises(InputError, match="action must be a whole number from 0 to 6"):
            env.step(step_argument)
        assert env.world.state.bodies.tobytes() == before


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"critter_0": 0}, "no action for critter_1"),
        ({"critter_0": 0, "criter_1": 0}, "Did you mean critter_1"),
        ([0, 0], "Give a dict"),
    ],
)
def test_in_parallel_every_living_critter_needs_an_action(actions, message):
    pytest.importorskip("pettingzoo")
    env = smarts.envs.parallel_env(critters=2)
    env.reset()
    with pytest.raises(InputError, match=message):
        env.step(actions)


def test_keywords_change_the_params():
    pytest.importorskip("pettingzoo")
    assert smarts.envs.env(CROWDED, rocks=1).params == replace(CROWDED, rocks=1)
    larger = {"groups": [Group("Many", 500)], "width": 40}
    assert smarts.envs.CritterEnv(**larger).params == Params(**larger)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"plnts": 3}, "Did you mean plants"),
        ({"max_cycle": 3}, "Did you mean max_cycles"),
        ({"max_cycles": 0}, "max_cycles must be"),
        ({"render_mode": "rgb"}, "Did you mean rgb_array"),
        ({"critters": 0}, "at least one critter"),
        ({"params": {"rocks": 1}}, "params must be Params"),
        ({"seed": 1}, "Give the seed to reset"),
    ],
)
def test_bad_keywords_are_explained(keywords, message):
    pytest.importorskip("pettingzoo")
    with pytest.raises(InputError, match=message):
        smarts.envs.env(**keywords)
