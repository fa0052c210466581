"""How a world starts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from smarts.errors import InputError, format_count
from smarts.params.fields import Field
from smarts.params.learner_class_field import LearnerClass
from smarts.params.settings import normalize_name
from smarts.simulation.scenario import Scenario, ScenarioSize
from smarts.storage.toml_io import MAX_TEXT_BYTES, normalize_keys, pop_text
from smarts.tasks.critters.cell_types import TEXTURE_BY_COUNT_PARAMETER
from smarts.tasks.critters.layout import Layout
from smarts.tasks.critters.metrics import FIRST_INTERVAL
from smarts.tasks.critters.params import (
    IMPLICIT_SENSE_FIELDS,
    MAX_GROUPS,
    WORLD_SHAPE_FIELDS,
    Group,
    Params,
)

DISPLAY_FIELDS = ("name", "colour", "marker")  # of a group; they do not affect a run


@dataclass(frozen=True, kw_only=True)
class WorldScenario(Scenario[Params]):
    KIND = "world"
    PLOTS: ClassVar = {
        "reinforcement": "Reinforcement per step",
        "behaviour": "Meals, bumps, rests per step",
        "survival": "Strength and number alive",
        "meals": "Meals per step",
        "bumps": "Bumps per step",
        "rests": "Rests per step",
        "strength": "Survivors' strength",
        "alive": "Number alive",
        "fitness": "Fitness by generation",
        "diversity": "Diversity of genes",
        "followed": "Followed weight or Q-value",
    }
    KEYS = ("seed", "note", "map", "headings", "groups", *Params.get_fields())

    layout: Layout | None = None

    @classmethod
    def _parse_values(cls, values: dict[str, Any], seed: int | None) -> Self:
        layout = None
        groups = values.pop("groups", [])
        if "map" in values:
            text = pop_text(values, "map", MAX_TEXT_BYTES)
            layout = Layout.parse(text, values.pop("headings", ()))
        elif "headings" in values:
            raise InputError("headings go with a map, and there is none.")
        _check_groups(groups)
        values = Params.resolve_field_names(values, cls.KEYS, "key")
        if layout is None:
            return cls(params=Params.from_dict(values | {"groups": groups}))

        stated_values = {name: values.pop(name) for name in WORLD_SHAPE_FIELDS if name in values}
        empty_groups = [normalize_keys(group) | {"count": 0} for group in groups]
        params = layout.fit_params(Params.from_dict(values | {"groups": empty_groups}))
        _check_matches_map(params, stated_values)
        for group, table in zip(params.groups, map(normalize_keys, groups), strict=True):
            _check_matches_map(group, {"count": table.get("count", group.count)})
        return cls(params=params, layout=layout)

    def _serialize_values(self) -> dict[str, Any]:
        values = self.params.as_dict()
        if groups := values.pop("groups", None):
            del values["critters"]
        if self.layout:
            values = {
                name: value for name, value in values.items() if name not in WORLD_SHAPE_FIELDS
            }
            values |= {"map": str(self.layout), "headings": list(self.layout.headings) or None}
            groups = groups and [
                {key: value for key, value in group.items() if key != "count"} for group in groups
            ]
        return values | {"groups": groups}

    def changed(self, values: Mapping[str, object]) -> Self:
        scenario = super().changed(values)
        params = scenario.params
        if (
            self.layout
            and self.params.list_restart_changes(params)
            and not self.layout.is_compatible_with(params)
        ):
            raise InputError("The drawn map decides the size and the counts.")
        return scenario

    def _add_learner(self, learner: LearnerClass, keep_built_in: bool) -> Self:
        """Add a group for `learner`, or convert the last group if none can or should be added."""
        params = self.params
        groups = list(params.groups or [Group(count=params.critters)])
        count = min(groups[0].count, Params.critters) or 1
        free_cell_count = params.width * params.height - params.critters
        free_cell_count -= sum(getattr(params, name) for name in TEXTURE_BY_COUNT_PARAMETER)
        can_add = not self.layout and len(groups) < MAX_GROUPS and count <= free_cell_count
        is_new_group = can_add and (keep_built_in or params.groups)
        template = Group(count=count) if is_new_group else groups.pop()
        used_names = [normalize_name(group.name) for group in groups]
        stem = learner.__name__[:28]
        candidates = [stem, *(f"{stem} {number}" for number in range(2, 10))]
        name = next(name for name in candidates if normalize_name(name) not in used_names)
        groups.append(replace(template, name=name, learner=learner))
        return replace(self, params=replace(params, groups=groups))

    @property
    def group_settings(self) -> dict[str, Any]:
        return {group.name: group for group in self.params.all_groups}

    @property
    def variable_fields(self) -> dict[str, Field]:
        """The world's parameters, and each group's as `Group.parameter`."""
        fields = super().variable_fields | {
            f"{group.name}.{name}": field
            for group in self.params.groups
            for name, field in Group.get_fields().items()
            if name not in DISPLAY_FIELDS
        }
        return {
            name: field
            for name, field in fields.items()
            if name.rpartition(".")[2] not in IMPLICIT_SENSE_FIELDS
        }

    def normalize_variable_name(self, raw_name: str) -> str:
        group_name, dot, field_name = raw_name.rpartition(".")
        if dot:
            return normalize_name(f"{group_name}.{Group.resolve_field_name(field_name)}")
        name = self.params.resolve_field_name(raw_name)
        if reason := self.params.get_locked_reasons().get(name):
            group_field = "count" if name == "critters" else name
            raise InputError(
                f"{reason} Vary a group's {group_field} instead, "
                f"as in {next(iter(self.group_settings))}.{group_field}."
            )
        return name

    def expand_variables(self, vary: Mapping[str, object]) -> tuple[Self, Mapping[str, object]]:
        """Expand `learner` to `Group.learner`, which needs exactly one group."""
        if "learner" not in vary:
            return self, vary
        groups = self.params.groups or [Group(count=self.params.critters)]
        if len(groups) > 1:
            raise InputError(f"Say whose learner to vary, as in {groups[-1].name}.learner.")
        full_name = f"{groups[0].name}.learner"
        expanded = {full_name if name == "learner" else name: vary[name] for name in vary}
        return replace(self, params=replace(self.params, groups=groups)), expanded

    @property
    def size(self) -> ScenarioSize:
        params = self.params
        group_count = len(params.all_groups)
        description = format_count(params.critters, "newborn critter")
        if group_count > 1:
            description += f" in {group_count} groups"
        map_text = "a drawn map" if self.layout else f"{params.width} × {params.height} cells"
        return ScenarioSize(
            f"{description} on {map_text}",
            agent_count=params.critters,
            cell_count=params.width * params.height,
            turns_per_step=1 + params.critters,
            first_interval=FIRST_INTERVAL,
        )


def _check_groups(groups: object) -> None:
    if not isinstance(groups, list) or not all(isinstance(group, dict) for group in groups):
        raise InputError("Head each group with [[groups]], in double brackets.")
    for name in (normalize_name(key) for group in groups for key in group):
        if name not in Group.get_fields() and name in WorldScenario.KEYS:
            raise InputError(f"{name} belongs to the world, so move it above the first [[groups]].")


def _check_matches_map(map_settings: Params | Group, stated_values: dict[str, Any]) -> None:
    for name, value in stated_values.items():
        map_value = getattr(map_settings, name)
        if map_settings.get_fields()[name].validate_value(value) != map_value:
            raise InputError(f"{name} is {value}, but on the map it is {map_value}. Leave it out.")
