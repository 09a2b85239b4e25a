"""Lesson 1: scores, labels and functional margins."""

import numpy as np

from course_svm import Exercise, Mistake

from ...steps import margins
from .._cases import labels
from .._diagnoses import OFFSET_SUBTRACTED
from .._types import Array
from .shared import ABSOLUTE, LABELLED, NO_LABEL, SHAPES, SIDES, SMALLEST, UNLABELLED, f

DECISION_VALUES = Exercise(
    margins.decision_values,
    points=1,
    visible=UNLABELLED,
    hidden=SHAPES,
    mistakes=[
        Mistake(
            lambda theta, theta0, X: X @ theta,
            "The offset θ₀ is missing, so your boundary must pass through the origin.",
        ),
        Mistake(lambda theta, theta0, X: X @ theta - theta0, OFFSET_SUBTRACTED),
        Mistake(
            lambda theta, theta0, X: theta @ X + theta0,
            "You combine θ with the columns of `X`, as if they were the examples. On paper an "
            "example is a column, but in `X` it is a row.",
        ),
        Mistake(
            lambda theta, theta0, X: X * theta + theta0,
            "Each feature is multiplied by its weight, but the products are never added up. An "
            "inner product gives one number for each example.",
        ),
        Mistake(
            lambda theta, theta0, X: (X * theta + theta0).sum(axis=1),
            "The offset is added once for every feature. It belongs outside the inner product.",
        ),
        Mistake(
            lambda theta, theta0, X: (X * theta).sum(axis=0) + theta0,
            "You add up over the examples, which leaves one number for each feature. A score adds "
            "up along one example's row.",
        ),
    ],
)


def _overwrite(scores: Array) -> Array:
    scores[:] = margins.classify(scores)
    return scores


CLASSIFY = Exercise(
    margins.classify,
    points=1,
    visible=[([2.5, -1],), ([-3, 0, 0.25],), ([1e-12, -1e-12, 4],)],
    hidden={
        "scores of both signs": lambda rng: (labels(rng, 8) * rng.uniform(0.1, 3, 8),),
        "scores of exactly 0": lambda rng: [
            (rng.permutation([0.0, -0.0, -2, -0.5, 0.5, 3]),),
            (rng.permutation([0, -2, -0.5]),),
        ],
        "scores very near 0": lambda rng: [
            (signs * 10 ** rng.uniform(-14, -10, 6),) for signs in (labels(rng, 6), -1)
        ],
    },
    mistakes=[
        Mistake(
            np.sign,
            "A score of exactly 0 gets the label 0, which is not a class. Our rule gives it +1.",
        ),
        Mistake(
            lambda scores: np.where(scores > 0, 1, -1),
            "A score of exactly 0 gets −1. Our rule gives the boundary itself to the class +1.",
        ),
        Mistake(
            lambda scores: scores >= 0,
            "Your labels are 1 and 0, or True and False. The later formulas need +1 and −1.",
        ),
        Mistake(
            lambda scores: np.sign(scores + 1e-9),
            "A tiny negative score gets +1. Shifting the scores moves the boundary: compare them "
            "with 0 itself.",
        ),
        Mistake(
            _overwrite,
            "The labels are right, but you write them over `scores`, so the caller loses the "
            "scores. Put them in a new array.",
        ),
    ],
)

FUNCTIONAL_MARGINS = Exercise(
    margins.functional_margins,
    points=1,
    visible=LABELLED,
    hidden=SIDES,
    mistakes=[
        Mistake(lambda theta, theta0, X, y: f(theta, theta0, X), NO_LABEL),
        Mistake(lambda theta, theta0, X, y: abs(f(theta, theta0, X)), ABSOLUTE),
        Mistake(
            lambda theta, theta0, X, y: y * (X @ theta) + theta0,
            "The offset is not multiplied by the label. The label multiplies the whole score.",
        ),
        Mistake(
            lambda theta, theta0, X, y: y * margins.classify(f(theta, theta0, X)),
            "You use the predicted label, which shows only whether the prediction is right. The "
            "margin keeps the size of the score.",
        ),
        Mistake(
            lambda theta, theta0, X, y: y @ f(theta, theta0, X),
            "An inner product with the labels adds all the margins up. Multiply each score by its "
            "own label, without a sum.",
        ),
        Mistake(lambda *case: margins.functional_margins(*case).min(), SMALLEST),
        Mistake(
            lambda theta, theta0, X, y: y * X @ theta + theta0,
            "The labels multiply `X` before θ does, since Python reads `*` and `@` from left to "
            "right. Compute the whole score first, and then multiply by its label.",
        ),
    ],
)
