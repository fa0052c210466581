"""The base class of parameter sets, and the resolution of user-typed parameter names."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, get_args, get_type_hints

from smarts.errors import InputError, make_unknown_name_error
from smarts.params.conditions import Condition, Context
from smarts.params.fields import Field
from smarts.params.learner_class_field import LearnerClass, resolve_learner_name

NAME_ALIASES = {
    "eta": "η",
    "alpha": "η",
    "gamma": "γ",
    "lambda": "λ",
    "kappa": "κ",
    "color": "colour",
}


def normalize_name(name: str) -> str:
    """Convert `Learning rate` or `learning-rate` to `learning_rate`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def describe_requirement(name: str, requirement: str) -> str:
    return f"{name} has no effect unless {requirement}."


@dataclass(frozen=True)
class Settings:
    """A frozen set of parameters, each declared as `Annotated[type, Field, *Condition]`."""

    def __new__(cls, *_: object, **values: object) -> Self:
        names = [field.name for field in dataclasses.fields(cls)]
        for name in values.keys() - names:
            raise make_unknown_name_error("parameter", name, names)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for name, field in self.get_fields().items():
            value = getattr(self, name)
            is_blank = value is None or (
                isinstance(value, str) and value.strip() == field.unset_text
            )
            is_unset = is_blank and getattr(type(self), name, 0) is None
            object.__setattr__(self, name, None if is_unset else field.validate_value(value))

    @classmethod
    @cache
    def get_fields(cls) -> dict[str, Field]:
        metadata = cls._find_metadata(Field)  # type: ignore[type-abstract]  # only for isinstance
        return {name: fields[0] for name, fields in metadata.items() if fields}

    @classmethod
    @cache
    def get_conditions(cls) -> dict[str, list[Condition]]:
        return cls._find_metadata(Condition)

    @classmethod
    def _find_metadata[Item](cls, item_type: type[Item]) -> dict[str, list[Item]]:
        return {
            name: [
                item
                for part in (hint, *get_args(hint))  # `Rate | None` has its metadata one level down
                for item in getattr(part, "__metadata__", ())
                if isinstance(item, item_type)
            ]
            for name, hint in get_type_hints(cls, include_extras=True).items()
        }

    @classmethod
    def find_unmet_requirement(cls, name: str, context: Context) -> str | None:
        """Return the first requirement of parameter `name` that `context` does not meet."""
        for condition in cls.get_conditions()[name]:
            if not condition.predicate(context):
                return condition.requirement
        return None

    @classmethod
    def resolve_field_name(
        cls, raw_name: str, extra_names: Iterable[str] = (), noun: str = "parameter"
    ) -> str:
        """Return the field that `raw_name`, a name or a symbol, refers to.

        If there is none, raise an InputError, which may also suggest one of `extra_names`.
        """
        symbols = {field.symbol.lower(): name for name, field in cls.get_fields().items()}
        name = NAME_ALIASES.get(normalize_name(raw_name), normalize_name(raw_name))
        name = symbols.get(name, name) if name else name
        if name not in cls.get_fields():
            aliases = [word for word, symbol in NAME_ALIASES.items() if symbol in symbols]
            raise make_unknown_name_error(
                noun, raw_name, [*cls.get_fields(), *extra_names], aliases
            )
        return name

    @classmethod
    def resolve_field_names(
        cls, values: Mapping[str, object], extra_names: Iterable[str] = (), noun: str = "parameter"
    ) -> dict[str, Any]:
        resolved: dict[str, Any] = {}
        for raw_name, value in values.items():
            name = cls.resolve_field_name(raw_name, extra_names, noun)
            if name in resolved:
                raise InputError(f"{name} is given twice.")
            resolved[name] = value
        return resolved

    def changed(self, values: Mapping[str, object]) -> Self:
        """Return a copy with `values` applied. Names and values may be user-typed text."""
        resolved = self.resolve_field_names(values)
        if "learner" in resolved:
            resolved["learner"] = resolve_learner_name(resolved["learner"], self.learner_classes)
        return dataclasses.replace(self, **resolved)

    @property
    def learner_classes(self) -> tuple[LearnerClass, ...]:
        """The custom learner classes that these parameters refer to."""
        learner_class = getattr(self, "learner", None)
        return (learner_class,) if learner_class else ()

    def replace_learner_classes(self, replacements: Mapping[LearnerClass, LearnerClass]) -> Self:
        """Return a copy in which each learner class in `replacements` is replaced by its value."""
        new_classes = [
            replacements[learner_class]
            for learner_class in self.learner_classes
            if learner_class in replacements
        ]
        return self.changed({"learner": new_classes[0]}) if new_classes else self

    def list_restart_changes(self, other: Self) -> list[str]:
        """Return the names of the parameters that differ in `other` and require a new run."""
        return []

    def get_locked_reasons(self) -> dict[str, str]:
        """Return the parameters that are currently derived from others, each with the reason."""
        return {}

    def explain_inactive(
        self, name: str, map_contents: frozenset[str] = frozenset(), is_solving: bool = False
    ) -> str | None:
        """Return a message that says why parameter `name` has no effect, or None if it has one."""
        context = Context(self, self, map_contents, is_solving)
        requirement = self.find_unmet_requirement(name, context)
        return requirement and describe_requirement(name, requirement)

    def resolve_name(self, raw_name: str) -> str:
        """Return the canonical form of a name that `changed` accepts."""
        return self.resolve_field_name(raw_name)

    def is_disabled(self, name: str) -> bool:
        """Return True if `name` is an optional feature at its default of 0, false or unset."""
        return not getattr(self, name) and getattr(self, name) == getattr(type(self), name)

    def describe_change(self, other: Self) -> str:
        """Return a short description of the values that differ in `other`."""
        return ", ".join(
            f"{field.symbol or field.label.lower()} = {field.describe_value(getattr(other, name))}"
            for name, field in self.get_fields().items()
            if getattr(other, name) != getattr(self, name)
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            name: field.serialize_value(getattr(self, name))
            for name, field in self.get_fields().items()
            if getattr(self, name) is not None
        }
