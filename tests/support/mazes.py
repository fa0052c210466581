"""Random gridworlds, each built for the engine and for the reference implementation."""

import os
import random
from typing import NamedTuple

import numpy as np

from smarts import Maze, Plan, Tile
from smarts.tasks.maze.layout import CustomCell
from smarts.tasks.maze.params import MazeParams
from tests.support.gridworld_reference import ReferenceGrid

LEARNER_PARAMS = {
    "q-learning": {},
    "sarsa": {"update": "sarsa"},
    "expected-sarsa": {"update": "expected-sarsa"},
    "double-q": {"update": "double-q"},
    "monte-carlo": {"update": "monte-carlo"},
    "dyna-q": {"planning_steps": 3},
    "dyna-q+": {"planning_steps": 4, "exploration_bonus": 0.01},
}


def get_seeds(count):
    """Return `count` seeds, or twenty times as many with SMARTS_MORE_WORLDS=20."""
    return range(count * int(os.environ.get("SMARTS_MORE_WORLDS", 1)))


class GridworldSpec(NamedTuple):
    drawings: dict  # {step: (rows, thin walls)}
    cells: dict
    params: MazeParams

    def build_reference_grid(self, step=0):
        rows, thin_walls = self.drawings[
            max(first_step for first_step in self.drawings if first_step <= step)
        ]
        return ReferenceGrid(rows, self.cells, thin_walls, self.params)

    def build_maze(self, seed=0):
        stages = {step: build_plan(*drawing, self.cells) for step, drawing in self.drawings.items()}
        return Maze(Plan.from_stages(stages), self.params, seed)


def build_plan(rows, thin_walls, cells):
    chars = np.array(list(map(list, rows)))
    tiles = [[max(0, ".#C$H".find(char)) for char in row] for row in rows]
    walls = np.zeros((*chars.shape, 2), bool)
    for cell, other in thin_walls:
        walls[(*cell, other[0] - cell[0])] = True
    marks = np.where(np.isin(chars, list("S.#C$H")), "", chars)
    start = tuple(np.argwhere(chars == "S")[0])
    return Plan(
        tiles,
        start,
        marks,
        {mark: CustomCell(**definition) for mark, definition in cells.items()},
        walls,
    )


def make_random_drawing(rng, height, width, has_thin_walls):
    chars = [
        "S",
        "a",
        *rng.choices(".#C$HAERJ", [24, 4, 1, 2, 1, 2, 2, 2, 1], k=height * width - 2),
    ]
    rng.shuffle(chars)
    cell_pairs = [
        ((y, x), other)
        for y, x in np.ndindex(height, width)
        for other in ((y, x + 1), (y + 1, x))
        if other[0] < height and other[1] < width
    ]
    thin_walls = {pair for pair in cell_pairs if has_thin_walls and rng.random() < 0.15}
    return ["".join(chars[y * width : (y + 1) * width]) for y in range(height)], thin_walls


def make_random_gridworld(seed, has_changes=True, has_thin_walls=True, size=None, **changes):
    rng = random.Random(seed)

    def choose_reward(*rewards):
        reward = rng.choice([None, *rewards])
        return {} if reward is None else {"reward": reward}

    height, width = size or (rng.randint(1, 4), rng.randint(3, 5))
    cells = {
        "A": {"jump": "a", **choose_reward(3, 0, -2)},
        "J": {"jump": "S", **choose_reward(0.7, -2)},
        "E": {"ends": True, **choose_reward(4, 0, -3)},
        "R": choose_reward(0.25, 0, -1.5),
    }
    values = {
        "walls": rng.choice(["bump", "blocked"]),
        "pays": rng.choice(["entering", "leaving"]),
        "slip": rng.choice([0, 0, 0, 0.2, 2 / 3, 1]),
        "wind": rng.choice([None, rng.choices([0, 0, 1, 2, -1], k=width)]),
        "step_reward": rng.choice([0, -1, -0.04]),
        "bump_reward": rng.choice([None, None, -2, 0]),
        "goal_reward": rng.choice([1, 10, -1]),
        "cliff_reward": -5,
        "discount_rate": rng.choice([0.5, 0.8]),
        "reward_noise": rng.choice([0, 0, 0.5]),
        "episode_limit": rng.choice([None, 1, 7, 20]),
        "initial_value": rng.choice([0, 5]),
        "choice": rng.choice(["random", "epsilon"]),
        "epsilon": 0.4,
    }
    change_count = rng.randint(0, 3)  # drawn in either case, so that later draws are the same
    steps = [0, *rng.sample(range(1, 60), change_count if has_changes else 0)]
    drawings = {step: make_random_drawing(rng, height, width, has_thin_walls) for step in steps}
    return GridworldSpec(drawings, cells, MazeParams(**values | changes))


def capture_gridworld_state(maze):
    """Return all of the observable state of `maze`."""
    step_fields = vars(maze.last_step) if maze.steps else {}
    arrays = [maze.q, maze.q_optimal, maze.visits, *maze.curves]
    arrays += [value for value in step_fields.values() if isinstance(value, np.ndarray)]
    scalars = [value for value in step_fields.values() if not isinstance(value, np.ndarray)]
    scalars += [maze.steps, maze.episodes, maze.position, maze.params, maze.changes]
    drawings = {step: plan.to_compact_text() for step, plan in maze.scheduled_plan.stages.items()}
    return scalars, drawings, maze.plan.to_compact_text(), [value.tolist() for value in arrays]


def choose_random_edit(rng, maze):
    """Return a function that applies a random user edit. It may raise InputError."""
    height, width = maze.plan.tiles.shape
    cell, other = ((rng.randrange(height), rng.randrange(width - 1)) for _ in range(2))
    tile = rng.choice(list(Tile))
    reward = rng.choice([-1, 2])
    ends = rng.random() < 0.5
    learner = {"update": "q-learning", "planning_steps": 0} | rng.choice(
        list(LEARNER_PARAMS.values())
    )
    rules = make_random_gridworld(rng.random(), size=(height, width)).params.as_dict()
    rule = rng.choice([name for name in rules if name != "initial_value"])

    def make_params_edit(values):
        return lambda maze: setattr(maze, "params", maze.params.changed(values))

    return rng.choice(
        [
            lambda maze: maze.paint([cell], tile),
            lambda maze: maze.paint_reward([cell], reward, ends),
            lambda maze: maze.paint_reward([cell], reward, jump=other),
            lambda maze: maze.set_wall(cell, (cell[0], cell[1] + 1), None),
            lambda maze: maze.move_start(cell),
            lambda maze: maze.schedule_change(),
            make_params_edit(learner),
            make_params_edit(learner | {"episode_limit": None, "reward_noise": 0}),
            make_params_edit({rule: rules[rule]}),
        ]
    )
