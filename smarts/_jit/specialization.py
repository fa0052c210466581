"""Optimizing the common case, without writing anything twice."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from smarts._jit.decorators import inlined


def specialize_on[Function: Callable[..., Any]](value: object) -> Callable[[Function], Function]:
    """Compile a second copy of an inlined function, for a first argument equal to `value`.

    In that copy the compiler resolves every branch on that argument.
    """

    def wrap_function(function: Function) -> Function:
        def call_specialized(first: object, *rest: Any) -> Any:
            return function(value, *rest) if first == value else function(first, *rest)

        return cast(Function, inlined(call_specialized))

    return wrap_function


@inlined
def move_gaps_to_end(features: tuple[int, ...]) -> tuple[Any, ...]:
    """Return six `features` below 128, with each −1 moved to the end.

    Then a loop that skips those has one branch that may be mispredicted, and not features.
    """
    packed = -1
    for index in range(5, -1, -1):
        packed = packed << 8 | int64(features[index]) if features[index] != -1 else packed
    return (
        _get_byte(packed, 0),
        _get_byte(packed, 1),
        _get_byte(packed, 2),
        _get_byte(packed, 3),
        _get_byte(packed, 4),
        _get_byte(packed, 5),
    )


@inlined
def _get_byte(number: int, index: int) -> Any:
    return np.int32(np.int8(np.int64(number) >> 8 * index))


# Casts. Fields are stored small but computed in 64 bits, and an unsigned index saves numba
# the test for a negative one.
int64: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)
