"""Status messages about a policy. They are all derived here, so that they are consistent."""

from typing import NamedTuple

from smarts._jit import Floats
from smarts.errors import format_count
from smarts.tasks.maze.evaluation import find_optimal_moves
from smarts.tasks.maze.layout import CustomCell, Tile
from smarts.tasks.maze.state import State
from smarts.tasks.maze.transitions import CellIndices
from smarts.tasks.maze.value_iteration import Solution, compute_termination_gain, get_goal_reward


class PolicyAssessment(NamedTuple):
    is_optimal: bool
    path_summary: str  # the lengths of the greedy path and the shortest path
    diagnostic: str | None  # what a user needs in order to interpret `path_summary`


def is_solved(solution: Solution, q_values: Floats) -> bool:
    """Return True if the greedy policy of `q_values` is optimal in every cell that it visits."""
    if _is_goal_unreachable(solution) or _has_no_reward_incentive(solution):
        return False  # every action may tie for best
    return find_optimal_moves(solution.transitions, solution.optimum, q_values) is not None


def _is_goal_unreachable(solution: Solution) -> bool:
    """Return True if no goal is reachable, unless the maze has custom cells and no goal.

    Such a maze may still have rewards to learn.
    """
    plan = solution.plan
    return solution.shortest_length is None and (
        bool(plan.goals.any()) or not plan.used_custom_cells
    )


def _has_no_reward_incentive(solution: Solution) -> bool:
    """Return True if never terminating is optimal, so that a Q table has nothing to gain."""
    params = solution.params
    start_value = solution.values[solution.transitions.start]
    if not solution.plan.goals.any():
        return bool(not params.step_reward and start_value == 0)
    goal_gain = compute_termination_gain(params, get_goal_reward(solution.plan, params))
    return bool(
        (goal_gain == 0 or (goal_gain < 0 and not params.step_reward))
        and compute_termination_gain(params, start_value) == 0
    )


def _diagnose_fluctuation(solution: Solution, state: State) -> str | None:
    """Return advice if slip or noise may keep the Q-values from being ordered correctly at once."""
    params = solution.params
    min_steps = 10_000 * len(solution.optimum.reachable_cells)
    if params.learning_rate > 0.03 and state.agent[0].age > min_steps:
        if params.slip:
            return "Not yet optimal in every cell that a slip can lead to: try η = 0.02."
        if params.reward_noise:
            return "The noise keeps the values moving: try a lower η."
    return None


def diagnose_training(solution: Solution, state: State) -> str | None:
    """Return the reason why further training cannot help, or None."""
    params = solution.params
    if _is_goal_unreachable(solution):
        return "No goal can be reached from the start."
    if state.agent[0].diverged:
        return "The Q-values have diverged, and learning has stopped. Try a lower η or λ."
    if params.learning_rate == 0 and not params.learner:
        return "With η = 0 it learns nothing."
    if _has_no_reward_incentive(solution):
        if solution.shortest_length is None:
            return "Nothing within reach is worth more than wandering for ever. Raise a reward."
        return "Reaching the goal is worth no more than wandering for ever. Raise the goal reward."
    if solution.shortest_length and solution.has_precision_loss:
        discount = solution.suggested_discount
        advice = f"try γ = {discount}" if discount else "raise it"
        return (
            f"γ = {params.discount_rate:g} is too low: {advice}. "
            f"With the goal {format_count(solution.shortest_length, 'move')} away, "
            "good and bad moves look alike."
        )
    return None


def assess_policy(solution: Solution, state: State, path: CellIndices) -> PolicyAssessment:
    """Assess the greedy policy of `state`, whose greedy path is `path`."""
    if solution.is_placeholder:
        return PolicyAssessment(False, "Working out the true values…", None)
    is_optimal = is_solved(solution, state.weights)
    plan = solution.plan
    last_cell = path[-1]
    move_count = len(path) - 1
    shortest_length = solution.shortest_length
    ends_at_goal = plan.goals.flat[last_cell]
    symbol = plan.marks.flat[last_cell]
    greedy_text = format_count(move_count, "move") if ends_at_goal else "no path yet"
    diagnostic = None
    ends_at_exit = not ends_at_goal and plan.cells.get(symbol, CustomCell()).ends
    if ends_at_exit:
        greedy_text = f"{format_count(move_count, 'move')}, to {symbol}"
    if shortest_length is None and not _is_goal_unreachable(solution):
        return PolicyAssessment(
            is_optimal,
            "There is no goal.",
            None if is_optimal else diagnose_training(solution, state),
        )
    if not is_optimal:
        diagnostic = diagnose_training(solution, state) or _diagnose_fluctuation(solution, state)
    elif ends_at_exit:
        diagnostic = f"With these rules, the best policy leaves by {symbol}."
    elif not ends_at_goal:
        ends_in_hole = plan.tiles.flat[last_cell] == Tile.HOLE
        greedy_text, diagnostic = _describe_goalless_policy(solution, state.weights, ends_in_hole)
    elif move_count != shortest_length:
        diagnostic = "With these rules, the shortest path is no better."
    if not solution.has_converged:
        diagnostic = (
            diagnostic or "The optimal values are approximate, since they did not settle in time."
        )
    shortest_text = "none" if shortest_length is None else format_count(shortest_length, "move")
    destination = " to the goal" if ends_at_exit else ""
    return PolicyAssessment(
        is_optimal,
        f"Greedy path: {greedy_text}. Shortest{destination}: {shortest_text}.",
        diagnostic,
    )


def _describe_goalless_policy(
    solution: Solution, q_values: Floats, ends_in_hole: bool
) -> tuple[str, str]:
    """Return the path text and diagnostic for an optimal policy whose path reaches no goal.

    That path is the one followed without slips.
    """
    transitions = solution.transitions
    params = solution.params
    moves = find_optimal_moves(transitions, solution.optimum, q_values)
    assert moves is not None
    can_enter_goal = transitions.is_goal[transitions.entered_cell.take(moves)].any()
    can_enter_hole = (transitions.tiles[transitions.entered_cell.take(moves)] == Tile.HOLE).any()
    if can_enter_hole and (
        not can_enter_goal
        or (ends_in_hole and compute_termination_gain(params, params.hole_reward) > 0)
    ):
        return "into a hole", "With these rewards, the best policy ends in a hole."
    if can_enter_goal:
        return "by slipping", "The best policy counts on slipping, so it has no one path."
    return "never ends", "With these rewards, the best policy keeps away from the goal."
