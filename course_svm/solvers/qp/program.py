"""A quadratic program's data, and the duality gap of a point."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import Array

GAP = 1e-7  # A relative duality gap that ends the search.
MOST_ERROR = 1e-4  # The largest relative error of a solution that is returned.


class QuadraticProgram(NamedTuple):
    """A QP's data. Its inequalities are numbered: lower bounds, upper bounds, then rows of G."""

    P: Array
    q: Array
    G: Array
    h: Array
    A: Array
    b: Array
    lower: Array
    upper: Array
    small: float = 0.0  # Errors are relative to x, but to this where x is nearly 0.

    def in_units(self, scales: Array) -> "QuadraticProgram":
        """The same problem for x / scales, with one scale for each variable."""
        P, q = self.P * np.outer(scales, scales), self.q * scales
        G, h = unit_rows(self.G * scales, self.h, len(q))
        A, b = unit_rows(self.A * scales, self.b, len(q))
        return QuadraticProgram(P, q, G, h, A, b, self.lower / scales, self.upper / scales)

    def rescaled(self, unit: float) -> "QuadraticProgram":
        """The same problem for x / unit, with a gradient of size about 1."""
        slope = max(abs(self.q).max(), abs(self.P).max() * self.small * 1000)
        cost = 2.0 ** np.round(np.log2(slope or 1))
        P, q, h, b = self.P * (unit / cost), self.q / cost, self.h / unit, self.b / unit
        lower, upper = self.lower / unit, self.upper / unit
        return QuadraticProgram(P, q, self.G, h, self.A, b, lower, upper, self.small / unit)

    def slack(self, x: Array) -> Array:
        return np.concatenate([x - self.lower, self.upper - x, self.h - self.G @ x])

    def gradient(self, x: Array, z: Array, nu: Array) -> Array:
        """The Lagrangian's gradient, with multipliers z for inequalities and nu for equalities."""
        n = len(x)
        return self.P @ x + self.q - z[:n] + z[n : 2 * n] + z[2 * n :] @ self.G + nu @ self.A

    def gradient_size(self, x: Array, z: Array, nu: Array) -> Array:
        """The size of the terms that cancel in `gradient`, which sets its rounding error."""
        rows = z[2 * len(x) :] @ abs(self.G) + abs(nu) @ abs(self.A)
        return abs(self.P) @ abs(x) + abs(self.q) + rows

    def size(self, x: Array) -> float:
        """The size of the objective's larger term."""
        return max(abs(self.q) @ (abs(x) + self.small), x @ self.P @ x / 2, self.small**2)

    def gap(self, x: Array, z: Array, nu: Array) -> float:
        """The duality gap over the objective's size, or the relative infeasibility if larger."""
        slack = np.where(z > 0, self.slack(x), 0)
        extent = abs(x) + self.small
        gap = z @ abs(slack) + abs(self.gradient(x, z, nu)).max() * extent.sum()
        missed = np.r_[self.G @ x - self.h, abs(self.A @ x - self.b)]
        return float(np.max([gap / self.size(x), missed.max(initial=0) / extent.sum()]))


def unit_rows(M: ArrayLike | None, v: ArrayLike | None, n: int) -> tuple[Array, Array]:
    """Constraints as a float matrix and its right side, each row scaled to a largest entry of 1."""
    if M is None:
        return np.zeros((0, n)), np.zeros(0)
    M = np.asarray(M, dtype=float).reshape(-1, n)
    size = np.where(M.any(axis=1), abs(M).max(axis=1), 1)
    return M / size[:, None], np.asarray(v, dtype=float).ravel() / size
