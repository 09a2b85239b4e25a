"""Which solver trains which SVM."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import sparse

from ..solvers import EPS, Array, Progress, coordinate, decomposition, interior, qp, smo
from ..solvers.blocks import Blocks, require_finite
from ..solvers.certificate import certify
from ..solvers.convexity import nearest_convex, require_convex, require_convex_blocks
from ..solvers.dual import NO_MARGIN, InseparableError, Point, Solution, bounds
from ._batches import Batch

# With any kernel, an SVM of up to this many rows is quickest from its whole matrix.
_SMALL = 450
# Where pairs of classes share no kernel values, a group has this many rows, to suit threads.
_GROUP_ROWS = 1000
# cvxopt works on about ten dense n × n matrices, which is 2 GB at this size.
_QP_ROWS = 5000

Start = Solution | None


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
    cache_size: float = 200  # In megabytes.

    def __post_init__(self) -> None:
        self.max_steps = np.inf if self.max_iter < 0 else self.max_iter
        # A batch holds a matrix of at most this many rows. The compiled loop can number 2¹⁶.
        most = self.most_rows = int(min(max(0.7 * self.cache_size * 2**17, 2**16), 2**32) ** 0.5)
        # The classes are put in groups, so that the matrix of two groups, or of the only one, fits.
        shared = most if self.K.shape[0] <= most else most // 2
        self.group_rows = _GROUP_ROWS if self.K.narrow else shared

    def solved(self, solution: Solution) -> Array:
        """Whether each solution meets `tol`."""
        return (solution._replace(violation=0.0) if self.gap_only else solution).meets(self.tol)

    def together(self, batch: Batch) -> Solution | None:
        """A whole batch's solutions, if there is a way to find them at once. Some may be rough."""
        return None

    def alone(self, K: Blocks, y: Array, C: Array, start: Start, progress: Progress) -> Solution:
        """One SVM's solution, from the rough one that `together` gave, if any."""
        raise NotImplementedError

    def part(self, rows: Array) -> Blocks:
        """The kernel matrix of some rows."""
        whole = len(rows) == self.K.shape[0] and np.all(rows[1:] > rows[:-1])
        return self.K if whole else self.K.take(rows, rows)


class Tuned(Method):
    """The default. Whatever the quick methods leave, `decomposition` finishes."""

    def together(self, batch: Batch) -> Solution | None:
        K, (_, starts, places, y, weights), n = self.K, batch, np.diff(batch.starts).max()
        most = self.most_rows if K.narrow else _SMALL if len(starts) == 2 else self.most_rows // 2
        if n > min(most, self.most_rows) or (K.factored and n >= interior.LEAST_ROWS):
            return None
        if not K.narrow:
            used = np.bincount(places) > 0
            shared, places = self.part(used.nonzero()[0]).symmetric(), (used.cumsum() - 1)[places]
            if not K.trusted:
                require_convex_blocks(shared, self.offset)
        svms = starts, places, y, Point(np.zeros(len(y)), y.copy(), *bounds(y, self.C * weights))
        settings = self.offset, self.tol, self.max_steps
        found, scale = smo.solve(K if K.narrow else shared, svms, *settings)
        drift = EPS * scale * np.add.reduceat(np.abs(found.beta), starts[:-1])
        found.gap[drift > smo.DRIFT * self.tol] = np.inf  # So `alone` computes g afresh.
        return found

    def alone(self, K: Blocks, y: Array, C: Array, start: Start, progress: Progress) -> Solution:
        beta, common = interior.warm_start(K, y, C, self.offset), (y, C, self.offset, self.tol)
        text = K.factored and sparse.issparse(K.left) and np.isfinite(C).all()
        if text and beta is None and start is None:
            start = coordinate.solve(K.left, *common, self.solved, self.max_steps, progress)
            if self.solved(start):
                return start
        beta, steps = (start.beta, start.steps) if start else (beta, 0)
        limits = self.cache_size * 2**20, self.max_steps - steps
        # Where rounding defeats SMO, a linear SVM is solved again without K.
        try:
            first = decomposition.solve(K, *common, *limits, progress, beta)
        except InseparableError:
            if second := interior.solve(K, y, C, self.offset):
                return second
            raise
        first = first._replace(steps=steps + first.steps)
        if first.meets(self.tol) or first.steps >= self.max_steps:
            return first
        second = interior.solve(K, y, C, self.offset)
        if second and (second.meets(self.tol) or second.gap < first.gap):
            return second._replace(steps=first.steps)
        return first


class ByQP(Method):
    """The lessons' path: the whole Gram matrix, handed to cvxopt."""

    def alone(self, K: Blocks, y: Array, C: Array, start: Start, progress: Progress) -> Solution:
        if (n := len(y)) > _QP_ROWS:
            raise ValueError(
                f"solver='qp' holds dense n × n matrices, about {80 * n**2 / 1e9:.0f} GB for these "
                f"{n} rows, and takes at most {_QP_ROWS}. Use solver='smo'"
            )
        gram, (low, high) = require_finite(K.rows()), bounds(y, C)
        try:
            beta = self._solve(gram, y, low, high)
        except qp.NotConvexError:
            require_convex(gram, self.offset)
            beta = self._solve(nearest_convex(gram, self.offset), y, low, high)
        found = certify(Point(beta, y - gram @ beta, low, high), y, self.offset, abs(gram).max(), 1)
        if np.isinf(found.gap):  # A hard margin that leaves points on the wrong side.
            raise InseparableError(NO_MARGIN)
        return found

    def _solve(self, gram: Array, y: Array, low: Array, high: Array) -> Array:
        A, b = (np.ones(len(y)), 0.0) if self.offset else (None, None)
        try:
            return qp.solve_qp(gram, -y, A=A, b=b, lower=low, upper=high)
        except qp.RoundingError as error:  # The gap is judged against `tol` instead.
            return error.nearest
        except qp.NoOptimumError:
            raise InseparableError(NO_MARGIN) from None
