"""Read-only copies: a write that could not reach the simulation raises ValueError."""

import dataclasses

import numpy as np


def make_read_only[Value](value: Value) -> Value:
    """Clear the writeable flag of each array in `value`, in place, and return `value`.

    `value` is an array, or a tuple or dataclass instance that may contain arrays.
    """
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif isinstance(value, tuple):
        for item in value:
            make_read_only(item)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            make_read_only(getattr(value, field.name))
    return value
