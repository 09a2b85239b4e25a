"""Lesson 3: the Gram matrix, without and with labels."""

import numpy as np

from course_svm import Exercise, Mistake

from ...steps import dual
from .shared import PLANE, gram_and_labels

GRAM_MATRIX = Exercise(
    dual.gram_matrix,
    points=1,
    visible=[
        ([[1, 0], [1, 2]],),
        ([[1, 2], [0, 1], [3, -1]],),
        ([[1, 2], [0, 1]], [[2, 0], [1, 1], [-1, 3]]),
    ],
    hidden={
        "X alone": lambda rng: (rng.normal(size=(6, rng.integers(1, 5))),),
        "X and Z of different lengths": lambda rng: (
            rng.normal(size=(rng.integers(1, 5), 3)),
            rng.normal(size=(6, 3)),
        ),
        "square X and Z": lambda rng: tuple(rng.normal(size=(2, 4, 4))),
    },
    mistakes=[
        Mistake(
            lambda X, Z=None: X.T @ (X if Z is None else Z),
            "You take inner products between features (columns). The Gram matrix compares "
            "examples, which are the rows.",
        ),
        Mistake(
            lambda X, Z=None: dual.gram_matrix(X),
            "`Z` is ignored. When it is given, the columns of the result belong to its rows.",
        ),
        Mistake(
            lambda X, Z=None: dual.gram_matrix(X, Z).T,
            "Rows and columns are swapped: row i belongs to `X[i]` and column j to `Z[j]`. "
            "Without `Z` the matrix is symmetric, which hides this.",
        ),
        Mistake(
            lambda X, Z=None: X @ (X if Z is None else Z),
            "`@` pairs the rows of its left factor with the columns of its right one, but the "
            "examples of `Z` are rows too.",
        ),
        Mistake(
            lambda X, Z=None: X @ Z.T,
            "When `Z` is left out it is `None`, and `X` must take its place.",
        ),
        Mistake(
            lambda X, Z=None: dual.gram_matrix(X, Z or None),
            "Your test of whether `Z` was given looks at each of its entries. Test whether the "
            "object itself is `None`.",
        ),
    ],
)


SIGNED_GRAM = Exercise(
    dual.signed_gram,
    points=1,
    visible=[([[1, 2], [2, 5]], [1, -1]), (PLANE, [-1, 1, 1])],
    hidden={
        "mixed labels": gram_and_labels,
        "unequal classes": lambda rng: gram_and_labels(rng, 9, positives=2),
    },
    mistakes=[
        Mistake(
            lambda K, y: y * y * K,
            "No sign has changed. An entry needs the labels of two examples, its row's and its "
            "column's; a label times itself is always 1.",
        ),
        Mistake(lambda K, y: K * y, "Each entry has its column's label but not its row's."),
        Mistake(lambda K, y: (K * y).T, "Each entry has its row's label but not its column's."),
        Mistake(
            lambda K, y: (y @ y) * K,
            "For flat arrays `y @ y.T` is one number, the inner product. You need the outer "
            "product: the table of all products of two labels.",
        ),
        Mistake(
            lambda K, y: np.outer(y, y) @ K,
            "That is a matrix product, which sums over examples. Here each entry of K is only "
            "multiplied by its own two labels.",
        ),
    ],
)
