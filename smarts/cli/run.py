"""`smarts run`: a critter world with no display."""

import argparse
import json
from collections.abc import Iterable
from typing import Any

from smarts.cli.run_setup import configure_model, run_and_write, start_scenario
from smarts.errors import InputError
from smarts.tasks.critters.params import Params
from smarts.tasks.critters.reports import (
    build_curve_table,
    build_gene_table,
    build_generation_table,
    build_weight_table,
    find_last_change,
    get_rate_columns,
    summarize_world,
)
from smarts.tasks.critters.scenario import WorldScenario
from smarts.tasks.critters.world import World


def main(options: argparse.Namespace) -> int:
    if options.file:
        world = configure_model(World.load(options.file), options)
    else:
        world = start_scenario(WorldScenario(params=Params()), options)
    tables = {
        "csv": build_curve_table,
        "weights": build_weight_table,
        "generations": build_generation_table,
        "genes": build_gene_table,
    }
    if (options.generations or options.genes) and not world.params.evolves:
        raise InputError("No group evolves. Add --set generation_length=100.")
    status = run_and_write(world, options, options.steps, world.step, **tables)
    report = summarize_world(world)
    print(
        json.dumps(report, indent=2) if options.json else _format_report(world, report),
        file=options.stdout,
    )
    return status


def _format_report(world: World, report: dict[str, Any]) -> str:
    params = world.params
    lines = [f"{params.width} × {params.height} world, seed {world.seed}, {world.steps:,} steps"]
    if changed_params := Params().describe_change(params):
        lines.append(f"Not the default: {changed_params}")
    if change := find_last_change(world):
        lines.append(f"Last change, at step {change.step:,}: {change.description}")
    if world.alive:
        lines.append(
            f"{world.alive:,} of {report['critters']:,} critters alive, "
            f"survivors' mean strength {report['strength']:,.0f}"
        )
    elif not world.is_over:
        lines.append("No critter is alive, until the next generation.")
    else:
        lines.append(f"Stopped at step {world.steps:,}: no critter is alive.")
    if report["diverged"]:
        lines.append(f"{report['diverged']:,} diverged, and stopped learning.")
    if report["diagnosis"]:
        lines.append(report["diagnosis"])
    for group in report["groups"] if world.steps else ():
        title = f"{group['name']}: {group['alive']:,} alive" if len(report["groups"]) > 1 else ""
        lines += ["", *filter(None, [title]), *_format_rate_table(group, get_rate_columns(world))]
        if group.get("generations"):
            lines.append(
                f"Generation {group['generations']:,}: best fitness {group['best_fitness']:,.4g}, "
                f"mean {group['mean_fitness']:,.4g}, diversity {group['diversity']:,.3g}"
            )
    return "\n".join(lines)


def _format_rate_table(group: dict[str, Any], columns: Iterable[str]) -> list[str]:
    intervals = group["early"], group["late"]
    headings = [
        f"steps {interval['after_step'] + 1:,}-{interval['to_step']:,}" for interval in intervals
    ]
    rows = [["per critter-step", *headings, "total"]]
    for name in columns:
        rates = [
            "-" if interval[name] is None else f"{interval[name]:,.3f}" for interval in intervals
        ]
        rows.append([name.replace("_", " "), *rates, f"{group['totals'][name]:,.0f}"])
    widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
    return [
        row[0].ljust(16) + "".join(map(str.rjust, row[1:], widths[1:], strict=True)) for row in rows
    ]
