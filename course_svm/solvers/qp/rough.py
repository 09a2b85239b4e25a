"""A point near the optimum, from cvxopt."""

import numpy as np

from .. import EPS, Array
from .program import QuadraticProgram

_OPTIONS = {"show_progress": False, "maxiters": 60}
# Pushed beyond rounding, cvxopt can diverge. Then an early stop is the better start for the polish.
ACCURACIES = {"abstol": 0.0, "reltol": 1e-11}, {"abstol": 1e-7, "reltol": 1e-5, "feastol": 1e-3}


def interior_point(p: QuadraticProgram, accuracy: dict[str, float]) -> tuple[Array, Array, Array]:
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
    basis = basis[:, values > 16 * n * EPS]
    A, b = basis.T @ p.A, basis.T @ p.b  # cvxopt refuses equalities that repeat one another.
    data = matrix(p.P), matrix(p.q), G, matrix(limits[used] * weight), matrix(A), matrix(b)
    z = np.zeros(len(limits))
    try:
        answer = solvers.qp(*data, options=_OPTIONS | accuracy)
    except (ValueError, ArithmeticError):  # A singular system: the polish starts from nothing.
        return np.clip(0, p.lower, p.upper), z, np.zeros(len(p.b))
    z[used] = np.ravel(answer["z"]) * weight
    return np.ravel(answer["x"]), z, basis @ np.ravel(answer["y"])
