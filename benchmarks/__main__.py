"""Measure SMARTS, and print a table for each section."""

import argparse
import os
import platform
import sys
from importlib import import_module

from benchmarks.measure import BenchmarkError, Options, Row

# Each is a module of this package, with a one-line docstring and `measure_section(options)`.
SECTIONS = [
    "engine",
    "learners",
    "custom_learners",
    "evolution",
    "operations",
    "commands",
    "maze",
    "gridworlds",
    "tasks",
    "sweep",
    "environments",
    "window",
]
SLOW_SECTIONS = ["soak"]  # run only when named


def print_table(rows: list[Row]) -> None:
    label_width, figure_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for row in rows:
        print(
            f"  {row.label:{label_width}}   {row.figure:{figure_width}}   {row.comparison}".rstrip()
        )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"{', '.join(SECTIONS)} (default: all of these), or {', '.join(SLOW_SECTIONS)}",
    )
    parser.add_argument(
        "--repeats", type=int, default=5, metavar="N", help="timings of each figure (default: 5)"
    )
    parser.add_argument(
        "--baseline",
        metavar="PROGRAM",
        help="a program to compare with, in place of critters.c. It is given SIDE CRITTERS STEPS "
        "WORLDS, and prints critter-steps per second",
    )
    arguments = parser.parse_args()
    unknown_names = [name for name in arguments.sections if name not in SECTIONS + SLOW_SECTIONS]
    if unknown_names:
        parser.error(
            f"no section is called {unknown_names[0]!r}; choose from {', '.join(SECTIONS)}"
        )
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    options = Options(arguments.repeats, arguments.baseline)

    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # not every console can print ×
    print(
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores. Each figure is a median of {options.repeats} (lowest–highest)."
    )
    try:
        for name in arguments.sections or SECTIONS:
            section = import_module(f"benchmarks.{name}")
            print(f"\n{name}: {section.__doc__}")
            print_table(list(section.measure_section(options)))
    except BenchmarkError as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
