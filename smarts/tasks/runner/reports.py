"""A task's results, as tables for other programs."""

import numpy as np

from smarts.storage.csv_export import Table
from smarts.tasks.runner.task import Task


def build_curve_table(task: Task) -> Table:
    """Return a row for each sample, with the rates since the row before."""
    steps, totals, *_ = task.curves
    names = ["reward", *task.definition.shares]
    rates = [(np.diff(totals[name]) / np.diff(steps)).tolist() for name in names]
    header = ["step", "reward_per_step", *task.definition.shares]
    return Table(header, zip(steps[1:].tolist(), *rates, strict=True))
