"""Distributing an experiment's runs over workers."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Integers
from smarts.custom_learners.adapter_pool import CUSTOM_TURN_COST
from smarts.custom_learners.loader import check_supplied
from smarts.custom_learners.watchdog import interrupt_stuck_calls
from smarts.errors import InputError
from smarts.experiments.metrics import get_metric_sets
from smarts.experiments.results import Results
from smarts.params.fields import Count
from smarts.simulation.metrics import RunMetrics
from smarts.simulation.registry import SPECS
from smarts.simulation.scenario import Scenario
from smarts.simulation.spec import CompileJob

WORKERS = Count("Workers", "How many runs go at once.", 1, 256)
# Costs are in the unit of `SimulationSpec.estimate_cost`.
TURNS_PER_JOB = 125_000  # short runs share a job, so that submitting them costs little
SETUP_TURNS = 1_250
TURNS_PER_EPISODE_SAMPLE = 250
MAX_PENDING_JOBS = 2048
type JobResult = dict[int, RunMetrics | InputError]  # by run index; an error ended that run early


class RunRequest(NamedTuple):
    number: int  # its index in the experiment
    scenario: Scenario[Any]
    seed: int


def count_cores() -> int:
    """Return the number of cores that this process may use, up to the limit on workers."""
    return min(os.process_cpu_count() or 1, int(WORKERS.high))


def execute_runs(
    requests: Sequence[RunRequest], unit: str, edges: Integers, stop_event: threading.Event | None
) -> JobResult:
    """Run one job in a worker. Once `stop_event` is set, return the runs that have finished."""

    def check_cancelled() -> None:
        if stop_event and stop_event.is_set():
            raise CancelledError

    job_result: JobResult = {}
    for run_index, scenario, seed in requests:
        measure_run = get_metric_sets(scenario)[unit].measure_run
        watchdog = (
            interrupt_stuck_calls(stop_event.is_set)
            if stop_event and scenario.params.learner_classes
            else nullcontext()
        )
        try:
            with watchdog:
                job_result[run_index] = measure_run(scenario.start(seed), edges, check_cancelled)
        except CancelledError:
            break
        except InputError as error:
            job_result[run_index] = error
            break
    return job_result


class RunScheduler:
    """Executes the missing runs of `results`. Call `collect_results` until `is_finished`."""

    def __init__(
        self, results: Results, workers: object = None, executor: Executor | None = None
    ) -> None:
        self.results = results
        self.error_message = ""  # set if a failed run has stopped the experiment
        experiment = results.experiment
        learner_classes = experiment.learner_classes
        check_supplied(learner_classes)
        if workers is None:
            # Python learners hold the GIL, so more threads would only contend for it.
            worker_count = 1 if learner_classes else count_cores()
        else:
            worker_count = WORKERS.validate_value(workers)
        # Threads suffice, since the engine runs without the GIL. Only they can be told to stop.
        self._executor = executor or ThreadPoolExecutor(worker_count, "smarts-sweep")
        self._owns_executor = not executor
        self._needs_engine = self._owns_executor
        self._spec = SPECS[experiment.scenario.KIND]
        self._compile_jobs: list[CompileJob] = []
        if self._owns_executor:
            self._compile_jobs = self._spec.list_compile_jobs(experiment.scenarios)
        self._stop_event = threading.Event()
        self._cost_by_setting = list(map(self._estimate_run_cost, experiment.scenarios))
        self._queued_jobs = deque(self._iter_jobs())
        self._pending_jobs: set[Future[JobResult]] = set()
        self._start_time = time.monotonic()
        self._previously_finished_cost = self._sum_costs(results.done)

    def _estimate_run_cost(self, scenario: Scenario[Any]) -> float:
        """Estimate the cost of one run, assuming that an episode takes a step for each cell."""
        experiment = self.results.experiment
        step_count = experiment.steps or experiment.length * scenario.size.cell_count
        cost = self._spec.estimate_cost(scenario, step_count) + SETUP_TURNS
        if experiment.episodes:
            cost += len(experiment.edges) * TURNS_PER_EPISODE_SAMPLE
        return cost * CUSTOM_TURN_COST if scenario.params.learner_classes else cost

    def _sum_costs(self, run_mask: NDArray[np.bool_]) -> float:
        run_counts = run_mask.reshape(-1, len(self._cost_by_setting)).sum(axis=0)
        return float(run_counts @ np.array(self._cost_by_setting))

    def _iter_jobs(self) -> Iterator[list[RunRequest]]:
        experiment = self.results.experiment
        job = []
        cost = 0.0
        for run in np.flatnonzero(~self.results.done).tolist():
            setting = experiment.get_setting_index(run)
            job.append(RunRequest(run, experiment.scenarios[setting], experiment.get_run_seed(run)))
            cost += self._cost_by_setting[setting]
            if cost >= TURNS_PER_JOB:
                yield job
                job = []
                cost = 0.0
        if job:
            yield job

    @property
    def is_finished(self) -> bool:
        return self._stop_event.is_set() or not (self._queued_jobs or self._pending_jobs)

    @property
    def remaining_seconds(self) -> float | None:
        finished_cost = self._sum_costs(self.results.done) - self._previously_finished_cost
        if not finished_cost:
            return None
        elapsed_seconds = time.monotonic() - self._start_time
        return elapsed_seconds * self._sum_costs(~self.results.done) / finished_cost

    def collect_results(self, seconds: float) -> None:
        """Submit jobs, and add to `results` the runs of those that finish within `seconds`."""
        experiment = self.results.experiment
        if self._needs_engine:
            # Load it in this thread: Ctrl+C or quitting would have to wait for a worker to finish.
            experiment.start(0).step(1)
            self._needs_engine = False
            self._start_time = time.monotonic()
        while self._compile_jobs and not self._stop_event.is_set():
            compile_loop = self._compile_jobs.pop()  # other settings may need other loops
            compile_loop()
            self._start_time = time.monotonic()
        stop_event = self._stop_event if self._owns_executor else None
        while (
            self._queued_jobs
            and len(self._pending_jobs) < MAX_PENDING_JOBS
            and not self._stop_event.is_set()
        ):
            arguments = self._queued_jobs.popleft(), experiment.unit, experiment.edges, stop_event
            self._pending_jobs.add(self._executor.submit(execute_runs, *arguments))
        for future in wait(self._pending_jobs, seconds).done:
            self._store_job_result(future.result())
            self._pending_jobs.remove(future)

    def _store_job_result(self, job_result: JobResult) -> None:
        experiment = self.results.experiment
        for run, run_result in job_result.items():
            if isinstance(run_result, RunMetrics):
                self.results.add_run(run, run_result)
            elif not self.error_message:
                # Continuing without this run would bias the means towards the successful runs.
                label = experiment.format_setting(experiment.get_setting_index(run))
                seed = experiment.get_run_seed(run)
                self.error_message = f"With {label}, seed {seed}: {run_result}"
                self.cancel()

    def cancel(self) -> None:
        """Request a stop. This is safe from any thread."""
        self._stop_event.set()

    def close(self) -> None:
        """Stop, keeping every run that has finished."""
        self.cancel()
        for future in self._pending_jobs:
            future.cancel()
        if self._owns_executor:
            self._executor.shutdown()
        # Ctrl+C reaches a pool's processes too, and fails their jobs.
        for future in self._pending_jobs:
            if future.done() and not future.cancelled() and not future.exception():
                self._store_job_result(future.result())
