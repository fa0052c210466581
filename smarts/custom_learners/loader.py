"""Executing a learner's source file. Only a file that the user names explicitly is executed."""

import hashlib
import itertools
import linecache
import sys
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from smarts.agents.learner import Learner
from smarts.custom_learners.errors import (
    LEARNER_EXCEPTIONS,
    MissingLearnerError,
    wrap_learner_exception,
)
from smarts.custom_learners.watchdog import mark_learner_caller
from smarts.errors import InputError
from smarts.params.learner_class_field import LEARNER_FIELD, LearnerClass, MissingLearner
from smarts.storage.files import RESOURCES, PathLike, check_size, translate_file_errors
from smarts.storage.toml_io import MAX_TEXT_BYTES

STARTER_PATH = RESOURCES / "learners" / "starter.py"
is_loading = ContextVar("is_loading", default=False)


class ModuleName(str):
    """The `__name__` of a learner's module, which another process cannot import.

    pickle stores a class or a function as its module's name and its own. This name pickles as a
    call that first runs `source`, so the lookup succeeds there even if the file has changed.
    """

    source: str
    path: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _ensure_module, (str(self), self.source, self.path)


def _ensure_module(name: str, source: str, path: str) -> str:
    if name not in sys.modules:
        _execute_module(name, source, Path(path))
    return name


def _create_module_name(source: str, path: Path) -> str:
    """Return an unused name. Two processes share a name only for the same source and path."""
    digest = hashlib.sha256(ascii((str(path), source)).encode()).hexdigest()[:12]
    names = (f"learner_file_{digest}_{index}" for index in itertools.count(1))
    return next(name for name in names if name not in sys.modules)


def load_learner(path: PathLike) -> LearnerClass:
    """Execute the Python file at `path`, and return the last `Learner` subclass it defines."""
    return load_learner_classes(path)[-1]


def load_learner_classes(path: PathLike) -> list[LearnerClass]:
    with translate_file_errors(path, "open"):
        check_size(path, MAX_TEXT_BYTES)
        try:
            source = decode_source(Path(path).read_bytes())
        except (SyntaxError, UnicodeError) as error:
            raise InputError("it is not UTF-8 text. Save it with the encoding UTF-8") from error
    absolute_path = Path(path).absolute()
    module = _execute_module(_create_module_name(source, absolute_path), source, absolute_path)
    learner_classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Learner)
        if value.__module__ == module.__name__
    ]
    if not learner_classes:
        raise InputError(f"{Path(path).name} has no class such as `class Mine(smarts.Learner):`.")
    LEARNER_FIELD.validate_value(learner_classes[-1])
    return learner_classes


@mark_learner_caller
def _execute_module(name: str, source: str, path: Path) -> ModuleType:
    """Execute `source` as a new module.

    `import` would not execute it a second time, and its bytecode cache can miss an edit.
    """
    module_name = ModuleName(name)
    module_name.source = source
    module_name.path = str(path)
    module = ModuleType(module_name)
    module.__file__ = str(path)
    sys.modules[name] = module
    linecache.cache[str(path)] = len(source), None, source.splitlines(keepends=True), str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import sibling modules
    token = is_loading.set(True)
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except LEARNER_EXCEPTIONS as error:
        del sys.modules[name]
        raise wrap_learner_exception(error, path.name) from error
    finally:
        is_loading.reset(token)
    return module


def get_source_path(learner_class: LearnerClass) -> Path | None:
    file = getattr(sys.modules.get(learner_class.__module__), "__file__", None)
    return Path(file).absolute() if file and not issubclass(learner_class, MissingLearner) else None


def match_replacement_classes(
    current_classes: Sequence[LearnerClass], new_classes: Sequence[LearnerClass]
) -> dict[LearnerClass, LearnerClass]:
    """Map each of `current_classes` to the class in `new_classes` that has the same name.

    A class that is absent from its reloaded file counts as renamed to that file's last class, if
    that one replaces no other.
    """
    by_name = {learner_class.__name__: learner_class for learner_class in new_classes}
    replacements = {
        old_class: LEARNER_FIELD.validate_value(by_name[old_class.__name__])
        for old_class in current_classes
        if old_class.__name__ in by_name
    }
    last_class = new_classes[-1] if new_classes else None
    for old_class in current_classes:
        if (
            old_class not in replacements
            and last_class
            and last_class not in replacements.values()
            and _is_renamed_class(old_class, last_class)
        ):
            replacements[old_class] = LEARNER_FIELD.validate_value(last_class)
    missing_names = [
        learner_class.__name__
        for learner_class in current_classes
        if issubclass(learner_class, MissingLearner)
    ]
    if missing_names and not replacements:
        raise InputError(
            f"This needs a learner called {missing_names[0]}, not {' or '.join(by_name)}."
        )
    return replacements


def _is_renamed_class(old_class: LearnerClass, new_class: LearnerClass) -> bool:
    """Return True if `new_class` is from a reload of `old_class`'s file that lacks its name."""
    is_removed = not hasattr(sys.modules.get(new_class.__module__), old_class.__name__)
    is_reloaded = old_class.__module__ != new_class.__module__ and get_source_path(
        old_class
    ) == get_source_path(new_class)
    return is_removed and is_reloaded and get_source_path(old_class) is not None


def check_supplied(learner_classes: Iterable[LearnerClass]) -> None:
    for learner_class in learner_classes:
        if issubclass(learner_class, MissingLearner):
            raise MissingLearnerError(learner_class.__name__)
