"""Building a command's model from its options, and running it with a progress bar."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

from tqdm import tqdm

from smarts.cli.outputs import OutputFiles
from smarts.cli.signals import defer_signals
from smarts.custom_learners.adapter_pool import describe_omitted_state
from smarts.custom_learners.errors import LearnerError
from smarts.custom_learners.loader import load_learner_classes
from smarts.custom_learners.watchdog import interrupt_stuck_calls
from smarts.errors import InputError, quote_value
from smarts.simulation.base import Simulation
from smarts.simulation.inactive_parameters import check_assignments
from smarts.simulation.scenario import Scenario
from smarts.storage.archive import is_archive
from smarts.storage.csv_export import Table, write_csv


def parse_assignments(assignments: Sequence[str]) -> dict[str, str]:
    """Split each NAME=VALUE, leaving the names and values unparsed."""
    pairs: dict[str, str] = {}
    for text in assignments:
        name, separator, value = text.partition("=")
        if not separator:
            raise InputError(
                f"Expected NAME=VALUE, as in learning_rate=0.1, not {quote_value(text)}."
            )
        if name in pairs:
            raise InputError(f"{name} is given twice.")
        pairs[name] = value
    return pairs


def apply_options(scenario: Scenario[Any], options: argparse.Namespace) -> Scenario[Any]:
    values = parse_assignments(options.set)
    # A learner may add a group, whose parameters can be set only afterwards.
    group_values = {
        name: values.pop(name) for name in list(values) if options.learners and "." in name
    }
    scenario = scenario.changed(values)
    for path in options.learners:
        scenario = scenario.bind_learners(load_learner_classes(path))
    return scenario.changed(group_values) if group_values else scenario


def start_scenario(
    scenario: Scenario[Any], options: argparse.Namespace, is_solving: bool = False
) -> Any:
    """Return a model at step 0, with `--set`, `--learner` and `--seed` applied."""
    scenario = apply_options(scenario, options)
    check_assignments(parse_assignments(options.set), [scenario], is_solving)
    return scenario.start(options.seed)


def configure_model[Model: Simulation[Any, Any]](
    model: Model, options: argparse.Namespace, is_solving: bool = False
) -> Model:
    """Apply `options` to `model`. A saved run continues, and any other restarts."""
    values = parse_assignments(options.set)
    if not (options.file and is_archive(options.file)):
        if values or options.learners or options.seed not in (None, model.seed):
            return cast(Model, start_scenario(model.scenario, options, is_solving))
    elif options.seed not in (None, model.seed):
        raise InputError(f"A saved {model.KIND} goes on with its own seed, so leave out --seed.")
    else:
        for path in options.learners:
            omitted = model.use_learner(
                *load_learner_classes(path), allow_partial_state=options.allow_partial_state
            )
            if omitted:
                print(f"smarts: reset {', '.join(omitted)}.", file=sys.stderr)
        if values:
            model.params = model.params.changed(values)
            check_assignments(values, [model.scenario], is_solving)
    return model


def create_progress_bar(total: int | None, unit: str) -> tqdm[Any]:
    """Return a bar that appears only after a delay, and (by disable=None) only on a terminal."""
    return tqdm(total=total, unit=unit, unit_scale=True, delay=0.5, leave=False, disable=None)


def run_and_write[Model: Simulation[Any, Any]](
    model: Model,
    options: argparse.Namespace,
    steps: int,
    advance: Callable[[int], object],
    **tables: Callable[[Model], Table],
) -> int:
    """Call `advance` with batch sizes up to `steps`, or until it returns True. Then write files.

    `tables` maps the name of a path option to the builder of its CSV. Return the exit status.
    """

    def save_model(path: str) -> None:
        if omitted_names := model.write_file(path):
            print(f"smarts: {describe_omitted_state(omitted_names)}", file=sys.stderr)

    csv_outputs = [
        (getattr(options, name), lambda path, build=build_table: write_csv(path, build(model)))
        for name, build_table in tables.items()
    ]
    outputs = OutputFiles(
        (options.save, save_model), *csv_outputs, source=options.file, in_place_path=options.save
    )
    model.step(0)  # compile before deferring signals, while there are no results to lose
    with defer_signals() as stop_request, interrupt_stuck_calls(lambda: stop_request):
        try:
            with create_progress_bar(steps, " steps") as bar:
                for batch_size in model.iter_batches(steps):
                    if stop_request or advance(batch_size) is True:
                        break
                    bar.update(batch_size)
        except LearnerError:
            print(f"smarts: stopped early, at step {model.steps:,}.", file=sys.stderr)
            if model.adapter_pool:
                model.adapter_pool.skips_failed_queries = True
            outputs.write_all()
            raise
        status = outputs.write_all()
    if stop_request:
        print(f"smarts: stopped early, at step {model.steps:,}.", file=sys.stderr)
    return stop_request.status or status
