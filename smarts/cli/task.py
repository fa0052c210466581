"""`smarts task`: run an agent in one of the textbook's tasks, and print its metrics."""

import argparse
import json
from typing import Any

from smarts.cli.run_setup import configure_model, run_and_write
from smarts.errors import InputError, format_count
from smarts.experiments.run_metrics import compute_metrics, format_metric
from smarts.simulation.loader import is_built_in
from smarts.tasks.registry import DEFAULT_TASK
from smarts.tasks.runner.reports import build_curve_table
from smarts.tasks.runner.scenario import NO_LEARNER_MESSAGE
from smarts.tasks.runner.task import Task


def main(options: argparse.Namespace) -> int:
    if options.learners:
        raise InputError(NO_LEARNER_MESSAGE)
    source = options.file or DEFAULT_TASK
    task = Task(source, seed=options.seed) if is_built_in(source) else Task.load(source)
    task = configure_model(task, options)
    step_count = task.definition.default_step_count if options.steps is None else options.steps
    status = run_and_write(task, options, step_count, task.step, csv=build_curve_table)
    metrics = compute_metrics(task, task.steps) if task.steps else {}
    if options.json:
        summary: dict[str, Any] = {"task": task.name, "seed": task.seed, "steps": task.steps}
        summary |= {name: values.overall for name, values in metrics.items()}
        summary |= {"q": task.q.tolist(), "params": task.params.as_dict()}
        print(json.dumps(summary), file=options.stdout)
        return status
    lines = [f"{task.definition.title}, seed {task.seed}, {format_count(task.steps, 'step')}"]
    if changes := task.definition.params_class().describe_change(task.params):
        lines.append(f"Not the default: {changes}")
    name_width = max(map(len, metrics), default=0)
    for name, values in metrics.items():
        value = format_metric(values.overall)
        lines.append(f"  {name:<{name_width}} {value:>12}   {values.description}")
    print(*lines, sep="\n", file=options.stdout)
    return status
