"""Lesson 4: what the cases and mistakes of several of its topics use."""

import numpy as np
from numpy.random import Generator

from ...steps.dual import gram_matrix
from .._cases import overlapping
from .._types import Arguments, Array

NOT_RELATIVE = (
    "Tiny multipliers all count as 0. The threshold must be relative to the largest multiplier. It "
    "is not fixed, and does not depend on C."
)
NEGATIVE_SLACK = (
    "Points beyond the margin get a negative slack, which would cancel the other points' "
    "violations. A slack is never below 0."
)
NO_LABELS = (
    "Your margins lack their labels, or have them twice, which cancels them. For a negative "
    "example, a negative score gives a positive margin."
)


def random_cost(rng: Generator) -> float:
    """A C that is far from 1, so that leaving it out shows."""
    return rng.uniform(2, 5) ** rng.choice([-1, 1])


def random_problem(
    rng: Generator, n: int = 12, d: int = 2, positives: int | None = None
) -> Arguments:
    X, y = overlapping(rng, n, d, positives)
    return gram_matrix(X), y, random_cost(rng)


def rough_multipliers(rng: Generator, free: int, gap: float = 1e-10) -> Arguments:
    """Multipliers of all three kinds, far from optimal, some a `gap` from a bound."""
    K, y, C = random_problem(rng, 9 + free, 3)
    at_bounds = [0, gap, gap, gap, 1, 1 - gap, 1 - gap, 1 - gap, 1]
    return C * rng.permutation(np.r_[at_bounds, rng.uniform(0.2, 0.8, free)]), K, y, C


def in_small_units(alpha: Array, K: Array, y: Array, C: float) -> Arguments:
    """The same scores from tiny multipliers, all far below C."""
    return alpha * 1e-8, K * 1e8, y, C
