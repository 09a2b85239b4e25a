"""Lesson 9: K(x, z) = φ(x)ᵀφ(z), computed without φ."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ._inputs import (
    Array,
    Count,
    Gram,
    Labels,
    NonNegative,
    Number,
    OtherPoints,
    Penalty,
    Points,
    Positive,
    Shape,
    checked,
)
from .feature_maps import _unless_overflowed, quadratic_features
from .soft_margin import soft_offset_median, solve_soft_dual


@checked
def quadratic_kernel_features(X: Points) -> Array:
    """The φ with φ(x)ᵀφ(z) = (1 + xᵀz)²: `quadratic_features` with √2 on each xᵢ and xᵢxⱼ, i < j.

    >>> quadratic_kernel_features([[2, 3]]) ** 2
    array([[ 1.,  8., 18., 16., 72., 81.]])
    """
    i, j = np.triu_indices(X.shape[1] + 1)  # the monomials are xᵢxⱼ, i ≤ j, with x₀ = 1
    return quadratic_features(X) * np.where(i == j, 1, np.sqrt(2))


@checked
def polynomial_kernel(
    X: Points, Z: OtherPoints, degree: Count, gamma: Positive, c: Number
) -> Array:
    """Kᵢⱼ = (γ xᵢᵀzⱼ + c)^degree: (n, d), (m, d) → (n, m). With c < 0 it need not be a kernel.

    >>> polynomial_kernel([[1, 2]], [[3, 0], [1, 1], [0, -1]], degree=2, gamma=1, c=1)
    array([[16., 16.,  1.]])
    """
    with np.errstate(over="ignore"):
        return _unless_overflowed((gamma * (X @ Z.T) + c) ** degree, degree)


@checked
def gaussian_kernel(X: Points, Z: OtherPoints, gamma: NonNegative) -> Array:
    """Kᵢⱼ = exp(−γ‖xᵢ − zⱼ‖²): (n, d), (m, d) → (n, m).

    Distances come from differences: ‖x‖² − 2xᵀz + ‖z‖² loses its digits far from the origin.

    >>> gaussian_kernel([[0, 0]], [[0, 0], [1, 0], [1, 1]], gamma=np.log(2))
    array([[1.  , 0.5 , 0.25]])
    """
    from scipy.spatial.distance import cdist

    return np.exp(-gamma * cdist(X, Z, "sqeuclidean"))


def kernel_matrix(k: Callable[[Any, Any], float], A: Iterable[Any], B: Iterable[Any]) -> Array:
    """Kᵢⱼ = k(aᵢ, bⱼ) for objects of any kind: (len(A), len(B)).

    >>> kernel_matrix(lambda s, t: len(set(s) & set(t)), ["cat", "dog"], ["car", "cod", "toga"])
    array([[2., 1., 2.],
           [0., 2., 2.]])
    """
    rows = list(A)
    columns = rows if B is A else list(B)  # An iterator can be read only once.
    K = [[Shape("").cast("k(a, b)", k(a, b), {}) for b in columns] for a in rows]
    return np.array(K).reshape(len(rows), len(columns))


@checked
def is_psd(K: Gram, *, tol: NonNegative = 1e-8) -> bool:
    """Whether K (n, n) is symmetric with no eigenvalue below 0, both to within tol · max|Kᵢⱼ|.

    >>> is_psd([[1, -1], [-1, 1]]), is_psd([[1, 2], [2, 1]])
    (True, False)
    """
    rounding = tol * np.abs(K).max(initial=0)
    return bool(np.all(np.abs(K - K.T) <= rounding) and np.all(np.linalg.eigvalsh(K) >= -rounding))


@checked
def normalize_kernel(K: Gram) -> Array:
    """Kᵢⱼ / √(Kᵢᵢ Kⱼⱼ), the kernel of φ/‖φ‖: (n, n) → (n, n).

    >>> normalize_kernel([[4, 3], [3, 9]])
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    if np.any(np.diag(K) <= 0):
        i = np.diag(K).argmin()
        raise ValueError(f"K[{i}, {i}] is {K[i, i]:g}: normalising needs every ‖φ(x)‖² above 0")
    lengths = np.sqrt(np.diag(K))
    return K / np.outer(lengths, lengths)


@checked
def fit_kernel_svm(K: Gram, y: Labels, C: Penalty) -> tuple[Array, float]:
    """The soft-margin SVM from the plain Gram matrix K (n, n), as (α, θ₀) for `discriminant`.

    >>> X, y = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [1, 1, -1, -1]
    >>> alpha, theta0 = fit_kernel_svm(polynomial_kernel(X, X, 2, 1, 1), y, C=10)
    >>> alpha.round(6), abs(round(theta0, 6))
    (array([0.125, 0.125, 0.125, 0.125]), 0.0)
    """
    alpha = solve_soft_dual(K, y, C)
    return alpha, soft_offset_median(alpha, K, y, C)
