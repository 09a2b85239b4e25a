"""Solving the three duals that the student derives without help."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake, Optimal

from ...solvers.qp import solve_qp
from .._cases import optimal_dual, overlapping, separable
from .._types import Arguments, Array

_K = np.outer([0.0, 1, 2, 4], [0.0, 1, 2, 4])
_Y = np.array([-1.0, 1, -1, 1])


def _svm(K: Array, y: Array, upper: Any = np.inf, offset: bool = True) -> Array:
    A, b = (y, 0) if offset else (None, None)
    return solve_qp(np.outer(y, y) * K, -np.ones(len(y)), A=A, b=b, lower=0, upper=upper)


def _classes(rng: Generator, apart: bool = False) -> tuple[Array, Array]:
    X, y = (separable if apart else overlapping)(rng, int(rng.integers(7, 12)), 2)
    X -= X[0]  # An example at the origin has a row of zeros in K.
    return X @ X.T, y


def _on_diagonal(K: Array, amount: float) -> Array:
    return K + amount * np.eye(len(K))


def solve_squared_slack_dual(K: Array, y: Array, C: float) -> Array:
    return _svm(_on_diagonal(K, 1 / (2 * C)), y)


def _far_from_the_boundary(rng: Generator) -> Arguments:
    """The first example has a row of zeros in K, and only α ≥ 0 keeps its multiplier at 0."""
    x = np.array([0, rng.uniform(4, 5), 6, rng.uniform(7, 8)])
    return np.outer(x, x), rng.choice([-1, 1]) * np.array([-1.0, -1, 1, 1]), rng.uniform(1, 3)


SOLVE_SQUARED_SLACK_DUAL = Exercise(
    solve_squared_slack_dual,
    points=2,
    visible=[([[1, 2], [2, 4]], [-1, 1], 2.0), (_K, _Y, 2.0)],
    hidden={
        "overlapping classes": lambda rng: (*_classes(rng), rng.uniform(0.5, 3)),
        "separable classes and a small C": lambda rng: (
            *_classes(rng, apart=True),
            rng.uniform(0.05, 0.3),
        ),
        "an example at the origin, far beyond the margin": _far_from_the_boundary,
    },
    compare=lambda K, y, C: optimal_dual(_on_diagonal(K, 1 / (2 * C)), y),
    mistakes=[
        Mistake(
            lambda K, y, C: _svm(_on_diagonal(K, 1 / (4 * C)), y),
            "The new term is half as large as it should be. cvxopt puts its own ½ in front of P.",
        ),
        Mistake(
            lambda K, y, C: _svm(_on_diagonal(K, 1 / (2 * C)), y, C),
            "Your multipliers have the upper bound C. Does your dual have that constraint?",
        ),
        Mistake(
            lambda K, y, C: _svm(K, y, C),
            "This solves the dual for a cost that is linear in the slack, not for its square.",
        ),
    ],
)


def solve_class_cost_dual(K: Array, y: Array, c: Array) -> Array:
    return _svm(K, y, c)


def _costly(rng: Generator, label: int) -> Arguments:
    K, y = _classes(rng)
    return K, y, np.where(y == label, rng.uniform(2, 4), rng.uniform(0.2, 0.5))


SOLVE_CLASS_COST_DUAL = Exercise(
    solve_class_cost_dual,
    points=1,
    samples=2,
    visible=[(_K, _Y, [0.25, 2, 0.25, 2]), (_K, _Y, [3, 0.5, 3, 0.5])],
    hidden={
        "a costly positive class": lambda rng: _costly(rng, 1),
        "a costly negative class": lambda rng: _costly(rng, -1),
    },
    compare=optimal_dual,
    mistakes=[
        Mistake(
            lambda K, y, c: _svm(K, y, c.max()),
            "All your multipliers have the same upper bound. Each example has its own cost.",
        ),
        Mistake(
            lambda K, y, c: _svm(K, y, c, offset=False),
            "The solver is not given the equality constraint. This problem still has an offset.",
        ),
    ],
)


def _regression(K: Array, y: Array, C: float, eps: float) -> Optimal:
    """The dual in α and β, concatenated."""
    n = len(y)
    G, h = np.vstack([-np.eye(2 * n), np.eye(2 * n)]), np.repeat([0.0, C], 2 * n)
    P, q = np.block([[K, -K], [-K, K]]), np.append(eps - y, eps + y)
    return Optimal(P, q, G, h, np.repeat([[1.0, -1.0]], n, axis=1), np.zeros(1))


def solve_regression_dual(K: Array, y: Array, C: float, eps: float) -> tuple[Array, Array]:
    dual = _regression(K, y, C, eps)
    both = solve_qp(dual.P, dual.q, A=dual.A, b=dual.b, lower=0, upper=C)
    return both[: len(y)], both[len(y) :]


def _targets(rng: Generator, shift: float, eps: float) -> Arguments:
    X = rng.normal(size=(int(rng.integers(6, 10)), 2))
    return X @ X.T, X @ [2, -1] + shift + rng.normal(size=len(X)), rng.uniform(0.5, 2), eps


def _outlier_at_the_origin(rng: Generator) -> Arguments:
    """It has a row of zeros in K. One of its multipliers is at 0, and the other at C."""
    K, y, C, eps = _targets(rng, 0, 0.3)
    K[0], K[:, 0], y[0] = 0, 0, rng.choice([-20, 20])
    return K, y, C, eps


SOLVE_REGRESSION_DUAL = Exercise(
    solve_regression_dual,
    points=2,
    visible=[([[0, 0], [0, 1]], [0, 2], 5.0, 0.5), (_K, [1, 3, 2, 6], 1.0, 0.25)],
    hidden={
        "targets far from 0": lambda rng: _targets(rng, -10, 0.2),
        "a wide tube": lambda rng: _targets(rng, 0, 0.8),
        "an outlier at the origin": _outlier_at_the_origin,
    },
    compare=_regression,
    mistakes=[
        Mistake(
            lambda K, y, C, eps: solve_regression_dual(K, -y, C, eps),
            "α and β are swapped. Check their order, and the sign of y in the linear term.",
        ),
        Mistake(
            lambda K, y, C, eps: solve_regression_dual(K, y, C, 0.0),
            "Your result is optimal for ε = 0. The term with ε is missing from the linear part.",
        ),
    ],
)
