"""Training binary SVMs on either solver, and saying how it went."""

import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from ..solvers import blocks, certificate, interior, qp, smo
from ..solvers.blocks import Array, Blocks
from ..solvers.certificate import InseparableError, Solution
from ._targets import Problem

# cvxopt works on about ten dense n × n matrices, which is 2 GB at this size.
_QP_ROWS = 5000

Trainer = Callable[[Problem, smo.Progress | None], Solution]


def train_all(
    problems: Iterable[Problem], train: Trainer, offset: bool, tol: float, verbose: int
) -> tuple[Any, list[Solution]]:
    """The sparse matrix with a row of β = yα for each problem, and the solutions without their β.

    The matrix is as wide as the last row that any problem uses. Warns once if any misses `tol`.
    """
    solutions, columns, values = [], [], []
    for problem in problems:
        prefix = f"{problem.name}: " if problem.name else ""
        if len(problem.y) == 0 or (offset and np.ptp(problem.y) == 0):
            # With one side only, the offset alone gets every example right.
            side = float(np.sign(problem.y.sum()))
            solution = Solution(np.zeros(len(problem.y)), side, 0.0, 0.0, 0.0, 0.0, 0)
        else:
            try:
                solution = train(problem, reporter(prefix) if verbose else None)
            except InseparableError as error:
                raise ValueError(f"{prefix}{error}") from None
            except ValueError as error:
                if prefix and type(error) is ValueError:
                    error.args = (f"{prefix}{error}",)
                raise
        if verbose:
            print(f"{prefix}done in {solution.steps} steps, {_quality(solution)}", flush=True)
        support = np.flatnonzero(solution.beta)
        columns.append(problem.rows[support])
        values.append(solution.beta[support])
        solutions.append(solution._replace(beta=np.zeros(0)))
    _warn_of_misses(solutions, tol)
    indices, starts = np.concatenate(columns), np.cumsum([0, *map(len, columns)])
    shape = len(solutions), indices.max(initial=0) + 1
    return sparse.csr_array((np.concatenate(values), indices, starts), shape), solutions


def by_smo(
    K: Blocks,
    y: Array,
    C: Array,
    offset: bool,
    tol: float,
    max_iter: int,
    progress: smo.Progress | None,
    cache_size: float = 200,
) -> Solution:
    """The tuned path. Where rounding defeats it, a linear SVM is solved again without K."""
    limit = None if max_iter < 0 else max_iter
    start = interior.warm_start(K, y, C, offset) if interior.suits(K, C) else None
    try:
        first = smo.solve(K, y, C, offset, tol, cache_size * 2**20, limit, progress, start)
    except InseparableError:
        if interior.applies(K) and (second := interior.solve(K, y, C, offset)):
            return second
        raise
    if first.meets(tol) or first.steps == limit or not interior.applies(K):
        return first
    second = interior.solve(K, y, C, offset)
    if second and (second.meets(tol) or second.gap < first.gap):
        return second._replace(steps=first.steps)
    return first


def by_qp(K: Blocks, y: Array, C: Array, offset: bool) -> Solution:
    """The lessons' path: the whole Gram matrix, handed to cvxopt."""
    n = len(y)
    if n > _QP_ROWS:
        raise ValueError(
            f"solver='qp' holds dense n × n matrices, about {80 * n**2 / 1e9:.0f} GB for these "
            f"{n} rows, and takes at most {_QP_ROWS}. Use solver='smo'"
        )
    gram = certificate.require_finite(K.rows())
    if not K.trusted:
        certificate.require_psd(gram)
    A, b = (np.ones(n), 0.0) if offset else (None, None)
    low, high = certificate.bounds(y, C)
    try:
        with warnings.catch_warnings():  # The gap is judged against the user's tolerance instead.
            warnings.filterwarnings("ignore", "rounding limits", RuntimeWarning)
            beta = qp.solve_qp(gram, -y, A=A, b=b, lower=low, upper=high)
    except qp.NoOptimumError:
        raise InseparableError from None
    except qp.NotConvexError:
        raise ValueError(certificate.INDEFINITE) from None
    solution = certificate.certify(beta, y - gram @ beta, y, C, offset, 1, gram.diagonal().max())
    if np.isinf(solution.gap):  # A hard margin that leaves points on the wrong side.
        raise InseparableError
    return solution


def centred(X: Any, offset: bool) -> tuple[Any, Array]:
    """X for a linear model, and its centre. With an offset, centring changes only that offset."""
    X = blocks.compact(X)
    if not offset or sparse.issparse(X):
        return X, np.zeros(X.shape[1])
    centre = X.mean(axis=0)
    return X - centre, centre


def record_hyperplanes(
    model: Any, coef: Any, solutions: list[Solution], X: Any, centre: Array
) -> None:
    """Set `coef_` to each SVM's own θ, else to Σ βᵢxᵢ, and undo the centring of X in θ₀."""
    sums = coef @ X[: coef.shape[1]]
    model.coef_ = sums.toarray() if sparse.issparse(sums) else sums
    for row, solution in zip(model.coef_, solutions):
        if solution.theta is not None:
            row[:] = solution.theta
    model.intercept_ -= model.coef_ @ centre


def record(model: Any, solutions: list[Solution]) -> None:
    """Set the attributes that describe the optimum: numbers for one SVM, arrays for several."""
    numbers = ((s.theta0, s.norm, s.primal, s.gap, s.steps) for s in solutions)
    theta0, norm, primal, gap, steps = map(np.array, zip(*numbers))
    margin = np.divide(1, norm, out=np.full(len(norm), np.inf), where=norm > 0)
    model.intercept_, model.n_iter_ = theta0, steps
    for name, values in (("margin_", margin), ("objective_", primal), ("duality_gap_", gap)):
        setattr(model, name, values if len(values) > 1 else float(values[0]))


def reporter(prefix: str) -> smo.Progress:
    """A progress callback that prints its first call, and then one a second."""
    due = 0.0

    def report(steps: int, dual: float, distance: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + 1
            print(f"{prefix}step {steps}, dual {dual:.8g}, error {distance:.1e}", flush=True)

    return report


def warn_of_miss(tol: float, outcome: str) -> None:
    """Say that a fit stopped short, and how far short."""
    warnings.warn(
        f"the fit stopped short of tol={tol:g}, {outcome}. Scale the features, regularise more, "
        "or raise tol or max_iter",
        ConvergenceWarning,
        stacklevel=2,
    )


def gap_text(gap: float, primal: float) -> str:
    """A duality gap in words."""
    return f"duality gap {gap:.2g} (relative {_share(gap, primal):.1e})"


def _warn_of_misses(solutions: list[Solution], tol: float) -> None:
    missed = [solution for solution in solutions if not solution.meets(tol)]
    if missed:
        share = f"in {len(missed)} of {len(solutions)} SVMs, at worst " * (len(solutions) > 1)
        warn_of_miss(
            tol, f"{share}with {_quality(max(missed, key=lambda s: _share(s.gap, s.primal)))}"
        )


def _share(gap: float, primal: float) -> float:
    return gap / primal if 0 < primal < np.inf else gap


def _quality(solution: Solution) -> str:
    gap = gap_text(solution.gap, solution.primal)
    return f"{gap} and KKT violation {solution.violation:.1e}" if solution.violation else gap
