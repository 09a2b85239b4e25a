"""Lesson 9: the Gaussian kernel and its features."""

import math
from typing import Any

import numpy as np

from course_svm import Exercise, Mistake

from ...steps import kernels
from .._types import Array
from .shared import SWAPPED, Z_IGNORED, two_sets


def _distances(X: Array, Z: Array) -> Array:
    return np.linalg.norm(X[:, None] - Z, axis=2)


GAUSSIAN_KERNEL = Exercise(
    kernels.gaussian_kernel,
    points=2,
    visible=[
        ([[0, 0]], [[0, 0], [1, 0], [1, 1]], 1.0),
        ([[0, 0], [1, 2]], [[2, 0], [1, 1]], 0.25),
        ([[1e9]], [[1e9 + 1], [1e9 + 2]], 0.5),
    ],
    hidden={
        "X and Z of different lengths": lambda rng: (*two_sets(rng, 4, 6), rng.uniform(0.1, 0.6)),
        "X against itself": lambda rng: (X := rng.normal(size=(4, 4)), X, rng.uniform(0.1, 0.6)),
        "a large γ": lambda rng: (*(X / 5 for X in two_sets(rng, 3, 3)), rng.uniform(5, 20)),
        "points far from the origin": lambda rng: (*(X + 1e7 for X in two_sets(rng, 5, 2)), 0.3),
    },
    mistakes=[
        Mistake(
            lambda X, Z, gamma: np.exp(-gamma * _distances(X, Z)),
            "The distance is not squared. That is another kernel, with a sharp peak at distance 0.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(-((_distances(X, Z) / gamma) ** 2) / 2),
            "You treat γ as the width σ. It multiplies the squared distance, so a larger γ makes "
            "the kernel narrower.",
        ),
        Mistake(
            lambda X, Z, gamma: kernels.gaussian_kernel(X, Z, gamma / 2),
            "There is an extra factor ½ in the exponent. The normal density has one, but here it "
            "is part of γ.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(gamma * _distances(X, Z) ** 2),
            "Your similarity grows with the distance. It should fall from 1 toward 0.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(
                -gamma * ((X**2).sum(axis=1)[:, None] - 2 * X @ Z.T + (Z**2).sum(axis=1))
            ),
            "Your result is right near the origin, but far from it ‖x‖² − 2xᵀz + ‖z‖² subtracts "
            "huge, nearly equal numbers, and the rounding error can be larger than the result. "
            "Subtract before you square.",
        ),
        Mistake(lambda X, Z, gamma: kernels.gaussian_kernel(X, X, gamma), Z_IGNORED),
        Mistake(lambda X, Z, gamma: kernels.gaussian_kernel(Z, X, gamma), SWAPPED),
        Mistake(
            lambda X, Z, gamma: kernels.gaussian_kernel(X, Z, gamma**2),
            "γ is squared along with the distance. Only the distance should be squared.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(-gamma * _distances(X, Z)) ** 2,
            "You square the exponential. The square belongs on the distance, inside it.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(-gamma * (X[:, None] - Z).sum(axis=2) ** 2),
            "You add the coordinates' differences and then square, so they can cancel. Square "
            "each one first.",
        ),
        Mistake(
            lambda X, Z, gamma: kernels.gaussian_kernel(X, Z, gamma / X.shape[1]),
            "You average the coordinates' squared differences. A squared distance is their sum.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(-gamma * (X[:, None] - Z) ** 2).sum(axis=2),
            "You take an exponential for each coordinate and add them. The sum belongs inside the "
            "exponent.",
        ),
        Mistake(
            lambda X, Z, gamma: -gamma * _distances(X, Z) ** 2,
            "That is the exponent. The exponential itself is missing.",
        ),
        Mistake(
            lambda X, Z, gamma: np.exp(-gamma * np.linalg.norm(X - Z) ** 2),
            "`X - Z` subtracts only rows with the same index, and its norm is one number. Every "
            "row of `X` needs its own distance to every row of `Z`.",
        ),
    ],
)


def _series_term(x: Any, rate: Any, k: Any, root: float = 0.5) -> Any:
    import sympy

    return (rate**k / sympy.factorial(k)) ** root * x**k


def _gaussian_factor(x: Any, gamma: Any) -> Any:
    import sympy

    return sympy.exp(-gamma * x**2)


def gaussian_feature(x: Any, gamma: Any, k: Any) -> Any:
    """Feature k of the Gaussian kernel on the line: exp(−γx²) √((2γ)ᵏ/k!) xᵏ."""
    return _gaussian_factor(x, gamma) * _series_term(x, 2 * gamma, k)


def _factorial_unshared(x: Any, gamma: Any, k: Any) -> Any:
    return gaussian_feature(x, gamma, k) * _series_term(1, 1, k)


GAUSSIAN_FEATURE = Exercise(
    gaussian_feature,
    points=2,
    symbolic=True,
    visible=[(1, 1, 0), (-1, 0.5, 1), (2, 0.25, 3)],
    hidden={
        "an even k": lambda rng: (*rng.uniform(0.5, 1.5, 2), 2 * rng.integers(1, 4)),
        "an odd k, and a negative x": lambda rng: (
            *rng.uniform([-1.5, 0.5], [-0.5, 1.5]),
            2 * rng.integers(1, 4) + 1,
        ),
    },
    mistakes=[
        Mistake(
            lambda x, gamma, k: _gaussian_factor(x, gamma) * _series_term(x, 2 * gamma, k, root=1),
            "Your feature contains the whole coefficient of its term, so φₖ(x)φₖ(z) contains it "
            "twice. Share it between x and z.",
        ),
        Mistake(
            lambda x, gamma, k: _series_term(x, 2 * gamma, k),
            "These are the features of exp(2γxz) alone. One of the other two factors belongs to "
            "x as well.",
        ),
        Mistake(
            lambda x, gamma, k: _gaussian_factor(x, gamma) * _series_term(x, gamma, k),
            "A factor 2 is missing: the middle term of (x − z)² has one, and it goes into the "
            "series.",
        ),
        Mistake(
            lambda x, gamma, k: _gaussian_factor(x, gamma / 2) * _series_term(x, 2 * gamma, k),
            "You split the factor that depends only on x. Keep it whole: z has its own factor.",
        ),
        Mistake(
            lambda x, gamma, k: gaussian_feature(abs(x), gamma, k),
            "Your result is right for x > 0, but a root of a square has lost the sign of x. An odd "
            "feature is negative for x < 0.",
        ),
        Mistake(
            lambda x, gamma, k: _gaussian_factor(x, gamma) * _series_term(1, 2 * gamma * x, k),
            "The power of x is under the root. Keep it whole, since z has its own power. For x < 0 "
            "the root is not real.",
        ),
        Mistake(
            _factorial_unshared,
            "The whole k! is in your feature, so φₖ(x)φₖ(z) divides by it twice. It must be "
            "shared too.",
        ),
        Mistake(
            lambda x, gamma, k: gaussian_feature(x, gamma, k) * (2 * gamma) ** (k / 2),
            "The whole power of 2γ is in your feature, so φₖ(x)φₖ(z) contains it twice. It must be "
            "shared, as k! is.",
        ),
        Mistake(
            lambda x, gamma, k: _gaussian_factor(x, gamma) * _series_term(x, gamma, k) * 2**0.5,
            "You apply the power k to γ but not to the 2. In the series it applies to both.",
        ),
        Mistake(
            lambda x, gamma, k: math.factorial(k),
            "`k` is a symbol, and Python's `math.factorial` and `range` take only numbers. SymPy "
            "has a factorial of its own.",
        ),
    ],
)
