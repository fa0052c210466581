"""Planners, optimal values and policy status, compared with the reference in random gridworlds."""

import random

import numpy as np
import pytest

from smarts import InputError, Maze
from smarts.tasks.maze.dynamic_programming import PLANNING_METHODS
from smarts.tasks.maze.params import MazeParams
from tests.support import gridworld_reference as reference
from tests.support.maze_reference import get_writable_q_table
from tests.support.mazes import (
    GridworldSpec,
    capture_gridworld_state,
    get_seeds,
    make_random_gridworld,
)


def as_array(values, shape):
    array = np.zeros(shape)
    for cell, value in values.items():
        array[cell] = value
    return array


@pytest.mark.parametrize("method", PLANNING_METHODS)
def test_each_iteration_matches_the_reference(method):
    for seed in get_seeds(15):
        world = make_random_gridworld(f"{method} {seed}", has_changes=False)
        maze = world.build_maze()
        model = world.build_reference_grid().build_model()
        for iterations in (0, 1, 2, 3, None):
            expected = reference.compute_planned_values(
                model, world.params.discount_rate, method, iterations
            )
            actual = maze.solve(method, iterations)
            assert actual == pytest.approx(as_array(expected, actual.shape), abs=1e-7), (
                seed,
                iterations,
            )


@pytest.mark.parametrize("method", PLANNING_METHODS)
def test_planning_leaves_the_run_unchanged_and_can_be_batched(method):
    maze = Maze("two-exits", seed=1)
    maze.step(100)
    clone = maze.copy()
    planner = maze.planner(method)
    for iterations in (1, 2, 3):
        planner.step()
        assert planner.values.tolist() == maze.solve(method, iterations).ravel().tolist()
    assert maze.step(100) == clone.step(100)
    assert capture_gridworld_state(maze) == capture_gridworld_state(clone)


def test_value_iteration_is_correct_in_interior_cells():
    for seed in get_seeds(10):
        world = make_random_gridworld(seed, has_changes=False, size=(9, 11))
        expected = reference.iterate_values(
            world.build_reference_grid().build_model(), world.params.discount_rate, 7
        )
        actual = world.build_maze().solve(iterations=7)
        assert actual == pytest.approx(as_array(expected, (9, 11))), seed


def assert_optimum_matches(world, seed):
    maze = world.build_maze()
    grid = world.build_reference_grid()
    gamma = world.params.discount_rate
    model = grid.build_model()
    model = {cell: model[cell] for cell in reference.find_reachable_states(model, grid.start)}
    values = reference.iterate_values(model, gamma, None)
    if values is None:
        return  # the values are finite, but converge too slowly for plain Python
    q = reference.compute_action_values(model, gamma, values)
    actual = maze.q_optimal
    for cell in model:
        assert actual[cell][list(q[cell])] == pytest.approx(list(q[cell].values()), abs=1e-7), seed
    assert maze.distance == pytest.approx(
        np.mean(
            [abs(value - world.params.initial_value) for cell in q for value in q[cell].values()]
        ),
        abs=1e-7,
    ), seed

    # A policy of mostly optimal actions is solved if and only if it loses no value.
    rng = random.Random(seed)
    best_actions = reference.compute_greedy_policy(model, gamma, values)
    for error_rate in (0, 0, 0.3):
        policy = {
            cell: [rng.choice(list(q[cell]) if rng.random() < error_rate else best_actions[cell])]
            for cell in q
        }
        get_writable_q_table(maze)[:] = 0
        for cell, (action,) in policy.items():
            get_writable_q_table(maze)[maze.plan.get_cell_index(cell), action] = 1
        visited_model = {
            cell: {action: model[cell][action] for action in policy[cell]}
            for cell in reference.find_reachable_states(model, grid.start, policy)
        }
        policy_values = reference.iterate_values(visited_model, gamma, None, policy)
        if policy_values is None and maze.solved:  # it may just converge slowly
            policy_values = reference.iterate_values(visited_model, gamma, 30_000, policy)
        is_optimal = policy_values is not None and all(
            policy_values[cell] > values[cell] - 1e-7 for cell in visited_model
        )
        diagnosis = maze.diagnosis() or ""
        if "No goal can" in diagnosis:
            assert not any(
                maze.plan.goals[grid.get_entered_cell(cell, direction)]
                for cell in model
                for action in model[cell]
                for direction in grid.get_direction_probabilities(action)
            ), seed
        elif "wandering" in diagnosis:
            nonterminating_return = world.params.step_reward / (1 - gamma) if gamma < 1 else 0
            assert values[grid.start] == pytest.approx(nonterminating_return, abs=1e-7), seed
        else:
            assert maze.solved == is_optimal, seed
            assert not diagnosis, seed
        assert maze.policy_status.is_optimal == maze.solved


def test_optimal_values_and_policy_status():
    for seed in get_seeds(60):
        assert_optimum_matches(make_random_gridworld(seed, has_changes=False), seed)


def test_undiscounted_gridworlds_are_rejected_or_solved():
    rejected_count = 0
    for seed in get_seeds(20):
        world = make_random_gridworld(seed, has_changes=False, discount_rate=1)
        try:
            world.build_maze()
        except InputError:
            model = world.build_reference_grid().build_model()
            rejected_count += 1
            early_values, late_values = (
                reference.iterate_values(model, 1, count) for count in (120, 240)
            )
            assert max(abs(late_values[cell] - early_values[cell]) for cell in model) > 0.1, seed
        else:
            assert_optimum_matches(world, seed)
    assert 0 < rejected_count < len(get_seeds(20))


def make_gridworld(text, cells, **params):
    return GridworldSpec({0: (text.split(), set())}, cells, MazeParams(**params))


def test_jump_into_a_trap_is_rejected_if_its_cost_is_unbounded():
    cells = {"A": {"jump": "a"}}
    with pytest.raises(InputError, match=r"infinite.*no episode ends"):
        make_gridworld("a.#AS..$", cells, discount_rate=1, step_reward=-1).build_maze()
    free_bump_world = make_gridworld(
        "a.#AS..$", cells, discount_rate=1, step_reward=-1, walls="bump", bump_reward=0
    )
    assert_optimum_matches(free_bump_world, 0)


def test_unreachable_cell_does_not_prevent_convergence():
    world = make_gridworld("..#SR.$", {"R": {"reward": 0}}, discount_rate=1, step_reward=-1)
    maze = world.build_maze()
    assert maze.solution.has_converged
    assert maze.solve()[0].tolist() == [0, 0, 0, 0, 0, 1, 0]


def test_wind_does_not_apply_to_a_masked_action():
    assert make_gridworld(". $ S", {}, wind=[1], walls="bump").build_maze().shortest_length == 1
    assert make_gridworld(". $ S", {}, wind=[1]).build_maze().shortest_length is None


def test_undiscounted_cycles_are_suboptimal_given_a_one_time_reward():
    maze = make_gridworld("S.A#a$", {"A": {"reward": 1, "jump": "a"}}, discount_rate=1).build_maze()
    get_writable_q_table(maze)[[0, 1, 4], [1, 3, 1]] = 1
    assert not maze.solved
    get_writable_q_table(maze)[1, 1] = 2
    assert maze.solved


def test_custom_exit_is_assessed_by_its_reward():
    cells = {"E": {"reward": 0, "ends": True}}
    assert "wandering" in make_gridworld("S..E", cells).build_maze().diagnosis()
    assert "wandering" in make_gridworld("S..R", {"R": {"reward": -1}}).build_maze().diagnosis()
    assert make_gridworld("S..E", cells, step_reward=-1).build_maze().train()


@pytest.mark.parametrize("name", ["jumps", "corners", "book-grid", "bridge", "windy", "dyna"])
def test_training_ends_with_the_best_action_at_the_start(name):
    maze = Maze(name, seed=1, update="q-learning", choice="random")
    assert maze.train()
    start = maze.plan.start
    assert maze.q_optimal[start][maze.q[start].argmax()] == pytest.approx(maze.solve()[start])


@pytest.mark.parametrize("gamma", [0.8, 1])
def test_policy_that_avoids_every_loss_has_value_exactly_0(gamma):
    maze = Maze.from_text("H.S..$", goal_reward=-1, gamma=gamma)
    assert (maze.solve("policy-iteration", 1)[0, 1:5] < 0).all()
    assert not maze.solve("policy-iteration").any()


def test_actions_tie_where_costs_and_gains_cancel():
    rules = {"walls": "bump", "step_reward": -1, "bump_reward": 0, "pays": "leaving"}
    maze = make_gridworld(".RS.", {"R": {"reward": 0.25}}, **rules).build_maze()
    for action in (0, 2, 3):  # staying returns 0, and west returns −1 + 0.8 × 1.25
        get_writable_q_table(maze)[:] = 0
        get_writable_q_table(maze)[[1, 2], [0, action]] = 1
        assert maze.solved


@pytest.mark.parametrize(("width", "height"), [(31, 28), (28, 31)])
def test_policy_iteration_terminates_on_near_ties(width, height):
    rows = ["S".ljust(width, "."), *["." * width] * (height - 2), "$".rjust(width, ".")]
    maze = Maze.from_text("\n".join(rows), discount_rate=0.95, slip=0.2)
    planner = maze.planner("policy-iteration")
    planner.run_iterations(50)
    assert planner.settled
    assert planner.values == pytest.approx(maze.solve("value-iteration").ravel(), rel=1e-8)
