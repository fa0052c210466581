"""The maze environment under the gridworld rules, against the reference implementation."""

import random

import numpy as np

from smarts.envs import render_rgb
from smarts.envs.maze import MazeEnv
from tests.support.mazes import build_plan, get_seeds, make_random_gridworld


def test_steps_match_the_reference():
    for seed in get_seeds(25):
        rng = random.Random(seed)
        spec = make_random_gridworld(seed, reward_noise=0)
        plan = spec.build_maze().scheduled_plan
        env = MazeEnv(plan, spec.params)
        grid = spec.build_reference_grid()
        cell = plan.get_cell(env.reset(seed=seed)[0])
        episode_length = 0
        for step in range(1, 70):
            action = rng.choice(grid.get_valid_actions(cell))
            episode_length = episode_length + 1
            observation, reward, terminated, truncated, info = env.step(action)
            possible_outcomes = []
            next_grid = spec.build_reference_grid(step)
            for direction in grid.get_direction_probabilities(action):
                next_cell, expected_reward, is_terminal = grid.get_transition(cell, direction)
                if not (is_terminal or truncated or next_cell in next_grid.states):
                    next_cell = next_grid.start
                possible_outcomes.append(
                    (
                        grid.get_entered_cell(cell, direction) if is_terminal else next_cell,
                        expected_reward,
                        is_terminal,
                    )
                )
            cell = plan.get_cell(observation)
            grid = next_grid
            assert (cell, reward, terminated) in possible_outcomes, seed
            assert truncated == (episode_length == spec.params.episode_limit and not terminated)
            if terminated or truncated or rng.random() < 0.05:
                observation, info = env.reset()
                cell = plan.get_cell(observation)
                episode_length = 0
                assert cell == grid.start
            assert np.flatnonzero(info["action_mask"]).tolist() == grid.get_valid_actions(cell)


def test_noise_follows_the_seed():
    def collect_rewards(seed):
        env = MazeEnv("noisy-steps")
        env.reset(seed=seed)
        return [env.step(3)[1] for _ in range(5)]

    assert collect_rewards(1) == collect_rewards(1) != collect_rewards(2)
    assert len(set(collect_rewards(1))) == 5


def render_frame(rows, thin_walls=(), cells=None):
    env = MazeEnv(build_plan(rows, thin_walls, cells or {}), render_mode="rgb_array")
    env.reset()
    return env.render()


def test_each_cell_type_has_a_distinct_sprite():
    cells = {
        "A": {"reward": 1},
        "B": {"reward": -1},
        "D": {"reward": 1, "ends": True},
        "E": {"reward": -1, "ends": True},
        "J": {"reward": 1, "jump": "j"},
    }
    row = "S.#C$HABDEJj"
    assert len({sprite.tobytes() for sprite in np.hsplit(render_frame([row], (), cells), 12)}) == 12


def test_a_thin_wall_is_drawn_along_its_side_and_nowhere_else():
    rows = ["S..", "..$"]
    size = render_rgb.MAX_CELL_PIXELS
    for wall, corners in [
        (((1, 0), (1, 1)), [[size, size - 2], [2 * size - 1, size + 1]]),
        (((0, 2), (1, 2)), [[size - 2, 2 * size], [size + 1, 3 * size - 1]]),
    ]:
        changed_pixels = np.argwhere(
            (render_frame(rows, [wall]) != render_frame(rows)).any(axis=-1)
        )
        assert (changed_pixels[[0, -1]].tolist(), len(changed_pixels)) == (corners, 4 * size)
