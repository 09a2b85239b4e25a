"""Lesson 2: the Lagrangian, and its maximum over the multipliers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps.lagrangian import lagrangian, primal_value
from ...steps.margins import functional_margins
from .._cases import labels, with_margins
from .._diagnoses import OBJECTIVE_IN_SUM
from .._types import Arguments, Array
from .shared import ARGUMENTS, PAIR, SHAPES, TRIO

NO_HALF = "The objective is ½‖θ‖², and your factor ½ is missing."
NOT_SQUARED = "You take half the length of θ. The objective is half its squared length."


def _lagrangian(
    objective: Callable[[Array], Any] = lambda theta: theta @ theta / 2,
    penalties: Callable[[Array, Array], Any] = lambda alpha, margins: alpha @ (1 - margins),
) -> Callable[..., float]:
    return lambda theta, theta0, alpha, X, y: (
        objective(theta) + penalties(alpha, functional_margins(theta, theta0, X, y))
    )


LAGRANGIAN = Exercise(
    lagrangian,
    points=1,
    visible=ARGUMENTS,
    hidden=SHAPES,
    mistakes=[
        Mistake(_lagrangian(objective=lambda theta: theta @ theta), NO_HALF),
        Mistake(_lagrangian(objective=lambda theta: np.linalg.norm(theta) / 2), NOT_SQUARED),
        Mistake(
            _lagrangian(penalties=lambda alpha, margins: alpha @ (margins - 1)),
            "The penalties have the wrong sign. A margin below 1 must raise J, not lower it.",
        ),
        Mistake(
            _lagrangian(penalties=lambda alpha, margins: -alpha @ margins),
            "Your penalties start at a margin of 0, but the constraints ask for 1.",
        ),
        Mistake(
            _lagrangian(penalties=lambda alpha, margins: 1 - alpha @ margins),
            "Your 1 is outside the sum. Every example has its own 1, which is multiplied by its "
            "multiplier.",
        ),
        Mistake(
            _lagrangian(penalties=lambda alpha, margins: alpha @ np.maximum(1 - margins, 0)),
            "You penalise the violated constraints only. A margin above 1 also counts: it lowers "
            "J, with the same multiplier.",
        ),
        Mistake(
            lambda theta, theta0, alpha, X, y: (
                lagrangian(theta, 0, alpha, X, y) - theta0 * alpha.sum()
            ),
            "The offset is not multiplied by the label. The label multiplies the whole score.",
        ),
        Mistake(
            _lagrangian(penalties=lambda alpha, margins: -alpha @ margins - 1),
            "The 1 is subtracted once, after the sum. It belongs inside each example's bracket.",
        ),
        Mistake(
            lambda theta, theta0, alpha, X, y: lagrangian(theta, theta0, alpha, X, y**2),
            "The labels are missing, or applied twice, which cancels them. A functional margin "
            "already includes its label.",
        ),
        Mistake(
            lambda theta, *rest: lagrangian(theta, *rest) + (len(rest[-1]) - 1) * theta @ theta / 2,
            OBJECTIVE_IN_SUM,
        ),
    ],
)


def _with_least_margin(rng: Generator, least: float, negative: bool = False) -> Arguments:
    """A classifier and examples: one has the margin `least`, and the others more than 1."""
    theta, theta0, y = rng.uniform(1.2, 2, 3), rng.normal(), labels(rng, 6)
    if negative:
        theta, y = -theta, -np.ones(6)
    X, margins = rng.normal(size=(6, 3)), rng.permutation([least, *rng.uniform(1.5, 3, 5)])
    return theta, theta0, with_margins(X, y, theta, theta0, margins), y


def _primal_value(
    feasible: Callable[[Array], Any] = lambda margins: margins.min() >= 1 - 1e-6,
    objective: Callable[[Array], Any] = lambda theta: theta @ theta / 2,
    otherwise: float = np.inf,
) -> Callable[..., float]:
    return lambda theta, *rest: (
        objective(theta) if feasible(functional_margins(theta, *rest)) else otherwise
    )


def _beside_a_feasible_one(least: float) -> Callable[[Generator], list[Arguments]]:
    return lambda rng: [
        _with_least_margin(rng, margin, negative)
        for margin in (least, 1.2)
        for negative in (False, True)
    ]


def _large_offsets(rng: Generator) -> list[Arguments]:
    """The offset alone decides whether the constraints hold."""
    theta, X = rng.uniform(0.5, 1, 2), rng.uniform(-1, 1, (3, 2))
    return [(theta, theta0, X, -np.ones(3)) for theta0 in (-4.0, 4.0)]


PRIMAL_VALUE = Exercise(
    primal_value,
    points=2,
    visible=[
        ([3, 4], -4.0, PAIR, [-1, 1]),
        ([2, 0], -2.5, PAIR, [-1, 1]),
        ([2, 0], -5.0, TRIO, [-1, 1, 1]),
        ([1, 0], 1e-9, [[-1, 0], [2, 1]], [-1, 1]),
    ],
    hidden={
        "a margin that misses 1 only by rounding": lambda rng: _with_least_margin(
            rng, 1 - 0.999e-6
        ),
        "an example on its own side, but inside the margin": _beside_a_feasible_one(1 - 1.001e-6),
        "an example on the wrong side": _beside_a_feasible_one(-2),
        "one class only, and a large offset": _large_offsets,
    },
    mistakes=[
        Mistake(
            _primal_value(lambda margins: True),
            "You return the objective even when a constraint is broken. What happens to J as that "
            "example's multiplier grows?",
        ),
        Mistake(
            _primal_value(lambda margins: margins.min() > 0),
            "You accept an example inside the margin. It is not enough that it is classified "
            "correctly: every margin must be at least 1.",
        ),
        Mistake(
            _primal_value(lambda margins: margins.min() >= 1),
            "You return infinity for a margin that is below 1 only by a rounding error. Allow the "
            "tolerance that the task gives.",
        ),
        Mistake(
            _primal_value(lambda margins: margins.min() > 1),
            "A margin of exactly 1 meets its constraint, and so does one that is below 1 only by a "
            "rounding error. Does your tolerance have the right sign?",
        ),
        Mistake(_primal_value(objective=lambda theta: theta @ theta), NO_HALF),
        Mistake(_primal_value(objective=lambda theta: np.linalg.norm(theta) / 2), NOT_SQUARED),
        Mistake(
            _primal_value(otherwise=-np.inf),
            "The infinity has the wrong sign. The primal value is a maximum over α, and a violated "
            "constraint lets J grow without limit.",
        ),
        Mistake(
            _primal_value(lambda margins: margins[0] >= 1 - 1e-6),
            "Only the first example affects your result. Does your loop return before it has seen "
            "the others?",
        ),
    ],
)
