"""Errors in a user's learner, reported with the lines of the user's source."""

import linecache
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from types import FrameType, FunctionType

from smarts.agents.learner import Learner, Transition
from smarts.errors import InputError

LIBRARY_DIRECTORIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
MAX_TRACEBACK_ENTRIES = 4
MAX_CAUSE_LENGTH = 600
STATE_ADVICE = "To keep such state, return it from get_state and load it in set_state."
type SourceLocation = tuple[str, int, str]  # file name, line number, function name


class LearnerError(InputError):
    """A learner's code has failed. The message shows the source line."""


class MissingLearnerError(LearnerError):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return (
            f"This needs the learner {self.name}, and a saved file holds no code. "
            f"Give it with --learner FILE.py, or in Python with learner={self.name}."
        )


class PartialStateError(LearnerError):
    """Continuing would reset the parts of a learner's state that are in `omitted`."""

    def __init__(self, omitted: list[str]) -> None:
        super().__init__(omitted)
        self.omitted = omitted

    @property
    def summary(self) -> str:
        return (
            f"The learner's state is incomplete. Cannot restore: {', '.join(self.omitted)}. "
            "Continuing resets that to what __init__ creates."
        )

    def __str__(self) -> str:
        return (
            f"{self.summary} To continue anyway, add --allow-partial-state, or in Python "
            f"allow_partial_state=True. {STATE_ADVICE}"
        )


class CannotCopyError(LearnerError):
    pass


class Interrupted(BaseException):
    """Raised asynchronously in a learner's code. `except Exception` does not catch it."""


LEARNER_EXCEPTIONS = (Exception, SystemExit, Interrupted)


def is_smarts_frame(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("smarts.")


def wrap_learner_exception(
    error: BaseException, source_name: str, function: object = None
) -> LearnerError:
    """Return a LearnerError for `error` that shows the user's frames.

    If there are none, as after a call with the wrong arguments, show the `def` line of `function`.
    """
    locations = [
        (frame.f_code.co_filename, line or frame.f_code.co_firstlineno, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_smarts_frame(frame)
    ]
    locations = [
        location
        for location in locations
        if location[0] == locations[0][0] or not location[0].startswith((*LIBRARY_DIRECTORIES, "<"))
    ]
    cause = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        locations.append((error.filename, error.lineno, "<module>"))
    if isinstance(error, AttributeError) and isinstance(error.obj, Transition):
        cause = f"A step has no “{error.name}”. It has {', '.join(Transition._fields)}."
    if isinstance(error, Interrupted):
        cause = "It was stopped here, because it had not finished. Is this an endless loop?"
    return _make_learner_error(source_name, cause, locations or _locate_definition(function))


def make_return_value_error(source_name: str, function: object, problem: str) -> LearnerError:
    """Return a LearnerError for an invalid result of `function` that shows its `def` line."""
    locations = _locate_definition(function)
    if locations:
        _, _, function_name = locations[0]
        problem = f"{function_name} {problem}"
    return _make_learner_error(source_name, problem, locations)


def _locate_definition(function: object) -> list[SourceLocation]:
    """Return the location of `function` as the only item, or [] if it is not Python code."""
    code = getattr(function, "__code__", None)
    return [(code.co_filename, code.co_firstlineno, code.co_name)] if code else []


@cache
def check_methods(learner_class: type) -> None:
    """Raise LearnerError if `__init__` or `learn` is misspelt or defined outside the class.

    Otherwise it would silently never be called.
    """
    methods = {
        name.strip("_").lower(): method for name, method in _get_functions(learner_class).items()
    }
    module_functions = _get_functions(sys.modules.get(learner_class.__module__))
    for name in ("__init__", "learn"):
        if getattr(learner_class, name) is not getattr(Learner, name):
            continue
        matches = get_close_matches(name.strip("_"), methods, 1, 0.8)
        if matches:
            function = methods[matches[0]]
            advice = f"Name it {name}."
        elif name in module_functions and module_functions[name].__code__.co_varnames[:1] == (
            "self",
        ):
            function = module_functions[name]
            advice = "Indent it, so that it is inside the class."
        else:
            continue
        location = function.__code__.co_filename, function.__code__.co_firstlineno, "<module>"
        raise _make_learner_error(
            learner_class.__name__, f"SMARTS would never call this. {advice}", [location]
        )


def _get_functions(owner: object) -> dict[str, FunctionType]:
    attributes = getattr(owner, "__dict__", {})
    return {name: value for name, value in attributes.items() if isinstance(value, FunctionType)}


def _format_location(location: SourceLocation) -> str:
    file_name, line_number, function_name = location
    scope = "" if function_name == "<module>" else f", in {function_name}"
    source_line = linecache.getline(file_name, line_number).strip()[:200]
    return f"{file_name}, line {line_number}{scope}:\n    {source_line}".rstrip()


def _make_learner_error(
    source_name: str, cause: str, locations: Iterable[SourceLocation]
) -> LearnerError:
    entries = map(_format_location, list(dict.fromkeys(locations))[-MAX_TRACEBACK_ENTRIES:])
    paragraphs = [f"{source_name} has stopped.", *entries, cause[:MAX_CAUSE_LENGTH]]
    return LearnerError("\n\n".join(paragraphs))
