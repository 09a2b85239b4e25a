"""Lesson 13: reading the multipliers from scikit-learn's SVC."""

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import scaling
from .._cases import labels
from .._types import Arguments, Array


def _fitted_svc(rng: Generator, count: int) -> Arguments:
    """The attributes of an SVC with `count` support vectors among 10 points."""
    y = labels(rng, 10)
    chosen = np.sort(rng.permutation(10)[:count])
    support = chosen[np.argsort(y[chosen], kind="stable")]
    return support, [(rng.uniform(0.1, 2, count) * y[support]).tolist()], rng.normal(size=1), y


def _placed(rows: Array, values: Array, y: Array) -> Array:
    alpha = np.zeros(len(y))
    alpha[rows] = values
    return alpha


SVC_MULTIPLIERS = Exercise(
    scaling.svc_multipliers,
    points=1,
    visible=[
        (np.array([2, 0]), [[-0.5, 0.5]], [3], [1, 1, -1]),
        (np.array([1, 4, 0]), [[-1, -2, 3]], [-0.5], [1, -1, 1, -1, -1]),
    ],
    hidden={
        "few support vectors": lambda rng: _fitted_svc(rng, 4),
        "every example a support vector": lambda rng: _fitted_svc(rng, 10),
    },
    mistakes=[
        Mistake(
            lambda support, c, b, y: (_placed(support, c[0], y), b[0]),
            "Some of your multipliers are negative. Each entry of `dual_coef_` is a multiplier "
            "times its label.",
        ),
        Mistake(
            lambda support, c, b, y: (abs(c[0]), b[0]),
            "You return the multipliers of the support vectors only. Every example needs one.",
        ),
        Mistake(
            lambda support, c, b, y: (_placed(np.sort(support), abs(c[0]), y), b[0]),
            "The multipliers are in the wrong rows. The coefficients are in the order of "
            "`support_`, which is not sorted.",
        ),
        Mistake(
            lambda support, c, b, y: (_placed(support, abs(c[0]), y), -b[0]),
            "The offset has the wrong sign. Both formulas add it to the sum.",
        ),
    ],
)
