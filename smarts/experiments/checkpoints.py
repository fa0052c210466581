"""Checkpoints of a sweep's finished runs, and resuming from one."""

import time
from collections.abc import Callable

from smarts.errors import InputError
from smarts.experiments.experiment import Experiment
from smarts.experiments.results import Results
from smarts.storage.files import PathLike

MIN_INTERVAL_SECONDS = 2.0
MIN_INTERVAL_TO_SAVE_TIME_RATIO = 20  # so that saving large results takes under 5% of the time


class Checkpointer:
    """Saves `results` to `path` periodically, so that a killed process loses only recent runs."""

    def __init__(self, results: Results, path: PathLike, warn: Callable[[str], None]) -> None:
        self._results = results
        self._path = path
        self._warn = warn
        self._last_error_message = ""
        self._saved_run_count = int(results.done.sum())
        self._next_save_time = time.monotonic() + MIN_INTERVAL_SECONDS

    def save_if_due(self) -> None:
        """Save if the interval has elapsed and there are unsaved runs.

        A failed save calls `warn`, unless its error is a repeat, and is retried after an interval.
        """
        start_time = time.monotonic()
        run_count = int(self._results.done.sum())
        if start_time < self._next_save_time or run_count == self._saved_run_count:
            return
        try:
            self._results.save(self._path)
            self._saved_run_count = run_count
        except InputError as error:
            if str(error) != self._last_error_message:
                self._warn(f"checkpoint failed. {error}")
            self._last_error_message = str(error)
        end_time = time.monotonic()
        interval = MIN_INTERVAL_TO_SAVE_TIME_RATIO * (end_time - start_time)
        self._next_save_time = end_time + max(MIN_INTERVAL_SECONDS, interval)


def can_resume(saved: Results, experiment: Experiment) -> bool:
    """Return whether `saved` is an incomplete sweep of `experiment`, with all of its columns."""
    columns = saved.totals.keys() | saved.metrics.keys()
    return (
        not saved.is_complete
        and saved.experiment.sizes == experiment.sizes
        and saved.experiment.settings == experiment.settings
        and saved.experiment.scenarios == experiment.scenarios
        and columns >= set(experiment.metric_set.list_columns(experiment.scenarios))
    )
