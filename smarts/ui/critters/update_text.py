"""Formats a critter's last step and its update equation."""

from collections import Counter

from smarts.tasks.critters.brain import PolicyOutput
from smarts.tasks.critters.cell_types import EAT_OUTCOMES, Outcome, Texture
from smarts.tasks.critters.critter import BackwardPass, CritterStepReport
from smarts.tasks.critters.observation import SENSOR_NAMES, list_sensors
from smarts.tasks.critters.params import Group
from smarts.tasks.critters.state import ACTION_NAMES
from smarts.ui.critters.network_view_model import format_row_legend
from smarts.ui.critters.snapshot import CritterSnapshot
from smarts.ui.widgets.number_format import format_exact, format_rounded, wrap_negative
from smarts.ui.widgets.update_equation import (
    DIVERGED_MESSAGE,
    compute_td_error,
    format_custom_update,
    format_paragraph,
    format_target,
    format_td_error,
    format_update,
)

EFFECTS_NOTE = "Each square is an input's effect: Q with it on, less Q with it off."
PLURALS = {"plant": "plants", "rock": "rocks", "critter": "critters", "berry": "berries"}


def describe_last_step(snapshot: CritterSnapshot) -> str:
    step = snapshot.last_step
    if not step:
        return "Newborn. It has not acted yet." if snapshot.birth else "It has not acted yet."
    description = _describe_action(step, list_sensors(snapshot.group.sensors))
    if not snapshot.group.observation_spec.has_time:
        return description
    return f"{'Night' if step.night else 'Day'}. {description}"


def _describe_action(step: CritterStepReport, sensors: list[int]) -> str:
    if step.outcome == Outcome.RESTED:
        return (
            f"Rested, at a cost of {format_rounded(step.action_cost, 6)}."
            if step.action_cost
            else "Rested."
        )
    if step.outcome == Outcome.MOVED:
        return "Felt nothing ahead, and moved there."
    direction = SENSOR_NAMES[step.action]
    texture = step.textures[step.action]
    content = "an empty cell" if texture == Texture.EMPTY else f"a {texture.name.lower()}"
    if step.outcome in EAT_OUTCOMES:
        return f"Felt {content} ahead, moved and ate it."
    if step.outcome != Outcome.TURNED:
        return f"Felt {content} ahead, and bumped into it."
    if step.action not in sensors:
        return f"Turned {60 * step.action}°, to face {direction}."
    return f"Turned {60 * step.action}°, to face {content} ({direction})."


def _describe_sight(step: CritterStepReport, group: Group) -> str:
    if not group.observation_spec.has_sight:
        return ""
    seen = Counter(
        step.seen[sensor].name.lower()
        for sensor in list_sensors(group.sensors)
        if step.seen[sensor]
    )
    phrases = [
        f"a {name}" if count == 1 else f"{count} {PLURALS[name]}" for name, count in seen.items()
    ]
    listed = " and ".join(", ".join(phrases).rsplit(", ", 1))
    return format_paragraph(f"Saw {listed or 'nothing'} further off.")


def format_last_update(
    snapshot: CritterSnapshot, unit: int | None = None, has_diagram: bool = True
) -> str:
    """Format the last update. With a hidden layer, show the weight changes of `unit`.

    The text refers to the diagram only if `has_diagram` is True.
    """
    step = snapshot.last_step
    if not step:
        return ""
    is_swapped = step.night and step.outcome in EAT_OUTCOMES
    swap_note = "at night, plants and berries swap rewards" if is_swapped else ""
    prefix = _describe_sight(step, snapshot.group) + format_paragraph(
        _format_reward(step), footer=swap_note
    )
    if step.learner:
        note = format_paragraph(footer=EFFECTS_NOTE) if has_diagram else ""
        return prefix + format_custom_update(step, ACTION_NAMES) + note
    symbol = "ΔQ" if snapshot.group.memory == "table" else "Δw"
    count = step.updated_weight_count
    if not count:
        effect = DIVERGED_MESSAGE if snapshot.record.diverged else "Its learning is frozen."
    elif step.backward:
        backward = _format_backward_pass(step, step.backward, unit, has_diagram)
        return prefix + format_target(step, ACTION_NAMES) + backward
    else:
        adjective = "outlined" if has_diagram else "active"
        updated = f"the {adjective} entry" if count == 1 else f"the {count} {adjective} weights"
        effect = f"added to {updated}" if step.change else "so nothing changes"
    update = format_update(step, ACTION_NAMES, "ΔW = ΔV" if step.backward else symbol, effect)
    return prefix + update + format_table_coverage(snapshot, has_diagram)


def find_most_influential_unit(backward: BackwardPass, units: range) -> int | None:
    """Return the active one of `units` that contributed most to the chosen action's Q-value."""
    active_units = [unit for unit in units if backward.hidden[unit] > 0]
    return max(
        active_units,
        key=lambda unit: abs(backward.hidden[unit] * backward.weights[unit]),
        default=None,
    )


def _format_backward_pass(
    step: CritterStepReport, backward: BackwardPass, unit: int | None, has_diagram: bool
) -> str:
    delta = backward.delta if compute_td_error(step) else 0.0
    prefix = format_paragraph(
        f"= {format_td_error(step)} / {format_rounded(backward.scale, 6)}",
        f"= {format_rounded(delta)}",
        header="δ = (target − Q) / S",
    )
    common_factors = (
        f"= {format_exact(step.learning_rate)} × {wrap_negative(format_rounded(delta))}"
    )
    change = step.learning_rate * delta
    if unit is None or not backward.hidden[unit]:
        inactive_note = "The units shown were off" if unit is None else f"Unit {unit + 1} was off"
        return prefix + format_paragraph(
            common_factors,
            f"= {format_rounded(change)}",
            header="For the bias, ΔW = η · δ",
            footer=f"{inactive_note}: h = 0 means no change in W or V.",
        )
    h = float(backward.hidden[unit])
    w = float(backward.weights[unit])
    w_update = format_paragraph(
        f"{common_factors} × {format_rounded(h)}",
        f"= {format_rounded(change * h)}",
        header=f"Unit {unit + 1}: ΔW = η · δ · h",
    )
    footer = "so nothing changes"
    if change:
        footer = "Both are outlined. " if has_diagram else ""
        footer += "Each unit that was on learns likewise."
    v_update = format_paragraph(
        f"{common_factors} × {wrap_negative(format_rounded(w))}",
        f"= {format_rounded(change * w)}",
        header=f"Unit {unit + 1}: ΔV = η · δ · W",
        footer=footer,
    )
    return prefix + w_update + v_update


def _format_reward(step: CritterStepReport) -> str:
    total = f"r = {format_rounded(step.reinforcement, 6)}"
    if step.outcome in (Outcome.MOVED, Outcome.TURNED, Outcome.RESTED):
        return total
    result = step.reinforcement + step.action_cost
    sign = "−" if result < 0 else "+"
    return total.replace(
        "=", f"= {format_rounded(-step.action_cost, 6)} {sign} {format_rounded(abs(result), 6)} ="
    )


def format_table_coverage(snapshot: CritterSnapshot, has_diagram: bool) -> str:
    """Format the number of visited table rows. Return "" for a network."""
    if snapshot.group.memory != "table":
        return ""
    visited = snapshot.brain.visited
    coverage = f"Visited {visited.sum():,} of {len(visited):,} rows ({visited.mean():.0%})"
    legend = format_row_legend(snapshot.group.observation_spec) if has_diagram else ""
    return format_paragraph(coverage, footer=legend)


def format_what_if_answer(answer: PolicyOutput) -> str:
    best = int(answer.outputs.argmax())
    lines = [
        f"Q({name}) = {format_rounded(q_value)}"
        for name, q_value in zip(ACTION_NAMES, answer.outputs, strict=True)
    ]
    is_unique = (answer.outputs == answer.outputs[best]).sum() == 1
    return format_paragraph(
        *lines, footer=f"Best: {ACTION_NAMES[best]}" if is_unique else "The best are tied."
    )
