"""Serialization of a learner's attributes to JSON and array bytes. Reading executes no code."""

import math
from collections import Counter, OrderedDict, defaultdict, deque
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from smarts.agents.learner import Transition
from smarts.params.settings import Settings

MAX_STATE_BYTES = 150_000_000  # for all of a run's learners together
VALUE_BYTES = 40  # an upper estimate for one JSON value
SEQUENCE_TYPES: dict[str, Any] = {
    value_type.__name__: value_type for value_type in (list, tuple, set, frozenset)
}
DICTIONARY_TYPES = (dict, defaultdict, OrderedDict, Counter)
# Types that are not saved, because `__init__` recreates their values.
CODE_TYPES = (
    FunctionType,
    BuiltinFunctionType,
    MethodType,
    ModuleType,
    type,
    np.ufunc,
    range,
    Settings,
)


class Attributes(dict[str, Any]):
    """An object's saved attributes, to be restored onto the instance that `__init__` creates."""


class NotSerializableError(Exception):
    """The message names the value that cannot be written."""


def is_simple_object(value: object, module: str) -> bool:
    """Return True if the class of `value` is in `module`, and has no base class or slots."""
    value_type = type(value)
    return (
        value_type.__module__ == module
        and value_type.__bases__ == (object,)
        and hasattr(value, "__dict__")
        and not hasattr(value_type, "__slots__")
    )


class StateWriter:
    def __init__(self, module: str = "", skipped_types: tuple[type, ...] = ()) -> None:
        self.module = module  # instances of its classes are written recursively
        self.data = bytearray()
        self._remaining_bytes = MAX_STATE_BYTES
        self.omitted: list[str] = []
        self._skipped_types = (*CODE_TYPES, *skipped_types)
        self._arrays: dict[int, tuple[Any, Any]] = {}  # by id, to preserve aliasing

    def write_attributes(
        self, values: dict[str, Any], owner: str, ancestor_ids: tuple[int, ...] = ()
    ) -> Any:
        serialized = {}
        for name, value in values.items():
            if (
                isinstance(value, self._skipped_types)
                or id(getattr(value, "__dict__", 0)) in ancestor_ids
            ):
                continue
            try:
                serialized[name] = self.write_atomically(
                    value, f"{owner}.{name}", (*ancestor_ids, id(values))
                )
            except NotSerializableError:
                self.omitted.append(f"{owner}.{name}")
        return {"attributes": serialized}

    def write_atomically(
        self, value: Any, name: str = "", ancestor_ids: tuple[int, ...] = ()
    ) -> Any:
        """Call `write_value`, and roll the writer back if that raises NotSerializableError."""
        free_bytes = self._remaining_bytes
        data_length = len(self.data)
        array_count = len(self._arrays)
        try:
            return self.write_value(value, name, ancestor_ids)
        except (NotSerializableError, RecursionError) as error:
            self._remaining_bytes = free_bytes
            self._arrays = dict(islice(self._arrays.items(), array_count))
            del self.data[data_length:]
            if isinstance(error, RecursionError):
                raise NotSerializableError("a circular reference") from error
            raise

    def write_value(self, value: Any, name: str = "", ancestor_ids: tuple[int, ...] = ()) -> Any:
        """Return `value` as JSON data.

        `name` is its attribute path, given only if a new instance will have an object at that path.
        `ancestor_ids` are the ids of the enclosing attribute dictionaries.
        """
        value_type = type(value)
        self._consume_bytes(VALUE_BYTES + (6 * len(value) if value_type in (str, bytes) else 0))
        if (
            value is None
            or value_type in (bool, float, str)
            or (value_type is int and abs(value) < 1e300)
        ):
            return value
        if value_type is np.ndarray:
            return {"array": self._write_array(value)}
        if isinstance(value, np.generic):
            return {"scalar": self._write_array(np.asarray(value))}
        if value_type is bytes:
            return {"bytes": value.hex()}
        if value_type in (*SEQUENCE_TYPES.values(), Transition):
            return {value_type.__name__: [self.write_value(item) for item in value]}
        if value_type is deque:
            return {"deque": [value.maxlen, *map(self.write_value, value)]}
        if value_type is dict or (name and value_type in DICTIONARY_TYPES):
            return {
                "dict": [
                    [self.write_value(key), self.write_value(item)] for key, item in value.items()
                ]
            }
        if value_type is OrderedDict:
            return {"OrderedDict": [self.write_value(item) for item in value.items()]}
        if value_type is np.random.Generator and type(value.bit_generator) is np.random.PCG64:
            return {"generator": value.bit_generator.state}
        if value_type is Attributes:
            return self.write_attributes(value, name, ancestor_ids)
        if name and is_simple_object(value, self.module):
            return self.write_attributes(vars(value), name, ancestor_ids)
        raise NotSerializableError(f"a value of type {value_type.__name__}")

    def _consume_bytes(self, nbytes: int) -> None:
        self._remaining_bytes -= nbytes
        if self._remaining_bytes < 0:
            raise NotSerializableError(f"more than the limit of {MAX_STATE_BYTES:,} bytes")

    def _write_array(self, array: Any) -> Any:
        if id(array) not in self._arrays:
            if array.dtype.kind not in "biufc":
                raise NotSerializableError(f"an array of dtype {array.dtype}")
            self._consume_bytes(array.nbytes)
            entry = [len(self._arrays), array.dtype.str, array.shape, len(self.data)]
            self._arrays[id(array)] = entry, array  # the reference prevents reuse of its id
            self.data += array.tobytes()
        return self._arrays[id(array)][0]


class StateReader:
    """Deserializes the output of `StateWriter`. Malformed input raises one of `ERRORS`."""

    ERRORS = (ValueError, TypeError, LookupError, OverflowError, RecursionError, SyntaxError)

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._remaining_bytes = len(data)
        self._arrays: dict[int, Any] = {}

    def read_value(self, serialized: Any) -> Any:
        match serialized:
            case None | bool() | int() | float() | str():
                return serialized
            case {"array": entry}:
                return self._read_array(*entry)
            case {"scalar": entry}:
                return self._read_array(*entry)[()]
            case {"bytes": digits}:
                return bytes.fromhex(digits)
            case {"Transition": items}:
                return Transition(*map(self.read_value, items))
            case {"deque": [max_length, *items]}:
                return deque(map(self.read_value, items), max_length)
            case {"dict": pairs}:
                return {self.read_value(key): self.read_value(item) for key, item in pairs}
            case {"OrderedDict": items}:
                return OrderedDict(map(self.read_value, items))
            case {"generator": state}:
                generator = np.random.default_rng(0)
                generator.bit_generator.state = state
                return generator
            case {"attributes": dict(values)}:
                return Attributes({name: self.read_value(item) for name, item in values.items()})
        ((tag, items),) = dict(serialized).items()
        return SEQUENCE_TYPES[tag](map(self.read_value, items))

    def _read_array(self, array_id: int, dtype: str, shape: list[int], offset: int) -> Any:
        if array_id not in self._arrays:
            element_type = np.dtype(str(dtype))
            count = math.prod(map(int, shape))
            self._remaining_bytes -= count * element_type.itemsize
            if element_type.kind not in "biufc" or count < 0 or self._remaining_bytes < 0:
                raise ValueError(f"Invalid array {array_id}: dtype={dtype!r}, shape={shape!r}.")
            array = np.frombuffer(self._data, element_type, count, offset)
            self._arrays[array_id] = array.reshape(shape).copy()
        return self._arrays[array_id]


def restore_attributes(saved: Attributes, instance: object, owner: str) -> list[str]:
    """Set `saved` on `instance`, and return the names of saved objects that it lacks.

    The names are prefixed by `owner`. Dictionaries and generators are updated in place, since other
    objects may refer to them.
    """
    attributes = vars(instance)
    unrestored = []
    for name, value in saved.items():
        current_value = attributes.get(name)
        if isinstance(value, Attributes):
            if hasattr(current_value, "__dict__") and not isinstance(current_value, CODE_TYPES):
                unrestored += restore_attributes(value, current_value, f"{owner}.{name}")
            else:
                unrestored.append(f"{owner}.{name}")
        elif isinstance(value, np.random.Generator) and isinstance(
            current_value, np.random.Generator
        ):
            current_value.bit_generator.state = value.bit_generator.state
        elif isinstance(value, dict) and isinstance(current_value, dict):
            current_value.clear()
            current_value.update(value)
        else:
            attributes[name] = value
    return unrestored
