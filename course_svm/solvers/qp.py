"""Convex quadratic programs, solved by cvxopt and finished to machine precision.

cvxopt's interior-point method stops near the optimum, and its status says little about how near.
So the problem is rescaled first, the answer is moved exactly onto its active constraints, and the
duality gap is recomputed.
"""

import warnings
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_EPS = float(np.finfo(float).eps)
_GAP = 1e-7  # The largest relative duality gap that passes without a warning.
_ROUNDING = 1e-6  # A flaw in P up to this share of its norm is rounding, even float32's.
_OPTIONS = {"show_progress": False, "maxiters": 60}
# Pushed beyond rounding, cvxopt can diverge. Then an early stop is the better start for the polish.
_ACCURACIES = {"abstol": 0.0, "reltol": 1e-11}, {"abstol": 1e-7, "reltol": 1e-5, "feastol": 1e-3}


class NotConvexError(ValueError):
    """P is not symmetric positive semidefinite."""


class NoOptimumError(ValueError):
    """No point meets the constraints, or the objective falls without end."""


class _Program(NamedTuple):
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

    def rescaled(self, unit: float) -> "_Program":
        """The same problem for x / unit, with a gradient of size about 1."""
        slope = max(abs(self.q).max(), abs(self.P).max() * self.small * 1000)
        cost = 2.0 ** np.round(np.log2(slope or 1))
        lengths = {
            name: getattr(self, name) / unit for name in ("h", "b", "lower", "upper", "small")
        }
        return self._replace(P=self.P * (unit / cost), q=self.q / cost, **lengths)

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

    def gap(self, x: Array, z: Array, nu: Array) -> float:
        """The duality gap over the objective's size, or the relative infeasibility if larger."""
        slack = np.where(z > 0, self.slack(x), 0)
        extent = abs(x) + self.small
        gap = z @ abs(slack) + abs(self.gradient(x, z, nu)).max() * extent.sum()
        size = max(abs(self.q) @ extent, x @ self.P @ x / 2, self.small**2)
        missed = np.r_[self.G @ x - self.h, abs(self.A @ x - self.b)]
        return float(np.max([gap / size, missed.max(initial=0) / extent.sum()]))


def solve_qp(
    P: ArrayLike,
    q: ArrayLike,
    G: ArrayLike | None = None,
    h: ArrayLike | None = None,
    A: ArrayLike | None = None,
    b: ArrayLike | None = None,
    *,
    lower: ArrayLike = -np.inf,
    upper: ArrayLike = np.inf,
) -> Array:
    """Minimise ½ xᵀPx + qᵀx subject to Gx ≤ h, Ax = b and lower ≤ x ≤ upper.

    A bound is one number or one per variable, and may be infinite. A variable that ends at a bound
    equals it exactly. Raises `NotConvexError` or `NoOptimumError`, and gives a `RuntimeWarning`
    with the duality gap where rounding keeps that above 1e-7 of the objective.

    >>> solve_qp(np.eye(3), [-4, -1, 2], lower=0, upper=[3, 3, 3])
    array([3., 1., 0.])
    """
    q = np.asarray(q, dtype=float)
    lower, upper = (np.broadcast_to(np.asarray(v, dtype=float), q.shape) for v in (lower, upper))
    (G, h), (A, b) = _rows(G, h, len(q)), _rows(A, b, len(q))
    P = _convex(np.asarray(P, dtype=float))
    if np.any(lower > upper):
        raise NoOptimumError("a lower bound is above its upper bound")

    # An interior-point method needs an interior, so variables with no room are substituted.
    loose = lower < upper
    x = np.where(loose, 0.0, lower)
    rest = G[:, loose], h - G @ x, A[:, loose], b - A @ x, lower[loose], upper[loose]
    program = _Program(P[np.ix_(loose, loose)], (q + P @ x)[loose], *rest)
    if not loose.any():
        _require_optimum(program)
        return x
    with np.errstate(all="ignore"):  # An attempt that overflows is dropped for its gap.
        x[loose], gap = _solve(_without_constant_part(program))
    if gap > _GAP:
        message = f"rounding limits this solution: its relative duality gap is {gap:.1e}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return x


def _rows(M: ArrayLike | None, v: ArrayLike | None, n: int) -> tuple[Array, Array]:
    """Constraints as a float matrix and its right side, each row scaled to a largest entry of 1."""
    if M is None:
        return np.zeros((0, n)), np.zeros(0)
    M = np.asarray(M, dtype=float).reshape(-1, n)
    size = np.where(M.any(axis=1), abs(M).max(axis=1), 1)
    return M / size[:, None], np.asarray(v, dtype=float).ravel() / size


def _is_definite(P: Array, shift: float) -> bool:
    try:
        np.linalg.cholesky(P + shift * np.eye(len(P)))
    except np.linalg.LinAlgError:
        return False
    return True


def _convex(P: Array) -> Array:
    """P made exactly symmetric, unless more than rounding keeps it from being convex."""
    size = abs(P).max(initial=0) or 1.0
    if abs(P - P.T).max(initial=0) > _ROUNDING * size:
        raise NotConvexError("it is not symmetric")
    P = (P + P.T) / 2
    if P.any() and not _is_definite(P / size, _ROUNDING * float(np.linalg.norm(P / size))):
        least = np.linalg.eigvalsh(P)[0]
        raise NotConvexError(f"it is not positive semidefinite (an eigenvalue is {least:.3g})")
    return P


def _without_constant_part(p: _Program) -> _Program:
    """Drop from P what is constant on Ax = b, which can dwarf the rest, and then its noise."""
    P, q = p.P, p.q
    if len(p.b):
        inverse = np.linalg.pinv(p.A)
        q = q + P @ (inverse @ p.b)
        for _ in range(2):  # The second pass removes the rounding error of the first.
            P = P - inverse @ (p.A @ P)
            P = P - (P @ inverse) @ p.A
        P = (P + P.T) / 2
    before, after = abs(p.P).max(), abs(P).max()
    if after and (before > 1e3 * after or not _is_definite(P, 4 * len(P) * _EPS * after)):
        values, vectors = np.linalg.eigh(P)
        # Noise reaches about as far above zero as below, and would pass for curvature.
        real = values > max(-4 * values[0], 2 * len(P) ** 0.5 * _EPS * before)
        P = (vectors[:, real] * values[real]) @ vectors[:, real].T
    return p._replace(P=P, q=q)


def _solve(p: _Program) -> tuple[Array, float]:
    """The best x over a few attempts, and its relative duality gap."""
    best, least = None, np.inf
    units = _units(p)
    for attempt, (accuracy, unit) in enumerate(product(_ACCURACIES, units)):
        scaled = p._replace(small=units[0] / 1000).rescaled(unit)
        rough = _interior_point(scaled, accuracy)
        point = _polish(scaled, *rough)
        # Exact bounds are worth a somewhat larger gap, but not a polish that lost its way.
        if not scaled.gap(*point) <= max(100 * scaled.gap(*rough), 1e-10):
            point = rough
        gap = scaled.gap(*point)
        # Where the objective has no floor, x grows until rounding hides the gradient.
        blind = _EPS * (abs(scaled.P) @ abs(point[0])).max() > _GAP
        if attempt == 0 and (blind or not gap <= _GAP):
            _require_optimum(scaled)
        if gap < least:
            best, least = np.clip(point[0] * unit, p.lower, p.upper), gap
        if least <= _GAP:
            break
    if best is None:
        raise ValueError("the problem's numbers span too many orders of magnitude to solve it")
    return best, least


def _units(p: _Program) -> list[float]:
    """Guesses at the size of x, as powers of two so that rescaling is exact."""
    bounds = abs(np.r_[p.lower, p.upper])
    box = bounds[np.isfinite(bounds)].max(initial=0)
    natural = abs(p.q).max() / abs(p.P).max() if p.P.any() else 0
    forced = np.r_[-p.h, abs(p.b), p.lower, -p.upper].max(initial=0)
    first = max(min(natural or box, box or natural), forced) or 1.0
    guesses = [first, box if box > 2 * first else first * 1e6]
    return [2.0 ** np.round(np.log2(guess)) for guess in guesses]


def _interior_point(p: _Program, accuracy: dict[str, float]) -> tuple[Array, Array, Array]:
    """cvxopt's x and multipliers, whatever its status."""
    from cvxopt import matrix, solvers, sparse, spmatrix

    n = len(p.q)
    limits = np.r_[-p.lower, p.upper, p.h]
    used = np.flatnonzero(np.isfinite(limits))
    # A distant limit would drag cvxopt's starting point out to it.
    weight = 1 / np.maximum(1, limits[used])
    bounds = used[used < 2 * n]
    entries = np.where(bounds < n, -1, 1) * weight[: len(bounds)]
    G = matrix(p.G[used[len(bounds) :] - 2 * n] * weight[len(bounds) :, None])
    if len(bounds):
        box = spmatrix(entries, range(len(bounds)), (bounds % n).tolist(), (len(bounds), n))
        G = sparse([box, G])
    basis, values, _ = np.linalg.svd(p.A, full_matrices=False)
    basis = basis[:, values > 16 * n * _EPS]
    A, b = basis.T @ p.A, basis.T @ p.b  # cvxopt refuses equalities that repeat one another.
    data = matrix(p.P), matrix(p.q), G, matrix(limits[used] * weight), matrix(A), matrix(b)
    z = np.zeros(len(limits))
    try:
        answer = solvers.qp(*data, options=_OPTIONS | accuracy)
    except (ValueError, ArithmeticError):  # A singular system: the polish starts from nothing.
        return np.clip(0, p.lower, p.upper), z, np.zeros(len(p.b))
    z[used] = np.ravel(answer["z"]) * weight
    return np.ravel(answer["x"]), z, basis @ np.ravel(answer["y"])


def _polish(p: _Program, x: Array, z: Array, nu: Array) -> tuple[Array, Array, Array]:
    """Solve the optimality conditions exactly, from a point near the optimum.

    A constraint is active where its multiplier outweighs its slack. Newton steps keep the active
    ones tight. A step stops where a slack or a multiplier reaches 0, and that one changes sides.
    """
    n = len(x)
    active = z * abs(x).max() > np.maximum(p.slack(x), 0) * z.max()
    active[n : 2 * n] &= ~active[:n]
    damping, work = 1e-9, 0
    for _ in range(20 + 4 * len(z)):
        x = np.where(active[:n], p.lower, np.where(active[n : 2 * n], p.upper, x))
        z = np.where(active, np.maximum(z, 0), 0)
        dx, dz, dnu = _newton_step(p, x, z, nu, active, damping)
        room = np.where(active, z, np.maximum(p.slack(x), 0))
        fall = np.where(active, -dz, np.r_[-dx, dx, p.G @ dx])
        noise = 8 * _EPS * np.where(active, p.gradient_size(x, z, nu).max(), abs(x).max())
        blocks = np.flatnonzero(fall > room + noise)
        reach = room[blocks] / fall[blocks]
        step = reach.min(initial=1)
        x, z, nu = x + step * dx, z + step * dz, nu + step * dnu
        work += (n - int(active[: 2 * n].sum())) ** 3 + 10 * n**2
        if work > 30 * max(n, 300) ** 3:  # About what cvxopt took.
            break
        if len(blocks):
            active[blocks[reach.argmin()]] ^= True
        elif damping < 1e-16 or p.gap(x, z, nu) < 8 * _EPS:
            break
        else:
            damping /= 100
    for bound in (p.lower, p.upper):
        x = np.where(abs(x - bound) <= 16 * _EPS * max(abs(x).max(), p.small), bound, x)
    return np.clip(x, p.lower, p.upper), np.maximum(z, 0), nu


def _newton_step(
    p: _Program, x: Array, z: Array, nu: Array, active: Array, damping: float
) -> tuple[Array, Array, Array]:
    """The change that zeroes the gradient with the active constraints tight.

    Damping gives a singular system, as from repeated rows or a flat objective, a short solution.
    """
    n = len(x)
    free = ~(active[:n] | active[n : 2 * n])
    rows, sides = np.r_[p.A, p.G[active[2 * n :]]], np.r_[p.b, p.h[active[2 * n :]]]
    curvature = abs(p.P.diagonal()).max() or 1.0
    system = np.block([
        [p.P[np.ix_(free, free)] + damping * curvature * np.eye(free.sum()), rows[:, free].T],
        [rows[:, free], -damping / curvature * np.eye(len(rows))],
    ])  # fmt: skip
    gradient = p.gradient(x, z, nu)
    dx, dz = np.zeros(n), np.zeros(len(z))
    try:
        change = np.linalg.solve(system, np.r_[-gradient[free], sides - rows @ x])
    except np.linalg.LinAlgError:
        return dx, dz, 0 * nu
    dx[free], drows = np.split(change, [free.sum()])
    pull = gradient + p.P @ dx + drows @ rows
    dz[active] = np.r_[pull[active[:n]], -pull[active[n : 2 * n]], drows[len(nu) :]]
    return dx, dz, drows[: len(nu)]


def _require_optimum(p: _Program) -> None:
    """Decide by linear programs whether some x is feasible and the objective has a floor."""
    if not _is_feasible(p.G, p.h, p.A, p.b, p.lower, p.upper):
        raise NoOptimumError("no point meets all the constraints")
    below, above = np.isfinite(p.lower), np.isfinite(p.upper)
    if np.all(below & above) or not p.q.any():
        return
    # There is a floor exactly when some multipliers, with some Px, zero the gradient.
    values, vectors = np.linalg.eigh(p.P)
    real = values > len(values) * _EPS * values[-1]
    M = np.c_[p.G.T, p.A.T, vectors[:, real]]
    rows, sides = np.r_[-M[~above], M[~below]], np.r_[p.q[~above], -p.q[~below]]
    # Any further along an eigenvector, and the rounding error of Px would outweigh q.
    most = np.r_[np.full(len(p.h) + len(p.b), np.inf), values[real] / (4 * _EPS * values[-1])]
    least = np.r_[np.zeros(len(p.h)), -most[len(p.h) :]]
    if not _is_feasible(rows, sides, M[:0], p.q[:0], least, most):
        raise NoOptimumError("the objective falls without end")


def _is_feasible(G: Array, h: Array, A: Array, b: Array, lower: Array, upper: Array) -> bool:
    from scipy.optimize import linprog

    if not len(lower):
        return bool(np.all(h >= -_GAP) and np.all(abs(b) <= _GAP))
    size = abs(np.r_[G, A]).max(axis=0, initial=0)
    size[size == 0] = 1
    bounds = np.c_[lower * size, upper * size]
    return linprog(np.zeros(len(size)), G / size, h, A / size, b, bounds).success
