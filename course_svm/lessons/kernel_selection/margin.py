"""Lesson 12: judging a kernel by its margin."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import kernel_selection as steps
from ...steps.dual import gram_matrix, kernel_margin
from .._cases import balanced, line_gram, separable
from .._types import Arguments


def _multipliers(rng: Generator, scale: float, longest: float = 0) -> Arguments:
    """The longest feature vector is a support vector only if its share `longest` is not 0."""
    X, y = separable(rng, 7, 3, positives=3)
    lengths = np.linalg.norm(X, axis=1)
    alpha = balanced(rng.uniform(0.2, 2, 7) * np.where(lengths < lengths.max(), 1, longest), y)
    return alpha / scale**2, gram_matrix(scale * X), y


NORMALIZED_MARGIN = Exercise(
    steps.normalized_margin,
    points=1,
    visible=[
        ([0.5, 0.5], line_gram(2, 4), [-1, 1]),
        ([0, 0.125, 0.125], line_gram(-5, -1, 3), [-1, -1, 1]),
    ],
    hidden={
        "short feature vectors": lambda rng: _multipliers(rng, 0.1, longest=1),
        "long feature vectors": lambda rng: _multipliers(rng, 30),
    },
    mistakes=[
        Mistake(
            kernel_margin,
            "That is the margin before normalising, which doubles when the features do.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / K.diagonal().max(),
            "A diagonal entry of K is a squared length, and the margin is a length.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / K.diagonal().mean() ** 0.5,
            "You divide by a typical length. R is the radius of a ball that holds every example.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / K.diagonal()[alpha > 0].max() ** 0.5,
            "R is taken over the support vectors only. The ball must hold every example.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) * K.diagonal().max() ** 0.5,
            "You multiply by R, so a scale factor of the features counts twice. It should cancel.",
        ),
        Mistake(
            lambda alpha, K, y: 1 / kernel_margin(alpha, K, y) / K.diagonal().max() ** 0.5,
            "You divide by the margin. `kernel_margin` returns 1/‖θ‖ already, not ‖θ‖.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / np.linalg.norm(K, axis=1).max(),
            "You measure the rows of K, which are not the feature vectors. Which entry is a "
            "vector's inner product with itself?",
        ),
    ],
)


def memorizer_margin(p: Any, q: Any) -> Any:
    """The hard margin when K = I, with p positive and q negative examples."""
    return ((p + q) / (4 * p * q)) ** 0.5


MEMORIZER_MARGIN = Exercise(
    memorizer_margin,
    points=2,
    symbolic=True,
    visible=[(2, 2), (1, 3), (8, 2)],
    hidden={
        "more positive examples": lambda rng: (rng.integers(20, 90), rng.integers(1, 20)),
        "more negative examples": lambda rng: (rng.integers(1, 20), rng.integers(20, 90)),
    },
    mistakes=[
        Mistake(
            lambda p, q: (p + q) ** -0.5,
            "That is right for equal classes only. With unequal ones, the constraint Σαy = 0 "
            "gives the two classes different multipliers.",
        ),
        Mistake(lambda p, q: (p + q) / (4 * p * q), "That is 1/‖θ‖², the square of the margin."),
        Mistake(
            lambda p, q: 1 / memorizer_margin(p, q),
            "That is ‖θ‖. One more step gives the margin.",
        ),
        Mistake(
            lambda p, q: ((p + q) / (2 * p * q)) ** 0.5,
            "Your ‖θ‖² is half what it should be. It adds up over both classes, and the dual's "
            "optimal value is only ½‖θ‖².",
        ),
    ],
)
