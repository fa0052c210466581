"""An experiment in one call."""

import os
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import closing, suppress
from typing import Any

from smarts.errors import InputError
from smarts.experiments.experiment import Experiment
from smarts.experiments.results import Results
from smarts.experiments.scheduler import RunScheduler
from smarts.simulation.loader import open_file_or_built_in
from smarts.simulation.registry import SPECS, get_default_spec
from smarts.simulation.scenario import Scenario
from smarts.storage.files import PathLike


def open_base(source: PathLike, seed: int | None = None, **import_options: object) -> object:
    """Open an experiment's base. `seed` generates the built-in labyrinth, and defaults to 0."""
    return open_file_or_built_in(source, seed or 0, **import_options)


def resolve_scenario(base: object, seed: int | None = None) -> Scenario[Any]:
    """Return the scenario of `base`, which is as for `sweep`. None gives the default scenario."""
    if isinstance(base, str | os.PathLike):
        base = open_base(base, seed)
    elif base is None:
        base = get_default_spec().params_class()
    scenario = getattr(base.experiment if isinstance(base, Results) else base, "scenario", None)
    if isinstance(scenario, Scenario):
        return scenario
    for spec in SPECS.values():
        converted: Scenario[Any] | None = spec.convert_params(base)
        if converted:
            return converted
    models = ", ".join(f"a {spec.model_class.__name__}" for spec in SPECS.values())
    kinds = " or ".join(f"{kind}'s" for kind, spec in SPECS.items() if spec.built_in_names)
    raise InputError(
        f"An experiment starts from Params, {models}, a file with one, or a built-in {kinds} name."
    )


def sweep(
    vary: Mapping[str, object] | None = None,
    base: object = None,
    *,
    repeats: int = 10,
    steps: int | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Results:
    """Run every combination of the values in `vary`, from the beginning of `base`.

    A run lasts `steps` steps or, where supported, `episodes` episodes. The results do not depend
    on `workers` or `executor`. Ctrl+C returns the runs that have finished, with a warning.
    """
    experiment = Experiment(
        resolve_scenario(base, seed), vary or {}, repeats, steps, seed, episodes
    )
    results = complete_runs(Results(experiment), workers, executor)
    if not results.is_complete:
        warnings.warn(f"The sweep was interrupted: {results}", stacklevel=2)
    return results


def complete_runs(
    results: Results,
    workers: object = None,
    executor: Executor | None = None,
    should_continue: Callable[[Results], bool] = lambda _: True,
) -> Results:
    """Execute the missing runs, unless `should_continue` returns False or Ctrl+C is pressed.

    An episode that does not end raises InputError. The finished runs are still in `results`.
    """
    with (
        closing(RunScheduler(results, workers, executor)) as scheduler,
        suppress(KeyboardInterrupt),
    ):
        while should_continue(results) and not scheduler.is_finished:
            scheduler.collect_results(0.2)
    if scheduler.error_message:
        raise InputError(scheduler.error_message)
    return results
