"""Training all of a fit's binary SVMs, and saying how it went."""

import time
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from ..solvers import Array, Progress
from ..solvers.certificate import InseparableError, Solution
from ._batches import Batch, Problems
from ._methods import Method


class Trained(NamedTuple):
    """Every SVM's solution. Their β = yα has an entry for each SVM and row of X with α > 0."""

    solutions: Solution
    svms: Array
    rows: Array
    thetas: dict[int, Array]  # θ for each SVM whose method found it apart from β.

    def matrix(self, n_rows: int) -> Any:
        """β as a sparse matrix (SVMs, rows)."""
        shape = len(self.solutions.gap), n_rows
        return sparse.csr_array((self.solutions.beta, (self.svms, self.rows)), shape)

    def set_attributes(self, model: Any) -> None:
        """Set the attributes that describe the optimum: numbers for one SVM, arrays for several."""
        found, norm = self.solutions, self.solutions.norm
        model.intercept_, model.n_iter_ = found.theta0, found.steps
        margin = np.divide(1, norm, out=np.full(len(norm), np.inf), where=norm != 0)
        quality = {"margin_": margin, "objective_": found.primal, "duality_gap_": found.gap}
        for name, values in quality.items():
            setattr(model, name, values if len(values) > 1 else float(values[0]))

    def hyperplanes(self, X: Any) -> Array:
        """For a linear kernel, each SVM's own θ, else Σ βᵢxᵢ."""
        sums = self.matrix(X.shape[0]) @ X
        coef = sums.toarray() if sparse.issparse(sums) else sums
        for number, theta in self.thetas.items():
            coef[number] = theta
        return coef


def train_all(problems: Problems, method: Method, verbose: int) -> Trained:
    """Train batch by batch. Warns once if any SVM misses `tol` or runs out of steps."""
    theta0, norm, primal, gap, violation = np.zeros((5, problems.total))
    steps = np.zeros(problems.total, int)

    def record(at: Array, found: Solution) -> None:
        theta0[at], norm[at], primal[at] = found.theta0, found.norm, found.primal
        gap[at], steps[at] = found.gap, found.steps
        violation[at] = 0.0 if method.gap_only else found.violation

    entries, thetas = [(np.zeros(0), np.zeros(0, int), np.zeros(0, int))], {}
    progress = reporter("") if verbose else None
    for batch in problems.batches:
        signed = batch.y * batch.weights
        positive, negative = signed.max(axis=1) > 0, signed.min(axis=1) < 0
        # With one side only, the offset alone gets every example right.
        theta0[batch.numbers] = 1.0 * positive - negative
        needed = positive & negative if method.offset else positive | negative
        if not needed.any():
            continue
        batch = batch if needed.all() else batch.only(needed)
        joint = method.together(batch, progress)
        beta, rest = np.zeros(batch.y.shape), np.arange(len(batch.y))
        if joint:
            record(batch.numbers, joint)
            beta, rest = joint.beta, np.flatnonzero(~method.solved(joint))
        for k in rest.tolist():
            number = batch.numbers[k]
            solution = _train_one(method, batch, k, joint, problems.name(number), verbose)
            record(number, solution)
            beta[k, batch.weights[k] > 0] = solution.beta
            if solution.theta is not None:
                thetas[number] = solution.theta
        svm, place = np.nonzero(beta)
        entries.append(
            (beta[svm, place], batch.numbers[svm], batch.examples[batch.places[svm, place]])
        )
    beta, svms, rows = map(np.concatenate, zip(*entries))
    solutions = Solution(beta, theta0, norm, primal, gap, violation, steps)
    if verbose:
        for k in range(problems.total):
            quality = _quality(solutions, k, method.convex)
            print(f"{_prefix(problems.name(k))}done in {steps[k]} steps, {quality}")
    _warn_of_misses(solutions, method)
    if not method.convex:
        norm[:] = primal[:] = gap[:] = np.nan
    return Trained(solutions, svms, rows, thetas)


def _train_one(
    method: Method, batch: Batch, k: int, joint: Solution | None, name: str, verbose: int
) -> Solution:
    """The batch's k-th SVM, on its examples of positive weight. An error names the SVM."""
    used, prefix = batch.weights[k] > 0, _prefix(name)
    start = None
    if joint and np.isfinite(joint.norm[k]):
        start = joint.pick(k)._replace(beta=joint.beta[k, used])
    rows, C = batch.examples[batch.places[k, used]], method.C * batch.weights[k, used]
    try:
        return method.alone(rows, batch.y[k, used], C, start, reporter(prefix) if verbose else None)
    except InseparableError as error:
        raise ValueError(f"{prefix}{error}") from None
    except ValueError as error:
        if prefix and type(error) is ValueError:
            error.args = (f"{prefix}{error}",)
        raise


def reporter(prefix: str) -> Progress:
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


def _warn_of_misses(solutions: Solution, method: Method) -> None:
    missed, total = np.flatnonzero(~solutions.meets(method.tol)), len(solutions.gap)
    if len(missed):
        worst = max(missed.tolist(), key=lambda k: _share(solutions.gap[k], solutions.primal[k]))
        share = f"in {len(missed)} of {total} SVMs, at worst " if total > 1 else ""
        warn_of_miss(method.tol, f"{share}with {_quality(solutions, worst, method.convex)}")
    elif solutions.steps.max() >= method.max_steps:
        message = f"the fit used all of max_iter={method.max_iter} steps, though it met tol"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)


def _prefix(name: str) -> str:
    return f"{name}: " if name else ""


def _share(gap: float, primal: float) -> float:
    return gap / primal if 0 < primal < np.inf else gap


def _quality(solutions: Solution, k: int, convex: bool) -> str:
    gap, violation = gap_text(solutions.gap[k], solutions.primal[k]), solutions.violation[k]
    if not convex:
        return f"KKT violation {violation:.1e}"
    return f"{gap} and KKT violation {violation:.1e}" if violation else gap
