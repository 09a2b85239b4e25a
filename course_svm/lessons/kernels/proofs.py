"""Lesson 9: a feature map proves that a function is a kernel, and a few points that it is not."""

import numpy as np

from course_svm import Exercise, Mistake, Satisfies

from .._types import Array


def _numbers(top: int) -> Array:
    return np.arange(top + 1.0)[:, None]


def _ones(top: int) -> Array:
    """Row x has x ones, and then zeros."""
    return np.tri(top + 1, top, -1)


def min_kernel_features(top: int) -> Array:
    return np.hstack([_ones(top), _numbers(top) * _ones(top)])


def _inner_products(rows: Array, top: int) -> Array:
    return rows[: top + 2] @ rows[: top + 2].T  # A result may have very many rows.


def _gives_the_kernel(rows: Array, top: int) -> bool | str:
    if isinstance(rows, tuple) or np.ndim(rows) != 2 or len(rows) != top + 1:
        return "Return a matrix with one row of features for each example."
    x = _numbers(top)
    yours, gram = rows @ rows.T, (1 + x * x.T) * np.minimum(x, x.T)
    if np.allclose(yours, gram):
        return True
    if np.allclose(np.diag(yours), np.diag(gram)):
        return "Each row has the right length, but the inner products between rows are wrong."
    return "The inner products of your rows are not the kernel's values. Try K(x, x) first."


MIN_KERNEL_FEATURES = Exercise(
    min_kernel_features,
    points=2,
    visible=[(2,), (4,)],
    hidden={
        "a few numbers": lambda rng: (int(rng.integers(5, 13)),),
        "many numbers": lambda rng: (int(rng.integers(13, 25)),),
    },
    compare=Satisfies(_gives_the_kernel, summary=_inner_products),
    mistakes=[
        Mistake(
            _ones,
            "These features give min(x, z), which is the difficult part. The other factor of the "
            "kernel is still missing.",
        ),
        Mistake(
            lambda top: (1 + _numbers(top)) * _ones(top),
            "Your features give (1 + x)(1 + z) min(x, z). To add two kernels, concatenate their "
            "features; do not add them.",
        ),
        Mistake(
            lambda top: _numbers(top) * _ones(top),
            "Your features give x z min(x, z). One term of the sum is still missing.",
        ),
    ],
)


def not_a_kernel(radius: float) -> Array:
    return radius * np.array([0, 0.75, 1.5])


def _similarities(points: Array, radius: float) -> Array:
    points = points[:100]
    return np.array([[float(np.linalg.norm(a - b) < radius) for b in points] for a in points])


def _is_a_counterexample(points: Array, radius: float) -> bool | str:
    if isinstance(points, tuple) or points.ndim not in (1, 2) or len(points) > 100:
        return "Return a list of at most 100 points, made of finite numbers."
    matrix = _similarities(points, radius)
    if np.linalg.eigvalsh(matrix).min() < -1e-8 * np.abs(matrix).max():
        return True
    return "On your points the matrix is positive semidefinite, so they prove nothing."


# The radii in a group differ so much that no single list of points works for all of them.
NOT_A_KERNEL = Exercise(
    not_a_kernel,
    points=2,
    visible=[(1.5,), (10.0,)],
    hidden={
        "small radii": lambda rng: [(rng.uniform(1, 2) / 10**k,) for k in (1, 2, 4, 8)],
        "large radii": lambda rng: [(rng.uniform(1, 2) * 10**k,) for k in range(1, 5)],
    },
    compare=Satisfies(_is_a_counterexample, summary=_similarities),
    mistakes=[
        Mistake(
            lambda radius: radius * np.array([0, 0.1, 0.2]),
            "All your points are near each other. A matrix of ones is PSD: its feature is 1.",
        ),
        Mistake(
            lambda radius: radius * np.array([0, 1.5, 3]),
            "No two of your points are nearer than the radius, so the matrix is the identity, "
            "which is PSD. A distance equal to the radius gives 0.",
        ),
    ],
)
