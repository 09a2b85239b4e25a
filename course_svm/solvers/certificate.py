"""What can be proved about a point of the dual: its offset, its KKT violation and its gap.

With β = yα and g = y − Kβ, the dual is: maximise yᵀβ − ½βᵀKβ for low ≤ β ≤ high, and Σβ = 0 if
there is an offset. The bounds are (0, C) for a positive example and (−C, 0) for a negative one.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf

from .blocks import Array

EPS = float(np.finfo(float).eps)
INDEFINITE = (
    "the kernel is indefinite (not positive semidefinite) on this data, so it is no inner product "
    "and training is not a convex problem. Use a valid kernel, or set the negative eigenvalues of "
    "its matrix to zero"
)


class InseparableError(ValueError):
    """No hard margin was found."""

    def __init__(
        self,
        message: str = "the classes are not separable with this kernel, or only by a margin so "
        "thin that rounding hides it, so the hard margin C=inf cannot be met. Use a finite C, or "
        "scale the features if their sizes differ widely",
    ) -> None:
        super().__init__(message)


class Solution(NamedTuple):
    """The classifier f(x) = Σ βᵢ k(xᵢ, x) + θ₀, and how good it is."""

    beta: Array
    theta0: float
    norm: float  # ‖θ‖
    primal: float
    gap: float  # primal − dual
    violation: float
    steps: int
    theta: Array | None = None  # θ itself, from a method that finds it apart from β.

    def meets(self, tol: float) -> bool:
        """Whether both the KKT violation and the relative gap are within `tol`."""
        return self.violation <= tol and self.gap <= tol * self.primal < np.inf


def bounds(y: Array, C: Array | float) -> tuple[Array, Array]:
    """The box (low, high) that holds β."""
    return np.minimum(y * C, 0.0), np.maximum(y * C, 0.0)


def certify(
    beta: Array, g: Array, y: Array, C: Array | float, offset: bool, steps: int, scale: float
) -> Solution:
    """Judge a feasible β by g = y − Kβ, where `scale` is the largest Kᵢᵢ.

    A violation below the rounding error of g would be luck, so no less than that is claimed.
    """
    low, high = bounds(y, C)
    *_, top, bottom = pulls(beta, g, low, high, offset)
    theta0 = best_offset(beta, g, low, high) if offset else 0.0
    norm2 = max(float(beta @ (y - g)), 0.0)
    dual = float(beta @ y) - norm2 / 2
    gap = duality_gap(beta, g - theta0, low, high, dual)
    violation = max(top - bottom, noise(beta, scale))
    return Solution(beta, theta0, norm2**0.5, dual + gap, gap, violation, steps)


def noise(beta: Array, scale: float) -> float:
    """A low estimate of the rounding error in Kβ, where `scale` is the largest Kᵢᵢ."""
    return float(EPS * scale * np.abs(beta).max() / 16)


def pulls(
    beta: Array, g: Array, low: Array, high: Array, offset: bool
) -> tuple[Array, Array, float, float]:
    """g where β can rise and g where it can fall, with the greatest and the least of them.

    The optimum is where top ≤ bottom. Without an offset the two are spread evenly about 0.
    """
    rise, fall = np.where(beta < high, g, -np.inf), np.where(beta > low, g, np.inf)
    top, bottom = float(rise.max()), float(fall.min())
    if not offset:
        top, bottom = max(top, -bottom), min(-top, bottom)
    return rise, fall, top, bottom


def best_offset(beta: Array, g: Array, low: Array, high: Array) -> float:
    """The median of g over the free multipliers, else the middle of the optimal interval."""
    free = g[(beta > low) & (beta < high)]
    if len(free):
        return float(np.median(free))
    *_, top, bottom = pulls(beta, g, low, high, True)
    return (top + bottom) / 2


def duality_gap(beta: Array, residual: Array, low: Array, high: Array, dual: float) -> float:
    """Primal − dual, from residual = y − f(x), as a sum of terms that cannot cancel.

    A hard margin allows no slack, so its primal point is θ scaled until every margin reaches 1.
    """
    if np.isfinite(high - low).all():
        return float((np.where(residual > 0, high, low) - beta) @ residual)
    margin = 1 - np.where(high > 0, residual, -residual).max()
    if margin <= 0:
        return np.inf
    return max(float((np.abs(beta).sum() - dual) / margin**2 - dual), 0.0)


def require_psd(K: Array) -> None:
    """Refuse a matrix that no kernel could give. Single-precision rounding is forgiven."""
    slack = 1e-6 * np.abs(K).max() * np.sqrt(len(K)) or 1.0
    if np.abs(K - K.T).max() > slack:
        raise ValueError("the kernel is not symmetric: k(x, z) differs from k(z, x)")
    shifted = np.array(K, order="F")
    shifted.flat[:: len(K) + 1] += slack
    if dpotrf(shifted, overwrite_a=1, clean=0)[1]:
        raise ValueError(INDEFINITE)


def require_finite(values: Array) -> Array:
    """Refuse kernel values, or sums of them, that are not numbers."""
    if not np.isfinite(values).all():
        raise ValueError("the kernel gave NaN or infinity. If it overflowed, scale the features")
    return values
