"""Lesson 7: what the cases and mistakes of several of its topics use."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Mistake

from .._types import Arguments, Array


def unshifted(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


OVERFLOW = (
    "The formula is right, but the exponential of a score near 1000 overflows, and near −1000 it "
    "is 0. Shifting all the scores of a row changes no probability."
)


def _random_model(rng: Generator, n: int = 7, L: int = 4, d: int = 3) -> Arguments:
    W, X = rng.normal(size=(L, d)), rng.normal(size=(n, d))
    return W, X, rng.integers(L, size=n), rng.uniform(0.1, 2)


def _classes_absent(rng: Generator) -> list[Arguments]:
    """Without the last class, and with only the first, whose scores are all 0."""
    W, X, y, lam = _random_model(rng, 4, 4, 4)
    return [(W, X, y % 3, lam), (-abs(W) * [[0], [1], [1], [1]], abs(X), 0 * y, 0.0)]


def _first_classes_only(rng: Generator) -> list[Arguments]:
    """Only class 0 occurs, and then only 0 and 1. Some scores are 0, and no lead reaches 1."""
    W = -rng.uniform(0.5, 0.9) * np.array([[0, 0], [0.5, 1], [0, 0.5]])
    return [(W, np.eye(2), np.array([0, label]), 0.5) for label in (0, 1)]


def _huge_scores(rng: Generator) -> Arguments:
    """Rows near +1000 and −1000, and a true class whose score is lower by thousands."""
    W, X, y, _ = _random_model(rng, 5)
    W[:, 0], X[:, 0] = 1, [1000, -1000, 0, 0, 0]
    W[:, 1], X[2, 1] = rng.permutation(4), 1000
    y[2] = W[:, 1].argmin()
    return W, X, y, 0.0


ORDINARY: dict[str, Callable[[Generator], Any]] = {
    "different numbers of examples, classes and features": _random_model,
    "square shapes, and a class without examples": _classes_absent,
    "only the first classes, and scores of 0": _first_classes_only,
}
HIDDEN_MODELS = ORDINARY | {"scores in the thousands": _huge_scores}
THREE_CLASSES = [[1, 0], [0, 2], [-1, 1]]
MODELS = [
    ([[0], [0]], [[2]], np.array([0]), 1.0),
    (THREE_CLASSES, [[1, 0], [0, 1], [1, 1], [2, -1]], np.array([0, 1, 1, 0]), 0.25),
    ([[1], [2]], [[1000], [-1000]], np.array([0, 0]), 0.0),
]


def loss_mistakes(loss: Callable[..., float]) -> list[Mistake]:
    return [
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, lam * len(y)) / len(y),
            "You average over the examples. This objective adds them up, which changes what λ "
            "means.",
        ),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, lam / 2),
            "Your penalty has a ½, as in the binary SVM. Here λ multiplies the squares directly.",
        ),
        Mistake(lambda W, X, y, lam: loss(W, X, y, 0), "The penalty on the weights is missing."),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, lam * len(y)),
            "You add the penalty once for each example. It belongs outside that sum.",
        ),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, 0) + lam * np.linalg.norm(W),
            "Your penalty is the length of the weights. It should be the squared length.",
        ),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, 0) + lam * W.sum() ** 2,
            "Your penalty adds weights up before it squares them. Square each entry first.",
        ),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, 0) + lam * np.linalg.norm(W, 2) ** 2,
            "For a matrix, `np.linalg.norm(W, 2)` is not the root of the summed squares, but "
            "another norm. The penalty adds up the squares of all entries.",
        ),
    ]


def gradient_mistakes(gradient: Callable[..., Array]) -> list[Mistake]:
    return [
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, lam / 2),
            "The penalty's part is half of what it should be. What is the derivative of a square?",
        ),
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, 0),
            "The penalty's part is missing. The penalty depends on every weight.",
        ),
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, lam * len(y)) / len(y),
            "You average over the examples, but the loss adds them up.",
        ),
        Mistake(
            lambda W, X, y, lam: 2 * lam * W - gradient(W, X, y, 0),
            "The examples' part has the wrong sign. Raising the true class's score lowers the "
            "loss, so its derivative is negative.",
        ),
        Mistake(
            lambda *case: gradient(*case).T,
            "Your result has a row for each feature. Like W, it needs a row for each class.",
        ),
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, lam * len(y)),
            "You add the penalty's part once for each example. It belongs outside that sum.",
        ),
    ]


def from_score_slopes(slopes: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """A gradient from `slopes(scores, truth)`, the (n, L) derivatives by the scores."""
    return lambda W, X, y, lam: slopes(X @ W.T, np.eye(len(W))[y]).T @ X + 2 * lam * W
