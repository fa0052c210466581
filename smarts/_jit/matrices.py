"""A Matrix whose number of columns is not a constant in the source."""

from collections.abc import Sized

from smarts._jit.records import Floats
from smarts._jit.vectors import Matrix, as_matrix


def as_matrix_like(weights: Floats, row: Sized) -> Matrix:
    """Return `weights` with as many columns as `row`, a Vector or an array in a record."""
    matrix: Matrix = as_matrix(weights, 0, len(row))
    return matrix
