"""The experiments that the simulation types offer ready to run, such as the books' figures."""

from collections.abc import Callable
from functools import partial

from smarts.experiments.experiment import Experiment
from smarts.simulation.registry import SPECS
from smarts.simulation.spec import ExperimentPreset


def _create_experiment(preset: ExperimentPreset) -> Experiment:
    return Experiment(
        preset.create_scenario(),
        preset.vary,
        repeats=preset.repeats,
        steps=preset.steps,
        seed=preset.seed,
        episodes=preset.episodes,
    )


PRESET_EXPERIMENTS: dict[str, Callable[[], Experiment]] = {
    title: partial(_create_experiment, preset)
    for spec in SPECS.values()
    for title, preset in spec.presets.items()
}
