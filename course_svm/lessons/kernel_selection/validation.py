"""Lesson 12: cross-validation."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import kernel_selection as steps
from ...steps.dual import discriminant, gram_matrix
from ...steps.kernels import fit_kernel_svm, gaussian_kernel
from .._cases import line_gram, overlapping
from .._types import Arguments, Array


def _with_folds(rng: Generator, sizes: list[int], shift: float | None = None) -> Arguments:
    """The first two folds hold both classes, so every training set does.

    With a `shift` of the data, the kernel is linear, and otherwise Gaussian.
    """
    X, y = overlapping(rng, sum(sizes), 2)
    y[:2] = y[sizes[0] : sizes[0] + 2] = [1, -1]
    folds = rng.permutation(len(sizes)).repeat(sizes)
    K = gaussian_kernel(X, X, 1.5) if shift is None else gram_matrix(X + shift)
    order = rng.permutation(len(y))
    return K[np.ix_(order, order)], y[order], rng.uniform(1, 5), folds[order]


@functools.lru_cache(maxsize=256)
def _trained(K: bytes, y: tuple[float, ...], C: float) -> tuple[Array, float]:
    """Most mistakes train the same SVMs, and a first check would wait for each of them."""
    return fit_kernel_svm(np.frombuffer(K).reshape(len(y), len(y)), np.array(y), C)


def _wrong_by_fold(
    K: Array,
    y: Array,
    C: float,
    folds: Array,
    *,
    split: Callable[[Array], tuple[Array, Array]] = lambda inside: (~inside, inside),
    block: Callable[[Array, Array], Any] = lambda train, test: np.ix_(test, train),
    offset: bool = True,
    predict: Callable[[Array], Array] = np.sign,
) -> list[Array]:
    """Which examples of each fold are misclassified. Each keyword can make one slip."""
    wrong = []
    for fold in np.unique(folds):
        train, test = split(folds == fold)
        alpha, theta0 = _trained(K[np.ix_(train, train)].tobytes(), tuple(y[train]), C)
        scores = discriminant(alpha, offset * theta0, K[block(train, test)], y[train])
        wrong.append(predict(scores) != y[test])
    return wrong


def _held_out(**slip: Any) -> Callable[..., float]:
    return lambda *case: np.concatenate(_wrong_by_fold(*case, **slip)).mean()


def _some_folds(chosen: slice) -> Callable[..., float]:
    """Counts the mistakes of some folds only, among all n examples."""
    return lambda *case: np.concatenate(_wrong_by_fold(*case)[chosen]).sum() / len(case[1])


def _leave_one_out(rng: Generator, C: float) -> Arguments:
    """The classes are of equal size. At a small C, every fold's example is therefore a mistake."""
    folds = rng.permutation(6)
    y = np.where(folds < 3, -1.0, 1.0)
    return gram_matrix(y[:, None] + rng.uniform(-0.2, 0.2, (6, 2))), y, C, folds


CROSS_VALIDATION_ERROR = Exercise(
    steps.cross_validation_error,
    points=3,
    visible=[
        (line_gram(1, 2, 5, 6), [-1, -1, 1, 1], 10.0, np.array([0, 1, 0, 1])),
        (line_gram(1, 2, 6, 7, 14), [-1, -1, -1, 1, 1], 10.0, np.array([0, 1, 0, 0, 1])),
        (line_gram(1, 2, 3, 4, 8, 9, 10), [-1, -1, -1, -1, 1, 1, 1], 0.001, np.arange(7)),
    ],
    hidden={
        "folds of equal size": lambda rng: _with_folds(rng, [5] * 6),
        "folds of different sizes": lambda rng: _with_folds(rng, [8, 5, 2]),
        "data far from the origin": lambda rng: [
            _with_folds(rng, [9, 8], shift) for shift in (2, 2, 2, -1, -1)
        ],
        "one example in each fold": lambda rng: [_leave_one_out(rng, C) for C in (0.01, 10.0)],
    },
    mistakes=[
        Mistake(
            _held_out(split=lambda inside: (inside | ~inside, inside)),
            "That is the training error: the SVM has seen the fold that tests it. Train a new "
            "one for each fold, on the other folds alone.",
        ),
        Mistake(
            lambda *case: np.mean([wrong.mean() for wrong in _wrong_by_fold(*case)]),
            "You average the folds' error rates, so a point in a small fold counts for more. "
            "Every point should count the same.",
        ),
        Mistake(_held_out(offset=False), "The held-out points are scored without the offset θ₀."),
        Mistake(
            lambda *case: 1 - _held_out()(*case),
            "That is the accuracy. The task asks for the share of mistakes.",
        ),
        Mistake(
            lambda *case: np.concatenate(_wrong_by_fold(*case)).sum(),
            "That is the number of mistakes. The task asks for their share of all points.",
        ),
        Mistake(
            _held_out(split=lambda inside: (inside, ~inside)),
            "You train on one fold and test on all the others. You should test on one fold, and "
            "train on all the others.",
        ),
        Mistake(
            _held_out(block=lambda train, test: np.ix_(test, test)),
            "The arrays that you use for the scores do not match the multipliers. The block of K "
            "needs a row for each held-out example, and its columns and the labels must be the "
            "training examples'.",
        ),
        Mistake(
            lambda K, y, C, folds: fit_kernel_svm(K[folds > 0, folds > 0], y[folds > 0], C),
            "`K[rows, columns]` with two arrays picks single entries, here the diagonal. Training "
            "needs a whole block.",
        ),
        Mistake(
            _held_out(predict=lambda scores: scores),
            "You compare the scores themselves with the labels. Turn them into labels first.",
        ),
        Mistake(
            _some_folds(slice(-1)),
            "The last fold is never tested. Folds are numbered from 0, so there is one more than "
            "the largest number.",
        ),
        Mistake(_some_folds(slice(5)), "You assume five folds. `folds` says how many there are."),
        Mistake(
            lambda K, y, C, folds: _held_out()(K, y, 1, folds),
            "The given `C` is not passed to the SVM.",
        ),
        Mistake(
            lambda *case: np.concatenate(_wrong_by_fold(*case)[:-1]).mean(),
            "Your share leaves out the last fold. Every example must be tested once.",
        ),
        Mistake(
            lambda *case: _wrong_by_fold(*case)[0].mean(),
            "That is the error of the first fold alone. Every fold must be tested.",
        ),
        Mistake(
            lambda *case: _wrong_by_fold(*case)[-1].mean(),
            "That is the error of the last fold alone. Each fold's mistakes must add to the "
            "count, not replace it.",
        ),
        Mistake(
            lambda *case: np.mean([wrong.sum() for wrong in _wrong_by_fold(*case)]),
            "You divide the mistakes by the number of folds. The task asks for their share of all "
            "examples.",
        ),
    ],
)
