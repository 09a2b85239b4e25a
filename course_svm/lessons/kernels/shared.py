"""Lesson 9: what the cases and mistakes of several of its topics use."""

from numpy.random import Generator

from .._types import Array


def two_sets(rng: Generator, n: int, m: int) -> tuple[Array, Array]:
    return rng.normal(size=(n, 3)), rng.normal(size=(m, 3))


Z_IGNORED = (
    "You compare `X` with itself. To predict, we must compare new examples with the training "
    "ones: the columns belong to the rows of `Z`."
)
SWAPPED = "Rows and columns are swapped: row i belongs to `X[i]` and column j to `Z[j]`."
