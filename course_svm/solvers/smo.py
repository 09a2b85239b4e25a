"""The SVM dual at any size, by decomposition. `certificate` states the problem.

Each round picks a working set of a few hundred multipliers, improves them on their own block of K,
and then updates g from the rows of those that moved. Only those rows are ever computed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import certificate
from .blocks import ALL, Array, Blocks, Products
from .cache import RowCache
from .certificate import EPS, Solution
from .subproblem import improve, plain_smo

Progress = Callable[[int, float, float], None]

# The working set's usual size. Half is carried over, and a quarter comes from each side.
# It doubles for large data, where rows come quicker in larger batches.
_WORKING = 256
# Rows are cheap one at a time while the data, in entries, fits the processor's cache.
_CHEAP_ROWS = 1 << 18
# The share of memory for rows. The rest is for the working set.
_ROWS = 0.7
# At this violation the bounded multipliers are nearly all known, and Newton can finish.
_NEAR = 0.01
# Idle rounds after which rounding is taken to have ended all progress.
_PATIENCE = 20


def solve(
    K: Blocks,
    y: Array,
    C: Array | float,
    offset: bool = True,
    tol: float = 1e-3,
    cache_bytes: float = 200 * 2**20,
    max_steps: int | None = None,
    progress: Progress | None = None,
    start: Array | None = None,
) -> Solution:
    """Maximise the dual until its KKT violation and relative gap are within `tol`, if it can.

    `C` is positive, one for all or one for each. `progress` is called each round with the steps so
    far, the dual objective and the violation. `start` is a feasible β.

    >>> from course_svm.solvers.blocks import linear
    >>> X = np.array([[0.0], [2.0], [5.0]])
    >>> solution = solve(linear(X, X), np.array([-1.0, 1.0, 1.0]), np.inf)
    >>> solution.beta.round(9), round(solution.theta0, 9), solution.meets(1e-12)
    (array([-0.5,  0.5,  0. ]), -1.0, True)
    """
    low, high = certificate.bounds(y, C)
    beta = np.zeros(len(y)) if start is None else start.copy()
    g = y.copy() if start is None else _gradient(K, y, beta)
    limit = max(2_000_000, 200 * len(y)) if max_steps is None else max_steps
    run = _Run(offset, tol, cache_bytes, limit, progress, hard=bool(np.isinf(C).any()))
    cache = RowCache(K, _ROWS * cache_bytes)
    if start is None:
        run.open(cache, beta, g, low, high)
    for _ in range(3):
        run.dual = beta @ (y + g) / 2
        run.descend(cache, beta, g, low, high)
        drifted = EPS * run.scale * np.abs(beta).sum() > 1e-4 * tol
        if drifted:  # Updates may have added up enough rounding to flatter the result.
            g = _gradient(K, y, beta)
        solution = certificate.certify(beta, g, y, C, offset, run.steps, run.scale)
        if solution.meets(tol) or not drifted:
            break
    if run.hard and max_steps is None and np.isinf(solution.gap):
        raise certificate.InseparableError(
            f"{run.steps:,} steps found no boundary between the classes, so they are probably not "
            "separable with this kernel. Use a finite C"
        )
    return solution


def _gradient(K: Blocks, y: Array, beta: Array) -> Array:
    support = np.flatnonzero(beta)
    return y - K.take(ALL, support).dot(beta[support])


@dataclass
class _Run:
    """The settings and running totals that a problem shares with its shrunken copies."""

    offset: bool
    tol: float
    cache_bytes: float
    limit: int
    progress: Progress | None
    hard: bool
    steps: int = 0
    dual: float = 0.0
    scale: float = 0.0  # The largest Kᵢᵢ met so far.

    def descend(self, cache: RowCache, beta: Array, g: Array, low: Array, high: Array) -> None:
        """Improve β and g in place until they are optimal, or can be improved no further.

        Once the cache overflows, multipliers resting on a bound are set aside (shrinking). They are
        looked at again when the others are solved.
        """
        K, shrink = cache.K, True
        while (active := self._rounds(cache, beta, g, low, high, shrink)) is not None:
            part, part_g, before = beta[active], g[active], self.dual
            cache.narrow(active)
            self.descend(cache, part, part_g, low[active], high[active])
            cache.reset(K)
            change = part - beta[active]
            moved, rest = np.flatnonzero(change), np.delete(np.arange(len(beta)), active)
            g[rest] -= K.take(rest, active[moved]).dot(change[moved])
            beta[active], g[active] = part, part_g
            shrink = self.dual - before > 1e-9 * self.dual

    def _rounds(
        self, cache: RowCache, beta: Array, g: Array, low: Array, high: Array, shrink: bool
    ) -> Array | None:
        """Solve, or return the multipliers still in play once it pays to set the others aside."""
        n = len(beta)
        size = _WORKING * (2 if cache.K.left.size > 4 * _CHEAP_ROWS else 1)
        recent, most = np.zeros(0, int), max(self._most_free, size // 2)
        least, idle, polished = np.inf, 0, False
        while True:
            rise, fall, top, bottom = certificate.pulls(beta, g, low, high, self.offset)
            violation, noise = top - bottom, self._noise(beta, g)
            if self.progress:
                self.progress(self.steps, self.dual, max(violation, 0.0))
            if violation <= noise or self.steps >= self.limit or idle >= _PATIENCE:
                return None
            free = np.flatnonzero((beta > low) & (beta < high))
            few, within = len(free) <= _WORKING, violation <= self.tol
            if within and (polished or not few) and self._tight(beta, g, low, high):
                return None
            if shrink and cache.overflowed and n > 8 * _WORKING and not within:
                active = np.flatnonzero((rise >= bottom) | (fall <= top))
                if len(active) < 0.7 * n:
                    return active

            close = within or (few and violation <= 3 * _NEAR)
            whole = self._affords(len(free), close)
            polished = close and whole
            kept = free if whole else recent[: size // 2]
            # Under a violation of 2 the classes are separated. If they cannot be, only a working
            # set that is inseparable itself lets α run away, and that may take a large one.
            if self.hard and violation >= 2 and not whole and self._affords(most, close):
                kept = free[np.argsort(-np.abs(beta[free]))[:most]]
            index = _working_set(kept, rise, fall, top, bottom, size // (16 if polished else 4))
            aim = max(noise, violation * (1e-6 if polished else 0.2))
            before = self.dual
            recent = self._round(cache, index, beta, g, low[index], high[index], aim, polished)
            gained = violation < 0.9 * least or self.dual - before > 1e-13 * self.dual
            idle, least = 0 if gained else idle + 1, min(least, violation)

    def _round(
        self,
        cache: RowCache,
        index: Array,
        beta: Array,
        g: Array,
        low: Array,
        high: Array,
        aim: float,
        polish: bool,
    ) -> Array:
        """Improve one working set. Return its free multipliers, those that moved most first."""
        block = certificate.require_finite(cache.block(index))
        if not cache.K.trusted:
            certificate.require_psd(block)
        self.scale = max(self.scale, block.diagonal().max())
        part, part_g, allowed = beta[index], g[index], self.limit - self.steps
        self.steps += improve(block, part, part_g, low, high, self.offset, aim, allowed, polish)
        change = part - beta[index]
        self.dual += change @ (g[index] + part_g) / 2
        moved = np.flatnonzero(change)
        cache.subtract(index[moved], change[moved], g)
        beta[index] = part
        order = np.argsort(-np.abs(change))
        return index[order[((part > low) & (part < high))[order]]]

    def open(self, cache: RowCache, beta: Array, g: Array, low: Array, high: Array) -> None:
        """Begin with plain SMO if single rows are cheap. It nearly finishes most such problems."""
        K, n = cache.K, len(beta)
        if not (self.offset and isinstance(K, Products) and isinstance(K.left, np.ndarray)):
            return
        if K.factored or not K.trusted or K.left.size > _CHEAP_ROWS:
            return
        # Each row has a row of curvatures beside it, and a step asks for two rows at most.
        room = min(len(cache.ring), int((1 - _ROWS) * self.cache_bytes / (8 * n)))
        limit = min(n if room == n else room // 2, self.limit)
        diagonal = certificate.require_finite(K.diagonal())
        self.scale = diagonal.max()
        self.steps += plain_smo(cache.filler(), diagonal, beta, g, low, high, _NEAR, limit)

    @property
    def _most_free(self) -> int:
        """The largest block that fits, with five more of its size, in what the cache leaves."""
        return int(((1 - _ROWS) * self.cache_bytes / (6 * 8)) ** 0.5)

    def _affords(self, n_free: int, close: bool) -> bool:
        """Whether to work on all the free multipliers at once, as a Newton step needs.

        They must fit the memory, and cost less than SMO has so far.
        """
        if n_free <= (_WORKING if close else _WORKING // 2):
            return True
        fits = n_free <= self._most_free
        return fits and self.steps > n_free * ((1 if close else 4) + n_free / 100)

    def _tight(self, beta: Array, g: Array, low: Array, high: Array) -> bool:
        theta0 = certificate.best_offset(beta, g, low, high) if self.offset else 0.0
        gap = certificate.duality_gap(beta, g - theta0, low, high, self.dual)
        return gap <= self.tol * self.dual

    def _noise(self, beta: Array, g: Array) -> float:
        """The rounding error in g. Raises where that has swamped a hard margin.

        While the dual is positive, margin² ≤ 2/Σα. So a huge Σα proves that there is no margin.
        """
        if self.hard and np.abs(beta).sum() * (self.scale or 1.0) > 1e13:
            raise certificate.InseparableError
        certificate.require_finite(g)
        return max(8 * EPS, certificate.noise(beta, self.scale))


def _working_set(
    kept: Array, rise: Array, fall: Array, top: float, bottom: float, count: int
) -> Array:
    """The kept multipliers, and the `count` worst violators on each side among the others."""
    if len(rise) <= _WORKING // 2:
        return np.arange(len(rise))
    rise[kept], fall[kept] = -np.inf, np.inf
    up, down = np.flatnonzero(rise > bottom), np.flatnonzero(fall < top)
    if len(up) > count:
        up = up[rise[up].argpartition(-count)[-count:]]
    if len(down) > count:
        down = down[fall[down].argpartition(count)[:count]]
    return np.unique(np.concatenate([kept, up, down]))
