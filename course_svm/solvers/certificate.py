"""What can be proved about a point of the dual: its offset, its KKT violation and its gap.

With β = yα and g = y − Kβ, the dual is: maximise yᵀβ − ½βᵀKβ for low ≤ β ≤ high, and Σβ = 0 if
there is an offset. The bounds are (0, C) for a positive example and (−C, 0) for a negative one.
An example with C = 0 takes no part.

Everything here takes one problem, or a batch with a problem in each row and a result for each.
"""

from typing import Any, NamedTuple

import numpy as np

from . import EPS, Array

# Rounding excuses a margin that falls short of 1 by this much at most, as in the lessons.
_MET = 1e-6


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
    """The classifier f(x) = Σ βᵢ k(xᵢ, x) + θ₀, and how good it is. A batch has arrays of these."""

    beta: Array
    theta0: Any
    norm: Any  # ‖θ‖
    primal: Any
    gap: Any  # primal − dual
    violation: Any
    steps: Any
    theta: Array | None = None  # θ itself, from a method that finds it apart from β.

    def pick(self, k: int) -> "Solution":
        """The k-th of a batch."""
        return Solution(*(field[k] for field in self[:-1]))

    def meets(self, tol: float) -> Any:
        """Whether both the KKT violation and the relative gap are within `tol`."""
        return (self.violation <= tol) & (self.gap <= tol * self.primal) & (self.primal < np.inf)


class Slopes(NamedTuple):
    """The dual's slope g along each multiplier that can move. At the optimum, top ≤ bottom."""

    rise: Array  # g where β can rise, and −∞ elsewhere.
    fall: Array  # g where β can fall, and +∞ elsewhere.
    top: Any  # The greatest of `rise`.
    bottom: Any  # The least of `fall`.

    @property
    def violation(self) -> Any:
        """The KKT violation."""
        return self.top - self.bottom


class Iterate(NamedTuple):
    """Multipliers with their gradient and their box. Solvers change β and g in place."""

    beta: Array
    g: Array
    low: Array
    high: Array

    def only(self, chosen: Array | int) -> "Iterate":
        """Some multipliers of one problem, or some problems of a batch."""
        return Iterate(self.beta[chosen], self.g[chosen], self.low[chosen], self.high[chosen])

    def update(self, chosen: Array, part: "Iterate") -> None:
        """Take back what `only(chosen)` has become."""
        self.beta[chosen], self.g[chosen] = part.beta, part.g

    def is_free(self) -> Array:
        return (self.beta > self.low) & (self.beta < self.high)

    def slopes(self, offset: bool = True) -> Slopes:
        """Without an offset, top and bottom are spread evenly about 0."""
        beta, g, low, high = self
        rise, fall = np.where(beta < high, g, -np.inf), np.where(beta > low, g, np.inf)
        top, bottom = rise.max(axis=-1), fall.min(axis=-1)
        if not offset:
            top, bottom = np.maximum(top, -bottom), np.minimum(-top, bottom)
        return Slopes(rise, fall, top, bottom)

    def theta0(self, offset: bool) -> Any:
        """The median of g over the free multipliers, else the middle of the optimal interval."""
        if not offset:
            return np.zeros(self.beta.shape[:-1])[()]
        free = self.is_free()
        count = free.sum(axis=-1, keepdims=True)
        middle = np.concatenate([(count - 1) // 2, count // 2], axis=-1)
        ordered = np.sort(np.where(free, self.g, np.inf))
        median = np.take_along_axis(ordered, middle, -1).mean(axis=-1)
        if count.all():
            return median
        slopes = self.slopes()
        return np.where(free.any(axis=-1), median, (slopes.top + slopes.bottom) / 2)[()]

    @np.errstate(divide="ignore", invalid="ignore")
    def duality_gap(self, theta0: Any, dual: Any, rounding: Any = 0.0) -> Any:
        """Primal − dual, as a sum of terms that cannot cancel.

        A hard margin allows no slack, so its primal point is θ scaled until every margin reaches 1.
        That point also serves where all slack is within `rounding`, which a large C would magnify.
        """
        beta, g, low, high = self
        residual = g - theta0[..., None]  # y − f(x)
        slack = np.where(high > 0, residual, np.where(low < 0, -residual, -np.inf))
        margin = 1 - slack.max(axis=-1)
        scaled = np.maximum((np.abs(beta).sum(axis=-1) - dual) / margin**2 - dual, 0.0)
        if np.isinf(high - low).any():
            return np.where(margin > 0, scaled, np.inf)[()]
        gap = np.vecdot(np.where(residual > 0, high, low) - beta, residual)
        return np.where(abs(1 - margin) <= rounding, np.minimum(gap, scaled), gap)[()]

    def snap(self, rounding: float = 8 * EPS) -> None:
        """Put on its bound each multiplier that only rounding keeps off it."""
        beta, _, low, high = self
        near = rounding * np.abs(beta).max(axis=-1, keepdims=True)
        np.copyto(beta, low, where=beta - low < np.minimum(near, high - beta))
        np.copyto(beta, high, where=high - beta < np.minimum(near, beta - low))


def bounds(y: Array, C: Array | float) -> tuple[Array, Array]:
    """The box (low, high) that holds β."""
    return np.minimum(y * C, 0.0), np.maximum(y * C, 0.0)


def certify(
    beta: Array, g: Array, y: Array, C: Array | float, offset: bool, steps: Any, scale: Any
) -> Solution:
    """Judge a feasible β by g = y − Kβ, where `scale` is the size of K's largest entries.

    A violation below the rounding error of g would be luck, so no less than that is claimed.
    """
    point = Iterate(beta, g, *bounds(y, C))
    theta0 = point.theta0(offset)
    norm2 = np.maximum(np.vecdot(beta, y - g), 0.0)
    dual = np.vecdot(beta, y) - norm2 / 2
    rounding = np.minimum(EPS * (16 + scale * np.abs(beta).sum(axis=-1)), _MET)
    gap = point.duality_gap(theta0, dual, rounding)
    violation = np.maximum(point.slopes(offset).violation, noise(beta, scale))
    return Solution(beta, theta0, norm2**0.5, dual + gap, gap, violation, steps)


def noise(beta: Array, scale: Any) -> Any:
    """A low estimate of the rounding error in Kβ, where `scale` is the size of K's entries."""
    return EPS * scale * np.abs(beta).max(axis=-1) / 16
