"""Millions of critter-steps per second of processor time, on one core, with learning on."""

import gc
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from time import process_time
from typing import NamedTuple

from benchmarks.measure import (
    BenchmarkError,
    Options,
    Row,
    format_speed_ratio,
    format_spread,
    iterate_rounds,
)
from smarts import Params, World


class Case(NamedTuple):
    side: int
    critters: int
    steps: int
    world_count: int  # in one timing
    mesa_target: float | None = None  # None skips Mesa, which would take minutes

    @property
    def params(self) -> Params:
        cells = self.side**2
        return Params(
            width=self.side,
            height=self.side,
            critters=self.critters,
            plants=cells * 15 // 100,
            rocks=cells * 10 // 100,
        )


DEFAULT_CASE = Case(20, 10, steps=5000, world_count=100, mesa_target=250)
CASES = [
    DEFAULT_CASE,
    Case(64, 100, steps=5000, world_count=10),
    Case(200, 1000, steps=5000, world_count=1),
    Case(632, 10_000, steps=500, world_count=1),
    Case(2000, 100_000, steps=50, world_count=1),
]
TARGET_RATIO_TO_C = 2
C_OPTIONS = ("-O3", "-march=native", "-ffast-math")


def measure_smarts_speed(case: Case, repeat: int) -> float:
    """Time the steps of live critters, without the set-up, as for the baselines."""
    critter_steps = 0
    seconds = 0.0
    for seed in range(repeat * case.world_count, (repeat + 1) * case.world_count):
        world = World(case.params, seed=seed)
        start = process_time()
        world.step(case.steps)
        seconds += process_time() - start
        critter_steps += world.totals.critter_steps
    return critter_steps / seconds / 1e6


def measure_mesa_speed(case: Case, seed: int) -> float:
    from benchmarks.mesa_critters import CritterModel

    model = CritterModel(case.params, seed)
    gc.collect()  # so that freeing the previous model is not timed
    start = process_time()
    for _ in range(case.steps):
        model.step()
    return model.critter_steps / (process_time() - start) / 1e6


def build_baseline(directory: str) -> str | None:
    """Compile critters.c for this CPU, and return its path. Return None without gcc."""
    if not shutil.which("gcc"):
        return None
    source = Path(__file__).with_name("critters.c")
    program = str(Path(directory, "critters"))
    subprocess.run(["gcc", *C_OPTIONS, source, "-o", program, "-lm"], check=True)
    return program


def measure_baseline_speed(program: str, case: Case) -> float:
    command = [program, *map(str, (case.side, case.critters, case.steps, case.world_count))]
    try:
        return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout) / 1e6
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise BenchmarkError(
            f"The baseline must print critter-steps per second: {error}"
        ) from error


def compare_late_meals(seed: int) -> Row:
    """Compare meal rates, as evidence that both run the same model. This also warms Mesa up."""
    from benchmarks.mesa_critters import CritterModel

    world = World(DEFAULT_CASE.params, seed=seed)
    model = CritterModel(DEFAULT_CASE.params, seed)
    checkpoints = []
    for steps in (4000, 1000):
        world.step(steps)
        for _ in range(steps):
            model.step()
        checkpoints.append(
            [(totals.meals, totals.critter_steps) for totals in (world.totals, model)]
        )
    smarts_rate, mesa_rate = (
        (end[0] - start[0]) / (end[1] - start[1]) for start, end in zip(*checkpoints, strict=True)
    )
    return Row(
        "Meals per step, steps 4,001–5,000",
        f"SMARTS {smarts_rate:.3f}, Mesa {mesa_rate:.3f}",
        "one run each; expect 0.26 ± 0.02",
    )


def measure_section(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        yield from compare_engines(
            options._replace(baseline=options.baseline or build_baseline(directory))
        )


def compare_engines(options: Options) -> Iterator[Row]:
    has_mesa = find_spec("mesa") is not None
    World(seed=0).step(5000)  # compiles the engine, or loads it
    if has_mesa:
        last_row = compare_late_meals(seed=0)
    else:
        last_row = Row("Mesa", "not installed", 'to compare: pip install -e ".[benchmarks]"')

    smarts_speeds, mesa_speeds, baseline_speeds = (
        defaultdict[Case, list[float]](list) for _ in range(3)
    )
    for repeat in iterate_rounds(options):
        for case in CASES:
            if options.baseline:
                baseline_speeds[case].append(measure_baseline_speed(options.baseline, case))
            smarts_speeds[case].append(measure_smarts_speed(case, repeat))
        for case in CASES:
            if has_mesa and case.mesa_target:
                mesa_speeds[case].append(measure_mesa_speed(case, repeat))

    for case in CASES:
        yield Row(f"{case.side}×{case.side}, {case.critters:,} critters, {case.steps:,} steps")
        yield Row("  SMARTS", format_spread(smarts_speeds[case]))
        if baseline_speeds[case]:
            ratio = format_speed_ratio(
                smarts_speeds[case], baseline_speeds[case], TARGET_RATIO_TO_C
            )
            yield Row("  plain C", format_spread(baseline_speeds[case]), ratio)
        if mesa_speeds[case]:
            ratio = format_speed_ratio(smarts_speeds[case], mesa_speeds[case], case.mesa_target)
            yield Row(f"  Mesa {version('mesa')}", format_spread(mesa_speeds[case]), ratio)
    yield last_row
