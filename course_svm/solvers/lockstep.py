"""Many small SVM duals at once, on one shared kernel matrix. Each has an offset.

A small problem costs Python more in calls than in arithmetic. So every array here has a row for
each problem, and one NumPy call serves them all. SMO finds roughly which multipliers are free, and
Newton steps on those finish exactly. Where they fail, SMO goes further and they are tried again.
`certificate` states the problem.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dposv

from . import EPS, Array, Progress, certificate
from .blocks import TILE, Submatrices
from .certificate import Iterate, Solution
from .subproblem import FLAT, improve

# SMO aims at each of these violations in turn, and Newton then has this many steps.
_AIMS, _NEWTON_STEPS = (1e-2, 1e-3, 1e-4), 4
# SMO has this many steps a row for each aim.
_STEPS_PER_ROW = 2
# A violation this small shows that Newton had the right multipliers on their bounds.
_EXACT = 1e-9
# A few problems, whose matrices have few entries in all, are quicker one at a time.
_FEW, _FEW_ENTRIES = 8, 650_000


@np.errstate(all="ignore")  # A problem that overflows fails its certificate.
def solve(
    K: Submatrices, y: Array, C: Array, max_steps: float = np.inf, progress: Progress | None = None
) -> Solution:
    """A feasible β for each problem, and for nearly all of them the optimum.

    >>> from course_svm.solvers.blocks import gaussian
    >>> X = np.array([[0.0], [2.0], [1.0]])  # The first point against each of the others.
    >>> K = Submatrices(gaussian(X, X, np.log(2)), np.array([[0, 1], [0, 2]]), run=1)
    >>> solve(K, np.array([[-1.0, 1], [-1, 1]]), np.full((2, 2), 10.0)).beta.round(3)
    array([[-1.067,  1.067],
           [-2.   ,  2.   ]])
    """
    result = Iterate(np.zeros(y.shape), y.copy(), *certificate.bounds(y, C))
    todo, steps = np.arange(len(y)), np.zeros(len(y), int)
    matrices, duals = K, result.only(todo)
    for aim in _AIMS:
        limit = int(min(_STEPS_PER_ROW * y.shape[1], max_steps - steps[todo].max()))
        if not limit:
            break
        steps[todo] += _smo(matrices, duals, aim, limit)
        if progress:
            progress(steps.max(), _objective(duals).sum(), duals.slopes().violation.max())
        exact = _finish(matrices, duals)
        result.beta[todo] = duals.beta
        if exact.all():
            break
        todo, matrices, duals = todo[~exact], matrices.only(~exact), duals.only(~exact)
    result.snap(rounding=4 * FLAT)
    beta, g = result.beta, result.g  # g is made afresh, so no error of the updates is certified.
    for p, index, rows in _gathered(K, beta != 0):
        g[p] -= (beta[p[:, None], index][:, None] @ rows)[:, 0]
    return certificate.certify(beta, g, y, C, True, steps, np.abs(K.diagonals).max(axis=1))


def _objective(duals: Iterate) -> Array:
    return (np.vecdot(duals.beta, duals.g) + np.abs(duals.beta).sum(axis=1)) / 2


def _smo(K: Submatrices, duals: Iterate, aim: float, limit: int) -> Array:
    """SMO on every problem until it is within `aim`. Returns the step counts."""
    count, n = duals.beta.shape
    if count <= _FEW and count * n**2 <= _FEW_ENTRIES:
        whole = K.rows(np.arange(count), np.tile(np.arange(n), (count, 1)))
        return np.array([improve(whole[k], duals.only(k), True, aim, limit) for k in range(count)])
    steps, behind = _steps_together(K, duals, aim, limit)
    if steps.max() < limit and behind.any():
        rest = duals.only(behind)
        steps[behind] += _smo(K.only(behind), rest, aim, limit - steps.max())
        duals.update(behind, rest)
    return steps


def _steps_together(K: Submatrices, duals: Iterate, aim: float, limit: int) -> tuple[Array, Array]:
    """`subproblem`'s SMO until half the problems are within `aim`: the steps, and which are not."""
    beta, g, low, high = duals
    count, n = beta.shape
    half = K.diagonals / 2
    half += FLAT * (np.abs(half).max() or 1.0)  # So that no curvature is 0.
    rise, fall, *_ = duals.slopes()
    gain, curvature = np.empty((2, count, n))
    starts, steps = n * np.arange(count), np.zeros(count, int)
    for _ in range(limit):
        i = starts + rise.argmax(axis=1)  # Flat places are several times quicker than pairs.
        K_i, g_i = K.row_of_each(i), rise.take(i)
        np.subtract(g_i[:, None], fall, gain)
        gain *= np.abs(gain, curvature)
        np.subtract(half, K_i, curvature)
        curvature += half.take(i)[:, None]
        gain /= np.abs(curvature, curvature)
        j = starts + gain.argmax(axis=1)
        g_j = fall.take(j)
        slope = g_i - g_j
        behind = slope > aim
        if np.count_nonzero(behind) <= count // 2:
            break
        b_i, b_j, top, bottom = beta.take(i), beta.take(j), high.take(i), low.take(j)
        room_i, room_j = top - b_i, b_j - bottom
        step = np.minimum(np.fmax(slope / curvature.take(j), 0) / 2, np.minimum(room_i, room_j))
        full_i, full_j, moves = step == room_i, step == room_j, step > 0
        beta.put(i, np.where(full_i, top, b_i + step))
        beta.put(j, np.where(full_j, bottom, b_j - step))
        rise.put(i[full_i], -np.inf)
        fall.put(j[full_j], np.inf)
        fall.put(i[moves], g_i[moves])
        rise.put(j[moves], g_j[moves])
        K_i -= K.row_of_each(j)
        K_i *= step[:, None]
        rise -= K_i
        fall -= K_i
        steps += moves
    np.clip(beta, low, high, out=beta)
    g[:] = np.where(rise > -np.inf, rise, np.where(fall < np.inf, fall, 0.0))
    return steps, behind


def _finish(K: Submatrices, duals: Iterate) -> Array:
    """Move to its optimum each problem for which Newton finds that, and say which those are.

    This is the primal-dual active set method. After each Newton step, a multiplier that has left
    the box is put on its bound. If none has, those that g pulls off their bounds are set free.
    """
    exact = duals.slopes().violation <= _EXACT
    todo, least = np.flatnonzero(~exact), _objective(duals) * (1 - _EXACT)
    trial = duals.only(todo)
    free = trial.is_free()
    for _ in range(_NEWTON_STEPS):
        if not len(todo):
            break
        theta0 = _newton_step(K.only(todo), trial, free)
        beta, inside = trial.beta, trial.is_free()
        balanced = np.abs(beta.sum(axis=1)) <= 64 * EPS * np.abs(beta).sum(axis=1)
        done = balanced & (trial.slopes().violation <= _EXACT) & (_objective(trial) >= least[todo])
        duals.beta[todo[done]], exact[todo[done]] = beta[done], True
        pulled = np.where(trial.g > theta0, beta < trial.high, beta > trial.low)
        free = inside | (pulled & np.all(inside == free, axis=1, keepdims=True))
        trial, todo, free = trial.only(~done), todo[~done], free[~done]
    return exact


def _newton_step(K: Submatrices, duals: Iterate, free: Array) -> Array:
    """Solve for Σβ = 0 and g = θ₀ on the free multipliers, and clip. Returns θ₀ as a column.

    The step is u − θ₀v, where Ku = g and Kv = 1 on those multipliers. Adding a constant to K does
    not change the answer, and gives a Cholesky factor where K alone is just singular.
    """
    beta, g, low, high = duals
    theta0, surplus, counts = np.zeros((len(beta), 1)), beta.sum(axis=1), free.sum(axis=1)
    for p, index, rows in _gathered(K, free):
        chosen = p[:, None], index
        constant = np.abs(rows[:, :1]).max(axis=(1, 2), initial=0)
        rows[np.arange(len(p))[:, None], np.arange(index.shape[1]), index] *= 1 + FLAT
        sides = np.ones((len(p), 2, index.shape[1]))
        sides[:, 0] = g[chosen] - (constant * surplus[p])[:, None]
        solved = np.zeros(sides.shape)
        for k, size in enumerate(counts[p].tolist()):
            if size:
                block = rows[k, :size].take(index[k, :size], 1)
                block += constant[k]
                _, x, failed = dposv(block.T, sides[k, :, :size].T, 1, 1)
                solved[k, :, :size] = 0.0 if failed else x.T
        u, v = solved[:, 0], solved[:, 1]
        total = v.sum(axis=1)
        theta0[p, 0] = np.where(total > 0, (u.sum(axis=1) + surplus[p]) / total, 0.0)
        old = beta[chosen]
        new = np.minimum(np.maximum(old + u - theta0[p] * v, low[chosen]), high[chosen])
        beta[chosen] = new
        g[p] -= ((new - old)[:, None] @ rows)[:, 0]
    return theta0


def _gathered(K: Submatrices, wanted: Array) -> Iterator[tuple[Array, Array, Array]]:
    """A few problems at a time: which they are, the places of the wanted rows, and those rows.

    Problems that want about as many rows go together, and other rows pad them to one number.
    """
    counts = wanted.sum(axis=1)
    order, places = np.argsort(-counts), np.argsort(~wanted, axis=1, kind="stable")
    while len(order):
        size = counts[order[0]]
        room = max(1, TILE // (wanted.shape[1] * size + 1))
        p, order = order[:room], order[room:]
        yield p, places[p, :size], K.rows(p, places[p, :size])
