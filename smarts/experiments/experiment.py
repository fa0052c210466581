"""The definition of an experiment, which is fully validated before any run starts."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from smarts._jit import generate_seed
from smarts.errors import InputError, make_unknown_name_error
from smarts.experiments.bins import MAX_BINS, compute_edges
from smarts.experiments.metrics import get_metric_sets
from smarts.experiments.value_ranges import parse_values
from smarts.params.fields import Count, Field
from smarts.params.learner_class_field import LearnerClass, MissingLearner
from smarts.params.limits import MAX_STEPS, SEED
from smarts.params.settings import normalize_name
from smarts.simulation.inactive_parameters import check_active
from smarts.simulation.metrics import MAX_EPISODE_STEPS
from smarts.simulation.registry import SPECS
from smarts.simulation.scenario import Scenario

MAX_VARIED_PARAMETERS = 4
MAX_SETTINGS = 2500
MAX_RESULT_ROWS = 100_000  # a row is one group in one run
MAX_EXPERIMENT_TURNS = 10**12  # about a day on one core
MAX_CURVE_POINTS = MAX_RESULT_ROWS * MAX_BINS["step"]  # in all the runs' curves of one metric
REPEATS = Count("Repeats", "Runs of each setting, each with its own seed.", 1, MAX_RESULT_ROWS)
STEPS = Count("Steps", "The length of each run.", 1, MAX_STEPS)
EPISODES = Count(
    "Episodes",
    f"The length of each run. An episode may take up to {MAX_EPISODE_STEPS:,} steps.",
    1,
    10**9,
)
LENGTHS = {"step": STEPS, "episode": EPISODES}


def list_variables(scenario: Scenario[Any]) -> dict[str, Field]:
    """Return the parameters that can be varied, by name."""
    return scenario.variable_fields


def resolve_variable(scenario: Scenario[Any], raw_name: str) -> tuple[str, Field]:
    """Return the name and field of the variable that a user means by `raw_name`."""
    normalized_name = scenario.normalize_variable_name(raw_name)
    fields = list_variables(scenario)
    for name, field in fields.items():
        if normalize_name(name) == normalized_name:
            return name, field
    raise make_unknown_name_error("parameter", raw_name, fields)


def is_optional(scenario: Scenario[Any], name: str) -> bool:
    """Return True if None is a valid value of parameter `name`."""
    return name.endswith(".learner") or getattr(type(scenario.params), name, 0) is None


class Experiment:
    """Every combination of the varied values is a setting, and each is run `repeats` times.

    Run indices cycle through the settings, so that results fill in evenly and more repeats leave
    the earlier runs unchanged. A run lasts `length` of its `unit`, which is "step" or "episode".
    """

    def __init__(
        self,
        scenario: Scenario[Any],
        vary: Mapping[str, object],
        repeats: object = 10,
        steps: object = None,
        seed: object = None,
        episodes: object = None,
        learners: Sequence[LearnerClass] = (),
        allow_inactive: bool = False,
    ) -> None:
        """Validate the definition. `learners` supplies the classes that are known only by name.

        A varied parameter must have an effect in some setting, or else sampling noise would be
        read as its effect. `allow_inactive` skips that check, so that saved results always open.
        """
        scenario, vary = scenario.expand_variables(vary)
        if steps is not None and episodes is not None:
            raise InputError("Give the length of a run in steps or in episodes, not both.")
        self.unit = "step" if episodes is None else "episode"
        metric_sets = get_metric_sets(scenario)
        if self.unit not in metric_sets:
            reason = SPECS[scenario.KIND].no_episodes_message
            raise InputError(f"{reason} Give the length of a run in steps.")
        self.scenario = scenario
        self.metric_set = metric_sets[self.unit]
        self.groups = list(scenario.group_settings)
        self.repeats: int = REPEATS.validate_value(repeats)
        length = steps if episodes is None else episodes
        if length is None:
            length = self.metric_set.default_length
        self.length: int = LENGTHS[self.unit].validate_value(length)
        self.seed: int = generate_seed() if seed is None else SEED.validate_value(seed)
        self.fields, self.vary = self._parse_variables(vary)
        self.edges = compute_edges(self.length, self.unit, scenario.size.first_interval)
        self._check_size()
        self.settings = [
            dict(zip(self.vary, values, strict=True))
            for values in itertools.product(*self.vary.values())
        ]
        self.scenarios: list[Scenario[Any]] = []
        self.bind_learners(learners)
        if not allow_inactive:
            check_active(self.vary, self.scenarios)
        self._check_turn_count()
        self.headline_metrics = self.metric_set.select_headlines(self.scenarios)
        self._first_seed = int(np.random.SeedSequence(self.seed).generate_state(1)[0])

    def bind_learners(self, learners: Sequence[LearnerClass]) -> None:
        """Replace each class that is known only by name by the one of `learners` with that name."""
        class_by_name = {
            learner.__name__: learner for learner in (*self.learner_classes, *learners)
        }

        def bind_scenario(scenario: Scenario[Any]) -> Scenario[Any]:
            replacements = {
                learner: class_by_name[learner.__name__]
                for learner in scenario.params.learner_classes
                if issubclass(learner, MissingLearner) and learner.__name__ in class_by_name
            }
            if not replacements:
                return scenario
            return replace(scenario, params=scenario.params.replace_learner_classes(replacements))

        self.scenario = bind_scenario(self.scenario)
        self.scenarios = [
            bind_scenario(self._build_scenario(index)) for index in range(len(self.settings))
        ]

    @property
    def learner_classes(self) -> list[LearnerClass]:
        """The Python learners that its runs use."""
        return list(
            dict.fromkeys(
                learner
                for scenario in self.scenarios
                for learner in scenario.params.learner_classes
            )
        )

    def __len__(self) -> int:
        return self.repeats * len(self.settings)

    @property
    def steps(self) -> int | None:
        return self.length if self.unit == "step" else None

    @property
    def episodes(self) -> int | None:
        return self.length if self.unit == "episode" else None

    @property
    def sizes(self) -> dict[str, int]:
        """The keyword arguments that reproduce its repeats, length and seed."""
        return {"repeats": self.repeats, f"{self.unit}s": self.length, "seed": self.seed}

    def _parse_variables(
        self, vary: Mapping[str, object]
    ) -> tuple[dict[str, Field], dict[str, tuple[Any, ...]]]:
        if len(vary) > MAX_VARIED_PARAMETERS:
            raise InputError(f"At most {MAX_VARIED_PARAMETERS} parameters can be varied at once.")
        fields = {}
        values = {}
        for raw_name, raw_values in vary.items():
            name, field = resolve_variable(self.scenario, raw_name)
            if name in fields:
                raise InputError(f"{name} is varied twice.")
            fields[name] = field
            values[name] = parse_values(field, raw_values, is_optional(self.scenario, name))
        return fields, values

    def _check_size(self) -> None:
        setting_count = math.prod(map(len, self.vary.values()))
        if setting_count > MAX_SETTINGS:
            raise InputError(
                f"That is {setting_count:,} settings, and the limit is {MAX_SETTINGS:,}."
            )
        max_row_count = min(MAX_RESULT_ROWS, MAX_CURVE_POINTS // (len(self.edges) - 1))
        max_run_count = max_row_count // len(self.groups)
        run_count = setting_count * self.repeats
        if run_count > max_run_count:
            raise InputError(f"That is {run_count:,} runs, and the limit is {max_run_count:,}.")

    def _check_turn_count(self) -> None:
        turns_per_step = sum(scenario.size.turns_per_step for scenario in self.scenarios)
        turn_count = self.repeats * self.length * turns_per_step
        if turn_count > MAX_EXPERIMENT_TURNS:
            qualifier = "at least " if self.episodes else ""
            raise InputError(
                f"That is {qualifier}{turn_count:.1e} decisions in all, and the limit is "
                f"{MAX_EXPERIMENT_TURNS:.0e}. Use fewer {self.unit}s, repeats or values."
            )

    def _build_scenario(self, setting: int) -> Scenario[Any]:
        try:
            scenario = self.scenario.changed(self.settings[setting])
            self.metric_set.check_scenario(scenario)
        except InputError as error:
            prefix = f"With {self.format_setting(setting)}: " if self.vary else ""
            raise InputError(f"{prefix}{error}") from error
        return scenario

    def get_setting_index(self, run: int) -> int:
        return run % len(self.settings)

    def get_run_seed(self, run: int) -> int:
        """Return a seed unique to `run`, and short enough for a spreadsheet to keep every digit."""
        return (self._first_seed + run * 506_952_113) % 2**31

    def start(self, run: int) -> Any:
        """Return the model of the run with index `run`, at step 0."""
        run = range(len(self))[run]
        return self.scenarios[self.get_setting_index(run)].start(self.get_run_seed(run))

    def format_short_title(self, name: str) -> str:
        field = self.fields[name]
        group_name = name.rpartition(".")[0] if len(self.groups) > 1 else ""
        return f"{group_name} {field.symbol or field.label.lower()}".strip()

    def format_full_title(self, name: str) -> str:
        return f"{name.rpartition('.')[0]} {self.fields[name].title}".strip()

    def format_setting(self, setting: int, names: Sequence[str] | None = None) -> str:
        """Format the values of the parameters in `names`, by default all that are varied."""
        values = self.settings[setting]
        parts = (
            f"{self.format_short_title(name)} = {self.fields[name].describe_value(values[name])}"
            for name in (self.vary if names is None else names)
        )
        return ", ".join(parts) or "the given parameters"
