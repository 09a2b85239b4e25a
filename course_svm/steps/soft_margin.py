"""Lesson 4: the soft margin, where a point may miss its margin, with a penalty of C for each unit.

C = ∞ is the hard margin. For a classifier without an offset, pass θ₀ = 0.
"""

import numpy as np

from ..solvers.qp import solve_qp
from ._inputs import (
    Array,
    Gram,
    Labels,
    NonNegative,
    Number,
    Penalty,
    PerPoint,
    Points,
    Weights,
    checked,
    require_both_classes,
)
from .dual import (
    _errors_about_the_data,
    _squared_norm,
    discriminant,
    dual_objective,
    signed_gram,
    support_vectors,
)
from .lagrangian import _FEASIBLE, lagrangian
from .margins import functional_margins


@checked
def slacks(theta: Weights, theta0: Number, X: Points, y: Labels) -> Array:
    """ξₜ = max(0, 1 − yₜ(θᵀxₜ + θ₀)), as (n,): how far each point falls short of margin 1.

    >>> slacks([1], 0, [[2], [0.5], [-1]], [1, 1, 1])
    array([0. , 0.5, 2. ])
    """
    return np.maximum(0, 1 - functional_margins(theta, theta0, X, y))


@checked
def soft_primal_objective(
    theta: Weights, theta0: Number, X: Points, y: Labels, C: Penalty
) -> float:
    """½‖θ‖² + C Σₜ ξₜ, with the smallest slacks that θ and θ₀ allow.

    >>> soft_primal_objective([1], 0, [[2], [0.5], [-1]], [1, 1, 1], C=2)
    5.5
    """
    return float(theta @ theta / 2) + _slack_penalty(slacks(theta, theta0, X, y), C)


@checked
def soft_lagrangian(
    theta: Weights,
    theta0: Number,
    xi: PerPoint,
    alpha: PerPoint,
    beta: PerPoint,
    X: Points,
    y: Labels,
    C: Penalty,
) -> float:
    """½‖θ‖² + C Σₜ ξₜ − Σₜ αₜ [yₜ(θᵀxₜ + θ₀) − 1 + ξₜ] − Σₜ βₜ ξₜ.

    >>> soft_lagrangian([2], 0, [1, 0], [1, 3], [2, 1], [[-1], [1]], [-1, 1], C=5)
    0.0
    """
    return (
        lagrangian(theta, theta0, alpha, X, y) + _slack_penalty(xi, C) - float((alpha + beta) @ xi)
    )


@checked
def solve_soft_dual(K: Gram, y: Labels, C: Penalty, offset: bool = True) -> Array:
    """The α (n,) that maximises `dual_objective` subject to 0 ≤ αₜ ≤ C and Σₜ αₜ yₜ = 0.

    The equality comes from θ₀, so it goes when `offset` is false.

    >>> solve_soft_dual([[1, -1], [-1, 1]], [-1, 1], C=0.25)
    array([0.25, 0.25])
    """
    require_both_classes(y)
    A, b = (y, 0) if offset else (None, None)
    with _errors_about_the_data(K):
        return solve_qp(signed_gram(K, y), -np.ones(len(y)), A=A, b=b, lower=0, upper=C)


@checked
def soft_offset_median(
    alpha: PerPoint, K: Gram, y: Labels, C: Penalty, *, tol: NonNegative = 1e-6
) -> float:
    """θ₀ = the median over free support vectors i of yᵢ − Σₜ αₜ yₜ Kₜᵢ.

    With none free, each of those values bounds θ₀ on one side, and θ₀ is the interval's midpoint.

    >>> soft_offset_median([0.25, 0.25], [[0, 0], [0, 4]], [-1, 1], C=0.25)
    -0.5
    """
    require_both_classes(y)
    implied = y - (alpha * y) @ K
    positive, below_C = _off_the_bounds(alpha, C, tol)
    if np.any(positive & below_C):
        return float(np.median(implied[positive & below_C]))
    is_lower_bound = below_C == (y > 0)
    if is_lower_bound.all() or not is_lower_bound.any():
        raise ValueError("alpha is positive in one class only, so sum(alpha * y) is not 0")
    return float(implied[is_lower_bound].max() + implied[~is_lower_bound].min()) / 2


@checked
def kkt_violation(
    alpha: PerPoint, theta0: Number, K: Gram, y: Labels, C: Penalty, *, tol: NonNegative = 1e-6
) -> float:
    """The most by which a point misses yₜf(xₜ) ≥ 1 if αₜ < C, yₜf(xₜ) ≤ 1 if αₜ > 0, or its box.

    Σₜ αₜ yₜ = 0 is not tested, because a classifier without an offset need not meet it.

    >>> kkt_violation([0.25, 0.25], 0, [[1, -1], [-1, 1]], [-1, 1], C=1)
    0.5
    """
    excess = y * discriminant(alpha, theta0, K, y) - 1
    positive, below_C = _off_the_bounds(alpha, C, tol)
    violations = np.concatenate([-excess[below_C], excess[positive], -alpha, alpha - C])
    return float(violations.max(initial=0)) + 0.0  # Adding 0 turns −0 into 0.


@checked
def duality_gap(alpha: PerPoint, theta0: Number, K: Gram, y: Labels, C: Penalty) -> float:
    """The primal objective at θ = Σₜ αₜ yₜ φ(xₜ) and θ₀, minus the dual objective at α.

    For a feasible α, neither is further than this from the optimum.

    >>> duality_gap([0.25, 0.25], 0, [[1, -1], [-1, 1]], [-1, 1], C=1)
    0.75
    """
    xi = np.maximum(0, 1 - y * discriminant(alpha, theta0, K, y))
    primal = _squared_norm(alpha, K, y) / 2 + _slack_penalty(xi, C)
    return primal - dual_objective(alpha, K, y)


def _slack_penalty(xi: Array, C: float) -> float:
    """C Σₜ ξₜ. At C = ∞, slacks that `primal_value` would overlook cost nothing."""
    if np.isinf(C):
        return 0.0 if np.all(abs(xi) <= _FEASIBLE) else float(np.copysign(C, xi.sum()))
    return C * float(xi.sum())


def _off_the_bounds(alpha: Array, C: float, tol: float) -> tuple[Array, Array]:
    """Masks of αₜ > 0 and of αₜ < C, as far as a solver's output can tell."""
    positive = np.isin(np.arange(len(alpha)), support_vectors(alpha, tol=tol))
    return positive, alpha < C * (1 - tol)
