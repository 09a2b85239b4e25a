"""Lesson 9: a feature map proves that a function is a kernel, and a few points that it is not."""

import numpy as np

from ...checking.values import Array
from ...tasks.function.arguments import Function
from ...tasks.function.exercise import Exercise, Mistake
from ...tasks.function.witnesses import FeatureMap, NotPSD


def _numbers(top: int) -> Array:
    return np.arange(top + 1.0)[:, None]


def _ones(top: int) -> Array:
    """Row x has x ones, and then zeros."""
    return np.tri(top + 1, top, -1)


def min_kernel_features(top: int) -> Array:
    return np.hstack([_ones(top), _numbers(top) * _ones(top)])


def _gives_the_kernel(top: int) -> FeatureMap:
    x = _numbers(top)
    return FeatureMap((1 + x * x.T) * np.minimum(x, x.T))


MIN_KERNEL_FEATURES = Exercise(
    min_kernel_features,
    points=2,
    visible=[(2,), (4,)],
    hidden={
        "a few numbers": lambda rng: (int(rng.integers(5, 13)),),
        "many numbers": lambda rng: (int(rng.integers(13, 25)),),
    },
    compare=_gives_the_kernel,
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


# The radii in a group differ so much that no single list of points works for all of them.
NOT_A_KERNEL = Exercise(
    not_a_kernel,
    points=2,
    visible=[(1.5,), (10.0,)],
    hidden={
        "small radii": lambda rng: [(rng.uniform(1, 2) / 10**k,) for k in range(1, 5)],
        "large radii": lambda rng: [(rng.uniform(1, 2) * 10**k,) for k in range(1, 5)],
    },
    compare=lambda radius: NotPSD(Function("nearer_than", (radius,))),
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
