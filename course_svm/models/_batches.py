"""The binary SVMs that a set of labels calls for, in batches that can be trained together."""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement
from math import ceil, gcd
from typing import NamedTuple

import numpy as np

from ..solvers import Array
from . import _pairs

# The most one-versus-all problems in a batch. Each has several arrays as long as the data.
_AT_ONCE = 8
# The most classes in a group. The pairs between two groups make a batch.
_GROUP = 36
# Classes in a group are padded to one size, which may be this many times theirs, plus a few rows.
_PADDING, _FEW_ROWS = 1.5, 8
# A size beyond a few runs is padded to whole runs of this many rows, which are quick to read.
_RUN = 8


class Batch(NamedTuple):
    """Binary SVMs, one in each row of the arrays. An example of weight 0 takes no part."""

    numbers: Array  # Each SVM's place among all of them.
    places: Array  # Its examples, as places in `examples`.
    y: Array  # Their targets of ±1.
    weights: Array
    examples: Array  # The batch's examples, as rows of X.
    run: int  # `places` is made of runs of this many neighbours.

    def only(self, chosen: Array) -> "Batch":
        numbers, places = self.numbers[chosen], self.places[chosen]
        return Batch(numbers, places, self.y[chosen], self.weights[chosen], self.examples, self.run)


class Problems(NamedTuple):
    """All of a fit's binary SVMs: how many, their batches, and a name for each number."""

    total: int
    batches: Iterator[Batch]
    name: Callable[[int], str]


def one_versus_all(classes: Array, codes: Array, by_class: Array, by_sample: Array) -> Problems:
    """An SVM for each class, or for each label of a table. Two classes need only the second's."""
    if codes.ndim == 2:
        labelled = _on_all_rows(
            len(classes), lambda k: (codes.T[k], by_class[k[:, None], codes.T[k]] * by_sample)
        )
        return Problems(len(classes), labelled, lambda k: f"label {k}")
    weights = _weights(codes, by_class, by_sample)
    if len(classes) == 2:
        return Problems(1, _on_all_rows(1, lambda _: (codes[None], weights)), lambda _: "")
    batches = _on_all_rows(len(classes), lambda k: (codes == k[:, None], weights))
    return Problems(len(classes), batches, lambda k: f"class {classes[k]} versus all")


def one_versus_one(
    classes: Array, codes: Array, by_class: Array, by_sample: Array, entries: float
) -> Problems:
    """An SVM for each pair of classes, where +1 is the first, as in SVC.

    Unless a batch is one pair, the kernel matrix of its examples has at most `entries` entries.
    """
    first, second = _pairs.members(len(classes))
    batches = _pair_batches(codes, _weights(codes, by_class, by_sample), entries)
    return Problems(
        len(first), batches, lambda k: f"class {classes[first[k]]} versus {classes[second[k]]}"
    )


def _weights(codes: Array, by_class: Array, by_sample: Array) -> Array:
    weights = by_class[codes] * by_sample
    if np.count_nonzero(np.bincount(codes, weights)) < 2:
        raise ValueError("the weights leave fewer than two classes to train on")
    return weights


def _on_all_rows(total: int, describe: Callable[[Array], tuple[Array, Array]]) -> Iterator[Batch]:
    """Batches from a function that gives some SVMs' positive examples, and the weights."""
    for numbers in np.split(np.arange(total), range(_AT_ONCE, total, _AT_ONCE)):
        positive, weights = describe(numbers)
        y = np.ascontiguousarray(2.0 * positive - 1)
        rows = np.broadcast_to(np.arange(y.shape[1]), y.shape)
        yield Batch(numbers, rows, y, np.broadcast_to(weights, y.shape), rows[0], y.shape[1])


def _pair_batches(codes: Array, weights: Array, entries: float) -> Iterator[Batch]:
    sizes, order = np.bincount(codes), np.argsort(codes, kind="stable")
    starts, groups = np.cumsum(sizes) - sizes, []
    for members in _similar_sizes(sizes, entries):
        size, width = sizes[members, None], sizes[members].max()
        if width > 4 * _RUN:
            width = _RUN * ceil(width / _RUN)
        place = np.arange(width)
        rows = order[starts[members, None] + place % size]  # The padding repeats rows.
        groups.append(_Group(members, rows, weights[rows] * (place < size)))
    pair_numbers = _pairs.numbers(len(sizes))
    for a, b in combinations_with_replacement(groups, 2):
        i, j = np.nonzero((a.classes[:, None] < b.classes) | (a is not b))
        first = np.minimum(a.classes[i], b.classes[j])
        numbers = pair_numbers[a.classes[i], b.classes[j]]
        examples = a.rows.ravel() if a is b else np.append(a.rows, b.rows)
        places = np.hstack([a.places()[i], b.places()[j] + len(examples) - b.rows.size])
        y = np.where(codes[examples][places] == first[:, None], 1.0, -1.0)
        run = gcd(a.rows.shape[1], b.rows.shape[1])
        yield Batch(numbers, places, y, np.hstack([a.weights[i], b.weights[j]]), examples, run)


class _Group(NamedTuple):
    """Some classes, with a row of examples and a row of weights for each."""

    classes: Array
    rows: Array
    weights: Array

    def places(self) -> Array:
        return np.arange(self.rows.size).reshape(self.rows.shape)


def _similar_sizes(sizes: Array, entries: float) -> Iterator[Array]:
    """The classes in groups. The kernel matrix of two groups, or of the only one, must fit."""
    together = len(sizes) <= _GROUP and sizes.max() <= _PADDING * sizes.min() + _FEW_ROWS
    if together and (len(sizes) * (sizes.max() + _RUN)) ** 2 <= entries:
        yield np.arange(len(sizes))
        return
    group: list[int] = []
    for c in np.argsort(sizes, kind="stable").tolist():
        full = len(group) == _GROUP or (2 * (len(group) + 1) * (sizes[c] + _RUN)) ** 2 > entries
        if group and (full or sizes[c] > _PADDING * sizes[group[0]] + _FEW_ROWS):
            yield np.array(group)
            group = []
        group.append(c)
    yield np.array(group)
