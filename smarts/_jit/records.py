"""The arrays that compiled code works on, and records that it reads by name."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.integer[Any]]
type Records = NDArray[Any]  # of some Struct

CACHE_LINE_BYTES = 64
MAX_MAGNITUDE = 1e32


class Column(NamedTuple):
    dtype: Any = "f8"
    bounds: tuple[float, float] = (-MAX_MAGNITUDE, MAX_MAGNITUDE)  # checked when a file is read
    default: float = 0  # also for a file that lacks it
    names: Sequence[str] = ()  # what its numbers stand for; files give these
    parts: Sequence[str] = ()  # of an array whose items are saved each under its own name
    saved_as: str = ""  # its name in files, if the field has been renamed since
    is_counter: bool = False  # of the items in use in one of an agent's arrays


field: Callable[..., Any] = Column  # typed as Any, to stand for the value that a record holds


class Struct:
    """The layout of one element of a structured array. Each attribute is a `field`."""

    @classmethod
    @cache
    def get_columns(cls) -> dict[str, Column]:
        members = {name: getattr(cls, name) for name in dir(cls)}
        columns = [(name, column) for name, column in members.items() if isinstance(column, Column)]
        return dict(sorted(columns, key=lambda pair: -np.dtype(pair[1].dtype).alignment))

    @classmethod
    @cache
    def _get_default_record(cls) -> Records:
        layout = np.dtype(
            [(name, column.dtype) for name, column in cls.get_columns().items()], align=True
        )
        record = np.zeros(1, (np.record, layout))
        for name, column in cls.get_columns().items():
            record[name] = column.default
        return record

    @classmethod
    def create_records(cls, count: int = 1, **values: Any) -> Records:
        records = np.tile(cls._get_default_record().view(np.uint8), count).view(
            cls._get_default_record().dtype
        )
        for name, value in values.items():
            records[name] = value
        return records


def create_aligned_zeros(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that a row of weights is one memory read."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + size // 16 + CACHE_LINE_BYTES, np.uint8)  # spare, for `extend_array`
    start = -buffer.__array_interface__["data"][0] % CACHE_LINE_BYTES
    return np.ndarray(shape, dtype, buffer, start)


def copy_arrays(arrays: Any) -> Any:
    """Return a copy of an array, or of a named tuple of arrays and such tuples."""
    if isinstance(arrays, tuple):
        return type(arrays)(*map(copy_arrays, arrays))
    return concatenate_aligned(arrays) if isinstance(arrays, np.ndarray) else arrays


def concatenate_aligned(*parts: NDArray[Any]) -> NDArray[Any]:
    """Concatenate `parts` as bytes, since numpy would copy records one field at a time."""
    result = create_aligned_zeros((sum(map(len, parts)), *parts[0].shape[1:]), parts[0].dtype)
    np.concatenate([part.view(np.uint8) for part in parts], out=result.view(np.uint8))
    return result


def extend_array(array: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    """Append `more`, in place if the buffer allows. Do not use `array` afterwards."""
    buffer = array.base
    if isinstance(buffer, np.ndarray) and buffer.dtype == np.uint8 and buffer.ndim == 1:
        start = array.__array_interface__["data"][0] - buffer.__array_interface__["data"][0]
        if start + array.nbytes + more.nbytes <= buffer.nbytes:
            longer: Any = np.ndarray(
                (len(array) + len(more), *array.shape[1:]), array.dtype, buffer, start
            )
            longer[len(array) :] = more
            return cast(NDArray[Any], longer)
    return concatenate_aligned(array, more)


def count_bytes(arrays: Any) -> int:
    """Return the bytes in an array, or in a named tuple of arrays and such tuples."""
    return (
        sum(map(count_bytes, arrays)) if isinstance(arrays, tuple) else getattr(arrays, "nbytes", 0)
    )
