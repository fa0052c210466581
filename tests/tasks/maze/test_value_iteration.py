"""Optimal values and shortest paths, compared with independently computed results."""

import gymnasium
import numpy as np
import pytest

from smarts.tasks.maze.layout import Plan, Tile
from smarts.tasks.maze.maze import Maze
from tests.support.maze_reference import get_valid_actions, list_outcomes, make_random_plan


def run_value_iteration(model, discount, sweep_count=3000):
    """Return Q* for `model`: {state: {action: [(probability, next state, reward, terminated)]}}."""
    state_count = max(model) + 1
    probabilities = np.zeros((state_count, 4, state_count))
    reward = np.full((state_count, 4), -np.inf)
    for state, actions in model.items():
        for action, outcomes in actions.items():
            reward[state, action] = sum(
                probability * outcome_reward for probability, _, outcome_reward, _ in outcomes
            )
            for probability, next_state, _, terminated in outcomes:
                if not terminated:
                    probabilities[state, action, next_state] += probability
    values = np.zeros(state_count)
    has_actions = np.isfinite(reward).any(axis=1)
    for _ in range(sweep_count):
        q = reward + discount * (probabilities.reshape(-1, state_count) @ values).reshape(
            state_count, 4
        )
        values = np.where(has_actions, q.max(axis=1), 0)
    return q


def test_the_known_answers():
    course = Maze()
    assert course.shortest_length == 41
    assert course.q_optimal[course.plan.start].max() == pytest.approx(0.8**40, rel=1e-12)
    mosquito_maze = Maze("mosquitoes", seed=1)
    mosquito_maze.step(5000)
    for q in (mosquito_maze.q_optimal, mosquito_maze.q):
        assert [*q[0, 1:4, 1], q[0, 1, 3]] == pytest.approx([0.64, 0.8, 1, -1])


@pytest.mark.parametrize("name", ["4x4", "8x8"])
@pytest.mark.parametrize("slippery", [False, True])
@pytest.mark.parametrize("gamma", [0.9, 1])
def test_frozen_lake(name, slippery, gamma):
    lake = gymnasium.make("FrozenLake-v1", map_name=name, is_slippery=slippery).unwrapped
    text = b"\n".join(map(b"".join, lake.desc)).decode()
    maze = Maze.from_text(text, walls="bump", hole_reward=0, slip=slippery * 2 / 3, gamma=gamma)
    expected = run_value_iteration(lake.P, gamma)[
        :, ::-1
    ]  # its actions are west, south, east and north
    assert maze.q_optimal.reshape(-1, 4) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_cliff_walking(gamma):
    expected = run_value_iteration(gymnasium.make("CliffWalking-v1").unwrapped.P, gamma, 100)
    maze = Maze("cliff-walk", gamma=gamma)
    assert maze.q_optimal.reshape(-1, 4)[:37] == pytest.approx(expected[:37])


def assert_optimal(maze):
    plan = maze.plan
    params = maze.params
    model = {
        plan.get_cell_index(cell): {
            action: [
                (probability, plan.get_cell_index(next_state), outcome_reward, terminated)
                for probability, next_state, outcome_reward, terminated in list_outcomes(
                    plan, params, cell, action
                )
            ]
            for action in get_valid_actions(plan, params, cell)
        }
        for cell in map(tuple, np.argwhere(plan.tiles == Tile.FLOOR).tolist())
    }
    expected = run_value_iteration(model, params.discount_rate, 2000)
    is_finite = expected > -1000  # excludes masked actions and unbounded costs
    assert is_finite.any()
    actual = maze.q_optimal.reshape(-1, 4)[: len(expected)]
    assert actual[is_finite] == pytest.approx(expected[is_finite], abs=1e-6)


@pytest.mark.parametrize("walls", ["blocked", "bump"])
@pytest.mark.parametrize("slip", [0, 0.3])
@pytest.mark.parametrize(("gamma", "step_reward"), [(0, 1), (0.9, 0), (0.9, 0.2), (1, 0), (1, -1)])
def test_random_mazes(walls, slip, gamma, step_reward):
    for seed in range(3):
        changes = {"walls": walls, "slip": slip, "gamma": gamma, "step_reward": step_reward}
        assert_optimal(Maze(make_random_plan(seed), cliff_reward=-3, **changes))


def test_cells_disconnected_from_the_goal_have_undiscounted_values():
    tiles = np.array([[0, 3, 1, 0, 0, 4, 1, 0, 2, 1, 0]])
    assert_optimal(Maze(Plan(tiles, (0, 0)), gamma=1, step_reward=-1))
