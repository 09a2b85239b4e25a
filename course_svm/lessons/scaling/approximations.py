"""Lesson 13: features that approximate a kernel."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_svm import Close, Exercise, Mistake

from ...steps import scaling
from ...steps.dual import gram_matrix
from .._cases import around
from .._types import Arguments, Array


def _landmarks(rng: Generator, m: int, distinct: int) -> Arguments:
    Z = (rng.normal(size=(5, 7)) + 2 * np.eye(5, 7))[rng.permutation(5) % distinct]
    return gram_matrix(rng.normal(size=(m, 7)), Z), gram_matrix(Z)


def _nearly_repeated(rng: Generator) -> Arguments:
    """One eigenvalue is far from 0, yet negligible beside the others."""
    U = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    roots = np.append(rng.uniform(1e4, 2e4, 3), 0.01)
    return gram_matrix(rng.normal(size=(3, 4)), U * roots), gram_matrix(U * roots)


def _root(
    power: float,
    threshold: Callable[[Array], float] = lambda values: 1e-10 * values.max(),
    product: Callable[[Array, Array], Array] = lambda U, D: U @ D @ U.T,
) -> Callable[..., Array]:
    def features(K_new: Array, K_landmarks: Array) -> Array:
        values, U = np.linalg.eigh(K_landmarks)
        return K_new @ product(U, np.diag(np.where(values > threshold(values), values**power, 0)))

    return features


def _at_the_threshold(rng: Generator) -> Arguments:
    """The matrix is diagonal, so that its eigenvalues have no rounding error."""
    values = rng.uniform(20, 50) * rng.permutation([1, 0.5, *around(1e-10)])
    return rng.normal(size=(3, 4)) * np.sqrt(values), np.diag(values)


def _below_the_threshold(rng: Generator) -> Arguments:
    """No entry of the matrix is near its largest eigenvalue, which sets the threshold."""
    U = np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]) / 2
    features = U * np.sqrt(rng.uniform(20, 50) * np.array([1, 0.1, 0.05, 0.8e-10]))
    return gram_matrix(rng.normal(size=(3, 4)), features), gram_matrix(features)


NYSTROM_FEATURES = Exercise(
    scaling.nystrom_features,
    points=2,
    visible=[
        ([[6, 1, 6]], [[9, 0, 0], [0, 1, 0], [0, 0, 4]]),
        ([[5, 4], [4, 5], [3, 0]], [[5, 4], [4, 5]]),
        ([[4, 4]], [[2, 2], [2, 2]]),
        ([[1e6, 1]], [[1e12, 0], [0, 1]]),
    ],
    hidden={
        "more examples than landmarks": lambda rng: _landmarks(rng, 8, 5),
        "as many examples as landmarks": lambda rng: _landmarks(rng, 5, 5),
        "landmarks that repeat, or nearly": lambda rng: [
            _landmarks(rng, 4, 2),
            _nearly_repeated(rng),
            _at_the_threshold(rng),
        ],
        "an eigenvalue just below the threshold": _below_the_threshold,
    },
    compare=Close(rtol=1e-5, atol=1e-5),
    mistakes=[
        Mistake(
            _root(-1),
            "You apply the whole inverse. An inner product of two rows then contains it twice, so "
            "the features need the square root of the inverse.",
        ),
        Mistake(
            _root(0.5),
            "You multiply by the square root of the matrix. The task needs the square root of its "
            "inverse.",
        ),
        Mistake(
            _root(-0.5, product=lambda U, D: U @ D),
            "These features have the right inner products, in rotated axes. The task asks for the "
            "symmetric root, which rotates back with Uᵀ.",
        ),
        Mistake(
            _root(-0.5, threshold=lambda values: -np.inf),
            "Repeated landmarks give an eigenvalue of 0, and you divide by it. That direction "
            "must be left out.",
        ),
        Mistake(
            lambda K_new, K_landmarks: K_new @ K_landmarks**-0.5,
            "`**` works entry by entry. A matrix's root comes from its eigenvalues.",
        ),
        Mistake(
            _root(-0.5, threshold=lambda values: 1e-10),
            "You keep an eigenvalue that is negligible compared with the largest. Rounding errors "
            "grow with M, so the threshold must be relative to its largest eigenvalue.",
        ),
        Mistake(
            _root(-0.5, product=lambda U, D: U.T @ D @ U),
            "U and Uᵀ are swapped. The eigenvectors are the columns of what `eigh` returns.",
        ),
        Mistake(
            _root(-0.5, product=lambda U, D: U * D * U.T),
            "`*` multiplies entry by entry. The root is a product of three matrices.",
        ),
    ],
)


def _waves(rng: Generator, n: int, d: int, D: int) -> Arguments:
    return rng.normal(size=(n, d)), rng.normal(size=(D, d)), rng.uniform(0, 2 * np.pi, D)


def _cosines(X: Array, frequencies: Array, phases: Array) -> Array:
    return np.cos(X @ frequencies.T + phases)


RANDOM_FOURIER_FEATURES = Exercise(
    scaling.random_fourier_features,
    points=1,
    visible=[
        ([[1]], [[0], [np.pi]], [0, 0]),
        ([[1, 0], [0, 2], [1, 1]], [[np.pi, np.pi / 2]], [np.pi]),
    ],
    hidden={
        "more frequencies than examples": lambda rng: _waves(rng, 4, 3, 9),
        "as many frequencies as examples and features": lambda rng: _waves(rng, 4, 4, 4),
    },
    mistakes=[
        Mistake(
            lambda X, W, b: _cosines(X, W, b) / len(b) ** 0.5,
            "Your inner products are half the kernel: a product of two cosines averages to half a "
            "cosine.",
        ),
        Mistake(
            lambda X, W, b: _cosines(X, W, b) * 2 / len(b),
            "An inner product applies your factor twice, once from each row. So each row gets "
            "only its square root.",
        ),
        Mistake(
            lambda X, W, b: _cosines(X, W, b) * (2 / X.shape[1]) ** 0.5,
            "You scale by the number of input features. The average is over the D frequencies.",
        ),
        Mistake(
            lambda X, W, b: scaling.random_fourier_features(X, W, 0 * b),
            "The phases are unused. They make the term in x + z average to 0.",
        ),
        Mistake(
            lambda X, W, b: _cosines(X, W, b) * (2 / len(X)) ** 0.5,
            "You scale by the number of examples, so one example's features depend on the others. "
            "The average is over the D frequencies.",
        ),
        Mistake(
            lambda X, W, b: _cosines(X, W, b) * 2**0.5 / len(b),
            "D belongs under the root too: the two feature vectors share the factor 1/D.",
        ),
        Mistake(
            lambda X, W, b: scaling.random_fourier_features(X, W, 0 * b) + b,
            "You add the phase after the cosine. It shifts the wave sideways, so it belongs "
            "inside.",
        ),
    ],
)
