"""The rows of a small kernel matrix, each computed when the compiled solver first needs it."""

import math
from typing import NamedTuple

import numpy as np

from . import Array
from .compiling import compiled

# Taylor's series of 2ˣ, highest power first. It is exact to rounding for |x| ≤ ½.
_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))


class Rows(NamedTuple):
    """K = left @ columns, or 2 to that power, on `len(slot)` examples. The rest is spare room."""

    values: Array
    slot: Array  # Each row's place in `values`, or −1.
    known: Array  # Its one entry counts the rows that are known.
    diagonal: Array
    left: Array
    columns: Array
    exponential: bool


@compiled(inner=True)
def row_of(K: Rows, i: int) -> int:
    """The place of row i in `K.values`. The row is computed if it is not yet there."""
    if K.slot[i] < 0:
        K.slot[i], K.known[0] = K.known[0], K.known[0] + 1
        _fill(K.values[K.slot[i]][: len(K.slot)], K.left[i], K.columns, K.exponential)
    return K.slot[i]


@compiled()
def subtract_rows(left: Array, coef: Array, columns: Array, g: Array, row: Array) -> None:
    """g −= coef @ 2^(left @ columns), with `row` as spare room."""
    for i in range(len(coef)):
        _fill(row, left[i], columns, np.bool_(True))
        subtract(g, coef[i], row, len(g))


@compiled(inner=True)
def _fill(row: Array, x: Array, Z: Array, exponential: bool) -> None:
    for t in range(len(row)):
        row[t] = 0.0
    for k in range(0, len(x) - 3, 4):  # Four features at a time need fewer reads and writes.
        a, b, c, d = x[k], x[k + 1], x[k + 2], x[k + 3]
        for t in range(len(row)):
            row[t] += a * Z[k][t] + b * Z[k + 1][t] + c * Z[k + 2][t] + d * Z[k + 3][t]
    for k in range(len(x) // 4 * 4, len(x)):
        subtract(row, -x[k], Z[k], len(row))
    for t in range(len(row) if exponential else 0):
        row[t] = _exp2(row[t])


@compiled(inner=True)
def _exp2(x: float) -> float:
    """2ˣ, or 2⁻³⁰⁰ if that is more. Unlike the library's function, it uses vector instructions."""
    x = max(x, -300.0)
    whole, power = np.rint(x), 0.0
    for coefficient in _SERIES:
        power = power * (x - whole) + coefficient
    return power * np.int64((np.int32(whole) + 1023) << 52).view(np.float64)


@compiled(inner=True, reorders=True)
def dot(a: Array, b: Array, n: int) -> float:
    """The inner product of the first n entries."""
    total = 0.0
    for t in range(n):
        total += a[t] * b[t]
    return total


@compiled(inner=True)
def subtract(target: Array, factor: float, values: Array, n: int) -> None:
    """target −= factor · values, on the first n entries."""
    for t in range(n):
        target[t] -= factor * values[t]
