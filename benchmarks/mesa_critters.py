"""The critter world as a Mesa user would write it, with the same rules and parameters.

It has the easy optimizations: plants and rocks are a label on the cell and not agents, each cell's
neighbours are looked up once, and no data is collected.
"""

import numpy as np
from mesa import Model
from mesa.discrete_space import Cell, CellAgent, HexGrid
from numpy.typing import NDArray

from smarts import Params

EMPTY, PLANT, ROCK, CRITTER = range(4)
MOVE, REST = 0, 6
ACTIONS = range(7)
INPUT_COUNT = 25
BIAS_INDEX = 24
FULL_STRENGTH = 3000

# The keys of a HexGrid cell's connections, clockwise from east, in even rows and in odd rows.
CLOCKWISE = (
    [(1, 0), (1, 1), (0, 1), (-1, 0), (0, -1), (1, -1)],
    [(1, 0), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1)],
)


class WorldCell(Cell):
    __slots__ = ("cell_type", "neighbours")


class Critter(CellAgent):
    def __init__(self, model: CritterModel, cell: WorldCell) -> None:
        super().__init__(model)
        self.cell = cell
        self.heading = self.random.randrange(6)
        self.weights = np.zeros((len(ACTIONS), INPUT_COUNT))
        self.strength = FULL_STRENGTH
        self.age = 0

    def encode_observation(self) -> NDArray[np.float64]:
        inputs = np.zeros(INPUT_COUNT)
        neighbours = self.cell.neighbours
        for sensor in range(6):
            inputs[4 * sensor + neighbours[(self.heading + sensor) % 6].cell_type] = 1
        inputs[BIAS_INDEX] = 1
        return inputs

    def select_action(self, q_values: NDArray[np.float64]) -> int:
        weights = np.exp(
            self.model.params.exploitation_rate * self.age * (q_values - q_values.max())
        )
        return self.random.choices(ACTIONS, weights.tolist())[0]

    def apply_action(self, action: int) -> float:
        params = self.model.params
        if action == REST:
            return 0
        if action != MOVE:
            self.heading = (self.heading + action) % 6
            return -params.turn_punishment
        next_cell = self.cell.neighbours[self.heading]
        next_cell_type = next_cell.cell_type
        if next_cell_type in (ROCK, CRITTER):
            return -params.move_punishment - params.bump_punishment
        self.cell.cell_type = EMPTY
        next_cell.cell_type = CRITTER
        self.move_to(next_cell)
        if next_cell_type == EMPTY:
            return -params.move_punishment
        self.model.meals += 1
        self.model.fill_random_cell(PLANT)
        return params.eating_reward - params.move_punishment

    def step(self) -> None:
        params = self.model.params
        inputs = self.encode_observation()
        q_values = self.weights @ inputs
        action = self.select_action(q_values)
        reward = self.apply_action(action)
        target = reward + params.discount_rate * (self.weights @ self.encode_observation()).max()
        self.weights[action] += params.learning_rate * (target - q_values[action]) * inputs
        self.age += 1
        self.strength = min(FULL_STRENGTH, self.strength + reward)
        if self.strength <= 0:
            self.cell.cell_type = EMPTY
            self.remove()


class CritterModel(Model):
    def __init__(self, params: Params, seed: int) -> None:
        super().__init__(rng=seed)
        self.params = params
        self.critter_steps = self.meals = 0
        self.grid = HexGrid(
            (params.width, params.height), torus=True, random=self.random, cell_klass=WorldCell
        )
        for cell in self.grid.all_cells:
            cell.cell_type = EMPTY
            cell.neighbours = [cell.connections[key] for key in CLOCKWISE[cell.coordinate[1] % 2]]
        for _ in range(params.critters):
            Critter(self, self.fill_random_cell(CRITTER))
        for cell_type in [PLANT] * params.plants + [ROCK] * params.rocks:
            self.fill_random_cell(cell_type)

    def fill_random_cell(self, cell_type: int) -> WorldCell:
        """Set a uniformly random empty cell to `cell_type`, and return it."""
        cell = self.grid.all_cells.select_random_cell()
        while cell.cell_type != EMPTY:
            cell = self.grid.all_cells.select_random_cell()
        cell.cell_type = cell_type
        return cell

    def step(self) -> None:
        self.critter_steps += len(self.agents)
        self.agents.do("step")
