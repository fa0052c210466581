"""An immutable snapshot of an experiment's statistics so far, for one metric."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from smarts.experiments.experiment import Experiment
from smarts.experiments.results import Results
from smarts.experiments.scheduler import RunScheduler
from smarts.experiments.statistics import Estimate

LOW_SURVIVAL_THRESHOLD = 0.9
DEATHS_FOOTNOTE = " † More than a tenth died."


@dataclass(frozen=True, eq=False)
class ResultsSnapshot:
    results: Results  # the rows of finished runs never change, so they are shared
    runs: NDArray[np.intp]  # the indices of finished runs, sorted by setting
    metric: str
    outcomes: dict[str, Estimate]
    curve: Estimate
    seconds_left: float | None
    diagnosis: str | None

    @classmethod
    def from_results(
        cls, results: Results, metric: str, sweep: RunScheduler | None
    ) -> ResultsSnapshot:
        metric = metric if metric in results.metrics else results.ranked_metrics[0]
        outcomes = {name: results.outcome(name) for name in results.metrics}
        runs = np.flatnonzero(results.done)
        runs = runs[np.argsort(runs % len(results.experiment.settings), kind="stable")]
        remaining_seconds, diagnosis = (
            (sweep.remaining_seconds, None) if sweep else (None, results.diagnosis())
        )
        return cls(
            results, runs, metric, outcomes, results.curve(metric), remaining_seconds, diagnosis
        )

    @property
    def experiment(self) -> Experiment:
        return self.results.experiment

    @property
    def outcome(self) -> Estimate:
        return self.outcomes[self.metric]

    @property
    def groups(self) -> list[str]:
        return self.experiment.groups

    @cached_property
    def has_low_survival(self) -> NDArray[np.bool_]:
        """A [setting, group] mask of where deaths bias the metrics.

        Dead critters neither bump nor lose strength.
        """
        alive = self.outcomes.get("share_alive")
        if not alive:
            return np.zeros(self.outcome.mean.shape, np.bool_)
        return (alive.runs > 0) & (alive.mean < LOW_SURVIVAL_THRESHOLD)

    def get_death_marker(self, setting: int, group: int) -> str:
        return " †" if self.has_low_survival[setting, group] else ""
