"""Which solver trains which SVM."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.random import RandomState

from ..solvers import Array, Progress, certificate, conjugate, interior, lockstep, qp, smo
from ..solvers.blocks import ALL, Blocks, Submatrices, require_finite
from ..solvers.certificate import InseparableError, Solution
from ..solvers.convexity import nearest_convex, require_convex, require_convex_blocks
from . import _first_order
from ._batches import Batch

# Lock-step pays for SVMs of up to this many rows, and for larger ones if a batch has this many.
_SMALL, _MANY = 450, 10
# The share of the cache for a batch's kernel matrix. The rest is for the solver's own arrays.
_SHARED = 0.7
# cvxopt works on about ten dense n × n matrices, which is 2 GB at this size.
_QP_ROWS = 5000
# The default limit on the passes of a first-order method.
_PASSES = 1000


def batch_entries(cache_size: float) -> float:
    """How many kernel values a batch may hold."""
    return _SHARED * cache_size * 2**20 / 8


@dataclass
class Method:
    """A way to train SVMs on rows of the kernel matrix K."""

    K: Blocks
    C: float
    offset: bool
    tol: float
    max_iter: int = -1  # For each SVM. -1 leaves the limit to the solver.
    _: KW_ONLY
    gap_only: bool = False  # Whether `tol` bounds only the gap, and not the KKT violation too.
    convex: bool = True  # If not, the gap still ends a search but proves nothing.

    @property
    def max_steps(self) -> float:
        return np.inf if self.max_iter < 0 else self.max_iter

    def solved(self, solution: Solution) -> Array:
        """Whether each solution meets `tol`."""
        return (solution._replace(violation=0.0) if self.gap_only else solution).meets(self.tol)

    def together(self, batch: Batch, progress: Progress | None) -> Solution | None:
        """A whole batch's solutions, if there is a way to find them at once. Some may be rough."""
        return None

    def alone(
        self, rows: Array, y: Array, C: Array, start: Solution | None, progress: Progress | None
    ) -> Solution:
        """One SVM's solution, from the rough one that `together` gave, if any."""
        raise NotImplementedError

    def _part(self, rows: Array) -> Blocks:
        whole = len(rows) == self.K.shape[0] and np.all(rows[1:] > rows[:-1])
        return self.K.take(ALL, ALL) if whole else self.K.take(rows, rows)


@dataclass
class Tuned(Method):
    """The default. Whatever the quick methods leave, `smo` finishes."""

    cache_size: float = 200  # In megabytes.
    shrinking: bool = True

    def together(self, batch: Batch, progress: Progress | None) -> Solution | None:
        n, size = batch.y.shape[1], len(batch.examples)
        C = np.where(batch.weights > 0, self.C, 0.0) * batch.weights
        if n > _SMALL and len(C) < _MANY:
            one_versus_all = batch.run == n  # Only those SVMs share all their rows.
            return self._conjugate(self.K, batch.y, C, progress) if one_versus_all else None
        if not self.offset or size**2 > batch_entries(self.cache_size):
            return None
        shared = self._part(batch.examples)
        if not shared.trusted:
            require_convex_blocks(shared, offset=True)
        K = Submatrices(shared, batch.places, batch.run)
        return lockstep.solve(K, batch.y, C, self.max_steps, progress)

    def alone(
        self, rows: Array, y: Array, C: Array, start: Solution | None, progress: Progress | None
    ) -> Solution:
        K = self._part(rows)
        if start is None and len(y) > _SMALL:
            one = self._conjugate(K, y[None], C[None], progress)
            start = one.pick(0) if one else None
            if start and self.solved(start):
                return start
        beta, steps = (start.beta, start.steps) if start else (None, 0)
        if interior.suits(K, C):
            beta = interior.warm_start(K, y, C, self.offset)
        cache_bytes, limit = self.cache_size * 2**20, self.max_steps - steps
        # Where rounding defeats SMO, a linear SVM is solved again without K.
        try:
            first = smo.solve(
                K, y, C, self.offset, self.tol, cache_bytes, limit, progress, beta, self.shrinking
            )
        except InseparableError:
            if interior.applies(K) and (second := interior.solve(K, y, C, self.offset)):
                return second
            raise
        first = first._replace(steps=steps + first.steps)
        if first.meets(self.tol) or first.steps >= self.max_steps or not interior.applies(K):
            return first
        second = interior.solve(K, y, C, self.offset)
        if second and (second.meets(self.tol) or second.gap < first.gap):
            return second._replace(steps=first.steps)
        return first

    def _conjugate(
        self, K: Blocks, y: Array, C: Array, progress: Progress | None
    ) -> Solution | None:
        if not conjugate.suits(K, C) or interior.suits(K, C):
            return None
        return conjugate.solve(K.left, y, C, self.offset, self.solved, self.max_steps, progress)


class ByQP(Method):
    """The lessons' path: the whole Gram matrix, handed to cvxopt."""

    def alone(
        self, rows: Array, y: Array, C: Array, start: Solution | None, progress: Progress | None
    ) -> Solution:
        n = len(y)
        if n > _QP_ROWS:
            raise ValueError(
                f"solver='qp' holds dense n × n matrices, about {80 * n**2 / 1e9:.0f} GB for these "
                f"{n} rows, and takes at most {_QP_ROWS}. Use solver='smo'"
            )
        gram = require_finite(self._part(rows).rows())
        try:
            beta = self._solve(gram, y, C)
        except qp.NotConvexError:
            require_convex(gram, self.offset)
            beta = self._solve(nearest_convex(gram, self.offset), y, C)
        scale = np.abs(gram).max()
        solution = certificate.certify(beta, y - gram @ beta, y, C, self.offset, 1, scale)
        if np.isinf(solution.gap):  # A hard margin that leaves points on the wrong side.
            raise InseparableError
        return solution

    def _solve(self, gram: Array, y: Array, C: Array) -> Array:
        A, b = (np.ones(len(y)), 0.0) if self.offset else (None, None)
        low, high = certificate.bounds(y, C)
        try:
            return qp.solve_qp(gram, -y, A=A, b=b, lower=low, upper=high)
        except qp.RoundingError as error:  # The gap is judged against `tol` instead.
            return error.nearest
        except qp.NoOptimumError:
            raise InseparableError from None


@dataclass(kw_only=True)
class FirstOrder(Method):
    """One of `_first_order.SOLVERS`, by name, where `max_iter` counts passes over the data."""

    name: str
    random: RandomState

    def alone(
        self, rows: Array, y: Array, C: Array, start: Solution | None, progress: Progress | None
    ) -> Solution:
        X, passes = self._part(rows).left, _PASSES if self.max_iter < 0 else self.max_iter
        return _first_order.solve(
            self.name, X, y, C, self.offset, self.tol, passes, self.random, progress
        )
