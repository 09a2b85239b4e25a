"""Lesson 6: training the binary SVMs, and its cost."""

from collections.abc import Callable
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import AfterMap, Exercise, Mistake

from ...steps import multiclass
from ...steps.dual import gram_matrix
from ...steps.soft_margin import soft_offset_median, solve_soft_dual
from .._cases import has_stable_offset, offset_depends_on_C, offsets_that_depend_on_C
from .._types import Arguments, Array
from .shared import class_labels, labelled, targets


def _problem(rng: Generator, L: int, n: int, C: float) -> Arguments:
    """Clouds around L centres, with labels that are not 0, …, L − 1."""
    while True:
        y = labelled(rng, n, class_labels(rng, L))
        K = gram_matrix(rng.normal(1, 1.5, (20, 3))[y] + rng.normal(size=(n, 3)))
        if all(has_stable_offset(K, np.where(y == c, 1.0, -1.0), C) for c in np.unique(y)):
            return K, y, C


def _two_classes(rng: Generator) -> Arguments:
    while True:
        K, y, C = _problem(rng, 2, 7, 0.02)
        if offset_depends_on_C(K, np.where(y == y.min(), 1.0, -1.0), C):
            return K, y, C


def _special_offsets(rng: Generator) -> list[Arguments]:
    """The two problems whose offsets depend on C, and three classes of which one is called 0."""
    K, y, C = _problem(rng, 3, 5, 0.5)
    pairs = [(gram_matrix(X), 3 + y.astype(int), C) for X, y, C in offsets_that_depend_on_C(rng)]
    return [*pairs, (K, y - y.min(), C)]


def _by_scores(classifiers: Callable[[int], int]) -> Callable[..., AfterMap]:
    """Judge (coef, theta0) by every classifier's scores on the training examples."""

    def compare(K: Array, y: Array, C: float) -> AfterMap:
        each = np.eye(classifiers(len(set(y))))
        return AfterMap(np.hstack([np.kron(each, K), np.kron(each, np.ones((len(K), 1)))]))

    return compare


TRAINING = [
    (gram_matrix(np.array([[0, 0], [2, 0], [0, 2]])), np.array([0, 1, 2]), 10.0),
    (
        gram_matrix(np.array([[3, 1], [0, 0], [1, 3], [4, 1], [1, 1]])),
        np.array([8, 3, 5, 8, 3]),
        0.25,
    ),
]
HIDDEN_TRAINING: dict[str, Callable[[Generator], Any]] = {
    "three classes and a large C": lambda rng: _problem(rng, 3, 8, 10.0),
    "four classes and a small C": lambda rng: _problem(rng, 4, 10, 0.2),
    "two classes": _two_classes,
    "few or no free support vectors, and a class called 0": _special_offsets,
}


def _in_order_of_appearance(y: Array) -> Array:
    return np.array([list(y).index(label) for label in y])


def _assumes_class_numbers(train: Callable[..., Any], K: Array, y: Array, C: float) -> Any:
    """Unless the labels are 0, …, L − 1, some classifier is left with no positive example."""
    return train(K, y, C) if y.max() < len(set(y)) else solve_soft_dual(K, -np.ones(len(y)), C)


def _training_mistakes(train: Callable[..., tuple[Array, Array]]) -> list[Mistake]:
    def then(change: Callable[[Array, Array], Any]) -> Callable[..., Any]:
        return lambda *case: change(*train(*case))

    return [
        Mistake(
            then(lambda coef, theta0: (np.abs(coef), theta0)),
            "Your rows hold only the multipliers. Each classifier has its own targets, so `coef` "
            "must include them, or prediction cannot know them.",
        ),
        Mistake(
            then(lambda coef, theta0: (coef, 0 * theta0)),
            "Your offsets are all 0. Each classifier needs its own, from its own multipliers.",
        ),
        Mistake(
            then(lambda coef, theta0: (coef.T, theta0)),
            "Your `coef` has a column for each classifier. The task has a row for each.",
        ),
        Mistake(
            lambda K, y, C: train(K, _in_order_of_appearance(y), C),
            "You number the classes in the order in which they occur in `y`. They go in sorted "
            "order.",
        ),
        Mistake(lambda K, y, C: train(K, y, 1), "The given `C` is not passed to the solver."),
        Mistake(
            lambda K, y, C: _assumes_class_numbers(train, K, y, C),
            "You look for a class that has no example. The labels need not be 0, …, L − 1: take "
            "the classes from `y`.",
        ),
        Mistake(
            solve_soft_dual,
            "Lesson 4's functions are given class labels. Both need this classifier's ±1 targets.",
        ),
        Mistake(
            lambda K, y, C: (np.abs(train(K, y, C)[0]) * y, train(K, y, C)[1]),
            "You multiply the multipliers by the class labels. Multiply them by each classifier's "
            "±1 targets.",
        ),
        Mistake(
            then(lambda coef, theta0: (coef.astype(int), theta0)),
            "Your coefficients are truncated to integers. An array that copies the type of `y` "
            "holds only integers.",
        ),
    ]


def _offsets_from_coefficients(K: Array, y: Array, C: float) -> tuple[Array, list[float]]:
    coef, Y = multiclass.train_ova(K, y, C)[0], targets(y, np.unique(y))
    return coef, [soft_offset_median(row, K, signs, C) for row, signs in zip(coef, Y.T)]


TRAIN_OVA = Exercise(
    multiclass.train_ova,
    points=3,
    visible=TRAINING,
    hidden=HIDDEN_TRAINING,
    compare=_by_scores(lambda L: L),
    mistakes=[
        *_training_mistakes(multiclass.train_ova),
        Mistake(
            _offsets_from_coefficients,
            "The offset is given your signed coefficients. It needs the plain multipliers.",
        ),
    ],
)


def _packed_to_the_left(K: Array, y: Array, C: float) -> tuple[Array, Array]:
    coef, theta0 = multiclass.train_ovo(K, y, C)
    for row, pair in zip(coef, combinations(np.unique(y), 2)):
        row[:] = row[np.argsort(~np.isin(y, pair), kind="stable")]
    return coef, theta0


def _one_row_for_all(K: Array, y: Array, C: float) -> tuple[Array, Array]:
    coef, theta0 = multiclass.train_ovo(K, y, C)
    for p, pair in enumerate(combinations(np.unique(y), 2)):
        coef[p] = np.where(np.isin(y, pair), coef[p], coef[p - 1] if p else 0)
    return coef, theta0


TRAIN_OVO = Exercise(
    multiclass.train_ovo,
    points=3,
    visible=TRAINING,
    hidden=HIDDEN_TRAINING,
    compare=_by_scores(lambda L: comb(L, 2)),
    mistakes=[
        *_training_mistakes(multiclass.train_ovo),
        Mistake(
            lambda *case: tuple(-part for part in multiclass.train_ovo(*case)),
            "Every classifier has its sign reversed: the first class of a pair is the positive.",
        ),
        Mistake(
            lambda K, y, C: multiclass.train_ovo(np.diag(K), y, C),
            "The solver gets a vector where it needs a pair's block of K. Two arrays of indices "
            "in one bracket pick single entries, not rows and columns.",
        ),
        Mistake(
            _packed_to_the_left,
            "A pair's coefficients fill the start of its row. Each belongs in the column of its "
            "own example, counted in the whole training set.",
        ),
        Mistake(
            lambda K, y, C: solve_soft_dual(K[1:], np.ones(len(y) - 1), C),
            "The matrix that you pass is not the pair's own block of K. The solver and the offset "
            "both need just the pair's rows, and the same columns.",
        ),
        Mistake(
            _one_row_for_all,
            "A row still holds coefficients of earlier pairs. Each pair starts with a new row of "
            "zeros.",
        ),
    ],
)


def ovo_cost_ratio(L: Any, p: Any) -> Any:
    """The training time of OvO over that of OvA, when m examples take mᵖ."""
    return (L - 1) / 2 * (2 / L) ** p


OVO_COST_RATIO = Exercise(
    ovo_cost_ratio,
    points=2,
    symbolic=True,
    visible=[(4, 1), (4, 2), (10, 3)],
    hidden={
        "few classes": lambda rng: (rng.integers(3, 7), rng.uniform(1, 3)),
        "many classes": lambda rng: (rng.integers(10, 40), rng.uniform(1, 3)),
    },
    mistakes=[
        Mistake(
            lambda L, p: 2 * ovo_cost_ratio(L, p),
            "You train (s, t) and (t, s) separately. One is the negative of the other, so it "
            "needs no training.",
        ),
        Mistake(
            lambda L, p: (L - 1) / 2 / L**p,
            "A pair's training set holds the examples of two classes, not of one.",
        ),
        Mistake(
            lambda L, p: L * ovo_cost_ratio(L, p),
            "You compare with a single SVM on all the data. One versus all trains several.",
        ),
        Mistake(
            lambda L, p: 1 / ovo_cost_ratio(L, p),
            "The ratio is inverted: one versus one belongs in the numerator.",
        ),
        Mistake(
            lambda L, p: (L - 1) / 2,
            "That compares the numbers of classifiers. A pair's classifier also sees fewer "
            "examples.",
        ),
        Mistake(
            lambda L, p: (2 / L) ** p,
            "That compares one classifier with one. How many does each method train?",
        ),
        Mistake(
            lambda L, p: (L - 1) / L**p,
            "The power must apply to a pair's whole number of examples, its factor of 2 included.",
        ),
    ],
)
