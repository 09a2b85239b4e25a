"""Linear SVMs on the same sparse rows, by projected conjugate gradients on their duals.

No entry of K = XXᵀ is ever formed. A step is two or three products with X, which serve all the
problems at once, so its cost follows the non-zeros. Text takes a few dozen steps.
`certificate` states the problem, and every array here has a row for each problem.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from . import EPS, Array, Progress, certificate
from .blocks import Blocks, require_finite, with_constant
from .certificate import Iterate, Solution

# What is not solved in this many steps is badly conditioned, and Newton steps suit it better.
_MOST_STEPS = 1000
# A burst of steps works in single precision, on the rows that can move. Then g is made afresh.
_BURST = 10
# A burst leaves out a multiplier that g holds on its bound by over this share of the violation.
_REACH = 0.02
# Clipping to the box and restoring Σβ = 0 take turns, this often at most.
_PROJECTIONS = 50
# Σβ may miss its total by this share of Σ|β|.
_IMBALANCE = 1e-13
# A step that is infeasible or lowers the dual is cut to a third, this often at most.
_BACKTRACKS = 8


def suits(K: Blocks, C: Array) -> bool:
    """Whether K is a linear kernel on sparse rows, under a soft margin."""
    return K.factored and sparse.issparse(K.left) and bool(np.isfinite(C).all())


@np.errstate(all="ignore")  # A step that overflows is not taken.
def solve(
    X: Any,
    y: Array,
    C: Array,
    offset: bool,
    solved: Callable[[Solution], Array],
    max_steps: float = np.inf,
    progress: Progress | None = None,
) -> Solution:
    """Improve each problem until its solution counts as `solved`, or the steps run out."""
    X, limit = _without_empty_columns(X), int(min(max_steps, _MOST_STEPS))
    lengths = require_finite(X.multiply(X).sum(axis=1))
    size, (low, high) = lengths.max() ** 0.5 or 1.0, certificate.bounds(y, C)
    # Each multiplier moves in units of its own curvature. An empty row has none, and gets a little.
    curvature = np.maximum(lengths, lengths.mean() / 100 or 1.0)
    # Rows of text share a large mean, so a step that changes Σβ is far more curved than others.
    # Without an offset, a spare multiplier on an empty last row keeps Σβ = 0, and is given that
    # curvature. It changes the steps and not the problem. With an offset it is held at 0.
    shared = np.sum(X.mean(axis=0) ** 2) + EPS * size**2
    unit, spare = 1 / np.append(curvature, shared), 0.0 if offset else np.inf
    low, high = with_constant(low, -spare), with_constant(high, spare)
    single = sparse.csr_array(((X.data / size).astype(np.float32), X.indices, X.indptr), X.shape)
    single.resize(len(unit), X.shape[1])
    g, steps = with_constant(y, 0.0), np.zeros(len(y), int)
    beta, direction, slope = np.zeros((3, *g.shape))
    stuck = np.zeros(len(y), bool)
    while True:
        solution = certificate.certify(beta[:, :-1], g[:, :-1], y, C, offset, steps, size**2)
        todo, done = np.flatnonzero(~solved(solution) & ~stuck), int(steps.max())
        if progress:
            error = np.max(solution.gap / solution.primal)
            progress(done, np.sum(solution.primal - solution.gap), error)
        if not len(todo) or done >= limit:
            return solution
        rise, fall, top, bottom = Iterate(beta, g, low, high).slopes(offset)
        theta0, reach = solution.theta0[:, None], _REACH * (top - bottom)[:, None]
        movable = (rise >= theta0 - reach) | (fall <= theta0 + reach)
        active = np.flatnonzero(movable[todo].any(axis=0))
        at, count = np.ix_(todo, active), min(_BURST, limit - done)
        total = _sum(beta[at]) - _sum(beta[todo])
        rows = _without_empty_columns(single[active])
        burst = _Burst(rows, rows.T, size, unit[active], low[at], high[at], total)
        old = beta[at]
        new, direction[at], slope[at] = burst.run(
            old, g[at], theta0[todo], direction[at], slope[at], count
        )
        beta[at], stuck[todo] = new, np.all(new == old, axis=1)
        g[todo, :-1] = y[todo] - (X @ (X.T @ beta[todo, :-1].T)).T
        steps[todo] += count


def _without_empty_columns(X: Any) -> Any:
    used = np.zeros(X.shape[1], bool)
    used[X.indices] = True
    column = np.cumsum(used, dtype=X.indices.dtype) - 1
    shape = X.shape[0], max(1, column[-1] + 1)
    return sparse.csr_array((X.data, column.take(X.indices), X.indptr), shape, copy=True)


class _Burst(NamedTuple):
    """A few steps on the rows `size` · X. Each β must sum to its `total`."""

    X: Any
    XT: Any  # Its transpose, which is slow to make.
    size: float
    unit: Array
    low: Array
    high: Array
    total: Array

    def run(
        self, beta: Array, g: Array, theta0: Array, direction: Array, before: Array, count: int
    ) -> tuple[Array, Array, Array]:
        """The new β, with the last direction and slope, from which the next burst goes on."""
        for _ in range(count):
            # Only multipliers that are free, or that g pulls off their bound, take part.
            above, below = beta > self.low, beta < self.high
            face = (below | (g < theta0)) & (above | (g > theta0)) & (above | below)
            unit = self.unit * face
            theta0 = _ratio(_dot(g, unit), _sum(unit))
            slope = (g - theta0) * face
            ascent = slope * unit
            # Polak and Ribière's rule, which starts again by itself when the face changes much.
            keep = _ratio(_dot(ascent, slope - before), _dot(before * self.unit, before))
            direction = direction * face * np.maximum(keep, 0) + ascent
            direction -= unit * _ratio(_sum(direction), _sum(unit))
            np.copyto(direction, ascent, where=~(_dot(direction, slope) > 0))
            beta, change = self._step(beta, slope, direction, unit)
            g, before = g - change, slope
        return beta, direction, before

    def _step(
        self, beta: Array, slope: Array, direction: Array, unit: Array
    ) -> tuple[Array, Array]:
        """The best point along the direction, projected into the box, and what it takes off g."""
        change, curvature = self._image(direction)
        flat = EPS * _dot(direction, direction / self.unit)
        step = _ratio(_dot(slope, direction), curvature + flat)
        target = beta + step * direction
        inside = np.all((target >= self.low) & (target <= self.high), axis=1, keepdims=True)
        feasible = inside & _has_total(target, self.total)
        k, factor = np.flatnonzero(~feasible), np.where(feasible, step, 0.0)
        for _ in range(_BACKTRACKS):
            if not len(k):
                break
            target[k] = self._project(beta[k] + step[k] * direction[k], unit[k], k)
            move = target[k] - beta[k]
            image, curvature = self._image(move)
            if len(k) == len(beta):
                change = image
            else:
                change[:, k] = image
            gains = _dot(slope[k], move) >= curvature / 2
            factor[k] = gains & _has_total(target[k], self.total[k])
            k = k[factor[k, 0] == 0]
            step[k] /= 3
        target[k] = beta[k]
        return target, np.multiply((self.X @ change).T, self.size * factor, order="C")

    def _image(self, move: Array) -> tuple[Array, Array]:
        """What a move of β adds to θ, as a column for each problem, and its squared length."""
        change = self.XT @ np.ascontiguousarray(self.size * move.T, np.float32)
        return change, np.diagonal(change.T @ change)[:, None].astype(float)

    def _project(self, beta: Array, unit: Array, k: Array) -> Array:
        """For the problems k, a feasible point near β. Only rows of positive `unit` make up Σβ."""
        low, high = self.low[k], self.high[k]
        beta = np.minimum(np.maximum(beta, low), high)
        noise = 8 * EPS * _sum(np.abs(beta))
        for _ in range(_PROJECTIONS):
            surplus = _sum(beta) - self.total[k]
            if np.all(np.abs(surplus) <= noise):
                break
            shares = unit * (((surplus > 0) & (beta > low)) | ((surplus < 0) & (beta < high)))
            beta -= shares * _ratio(surplus, _sum(shares))
            np.minimum(np.maximum(beta, low, out=beta), high, out=beta)
        return beta


def _has_total(beta: Array, total: Array) -> Array:
    """Whether each β has its total. The dual is a lower bound only if it does."""
    return np.abs(_sum(beta) - total) <= _IMBALANCE * _sum(np.abs(beta))


def _sum(a: Array) -> Array:
    return a.sum(axis=1, keepdims=True)


def _dot(a: Array, b: Array) -> Array:
    return np.vecdot(a, b)[:, None]


def _ratio(a: Array, b: Array) -> Array:
    """a / b, or 0 where that is no number."""
    ratio = a / b
    return np.where(np.isfinite(ratio), ratio, 0.0)
