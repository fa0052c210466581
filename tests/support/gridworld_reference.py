"""Gridworlds, planners and learners in plain Python. They share no code with the engine."""

from collections import defaultdict
from math import sqrt

DIRECTION_OFFSETS = (-1, 0), (0, 1), (1, 0), (0, -1)


class ReferenceGrid:
    """`thin_walls` is a set of cell pairs. Only the attributes of `params` are read."""

    def __init__(self, rows, cells, thin_walls, params):
        self.symbol_by_cell = {
            (y, x): char for y, row in enumerate(rows) for x, char in enumerate(row)
        }
        self.cell_by_symbol = {char: cell for cell, char in self.symbol_by_cell.items()}
        self.start = self.cell_by_symbol["S"]
        self.thin_walls = thin_walls
        self.params = params
        self.meanings = {
            "$": {"reward": params.goal_reward, "ends": True},
            "H": {"reward": params.hole_reward, "ends": True},
            "C": {"reward": params.cliff_reward, "jump": "S"},
            **cells,
        }
        self.states = [
            cell
            for cell, char in self.symbol_by_cell.items()
            if char != "#" and (params.pays == "leaving" or not self.is_teleport(cell))
        ]

    def get_meaning(self, cell):
        return self.meanings.get(self.symbol_by_cell[cell], {})

    def is_teleport(self, cell):
        return bool(self.get_meaning(cell).keys() & {"ends", "jump"})

    def get_neighbor(self, cell, down, right):
        next_cell = cell[0] + down, cell[1] + right
        return (
            cell
            if self.symbol_by_cell.get(next_cell, "#") == "#"
            or {(cell, next_cell), (next_cell, cell)} & self.thin_walls
            else next_cell
        )

    def get_valid_actions(self, cell):
        open_actions = [
            action
            for action in range(4)
            if self.get_neighbor(cell, *DIRECTION_OFFSETS[action]) != cell
        ]
        return open_actions if open_actions and self.params.walls == "blocked" else [0, 1, 2, 3]

    def get_entered_cell(self, cell, direction):
        if self.is_teleport(cell):
            return cell
        down, right = DIRECTION_OFFSETS[direction]
        down -= self.params.wind[cell[1]] if self.params.wind else 0
        cell = self.get_neighbor(cell, 0, right)
        for _ in range(abs(down)):
            cell = self.get_neighbor(cell, down // abs(down), 0)
        return cell

    def get_transition(self, cell, direction):
        """Return the next cell, the reward, and whether the episode terminates."""
        params = self.params
        next_cell = self.get_entered_cell(cell, direction)
        effective_cell = cell if params.pays == "leaving" else next_cell
        meaning = self.get_meaning(effective_cell)
        default_reward = params.step_reward
        if (
            next_cell == cell
            and not self.is_teleport(effective_cell)
            and params.bump_reward is not None
        ):
            default_reward = params.bump_reward
        if self.is_teleport(effective_cell):
            next_cell = self.cell_by_symbol[meaning.get("jump", "S")]
        return next_cell, meaning.get("reward", default_reward), "ends" in meaning

    def get_direction_probabilities(self, action):
        slip = self.params.slip
        probabilities = {action: 1 - slip, (action + 1) % 4: slip / 2, (action - 1) % 4: slip / 2}
        return {
            direction: probability
            for direction, probability in probabilities.items()
            if probability
        }

    def build_model(self):
        """Return {cell: {action: [(probability, next cell, reward, terminated)]}}."""
        return {
            cell: {
                action: [
                    (probability, *self.get_transition(cell, direction))
                    for direction, probability in self.get_direction_probabilities(action).items()
                ]
                for action in self.get_valid_actions(cell)
            }
            for cell in self.states
        }


def find_reachable_states(model, start, policy=None):
    states = [start]
    for cell in states:
        for action in policy[cell] if policy else model[cell]:
            states += {
                next_cell for _, next_cell, _, terminated in model[cell][action] if not terminated
            } - set(states)
    return states


# Planning.


def compute_action_values(model, gamma, values):
    return {
        cell: {
            action: sum(
                probability * (reward + (0 if terminated else gamma * values[next_cell]))
                for probability, next_cell, reward, terminated in outcomes
            )
            for action, outcomes in actions.items()
        }
        for cell, actions in model.items()
    }


def iterate_values(model, gamma, iterations, policy=None):
    """Return V by the mean over `policy`, or else the maximum. None means no convergence."""
    values = dict.fromkeys(model, 0.0)
    for _ in range(3000 if iterations is None else iterations):
        q = compute_action_values(model, gamma, values)
        previous = values
        if policy:
            values = {
                cell: sum(q[cell][action] for action in policy[cell]) / len(policy[cell])
                for cell in model
            }
        else:
            values = {cell: max(q[cell].values()) for cell in model}
        if iterations is None and all(abs(values[cell] - previous[cell]) < 1e-12 for cell in model):
            return values
    return None if iterations is None else values


def compute_greedy_policy(model, gamma, values):
    return {
        cell: [action for action in q if q[action] > max(q.values()) - 1e-8]
        for cell, q in compute_action_values(model, gamma, values).items()
    }


def compute_planned_values(model, gamma, method, iterations=None):
    if method == "value-iteration":
        return iterate_values(model, gamma, iterations)
    policy = {cell: list(actions) for cell, actions in model.items()}
    if method == "random-policy":
        return iterate_values(model, gamma, iterations, policy)
    values = dict.fromkeys(model, 0.0)
    for _ in range(50 if iterations is None else iterations):
        values = iterate_values(model, gamma, None, policy)
        previous = policy
        if values is None:
            break
        policy = compute_greedy_policy(model, gamma, values)
        if policy == previous:
            break
    return values


# Learning. Random outcomes are arguments, so that the learner can follow any run.


class ReferenceLearner:
    def __init__(self, grid):
        self.grid = grid
        self.params = grid.params
        self.steps = 0
        initial_value = grid.params.initial_value
        self.tables = [defaultdict(lambda: initial_value), defaultdict(lambda: initial_value)]
        self.episode = []
        self.model = {}

    def get_q_value(self, cell, action):
        first_q, second_q = (table[cell, action] for table in self.tables)
        return (first_q + second_q) / 2 if self.params.update == "double-q" else first_q

    def get_max_q(self, cell):
        return max(self.get_q_value(cell, action) for action in self.grid.get_valid_actions(cell))

    def compute_probabilities(self, cell):
        valid_actions = self.grid.get_valid_actions(cell)
        max_q = self.get_max_q(cell)
        epsilon = {"random": 1, "epsilon": self.params.epsilon}[self.params.choice]
        best_actions = [
            action for action in valid_actions if self.get_q_value(cell, action) == max_q
        ]
        return {
            action: epsilon / len(valid_actions)
            + (1 - epsilon) * (action in best_actions) / len(best_actions)
            for action in valid_actions
        }

    def update_q_value(self, cell, action, reward, next_value, table_index=0):
        values = self.tables[table_index]
        target = reward + self.params.discount_rate * next_value
        values[cell, action] += self.params.learning_rate * (target - values[cell, action])
        return target

    def learn(
        self, cell, action, reward, next_cell, terminated, truncated=False, coin=0, next_action=None
    ):
        self.steps += 1
        update = self.params.update
        if update == "monte-carlo":
            self.episode.append((cell, action, reward))
            discounted_return = 0 if terminated else self.get_max_q(next_cell)
            while self.episode and (terminated or truncated):
                discounted_return = self.update_q_value(*self.episode.pop(), discounted_return)
        elif update == "double-q":
            best_action = max(
                self.grid.get_valid_actions(next_cell),
                key=lambda action: self.tables[coin][next_cell, action],
            )
            self.update_q_value(
                cell,
                action,
                reward,
                0 if terminated else self.tables[1 - coin][next_cell, best_action],
                coin,
            )
        elif terminated:
            self.update_q_value(cell, action, reward, 0)
        elif update == "sarsa":
            self.update_q_value(cell, action, reward, self.get_q_value(next_cell, next_action))
        elif update == "expected-sarsa":
            expected_value = sum(
                probability * self.get_q_value(next_cell, action)
                for action, probability in self.compute_probabilities(next_cell).items()
            )
            self.update_q_value(cell, action, reward, expected_value)
        else:
            self.update_q_value(cell, action, reward, self.get_max_q(next_cell))
        self.model[cell, action] = reward, next_cell, terminated, self.steps
        for untried_action in (
            self.grid.get_valid_actions(cell) if self.params.exploration_bonus else ()
        ):
            self.model.setdefault((cell, untried_action), (0, cell, False, 0))

    def run_planning_update(self, cell, action):
        reward, next_cell, terminated, tried_at = self.model[cell, action]
        reward += self.params.exploration_bonus * sqrt(self.steps - tried_at)
        self.update_q_value(cell, action, reward, 0 if terminated else self.get_max_q(next_cell))
