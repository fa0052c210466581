"""The engine's steps, compared with the reference implementation in random gridworlds."""

from collections import Counter

import numpy as np
import pytest

from smarts import Maze
from tests.support.gridworld_reference import ReferenceLearner
from tests.support.mazes import LEARNER_PARAMS, get_seeds, make_random_gridworld


def verify_steps(world, seed, steps):
    maze = world.build_maze(seed)
    reference = ReferenceLearner(world.build_reference_grid())
    params = world.params
    cell = reference.grid.start
    episode_length = 0
    episodes = 0
    for step in range(1, steps + 1):
        grid = reference.grid
        assert maze.position == cell
        maze.step()
        move = maze.last_step
        episode_length += 1
        assert move.action in grid.get_valid_actions(cell)
        assert move.direction in grid.get_direction_probabilities(move.action)
        if not move.was_selected_earlier:
            probabilities = reference.compute_probabilities(cell)
            assert move.probabilities == pytest.approx(
                [probabilities.get(action, 0) for action in range(4)]
            )

        next_cell, reward, terminated = grid.get_transition(cell, move.direction)
        truncated = episode_length == params.episode_limit and not terminated
        assert (move.cell, move.entered) == (cell, grid.get_entered_cell(cell, move.direction))
        assert (move.next_cell, move.ended, move.truncated) == (next_cell, terminated, truncated)
        assert (move.reinforcement != reward) == (params.reward_noise > 0 and not terminated)
        assert abs(move.reinforcement - reward) <= 6 * params.reward_noise

        random_outcomes = move.updated_table, move.next_action
        reference.learn(
            cell,
            move.action,
            move.reinforcement,
            next_cell,
            terminated,
            truncated,
            *random_outcomes,
        )
        assert len(move.imagined) == params.planning_steps
        for pair in move.imagined:
            reference.run_planning_update(*pair)

        cell = next_cell
        if terminated or truncated:
            cell = grid.start
            episode_length = 0
            episodes += 1
        if step in world.drawings:
            reference.grid = world.build_reference_grid(step)
            cell = cell if cell in reference.grid.states else reference.grid.start
        q = maze.q
        expected = np.zeros_like(q)
        for state in reference.grid.states:
            for action in reference.grid.get_valid_actions(state):
                expected[(*state, action)] = reference.get_q_value(state, action)
        assert np.abs(q - expected).max() < 1e-12, (seed, step)
        assert maze.episodes == episodes


@pytest.mark.parametrize("learner", LEARNER_PARAMS)
def test_each_step_matches_the_reference(learner):
    for seed in get_seeds(8):
        verify_steps(
            make_random_gridworld(f"{learner} {seed}", **LEARNER_PARAMS[learner]), seed, 80
        )


def record_moves(maze, count):
    return [maze.last_step for _ in range(count) if maze.step()]


def test_noise_is_normal():
    maze = Maze.from_text("S$", 1, walls="bump", step_reward=2, reward_noise=3)
    count = 20_000
    draws = []
    for _ in range(count):
        maze.drive(0)
        maze.step()
        draws.append((maze.last_step.reinforcement - 2) / 3)
    draws = np.array(draws)
    for z_score, probability in [
        (-3, 0.00135),
        (-2, 0.02275),
        (-1, 0.15866),
        (0, 0.5),
        (2, 0.97725),
    ]:
        assert abs(np.mean(draws < z_score) - probability) < 4 * np.sqrt(
            probability * (1 - probability) / count
        )
    assert draws.std() == pytest.approx(1, abs=4 / np.sqrt(2 * count))
    assert abs(np.mean(draws[1:] * draws[:-1])) < 4 / np.sqrt(count)


def test_double_q_updates_both_tables_equally_often():
    coins = [
        move.updated_table
        for move in record_moves(Maze("noisy-steps", seed=1, update="double-q"), 1000)
    ]
    assert np.mean(coins) == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(1000))


@pytest.mark.parametrize(("bonus", "pair_count"), [(0, 2), (0.001, 4)])
def test_planning_samples_uniformly_regardless_of_visit_counts(bonus, pair_count):
    maze = Maze.from_text("S.$", 1, walls="bump", planning_steps=4000, exploration_bonus=bonus)
    for action in (0, 0, 0, 0, 2):
        maze.drive(action)
        maze.step()
    counts = Counter(maze.last_step.imagined)
    assert list(counts.values()) == pytest.approx([4000 / pair_count] * pair_count, abs=4 * 32)


def test_monte_carlo_truncates_at_10_000_steps_by_default():
    maze = Maze("jumps", seed=1, update="monte-carlo")
    assert (maze.step(9_999), maze.episodes, maze.q.any()) == (9_999, 0, False)
    assert (maze.step(), maze.episodes, maze.q.any()) == (1, 1, True)


def test_more_planning_steps_do_not_show_updates_that_were_never_made():
    maze = Maze("dyna", seed=1)
    maze.step(100)
    previous_updates = maze.last_step.imagined
    maze.params = maze.params.changed({"planning_steps": 50})
    assert maze.last_step.imagined in ([], previous_updates)
