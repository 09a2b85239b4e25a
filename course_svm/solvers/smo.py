"""The SVM dual at any size, by decomposition. `certificate` states the problem.

`_Search.descend` repeats four phases:

    certify   stop if β is optimal, or if no more can be done
    shrink    once the cache overflows, set aside the multipliers that rest on a bound
    select    pick a working set of a few hundred multipliers (see `selection`)
    step      improve them on their own block of K (see `subproblem`), and update g

Only the rows of K whose multipliers move are ever computed.
"""

from dataclasses import dataclass, field

import numpy as np

from . import EPS, Array, Progress, certificate
from .blocks import ALL, Blocks, Products, require_finite
from .cache import RowCache
from .certificate import Iterate, Slopes, Solution
from .convexity import require_convex
from .selection import NEAR, WORKING, Selector, WorkingSet
from .subproblem import improve, plain_smo

# The default limit on steps: so many a row, and at least so many.
_STEPS_PER_ROW, _LEAST_STEPS = 200, 2_000_000
# Rows are cheap one at a time while the data, in entries, fits the processor's cache.
_CHEAP_ROWS = 1 << 18
# The share of memory for rows. The rest is for the working set's block and its copies.
_ROWS, _BLOCK_COPIES = 0.7, 6
# Shrinking needs this many rows, and must leave under this share of them.
_SHRINK_FROM, _SHRINK_TO = 8 * WORKING, 0.7
# Shrinking is given up once it raises the dual by less than this share.
_SHRINK_GAIN = 1e-9
# A round is idle unless it cuts the violation to this share, or raises the dual by this share.
_VIOLATION_CUT, _DUAL_GAIN = 0.9, 1e-13
# After this many idle rounds, rounding is taken to have ended all progress.
_PATIENCE = 20
# g is computed afresh if its updates may have drifted by this share of `tol`, this often at most.
_DRIFT, _RESTARTS = 1e-4, 3
# While the dual is positive, margin² ≤ 2/Σα. So Σα · max K beyond this proves there is no margin.
_UNBOUNDED = 1e13


def solve(
    K: Blocks,
    y: Array,
    C: Array | float,
    offset: bool = True,
    tol: float = 1e-3,
    cache_bytes: float = 200 * 2**20,
    max_steps: float = np.inf,
    progress: Progress | None = None,
    start: Array | None = None,
    shrinking: bool = True,
) -> Solution:
    """Maximise the dual until its KKT violation and relative gap are within `tol`, if it can.

    `C` is positive, one for all or one for each. `start` is a feasible β. An infinite `max_steps`
    stands for the default limit.

    >>> from course_svm.solvers.blocks import linear
    >>> X = np.array([[0.0], [2.0], [5.0]])
    >>> solution = solve(linear(X, X), np.array([-1.0, 1.0, 1.0]), np.inf)
    >>> solution.beta.round(9), float(solution.theta0.round(9)), bool(solution.meets(1e-12))
    (array([-0.5,  0.5,  0. ]), -1.0, True)
    """
    beta = np.zeros(len(y)) if start is None else start.copy()
    g = y.copy() if start is None else _gradient(K, y, beta)
    point = Iterate(beta, g, *certificate.bounds(y, C))
    by_default = np.isinf(max_steps)
    limit = max(_LEAST_STEPS, _STEPS_PER_ROW * len(y)) if by_default else int(max_steps)
    search = _Search(K, offset, tol, cache_bytes, limit, progress, hard=bool(np.isinf(C).any()))
    if start is None:
        search.begin(point)
    for _ in range(_RESTARTS):
        search.dual = beta @ (y + g) / 2
        search.descend(point, shrinking)
        drifted = EPS * search.scale * np.abs(beta).sum() > _DRIFT * tol
        if drifted:
            g[:] = _gradient(K, y, beta)
        solution = certificate.certify(beta, g, y, C, offset, search.steps, search.scale)
        if solution.meets(tol) or not drifted:
            break
    if search.hard and by_default and np.isinf(solution.gap):
        raise certificate.InseparableError(
            f"{search.steps:,} steps found no boundary between the classes, so they are probably "
            "not separable with this kernel. Use a finite C"
        )
    return solution


def _gradient(K: Blocks, y: Array, beta: Array) -> Array:
    support = np.flatnonzero(beta)
    return y - K.take(ALL, support).dot(beta[support])


@dataclass
class _History:
    """What the rounds on one set of multipliers remember of those before."""

    recent: Array = field(default_factory=lambda: np.zeros(0, int))  # Those that just moved most.
    polished: bool = False
    least_violation: float = np.inf
    idle: int = 0


@dataclass
class _Search:
    """The settings and running totals that a problem shares with its shrunken copies."""

    K: Blocks
    offset: bool
    tol: float
    cache_bytes: float
    limit: int
    progress: Progress | None
    hard: bool
    steps: int = 0
    dual: float = 0.0
    scale: float = 0.0  # The largest entry of K met so far.

    def __post_init__(self) -> None:
        self.cache = RowCache(self.K, _ROWS * self.cache_bytes)
        self.spare_entries = int((1 - _ROWS) * self.cache_bytes / 8)
        # Large data gives its rows more quickly in larger batches.
        size = 2 * WORKING if self.K.left.size > 4 * _CHEAP_ROWS else WORKING
        most_free = int((self.spare_entries / _BLOCK_COPIES) ** 0.5)
        self.selector = Selector(size, most_free, self.tol, self.hard)

    def begin(self, point: Iterate) -> None:
        """Begin with plain SMO if single rows are cheap. It nearly finishes most such problems."""
        K, n = self.K, len(point.beta)
        if not (self.offset and isinstance(K, Products) and isinstance(K.left, np.ndarray)):
            return
        if K.factored or not K.trusted or K.left.size > _CHEAP_ROWS:
            return
        # Each row has a row of curvatures beside it, and a step asks for two rows at most.
        room = min(len(self.cache.ring), self.spare_entries // n)
        limit = min(n if room == n else room // 2, self.limit)
        diagonal = require_finite(K.diagonal())
        self.scale = np.abs(diagonal).max()
        self.steps += plain_smo(self.cache.filler(), diagonal, point, NEAR / 3, limit)

    def descend(self, point: Iterate, shrinking: bool) -> None:
        """Improve the point in place until it is optimal, or can be improved no further."""
        history = _History()
        while True:
            slopes, free = point.slopes(self.offset), np.flatnonzero(point.is_free())
            if self.progress:
                self.progress(self.steps, self.dual, max(slopes.violation, 0.0))
            if self._certify(point, slopes.violation, len(free), history):
                return
            if shrinking and (active := self._still_active(slopes)) is not None:
                shrinking, history = self._shrink(point, active), _History()
                continue
            working = self.selector.select(point.beta, slopes, free, history.recent, self.steps)
            self._step(point, working, slopes.violation, history)

    def _certify(self, point: Iterate, violation: float, n_free: int, history: _History) -> bool:
        """Whether the search is over. With few free multipliers, Newton must come first."""
        require_finite(point.g)
        if self.hard and np.abs(point.beta).sum() * (self.scale or 1.0) > _UNBOUNDED:
            raise certificate.InseparableError
        exhausted = self.steps >= self.limit or history.idle >= _PATIENCE
        if exhausted or violation <= self._noise(point):
            return True
        if violation > self.tol or (n_free <= WORKING and not history.polished):
            return False
        return point.duality_gap(point.theta0(self.offset), self.dual) <= self.tol * self.dual

    def _still_active(self, slopes: Slopes) -> Array | None:
        """The multipliers that could move now, if it pays to set the others aside."""
        n = len(slopes.rise)
        if not self.cache.overflowed or n <= _SHRINK_FROM or slopes.violation <= self.tol:
            return None
        active = np.flatnonzero((slopes.rise >= slopes.bottom) | (slopes.fall <= slopes.top))
        return active if len(active) < _SHRINK_TO * n else None

    def _shrink(self, point: Iterate, active: Array) -> bool:
        """Solve for the active multipliers alone, and update the rest of g. True if that helped."""
        K, part, before = self.cache.K, point.only(active), self.dual
        self.cache.narrow(active)
        self.descend(part, shrinking=True)
        self.cache.reset(K)
        change = part.beta - point.beta[active]
        moved, rest = np.flatnonzero(change), np.delete(np.arange(len(point.beta)), active)
        point.g[rest] -= K.take(rest, active[moved]).dot(change[moved])
        point.update(active, part)
        return self.dual - before > _SHRINK_GAIN * self.dual

    def _step(
        self, point: Iterate, working: WorkingSet, violation: float, history: _History
    ) -> None:
        """Improve one working set, update g from the rows that moved, and note the progress."""
        index, aim = working.chosen, max(working.aim, self._noise(point))
        block = require_finite(self.cache.block(index))
        if not self.K.trusted:
            require_convex(block, self.offset)
        self.scale = max(self.scale, np.abs(block[0]).max(), block.diagonal().max())
        part, allowed = point.only(index), self.limit - self.steps
        self.steps += improve(block, part, self.offset, aim, allowed, working.polish)
        change = part.beta - point.beta[index]
        gain = change @ (point.g[index] + part.g) / 2
        self.dual += gain
        moved = np.flatnonzero(change)
        self.cache.subtract(index[moved], change[moved], point.g)
        point.beta[index] = part.beta

        order = np.argsort(-np.abs(change))
        history.recent, history.polished = index[order[part.is_free()[order]]], working.polish
        if violation < _VIOLATION_CUT * history.least_violation or gain > _DUAL_GAIN * self.dual:
            history.idle = 0
        else:
            history.idle += 1
        history.least_violation = min(history.least_violation, violation)

    def _noise(self, point: Iterate) -> float:
        """The rounding error in g."""
        return max(8 * EPS, certificate.noise(point.beta, self.scale))
