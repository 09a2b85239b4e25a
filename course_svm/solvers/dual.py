"""The problem that the SVM solvers share, and the form of their answers.

With β = yα and g = y − Kβ, the dual is: maximise yᵀβ − ½βᵀKβ for low ≤ β ≤ high, and Σβ = 0 if
there is an offset. The bounds are (0, C) for a positive example and (−C, 0) for a negative one.
"""

from typing import Any, NamedTuple

import numpy as np

from . import Array

NO_MARGIN = (
    "the classes are not separable with this kernel, or only by a margin so thin that rounding "
    "hides it, so the hard margin C=inf cannot be met. Use a finite C, or scale the features if "
    "their sizes differ widely"
)


class InseparableError(ValueError):
    """No hard margin was found."""


class Point(NamedTuple):
    """Multipliers with their gradient and their box. Solvers change β and g in place."""

    beta: Array
    g: Array
    low: Array
    high: Array


class Solution(NamedTuple):
    """The classifier f(x) = Σ βᵢ k(xᵢ, x) + θ₀, and how good it is. A batch has arrays of these."""

    beta: Array
    theta0: Any
    norm: Any  # ‖θ‖
    primal: Any
    gap: Any  # primal − dual
    violation: Any
    steps: Any
    theta: Array | None = None  # θ itself, from a method that finds it apart from β.

    def meets(self, tol: float) -> Any:
        """Whether both the KKT violation and the relative gap are within `tol`."""
        return (self.violation <= tol) & (self.gap <= tol * self.primal) & (self.primal < np.inf)


def bounds(y: Array, C: Array | float) -> tuple[Array, Array]:
    """The box (low, high) that holds β."""
    return np.minimum(y * C, 0.0), np.maximum(y * C, 0.0)


def feasible(alpha: Array, y: Array, C: Array) -> Array:
    """β = yα with Σβ = 0. The surplus comes off the heavier class, free multipliers first."""
    alpha, surplus = alpha.copy(), alpha @ y
    heavy = np.flatnonzero(alpha * y * surplus > 0)
    heavy = heavy[np.argsort(alpha[heavy] / C[heavy])]
    before = np.cumsum(alpha[heavy]) - alpha[heavy]
    alpha[heavy] -= np.clip(abs(surplus) - before, 0.0, alpha[heavy])
    return alpha * y
