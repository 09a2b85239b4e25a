"""SVC's layout of the multipliers of one-versus-one SVMs, and the scores that follow from it.

The support vectors are grouped by class. Each has a column, which lists its α·y in the SVMs against
the other classes, in their order. So L classes need L − 1 rows, and not one for each pair.
"""

from typing import Any

import numpy as np

from ..solvers import Array


def members(n_classes: int) -> tuple[Array, ...]:
    """The first and the second class of each pair: (0, 1), (0, 2), … (1, 2), …"""
    classes = np.arange(n_classes)
    return np.nonzero(classes[:, None] < classes)


def pack(beta: Array, pairs: Array, rows: Array, support: Array, n_classes: int) -> Array:
    """`dual_coef_`, from each non-zero α·y with its pair and its row of X."""
    first, second = members(n_classes)
    column = np.zeros(support.max(initial=0) + 1, int)
    column[support] = np.arange(len(support))
    dual_coef = np.zeros((n_classes - 1, len(support)))
    dual_coef[np.where(beta > 0, second[pairs] - 1, first[pairs]), column[rows]] = beta
    return dual_coef


def weighted_sums(values: Any, dual_coef: Array, n_support: Array) -> Array:
    """Σᵢ αᵢyᵢ · values[i] for each pair, where `values` has a row for each support vector."""
    n_classes, ends = len(n_support), np.cumsum(n_support)
    (first, second), numbers = members(n_classes), np.zeros((n_classes, n_classes), int)
    numbers[first, second] = numbers[second, first] = np.arange(len(first))
    pairs_of = numbers[~np.eye(n_classes, dtype=bool)].reshape(n_classes, -1)
    sums = np.zeros((pairs_of.size // 2, values.shape[1]))
    for pairs, start, end in zip(pairs_of, ends - n_support, ends):
        sums[pairs] += dual_coef[:, start:end] @ values[start:end]
    return sums


def class_totals(to_first: Array, to_second: Array, n_classes: int) -> Array:
    """Each class's total (n, L), where each pair (n, pairs) gives something to its two classes."""
    totals = np.zeros((len(to_first), n_classes))
    ends = np.cumsum(np.arange(n_classes - 1, 0, -1))
    for s, end in enumerate(ends):
        own = slice(end - (n_classes - 1 - s), end)
        totals[:, s] += to_first[:, own].sum(axis=1)
        totals[:, s + 1 :] += to_second[:, own]
    return totals
