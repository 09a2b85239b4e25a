"""Lesson 1: distances to the boundary."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import margins
from .._types import Arguments, Array
from .shared import (
    ABSOLUTE,
    LABELLED,
    NO_LABEL,
    SHAPES,
    SIDES,
    SMALLEST,
    UNLABELLED,
    f,
    norm,
    unlabelled,
)


def steps_to_boundary(theta: Any, theta0: Any, x: Any, v: Any) -> Any:
    """The s for which x + s v lies on the boundary."""
    return -(theta.dot(x) + theta0) / theta.dot(v)


def _point_and_step(rng: Generator, d: int) -> Arguments:
    theta, theta0, X = unlabelled(rng, 1, d)
    return theta, theta0, X[0], rng.choice([-1, 1]) * theta * rng.uniform(0.2, 2, d)


STEPS_TO_BOUNDARY = Exercise(
    steps_to_boundary,
    points=2,
    symbolic=True,
    visible=[
        ([0, 2], -2.0, [1, 4], [1, -1]),
        ([3, 4], -5.0, [1, -2], [2, 1]),
        ([1, 0, 2], 4.0, [1, 5, 2], [1, 1, 1]),
    ],
    hidden={
        "in the plane": lambda rng: _point_and_step(rng, 2),
        "in more dimensions": lambda rng: _point_and_step(rng, 4),
    },
    mistakes=[
        Mistake(
            lambda *case: -steps_to_boundary(*case),
            "You move away from the boundary. The steps must cancel the score that you start with, "
            "not add it again.",
        ),
        Mistake(
            lambda theta, theta0, x, v: steps_to_boundary(theta, 0, x, v),
            "The offset is missing: your steps end where θᵀx is 0, not where the whole score is 0.",
        ),
        Mistake(
            lambda theta, theta0, x, v: -(theta.dot(x) + theta0) / (theta.dot(v) + theta0),
            "You count the offset again with every step. The score of any point contains it only "
            "once.",
        ),
        Mistake(
            lambda theta, theta0, x, v: steps_to_boundary(theta, theta0, x, theta),
            "That is the answer for steps of θ only. By how much does one step of v change the "
            "score?",
        ),
        Mistake(
            lambda theta, theta0, x, v: steps_to_boundary(theta, -theta0, x, v),
            "The offset has the wrong sign. The whole score of x moves to the other side of the "
            "equation, not just θᵀx.",
        ),
        Mistake(
            lambda theta, theta0, x, v: -theta.dot(x) - theta0 / theta.dot(v),
            "Only the offset is divided. The whole numerator needs brackets.",
        ),
        Mistake(
            lambda theta, theta0, x, v: steps_to_boundary(theta[:2, :], theta0, x[:2, :], v[:2, :]),
            "Your formula is written for two coordinates, but the columns may have any length. An "
            "inner product works for every length.",
        ),
    ],
)


def _projection(move: Callable[[Array], Array]) -> Callable[[Array, float, Array], Array]:
    return lambda theta, theta0, X: X - np.outer(f(theta, theta0, X), move(theta))


PROJECT_ONTO_BOUNDARY = Exercise(
    margins.project_onto_boundary,
    points=2,
    visible=UNLABELLED,
    hidden=SHAPES,
    mistakes=[
        Mistake(
            _projection(lambda theta: theta / norm(theta)),
            "You divide by the length of θ once, but it enters twice: to turn the score into a "
            "distance, and to turn θ into a direction of length 1.",
        ),
        Mistake(
            _projection(lambda theta: theta),
            "You take as many steps of θ as the score says. But one such step changes the score "
            "by ‖θ‖², not by 1.",
        ),
        Mistake(
            _projection(lambda theta: -theta / (theta @ theta)),
            "Your points move away from the boundary. The score rises along θ, so a point with a "
            "positive score must move against θ.",
        ),
        Mistake(
            lambda theta, theta0, X: margins.project_onto_boundary(theta, 0, X),
            "The offset is missing: your points end on the parallel line through the origin.",
        ),
        Mistake(
            lambda theta, theta0, X: (
                X - np.outer(abs(f(theta, theta0, X)), theta) / (theta @ theta)
            ),
            "Points with a negative score move the wrong way. Keep the score's sign: it says on "
            "which side they start.",
        ),
        Mistake(
            lambda theta, theta0, X: X - f(theta, theta0, X) * theta / (theta @ theta),
            "You pair the n scores with the d entries of θ, one to one. Each example needs its "
            "own multiple of the whole of θ: an (n, d) table.",
        ),
        Mistake(
            _projection(lambda theta: theta / theta**2),
            "`theta**2` squares each entry, and is still a vector. The squared length ‖θ‖² is one "
            "number.",
        ),
        Mistake(
            _projection(lambda theta: theta / (theta @ theta) ** 2),
            "You square twice: the inner product of θ with itself is already ‖θ‖².",
        ),
        Mistake(
            lambda theta, theta0, X: X - np.outer(theta, f(theta, theta0, X)) / (theta @ theta),
            "Your table of moves has a row for each feature. Like `X`, it needs a row for each "
            "example.",
        ),
    ],
)


def _divided(by: Callable[[Array, float], Any]) -> Callable[..., Array]:
    return lambda *case: margins.functional_margins(*case) / by(*case[:2])


GEOMETRIC_MARGINS = Exercise(
    margins.geometric_margins,
    points=1,
    visible=LABELLED,
    hidden=SIDES,
    mistakes=[
        Mistake(lambda theta, theta0, X, y: f(theta, theta0, X) / norm(theta), NO_LABEL),
        Mistake(lambda *case: abs(margins.geometric_margins(*case)), ABSOLUTE),
        Mistake(
            _divided(lambda theta, theta0: 1),
            "Those are the functional margins, which double when θ and θ₀ are doubled. A distance "
            "must stay the same.",
        ),
        Mistake(
            _divided(lambda theta, theta0: theta @ theta),
            "You divide by the squared length, which counts steps of θ. Each of those steps is "
            "‖θ‖ long.",
        ),
        Mistake(
            _divided(lambda theta, theta0: norm([*theta, theta0])),
            "Your length includes the offset. It shifts the boundary, but does not affect how "
            "steeply the score rises.",
        ),
        Mistake(
            _divided(lambda theta, theta0: abs(theta).sum()),
            "The length of θ is not the sum of its entries: it is the Euclidean norm.",
        ),
        Mistake(lambda *case: margins.geometric_margins(*case).min(), SMALLEST),
        Mistake(
            _divided(lambda theta, theta0: len(theta)),
            "`len` counts the entries of θ. The length ‖θ‖ is its Euclidean norm.",
        ),
        Mistake(
            _divided(lambda theta, theta0: abs(theta)),
            "You divide by a vector, the sizes of θ's entries. The length ‖θ‖ is one number.",
        ),
    ],
)
