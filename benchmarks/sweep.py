"""Experiments on the default world, by the clock."""

import subprocess
import sys
from collections.abc import Iterator
from time import perf_counter, thread_time

from benchmarks.measure import BenchmarkError, Options, Row, compare_with_target, iterate_rounds
from smarts import sweep
from smarts.experiments.experiment import Experiment
from smarts.experiments.scheduler import count_cores
from smarts.experiments.sweep import resolve_scenario

RUN_COUNT = 200
STEPS = 5000
LONG_STEPS = 50_000


def measure_command_seconds() -> float:
    arguments = f"sweep --repeats {RUN_COUNT} --steps {STEPS} --seed 1".split()
    start_time = perf_counter()
    process = subprocess.run(
        [sys.executable, "-m", "smarts", *arguments], capture_output=True, text=True
    )
    if process.returncode:
        raise BenchmarkError(f"smarts sweep failed: {process.stderr}")
    return perf_counter() - start_time


def measure_long_sweep_seconds(workers: int) -> float:
    start_time = perf_counter()
    sweep(repeats=RUN_COUNT // 2, steps=LONG_STEPS, seed=1, workers=workers)
    return perf_counter() - start_time


def measure_overhead_percent(steps: int) -> float:
    """Return the share of time in set-up and metrics, which hold the GIL and so limit scaling."""
    experiment = Experiment(resolve_scenario(None), {}, 20, steps, 1)
    start_time = thread_time()
    step_seconds = 0.0
    for run in range(len(experiment)):
        world = experiment.start(run)
        step_start_time = thread_time()
        world.step(steps)
        step_seconds += thread_time() - step_start_time
        experiment.metric_set.measure_run(world, experiment.edges, lambda: None)
    return 100 * (1 - step_seconds / (thread_time() - start_time))


def measure_section(options: Options) -> Iterator[Row]:
    sweep(repeats=1, steps=1)  # compiles the engine, if necessary
    command_durations = []
    speedups = []
    shares: dict[int, list[float]] = {STEPS: [], LONG_STEPS: []}
    for _ in iterate_rounds(options):
        command_durations.append(measure_command_seconds())
        if count_cores() > 1:
            speedups.append(measure_long_sweep_seconds(1) / measure_long_sweep_seconds(2))
        for steps, samples in shares.items():
            samples.append(measure_overhead_percent(steps))
    yield compare_with_target(
        f"{RUN_COUNT} runs of {STEPS:,} steps, whole command", command_durations, " s", maximum=3
    )
    yield compare_with_target(
        f"{RUN_COUNT // 2} runs of {LONG_STEPS:,}, two workers against one",
        speedups,
        "×",
        minimum=1.8,
    )
    for steps, samples in shares.items():
        yield compare_with_target(f"holding the GIL, in a run of {steps:,} steps", samples, "%")
