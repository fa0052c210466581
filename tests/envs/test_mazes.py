"""The maze environment gives the same run as a `Maze` with the same forced actions."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import smarts.envs
from smarts import InputError, Maze, MazeParams
from smarts.tasks.maze.parsers import parse_maze_text

NORTH, EAST, SOUTH, WEST = range(4)


def create_env(maze, **keywords):
    return gymnasium.make("Smarts/Maze-v0", maze=maze, **keywords)


def test_it_matches_a_maze_through_slips_cliffs_and_episodes():
    plan = parse_maze_text("S.#$\n....\n.C.H")
    rewards = set()
    env = create_env(plan, slip=0.3, step_reward=-0.5)
    expected_maze = Maze(plan, None, 4, slip=0.3, step_reward=-0.5)
    cell, info = env.reset(seed=4)
    env.action_space.seed(0)
    for _ in range(500):
        assert divmod(cell, 4) == expected_maze.position
        assert info["action_mask"].tolist() == [
            expected_maze.is_action_allowed(action) for action in range(4)
        ]
        action = env.action_space.sample(info["action_mask"])
        expected_maze.drive(action)
        episode_count = expected_maze.episodes
        expected_maze.step()
        cell, reward, terminated, _, info = env.step(action)
        assert (reward, terminated) == (
            expected_maze.last_step.reinforcement,
            expected_maze.episodes > episode_count,
        )
        rewards.add(reward)
        if terminated:
            assert cell == {1: 3, -1: 11}[reward]
            with pytest.raises(ResetNeeded):
                env.step(action)
            cell, info = env.reset()
    assert rewards == {-0.5, -100, -1, 1}


def test_a_move_into_a_blocked_wall_is_masked_and_keeps_the_position():
    env = create_env("mosquitoes-and-mangoes", step_reward=-2)
    assert env.reset()[1]["action_mask"].tolist() == [0, 1, 0, 1]
    assert env.step(NORTH)[:4] == (2, -2, False, False)


def test_the_time_limit_truncates_and_the_next_episode_begins_at_the_start():
    env = create_env("mosquitoes-and-mangoes", max_episode_steps=1)
    for _ in range(2):
        assert env.reset()[0] == 2
        assert env.step(EAST)[:4] == (3, 0, False, True)
        with pytest.raises(ResetNeeded):
            env.step(EAST)


def test_a_maze_comes_with_its_parameters_from_a_name_or_a_file(tmp_path):
    cliff = Maze("cliff-walk")
    cliff.scenario.save(tmp_path / "cliff.toml")
    cliff.save(tmp_path / "cliff.smarts")
    for source in ("cliff-walk", tmp_path / "cliff.toml", str(tmp_path / "cliff.smarts")):
        maze = create_env(source, slip=0.1).unwrapped.maze
        assert maze.plan.to_compact_text() == cliff.plan.to_compact_text()
        assert maze.params == cliff.params.changed({"slip": 0.1})
    assert create_env("cliff-walk", params=MazeParams()).unwrapped.maze.params == MazeParams()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"maze": "clif-walk"}, "Did you mean cliff-walk"),
        ({"maze": "missing.txt"}, "missing.txt"),
        ({"maze": 3}, "a built-in name, a Plan or a file"),
        ({"mase": "cliff-walk"}, "Did you mean maze"),
        ({"slipp": 0.1}, "Did you mean slip"),
        ({"params": smarts.Params()}, "params must be MazeParams"),
    ],
)
def test_bad_keywords_are_explained(keywords, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make("Smarts/Maze-v0", **keywords)


@pytest.mark.parametrize("action", [-1, 4, 1.5, None, np.array([1])], ids=repr)
def test_a_bad_action_is_refused_and_changes_nothing(action):
    env = smarts.envs.MazeEnv()
    env.reset()
    with pytest.raises(InputError, match="action must be a whole number from 0 to 3"):
        env.step(action)
    assert env.maze.steps == 0
