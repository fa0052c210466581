"""A world's results, as JSON-compatible summaries and CSV tables."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from smarts.simulation.base import Change
from smarts.storage.csv_export import Table
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.evolution_state import Generations
from smarts.tasks.critters.features import ObservationSpec, get_input_name
from smarts.tasks.critters.metrics import (
    BERRY_MEALS,
    BUMPS,
    MEALS,
    REINFORCEMENT,
    RESTS,
    STEPS,
    Curve,
    Totals,
)
from smarts.tasks.critters.state import ACTION_COUNT, ACTION_NAMES, GENERATION_METRICS
from smarts.tasks.critters.world import World

RATE_COLUMNS = {"meals": MEALS, "bumps": BUMPS, "rests": RESTS, "reinforcement": REINFORCEMENT}


def get_rate_columns(world: World) -> dict[str, int]:
    return RATE_COLUMNS | ({"berry_meals": BERRY_MEALS} if world.params.pays_berry_reward else {})


def find_last_change(world: World) -> Change | None:
    """Return the latest change that has steps both before and after it, or None."""
    return next(
        (change for change in reversed(world.changes) if 0 < change.step < world.steps), None
    )


def summarize_world(world: World) -> dict[str, Any]:
    group_curves = world.group_curves
    change = find_last_change(world)
    last_change_step = change.step if change else 0
    rate_columns = get_rate_columns(world)
    generations = world.generations
    return {
        "seed": world.seed,
        "steps": world.steps,
        "critters": len(world.critters),
        "diverged": int(world.reported_bodies["diverged"].sum()),
        **_summarize_curve(Curve.sum(group_curves), last_change_step, rate_columns),
        "diagnosis": world.diagnosis(),
        "groups": [
            {
                "name": group.name,
                **_summarize_curve(curve, last_change_step, rate_columns),
                **_summarize_last_generation(generations.get(group.name)),
            }
            for group, curve in zip(world.groups, group_curves, strict=True)
        ],
        "params": world.params.as_dict(),
    }


def _summarize_last_generation(generations: Generations | None) -> dict[str, Any]:
    if generations is None:
        return {}
    last_values = {
        name: float(getattr(generations, name)[-1]) if generations.completed_count else None
        for name in GENERATION_METRICS
    }
    return {"generations": generations.completed_count, **last_values}


def _summarize_curve(
    curve: Curve, last_change_step: int, rate_columns: dict[str, int]
) -> dict[str, Any]:
    """Return the totals, and the rates per critter-step in the first and last fifth of the run.

    The last fifth starts no earlier than `last_change_step`, so that it has one set of parameters.
    """
    interval_count = len(curve.steps) - 1
    window = min(interval_count, max(1, interval_count // 5))
    late_start = max(
        interval_count - window,
        min(int(curve.steps.searchsorted(last_change_step)), interval_count - 1),
    )
    return {
        "alive": int(curve.alive[-1]),
        "strength": float(curve.strength[-1]),
        "totals": Totals.from_row(curve.totals[-1])._asdict()
        | {
            name: int(curve.totals[-1, rate_columns[name]])
            for name in rate_columns.keys() - RATE_COLUMNS
        },
        "early": _compute_rates(curve, 0, window, rate_columns),
        "late": _compute_rates(curve, late_start, interval_count, rate_columns),
    }


def _compute_rates(
    curve: Curve, first_sample: int, last_sample: int, rate_columns: dict[str, int]
) -> dict[str, Any]:
    increments = curve.totals[last_sample] - curve.totals[first_sample]
    step_range = {
        "after_step": int(curve.steps[first_sample]),
        "to_step": int(curve.steps[last_sample]),
    }
    return step_range | {
        name: float(increments[column] / increments[STEPS]) if increments[STEPS] else None
        for name, column in rate_columns.items()
    }


def build_curve_table(world: World) -> Table:
    """Return a row for each group and sample interval. Rates are None if no critter was alive."""
    rate_columns = get_rate_columns(world)

    def iter_rows() -> Iterator[list[object]]:
        for group, curve in zip(world.groups, world.group_curves, strict=True):
            for end in range(1, len(curve.steps)):
                rates = _compute_rates(curve, end - 1, end, rate_columns)
                alive_count = int(curve.alive[end])
                critter_steps = int(curve.totals[end, STEPS] - curve.totals[end - 1, STEPS])
                strength = float(curve.strength[end]) if alive_count else None
                yield [
                    rates["to_step"],
                    group.name,
                    alive_count,
                    strength,
                    critter_steps,
                    *map(rates.get, rate_columns),
                ]

    rate_headers = [f"{name}_per_step" for name in rate_columns]
    headers = ["step", "group", "alive", "strength", "critter_steps", *rate_headers]
    return Table(headers, iter_rows())


def build_generation_table(world: World) -> Table:
    """Return a row for each evolving group and generation, or range of downsampled generations."""
    rows = (
        [number, name, *values]
        for name, generations in world.generations.items()
        for number, *values in zip(*(column.tolist() for column in generations), strict=True)
    )
    return Table(["generation", "group", *GENERATION_METRICS], rows)


def build_weight_table(world: World, use_genes: bool = False) -> Table:
    """Return a row for each critter and input, with a column for each action.

    A lookup table lists only the rows in use. A hidden unit has a column for its incoming weights
    and a row for its outgoing weights. If `use_genes`, the weights are those at birth.
    """
    get_name = cache(get_input_name)
    max_hidden_units = max(group.shape.hidden_unit_count for group in world.groups)

    def iter_rows() -> Iterator[list[object]]:
        for critter in world.critters:
            if critter.group.learner:
                continue
            brain = critter.brain.genes if use_genes else critter.brain
            if not brain:
                continue
            for input_index, name, to_actions, to_hidden in _iter_unit_weights(brain, get_name):
                row = [critter.number, brain.group.name, input_index, name, *to_actions]
                if max_hidden_units:
                    padding = [None] * (max_hidden_units - len(to_hidden))
                    output_scale = brain.output_scale if brain.group.hidden_units else None
                    row += [*to_hidden, *padding, output_scale]
                yield row

    headers = ["critter", "group", "input", "input_name"]
    headers += [name.replace(" ", "_").removesuffix("°") for name in ACTION_NAMES]
    if max_hidden_units:
        headers += [f"hidden_{index + 1}" for index in range(max_hidden_units)]
        headers.append("output_scale")
    return Table(headers, iter_rows())


def build_gene_table(world: World) -> Table:
    """Return the table of `build_weight_table` for the weights at birth."""
    return build_weight_table(world, use_genes=True)


def _iter_unit_weights(
    brain: Brain, get_name: Callable[[ObservationSpec, int], str]
) -> Iterator[tuple[Any, ...]]:
    """Yield (input index, name, weights to the actions, weights to the hidden units) per unit."""
    spec = brain.group.observation_spec
    w = brain.weights.T
    v = brain.hidden_weights.T
    if not brain.group.hidden_units:
        for unit in np.flatnonzero(brain.visited | w.any(axis=1) | (not spec.is_table)).tolist():
            yield unit, get_name(spec, unit), w[unit].tolist(), []
        return
    for unit, weights in enumerate(v.tolist()):
        yield unit, get_name(spec, unit), [None] * ACTION_COUNT, weights
    for unit, weights in enumerate(w.tolist(), 1):
        yield None, f"hidden {unit}" if unit < len(w) else "hidden bias", weights, []
