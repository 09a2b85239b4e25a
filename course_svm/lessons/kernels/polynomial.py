"""Lesson 9: the polynomial kernel and its features."""

import math
from collections.abc import Callable

import numpy as np

from course_svm import Exercise, Mistake

from ...steps import kernels
from ...steps.feature_maps import quadratic_features
from .._types import Array
from .shared import SWAPPED, Z_IGNORED, two_sets


def _weighted(linear: float, square: float, cross: float) -> Callable[[Array], Array]:
    def features(X: Array) -> Array:
        i, j = np.triu_indices(X.shape[1])
        weights = np.r_[1, np.full(X.shape[1], linear), np.where(i == j, square, cross)]
        return quadratic_features(X) * weights

    return features


def _weights_with_squares_first(d: int) -> Array:
    return np.sqrt(np.repeat([1, 2, 1, 2], [1, d, d, math.comb(d, 2)]))


QUADRATIC_KERNEL_FEATURES = Exercise(
    kernels.quadratic_kernel_features,
    points=2,
    visible=[([[1, 1]],), ([[2], [-3]],), ([[1, 2, 3], [0, -1, 1]],)],
    hidden={
        "points in the plane": lambda rng: (rng.normal(size=(rng.integers(1, 7), 2)),),
        "three or more variables": lambda rng: (rng.normal(size=(4, rng.integers(3, 6))),),
    },
    mistakes=[
        Mistake(
            quadratic_features,
            "These are lesson 8's plain features. Their inner product has every term once, but "
            "the expanded square has some twice.",
        ),
        Mistake(
            _weighted(2, 1, 2),
            "A weight acts twice in the inner product, once through x and once through z. Yours "
            "turn the expansion's 2 into 4.",
        ),
        Mistake(
            _weighted(1, 1, 2**0.5),
            "The products are right, but the linear terms also occur twice in the expansion.",
        ),
        Mistake(
            _weighted(2**0.5, 2**0.5, 2**0.5),
            "The squares are weighted too, but each occurs only once in the expansion.",
        ),
        Mistake(
            _weighted(2**0.5, 1, 1),
            "The linear terms are right, but each product of different variables also occurs twice "
            "in the expansion.",
        ),
        Mistake(
            lambda X: 2**0.5 * quadratic_features(X),
            "One weight for every column doubles every term. Only some occur twice in the "
            "expansion.",
        ),
        Mistake(
            lambda X: quadratic_features(X) * np.sqrt([1, 2, 2, 1, 2, 1]),
            "Your result is right in the plane, but your six weights fit no other number of "
            "variables. Build the list from the number of columns of `X`.",
        ),
        Mistake(
            lambda X: quadratic_features(X) * _weights_with_squares_first(X.shape[1]),
            "The weights are right, but on the wrong columns. In lesson 8's order the squares do "
            "not all come first: x₁x₂ comes before x₂².",
        ),
        Mistake(
            lambda X: np.c_[np.ones(len(X)), 2**0.5 * X, [np.kron(x, x) for x in X]],
            "You list both x₁x₂ and x₂x₁. That gives the right kernel, but the task asks for "
            "lesson 8's columns, where one weighted product replaces both.",
        ),
        Mistake(
            lambda X: (1 + X @ X.T) ** 2,
            "That is the kernel itself, with a column for each example. The task asks for the "
            "features whose inner products give it.",
        ),
    ],
)

POLYNOMIAL_KERNEL = Exercise(
    kernels.polynomial_kernel,
    points=1,
    visible=[
        ([[1, 2]], [[3, 0], [1, 1], [0, -1]], 2, 1.0, 1.0),
        ([[1, 0], [2, 2]], [[2, 1], [-4, 1]], 3, 0.5, 3.0),
    ],
    hidden={
        "X and Z of different lengths": lambda rng: (*two_sets(rng, 4, 6), 2, rng.uniform(), 3.0),
        "an odd degree, with c = 0": lambda rng: (*two_sets(rng, 4, 4), 3, rng.uniform(), 0.0),
        "a high degree": lambda rng: (*two_sets(rng, 5, 1), 6, *rng.uniform(0.1, 0.8, 2)),
    },
    mistakes=[
        Mistake(
            lambda X, Z, degree, gamma, c: (gamma * (X @ Z.T + c)) ** degree,
            "γ scales c as well. It should scale only the inner product.",
        ),
        Mistake(
            lambda X, Z, degree, gamma, c: (gamma * X @ Z.T) ** degree + c,
            "c is added after the power. Inside it, c produces the terms of lower degree.",
        ),
        Mistake(lambda X, Z, degree, gamma, c: (X @ Z.T + c) ** degree, "γ is not used."),
        Mistake(lambda X, Z, *rest: kernels.polynomial_kernel(X, X, *rest), Z_IGNORED),
        Mistake(lambda X, Z, *rest: kernels.polynomial_kernel(Z, X, *rest), SWAPPED),
        Mistake(
            lambda X, Z, degree, gamma, c: (gamma * X @ Z.T + 1) ** degree,
            "Your result is right for c = 1 only: `c` is not used.",
        ),
        Mistake(
            lambda X, Z, degree, gamma, c: (gamma * X @ Z.T + c) ** 2,
            "Your result is right for degree 2 only: `degree` is not used.",
        ),
        Mistake(
            lambda X, Z, degree, gamma, c: gamma * (X @ Z.T + c) ** degree,
            "γ is outside the power, where it scales all degrees alike. It belongs on the inner "
            "product.",
        ),
        Mistake(
            lambda X, Z, degree, gamma, c: gamma * X @ Z.T + c**degree,
            "You apply the power only to c. It applies to the whole sum, so that needs brackets.",
        ),
        Mistake(
            lambda X, Z, degree, gamma, c: gamma * (X @ Z.T) ** degree + c,
            "You apply the power only to the inner product. Scale and add first, and take the "
            "power last.",
        ),
    ],
)
