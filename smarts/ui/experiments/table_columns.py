"""The columns of an experiment's table of settings and table of runs."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from smarts.experiments.statistics import format_estimate
from smarts.params.fields import Number
from smarts.ui.experiments.snapshot import ResultsSnapshot
from smarts.ui.widgets.number_format import format_rounded
from smarts.ui.widgets.tables import TableColumn, create_count_column

type Indices = NDArray[np.intp]
type ColumnData = tuple[np.ndarray, Callable[[int], str]]  # sort keys, and a formatter of items


def _create_parameter_columns(
    snapshot: ResultsSnapshot, settings: Indices, groups: Indices
) -> list[TableColumn]:
    experiment = snapshot.experiment

    def create_column(name: str) -> TableColumn:
        values = [setting[name] for setting in experiment.settings]
        field = experiment.fields[name]
        if isinstance(field, Number):
            sort_keys = np.array([np.inf if value is None else value for value in values])
        else:
            sort_keys = np.array([*map(experiment.vary[name].index, values)])
        title = experiment.format_full_title(name)
        return TableColumn(
            title, sort_keys[settings], lambda item: field.describe_value(values[settings[item]])
        )

    columns = [create_column(name) for name in experiment.vary]
    if len(snapshot.groups) > 1:
        columns.append(TableColumn("Group", groups, lambda item: snapshot.groups[groups[item]]))
    return columns


def _create_metric_columns(
    snapshot: ResultsSnapshot, get_column_data: Callable[[str], ColumnData]
) -> list[TableColumn]:
    results = snapshot.results
    return [
        TableColumn(
            results.metrics[name].title,
            *get_column_data(name),
            f"{results.describe_metric(name)}.",
            has_irregular_width=True,
        )
        for name in results.ranked_metrics
    ]


def create_setting_columns(snapshot: ResultsSnapshot) -> list[TableColumn]:
    """Create columns whose item index is `setting_index * group_count + group_index`."""
    settings, groups = np.indices(snapshot.outcome.mean.shape).reshape(2, -1)

    def get_column_data(metric: str) -> ColumnData:
        runs, mean, margin = (statistic.ravel() for statistic in snapshot.outcomes[metric])

        def format_item(item: int) -> str:
            return format_estimate(runs[item], mean[item], margin[item]).replace("-", "−")

        return mean, format_item

    runs = create_count_column("Runs", snapshot.outcome.runs.ravel(), "How many have finished.")
    return [
        *_create_parameter_columns(snapshot, settings, groups),
        runs,
        *_create_metric_columns(snapshot, get_column_data),
    ]


def create_run_columns(snapshot: ResultsSnapshot) -> list[TableColumn]:
    """Create columns whose item index is `row * group_count + group_index`.

    `row` is an index into `snapshot.runs`.
    """
    rows, groups = np.indices((len(snapshot.runs), len(snapshot.groups))).reshape(2, -1)
    runs = snapshot.runs[rows]
    experiment = snapshot.experiment
    results = snapshot.results
    seeds = experiment.get_run_seed(runs)  # type: ignore[arg-type]

    def get_column_data(metric: str) -> ColumnData:
        values = results.outcomes[metric][runs, groups]
        return values, lambda item: format_rounded(values[item])

    columns = [
        *_create_parameter_columns(snapshot, runs % len(experiment.settings), groups),
        TableColumn(
            "Seed", np.asarray(seeds), lambda item: str(experiment.get_run_seed(int(runs[item])))
        ),
        *_create_metric_columns(snapshot, get_column_data),
    ]
    if "path_length" in results.totals:
        path_lengths = results.totals["path_length"][runs, groups]
        columns.append(
            TableColumn(
                "Path",
                path_lengths,
                lambda item: f"{path_lengths[item]:,.0f}" if path_lengths[item] >= 0 else "none",
            )
        )
    return columns
