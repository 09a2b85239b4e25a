"""Lesson 2: what the cases and mistakes of several of its topics use."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from .._cases import balanced, labels, with_margins
from .._types import Arguments

PAIR, TRIO = [[1, 0], [2, 2]], [[0, 1], [2, 1], [3, -1]]


def examples(rng: Generator, n: int, d: int, positives: int | None = None) -> Arguments:
    """Multipliers whose classes are far from balanced, with X and y."""
    y = labels(rng, n, positives)
    alpha = balanced(rng.uniform(0.2, 2, n), y) * np.where(y == rng.choice([-1, 1]), 2, 1)
    return alpha, rng.normal(size=(n, d)), y


def _arguments(rng: Generator, n: int, d: int) -> Arguments:
    return rng.normal(size=d), rng.uniform(1, 2), *examples(rng, n, d)


def _wide_margins(rng: Generator) -> Arguments:
    """Every constraint holds by far, which makes the Lagrangian negative."""
    theta, theta0, alpha, X, y = _arguments(rng, 4, 4)
    return theta, theta0, alpha, with_margins(X, y, theta, theta0, rng.uniform(20, 30, 4)), y


ARGUMENTS = [
    ([2, 0], -3.0, [1, 2], PAIR, [-1, 1]),
    ([1, -1], 1.0, [3, 2], PAIR, [1, -1]),
    ([3, 4], -5.0, [2, 1, 0.5], TRIO, [-1, 1, 1]),
]
SHAPES: dict[str, Callable[[Generator], Any]] = {
    "more examples than features": lambda rng: _arguments(rng, 7, 3),
    "as many examples as features": lambda rng: [_arguments(rng, 4, 4), _wide_margins(rng)],
}
