"""A maze's rules in plain Python, and helpers to inspect a run."""

import numpy as np

from smarts.tasks.maze.layout import Plan, Tile


def make_random_plan(seed):
    tiles = np.random.RandomState(seed).choice(5, (4, 5), p=[0.62, 0.2, 0.08, 0.02, 0.08])
    tiles[0] = Tile.FLOOR
    tiles[:, -1] = Tile.FLOOR
    tiles[-1, -1] = Tile.GOAL
    return Plan(tiles, (0, 0))


def get_neighbor(plan, cell, direction):
    row = cell[0] + (-1, 0, 1, 0)[direction]
    column = cell[1] + (0, 1, 0, -1)[direction]
    is_inside = 0 <= row < len(plan.tiles) and 0 <= column < len(plan.tiles[0])
    return (row, column) if is_inside and plan.tiles[row, column] != Tile.WALL else cell


def get_valid_actions(plan, params, cell):
    valid_actions = [action for action in range(4) if get_neighbor(plan, cell, action) != cell]
    return valid_actions if valid_actions and params.walls == "blocked" else [0, 1, 2, 3]


def get_transition(plan, params, cell, direction):
    """Return the next cell, the reward, and whether the episode terminates."""
    entered = get_neighbor(plan, cell, direction)
    return {
        Tile.FLOOR: (entered, params.step_reward, False),
        Tile.CLIFF: (plan.start, params.cliff_reward, False),
        Tile.GOAL: (plan.start, params.goal_reward, True),
        Tile.HOLE: (plan.start, params.hole_reward, True),
    }[plan.tiles[entered]]


def list_outcomes(plan, params, cell, action):
    probabilities = {0: 1 - params.slip, 1: params.slip / 2, 3: params.slip / 2}
    return [
        (probability, *get_transition(plan, params, cell, (action + turn) % 4))
        for turn, probability in probabilities.items()
    ]


def compute_action_probabilities(params, q, age):
    """Return the probability of each valid action, where `q` has only their Q-values."""
    if params.choice == "age":
        weights = np.exp(params.exploitation_rate * age * (q - q.max()))
    elif params.choice == "proportional":
        weights = q.clip(0) if q.max() > 0 else np.ones(len(q))
    else:
        decayed_epsilon = params.half_age / (params.half_age + age)
        is_best = q == q.max()
        epsilon = {"epsilon": params.epsilon, "falling-epsilon": decayed_epsilon, "random": 1}[
            params.choice
        ]
        weights = epsilon / len(q) + (1 - epsilon) * is_best / is_best.sum()
    return weights / weights.sum()


def compute_next_value(params, q, valid_actions, next_action, age):
    return {
        "q-learning": lambda: q[valid_actions].max(),
        "sarsa": lambda: q[next_action],
        "expected-sarsa": lambda: (
            compute_action_probabilities(params, q[valid_actions], age) @ q[valid_actions]
        ),
    }[params.update]()


def get_writable_q_table(maze):
    """Return the live Q table as [cell index, action]. The public API has only copies."""
    return maze.state.weights


def capture_maze_state(maze):
    step_fields = vars(maze.last_step) if maze.steps else {}
    arrays = [
        maze.plan.tiles,
        maze.q,
        maze.q_optimal,
        maze.visits,
        *maze.curves,
        *step_fields.values(),
    ]
    scalars = maze.steps, maze.episodes, maze.position, maze.params, maze.changes, maze.note
    return scalars, [np.asarray(array).tolist() for array in arrays]
