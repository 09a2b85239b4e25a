"""Lesson 12: learning a combination of kernels."""

import numpy as np
from numpy.random import Generator

from course_svm import Close, Exercise, Mistake

from ...steps import kernel_selection as steps
from ...steps.dual import gram_matrix
from .._cases import labels, line_gram
from .._types import Arguments, Array

COMBINE_KERNELS = Exercise(
    steps.combine_kernels,
    points=1,
    visible=[
        ([[[4, 0], [0, 4]], [[8, 4], [4, 8]]], [0.25, 0.75]),
        ([[[1, 2, 3]], [[0, 1, 0]]], [2, 1]),
    ],
    hidden={
        "as many kernels as rows and columns": lambda rng: (
            rng.normal(size=(3, 3, 3)),
            rng.dirichlet(np.ones(3)),
        ),
        "matrices that are not square, weights of any sum": lambda rng: (
            rng.normal(size=(4, 2, 5)),
            rng.uniform(0, 3, 4),
        ),
    },
    mistakes=[
        Mistake(
            lambda kernels, weights: (kernels * weights).sum(axis=0),
            "Your weights are spread along the last axis, the columns. Each belongs to one whole "
            "matrix, on the first axis.",
        ),
        Mistake(
            lambda kernels, weights: np.average(kernels, axis=0, weights=weights),
            "You rescale the weights to add up to 1. Use them as they are given.",
        ),
        Mistake(
            lambda kernels, weights: steps.combine_kernels(kernels, weights) / len(weights),
            "You take the mean of the weighted matrices. The task asks for their sum.",
        ),
        Mistake(
            lambda kernels, weights: steps.combine_kernels(kernels, weights**0.5),
            "The roots of the weights scale the feature vectors. Their inner products gain the "
            "whole weight.",
        ),
    ],
)


def _noisy_kernels(rng: Generator, redundant: bool) -> Arguments:
    """Three kernels that each see the labels through noise. A fourth may be the first's noise."""
    y = labels(rng, 12)
    noises = [gram_matrix(rng.normal(size=(12, 4))) / 4 for _ in range(3)]
    kernels = [rng.uniform(0.3, 1) * np.outer(y, y) + noise for noise in noises]
    return rng.permutation(np.array([*kernels, noises[0]] if redundant else kernels)), y


def _nearest(kernels: Array, y: Array) -> Array:
    return np.linalg.lstsq(kernels.reshape(len(kernels), -1).T, np.outer(y, y).ravel())[0]


def _alignments(kernels: Array, y: Array) -> Array:
    return np.array([steps.kernel_alignment(K, y) for K in kernels])


def _shares(v: Array) -> Array:
    return v / v.sum()


def _unscaled(kernels: Array, y: Array) -> Array:
    weights = steps.optimize_kernel_weights(kernels, y)
    K = steps.combine_kernels(kernels, weights)
    return weights * (y @ K @ y) / np.sum(K**2)


def _wrongly_reshaped(kernels: Array, y: Array) -> Array:
    from scipy.optimize import nnls

    return _shares(nnls(kernels.reshape(-1, len(kernels)), np.outer(y, y).ravel())[0])


def _one_class(rng: Generator) -> Arguments:
    kernels, y = _noisy_kernels(rng, redundant=False)
    return kernels * np.outer(y, y), -np.abs(y)


OPTIMIZE_KERNEL_WEIGHTS = Exercise(
    steps.optimize_kernel_weights,
    points=3,
    visible=[
        ([[[1, 0], [0, 0]], [[0, 0], [0, 4]]], [1, -1]),
        ([[[1, 1], [1, 1]], [[1, 0], [0, 1]]], [1, -1]),
        (np.array([line_gram(1, 1, 0) + 1, line_gram(0, 0, 1), np.ones((3, 3))]), [1, 1, -1]),
    ],
    hidden={
        "kernels that all help": lambda rng: _noisy_kernels(rng, redundant=False),
        "a kernel that would need a negative weight": lambda rng: _noisy_kernels(
            rng, redundant=True
        ),
        "one class only": _one_class,
    },
    compare=Close(atol=5e-3),
    mistakes=[
        Mistake(
            _unscaled,
            "That is v, the nearest combination. Its direction is right; now scale it so that its "
            "entries add up to 1.",
        ),
        Mistake(
            lambda kernels, y: _shares(_nearest(kernels, y)),
            "Your weights can be negative, and a difference of kernels need not be a kernel.",
        ),
        Mistake(
            lambda kernels, y: _shares(_nearest(kernels, y).clip(0)),
            "You solve without the constraint and set negative weights to 0 afterwards. The other "
            "weights are then no longer optimal: the solver must know that v ≥ 0.",
        ),
        Mistake(
            lambda kernels, y: _shares(_alignments(kernels, y)),
            "You weight each kernel by its own alignment. That ignores how the kernels overlap, "
            "and how large each is.",
        ),
        Mistake(
            lambda kernels, y: np.eye(len(kernels))[_alignments(kernels, y).argmax()],
            "You pick the best single kernel, but a mixture can align better than any one.",
        ),
        Mistake(
            lambda kernels, y: _unscaled(kernels, y) / np.linalg.norm(_unscaled(kernels, y)),
            "Your weights have length 1. On the simplex it is their sum that is 1.",
        ),
        Mistake(
            _wrongly_reshaped,
            "Your matrix has the right shape, but each column mixes entries of several kernels: "
            "`reshape` does not transpose.",
        ),
    ],
)
