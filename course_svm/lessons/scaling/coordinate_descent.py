"""Lesson 13: coordinate descent on the dual."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import scaling
from .._cases import overlapping
from .._types import Arguments, Array


def _epoch_case(rng: Generator, C: float, warm: bool, visits: int) -> Arguments:
    X, y = overlapping(rng, 8, 3)
    X *= [1, -1, 1]  # Then θ has entries of both signs.
    return warm * rng.uniform(0, min(C, 1), 8), X, y, C, rng.permutation(16)[:visits] % 8


def _epoch(
    *,
    start: Callable[[Array, Array], Array] = np.multiply,
    power: int = 2,
    lower: float = 0,
    change: Callable[..., float] = lambda y, made, **_: y * made,
) -> Callable[..., Array]:
    """Coordinate descent. The defaults are right, and each keyword makes one slip."""

    def epoch(given: Array, X: Array, y: Array, C: float, order: Array) -> Array:
        alpha, theta = given.copy(), start(given, y) @ X
        for t in order:
            wanted = (1 - y[t] * theta @ X[t]) / np.linalg.norm(X[t]) ** power
            new = np.clip(alpha[t] + wanted, lower, C)
            made, alpha[t] = new - alpha[t], new
            theta += change(y=y[t], made=made, wanted=wanted, new=new, first=given[t]) * X[t]
        return alpha

    return epoch


def _one_class(rng: Generator) -> list[Arguments]:
    """In the second case, the first visit gives the other example a margin of exactly 1."""
    alpha, X, y, C, order = _epoch_case(rng, 2.0, warm=True, visits=4)
    pair = [[2, 0], [2, rng.uniform(1, 2)]]
    return [(alpha, X, -np.abs(y), C, order), ([0, 0], pair, [-1, -1], C, np.arange(2))]


COORDINATE_DESCENT_EPOCH = Exercise(
    scaling.coordinate_descent_epoch,
    points=3,
    visible=[
        ([0, 0], [[2, 0], [1, 1]], [1, -1], 10.0, np.array([0, 1])),
        ([0, 0], [[2, 0], [1, 1]], [1, -1], 0.25, np.array([1, 0])),
        ([1, 0.5], [[1, 0], [2, 0]], [1, 1], 2.0, np.array([1, 0, 1])),
        ([0, 0], [[2, 0], [0.5, 0.5]], [1, 1], 1.0, np.array([1, 0])),
        ([0.5, 0.5], [[1, 0], [1, 1]], [1, -1], 10.0, np.array([0, 1, 0, 1])),
    ],
    hidden={
        "a start from 0": lambda rng: _epoch_case(rng, 10.0, warm=False, visits=8),
        "multipliers that reach 0 and C": lambda rng: _epoch_case(rng, 0.2, warm=True, visits=10),
        "a warm start, and examples visited twice": lambda rng: _epoch_case(rng, 2.0, True, 16),
        "one class only, and an example exactly on the margin": _one_class,
    },
    mistakes=[
        Mistake(
            _epoch(change=lambda **_: 0),
            "θ stays as it was at the start. Each visit must see the changes of the visits "
            "before it.",
        ),
        Mistake(
            _epoch(change=lambda y, wanted, **_: y * wanted),
            "θ moves by the step that you wanted, not by the one that the bounds allowed.",
        ),
        Mistake(
            _epoch(start=lambda alpha, y: 0 * alpha),
            "Your θ starts at 0, but the α that you are given already gives some θ.",
        ),
        Mistake(
            _epoch(power=1),
            "You divide by the length of xₜ. The parabola's curvature is the squared length.",
        ),
        Mistake(
            lambda alpha, X, y, C, order: _epoch()(alpha, X, y, np.inf, order),
            "A multiplier exceeds its upper bound C.",
        ),
        Mistake(
            lambda alpha, X, y, C, order: _epoch()(alpha, X, y, C, range(len(y))),
            "You visit the examples from first to last. `order` says which to visit, and when.",
        ),
        Mistake(_epoch(lower=-np.inf), "A multiplier becomes negative. Its lower bound is 0."),
        Mistake(
            _epoch(start=lambda alpha, y: alpha),
            "The labels are missing from the θ that you start with.",
        ),
        Mistake(
            _epoch(change=lambda made, **_: made),
            "The label is missing when you update θ. A negative example moves it in the opposite "
            "direction.",
        ),
        Mistake(
            _epoch(change=lambda y, new, **_: y * new),
            "You add the whole new multiplier to θ, but θ already includes the old one. Add only "
            "the change.",
        ),
        Mistake(
            _epoch(change=lambda y, new, first, **_: y * (new - first)),
            "You measure the change from the α that you were given, so a second visit adds the "
            "first one's change to θ again.",
        ),
        Mistake(
            lambda alpha, X, y, C, order: (_epoch()(alpha, X, y, C, order) * y) @ X,
            "That is θ. The task asks for the multipliers.",
        ),
    ],
)
