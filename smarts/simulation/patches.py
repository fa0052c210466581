"""The effect of an edit on a model, stored so that a replay need not call the edit again.

A checkpoint for each edit would serve too, but a patch takes memory only for the changed bytes.
"""

import operator
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smarts._jit import copy_arrays
from smarts.custom_learners.adapter_pool import AdapterPool

type Updater = Callable[[Any], Any]  # from an attribute's old value to its new one


class Patch:
    """A callable that turns a copy of the model `before` into a copy of `after`, in place.

    If `before` is None, the patch holds the whole model.
    """

    def __init__(self, before: object | None, after: object) -> None:
        self.nbytes = 0
        old_values = vars(before) if before else {}
        new_values = {
            name: value for name, value in vars(after).items() if value is not old_values.get(name)
        }
        # Cached properties can be large, so they are invalidated and not stored. One that
        # `after` lacks is invalidated too, since the edit may have deleted it.
        self._invalidated_names = [
            name
            for name in _list_cached_properties(type(after))
            if name in new_values or name not in vars(after)
        ]
        self._updaters = {
            name: self._create_updater(old_values.get(name), value)
            for name, value in new_values.items()
            if name not in self._invalidated_names
        }

    def __call__(self, model: object) -> None:
        attributes = vars(model)
        for name, updater in self._updaters.items():
            attributes[name] = updater(attributes.get(name))
        for name in self._invalidated_names:
            attributes.pop(name, None)

    def _create_updater(self, old: Any, new: Any) -> Updater:
        if hasattr(new, "_fields"):  # a named tuple of arrays
            tuple_class = type(new)

            def list_members(value: Any) -> Any:  # a change of agent replaces a tuple's class
                return value if type(value) is tuple_class else [None] * len(tuple_class._fields)

            updaters = list(map(self._create_updater, list_members(old), new, strict=True))
            return lambda value: tuple_class(
                *map(operator.call, updaters, list_members(value), strict=True)
            )
        if isinstance(new, AdapterPool):
            adapter_pool = new.copy()
            self.nbytes += adapter_pool.nbytes
            return lambda _: adapter_pool.copy()
        if not isinstance(new, np.ndarray):  # no other type is ever changed in place
            self.nbytes += getattr(new, "nbytes", 0)
            return lambda _: new
        if isinstance(old, np.ndarray) and old.shape == new.shape:
            offsets = np.flatnonzero(_as_bytes(old) != _as_bytes(new))
            if offsets.nbytes < new.nbytes:
                self.nbytes += offsets.nbytes + len(offsets)
                return partial(_write_bytes, offsets, _as_bytes(new)[offsets])
        self.nbytes += new.nbytes
        stored_array = copy_arrays(new)
        return lambda _: copy_arrays(stored_array)


def _list_cached_properties(model_class: type) -> list[str]:
    members = (member for base in model_class.__mro__ for member in vars(base).items())
    return [name for name, member in members if isinstance(member, cached_property)]


def _as_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _write_bytes(
    offsets: NDArray[np.intp], values: NDArray[np.uint8], array: NDArray[Any]
) -> NDArray[Any]:
    _as_bytes(array)[offsets] = values
    return array
