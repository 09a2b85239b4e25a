"""Lesson 12: judging a kernel by its alignment."""

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import kernel_selection as steps
from ...steps.dual import gram_matrix
from .._cases import line_gram, overlapping
from .._diagnoses import DENOMINATOR
from .._types import Arguments, Array


def _labelled_gram(rng: Generator, positives: int) -> Arguments:
    X, y = overlapping(rng, 8, 3, positives)
    return gram_matrix(X), y


KERNEL_ALIGNMENT = Exercise(
    steps.kernel_alignment,
    points=1,
    visible=[
        ([[3, -3], [-3, 3]], [1, -1]),
        ([[3, 0], [0, 4]], [1, -1]),
        ([[2, 1, 0], [1, 1, 0], [0, 0, 3]], [1, 1, -1]),
    ],
    hidden={
        "equal classes": lambda rng: _labelled_gram(rng, 4),
        "unequal classes": lambda rng: _labelled_gram(rng, 2),
    },
    mistakes=[
        Mistake(
            lambda K, y: y @ K @ y / np.linalg.norm(K),
            "A cosine divides by the lengths of both matrices. The length of yyᵀ is missing.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / np.linalg.norm(K) / np.linalg.norm(y),
            "You divide by the length of the vector y. The matrix yyᵀ has n² entries of ±1.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / len(y) / np.sum(K**2),
            "You divide by the squared length of K, so scaling K changes your answer.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / len(y) / np.linalg.norm(K, 2),
            "For a matrix, `np.linalg.norm(K, 2)` is the largest singular value. Here K is "
            "measured as one long vector of entries.",
        ),
        Mistake(lambda K, y: y @ K @ y / len(y) * np.linalg.norm(K), DENOMINATOR),
        Mistake(
            lambda K, y: K.sum() / np.linalg.norm(K),
            "The labels cancel in your answer. For a vector, `y @ y.T` is one number, not the "
            "matrix yyᵀ, which is an outer product.",
        ),
        Mistake(
            lambda K, y: K.sum() / len(y) / np.linalg.norm(K),
            "The labels cancel in your numerator: `y * K * y` multiplies each column by its label "
            "twice. One label belongs to the row.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / len(y) / np.sum(K @ K) ** 0.5,
            "`K @ K` is a matrix product. The length of K comes from squaring each entry.",
        ),
    ],
)


def _centered(K: Array) -> Array:
    return K - K.mean(axis=0) - K.mean(axis=1, keepdims=True) + K.mean()


def _cosine(K: Array, y: Array) -> float:
    return float(y @ K @ y / (y @ y) / np.linalg.norm(K))


def _far_from_the_origin(rng: Generator) -> Arguments:
    y = rng.permutation([1.0] * 2 + [-1.0] * 6)
    return gram_matrix(rng.normal(size=(8, 3)) + y[:, None] + 5), y


CENTERED_ALIGNMENT = Exercise(
    steps.centered_alignment,
    points=2,
    visible=[
        ([[1, 3], [3, 9]], [1, -1]),
        ([[2, 1, 0], [1, 1, 0], [0, 0, 3]], [1, 1, -1]),
        (line_gram(0, 1, 2, 5), [-1, -1, -1, 1]),
    ],
    hidden={
        "equal classes": lambda rng: _labelled_gram(rng, 4),
        "unequal classes, far from the origin": _far_from_the_origin,
    },
    mistakes=[
        Mistake(_cosine, "That is the plain alignment. Centre both the features and the labels."),
        Mistake(
            lambda K, y: _cosine(K, y - y.mean()),
            "The labels are centred, but the length in the denominator is that of the original K.",
        ),
        Mistake(
            lambda K, y: _cosine(_centered(K), y),
            "The length of the labels' matrix is n only while the labels are ±1. Centre the "
            "labels, and use the length of the centred matrix.",
        ),
        Mistake(
            lambda K, y: _cosine(K - K.mean(), y - y.mean()),
            "The rows and columns of your centred K do not add up to 0. Subtract the mean of each "
            "row and of each column. NumPy treats any vector of means as a row, unless it has "
            "the shape (n, 1).",
        ),
        Mistake(
            lambda K, y: _cosine(_centered(K) - K.mean(), y - y.mean()),
            "Subtracting the row means and the column means removes the overall mean twice. "
            "Multiply out the product of the two centred vectors: it has four terms.",
        ),
    ],
)
