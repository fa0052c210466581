"""A learner's saved state, and the comparisons that find what a restore would miss."""

import copy
import hashlib
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from types import CellType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from smarts.custom_learners.serialization import (
    CODE_TYPES,
    Attributes,
    NotSerializableError,
    StateWriter,
    is_simple_object,
)

SCALAR_TYPES = (int, float, complex, str, bytes, set, frozenset, range, np.generic)


class LearnerState(NamedTuple):
    attributes: Attributes
    custom: tuple[Any, ...] = ()  # the result of `get_state`, as the only item, if there is one
    # Names of what could not be saved. None for a file that does not record them.
    omitted: tuple[str, ...] | None = ()


def get_slot_values(instance: object) -> dict[str, Any]:
    match object.__getstate__(instance):
        case (_, dict(slot_values)):
            return slot_values
    return {}


def hash_unsaved_state(instance: object, recreated: tuple[object, ...]) -> dict[str, str | None]:
    """Hash the class attributes and function attributes of `instance`, which no file holds.

    A function's hash covers its closure, except for the objects in `recreated`. It is None if the
    closure holds anything but plain data, since a change to that cannot be detected.
    """
    hashes: dict[str, str | None] = {
        name: _hash_plain_data(value) or type(value).__name__
        for base in reversed(type(instance).__mro__)
        for name, value in vars(base).items()
        if not name.startswith("__")
    }
    for name, value in vars(instance).items():
        if isinstance(value, CODE_TYPES):
            closure_data = [
                item
                for item in _get_closure_values(value)
                if not isinstance(item, CODE_TYPES)
                and not any(item is other for other in recreated)
            ]
            hashes[name] = _hash_plain_data([_describe_code(value), closure_data])
    return hashes


def hash_attributes(instance: object, skipped_names: Collection[str] = ()) -> dict[str, bytes]:
    """Hash each attribute by all that is reachable from it, whichever library defines its class.

    A shared object counts only towards the first attribute that reaches it, so an optimizer's
    hash does not depend on the parameters of its network.
    """
    hashes = {}
    visited = {id(instance)}
    for name, attribute in vars(instance).items():
        if name in skipped_names:
            continue
        digest = hashlib.sha256()
        pending = [attribute]
        while pending:
            value = pending.pop()
            if isinstance(value, str | bytes | int | float | complex | np.generic | None):
                digest.update(ascii(value).encode())
            elif isinstance(value, tuple):
                pending += value
            elif id(value) not in visited and not isinstance(value, CODE_TYPES):
                visited.add(id(value))
                pending += _get_contents(value)
        hashes[name] = digest.digest()
    return hashes


def _get_contents(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return list(value.flat) if value.dtype.hasobject else [hash(value.tobytes())]
    if isinstance(value, np.random.Generator):
        return [repr(value.bit_generator.state)]
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | deque | set | frozenset):
        return list(value)
    if hasattr(type(value), "tolist"):  # a tensor
        with suppress(Exception):  # a sparse one has no such list
            return [repr(value.tolist())]
    return list(getattr(value, "__dict__", {}).items())


def _hash_plain_data(value: object) -> str | None:
    writer = StateWriter()
    try:
        written = writer.write_atomically(value, name="value")
    except NotSerializableError:
        return None
    return hashlib.sha256(ascii(written).encode() + writer.data).hexdigest()


def _describe_code(value: Any) -> str:
    if hasattr(value, "__code__"):
        return f"{value.__code__.co_qualname}:{value.__code__.co_firstlineno}"
    return str(getattr(value, "__name__", value))


def _get_closure_values(function: object) -> list[Any]:
    values = []
    if isinstance(function, FunctionType):
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the variable is unbound
                values.append(cell.cell_contents)
    return values


def copy_closures(instance: object, memo: dict[int, Any]) -> None:
    """Give the function attributes of a deep copy their own closures, which deepcopy shares.

    `memo` is the one with which `instance` was copied.
    """
    for name, function in vars(instance).items():
        if isinstance(function, FunctionType) and function.__closure__:
            copied_function = FunctionType(
                function.__code__,
                function.__globals__,
                argdefs=function.__defaults__,
                closure=tuple(_copy_cell(cell, memo) for cell in function.__closure__),
                kwdefaults=function.__kwdefaults__,
            )
            vars(copied_function).update(vars(function))
            vars(instance)[name] = copied_function


def _copy_cell(cell: CellType, memo: dict[int, Any]) -> CellType:
    try:
        value = cell.cell_contents
    except ValueError:  # the variable is unbound
        return cell
    if id(cell) not in memo:
        is_module = isinstance(value, ModuleType)
        memo[id(cell)] = CellType(value if is_module else copy.deepcopy(value, memo))
    copied_cell: CellType = memo[id(cell)]
    return copied_cell


def find_changed_attributes(
    original: object, restored: object, module: str, ancestors: tuple[int, ...] = ()
) -> Attributes:
    """Return the attributes of `original` that are absent or different in `restored`.

    Simple objects whose class is in `module` are compared attribute by attribute.
    """
    changed = Attributes()
    ancestors = (*ancestors, id(original))
    for name, value in vars(original).items():
        if id(value) in ancestors:
            continue
        counterpart = vars(restored).get(name)
        if is_simple_object(value, module) and type(counterpart) is type(value):
            nested = find_changed_attributes(value, counterpart, module, ancestors)
            if nested:
                changed[name] = nested
        elif name not in vars(restored) or not is_equal_data(value, counterpart):
            changed[name] = value
    return changed


def is_equal_data(first: Any, second: Any) -> bool:
    """Compare plain data by value. Any other objects are equal if their types are."""
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if isinstance(first, CODE_TYPES):
        return _describe_code(first) == _describe_code(second)
    if isinstance(first, np.ndarray):
        is_same_layout = first.shape == second.shape and first.dtype == second.dtype
        return bool(is_same_layout and first.tobytes() == second.tobytes())
    if isinstance(first, np.random.Generator):
        return is_equal_data(first.bit_generator.state, second.bit_generator.state)
    if isinstance(first, dict):
        return is_equal_data(list(first.items()), list(second.items()))
    if isinstance(first, list | tuple | deque):
        try:
            return len(first) == len(second) and all(map(is_equal_data, first, second, strict=True))
        except RecursionError:  # it contains itself
            return False
    if isinstance(first, float | np.floating) and np.isnan(first):
        return bool(np.isnan(second))
    return not isinstance(first, SCALAR_TYPES) or bool(first == second)


def find_unsaved_attributes(
    saved: Attributes, instance: object, owner: str, ignored_types: tuple[type, ...]
) -> list[str]:
    """Name the data attributes of a new `instance` that have no value in `saved`."""
    names = []
    for name, value in vars(instance).items():
        if isinstance(value, (*CODE_TYPES, *ignored_types)) or value is instance:
            continue
        if name not in saved:
            names.append(f"{owner}.{name}")
        elif isinstance(saved[name], Attributes) and hasattr(value, "__dict__"):
            nested_types = (*ignored_types, type(instance))  # a reference to its owner
            names += find_unsaved_attributes(saved[name], value, f"{owner}.{name}", nested_types)
    return names + [f"{owner}.{name}" for name in get_slot_values(instance)]
