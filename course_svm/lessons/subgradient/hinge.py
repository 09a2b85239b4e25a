"""Lesson 5: the hinge loss and its subgradient."""

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import subgradient
from .._cases import labels
from .._types import Arguments
from .shared import AT_THE_KINK, ONE_EXAMPLE, ONLY_ERRORS, around_the_margin, slope

hinge = subgradient.hinge_loss


def _examples(rng: Generator, n: int, d: int) -> Arguments:
    return rng.normal(size=d), rng.normal(size=(n, d)), labels(rng, n)


HINGE_LOSS = Exercise(
    hinge,
    points=1,
    visible=[
        ([1, 0], [[2, 0], [0.5, 1]], [1, 1]),
        ([1, -1], [[3, 1], [1, 0], [0, 0.5], [2, 3]], [-1, 1, -1, 1]),
    ],
    hidden={
        "examples on both sides of the margin": lambda rng: _examples(rng, 9, 3),
        "as many examples as features": lambda rng: _examples(rng, 5, 5),
    },
    mistakes=[
        Mistake(
            lambda theta, X, y: 1 - y * (X @ theta),
            "An example beyond the margin gets a negative loss, which would cancel other "
            "examples' losses. Its loss must be 0.",
        ),
        Mistake(
            lambda theta, X, y: np.maximum(0, 1 - X @ theta),
            "The labels are missing. For a negative example, a high score must give a high loss.",
        ),
        Mistake(
            lambda theta, X, y: np.maximum(0, -y * (X @ theta)),
            "Only examples on the wrong side get a loss. The hinge loss is positive for every "
            "margin below 1.",
        ),
        Mistake(
            lambda *case: hinge(*case).sum(),
            "That is the total. The task asks for each example's own loss.",
        ),
        Mistake(
            lambda theta, X, y: np.max(1 - y * (X @ theta), 0),
            "You return the largest loss. `np.max` reads a second argument as an axis; you need "
            "the function that compares entry by entry.",
        ),
        Mistake(
            lambda theta, X, y: np.maximum(0, y * (X @ theta) - 1),
            "You penalise margins above 1. The loss is the amount by which a margin is below 1.",
        ),
        Mistake(
            lambda theta, X, y: np.maximum(0, 1 - y * (theta @ X)),
            "You combine θ with the columns of X. The examples are its rows.",
        ),
        Mistake(
            lambda theta, X, y: np.maximum(0, 1 - y * X @ theta),
            "Python reads `*` and `@` from left to right, so your labels multiply the columns of "
            "X. Compute the scores first, and then multiply by the labels.",
        ),
    ],
)


def _with_zeros(rng: Generator) -> list[Arguments]:
    """One example beyond the margin, and one at the start, where θ = 0."""
    x = np.array([0, -rng.uniform(2, 3)])
    return [([0, 1], x, -1), ([0, 0], x, -1)]


HINGE_SUBGRADIENT = Exercise(
    slope,
    points=1,
    visible=ONE_EXAMPLE,
    hidden=around_the_margin() | {"weights and features that are 0": _with_zeros},
    mistakes=[
        Mistake(lambda theta, x, y: -y * x * (y * theta @ x <= 1), AT_THE_KINK),
        Mistake(lambda theta, x, y: -y * x * (y * theta @ x < 0), ONLY_ERRORS),
        Mistake(
            lambda *case: -slope(*case),
            "The sign is reversed. A subgradient points where the loss rises, and the step "
            "subtracts it.",
        ),
        Mistake(
            lambda theta, x, y: -y * x,
            "You use the same slope everywhere. Where the margin is at least 1, the loss is flat.",
        ),
        Mistake(
            lambda theta, x, y: -y * x * (theta @ x < 1),
            "You compare the score with 1. The test is on the margin, which includes the label.",
        ),
        Mistake(
            lambda theta, x, y: -y * x if y * theta @ x < 1 else 0,
            "On the flat piece you return one number. A subgradient always has an entry for each "
            "weight.",
        ),
        Mistake(
            lambda theta, x, y: y * slope(theta, x, y),
            "The label is missing from your slope. For a negative example the slope has the "
            "opposite sign.",
        ),
        Mistake(
            lambda theta, x, y: -y * x * (y * theta @ x >= 1),
            "Your two cases are swapped. The loss has a slope where the margin is below 1.",
        ),
        Mistake(
            lambda theta, x, y: -y * x * (y * theta * x < 1),
            "You test each feature by itself. An example has one margin, from an inner product.",
        ),
    ],
)
