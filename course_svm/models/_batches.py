"""The binary SVMs that a set of labels calls for, in batches that can be trained together."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..solvers import Array
from . import _pairs

# The most classes in a group. The pairs between two groups make a batch.
_GROUP = 20


class Batch(NamedTuple):
    """Binary SVMs, end to end. The k-th has the entries starts[k]:starts[k + 1] of the rest."""

    numbers: Array  # Each SVM's place among all of them.
    starts: Array
    rows: Array  # Its examples, as rows of X.
    y: Array  # Their targets of ±1.
    weights: Array  # All are positive.


class Problems(NamedTuple):
    """All of a fit's binary SVMs: how many, their batches, and how a message names each one."""

    total: int
    batches: Iterator[Batch]
    prefix: Callable[[int], str]


def one_versus_all(classes: Array, codes: Array, by_class: Array, by_sample: Array) -> Problems:
    """An SVM for each class, or for each label of a table. Two classes need only the second's."""
    labels = codes.ndim == 2
    shared = by_sample if labels else by_class[codes] * by_sample
    wanted = range(len(classes)) if labels or len(classes) > 2 else [1]

    def batches() -> Iterator[Batch]:
        for number, k in enumerate(wanted):
            weights = by_class[k, codes[:, k]] * shared if labels else shared
            rows = np.flatnonzero(weights)
            y = 2.0 * (codes[rows, k] if labels else codes[rows] == k) - 1
            if len(rows):
                yield Batch(np.array([number]), np.array([0, len(y)]), rows, y, weights[rows])

    def prefix(k: int) -> str:
        return f"label {k}: " if labels else f"class {classes[k]} versus all: " * (len(wanted) > 1)

    return Problems(len(wanted), batches(), prefix)


def one_versus_one(
    classes: Array, codes: Array, by_class: Array, by_sample: Array, most_rows: int
) -> Problems:
    """An SVM for each pair of classes, where +1 is the first, as in SVC.

    A group of several classes has at most `most_rows` examples.
    """
    weights, (first, second) = by_class[codes] * by_sample, _pairs.members(len(classes))
    order = np.flatnonzero(weights)
    order = order[np.argsort(codes[order], kind="stable")]
    sizes = np.bincount(codes[order], minlength=len(classes))
    group, begins = _groups(sizes, most_rows), np.cumsum(sizes) - sizes
    needed = np.flatnonzero(sizes[first] + sizes[second])
    tiles = (group[first] * len(classes) + group[second])[needed]

    def batches() -> Iterator[Batch]:
        by_tile = np.argsort(tiles, kind="stable")
        for numbers in np.split(needed[by_tile], np.flatnonzero(np.diff(tiles[by_tile])) + 1):
            sides = np.column_stack([first[numbers], second[numbers]]).ravel()
            counts = sizes[sides]
            ends = np.cumsum(counts)
            rows = order[np.arange(ends[-1]) + np.repeat(begins[sides] - ends + counts, counts)]
            y = np.repeat(1.0 - 2 * (np.arange(len(sides)) % 2), counts)
            yield Batch(numbers, np.append(0, ends[1::2]), rows, y, weights[rows])

    def prefix(k: int) -> str:
        return f"class {classes[first[k]]} versus {classes[second[k]]}: "

    return Problems(len(first), batches(), prefix)


def _groups(sizes: Array, most_rows: int) -> Array:
    """A group number for each class. Small classes share a group, of at most `most_rows` rows."""
    group, number, members, rows = np.zeros(len(sizes), int), 0, 0, 0
    for c in np.argsort(sizes, kind="stable").tolist():
        if members == _GROUP or rows + sizes[c] > most_rows:
            number, members, rows = number + 1, 0, 0
        group[c], members, rows = number, members + 1, rows + sizes[c]
    return group
