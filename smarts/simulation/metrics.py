"""The types with which a simulation declares what experiments and homework measure."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smarts._jit import Floats, Integers
from smarts.simulation.base import Simulation

MAX_EPISODE_STEPS = 10_000_000  # a longer episode stops the experiment

type CancellationCheck = Callable[[], None]  # called between batches; raises to cancel the run


class CurveMetric(NamedTuple):
    """A metric with a value for each bin of a run."""

    title: str
    description: str
    is_rate: bool = False  # its outcome is the mean over the last fifth, not the last value
    is_maximized: bool = False  # over all groups it is their maximum, not their weighted mean


class TotalMetric(NamedTuple):
    """A metric with one value for a whole run."""

    description: str
    convert: Callable[[float], float | None] = int  # to its type in a table
    is_maximized: bool = False  # over all groups it is their maximum, not their sum


class RunMetrics(NamedTuple):
    """One run's values by metric name. With only one group, the group axis may be omitted."""

    totals: Mapping[str, ArrayLike]  # [group]
    curves: Mapping[str, Floats]  # [group, bin]


class MetricSet(NamedTuple):
    """The metrics for one unit of run length. A set for episodes needs a total named "steps"."""

    totals: Mapping[str, TotalMetric]
    curves: Mapping[str, CurveMetric]
    # From an experiment's scenarios to the curves for its summary, the most important first.
    select_headlines: Callable[[Sequence[Any]], Sequence[str]]
    default_length: int
    # Runs a model up to the last of the bin edges.
    measure_run: Callable[[Any, Integers, CancellationCheck], RunMetrics]
    # Raises InputError for a scenario that cannot be run.
    check_scenario: Callable[[Any], None] = lambda _: None
    # From an experiment's scenarios to the metrics that apply to none of them.
    list_omitted: Callable[[Sequence[Any]], Collection[str]] = lambda _: ()
    # The total that weights the groups' curves in a mean. None gives them equal weights.
    weight_total: str | None = None
    # The total that is 1 after a successful run. If it is always 0, `model.diagnosis()` says why.
    success_total: str | None = None

    def list_columns(self, scenarios: Sequence[Any]) -> list[str]:
        omitted_names = self.list_omitted(scenarios)
        return [name for name in (*self.totals, *self.curves) if name not in omitted_names]


def run_to_step(model: Simulation[Any, Any], step: int, check_cancelled: CancellationCheck) -> None:
    for batch_size in model.iter_batches(step - model.steps):
        check_cancelled()
        model.step(batch_size)


def select_samples(edges: Integers, sample_steps: Integers, samples: Floats) -> Floats:
    """Return the samples at `edges`. The last one is repeated if the run ended before some."""
    return samples[np.minimum(np.searchsorted(sample_steps, edges), len(sample_steps) - 1)]
