"""The optimality test for a policy, compared with exact arithmetic, and its diagnostics."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from smarts import Maze, Tile, labyrinth, sweep
from smarts.tasks.maze.state import OPTIMAL_SHARE
from tests.support.maze_reference import (
    get_transition,
    get_valid_actions,
    get_writable_q_table,
    make_random_plan,
)


def compute_exact_return(maze, policy, steps):
    """Return the return of `policy` from the start as a Fraction, which has no rounding error."""
    cell = maze.plan.start
    total = 0
    weight = Fraction(1)
    for _ in range(steps):
        cell, reward, terminated = get_transition(maze.plan, maze.params, cell, policy(cell))
        total += weight * Fraction(reward)
        weight = weight * Fraction(maze.params.discount_rate)
        if terminated:
            break
    return total


def compute_exact_optimum(maze, steps):
    plan = maze.plan
    params = maze.params
    cells = list(map(tuple, np.argwhere(plan.tiles == Tile.FLOOR).tolist()))
    transitions = {
        cell: [
            get_transition(plan, params, cell, action)
            for action in get_valid_actions(plan, params, cell)
        ]
        for cell in cells
    }
    values = dict.fromkeys(cells, 0)
    gamma = Fraction(params.discount_rate)
    for _ in range(steps):
        values = {
            cell: max(
                Fraction(reward) + gamma * values[next_cell] * (not terminated)
                for next_cell, reward, terminated in transitions[cell]
            )
            for cell in cells
        }
    return values[plan.start]


@settings(max_examples=25)
@given(st.integers(0, 99), st.sampled_from([2**-12, 2**-6, 0.5]), st.sampled_from([-1, 0, 0.25]))
def test_policy_reported_optimal_is_exactly_optimal(seed, gamma, step_reward):
    maze = Maze(make_random_plan(seed), seed=seed, gamma=gamma, step_reward=step_reward)
    assume(maze.train(20_000))
    q = np.where(maze.on_offer, maze.q, -np.inf)
    policy_return = compute_exact_return(maze, lambda cell: int(q[cell].argmax()), 30)
    assert compute_exact_optimum(maze, 30) - policy_return <= Fraction(gamma) ** 25
    assert "no path yet" not in maze.policy_status.path_summary


@pytest.mark.parametrize("slip", [0, 0.1])
def test_nearly_tied_values_are_distinguished(slip):
    maze = Maze("labyrinth", seed=0, step_reward=-1, slip=slip)
    assert (maze.train(100), maze.solved) == (False, False)
    assert (maze.train(), maze.path_length, maze.shortest_length) == (True, 132, 132)


@pytest.mark.parametrize("changes", [{}, {"slip": 0.1}, {"gamma": 0.1, "step_reward": 0}])
def test_too_low_discount_is_diagnosed_immediately_with_a_working_value(changes):
    maze = Maze(labyrinth(41, 41, 0), seed=0, **{"step_reward": -1} | changes)
    assert (maze.train(), maze.steps) == (False, 0)
    gamma = maze.diagnosis().partition("try γ = ")[2].partition(". ")[0]
    maze = maze.restarted(maze.params.changed({"gamma": gamma}))
    assert (maze.diagnosis(), maze.train(), maze.path_length) == (None, True, 392)


def test_sweep_counts_a_too_low_discount_as_suboptimal_and_diagnoses_it():
    base = Maze(labyrinth(41, 41, 0), step_reward=-1, slip=0.1)
    results = sweep({"gamma": [0.8]}, base, repeats=2, steps=20_000, seed=1)
    assert [row["optimal"] for row in results.rows()] == [0, 0]
    assert max(row["share_optimal"] for row in results.rows()) < 0.9
    assert "γ = 0.8 is too low" in results.diagnosis()


LAKE = {"slip": 2 / 3, "walls": "bump", "hole_reward": 0, "gamma": 0.99, "eta": 0.02}


@pytest.mark.parametrize(
    ("text", "changes", "path", "diagnostic"),
    [
        ("H.S....$", {"step_reward": -1}, "into a hole", "ends in a hole"),
        ("H.S....$", {"step_reward": -1, "slip": 0.1}, "into a hole", "ends in a hole"),
        ("S..$", {"step_reward": 0.5}, "never ends", "keeps away from the goal"),
        ("SFFF\nFHFH\nFFFH\nHFFG", LAKE, "by slipping", "counts on slipping"),
    ],
)
def test_optimal_policy_that_reaches_no_goal_is_explained(text, changes, path, diagnostic):
    maze = Maze.from_text(text, 1, **changes)
    assert maze.train()
    assert maze.policy_status.path_summary.startswith(f"Greedy path: {path}.")
    assert diagnostic in maze.policy_status.diagnostic


@pytest.mark.parametrize("slip", [0, 0.5])
def test_undiscounted_cycles_tie_with_the_goal_but_are_not_optimal(slip):
    maze = Maze.from_text("S..$", gamma=1, slip=slip)
    get_writable_q_table(maze)[[0, 1, 2], [1, 3, 1]] = 1
    assert not maze.solved
    get_writable_q_table(maze)[1, 1] = 2
    assert maze.solved


@pytest.mark.parametrize("reward", [0, -1])
def test_nonpositive_goal_reward_is_not_attributed_to_the_discount(reward):
    assert "Raise the goal reward" in Maze.from_text("S..$", goal_reward=reward).diagnosis()


def test_converged_table_has_zero_distance():
    maze = Maze.from_text("S....$", 1, step_reward=-0.1)
    maze.step(100_000)
    assert (maze.q != maze.q_optimal).any()
    assert maze.distance == 0


@pytest.mark.parametrize("rewards", [{"step_reward": 0.2}, {"step_reward": -1, "goal_reward": -5}])
def test_rewards_under_which_every_action_ties_are_not_called_optimal(rewards):
    maze = Maze.from_text("S..\n..$", 1, **rewards)
    maze.step(20_000)
    assert maze.q[maze.on_offer] == pytest.approx(rewards["step_reward"] / (1 - 0.8))
    assert (maze.solved, maze.policy_status.is_optimal, maze.train()) == (False, False, False)
    assert "Raise the goal reward" in maze.policy_status.diagnostic


@pytest.mark.parametrize("step_reward", [0, -1])
def test_no_action_is_optimal_if_the_goal_is_unreachable(step_reward):
    maze = Maze.from_text("S...$", 1, step_reward=step_reward)
    maze.step(1000)
    assert maze.curves.by_step[-1, OPTIMAL_SHARE] == 1
    maze.paint([(0, 3)], Tile.WALL)
    maze.step(1000)
    assert maze.curves.by_step[-1, OPTIMAL_SHARE] == 0
    assert maze.policy_status.diagnostic == "No goal can be reached from the start."


def test_a_slippery_maze_is_advised_to_lower_a_high_learning_rate():
    maze = Maze("slippery-lake", seed=1, eta=0.9)
    maze.step(1000)
    assert maze.policy_status.diagnostic is None
    maze.step(500_000)
    assert "try η = 0.02" in maze.policy_status.diagnostic
    maze.params = maze.params.changed({"eta": 0.02})
    assert maze.train()
