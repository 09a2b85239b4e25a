"""Lesson 3: what the cases and mistakes of several of its topics use."""

import numpy as np
from numpy.random import Generator

from ...steps import dual
from .._cases import balanced, line_gram, separable
from .._types import Arguments, Array

LINE = line_gram(1, 2, 5)
PLANE = dual.gram_matrix(np.array([[1, 2], [2, 0], [3, -1]]))


def gram_and_labels(
    rng: Generator, n: int = 7, d: int = 3, positives: int | None = None
) -> Arguments:
    X, y = separable(rng, n, d, positives)
    return dual.gram_matrix(X), y


def feasible_multipliers(rng: Generator, n: int = 7, positives: int | None = None) -> Arguments:
    K, y = gram_and_labels(rng, n, positives=positives)
    return balanced(rng.uniform(0.2, 2, n), y), K, y


def optimal_multipliers(
    rng: Generator, n: int = 9, d: int = 3, positives: int | None = None
) -> Arguments:
    K, y = gram_and_labels(rng, n, d, positives)
    alpha = dual.solve_dual(K, y)
    return np.where(alpha > 1e-3 * alpha.max(), alpha, 0), K, y


def norm2(alpha: Array, K: Array, y: Array) -> float:
    return alpha @ dual.signed_gram(K, y) @ alpha


MULTIPLIERS = [
    ([1, 1], [[1, 2], [2, 4]], [-1, 1]),
    ([2, 2, 0], LINE, [-1, 1, 1]),
    ([0.5, 0.25, 0.25], PLANE, [-1, 1, 1]),
]
PLAIN_K = "The labels are missing from the double sum: it needs the signed matrix Q, not K."
