"""A maze's dynamics as a table, which stepping, solving, evaluation and the environment share.

Cells are indexed in row-major order. An action moves the agent in one of a few directions, each
with a probability. The cell and the direction then determine the transition.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smarts._jit import Floats, Integers, Records
from smarts.tasks.maze.layout import DIRECTION_OFFSETS, NORTH, SOUTH, TILE_SPECS, Plan, Tile
from smarts.tasks.maze.params import MazeParams

MAZE_ACTION_COUNT = 4
type CellIndices = NDArray[np.uint32]

# An action mask has a bit for each valid action. Adding its row to Q excludes the others.
MASK_PENALTY = np.array(
    [
        [0 if mask >> action & 1 else -np.inf for action in range(MAZE_ACTION_COUNT)]
        for mask in range(16)
    ]
)


class Transitions(NamedTuple):
    outcome_probabilities: Floats  # [outcome]
    direction: NDArray[np.uint8]  # [action, outcome]
    entered_cell: CellIndices  # [cell, direction]: the same cell at a wall, or in an exit
    next_cell: CellIndices  # differs from `entered_cell` after a jump, a cliff or termination
    reward: Floats
    terminated: NDArray[np.bool_]
    action_mask: NDArray[np.uint8]  # [cell]
    tiles: NDArray[np.uint8]
    is_decision_state: NDArray[np.bool_]  # whether the agent can select an action there
    is_goal: NDArray[np.bool_]
    start: int
    width: int


def build_transitions(plan: Plan, params: MazeParams) -> Transitions:
    cells = np.arange(plan.tiles.size, dtype=np.uint32)[:, np.newaxis]
    entered_cell, action_mask = _find_neighbors(plan)
    # An enclosed agent can only bump.
    action_mask[(action_mask == 0) | (params.walls == "bump")] = 0b1111
    if params.wind:
        entered_cell = _apply_wind(entered_cell, np.tile(params.wind, len(plan.tiles)))

    cell_types, effects = _build_cell_effects(plan, params)
    is_teleport = effects["jump_target"] >= 0
    pays_on_leaving = params.pays == "leaving"
    # `effective_types` is [cell, direction]: the type of the cell that determines the reward.
    if pays_on_leaving:
        entered_cell = np.where(is_teleport[cell_types, np.newaxis], cells, entered_cell)
        effective_types = cell_types.repeat(MAZE_ACTION_COUNT).reshape(-1, MAZE_ACTION_COUNT)
    else:
        effective_types = cell_types.take(entered_cell)
    reward = np.nan_to_num(effects["reward"], nan=params.step_reward).take(effective_types)
    if params.bump_reward is not None:
        is_regular = np.isnan(effects["reward"]) & ~is_teleport
        reward[is_regular.take(effective_types) & (entered_cell == cells)] = params.bump_reward

    # Seeds depend on this order: a slip to the right, one to the left, and straight on.
    turn_probabilities = {1: params.slip / 2, 3: params.slip / 2, 0: 1 - params.slip}
    turn_probabilities = {
        turn: probability for turn, probability in turn_probabilities.items() if probability
    }
    jump_targets = effects["jump_target"].astype(np.uint32).take(effective_types)
    directions = np.add.outer(range(MAZE_ACTION_COUNT), list(turn_probabilities))
    is_occupiable = pays_on_leaving | ~is_teleport.take(cell_types)
    return Transitions(
        outcome_probabilities=np.array(list(turn_probabilities.values()), np.float64),
        direction=(directions % MAZE_ACTION_COUNT).astype(np.uint8),
        entered_cell=entered_cell,
        next_cell=np.where(is_teleport.take(effective_types), jump_targets, entered_cell),
        reward=reward,
        terminated=effects["ends"].take(effective_types),
        action_mask=action_mask,
        tiles=plan.tiles.flatten(),
        is_decision_state=(cell_types != Tile.WALL) & is_occupiable,
        is_goal=plan.goals.flatten(),
        start=plan.get_cell_index(plan.start),
        width=plan.tiles.shape[1],
    )


def _find_neighbors(plan: Plan) -> tuple[CellIndices, NDArray[np.uint8]]:
    """Return the neighbors as [cell, direction], and each cell's mask of open directions.

    Where a wall blocks a direction, the neighbor is the cell itself.
    """
    height, width = plan.tiles.shape
    cells = np.arange(height * width, dtype=np.uint32).reshape(height, width)
    walls = np.pad(plan.tiles == Tile.WALL, 1, constant_values=True)
    east, south = np.moveaxis(plan.thin_walls, -1, 0)
    thin_walls = np.roll(south, 1, 0), east, south, np.roll(east, 1, 1)
    neighbors = np.empty((cells.size, MAZE_ACTION_COUNT), np.uint32)
    action_mask = np.zeros_like(plan.tiles)
    for direction, (down, right) in enumerate(DIRECTION_OFFSETS):
        is_wall = walls[1 + down : 1 + down + height, 1 + right : 1 + right + width]
        is_open = ~(is_wall | thin_walls[direction])
        neighbors[:, direction] = np.where(
            is_open, np.roll(cells, (-down, -right), (0, 1)), cells
        ).flat
        action_mask |= is_open.astype(np.uint8) << direction
    return neighbors, action_mask.ravel()


def _apply_wind(neighbors: CellIndices, wind: Integers) -> CellIndices:
    """Return the cells entered: the horizontal move, then the net vertical move cell by cell."""
    entered_cell = neighbors.copy()
    entered_cell[:, [NORTH, SOUTH]] = np.arange(len(neighbors))[:, np.newaxis]
    northward_shift = wind[:, np.newaxis] - [down for down, _ in DIRECTION_OFFSETS]
    for distance in range(np.abs(northward_shift).max()):
        for direction, is_pushed in (
            (NORTH, northward_shift > distance),
            (SOUTH, northward_shift < -distance),
        ):
            entered_cell[is_pushed] = neighbors[entered_cell[is_pushed], direction]
    return entered_cell


def _build_cell_effects(plan: Plan, params: MazeParams) -> tuple[NDArray[np.uint8], Records]:
    """Return each cell's type, and each type's effects. Tiles precede custom cells."""
    cell_types = plan.tiles.copy()
    start = plan.get_cell_index(plan.start)
    effects = [
        (
            getattr(params, spec.reward_param, np.nan),
            spec.is_terminal,
            start if spec.is_terminal or spec.jumps_to_start else -1,
        )
        for spec in TILE_SPECS.values()
    ]
    for symbol, (reward, ends, _) in plan.used_custom_cells.items():
        cell_types[plan.marks == symbol] = len(effects)
        target = plan.start if ends else plan.find_jump_target(symbol)
        target_index = plan.get_cell_index(target) if target else -1
        effects.append((np.nan if reward is None else reward, ends, target_index))
    dtype = [("reward", "f8"), ("ends", "?"), ("jump_target", "i8")]
    return cell_types.ravel(), np.array(effects, dtype)


def unpack_action_masks(action_masks: ArrayLike) -> NDArray[np.bool_]:
    """Return `action_masks` as Booleans, with a new last axis for the action."""
    return np.asarray((MASK_PENALTY == 0).take(np.asarray(action_masks), axis=0))


def pack_action_masks(actions: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Invert `unpack_action_masks`, for `actions` as [cell, action]."""
    return np.packbits(actions, axis=1, bitorder="little").ravel()
