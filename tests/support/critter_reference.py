"""A slow, dense reference implementation of the critter task, sharing no code with the engine.

It draws no random numbers: it takes the engine's actions as input, and computes everything else.
"""

from functools import cache
from math import cos, dist, radians, sin, sqrt

import numpy as np

EMPTY, PLANT, ROCK, CRITTER, BERRY = range(5)
MOVE = 0
REST = 6
# Ahead, front right, front left, back right, back left, behind.
SENSORS_FRONT_TO_BACK = [0, 1, 5, 2, 4, 3]
LEARNING_FIELDS = ("learning_rate", "discount_rate", "exploitation_rate", "epsilon", "half_age")
VARIANT_FIELDS = ("memory", "sensors", "update", "choice", "frozen", "sight", "hidden_units")


def get_centre(row, column):
    """Return the (x, y) of a hexagon of width 1, with y downwards."""
    return column + row % 2 / 2, row * sqrt(3) / 2


@cache
def get_neighbour(shape, cell, direction):
    """Return the cell whose centre is at distance 1, 60° × `direction` clockwise from east."""
    x, y = get_centre(*cell)
    angle = radians(60 * direction)
    nearby = [(cell[0] + down, cell[1] + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
    [(row, column)] = [
        candidate
        for candidate in nearby
        if dist(get_centre(*candidate), (x + cos(angle), y + sin(angle))) < 0.1
    ]
    return row % shape[0], column % shape[1]


def observe_cells(cells, cell, heading, sight, night):
    """Return the adjacent textures, the first texture beyond each empty one, and `night`."""
    textures = []
    seen = []
    for sensor in range(6):
        ray_cell = cell
        ray = []
        for _ in range(sight):
            ray_cell = get_neighbour(cells.shape, ray_cell, (heading + sensor) % 6)
            ray.append(int(cells[ray_cell]))
        textures.append(ray[0])
        seen.append(EMPTY if ray[0] else next(filter(None, ray), EMPTY))
    return tuple(textures), tuple(seen), night


def get_observation(step):
    return step.textures, step.seen, step.night


def compute_probabilities(
    q_values, age, choice="age", exploitation_rate=0.0003, epsilon=0.1, half_age=300, **_
):
    if choice == "age":
        weights = np.exp(exploitation_rate * age * (q_values - q_values.max()))
        return weights / weights.sum()
    exploration_probability = {
        "epsilon": epsilon,
        "falling-epsilon": half_age / (half_age + age),
        "random": 1,
    }[choice]
    is_greedy = q_values == q_values.max()
    return exploration_probability / 7 + (1 - exploration_probability) * is_greedy / is_greedy.sum()


class ReferenceCritter:
    """The expected state of one critter."""

    def __init__(self, critter, settings):
        self.critter = critter
        self.settings = settings
        self.position = critter.position
        self.heading = critter.heading
        self.weights = np.zeros((7, len(self.encode_inputs(([EMPTY] * 6, [EMPTY] * 6, False)))))
        self.v = np.array(critter.hidden_weights)
        self.scale = settings["scale"]
        if settings["hidden_units"]:
            self.weights = np.array(critter.weights)
        self.strength = 3000
        self.age = 0
        self.diverged = False
        self.alive = True
        self.next_action = None
        self.next_probabilities = None
        self.possible_next_observations = set()

    def encode_inputs(self, observation):
        textures, seen, night = observation
        settings = self.settings
        sensors = sorted(SENSORS_FRONT_TO_BACK[: settings["sensors"]])
        near_types = [PLANT, ROCK, CRITTER] + ([BERRY] if settings["berries"] else [])
        far_types = near_types if settings["sight"] > 1 else []
        if settings["memory"] == "table":
            base = 1 + len(near_types) + len(far_types)
            digits = [
                len(near_types) + seen[sensor] if seen[sensor] else textures[sensor]
                for sensor in sensors
            ] + [night]
            inputs = np.zeros(base ** len(sensors) * (1 + settings["nights"]))
            inputs[sum(digit * base**exponent for exponent, digit in enumerate(digits))] = 1
            return inputs

        def encode_sensors(textures, cell_types):
            return [
                sensor in sensors and textures[sensor] == cell_type
                for sensor in range(6)
                for cell_type in cell_types
            ]

        base_inputs = encode_sensors(textures, range(4))
        berry_inputs = encode_sensors(textures, near_types[3:])
        time_inputs = [not night, night] if settings["nights"] else []
        return np.array(
            [*base_inputs, 1, *berry_inputs, *time_inputs, *encode_sensors(seen, far_types)], float
        )

    def compute_q_values(self, s):
        if not len(self.v):
            return self.weights @ s
        return self.scale * self.weights @ np.append(np.maximum(0, self.v @ s), 1)

    def update_weights(self, s, action, td_error):
        if not len(self.v):
            self.weights[action] += self.settings["learning_rate"] * td_error * s
            return
        h = np.maximum(0, self.v @ s)
        step = self.settings["learning_rate"] * td_error / self.scale
        self.v += step * np.outer(self.weights[action, :-1] * (h > 0), s)
        self.weights[action] += step * np.append(h, 1)

    def check_choice(self, step):
        """Check the action and its probabilities. A SARSA action may have been drawn earlier.

        `possible_next_observations` holds every observation for which it may have drawn that a′.
        """
        assert step.was_selected_earlier in (
            {
                get_observation(step) == observation
                for observation in self.possible_next_observations
            }
            or {False}
        )
        expected = compute_probabilities(step.outputs, self.age, **self.settings)
        if step.was_selected_earlier:
            assert step.action == self.next_action
        if not step.was_selected_earlier or self.next_probabilities is not None:
            assert np.allclose(
                step.probabilities,
                self.next_probabilities if step.was_selected_earlier else expected,
            )
        assert step.probabilities[step.action] > 0

    def verify_update(self, step, reward, next_observations):
        s = self.encode_inputs(get_observation(step))
        next_s = self.encode_inputs(next(iter(next_observations)))
        q = self.compute_q_values(s)
        next_q = self.compute_q_values(next_s)
        is_sarsa = self.settings["update"] == "sarsa"
        next_value = {
            "q-learning": lambda: next_q.max(),
            "sarsa": lambda: next_q[step.next_action],
            "expected-sarsa": lambda: (
                compute_probabilities(next_q, self.age + 1, **self.settings) @ next_q
            ),
        }[self.settings["update"]]()
        target = reward + self.settings["discount_rate"] * next_value
        td_error = target - q[step.action]
        self.diverged |= abs(td_error) > 1e12
        if not (self.diverged or self.settings["frozen"]):
            self.update_weights(s, step.action, td_error)
        self.age += 1
        self.strength = max(0, min(3000, self.strength + reward))
        self.alive = self.strength > 0 or not self.settings["starvation"]
        self.next_action = step.next_action
        self.possible_next_observations = next_observations if is_sarsa else set()
        # ε-greedy is discontinuous at ties, which rounding decides; the age rule is smooth.
        is_smooth = self.settings["choice"] == "age" and not self.diverged
        self.next_probabilities = (
            compute_probabilities(next_q, self.age, **self.settings) if is_smooth else None
        )

        tolerance = 1e-9 * (1 + np.abs(self.weights).max())
        assert np.array_equal(step.inputs, s)
        assert np.abs(step.outputs - q).max() < tolerance
        assert (step.next_action is not None) == is_sarsa
        assert (step.reinforcement, step.update) == (reward, self.settings["update"])
        assert abs(step.target - target) < tolerance

    def check_body(self):
        critter = self.critter
        assert np.abs(critter.weights - self.weights).max() < 1e-9 * (1 + abs(self.weights).max())
        assert (critter.position, critter.heading) == (self.position, self.heading)
        assert (critter.strength, critter.alive) == (self.strength, self.alive)
        assert np.allclose(critter.hidden_weights, self.v, rtol=0, atol=1e-9)
        assert (critter.age, critter.diverged) == (self.age, self.diverged)


class ReferenceWorld:
    """Steps a new world, and checks each step against the reference."""

    def __init__(self, world):
        self.world = world
        self.cells = world.cells
        self.expected_critters = list(
            map(ReferenceCritter, world.critters, self.resolve_settings(), strict=True)
        )

    def resolve_settings(self):
        """Return each critter's settings: its group's, with the world's as defaults."""
        params = self.world.params
        shared = {name: getattr(params, name) for name in LEARNING_FIELDS + VARIANT_FIELDS}
        berries = params.berries > 0
        nights = params.day_length > 0
        shared |= {"berries": berries, "nights": nights, "starvation": params.starvation}
        names = [name for name in vars(params) if name.endswith("_punishment")]
        names += ["eating_reward", "berry_reward"] if berries or nights else ["eating_reward"]
        shared["scale"] = max(abs(getattr(params, name)) for name in names) or 1
        if not params.groups:
            return [shared] * params.critters
        return [shared | group.as_dict() for group in params.groups for _ in range(group.count)]

    def verify_steps(self, steps):
        for expected, settings in zip(self.expected_critters, self.resolve_settings(), strict=True):
            expected.settings = settings
        for _ in range(steps):
            living = [expected for expected in self.expected_critters if expected.alive]
            length = self.world.params.day_length
            self.night = length > 0 and self.world.steps % (2 * length) >= length
            assert self.world.step() == bool(living)
            turns = [(expected, expected.critter.last_step) for expected in living]
            trajectories = list(self.iter_trajectories(self.cells, turns))
            assert trajectories, f"No valid trajectory matches step {self.world.steps}."
            for (expected, step), results in zip(
                turns, zip(*trajectories, strict=True), strict=True
            ):
                expected.position, expected.heading, reward, _ = results[0]
                expected.check_choice(step)
                expected.verify_update(
                    step, reward, {next_observation for *_, next_observation in results}
                )
            for expected in self.expected_critters:
                expected.check_body()
            self.cells = self.world.cells

    def iter_trajectories(self, cells, turns):
        """Yield every valid sequence of results of `turns` from `cells` to the engine's grid.

        Only the respawn cell of food is undetermined, and it must agree with each observation.
        """
        if not turns:
            if np.array_equal(cells, self.world.cells):
                yield []
            return
        (expected, step), *later_turns = turns
        sight = expected.settings["sight"]
        if observe_cells(
            cells, expected.position, expected.heading, sight, self.night
        ) != get_observation(step):
            return
        cells = cells.copy()
        position, heading, reward, eaten_texture = self.apply_action(cells, expected, step.action)
        for respawn_cell in (
            self.list_respawn_cells(cells, eaten_texture, later_turns) if eaten_texture else [None]
        ):
            next_cells = cells.copy()
            if respawn_cell:
                next_cells[respawn_cell] = eaten_texture
            next_observation = observe_cells(next_cells, position, heading, sight, self.night)
            if expected.strength + reward <= 0 and expected.settings["starvation"]:
                next_cells[position] = EMPTY
            if np.array_equal(expected.encode_inputs(next_observation), step.next_inputs):
                for later_results in self.iter_trajectories(next_cells, later_turns):
                    yield [(position, heading, reward, next_observation), *later_results]

    def list_respawn_cells(self, cells, food, later_turns):
        """List the cells that still hold `food`, or on which a later critter may have eaten it."""
        is_possible = self.world.cells == food
        for expected, _ in later_turns:
            is_possible[expected.critter.position] = True
        return [tuple(cell) for cell in np.argwhere(is_possible & (cells == EMPTY))]

    def apply_action(self, cells, expected, action):
        params = self.world.params
        position = expected.position
        heading = expected.heading
        if action == REST:
            return position, heading, -params.rest_punishment, False
        if action != MOVE:
            return position, (heading + action) % 6, -params.turn_punishment, False
        ahead = get_neighbour(cells.shape, position, heading)
        if cells[ahead] in (ROCK, CRITTER):
            return position, heading, -params.move_punishment - params.bump_punishment, False
        eaten_texture = int(cells[ahead])
        rewards = [params.eating_reward, params.berry_reward]
        reward_by_texture = dict(
            zip([BERRY, PLANT] if self.night else [PLANT, BERRY], rewards, strict=True)
        )
        cells[position] = EMPTY
        cells[ahead] = CRITTER
        return (
            ahead,
            heading,
            -params.move_punishment + reward_by_texture.get(eaten_texture, 0),
            eaten_texture,
        )
