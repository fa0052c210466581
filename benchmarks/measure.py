"""The options, timers and formatting that the benchmark sections share."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median
from time import perf_counter
from typing import NamedTuple

from tqdm import tqdm


class BenchmarkError(Exception):
    """A measurement failed, for a reason that the user can fix."""


class Options(NamedTuple):
    repeats: int
    baseline: str | None


class Row(NamedTuple):
    label: str
    figure: str = ""
    comparison: str = ""


def iterate_rounds(options: Options) -> Iterable[int]:
    """Return the round indices. Time each variant once a round, so that load affects all alike."""
    return tqdm(range(options.repeats), unit="round", leave=False, disable=None)


def time_calls(
    options: Options, job: Callable[[], object], unit_seconds: float = 1e-3
) -> list[float]:
    """Return the wall-clock duration of `job` in each round, in units of `unit_seconds`."""
    durations = []
    for _ in iterate_rounds(options):
        start_time = perf_counter()
        job()
        durations.append((perf_counter() - start_time) / unit_seconds)
    return durations


def format_figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def format_spread(samples: Sequence[float], unit: str = "") -> str:
    """Format the median and the range of `samples`, as in `12.3 ms (11.9–14.0)`."""
    sample_range = f"{format_figure(min(samples))}–{format_figure(max(samples))}"
    return f"{format_figure(median(samples))}{unit} ({sample_range})"


def format_speed_ratio(
    speeds: Sequence[float], baseline_speeds: Sequence[float], target: float | None
) -> str:
    """Format the ratio of `speeds` to `baseline_speeds`, paired by round."""
    ratios = [speed / baseline for speed, baseline in zip(speeds, baseline_speeds, strict=True)]
    text = f"SMARTS is {format_spread(ratios, '×')}"
    if target is None:
        return text
    return f"{text}; target {target:g}×: {'met' if median(ratios) >= target else 'MISSED'}"


def compare_with_target(
    label: str, samples: Sequence[float], unit: str = "", minimum: float = 0, maximum: float = 0
) -> Row:
    """Return a row that says whether the median of `samples` meets `minimum` or `maximum`."""
    if not samples:
        return Row(label, "not measured")
    if not (minimum or maximum):
        return Row(label, format_spread(samples, unit))
    is_met = median(samples) >= minimum if minimum else median(samples) <= maximum
    target = f"at least {minimum:,}" if minimum else f"at most {maximum:,}"
    return Row(
        label, format_spread(samples, unit), f"{target}{unit}: {'met' if is_met else 'MISSED'}"
    )
