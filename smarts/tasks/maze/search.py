"""Reachability and distances, by breadth-first search of a transition table."""

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Integers, compiled
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.transitions import (
    MAZE_ACTION_COUNT,
    CellIndices,
    Transitions,
    build_transitions,
    unpack_action_masks,
)


@compiled
def _run_search(
    sources: CellIndices,
    targets: CellIndices,
    first_edge: CellIndices,
    next_edge: CellIndices,
    queue: CellIndices,
    distances: Integers,
) -> int:
    """Search from the cells whose `distances` are 0, and return the number of cells visited."""
    for edge in range(len(sources) - 1, -1, -1):  # build linked adjacency lists, indexed from 1
        next_edge[edge] = first_edge[sources[edge]]
        first_edge[sources[edge]] = edge + 1
    visited_count = head = 0
    for cell in range(len(distances)):
        queue[visited_count] = cell
        visited_count += distances[cell] == 0
    while head < visited_count:
        cell = queue[head]
        head += 1
        edge = first_edge[cell]
        while edge:
            neighbor = targets[edge - 1]
            edge = next_edge[edge - 1]
            if distances[neighbor] < 0:
                distances[neighbor] = distances[cell] + 1
                queue[visited_count] = neighbor
                visited_count += 1
    return visited_count


def search_breadth_first(
    sources: CellIndices, targets: CellIndices, starts: NDArray[np.bool_]
) -> tuple[CellIndices, Integers]:
    """Search from `starts` along the edges `sources[i]` → `targets[i]`.

    Return the visited cells in order, and each cell's distance, which is −1 if it is unreachable.
    """
    distances = starts.astype(np.int32) - 1
    first_edge = np.zeros(len(starts), np.uint32)
    queue = np.empty(len(starts) + 1, np.uint32)
    visited_count = _run_search(
        sources, targets, first_edge, np.empty_like(sources), queue, distances
    )
    return queue[:visited_count], distances


def get_possible_moves(transitions: Transitions) -> NDArray[np.bool_]:
    """Return the moves that the agent can make, by choice or by slipping, as [cell, direction]."""
    # [action, direction]
    can_move = np.eye(MAZE_ACTION_COUNT, dtype=np.bool_)[transitions.direction].any(axis=1)
    moves_by_mask = unpack_action_masks(range(1 << MAZE_ACTION_COUNT)) @ can_move
    return np.asarray(
        moves_by_mask.take(transitions.action_mask * transitions.is_decision_state, axis=0)
    )


def _list_edges(
    transitions: Transitions, moves: NDArray[np.bool_]
) -> tuple[CellIndices, CellIndices]:
    indices = np.flatnonzero(moves & ~transitions.terminated)
    return (indices // MAZE_ACTION_COUNT).astype(np.uint32), transitions.next_cell.take(indices)


def find_reachable_cells(transitions: Transitions, moves: NDArray[np.bool_]) -> CellIndices:
    """Return the cells that `moves` reach from the start, in row-major order."""
    starts = np.arange(len(moves)) == transitions.start
    distances = search_breadth_first(*_list_edges(transitions, moves), starts)[1]
    return np.flatnonzero(distances >= 0).astype(np.uint32)


def find_cells_leading_to(
    transitions: Transitions, moves: NDArray[np.bool_], target_moves: NDArray[np.bool_]
) -> tuple[CellIndices, Integers]:
    """Return the cells from which `moves` lead to one of `target_moves`, nearest first.

    Also return each cell's move count, including the target move, or 0 if there is no path.
    """
    has_target_move = (moves & target_moves).view(
        np.uint32
    ).ravel() > 0  # any of a cell's four bytes
    order, distances = search_breadth_first(*_list_edges(transitions, moves)[::-1], has_target_move)
    return order, distances + 1


def find_goal_distances(transitions: Transitions) -> tuple[CellIndices, Integers]:
    """Return `find_cells_leading_to` for the moves that enter a goal."""
    into_goal = transitions.is_goal.take(transitions.entered_cell)
    return find_cells_leading_to(transitions, get_possible_moves(transitions), into_goal)


def find_shortest_path_length(plan: Plan) -> int | None:
    """Return the move count from the start to the nearest goal, or None if none is reachable."""
    transitions = build_transitions(plan, MazeParams())
    return int(find_goal_distances(transitions)[1][transitions.start]) or None
