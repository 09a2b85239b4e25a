"""Lesson 1: a linear classifier, its margins, and the widest margin as a quadratic program."""

import numpy as np

from ..solvers.qp import NoOptimumError, solve_qp
from ._inputs import Array, Labels, Number, Points, Weights, checked, require_both_classes

_INSEPARABLE = "the classes are not separable, so there is no hard margin: use a finite C"


@checked
def decision_values(theta: Weights, theta0: Number, X: Points) -> Array:
    """f(xₜ) = θᵀxₜ + θ₀ for each row of X (n, d), as (n,).

    >>> decision_values([3, 4], -5, [[1, 1], [0, 0]])
    array([ 2., -5.])
    """
    return X @ theta + theta0


def classify(scores: Array) -> Array:
    """+1 where a score is 0 or more and −1 elsewhere, in the shape of `scores`.

    >>> classify([2.0, 0.0, -0.5])
    array([ 1,  1, -1])
    """
    scores = np.asarray(scores, dtype=float)
    if np.isnan(scores).any():
        raise ValueError("scores must hold numbers, but holds NaN")
    return np.where(scores >= 0, 1, -1)


@checked
def functional_margins(theta: Weights, theta0: Number, X: Points, y: Labels) -> Array:
    """yₜ(θᵀxₜ + θ₀), as (n,): positive on the right side of the boundary.

    >>> functional_margins([3, 4], -5, [[1, 1], [0, 0]], [1, -1])
    array([2., 5.])
    """
    return y * decision_values(theta, theta0, X)


@checked
def geometric_margins(theta: Weights, theta0: Number, X: Points, y: Labels) -> Array:
    """yₜ(θᵀxₜ + θ₀)/‖θ‖, as (n,): the distance to the boundary, negative on the wrong side.

    >>> geometric_margins([3, 4], -5, [[1, 1], [0, 0]], [1, 1])
    array([ 0.4, -1. ])
    """
    return functional_margins(theta, theta0, X, y) / _length(theta)


@checked
def project_onto_boundary(theta: Weights, theta0: Number, X: Points) -> Array:
    """xₜ − f(xₜ) θ/‖θ‖², as (n, d): the nearest point of the boundary to each row.

    >>> project_onto_boundary([0, 2], -2, [[5, 3]])
    array([[5., 1.]])
    """
    return X - np.outer(decision_values(theta, theta0, X), theta) / _length(theta) ** 2


@checked
def solve_primal(X: Points, y: Labels) -> tuple[Array, float]:
    """The (θ, θ₀) that minimise ½‖θ‖² subject to yₜ(θᵀxₜ + θ₀) ≥ 1.

    >>> theta, theta0 = solve_primal([[1], [2], [5]], [-1, 1, 1])
    >>> theta.round(9), round(theta0, 9)
    (array([2.]), -3.0)
    """
    require_both_classes(y)
    n, d = X.shape
    # Moving and resizing the data moves and resizes the answer, and reduces rounding error.
    center, size = X.mean(axis=0), np.ptp(X, axis=0).max(initial=0) or 1.0
    G = -y[:, None] * np.c_[(X - center) / size, np.ones(n)]
    try:
        solution = solve_qp(np.diag([1] * d + [0]), np.zeros(d + 1), G, -np.ones(n))
    except NoOptimumError:
        raise ValueError(_INSEPARABLE) from None
    theta = solution[:d] / size
    return theta, float(solution[d] - theta @ center)


def _length(theta: Array) -> float:
    if not theta.any():
        raise ValueError("theta is zero, so there is no boundary")
    return float(np.linalg.norm(theta))
