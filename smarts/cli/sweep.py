"""`smarts sweep`: many runs of each setting, with a summary and a tidy table."""

import argparse
import sys
from collections.abc import Mapping
from typing import cast

from tqdm import tqdm

from smarts.cli.arguments import get_import_options
from smarts.cli.outputs import OutputFiles
from smarts.cli.run_setup import apply_options, create_progress_bar, parse_assignments
from smarts.cli.signals import INTERRUPTED_STATUS, STOPPED_MESSAGE, defer_signals
from smarts.custom_learners.loader import check_supplied, load_learner_classes
from smarts.errors import InputError, format_count
from smarts.experiments.checkpoints import Checkpointer, can_resume
from smarts.experiments.experiment import Experiment
from smarts.experiments.results import Results
from smarts.experiments.scheduler import WORKERS
from smarts.experiments.statistics import format_estimate
from smarts.experiments.sweep import complete_runs, open_base, resolve_scenario
from smarts.params.learner_class_field import LearnerClass
from smarts.simulation.inactive_parameters import check_assignments
from smarts.simulation.loader import reject_import_options
from smarts.storage.files import is_device

MAX_SUMMARY_LINES = 60


def main(options: argparse.Namespace) -> int:
    base = _open_base(options)
    experiment = _build_experiment(base, options)
    is_resuming = isinstance(base, Results) and can_resume(base, experiment)
    results = cast(Results, base) if is_resuming else Results(experiment)
    workers = None if options.workers is None else WORKERS.validate_value(options.workers)
    outputs = OutputFiles(
        (options.save, results.save),
        (options.out, results.to_csv),
        (options.curves, results.curves_to_csv),
        source=options.file,
        in_place_path=options.save if is_resuming else None,
    )
    if is_resuming:
        progress = f"{results.done.sum():,} of {format_count(len(experiment), 'run')}"
        print(f"smarts: resuming, with {progress} finished.", file=sys.stderr)
    has_checkpoints = options.save and not is_device(options.save)
    checkpointer = Checkpointer(results, options.save, _print_warning) if has_checkpoints else None
    results.experiment.start(0).step()  # compile before deferring signals
    run_error = None
    with defer_signals() as stop_request:
        with create_progress_bar(len(results.done), " runs") as bar:
            bar.unit_scale = False
            bar.smoothing = 0  # runs finish in bursts, so use the overall mean rate
            bar.initial = int(results.done.sum())  # resumed runs do not count towards the rate

            def report_progress(_: Results) -> bool:
                bar.update(int(results.done.sum()) - bar.n)
                if checkpointer:
                    checkpointer.save_if_due()
                return not stop_request

            try:
                complete_runs(results, workers, should_continue=report_progress)
            except InputError as error:
                run_error = error
        if not results.done.any():  # write nothing, so that existing files are kept
            if run_error:
                raise run_error
            print(STOPPED_MESSAGE, file=sys.stderr)
            return stop_request.status or INTERRUPTED_STATUS
        status = outputs.write_all()
    print(_format_summary(results), file=options.stdout)
    if results.is_complete:
        return status
    finished_runs = format_count(int(results.done.sum()), "finished run")
    print(f"smarts: stopped, keeping {finished_runs}.", file=sys.stderr)
    if run_error:
        raise run_error
    return stop_request.status or INTERRUPTED_STATUS


def _print_warning(message: str) -> None:
    tqdm.write(f"smarts: {message}", file=sys.stderr)


def _open_base(options: argparse.Namespace) -> object:
    if options.file:
        return open_base(options.file, options.seed, **get_import_options(options))
    reject_import_options(**get_import_options(options))
    return None


def _build_experiment(base: object, options: argparse.Namespace) -> Experiment:
    vary: Mapping[str, object] = parse_assignments(options.vary)
    sizes = {name: getattr(options, name) for name in ("repeats", "steps", "episodes", "seed")}
    size_arguments = {name: value for name, value in sizes.items() if value is not None}
    if isinstance(base, Results):  # repeat it, with the options as overrides
        saved_experiment = base.experiment
        if size_arguments.keys() & {"steps", "episodes"}:
            size_arguments.setdefault(f"{saved_experiment.unit}s", None)
        size_arguments = saved_experiment.sizes | size_arguments
        vary = vary or saved_experiment.vary
    learners: list[LearnerClass] = []
    if isinstance(base, Results) and base.experiment.learner_classes:
        learners = [learner for path in options.learners for learner in load_learner_classes(path)]
        base.experiment.bind_learners(learners)
        options.learners = []
    scenario = apply_options(resolve_scenario(base), options)
    experiment = Experiment(scenario, vary, **size_arguments, learners=learners)
    check_supplied(experiment.learner_classes)
    for name in parse_assignments(options.set):
        if scenario.params.resolve_name(name) in experiment.vary:
            raise InputError(f"{name} is both set and varied.")
    check_assignments(parse_assignments(options.set), experiment.scenarios)
    return experiment


def _format_summary(results: Results) -> str:
    experiment = results.experiment
    metrics = experiment.headline_metrics
    estimates = [results.outcome(metric) for metric in metrics]
    rows = [["setting", "runs", *(results.metrics[metric].title.lower() for metric in metrics)]]
    for setting in range(len(experiment.settings)):
        for group_index, group_name in enumerate(experiment.groups):
            if run_count := estimates[0].runs[setting, group_index]:
                label = experiment.format_setting(setting)
                if len(experiment.groups) > 1:
                    label += f" ({group_name})"
                cells = [
                    format_estimate(*(values[setting, group_index] for values in estimate))
                    for estimate in estimates
                ]
                rows.append([label, f"{run_count:,}", *cells])
    widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
    lines = ["".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
    if len(lines) > MAX_SUMMARY_LINES:
        lines[MAX_SUMMARY_LINES:] = [
            f"… and {len(lines) - MAX_SUMMARY_LINES:,} more. --out writes every run."
        ]
    length = format_count(experiment.length, experiment.unit)
    heading = f"{format_count(int(results.done.sum()), 'run')} of {length}, seed {experiment.seed}"
    notes = [f"{results.describe_metric(metric)}." for metric in metrics]
    notes += ["± is a 95% confidence interval over runs.", *filter(None, [results.diagnosis()])]
    return "\n".join([heading, "", *lines, "", *notes])
