"""The parameter type for a user's `Learner` class. Files store its name, never its code."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from smarts.agents.learner import Learner
from smarts.errors import InputError
from smarts.params.fields import Field

LearnerClass = type[Learner]


class MissingLearner(Learner):
    """A placeholder for a class known only by name, until the user supplies it."""


@cache
def _create_placeholder_class(name: str) -> LearnerClass:
    return type(name, (MissingLearner,), {})


class LearnerName(str):
    """A class name for files and tables, which keeps a reference to the class."""

    learner_class: LearnerClass

    @classmethod
    def from_class(cls, learner_class: LearnerClass) -> LearnerName:
        name = cls(learner_class.__name__)
        name.learner_class = learner_class
        return name


@dataclass(frozen=True)
class LearnerField(Field):
    @property
    def accepted_values(self) -> str:
        return "a subclass of smarts.Learner, or the name of one"

    def validate_value(self, value: object) -> LearnerClass:
        if isinstance(value, LearnerName):
            return value.learner_class
        if isinstance(value, str) and value.strip().isidentifier() and len(value) <= 100:
            return _create_placeholder_class(value.strip())
        if isinstance(value, Learner):
            raise InputError(f"Give the class itself, {type(value).__name__}, with no brackets.")
        if not (isinstance(value, type) and issubclass(value, Learner)):
            hint = "A file is given with --learner, or read with smarts.load_learner."
            raise self.make_value_error(
                getattr(value, "__name__", value), hint if ".py" in str(value) else ""
            )
        if value.q_values is Learner.q_values and not (
            hasattr(value, "choose") or issubclass(value, MissingLearner)
        ):
            raise InputError(f"{value.__name__} needs a method q_values(self, inputs).")
        return value

    def format_value(self, value: Any) -> str:
        return str(getattr(value, "__name__", value))

    def serialize_value(self, value: Any) -> Any:
        return LearnerName.from_class(value)


LEARNER_FIELD = LearnerField("Learner", "A Python class of your own.", unset_text="built-in")
CustomLearnerParam = Annotated[LearnerClass, LEARNER_FIELD]


def resolve_learner_name(value: Any, learner_classes: Iterable[LearnerClass]) -> Any:
    """Return the one of `learner_classes` that `value` names, or else `value` unchanged."""
    if isinstance(value, LearnerName) and not issubclass(value.learner_class, MissingLearner):
        return value
    by_name = {learner_class.__name__: learner_class for learner_class in learner_classes}
    return by_name.get(value.strip(), value) if isinstance(value, str) else value
