"""Every metric of one run. The window and grading both read them from here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts.experiments.bins import compute_edges, compute_outcome, round_significant
from smarts.experiments.metrics import get_metric_sets
from smarts.simulation.base import Simulation


class MetricValues(NamedTuple):
    description: str
    overall: float | None
    by_group: list[float | None]


def compute_metrics(model: Simulation[Any, Any], step_count: int) -> dict[str, MetricValues]:
    """Run `model` up to `step_count`, and return its metrics as an experiment would have them."""
    metric_set = get_metric_sets(model)["step"]
    edges = compute_edges(step_count, "step", model.first_interval)
    run_metrics = metric_set.measure_run(model, edges, lambda: None)
    values = {}
    for name, total in metric_set.totals.items():
        by_group = list(map(total.convert, np.atleast_1d(run_metrics.totals[name]).tolist()))
        overall = _combine_groups(by_group, total.is_maximized)
        values[name] = MetricValues(total.description, overall, by_group)
    weights = run_metrics.totals[metric_set.weight_total] if metric_set.weight_total else 1
    for name, curve in metric_set.curves.items():
        outcomes = np.atleast_1d(compute_outcome(run_metrics.curves[name], edges, curve.is_rate))
        by_group = [round_significant(outcome, 12) for outcome in outcomes.tolist()]
        description = curve.description
        if curve.is_rate:
            description += ", in the last fifth of the run"
        group_weights = np.broadcast_to(weights, outcomes.shape)
        overall = _combine_groups(by_group, curve.is_maximized, group_weights)
        values[name] = MetricValues(description, overall, by_group)
    return values


def _combine_groups(
    values: list[Any], is_maximized: bool, weights: NDArray[Any] | None = None
) -> Any:
    """Return the maximum of `values`, or else their sum, or their mean if there are `weights`."""
    if len(values) == 1:
        return values[0]
    if is_maximized:
        return max(values)
    if weights is None:
        return sum(values)
    return round(float(np.dot(values, weights) / max(weights.sum(), 1)), 12)


def format_metric(value: float | None) -> str:
    """Format `value` for the window. Grading accepts exactly this number as a reading."""
    if value is None:
        return "none"
    if abs(value) >= 1000:
        return f"{value:,.2f}".rstrip("0").removesuffix(".")
    return np.format_float_positional(value + 0.0, precision=6, fractional=False, trim="-")
