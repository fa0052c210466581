"""The agent's updates, its action selection, and the policies that it learns."""

import numpy as np
import pytest

from smarts import InputError
from smarts.simulation.episodic_loop import EPISODE_REWARD, EPISODE_STEPS
from smarts.simulation.timeline import Timeline
from smarts.tasks.maze.layout import Tile
from smarts.tasks.maze.maze import Maze
from tests.support.maze_reference import (
    capture_maze_state,
    compute_next_value,
    get_transition,
    get_valid_actions,
    get_writable_q_table,
    make_random_plan,
)

SARSA_LAMBDA_PARAMS = {"update": "sarsa", "choice": "age", "slip": 0.2, "trace_decay": 0.7}


@pytest.mark.parametrize(
    ("update", "choice"),
    [
        ("q-learning", "epsilon"),
        ("sarsa", "epsilon"),
        *(
            ("expected-sarsa", choice)
            for choice in ("epsilon", "falling-epsilon", "age", "random", "proportional")
        ),
    ],
)
@pytest.mark.parametrize("decay", [0, 0.8])
@pytest.mark.parametrize("walls", ["blocked", "bump"])
def test_every_step_matches_the_textbook_update(update, choice, decay, walls):
    plan = make_random_plan(2)
    rules = {"slip": 0.2, "step_reward": -0.1, "walls": walls}
    if update == "expected-sarsa":
        rules["cliff_reward"] = -1  # or it learns to stay far from the cliff, and from the goal
    # Enough exploring that many episodes end.
    exploration = {"choice": choice, "epsilon": 0.5, "half_age": 500, "exploitation_rate": 0.0005}
    maze = Maze(plan, seed=1, update=update, trace_decay=decay, **exploration, **rules)
    q = np.zeros((4, 5, 4))
    traces = {}
    cell = plan.start
    next_action = None
    terminal_steps = []
    for step in range(1, 5001):
        maze.step()
        move = maze.last_step
        valid_actions = get_valid_actions(plan, maze.params, cell)
        assert move.cell == cell
        assert move.action in (
            valid_actions if next_action is None else set(valid_actions) & {next_action}
        )
        next_cell, reward, terminated = get_transition(plan, maze.params, cell, move.direction)
        next_action = move.next_action
        assert (next_action is not None) == (update == "sarsa" and not terminated)
        target = reward
        next_valid_actions = get_valid_actions(plan, maze.params, next_cell)
        if not terminated:
            target += 0.8 * compute_next_value(
                maze.params, q[next_cell], next_valid_actions, next_action, step
            )
        td_error = target - q[cell][move.action]
        if update == "q-learning" and q[cell][move.action] < q[cell][valid_actions].max():
            traces = {}
        traces[(*cell, move.action)] = 1
        for entry, eligibility in traces.items():
            q[entry] += 0.3 * eligibility * td_error
        decayed = {entry: eligibility * (0.8 * decay) for entry, eligibility in traces.items()}
        traces = {
            entry: eligibility
            for entry, eligibility in decayed.items()
            if eligibility >= 1e-6 and not terminated
        }
        assert np.abs(maze.q - q).max() < 1e-12
        assert (move.target, move.change) == pytest.approx((target, 0.3 * td_error))
        cell = next_cell
        q = maze.q.copy()  # so that rounding cannot break a tie differently
        if terminated:
            terminal_steps.append(step)
        if step >= 1000 and len(terminal_steps) > 5:
            break
    assert len(terminal_steps) > 5
    assert maze.curves.by_episode[1:, EPISODE_STEPS].tolist() == terminal_steps


def make_crossroads(**changes):
    """Return a maze in which every move from the start terminates. West is a wall."""
    return Maze.from_text("#$#\n#S$\n#$#", 1, learning_rate=0, **changes)


def assert_frequencies(maze, field, weights, count=2000):
    samples = []
    for _ in range(count):
        maze.step()
        samples.append(getattr(maze.last_step, field))
    frequencies = np.bincount(samples, minlength=4) / count
    probabilities = np.divide(weights, sum(weights))
    assert (
        np.abs(frequencies - probabilities)
        <= 4 * np.sqrt(probabilities * (1 - probabilities) / count)
    ).all()


@pytest.mark.parametrize(
    ("changes", "q", "weights"),
    [
        ({"choice": "random"}, [1, 2, 3], [1, 1, 1]),
        ({"choice": "epsilon", "epsilon": 0.3}, [-3, -1, -2], [1, 8, 1]),
        ({"choice": "epsilon", "epsilon": 0}, [-1, -2, -1], [1, 0, 1]),
        ({"choice": "falling-epsilon", "half_age": 10**6}, [1, 2, 1], [1, 4, 1]),
        ({"choice": "age", "exploitation_rate": 1e-6}, [-1, 0, 0], [1, np.e, np.e]),
        ({"choice": "age", "exploitation_rate": 0}, [1, 2, 3], [1, 1, 1]),
        ({"choice": "proportional"}, [1, -1, 3], [1, 0, 3]),
        ({"choice": "proportional"}, [0, -1, 0], [1, 1, 1]),
    ],
)
def test_choices_never_go_into_a_wall(changes, q, weights):
    maze = make_crossroads(**changes)
    get_writable_q_table(maze)[4] = [*q, 9]
    maze.step(10**6)
    assert_frequencies(maze, "action", [*weights, 0])
    assert maze.last_step.probabilities[:3] == pytest.approx(
        np.divide(weights, sum(weights)), abs=0.01
    )


def test_slips_go_to_either_side_and_never_back():
    maze = make_crossroads(choice="epsilon", epsilon=0, slip=0.4)
    get_writable_q_table(maze)[4, 0] = 1
    assert_frequencies(maze, "direction", [6, 2, 0, 2])


def test_on_the_cliff_q_learning_takes_the_edge_and_sarsa_earns_more():
    lengths = {}
    mean_returns = {}
    for update in ("q-learning", "sarsa"):
        for seed in range(20):
            maze = Maze("cliff-walk", seed=seed, update=update)
            maze.run_episodes(1500)
            before = maze.curves.by_episode[-1, EPISODE_REWARD]
            maze.run_episodes(1000)
            mean_returns.setdefault(update, []).append(
                (maze.curves.by_episode[-1, EPISODE_REWARD] - before) / 1000
            )
            lengths.setdefault(update, []).append(maze.path_length)
    assert set(lengths["q-learning"]) == {13}
    # SARSA's values keep fluctuating, so its greedy path sometimes has a cycle.
    assert set(lengths["sarsa"]) <= {15, 17, 19, None}
    assert lengths["sarsa"].count(None) < 10
    assert min(mean_returns["sarsa"]) > max(mean_returns["q-learning"])


def test_an_untrained_or_looping_policy_has_no_path():
    maze = Maze.from_text("S..$")
    assert (maze.path_length, maze.solved, maze.greedy_path) == (None, False, [(0, 0)])
    get_writable_q_table(maze)[[0, 1], [1, 3]] = 1
    assert (maze.path_length, maze.solved, maze.greedy_path) == (None, False, [(0, 0), (0, 1)])
    assert "." not in str(maze)
    maze = Maze.from_text("S#$\n...")
    get_writable_q_table(maze)[:, 1] = 1
    assert maze.path_length is None


@pytest.mark.parametrize("changes", [{}, SARSA_LAMBDA_PARAMS])
def test_any_batching_gives_the_same_run(changes):
    whole, split = (Maze(make_random_plan(1), seed=3, **changes) for _ in range(2))
    for size in [0, 1, 1, 98, 100, 7, *range(0, 20_000, 997)]:
        split.step(size)
        split.run_episodes(2, steps=500)
    whole.step(split.steps)
    assert capture_maze_state(split) == capture_maze_state(whole)


def test_painting_and_new_parameters_keep_what_was_learned():
    maze = Maze.from_text("S...$\n.###.\n.....", 1)
    maze.train()
    learned_q = maze.q
    assert (maze.path_length, maze.paint([(0, 2), (0, 0)], Tile.WALL)) == (4, 1)
    maze.params = maze.params.changed({"gamma": 0.5, "trace_decay": 0.5})
    assert np.array_equal(maze.q[maze.on_offer], learned_q[maze.on_offer])
    assert (maze.shortest_length, maze.q_optimal[0, 0].max()) == (8, 0.5**7)
    assert (maze.train(), maze.path_length) == (True, 8)
    while maze.position != (2, 2):
        maze.step()
    maze.paint([(2, 2)], Tile.HOLE)
    assert (maze.position, maze.shortest_length, maze.path_length) == ((0, 0), None, None)


def test_forced_action():
    maze = Maze.from_text("S$\n..", 1)
    with pytest.raises(InputError, match="wall to the north"):
        maze.drive(0)
    maze.drive(1)
    maze.step()
    assert (maze.q[0, 0, 1], maze.last_step.is_forced) == (0.3, True)


def test_a_timeline_returns_to_any_moment():
    timeline = Timeline(Maze("slippery-lake", seed=1, **SARSA_LAMBDA_PARAMS))
    states = {}
    for edit in (
        lambda maze: maze.paint([(1, 1)], Tile.WALL),
        lambda maze: setattr(maze, "params", maze.params.changed({"trace_decay": 0})),
        lambda maze: maze.move_start((0, 0)),
        lambda maze: maze.drive(1),
    ):
        timeline.apply(edit)
        for steps in (1, 40_000):
            timeline.advance(lambda maze, steps=steps: maze.step(steps))
            states[timeline.now] = capture_maze_state(timeline.model)
    for moment in [*reversed(states), *states]:
        timeline.go_to(moment)
        assert capture_maze_state(timeline.model) == states[moment]


def test_no_policy_is_optimal_once_the_goal_is_unreachable():
    maze = Maze.from_text("S...$", seed=1)
    assert maze.train()
    maze.paint([(0, 3)], Tile.WALL)
    assert not maze.solved
