"""Scenarios: how a run starts, as TOML that an instructor can type."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from smarts.custom_learners.loader import match_replacement_classes
from smarts.errors import InputError
from smarts.params.fields import Field
from smarts.params.learner_class_field import LearnerClass
from smarts.params.limits import SEED
from smarts.params.settings import Settings
from smarts.simulation.registry import SPECS
from smarts.storage.files import PathLike, translate_file_errors
from smarts.storage.toml_io import normalize_keys, pop_text, write_toml


class ScenarioSize(NamedTuple):
    description: str
    agent_count: int
    cell_count: int
    turns_per_step: int
    first_interval: int  # steps between the samples of its curves, at the start of a run


@dataclass(frozen=True, kw_only=True)
class Scenario[Parameters: Settings](ABC):
    KIND: ClassVar[str]
    KEYS: ClassVar[tuple[str, ...]]  # that a file may have
    PLOTS: ClassVar[Mapping[str, str]]  # from the ids that lessons use to the titles on screen

    params: Parameters
    seed: int | None = None
    note: str = ""

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> Self:
        """Parse `document`, whose parameters may be at the top level or under [params]."""
        values = {key: value for key, value in document.items() if key != "lesson"}
        params_table = values.pop("params", {})
        if not isinstance(params_table, dict):
            raise InputError("params must be a table, headed [params].")
        params_table = normalize_keys(params_table)
        if duplicate_keys := values.keys() & params_table.keys():
            raise InputError(f"{min(duplicate_keys)} is given twice.")
        values |= params_table
        seed = SEED.validate_value(values.pop("seed")) if "seed" in values else None
        note = pop_text(values, "note").strip()
        scenario = cls._parse_values(values, seed)
        return replace(scenario, seed=seed, note=note or scenario.note)

    @classmethod
    def from_saved(cls, document: Mapping[str, Any]) -> Self:
        """Invert `as_dict`, even for a scenario that `from_dict` would reject."""
        return cls.from_dict(document)

    def as_dict(self) -> dict[str, Any]:
        """Serialize every parameter, so that the file shows what can be changed."""
        values = {"note": self.note or None, "seed": self.seed, **self._serialize_values()}
        return {key: value for key, value in values.items() if value is not None}

    def save(self, path: PathLike) -> None:
        with translate_file_errors(path, "write"):
            values = self.as_dict()
            self.from_dict(values)  # raise, rather than write a file that cannot be opened
        write_toml(path, values)

    def start(self, seed: int | None = None) -> Any:
        """Return a model at step 0. `seed` overrides the scenario's."""
        scenario = self if seed is None else replace(self, seed=seed)
        return SPECS[self.KIND].model_class.from_scenario(scenario)

    def changed(self, values: Mapping[str, object]) -> Self:
        return replace(self, params=self.params.changed(values))

    def bind_learners(self, learners: Sequence[LearnerClass], keep_built_in: bool = False) -> Self:
        """Replace its learner classes by the `learners` of the same names, or else add the last.

        `keep_built_in` retains the built-in agent too, if the scenario can hold both.
        """
        if replacements := match_replacement_classes(self.params.learner_classes, learners):
            return replace(self, params=self.params.replace_learner_classes(replacements))
        return self._add_learner(learners[-1], keep_built_in)

    def _add_learner(self, learner: LearnerClass, keep_built_in: bool) -> Self:
        return self.changed({"learner": learner})

    @property
    def summary(self) -> str:
        changes = type(self.params)().describe_change(self.params)
        return f"{self.size.description}, with {changes or 'the default parameters'}."

    @property
    def map_contents(self) -> frozenset[str]:
        """What is on the map, beyond what `params` says. Conditions of parameters read it."""
        return frozenset()

    @property
    def plot_titles(self) -> Mapping[str, str]:
        """Those of `PLOTS` that this scenario has."""
        return self.PLOTS

    @property
    def group_settings(self) -> dict[str, Any]:
        """The settings of each group of agents, by group name."""
        return {"Agent": self.params}

    @property
    def variable_fields(self) -> dict[str, Field]:
        """The parameters that an experiment can vary, by the names that `changed` accepts."""
        locked_reasons = self.params.get_locked_reasons()
        fields = self.params.get_fields()
        return {name: field for name, field in fields.items() if name not in locked_reasons}

    def normalize_variable_name(self, raw_name: str) -> str:
        """Resolve symbols and aliases. Raise InputError for a locked parameter."""
        name = self.params.resolve_field_name(raw_name)
        if reason := self.params.get_locked_reasons().get(name):
            raise InputError(reason)
        return name

    def expand_variables(self, vary: Mapping[str, object]) -> tuple[Self, Mapping[str, object]]:
        """Return the scenario and `vary`, with any shorthand in the names of `vary` expanded."""
        return self, vary

    @classmethod
    @abstractmethod
    def _parse_values(cls, values: dict[str, Any], seed: int | None) -> Self:
        """Build a scenario from a file's `values`, which lack the seed and the note."""

    @abstractmethod
    def _serialize_values(self) -> dict[str, Any]:
        """Invert `_parse_values`."""

    @property
    @abstractmethod
    def size(self) -> ScenarioSize: ...
