"""The bandit, in processor time on one core."""

from collections.abc import Iterator
from functools import partial

from benchmarks.maze import measure_cpu_seconds
from benchmarks.measure import Options, Row, compare_with_target, iterate_rounds
from smarts import Task, sweep

STEP_COUNT = 2_000_000
RUN_COUNT = 2000


def measure_step_speed(arm_count: int, seed: int) -> float:
    """Return millions of steps a second."""
    task = Task("bandit", seed=seed, arms=arm_count)
    task.step()  # compiles the loop, if necessary
    return STEP_COUNT / measure_cpu_seconds(partial(task.step, STEP_COUNT)) / 1e6


def measure_section(options: Options) -> Iterator[Row]:
    for arm_count in 4, 10, 32:
        speeds = [measure_step_speed(arm_count, seed) for seed in iterate_rounds(options)]
        yield compare_with_target(f"{arm_count} arms, steps a second", speeds, " million")
    run_sweep = partial(sweep, {}, "bandit", repeats=RUN_COUNT, seed=1, workers=1)
    durations = [measure_cpu_seconds(run_sweep) for _ in iterate_rounds(options)]
    yield compare_with_target(f"A sweep of {RUN_COUNT:,} runs of 1,000 steps", durations, " s")
