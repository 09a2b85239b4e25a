"""Lesson 8: a linear model on features φ(x) is a curved model on x."""

import math
from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np

from ._inputs import Array, Count, Labels, Penalty, Points, Shape, checked
from .dual import gram_matrix
from .lagrangian import theta_from_alpha
from .soft_margin import soft_offset_median, solve_soft_dual

_MOST_FEATURES = 10**6
_MOST_ENTRIES = 2**27  # 1 GiB of float64


@checked
def circle_features(X: Points) -> Array:
    """φ(x) = (1, x₁², …, x_d²) for each row: (n, d) → (n, 1 + d).

    >>> circle_features([[2, -3]])
    array([[1., 4., 9.]])
    """
    return np.column_stack([np.ones(len(X)), X**2])


def quadratic_features(X: Points) -> Array:
    """φ₂(x) = (1, x₁, …, x_d, x₁², x₁x₂, …, x_d²) for each row: (n, d) → (n, (d + 1)(d + 2)/2).

    >>> quadratic_features([[2, 3]])
    array([[1., 2., 3., 4., 6., 9.]])
    """
    return polynomial_features(X, 2)


@checked
def polynomial_dimension(d: Count, degree: Count) -> int:
    """The number of monomials in d variables up to `degree`, with the constant: C(d + degree, d).

    >>> polynomial_dimension(3, 3)
    20
    """
    return math.comb(int(d + degree), int(d))


@checked
def polynomial_features(X: Points, degree: Count) -> Array:
    """Every monomial up to `degree`, once each and lowest first: (n, d) → (n, C(d + degree, d)).

    A map of more than a million features, or more than 1 GiB, is refused.

    >>> polynomial_features([[2, 3]], 3)
    array([[ 1.,  2.,  3.,  4.,  6.,  9.,  8., 12., 18., 27.]])
    """
    (n, d), degree = X.shape, int(degree)
    _require_room(n, d, degree)
    monomials = (m for k in range(degree + 1) for m in combinations_with_replacement(range(d), k))
    with np.errstate(over="ignore", invalid="ignore"):
        features = np.column_stack([X[:, m].prod(axis=1) for m in monomials])
    return _unless_overflowed(features, degree)


@checked
def transform_and_fit(
    phi: Callable[[Array], Array], X: Points, y: Labels, C: Penalty
) -> tuple[Array, float]:
    """The soft-margin SVM on the rows of φ(X), as (θ, θ₀): it predicts sign(θᵀφ(x) + θ₀).

    `phi` maps (n, d) to (n, D), and θ is (D,). A constant feature gets weight Σ αₜyₜ = 0.

    >>> theta, theta0 = transform_and_fit(np.square, [[-2], [0], [2]], [-1, 1, -1], C=10)
    >>> theta.round(6), round(theta0, 6)
    (array([-0.5]), 1.0)
    """
    Z = np.asarray(Shape("n D").cast("phi(X)", phi(X), {"n": ("X", len(X))}))
    K = gram_matrix(Z)
    alpha = solve_soft_dual(K, y, C)
    return theta_from_alpha(alpha, Z, y), soft_offset_median(alpha, K, y, C)


def _require_room(n: int, d: int, degree: int) -> None:
    dimension = polynomial_dimension(d, degree)
    if dimension > _MOST_FEATURES or n * dimension > _MOST_ENTRIES:
        raise ValueError(
            f"degree {degree} in {d} variables makes {dimension:,} features, too many to hold "
            f"for X of shape {n, d}: lower the degree, or use polynomial_kernel, which builds none"
        )


def _unless_overflowed(powers: Array, degree: int) -> Array:
    if not np.isfinite(powers).all():
        raise ValueError(f"degree {degree:g} overflows float64: scale X down or lower the degree")
    return powers
