"""Lesson 1: what the cases and mistakes of several of its topics use."""

import numpy as np
from numpy.random import Generator

from ...steps import margins
from .._types import Arguments

f, norm = margins.decision_values, np.linalg.norm


def unlabelled(rng: Generator, n: int = 6, d: int = 3) -> Arguments:
    return rng.uniform(1, 3, d) * rng.choice([-1, 1], d), rng.uniform(1, 3), rng.normal(size=(n, d))


def labelled(rng: Generator, wrong: int, d: int = 3) -> Arguments:
    """A classifier, and seven examples of which it gets `wrong` wrong."""
    theta, theta0, X = unlabelled(rng, 7, d)
    X[0] -= 2 * max(f(theta, theta0, X)[0], 0) * theta / (theta @ theta)  # a negative score
    y = np.sign(f(theta, theta0, X)) * np.where(np.arange(7) < 7 - wrong, 1, -1)
    return theta, theta0, X, y


UNLABELLED = [
    ([3, 4], -5.0, [[3, 4], [0, 0]]),
    ([0, 2], -2.0, [[5, 3], [1, 1], [2, -2]]),
]
SHAPES = {
    "more examples than features": unlabelled,
    "as many examples as features": lambda rng: unlabelled(rng, 4, 4),
    "a single example": lambda rng: unlabelled(rng, 1, 5),
}

LABELLED = [
    ([3, 4], -5.0, [[1, 1], [0, 0]], [1, -1]),
    ([0, 2], -2.0, [[5, 3], [1, 2], [2, -2]], [1, -1, 1]),
]
SIDES = {
    "every example on its own side": lambda rng: labelled(rng, 0),
    "some examples on the wrong side": lambda rng: labelled(rng, 3, 4),
}
NO_LABEL = (
    "The labels are missing, so a negative example looks wrong when it is right. A margin is "
    "positive on the example's own side."
)
ABSOLUTE = (
    "Your margins are never negative, which hides the errors. An example on the wrong side must "
    "have a negative margin, and only its label shows which side is wrong."
)
SMALLEST = "You return the smallest margin. The task asks for the margin of every example."
