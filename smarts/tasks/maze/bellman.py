"""The Bellman backup: a cell's action values, computed from the state values."""

from smarts._jit import Floats, inlined
from smarts.agents.interface import compute_td_target
from smarts.tasks.maze.transitions import Transitions

type DirectionValues = tuple[float, float, float, float]


@inlined
def compute_action_values(
    transitions: Transitions, values: Floats, discount: float, cell: int
) -> DirectionValues:
    """Return the expected r + γ·V(s′) of each action in `cell`."""
    direction_values = compute_direction_values(transitions, values, discount, cell)
    north = east = south = west = 0.0
    for outcome in range(len(transitions.outcome_probabilities)):
        probability = transitions.outcome_probabilities[outcome]
        turn = transitions.direction[0, outcome]
        north += probability * direction_values[turn]
        east += probability * direction_values[(turn + 1) % 4]
        south += probability * direction_values[(turn + 2) % 4]
        west += probability * direction_values[(turn + 3) % 4]
    return north, east, south, west


@inlined
def compute_direction_values(
    transitions: Transitions, values: Floats, discount: float, cell: int
) -> DirectionValues:
    """Return r + γ·V(s′) for each direction in which the agent can move from `cell`."""
    north = _compute_direction_value(transitions, values, discount, cell, 0)
    east = _compute_direction_value(transitions, values, discount, cell, 1)
    south = _compute_direction_value(transitions, values, discount, cell, 2)
    west = _compute_direction_value(transitions, values, discount, cell, 3)
    return north, east, south, west


@inlined
def _compute_direction_value(
    transitions: Transitions, values: Floats, discount: float, cell: int, direction: int
) -> float:
    next_value = (
        0.0
        if transitions.terminated[cell, direction]
        else values[transitions.next_cell[cell, direction]]
    )
    return compute_td_target(transitions.reward[cell, direction], discount, next_value)
