"""Lesson 6: many classes from binary SVMs, one versus all (OvA) and one versus one (OvO).

An entry of `y` is a label, such as 3 or "cat", or a set or list of labels. Classes are numbered in
sorted order, and pairs of them in the order of `itertools.combinations`.
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb
from typing import Annotated, Any

import numpy as np

from ._inputs import Array, Gram, Penalty, Shape, checked, whole
from .soft_margin import soft_offset_median, solve_soft_dual

AnyLabels = Sequence[Any] | Array
Scores = Annotated[Array, Shape("n L")]
PairScores = Annotated[Array, Shape("n P")]
ClassCount = Annotated[int, whole(least=2)]


def ova_targets(y: AnyLabels, classes: AnyLabels) -> Array:
    """Entry (i, t) is +1 if example i is in classes[t], else −1. Shape (n, L).

    >>> ova_targets(["b", {"a", "c"}], classes=["a", "b", "c"])
    array([[-1.,  1., -1.],
           [ 1., -1.,  1.]])
    """
    member = [[t in labels for t in classes] for labels in _label_sets(y)]
    return np.where(member, 1.0, -1.0).reshape(len(y), len(classes))


@checked
def ova_predict(scores: Scores) -> Array:
    """argmaxₜ fₜ(x): the column of each row's highest score, the first in a tie. Shape (n,).

    >>> ova_predict([[-3, -1, -2], [2, 0, 2]])
    array([1, 0])
    """
    return scores.argmax(axis=1)


def ovo_targets(y: AnyLabels, s: Any, t: Any) -> tuple[Array, Array]:
    """The rows in class s or class t, and their targets: +1 for s and −1 for t.

    An example that has both labels favours neither, and is left out.

    >>> ovo_targets([2, 0, 1, 0], s=0, t=2)
    (array([0, 1, 3]), array([-1.,  1.,  1.]))
    """
    if s == t:
        raise ValueError(f"s and t must be different classes, but both are {s}")
    in_s, in_t = ova_targets(y, [s, t]).T
    indices = np.flatnonzero(in_s != in_t)
    return indices, in_s[indices]


@checked
def ovo_scores(pair_scores: PairScores, n_classes: ClassCount) -> Array:
    """Σₜ fₛₜ(x) for each class s, where fₜₛ = −fₛₜ. Shape (n, L), from (n, L(L − 1)/2).

    >>> ovo_scores([[1, 2, 4]], n_classes=3)  # f₀₁, f₀₂, f₁₂
    array([[ 3.,  3., -6.]])
    """
    first, second = _pair_members(pair_scores, int(n_classes))
    return pair_scores @ (first - second)


@checked
def ovo_votes(pair_scores: PairScores, n_classes: ClassCount) -> Array:
    """How many pairs each class wins: (s, t) goes to s if fₛₜ(x) ≥ 0, else to t. Shape (n, L).

    >>> ovo_votes([[1, 2, 4]], n_classes=3)
    array([[2, 1, 0]])
    """
    first, second = _pair_members(pair_scores, int(n_classes))
    return ((pair_scores >= 0) @ first + (pair_scores < 0) @ second).astype(int)


@checked
def train_ova(K: Gram, y: AnyLabels, C: Penalty) -> tuple[Array, Array]:
    """An SVM for each class: coef (L, n) holds αᵢ times the target, and theta0 is (L,).

    New points score `K_new @ coef.T + theta0`.

    >>> coef, theta0 = train_ova(np.eye(3), ["a", "b", "c"], C=10)
    >>> (np.eye(3) @ coef.T + theta0).round(6)
    array([[ 1., -1., -1.],
           [-1.,  1., -1.],
           [-1., -1.,  1.]])
    """
    classes = _classes(K, y)
    columns = zip(classes, ova_targets(y, classes).T)
    return _train(K, C, {f"{t} versus all": (np.arange(len(K)), signs) for t, signs in columns})


@checked
def train_ovo(K: Gram, y: AnyLabels, C: Penalty) -> tuple[Array, Array]:
    """An SVM for each of the P = L(L − 1)/2 pairs: coef (P, n) and theta0 (P,).

    A row of coef holds αᵢ times the target, and 0 for the examples of other classes.

    >>> coef, theta0 = train_ovo(np.eye(3), ["a", "b", "c"], C=10)
    >>> coef.round(6)
    array([[ 1., -1.,  0.],
           [ 1.,  0., -1.],
           [ 0.,  1., -1.]])
    """
    pairs = combinations(_classes(K, y), 2)
    return _train(K, C, {f"{s} versus {t}": ovo_targets(y, s, t) for s, t in pairs})


def _train(K: Array, C: float, problems: dict[str, tuple[Array, Array]]) -> tuple[Array, Array]:
    """Fit an SVM to each named (rows, targets), and give it a row of coef and of theta0."""
    coef, theta0 = np.zeros((len(problems), len(K))), np.zeros(len(problems))
    for p, (name, (rows, targets)) in enumerate(problems.items()):
        block = K[np.ix_(rows, rows)]
        try:
            alpha = solve_soft_dual(block, targets, C)
        except ValueError as error:
            raise ValueError(f"cannot train class {name}: {error}") from None
        coef[p, rows] = alpha * targets
        theta0[p] = soft_offset_median(alpha, block, targets, C)
    return coef, theta0


def _pair_members(pair_scores: Array, L: int) -> tuple[Array, Array]:
    """Two (P, L) tables whose row p marks the first and the second class of pair p."""
    if pair_scores.shape[1] != comb(L, 2):
        raise ValueError(
            f"pair_scores has {pair_scores.shape[1]} columns, "
            f"but {L} classes make {comb(L, 2)} pairs"
        )
    s, t = np.triu_indices(L, k=1)
    return np.eye(L)[s], np.eye(L)[t]


def _label_sets(y: AnyLabels) -> list[set[Any]]:
    """The labels of each example, as a set even when there is one."""
    several = (set, frozenset, list, tuple, np.ndarray)
    sets = [set(labels) if isinstance(labels, several) else {labels} for labels in y]
    if any(label is None or label != label for label in set().union(*sets)):
        raise ValueError("y holds a missing label (None or NaN)")
    return sets


def _classes(K: Array, y: AnyLabels) -> list[Any]:
    """The sorted classes of a training set."""
    if len(y) != len(K):
        raise ValueError(f"y has {len(y)} entries, but K has {len(K)} rows")
    try:
        classes = sorted(set().union(*_label_sets(y)))
    except TypeError:
        raise ValueError("the labels in y must be all numbers or all strings") from None
    if len(classes) < 2:
        raise ValueError("y holds only one class: training needs at least two")
    return classes
