"""The metrics of an experiment's finished runs."""

import json
from collections.abc import Collection, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from smarts._jit.records import Column
from smarts.errors import make_unknown_name_error
from smarts.experiments.bins import compute_outcome, count_late_bins, round_significant
from smarts.experiments.experiment import Experiment
from smarts.experiments.statistics import Estimate, estimate_mean
from smarts.simulation.loader import Loadable
from smarts.simulation.metrics import RunMetrics
from smarts.simulation.registry import SPECS
from smarts.storage.archive import Archive, Columns, make_corruption_error, write_archive
from smarts.storage.csv_export import Table, write_csv
from smarts.storage.files import PathLike
from smarts.storage.toml_io import MAX_TEXT_BYTES

MAX_DIAGNOSED_SETTINGS = 10  # a diagnosis can be slow: a maze is solved again for it


class Results(Loadable):
    KIND = "experiment"

    def __init__(self, experiment: Experiment, only: Collection[str] = ()) -> None:
        """Allocate the tables. `only` limits the columns, for a file that predates some."""
        self.experiment = experiment
        edges = experiment.edges
        metric_set = experiment.metric_set
        columns = only or metric_set.list_columns(experiment.scenarios)
        self.metrics = {name: curve for name, curve in metric_set.curves.items() if name in columns}
        shape = len(experiment), len(experiment.groups)
        self.done = np.zeros(len(experiment), np.bool_)
        self.totals = {name: np.zeros(shape) for name in metric_set.totals if name in columns}
        self.outcomes = {name: np.zeros(shape) for name in self.metrics}
        self.curves = {
            name: np.zeros((*shape, len(edges) - 1), np.float32) for name in self.metrics
        }
        self.late_after = int(edges[-1 - count_late_bins(edges)])

    def __repr__(self) -> str:
        return f"<Results of {self.done.sum():,} of {len(self.done):,} runs>"

    @property
    def is_complete(self) -> bool:
        return bool(self.done.all())

    def describe_interval(self, metric: str) -> str:
        """Describe the part of a run that the outcome of `metric` covers."""
        unit = self.experiment.unit
        length = self.experiment.length
        if self.metrics[metric].is_rate and self.late_after + 1 < length:
            return f"in {unit}s {self.late_after + 1:,} to {length:,}"
        return f"at {unit} {length:,}"

    @property
    def ranked_metrics(self) -> list[str]:
        """The names in `metrics`, with the headline metrics first."""
        names = dict.fromkeys([*self.experiment.headline_metrics, *self.metrics])
        return [name for name in names if name in self.metrics]

    def get_step_count(self, run: int) -> int:
        """Return the number of steps in `run`, which must have finished."""
        return self.experiment.steps or int(self.totals["steps"][run, 0])

    def describe_metric(self, metric: str) -> str:
        return f"{self.metrics[metric].description}, {self.describe_interval(metric)}"

    def diagnosis(self) -> str | None:
        """Return the reason why no run of some setting could have succeeded, or None."""
        experiment = self.experiment
        total_name = experiment.metric_set.success_total
        if total_name is None or total_name not in self.totals:
            return None
        run_counts, success_rates, _ = self._estimate_by_setting(self.totals[total_name][:, 0])
        failed_settings = np.flatnonzero((run_counts > 0) & (success_rates == 0))
        diagnostics = {
            setting: experiment.start(setting).diagnosis()
            for setting in failed_settings[:MAX_DIAGNOSED_SETTINGS].tolist()
        }
        for setting, diagnostic in diagnostics.items():
            if diagnostic and list(diagnostics.values()).count(diagnostic) == len(run_counts):
                return str(diagnostic)
            if diagnostic:
                return f"With {experiment.format_setting(setting)}: {diagnostic}"
        return None

    def add_run(self, run: int, run_metrics: RunMetrics) -> None:
        for name, totals in self.totals.items():
            totals[run] = run_metrics.totals[name]
        for name, metric in self.metrics.items():
            curve = run_metrics.curves[name]
            self.curves[name][run] = curve
            self.outcomes[name][run] = compute_outcome(curve, self.experiment.edges, metric.is_rate)
        self.done[run] = True

    def _estimate_by_setting(self, values: NDArray[np.floating]) -> Estimate:
        shape = self.experiment.repeats, len(self.experiment.settings)
        return estimate_mean(values.reshape(shape + values.shape[1:]), self.done.reshape(shape))

    def _check_metric(self, name: str) -> None:
        if name not in self.metrics:
            raise make_unknown_name_error("measure", name, self.metrics)

    def outcome(self, measure: str) -> Estimate:
        """Estimate the outcome of the metric named `measure`, as [setting, group]."""
        self._check_metric(measure)
        return self._estimate_by_setting(self.outcomes[measure])

    def curve(self, measure: str) -> Estimate:
        """Estimate a curve, as [setting, group, bin]. The bins end at `experiment.edges[1:]`."""
        self._check_metric(measure)
        return self._estimate_by_setting(self.curves[measure])

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each finished run and group, as `pandas.DataFrame` accepts them."""
        header, rows = self.build_run_table()
        return [dict(zip(header, row, strict=True)) for row in rows]

    def build_run_table(self) -> Table:
        experiment = self.experiment
        # A total that is named like a varied parameter, as `critters` can be, gets a prefix.
        total_names = [f"group_{name}" if name in experiment.vary else name for name in self.totals]
        run_columns = ["run", "repeat", "seed", "group", f"{experiment.unit}s"]
        header = [*experiment.vary, *run_columns, *total_names, *self.metrics]
        return Table(header, self._iter_run_rows())

    def _iter_run_rows(self) -> Iterator[list[object]]:
        experiment = self.experiment
        total_metrics = experiment.metric_set.totals
        for run in sorted(np.flatnonzero(self.done).tolist(), key=experiment.get_setting_index):
            repeat, setting = divmod(run, len(experiment.settings))
            run_cells = *self._get_setting_cells(setting), run, repeat, experiment.get_run_seed(run)
            for group_index, group in enumerate(experiment.groups):
                totals = (
                    total_metrics[name].convert(values.item(run, group_index))
                    for name, values in self.totals.items()
                )
                outcomes = (
                    round_significant(values.item(run, group_index), 12)
                    for values in self.outcomes.values()
                )
                yield [*run_cells, group, experiment.length, *totals, *outcomes]

    def build_curve_table(self) -> Table:
        """Tabulate the mean curves, with an interval wherever there are at least two runs."""
        header = [*self.experiment.vary, "group", "measure", self.experiment.unit]
        return Table([*header, "runs", "mean", "low", "high"], self._iter_curve_rows())

    def _iter_curve_rows(self) -> Iterator[list[object]]:
        for metric in self.metrics:
            name = metric.removeprefix("late_").removeprefix("final_")
            if name in self.metrics:  # another curve has that name
                name = metric
            estimate = self.curve(metric)
            for setting, group_index, bin_index in np.argwhere(estimate.runs).tolist():
                run_count, mean, margin = (
                    values[setting, group_index, bin_index].item() for values in estimate
                )
                bounds = [
                    round_significant(bound, 6) if run_count > 1 else None
                    for bound in (mean - margin, mean + margin)
                ]
                yield [
                    *self._get_setting_cells(setting),
                    self.experiment.groups[group_index],
                    name,
                    int(self.experiment.edges[bin_index + 1]),
                    run_count,
                    round_significant(mean, 6),
                    *bounds,
                ]

    def _get_setting_cells(self, setting: int) -> list[object]:
        """Return the varied values of `setting`, with tuples formatted as text."""
        fields = self.experiment.fields
        return [
            fields[name].format_value(value) if isinstance(value, tuple) else value
            for name, value in self.experiment.settings[setting].items()
        ]

    def to_csv(self, path: PathLike) -> None:
        write_csv(path, self.build_run_table())

    def curves_to_csv(self, path: PathLike) -> None:
        write_csv(path, self.build_curve_table())

    def _get_tables(self) -> dict[str, Columns]:
        return {
            table: {name: (values, Column()) for name, values in getattr(self, table).items()}
            for table in ("totals", "outcomes", "curves")
        }

    def save(self, path: PathLike) -> None:
        experiment = self.experiment
        scenario_json = json.dumps(experiment.scenario.as_dict()).encode()
        record = {"subject": experiment.scenario.KIND, "scenario": len(scenario_json)}
        record |= {"vary": experiment.vary, **experiment.sizes}
        arrays = {"done": self.done, "scenario": np.frombuffer(scenario_json, "u1")}
        write_archive(path, self.KIND, record, arrays, **self._get_tables())

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        byte_count = archive.get_count("scenario", MAX_TEXT_BYTES)
        scenario_json = archive.read_array("scenario", "u1", (byte_count,))
        try:
            document = dict(json.loads(scenario_json.tobytes()))
            spec = SPECS[archive.get_value("subject", str)]
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise make_corruption_error("scenario") from error
        scenario = spec.scenario_class.from_saved(document)
        vary = archive.get_value("vary", dict)
        length_key = "episodes" if "episodes" in archive.record else "steps"
        sizes: dict[str, Any] = {
            name: archive.get_value(name, int) for name in ("repeats", length_key, "seed")
        }
        metrics = archive.list_columns("outcomes").keys() & archive.list_columns("curves").keys()
        experiment = Experiment(scenario, vary, **sizes, allow_inactive=True)
        results = cls(experiment, {"done", *archive.list_columns("totals"), *metrics})
        if not results.metrics:
            raise make_corruption_error("outcomes")
        if not (results.experiment.steps or "steps" in results.totals):
            raise make_corruption_error("totals")
        results.done[:] = archive.read_array("done", "?", results.done.shape)
        archive.read_tables(**results._get_tables())
        return results
