"""Rich-text descriptions of the agent's last update and of a planner's backup."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from smarts.simulation.base import Cell
from smarts.tasks.maze.dynamic_programming import Planner
from smarts.tasks.maze.layout import DIRECTION_OFFSETS, DIRECTIONS, Plan, Tile
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.state import MoveReport
from smarts.tasks.maze.transitions import unpack_action_masks
from smarts.ui.widgets.number_format import format_rounded, wrap_negative
from smarts.ui.widgets.update_equation import (
    format_custom_update,
    format_paragraph,
    format_table_update,
)

TERMINAL_DESCRIPTIONS = {
    Tile.GOAL: " and reached a goal, which ends the episode",
    Tile.HOLE: " and fell in a hole, which ends the episode",
}


def format_last_update(move: MoveReport | None, params: MazeParams) -> str:
    if not move:
        return format_paragraph("It has not moved yet. Press Step, or Run.")
    if params.reward_noise and not move.ended:  # a sampled reward's last digits are noise
        move = replace(move, reinforcement=float(f"{move.reinforcement:.4g}"))
    transition_html = format_paragraph(_describe_transition(move, params))
    if move.learner:
        return (
            transition_html
            + format_paragraph(f"r = {format_rounded(move.reinforcement, 6)}")
            + format_custom_update(move, DIRECTIONS)
        )
    return transition_html + format_table_update(
        move, DIRECTIONS, move.ended, move.truncated, len(move.planned)
    )


def _describe_transition(move: MoveReport, params: MazeParams) -> str:
    has_stayed = move.entered == move.cell
    has_jumped = move.next_cell != move.entered
    if has_stayed and (move.ended or has_jumped):
        outcome = "left, which ends the episode" if move.ended else f"jumped to {move.next_cell}"
        return f"From {move.cell} it {outcome}."
    row_offset, column_offset = DIRECTION_OFFSETS[move.direction]
    is_displaced = params.wind and move.entered != (
        move.cell[0] + row_offset,
        move.cell[1] + column_offset,
    )
    details = f", slipped {DIRECTIONS[move.direction]}" if move.direction != move.action else ""
    if is_displaced and params.wind and params.wind[move.cell[1]]:
        details += f", was blown to {move.entered}"
    elif has_stayed:
        details += " and bumped into a wall"
    if move.ended:
        details += TERMINAL_DESCRIPTIONS.get(
            move.tile, " and reached an exit, which ends the episode"
        )
    elif has_jumped:
        is_cliff = move.tile == Tile.CLIFF
        details += (
            " and fell off the cliff, back to the start"
            if is_cliff
            else f" and jumped to {move.next_cell}"
        )
    truncation_text = " The limit cuts it off." if move.truncated else ""
    return f"From {move.cell} it went {DIRECTIONS[move.action]}{details}.{truncation_text}"


def _format_return(reward: float, discount_rate: float, next_value: float) -> str:
    next_value_text = wrap_negative(format_rounded(next_value, 3))
    return f"{format_rounded(reward, 3)} + {format_rounded(discount_rate, 6)} × {next_value_text}"


def format_backup(planner: Planner, plan: Plan, cell: Cell) -> str:
    transitions = planner.transitions
    cell_index = plan.get_cell_index(cell)
    discount_rate = planner.params.discount_rate
    if not planner.steps:
        return format_paragraph("Every value starts at 0. Press Step, and then click a cell.")
    if not transitions.is_decision_state[cell_index]:
        return format_paragraph(
            f"The agent never chooses in {cell}, so it has no value of its own."
        )
    values = planner.source_values
    is_policy_iteration = planner.method == "policy-iteration"
    q_values = planner.compute_q_values(np.array([cell_index]), values)[0]
    lines = []
    for action in np.flatnonzero(unpack_action_masks(transitions.action_mask[cell_index])):
        outcomes: dict[tuple[float, float], float] = defaultdict(float)  # merges equal outcomes
        for probability, direction in zip(
            transitions.outcome_probabilities[::-1],
            transitions.direction[action][::-1],
            strict=True,
        ):
            next_value = (
                0.0
                if transitions.terminated[cell_index, direction]
                else values[transitions.next_cell[cell_index, direction]]
            )
            outcomes[transitions.reward[cell_index, direction], next_value] += probability
        terms = [
            (probability, _format_return(reward, discount_rate, next_value))
            for (reward, next_value), probability in outcomes.items()
        ]
        total = " + ".join(
            f"{format_rounded(probability, 3)} × ({term})" for probability, term in terms
        )
        total = total if len(terms) > 1 else terms[0][1]
        lines.append(f"{DIRECTIONS[action]}: {total} = {format_rounded(q_values[action], 3)}")

    policy_mask = unpack_action_masks(planner.state.policy[cell_index])
    operands = [format_rounded(value, 3) for value in q_values[policy_mask]]
    if planner.method == "value-iteration":
        result = f"max({', '.join(operands)})"
        note = ""
    else:
        result = (
            f"({' + '.join([operands[0], *map(wrap_negative, operands[1:])])}) / {len(operands)}"
        )
        policy_text = " or ".join(np.array(DIRECTIONS)[policy_mask])
        greedy_text = " or ".join(
            np.array(DIRECTIONS)[planner.find_best_actions(np.array([cell_index]))[0]]
        )
        improvement_text = "That is greedy." if planner.settled else f"The next goes {greedy_text}."
        note = f"The policy goes {policy_text}. {improvement_text}" if is_policy_iteration else ""
    source = "this policy" if is_policy_iteration else f"iteration {planner.steps - 1:,}"
    return format_paragraph(
        *lines, header=f"Σ chance × (r + γ × V(s′)), with V from {source}"
    ) + format_paragraph(
        f"V{cell} = {result} = {format_rounded(planner.values[cell_index], 3)}", footer=note
    )
