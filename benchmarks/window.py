"""The real app, started as a user starts it. Without a display, Qt draws off screen."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.measure import BenchmarkError, Options, Row, compare_with_target, iterate_rounds


def run_probe(probe_name: str, **variables: str) -> dict[str, Any]:
    """Run the probe `probe_name` of window_probe in a new process with temporary settings."""
    with tempfile.TemporaryDirectory() as directory:
        environment = os.environ | {
            "XDG_CONFIG_HOME": directory,
            "SMARTS_DATA": directory,
            **variables,
        }
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(environment):
            environment["QT_QPA_PLATFORM"] = "offscreen"
        command = [sys.executable, "-m", "benchmarks.window_probe", probe_name, str(time.time())]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise BenchmarkError(f"The probe {probe_name!r} failed:\n{result.stderr}")
    return json.loads(result.stdout)


def measure_section(options: Options) -> Iterator[Row]:
    run_probe("start")  # fills the cache
    cold_starts = []
    warm_starts = []
    for _ in iterate_rounds(options):
        with tempfile.TemporaryDirectory() as empty_cache:
            cold_starts.append(run_probe("start", SMARTS_CACHE=empty_cache))
        warm_starts.append(run_probe("start"))
    yield compare_with_target(
        "First launch: window up", [result["up"] for result in cold_starts], " s", maximum=2
    )
    yield compare_with_target(
        "First launch: ready", [result["ready"] for result in cold_starts], " s", maximum=15
    )
    yield compare_with_target(
        "Later launches: window up", [result["up"] for result in warm_starts], " s", maximum=2
    )
    yield compare_with_target(
        "Later launches: ready", [result["ready"] for result in warm_starts], " s"
    )

    default = run_probe("default_world")
    yield compare_with_target(
        "Default world with an inspector: a frame", default["frame"], " ms", maximum=16
    )
    yield compare_with_target("  Pause, flat out", default["pause"], " ms", maximum=100)
    yield compare_with_target("  frames a second, flat out", default["fps"], minimum=30)
    yield compare_with_target(
        "  share of the headless speed, flat out", default["share"], "%", minimum=70
    )
    yield compare_with_target("  peak memory", default["memory"], " MB", maximum=400)

    large = run_probe("large_world")
    for label in ("whole", "zoomed in", "panning", "zooming"):
        yield compare_with_target(
            f"500×500, 10,000 critters, running: {label}", large[label], " frames/s", minimum=30
        )
    largest = run_probe("largest_world")
    yield compare_with_target(
        "2000×2000, 100,000 critters: opening its file", largest["open"], " s", maximum=3
    )
    yield compare_with_target(
        "  longest wait for the window, flat out", largest["stall"], " ms", maximum=100
    )
    yield compare_with_target("  Pause", largest["pause"], " ms", maximum=100)
    yield compare_with_target(
        "  peak memory, after rewinding", largest["memory"], " MB", maximum=1500
    )
    maze = run_probe("mazes")
    yield compare_with_target("200×200 maze, flat out", maze["fps"], " frames/s", minimum=30)
    yield compare_with_target("  share of the headless speed", maze["share"], "%")
    for view, rate in run_probe("largest_maze").items():
        yield compare_with_target(
            f"1,000×1,000 maze, flat out: {view}", rate, " frames/s", minimum=30
        )
    for world, rate in run_probe("heavy_worlds").items():
        yield compare_with_target(
            f"With a report card, flat out: {world}", rate, " frames/s", minimum=30
        )
    for operation, stalls in run_probe("appearance").items():
        yield compare_with_target(f"Longest wait: {operation}", stalls, " ms", maximum=100)
    yield compare_with_target(
        "An experiment on every core: longest wait",
        run_probe("experiment")["stall"],
        " ms",
        maximum=100,
    )
