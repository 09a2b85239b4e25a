"""Lesson 3: the hard margin in its dual form, where examples appear only in inner products."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..solvers.qp import NoOptimumError, NotConvexError, RoundingError, solve_qp
from ._inputs import (
    Array,
    CrossGram,
    Gram,
    Labels,
    NonNegative,
    Number,
    OtherPoints,
    PerPoint,
    Points,
    checked,
    require_both_classes,
)
from .margins import _INSEPARABLE

_NEARLY_CONSTANT = (
    "rounding hides the solution, because the entries of K agree in their first five digits: "
    "centre X before you compute K, or raise gamma if the kernel is Gaussian"
)
_HUGE = (
    "rounding hides the solution, because each score is a small sum of huge terms: "
    "use a smaller C, or centre X, standardise its features and compute K in float64"
)


@checked
def gram_matrix(X: Points, Z: OtherPoints | None = None) -> Array:
    """Kᵢⱼ = xᵢᵀzⱼ for X (n, d) and Z (m, d), as (n, m). Z is X unless given.

    >>> gram_matrix([[1, 0], [1, 2]])
    array([[1., 1.],
           [1., 5.]])
    """
    return X @ (X if Z is None else Z).T


@checked
def signed_gram(K: Gram, y: Labels) -> Array:
    """Qᵢⱼ = yᵢ yⱼ Kᵢⱼ, as (n, n).

    >>> signed_gram([[1, 2], [2, 5]], [1, -1])
    array([[ 1., -2.],
           [-2.,  5.]])
    """
    return np.outer(y, y) * K


@checked
def dual_objective(alpha: PerPoint, K: Gram, y: Labels) -> float:
    """Σₜ αₜ − ½ Σᵢ Σⱼ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ, which the dual maximises.

    >>> dual_objective([2, 2], [[1, 2], [2, 4]], [-1, 1])
    2.0
    """
    return float(alpha.sum() - _squared_norm(alpha, K, y) / 2)


@checked
def solve_dual(K: Gram, y: Labels) -> Array:
    """The α (n,) that maximises `dual_objective` subject to αₜ ≥ 0 and Σₜ αₜ yₜ = 0.

    >>> solve_dual(gram_matrix([[1], [2], [5]]), [-1, 1, 1])
    array([2., 2., 0.])
    """
    require_both_classes(y)
    with _errors_about_the_data(K):
        return solve_qp(signed_gram(K, y), -np.ones(len(y)), A=y, b=0, lower=0)


@checked
def support_vectors(alpha: PerPoint, *, tol: NonNegative = 1e-6) -> Array:
    """The indices t with αₜ > tol · max α, in order.

    >>> support_vectors([2.0, 1e-9, 0.5])
    array([0, 2])
    """
    return np.flatnonzero(alpha > tol * alpha.max(initial=0))


@checked
def offset_median(alpha: PerPoint, K: Gram, y: Labels, *, tol: NonNegative = 1e-6) -> float:
    """θ₀ = the median over support vectors i of yᵢ − Σₜ αₜ yₜ Kₜᵢ.

    >>> offset_median([2, 2, 0], gram_matrix([[1], [2], [5]]), [-1, 1, 1])
    -3.0
    """
    support = support_vectors(alpha, tol=tol)
    if not support.size:
        raise ValueError("alpha has no positive entry, so no support vector gives the offset")
    return float(np.median((y - (alpha * y) @ K)[support]))


@checked
def discriminant(alpha: PerPoint, theta0: Number, K_new: CrossGram, y: Labels) -> Array:
    """f(x) = Σₜ αₜ yₜ K(x, xₜ) + θ₀, as (m,). K_new (m, n) has a row for each new x.

    >>> discriminant([2, 2], -3, gram_matrix([[0], [1.5], [4]], [[1], [2]]), [-1, 1])
    array([-3.,  0.,  5.])
    """
    return K_new @ (alpha * y) + theta0


@checked
def kernel_margin(alpha: PerPoint, K: Gram, y: Labels) -> float:
    """1/‖θ‖ = (Σᵢ Σⱼ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ)^(−1/2), which is ∞ for θ = 0.

    It is the distance to the nearest point only at the hard margin's optimum.

    >>> kernel_margin([2, 2], [[1, 2], [2, 4]], [-1, 1])
    0.5
    """
    squared_norm = _squared_norm(alpha, K, y)
    if squared_norm < -1e-6 * (abs(alpha) @ abs(K) @ abs(alpha)):
        raise ValueError("K is not a Gram matrix, since ‖θ‖² comes out negative: try is_psd")
    return squared_norm**-0.5 if squared_norm > 0 else np.inf


def _squared_norm(alpha: Array, K: Array, y: Array) -> float:
    """‖θ‖² = αᵀQα."""
    return float((alpha * y) @ K @ (alpha * y))


@contextmanager
def _errors_about_the_data(K: Array) -> Iterator[None]:
    """Say what the solver's refusals mean for K and y."""
    try:
        yield
    except NotConvexError as error:
        raise ValueError(f"K is not a Gram matrix, so the dual is not convex: {error}") from None
    except NoOptimumError:
        if 0 < np.ptp(K) < 1e-5 * abs(K).max():
            raise ValueError(f"{_INSEPARABLE}. Or {_NEARLY_CONSTANT}") from None
        raise ValueError(_INSEPARABLE) from None
    except RoundingError:
        raise ValueError(_NEARLY_CONSTANT if np.ptp(K) < 1e-5 * abs(K).max() else _HUGE) from None
