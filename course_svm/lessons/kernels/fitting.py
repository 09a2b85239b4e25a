"""Lesson 9: training an SVM on a kernel matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import AfterMap, Exercise, Mistake, Optimal

from ...steps import kernels
from ...steps.dual import gram_matrix, signed_gram
from ...steps.soft_margin import soft_offset_median, solve_soft_dual
from .._cases import free_in_one_class, has_unique_offset, labels, mean_offset, optimal_dual
from .._types import Arguments, Array


def _training(rng: Generator, kernel: str, C: float, positives: int | None = None) -> Arguments:
    while True:
        X, y = rng.normal(size=(12, 2)), labels(rng, 12, positives)
        X[y > 0] *= 0.5
        K = kernels.gaussian_kernel(X, X, 0.7) if kernel == "gaussian" else (1 + X @ X.T) ** 2 - 1
        if has_unique_offset(K, y, C):
            return K, y, C


def _same_model(K: Array, y: Array, C: float) -> tuple[Optimal, AfterMap]:
    return optimal_dual(K, y, C, followed_by=1), AfterMap(np.c_[K * y, np.ones(len(y))])


def _with_offset(offset: Callable[[Array, Array, Array, float], float]) -> Callable[..., Any]:
    return lambda K, y, C: (alpha := solve_soft_dual(K, y, C), offset(alpha, K, y, C))


def _with_weights(weights: Callable[[Array, Array, Array], Array]) -> Callable[..., Any]:
    def fit(K: Array, y: Array, C: float) -> tuple[Array, float]:
        alpha, theta0 = kernels.fit_kernel_svm(K, y, C)
        return weights(alpha, K, y), theta0

    return fit


def _squares(*points: float) -> Array:
    return (1 + np.outer(points, points)) ** 2


FIT_KERNEL_SVM = Exercise(
    kernels.fit_kernel_svm,
    points=2,
    visible=[
        (_squares(-1, 0, 1), [-1, 1, -1], 10.0),
        (_squares(-2, -1, 0, 1, 2), [-1, -1, 1, 1, -1], 0.25),
    ],
    hidden={
        "a Gaussian kernel": lambda rng: _training(rng, "gaussian", 5.0),
        "a small C, and unequal classes": lambda rng: _training(rng, "gaussian", 0.6, positives=4),
        "a polynomial kernel": lambda rng: _training(rng, "polynomial", 1.0),
        "free support vectors in one class only": lambda rng: [
            (gram_matrix(X), y, C) for X, y, C in free_in_one_class(rng)
        ],
    },
    compare=_same_model,
    mistakes=[
        Mistake(
            lambda K, y, C: kernels.fit_kernel_svm(signed_gram(K, y), y, C),
            "The labels are applied twice and cancel, so the solver sees K where it needs Q. "
            "Lesson 4's functions take the plain K and multiply it by the labels themselves.",
        ),
        Mistake(
            lambda K, y, C: kernels.fit_kernel_svm(gram_matrix(K), y, C),
            "You take inner products of the rows of K, as if they were examples. K already is the "
            "Gram matrix.",
        ),
        Mistake(
            lambda K, y, C: kernels.fit_kernel_svm(K, y, np.inf),
            "A multiplier exceeds C. That is the hard margin.",
        ),
        Mistake(
            _with_offset(mean_offset),
            "The multipliers are right, but your offset averages over all support vectors. Those "
            "with α = C need not lie on the margin.",
        ),
        Mistake(
            _with_offset(lambda *solution: -soft_offset_median(*solution)),
            "The multipliers are right, but the offset has the wrong sign.",
        ),
        Mistake(
            lambda K, y, C: (solve_soft_dual(K, y, C, offset=False), 0.0),
            "You solve the problem without an offset, so Σ αy is not 0. The task asks for the one "
            "with θ₀.",
        ),
        Mistake(
            lambda K, y, C: (
                alpha := solve_soft_dual(signed_gram(K, y), y, C),
                soft_offset_median(alpha, K, y, C),
            ),
            "You pass Q to the solver. It takes the plain K and multiplies it by the labels "
            "itself, so the labels cancel.",
        ),
        Mistake(
            _with_offset(lambda *_: 0.0),
            "The multipliers are right, but your offset is 0. The dual does not contain θ₀: it "
            "must be recovered afterwards.",
        ),
        Mistake(
            _with_weights(lambda alpha, K, y: alpha * y),
            "You return each multiplier times its label. The task asks for α itself, which is "
            "never negative.",
        ),
        Mistake(
            _with_weights(lambda alpha, K, y: K @ (alpha * y)),
            "You build a θ from the rows of K, which are not features. With a kernel there is no "
            "θ to return: the multipliers take its place.",
        ),
    ],
)
