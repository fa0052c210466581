"""Short arrays that compiled code keeps in SIMD registers.

In interpreted code, Vector and Matrix are numpy arrays. In compiled code, allocating an array for
each result would be too slow, so `lowering` defines fixed-length numba types with the same
arithmetic.
"""

from typing import Any, Protocol, cast, overload

import numpy as np
from numpy.typing import NDArray

from smarts._jit.decorators import inlined
from smarts._jit.records import Floats, create_aligned_zeros


class Vector(Protocol):
    """A number for each action. A comparison gives 1 for true and 0 for false."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> float: ...
    def __add__(self, other: Vector | float) -> Vector: ...
    def __sub__(self, other: Vector | float) -> Vector: ...
    def __mul__(self, other: Vector | float) -> Vector: ...
    def __truediv__(self, other: Vector | float) -> Vector: ...
    def __gt__(self, other: float) -> Vector: ...
    def __eq__(self, other: float) -> Vector: ...  # type: ignore[override]
    def __radd__(self, other: float) -> Vector: ...
    def __rsub__(self, other: float) -> Vector: ...
    def __rmul__(self, other: float) -> Vector: ...
    def __rtruediv__(self, other: float) -> Vector: ...
    def max(self) -> float: ...
    def sum(self) -> float: ...


class Matrix(Protocol):
    """A row for each input, and a column for each action."""

    @overload
    def __getitem__(self, row: int) -> Vector: ...
    @overload
    def __getitem__(self, index: tuple[int, int]) -> float: ...
    @overload
    def __setitem__(self, row: int, values: Vector) -> None: ...
    @overload
    def __setitem__(self, index: tuple[int, int], value: float) -> None: ...


def get_padded_length(count: int) -> int:
    """Round `count` up to a power of two, which is the width of a SIMD register."""
    return 1 << (count - 1).bit_length()


def create_weight_array(input_count: int, action_count: int) -> Floats:
    """Return zeros indexed by [input, action], with rows padded to fill whole SIMD registers."""
    return create_aligned_zeros((int(input_count), get_padded_length(action_count)), np.float64)


def as_matrix(weights: Floats, first_row: int, action_count: int) -> Any:
    """Return a Matrix of `weights[first_row:]`. `action_count` must be a compile-time constant."""
    return weights[first_row:, :action_count]


def slice_rows(weights: Any, first_row: int) -> Any:
    """Return the rows of the Matrix `weights` from `first_row` on."""
    return weights[first_row:]


def get_matrix_column(weights: Any, index: int) -> Any:
    """Return the start of column `index` of a Matrix, as a Vector as long as a padded row."""
    return weights[: get_padded_length(weights.shape[1]), index].copy()


def as_vector(values: Any) -> Any:
    """Return a Vector of `values`, an array field of a record."""
    return np.array(values, np.float64)


def clip_below(values: Any, minimum: float) -> Any:
    return np.maximum(values, minimum)


@inlined
def clip_magnitude(values: Vector, limit: float) -> Vector:
    """Clip `values` to the range from −`limit` to `limit`."""
    negated: Vector = clip_below(0.0 - clip_below(values, -limit), -limit)
    return 0.0 - negated


def mask_values(values: Any, action_mask: int) -> Vector:
    """Replace with −∞ each of the finite `values` whose bit is not set in `action_mask`."""
    return cast(Vector, np.where(int(action_mask) >> np.arange(len(values)) & 1, values, -np.inf))


def create_index_vector(values: Vector) -> Any:
    return np.arange(len(values), dtype=np.float64)


def as_bits(flags: Vector) -> int:
    return sum(1 << index for index in range(len(flags)) if flags[index])


def find_first_true(flags: Any) -> int:
    """Return the index of the first true element of `flags`, which must have one."""
    return int(flags.argmax())


def prefetch_element(array: NDArray[Any], index: int) -> None:
    """Prefetch `array.flat[index]` into the CPU cache. Nothing is read, so any index is safe."""


@inlined
def copy_vector_into(array: Any, values: Vector) -> None:
    for index in range(len(values)):
        array[index] = values[index]
