"""Lesson 9: building and normalising a kernel matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import kernels
from ...steps.dual import gram_matrix
from .._cases import random_string
from .._functions import bilinear, shared_items
from .._types import Array
from .shared import two_sets


def _words(rng: Generator, n: int) -> list[str]:
    return [random_string(rng, int(rng.integers(2, 7)), "abcdef") for _ in range(n)]


def _mirrored(k: Callable[[Any, Any], float], A: Any, B: Any) -> Array:
    K = np.zeros((len(A), len(B)))
    for i, j in zip(*np.triu_indices(len(A), m=len(B))):
        K[i, j] = K[j, i] = k(A[i], B[j])
    return K


KERNEL_MATRIX = Exercise(
    kernels.kernel_matrix,
    points=1,
    visible=[
        (shared_items, ["cat", "dog"], ["car", "cod", "toga"]),
        (partial(bilinear, np.eye(2)), [[1, 0], [1, 2]], [[0.5, 1], [2, 0]]),
    ],
    hidden={
        "strings of different lengths": lambda rng: (
            shared_items,
            _words(rng, 3),
            _words(rng, 5),
        ),
        "vectors, with A and B equally long": lambda rng: (
            partial(bilinear, rng.normal(size=(3, 3))),
            *two_sets(rng, 4, 4),
        ),
    },
    mistakes=[
        Mistake(
            lambda k, A, B: kernels.kernel_matrix(k, B, A),
            "Rows and columns are swapped: row i belongs to `A[i]` and column j to `B[j]`.",
        ),
        Mistake(
            lambda k, A, B: kernels.kernel_matrix(k, A, A),
            "You compare `A` with itself. The columns belong to the objects of `B`.",
        ),
        Mistake(
            lambda k, A, B: list(map(k, A, B)),
            "You pair the first with the first and the second with the second. Every object of `A` "
            "must be compared with every object of `B`.",
        ),
        Mistake(
            _mirrored,
            "You copy one triangle into the other. The matrix is symmetric only when `A` and `B` "
            "are the same objects.",
        ),
        Mistake(
            lambda k, A, B: kernels.kernel_matrix(k, A, B).astype(int),
            "The values are truncated: your matrix holds integers.",
        ),
        Mistake(
            lambda k, A, B: k(A, B),
            "You pass the whole sequences to `k`. It compares one object with one other.",
        ),
        Mistake(
            lambda k, A, B: [k(a, b) for a in A for b in B],
            "The values are right, but they are in one flat list. Each object of `A` needs a row "
            "of its own.",
        ),
        Mistake(
            lambda k, A, B: kernels.kernel_matrix(k, range(len(A)), range(len(B))),
            "You pass the positions i and j to `k`. It needs the objects at those positions.",
        ),
        Mistake(
            lambda k, A, B: kernels.kernel_matrix(k, A, B).reshape(A.shape[0], -1),
            "`A` and `B` may be plain lists, which have a length but no `shape`.",
        ),
    ],
)


def _normalized_entry_by_entry(K: Array) -> Array:
    K = K.copy()
    for i, j in np.ndindex(K.shape):
        K[i, j] /= np.sqrt(K[i, i] * K[j, j])
    return K


NORMALIZE_KERNEL = Exercise(
    kernels.normalize_kernel,
    points=1,
    visible=[([[4, 3], [3, 9]],), ([[1, -1, 0], [-1, 4, 4], [0, 4, 16]],)],
    hidden={
        "feature vectors of similar lengths": lambda rng: (gram_matrix(rng.normal(size=(5, 6))),),
        "lengths that differ a thousandfold": lambda rng: (
            gram_matrix(rng.normal(size=(4, 3)) * [[1], [0.03], [30], [5]]),
        ),
    },
    mistakes=[
        Mistake(
            lambda K: K / np.outer(np.diag(K), np.diag(K)),
            "You divide by the squared lengths. The diagonal of K holds ‖φ‖², not ‖φ‖.",
        ),
        Mistake(
            lambda K: K / np.diag(K),
            "Each entry is divided only by its column's diagonal entry, so the result is not "
            "symmetric. It involves two examples, and needs both their lengths.",
        ),
        Mistake(
            lambda K: K / K.max(),
            "One factor for the whole matrix keeps long vectors longer than short ones. Each "
            "example needs its own.",
        ),
        Mistake(
            lambda K: K / np.diag(K)[:, None],
            "Each entry is divided only by its row's diagonal entry, so the result is not "
            "symmetric. It involves two examples, and needs both their lengths.",
        ),
        Mistake(
            lambda K: K / np.sqrt(np.diag(K)),
            "Each entry is divided by its column's length alone. It needs its row's too, or the "
            "diagonal will not be 1.",
        ),
        Mistake(
            lambda K: K / np.linalg.norm(np.diag(K)),
            "`@` between two vectors gives one number. You need the table of all their products.",
        ),
        Mistake(
            lambda K: K / np.outer(lengths := np.linalg.norm(K, axis=1), lengths),
            "You use the lengths of the rows of K. Those are not feature vectors: an example's "
            "squared length is its kernel value with itself.",
        ),
        Mistake(
            _normalized_entry_by_entry,
            "You overwrite a diagonal entry with 1, and later read it as a squared length. Read "
            "from the old matrix and write to a new one.",
        ),
    ],
)
