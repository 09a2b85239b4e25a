"""The random data and the quadratic programs that several lessons' cases and mistakes use."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Optimal

from ..steps.dual import gram_matrix, support_vectors
from ..steps.soft_margin import soft_offset_median, solve_soft_dual
from ._types import Array


def labels(rng: Generator, n: int, positives: int | None = None) -> Array:
    """n labels of ±1 in a random order, with both classes."""
    positives = positives or int(rng.integers(max(1, n // 3), n - max(1, n // 3) + 1))
    return rng.permutation(np.where(np.arange(n) < positives, 1.0, -1.0))


def separable(rng: Generator, n: int, d: int, positives: int | None = None) -> tuple[Array, Array]:
    """X and y with a clear gap between the classes, which misses the origin."""
    X, y = rng.normal(size=(n, d)), labels(rng, n, positives)
    normal = rng.normal(size=d)
    normal /= np.linalg.norm(normal)
    height = y * rng.uniform(0.5, 2, n) + rng.uniform(1, 2)
    return X + np.outer(height - X @ normal, normal), y


def overlapping(
    rng: Generator, n: int, d: int, positives: int | None = None
) -> tuple[Array, Array]:
    """X and y that no hyperplane separates: one point lies between two of the other class."""
    y = labels(rng, n, positives)
    X = rng.normal(size=(n, d)) + 0.5 * y[:, None] + 1
    majority = y == (1 if y.sum() > 0 else -1)
    X[np.argmin(majority)] = X[majority][:2].mean(axis=0)
    return X, y


def with_margins(X: Array, y: Array, theta: Array, theta0: float, margins: Array) -> Array:
    """X with each row moved along θ until it has the given functional margin."""
    return X + np.outer(y * margins - X @ theta - theta0, theta) / (theta @ theta)


def around(threshold: float) -> Array:
    """A number just below a `threshold` that a task states, and one just above it."""
    return threshold * np.array([0.999, 1.001])


def other_tol(rng: Generator) -> float:
    """A `tol` far from the default. It is a power of two, so a product with it is exact."""
    return 2.0 ** -rng.integers(3, 6)


def random_string(rng: Generator, size: int, letters: str = "abc") -> str:
    return "".join(rng.choice(list(letters), size))


def line_gram(*positions: float) -> Array:
    """The Gram matrix of points on a line."""
    return gram_matrix(np.array(positions)[:, None])


def balanced(alpha: Array, y: Array) -> Array:
    """`alpha` with the heavier class scaled down, so that Σₜ αₜ yₜ = 0."""
    positive, negative = alpha[y > 0].sum(), alpha[y < 0].sum()
    return alpha * min(positive, negative) / np.where(y > 0, positive, negative)


def optimal_dual(
    K: Array, y: Array, C: float | Array = np.inf, offset: bool = True, *, followed_by: int = 0
) -> Optimal:
    """Judge α by the SVM's dual. The result may have `followed_by` other numbers after α."""
    rows = np.eye(len(y), len(y) + followed_by)
    G, h = -rows, np.zeros(len(y))
    if np.isfinite(C).all():
        G, h = np.vstack([G, rows]), np.append(h, np.full(len(y), C))
    A, b = ((y @ rows)[None], np.zeros(1)) if offset else (None, None)
    return Optimal(rows.T @ (np.outer(y, y) * K) @ rows, -rows.sum(axis=0), G, h, A, b)


def as_a_student_solves(problem: Optimal, **changes: Any) -> Array:
    """cvxopt's x at its default tolerances, whatever its status, with some parts replaced.

    A mistake that solves the wrong problem this way fails just as a student's does.
    """
    from cvxopt import matrix, solvers

    qp = replace(problem, **changes)
    parts = qp.P, qp.q, qp.G, qp.h, qp.A, qp.b
    given = [None if part is None else matrix(np.asarray(part)) for part in parts]
    return np.ravel(solvers.qp(*given, options={"show_progress": False})["x"])


def has_stable_offset(K: Array, y: Array, C: float) -> bool:
    """Whether the inexact multipliers of a student's own solver give the right θ₀.

    Otherwise several of them count as free ones, and move the median.
    """
    inexact = as_a_student_solves(optimal_dual(K, y, C))
    exact = solve_soft_dual(K, y, C)
    return abs(soft_offset_median(inexact, K, y, C) - soft_offset_median(exact, K, y, C)) < 1e-3


def mean_offset(alpha: Array, K: Array, y: Array, C: float) -> float:
    """The mistaken offset that also averages over the multipliers at C."""
    return (y - K @ (alpha * y))[support_vectors(alpha)].mean()


def offset_depends_on_C(K: Array, y: Array, C: float) -> bool:
    """Whether θ₀ is clearly wrong if the multipliers at C count as free."""
    alpha = solve_soft_dual(K, y, C)
    right, wrong = (soft_offset_median(alpha, K, y, bound) for bound in (C, 2 * C))
    return abs(wrong - right) > 0.03 * np.abs(K @ (alpha * y) + right).max()


def has_unique_offset(K: Array, y: Array, C: float) -> bool:
    """Whether some support vector is clearly free, so that θ₀ has one right value."""
    is_free = np.abs(solve_soft_dual(K, y, C) / C - 0.5) < 0.4
    return bool(is_free.any()) and has_stable_offset(K, y, C)


def offsets_that_depend_on_C(rng: Generator) -> list[tuple[Array, Array, float]]:
    """X, y and C where θ₀ is wrong if it is found with a larger C, and then with a smaller one.

    In the first, no support vector is free, and an example with α = 0 narrows θ₀'s interval. In
    the second, the free ones are all of one class, and have α = ¾C.
    """
    sign, C = rng.choice([-1.0, 1.0]), rng.uniform(0.08, 0.12)
    X, y = np.array([[-1], [1], [rng.uniform(2.5, 3.5)]]), sign * np.array([-1, 1, 1])
    return [(X, y, C), (rng.uniform(0.8, 1.2) * np.eye(7), sign * labels(rng, 7, 3), C)]


def free_in_one_class(rng: Generator) -> list[tuple[Array, Array, float]]:
    """X, y and C whose free support vectors are of one class, with a small C and a large one."""
    _, (X, y, C) = offsets_that_depend_on_C(rng)
    return [(X, y, C), (X / 8, y, 64 * C)]
