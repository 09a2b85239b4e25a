"""Lesson 11: the student kernelises the perceptron."""

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from .._cases import labels
from .._types import Arguments, Array


def kernel_perceptron(K: Array, y: Array, epochs: int) -> Array:
    alpha = np.zeros(len(y))
    for t in list(range(len(y))) * epochs:
        if y[t] * ((alpha * y) @ K[:, t]) <= 0:
            alpha[t] += 1
    return alpha


def _all_at_once(K: Array, y: Array, epochs: int) -> Array:
    alpha = np.zeros(len(y))
    for _ in range(epochs):
        alpha += y * ((alpha * y) @ K) <= 0
    return alpha


def _case(rng: Generator, degree: int, unit: float = 1) -> Arguments:
    """Whole numbers, so that a score of exactly 0 does not depend on rounding."""
    X = rng.integers(-3, 4, size=(int(rng.integers(6, 10)), 2))
    return unit * (1.0 + X @ X.T) ** degree, labels(rng, len(X)), int(rng.integers(3, 7))


KERNEL_PERCEPTRON = Exercise(
    kernel_perceptron,
    points=2,
    visible=[([[2, 3], [3, 5]], [-1, 1], 3), ([[2, 1, 0], [1, 1, 1], [0, 1, 2]], [1, 1, -1], 2)],
    hidden={
        "a linear kernel": lambda rng: _case(rng, 1),
        "a quadratic kernel": lambda rng: _case(rng, 2, 2.0**-30),
    },
    mistakes=[
        Mistake(
            lambda K, y, epochs: np.zeros(len(y)),
            "No example is ever updated. At the start every score is 0, which counts as a mistake.",
        ),
        Mistake(
            lambda K, y, epochs: y * kernel_perceptron(K, y, epochs),
            "Your coefficients include the labels' signs. In the task, yₜ is a separate factor and "
            "not part of αₜ.",
        ),
        Mistake(
            lambda K, y, epochs: kernel_perceptron(K, y, 1),
            "Only one pass has any effect. Each pass must go on from the α of the one before.",
        ),
        Mistake(
            _all_at_once,
            "You compute all the scores once in each pass. An update changes the next score.",
        ),
    ],
)
