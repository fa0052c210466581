"""The app, flat out for ten minutes with an inspector open."""

from collections.abc import Iterator

from benchmarks.measure import Options, Row
from benchmarks.window import run_probe


def measure_section(options: Options) -> Iterator[Row]:
    result = run_probe("ten_minutes")
    yield Row("Steps", f"{result['steps']:,}")
    yield Row(
        "MB in use, minute by minute",
        " ".join(f"{megabytes:.0f}" for megabytes in result["memory"]),
    )
