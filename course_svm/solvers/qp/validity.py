"""Whether a quadratic program is convex, and whether it has an optimum."""

import numpy as np

from .. import EPS, Array
from .program import GAP, QuadraticProgram

_ROUNDING = 1e-6  # A flaw in P up to this share of its norm is rounding, even float32's.


class NotConvexError(ValueError):
    """P is not symmetric positive semidefinite."""


class NoOptimumError(ValueError):
    """No point meets the constraints, or the objective is unbounded below."""


class RoundingError(ValueError):
    """Rounding leaves the optimum uncertain. `nearest` is the best point that was found."""

    def __init__(self, nearest: Array) -> None:
        super().__init__(nearest)
        self.nearest = nearest

    def __str__(self) -> str:
        return "rounding hides the solution: centre the data, and bring it to one scale"


def convex(P: Array) -> Array:
    """P made exactly symmetric, unless more than rounding keeps it from being convex."""
    size = abs(P).max(initial=0) or 1.0
    if abs(P - P.T).max(initial=0) > _ROUNDING * size:
        raise NotConvexError("it is not symmetric")
    P = (P + P.T) / 2
    if P.any() and not is_definite(P / size, _ROUNDING * float(np.linalg.norm(P / size))):
        least = np.linalg.eigvalsh(P)[0]
        raise NotConvexError(f"it is not positive semidefinite (an eigenvalue is {least:.3g})")
    return P


def is_definite(P: Array, shift: float) -> bool:
    try:
        np.linalg.cholesky(P + shift * np.eye(len(P)))
    except np.linalg.LinAlgError:
        return False
    return True


def require_optimum(p: QuadraticProgram) -> None:
    """Decide by linear programs whether some x is feasible and the objective is bounded below."""
    if not is_feasible(p.G, p.h, p.A, p.b, p.lower, p.upper):
        raise NoOptimumError("no point meets all the constraints")
    below, above = np.isfinite(p.lower), np.isfinite(p.upper)
    if np.all(below & above) or not p.q.any():
        return
    # It is bounded below exactly when some multipliers, with some Px, zero the gradient.
    values, vectors = np.linalg.eigh(p.P)
    real = values > len(values) * EPS * values[-1]
    M = np.c_[p.G.T, p.A.T, vectors[:, real]]
    rows, sides = np.r_[-M[~above], M[~below]], np.r_[p.q[~above], -p.q[~below]]
    # Any further along an eigenvector, and the rounding error of Px would outweigh q.
    most = np.r_[np.full(len(p.h) + len(p.b), np.inf), values[real] / (4 * EPS * values[-1])]
    least = np.r_[np.zeros(len(p.h)), -most[len(p.h) :]]
    if not is_feasible(rows, sides, M[:0], p.q[:0], least, most):
        raise NoOptimumError("the objective is unbounded below")


def is_feasible(G: Array, h: Array, A: Array, b: Array, lower: Array, upper: Array) -> bool:
    from scipy.optimize import linprog

    if not len(lower):
        return bool(np.all(h >= -GAP) and np.all(abs(b) <= GAP))
    size = abs(np.r_[G, A]).max(axis=0, initial=0)
    size[size == 0] = 1
    bounds = np.c_[lower * size, upper * size]
    return linprog(np.zeros(len(size)), G / size, h, A / size, b, bounds).success
