"""The dual on a working set small enough to hold: bursts of SMO, and Newton steps between them.

Every function improves its `point` in place, within the box, and keeps g = y − Kβ up to date.
With `offset`, Σβ stays as it is.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg.blas import daxpy, dtrsv
from scipy.linalg.lapack import dpotrf

from . import Array
from .certificate import Iterate
from .convexity import centred

# Curvature below this share of K's diagonal is rounding noise.
FLAT = 1e-14
# `improve` takes turns at Newton and at a burst of SMO, this many at most.
_TURNS = 4
# A burst has a few steps, and more for each multiplier: few of those when polishing.
_FEW_STEPS, _STEPS_EACH, _POLISHING_STEPS_EACH = 8, 1 / 2, 1 / 20


def improve(
    K: Array, point: Iterate, offset: bool, tol: float, limit: float, polish: bool = False
) -> int:
    """Work towards a KKT violation of `tol`, for at most `limit` steps. Return the steps taken.

    To `polish` is to begin and end with Newton, which is exact if the bounded set is right.
    """
    half = K.diagonal() / 2
    if not offset:
        root: Any = _root(2 * half, _least_curvature(half))
    elif polish:  # Few steps are left, so few rows are needed.
        root = _roots_on_demand(K, half)
    else:
        root = half - K
        root += half[:, None]
        _root(root, _least_curvature(half))
    burst = _pair_steps if offset else _single_steps
    length = _FEW_STEPS + len(K) * (_POLISHING_STEPS_EACH if polish else _STEPS_EACH)
    steps = 0
    for turn in range(_TURNS):
        if turn or polish:
            newton(K, point, offset)
        allowed = int(min(length, limit - steps))
        taken = burst(K, root, point, tol, allowed)
        steps += taken
        if taken < (1 if polish else allowed) or steps >= limit:
            break
    point.snap()
    return steps


def plain_smo(
    row: Callable[[int], Array], diagonal: Array, point: Iterate, tol: float, limit: int
) -> int:
    """SMO alone, with an offset, asking once for each row of K that it needs."""
    K = _OnDemand(row)
    steps = _pair_steps(K, _roots_on_demand(K, diagonal / 2), point, tol, limit)
    point.snap()
    return steps


class _OnDemand(dict[int, Array]):
    """Rows that are made when first indexed."""

    def __init__(self, make: Callable[[int], Array]) -> None:
        self.make = make

    def __missing__(self, i: int) -> Array:
        row = self[i] = self.make(i)
        return row


def _roots_on_demand(K: Any, half: Array) -> _OnDemand:
    least = _least_curvature(half)

    def make(i: int) -> Array:
        curvature = half - K[i]
        curvature += half[i]
        return _root(curvature, least)

    return _OnDemand(make)


def _least_curvature(half: Array) -> Array:
    """Anything below this is rounding noise. As an array it takes NumPy's quicker loop."""
    return np.full(len(half), FLAT * (np.abs(half).max() or 1.0))


def _root(curvature: Array, least: Array) -> Array:
    """The square root, in place. A step gains in proportion to (slope / root)²."""
    return np.sqrt(np.maximum(curvature, least, out=curvature), curvature)


def _pair_steps(K: Any, root: Any, point: Iterate, tol: float, limit: int) -> int:
    """SMO with the second-order choice of pair (Fan, Chen and Lin, 2005).

    `root[i][j]` is √((Kᵢᵢ + Kⱼⱼ)/2 − Kᵢⱼ).

    A NumPy call costs more than the arithmetic in it here, so the loop makes as few as it can:
    scalars live in lists, and g is kept twice, with ∓inf where β cannot rise or cannot fall.
    """
    beta, g, low, high = point
    n, inf = len(beta), np.inf
    rise, fall = np.where(beta < high, g, -inf), np.where(beta > low, g, inf)
    b, lo, hi = beta.tolist(), low.tolist(), high.tolist()
    gain, top = np.empty(n), np.empty(())
    subtract, divide = np.subtract, np.divide
    steps = 0
    while steps < limit:
        i = int(rise.argmax())
        top[()] = g_i = rise.item(i)
        root_i = root[i]
        j = int(divide(subtract(top, fall, gain), root_i, gain).argmax())
        g_j = fall.item(j)
        if g_i - g_j <= tol:
            j = int(fall.argmin())
            g_j = fall.item(j)
            if g_i - g_j <= tol:
                break
        b_i, b_j = b[i], b[j]
        room_i, room_j = hi[i] - b_i, b_j - lo[j]
        r = root_i.item(j)
        step = min((g_i - g_j) / (2 * r * r), room_i, room_j)
        if b_i == lo[i]:
            fall[i] = g_i
        if b_j == hi[j]:
            rise[j] = g_j
        b[i], b[j] = b_i + step, b_j - step
        if step == room_i or b[i] >= hi[i]:
            b[i], rise[i] = hi[i], -inf
        if step == room_j or b[j] <= lo[j]:
            b[j], fall[j] = lo[j], inf
        change = subtract(K[j], K[i], gain)
        daxpy(change, rise, n, step)
        daxpy(change, fall, n, step)
        steps += 1
    beta[:] = b
    np.copyto(g, np.where(beta < high, rise, fall), where=low < high)
    return steps


def _single_steps(K: Array, root: Array, point: Iterate, tol: float, limit: int) -> int:
    """Without an offset a multiplier moves alone: the one that promises the most."""
    beta, g, low, high = point
    n = len(beta)
    up, down = (beta < high) / root, (beta > low) / -root
    for steps in range(limit):
        i = int(np.maximum(g * up, g * down).argmax())
        if abs(g.item(i)) <= tol / 2 or not (up if g.item(i) > 0 else down).item(i):
            violations = np.maximum(g * up, g * down) * root
            i = int(violations.argmax())
            if violations.item(i) <= tol / 2:
                return steps
        old, lo, hi, r = beta.item(i), low.item(i), high.item(i), root.item(i)
        beta[i] = new = min(max(old + g.item(i) / r**2, lo), hi)
        up[i], down[i] = (new < hi) / r, (new > lo) / -r
        daxpy(K[i], g, n, old - new)
    return limit


@np.errstate(over="ignore")  # The room to a huge bound may come out as infinite.
def newton(K: Array, point: Iterate, offset: bool) -> None:
    """Head for the optimum over the free multipliers, pinning each one that meets a bound.

    K is factored once. A constraint aᵀd = 0, be it Σd = 0 or a pinned multiplier, takes a rank-one
    term off its inverse, so each costs O(n²) and not O(n³).
    """
    beta, g, low, high = point
    free = np.flatnonzero(point.is_free())
    n = len(free)
    if n <= offset:
        return
    H = K.take(free, 0).take(free, 1)
    factor = _cholesky(H)
    if factor is None and offset:  # Along Σd = 0, which is all that matters, this is the same.
        H = centred(H) + np.abs(H).max() / n
        factor = _cholesky(H)
    if factor is None:
        return
    b, slope, lo, hi = beta[free], g[free], low[free], high[free]
    moving, flat = np.ones(n), FLAT * H.diagonal().max()
    basis = np.empty((n, n))  # Orthonormal rows spanning L⁻¹a over the constraints, for H = LLᵀ.
    constraint = np.ones(n) if offset else None
    count = 0
    while count + offset < n or count == 0:
        if constraint is not None:
            a = dtrsv(factor, constraint, lower=1)
            for _ in range(2):
                a -= (basis[:count] @ a) @ basis[:count]
            basis[count] = a / np.sqrt(a @ a)
            count += 1
        if offset:
            slope -= (slope @ moving) / moving.sum()
        z = dtrsv(factor, slope * moving, lower=1)
        z -= (basis[:count] @ z) @ basis[:count]
        d = dtrsv(factor, z, lower=1, trans=1) * moving
        if offset:
            d -= d.sum() / moving.sum() * moving
        Hd, ascent = H @ d, slope @ d
        if not ascent > 0:
            break
        bound = np.where(d > 0, hi, lo)
        room = np.divide(bound - b, d, out=np.full(n, np.inf), where=d != 0)
        k = room.argmin()
        step = min(ascent / max(d @ Hd, flat * (d @ d)), room[k])
        b += step * d
        slope -= step * Hd
        if step < room[k]:
            break
        b[k], moving[k] = bound[k], 0.0
        constraint = np.zeros(n)
        constraint[k] = 1.0
    change = np.zeros(len(beta))
    b = np.clip(b, lo, hi)
    change[free] = b - beta[free]
    beta[free] = b
    g -= K @ change


def _cholesky(H: Array) -> Array | None:
    """The lower factor of H plus the least ridge that gives it one."""
    for ridge in (1e1 * FLAT, 1e4 * FLAT, 1e8 * FLAT):
        shifted = H.copy()
        shifted.flat[:: len(H) + 1] += ridge * H.diagonal().max()
        factor, failed = dpotrf(shifted.T, lower=1, overwrite_a=1, clean=0)
        if not failed:
            return factor
    return None
