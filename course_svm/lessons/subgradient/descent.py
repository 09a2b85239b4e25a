"""Lesson 5: stochastic subgradient descent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import subgradient
from .._cases import labels, overlapping
from .._types import Arguments, Array
from .shared import AT_THE_KINK, ONE_EXAMPLE, ONE_STEP_ONLY, ONLY_ERRORS, around_the_margin, slope

step = subgradient.hinge_subgradient_step


def _shrinks_in_place(theta: Array, *rest: Any) -> Array:
    theta[:] = step(theta, *rest)
    return theta


def _pulls_if(test: Callable[[float, float], bool]) -> Callable[..., Array]:
    """A step in which `test(margin, eta)` decides whether the example pulls."""
    return lambda theta, x, y, eta, C, n: (
        (1 - eta) * theta + test(y * theta @ x, eta) * eta * n * C * y * x
    )


HINGE_SUBGRADIENT_STEP = Exercise(
    step,
    points=2,
    visible=[(*example, 0.75, 3.0, 4) for example in [*ONE_EXAMPLE, ([4, 0], [2, 3], 1)]],
    hidden=around_the_margin(
        lambda rng: (rng.uniform(0.4, 0.9), rng.uniform(0.1, 3), rng.integers(5, 50))
    ),
    mistakes=[
        Mistake(
            lambda theta, x, y, eta, C, n: step(theta, x, y, eta, C, 1),
            "The factor n is missing. The example represents all n, and without that factor you "
            "minimise another objective.",
        ),
        Mistake(
            lambda theta, x, y, eta, C, n: step(theta, x, y, eta, 1, n),
            "The penalty C of a margin violation is missing from the hinge loss's term.",
        ),
        Mistake(
            lambda theta, x, y, *rest: step(theta, x, y, *rest) if y * theta @ x < 1 else theta,
            "When the margin is at least 1, you leave θ as it is. The hinge is flat there, but "
            "½‖θ‖² is not.",
        ),
        Mistake(
            lambda theta, x, y, eta, C, n: theta - eta * n * C * slope(theta, x, y),
            "θ never shrinks: the gradient of ½‖θ‖² is missing.",
        ),
        Mistake(
            lambda theta, x, y, eta, C, n: (1 - eta) * theta + eta * n * C * slope(theta, x, y),
            "The example moves θ in the wrong direction. A step goes against the subgradient, "
            "which has a minus sign of its own.",
        ),
        Mistake(_pulls_if(lambda margin, eta: margin <= 1), AT_THE_KINK),
        Mistake(_pulls_if(lambda margin, eta: margin < 0), ONLY_ERRORS),
        Mistake(
            _pulls_if(lambda margin, eta: True),
            "You use the hinge's slope for every example. With a margin of at least 1 the loss is "
            "flat, so θ only shrinks.",
        ),
        Mistake(
            lambda theta, x, y, eta, C, n: step(theta, x, y, eta, C / eta, n),
            "η scales the gradient of ½‖θ‖², but not the hinge loss's term. It multiplies the "
            "whole subgradient.",
        ),
        Mistake(
            lambda theta, *rest: 2 * theta - step(theta, *rest),
            "You add the subgradient, so the objective rises. Descent steps against the "
            "subgradient.",
        ),
        Mistake(
            lambda theta, x, y, eta, C, n: (theta - step(theta, x, y, eta, C, n)) / eta,
            "That is the subgradient. The task asks for the θ that a step against it reaches.",
        ),
        Mistake(
            _pulls_if(lambda margin, eta: (1 - eta) * margin < 1),
            "You test the margin after shrinking θ. Both parts of the subgradient belong to the "
            "θ that you were given.",
        ),
        Mistake(
            _shrinks_in_place,
            "The step is right, but it overwrites the caller's `theta`, as `*=` and `+=` do. "
            "Return a new array.",
        ),
    ],
)


def _descent(
    eta: Callable[[int, int], float] = lambda t, i: 1 / t,
    n: Callable[[Array, Array], int] = lambda X, order: len(X),
    row: Callable[[int, int], int] = lambda t, i: i,
    keep: Callable[[Array, Array], Array] = lambda old, new: new,
) -> Callable[..., Array]:
    """A student's loop, in which step t was told to use example i."""
    unchecked_step = _pulls_if(lambda margin, eta: margin < 1)

    def descend(X: Array, y: Array, C: float, order: Array) -> Array:
        theta = np.zeros(X.shape[1])
        for t, i in enumerate(order, start=1):
            j = row(t, i)
            theta = keep(theta, unchecked_step(theta, X[j], y[j], eta(t, i), C, n(X, order)))
        return theta

    return descend


def _run(rng: Generator, n: int, steps: int) -> Arguments:
    return *overlapping(rng, n, 3), rng.uniform(0.1, 2), rng.integers(n, size=steps)


def _lands_on_the_kink(rng: Generator) -> Arguments:
    """The first step sets θ = (2, 0, 0), at which the second example has a margin of exactly 1."""
    X, y, order = rng.normal(size=(4, 3)), labels(rng, 4), rng.permutation(4)
    first, second = order[:2]
    X[first], X[second, 0] = [y[first], 0, 0], y[second] / 2
    return X, y, 0.5, order


SUBGRADIENT_DESCENT = Exercise(
    subgradient.subgradient_descent,
    points=3,
    samples=2,
    visible=[
        ([[1, 0], [0, 1]], [1, -1], 1.0, np.array([1])),
        ([[1, 0], [0.5, 1]], [1, 1], 1.0, np.array([0, 1])),
        ([[1, 0], [1, 2], [0, -1]], [1, -1, 1], 2.0, np.array([2, 0, 2, 1])),
    ],
    hidden={
        "fewer steps than examples": lambda rng: _run(rng, 12, 5),
        "many steps, with repeated examples": lambda rng: _run(rng, 5, 30),
        "a step that lands on the kink": _lands_on_the_kink,
    },
    mistakes=[
        Mistake(
            _descent(eta=lambda t, i: 1 / (t - 1)),
            "Your first step divides by zero. Python counts from 0, but the steps count from 1.",
        ),
        Mistake(
            _descent(eta=lambda t, i: 1 / (t + 1)),
            "Your step sizes start at ½. The first step has t = 1.",
        ),
        Mistake(
            _descent(eta=lambda t, i: 1 / (i + 1)),
            "Your step size depends on which example is used. It should depend on how many steps "
            "have been taken.",
        ),
        Mistake(_descent(eta=lambda t, i: 1), "Your step size stays at 1, so θ does not converge."),
        Mistake(
            _descent(n=lambda X, order: len(order)),
            "You take n to be the number of steps. It is the number of examples that the chosen "
            "one represents.",
        ),
        Mistake(
            _descent(row=lambda t, i: t - 1),
            "You use the examples in the order of their rows. The entries of `order` say which one "
            "each step uses.",
        ),
        Mistake(
            _descent(eta=lambda t, i: 1 / i),
            "You divide by the example's row number, which may be 0. The step size comes from a "
            "separate count of the steps.",
        ),
        Mistake(
            _descent(n=lambda X, order: X.shape[1]),
            "You take n to be the number of features. The examples are the rows of X.",
        ),
        Mistake(
            _descent(keep=lambda old, new: old),
            "θ stays at 0, so no step reaches the θ that you return. A step gives a new θ, and "
            "does not change the old one.",
        ),
        Mistake(
            _descent(keep=np.subtract),
            "You subtract the step's result from θ. That result is already the new θ.",
        ),
        Mistake(
            _descent(keep=np.add),
            "You add the step's result to θ. That result is already the new θ.",
        ),
        Mistake(
            lambda X, y, C, order: subgradient.subgradient_descent(X, y, C, order[:1]),
            ONE_STEP_ONLY,
        ),
    ],
)


def implied_multiplier(k: Any, T: Any, n: Any, C: Any) -> Any:
    """The weight of yᵢxᵢ in θ after T steps of size 1/t, in k of which example i pulled."""
    return n * C * k / T


def _pulls(rng: Generator, most: int) -> Arguments:
    return rng.integers(1, 9), rng.integers(10, most), rng.integers(2, 30), rng.uniform(0.1, 3)


IMPLIED_MULTIPLIER = Exercise(
    implied_multiplier,
    points=2,
    symbolic=True,
    visible=[(1, 2, 4, 1), (3, 10, 5, 2), (2, 100, 20, 0.5)],
    hidden={
        "short runs": lambda rng: _pulls(rng, 20),
        "long runs": lambda rng: _pulls(rng, 999),
    },
    mistakes=[
        Mistake(
            lambda k, T, n, C: n * C * k,
            "That is the example's weight in Tθ. The task asks for its weight in θ.",
        ),
        Mistake(
            lambda k, T, n, C: C * k / T,
            "Each step adds too little: the example that is drawn represents all the examples.",
        ),
        Mistake(
            lambda k, T, n, C: n * C * k / (T + 1),
            "Your count of the steps is wrong by one. Try T = 1, where θ is just what the first "
            "step adds.",
        ),
        Mistake(
            lambda k, T, n, C: n * C / T,
            "That is the final weight that one step gives to the example. It had a margin below 1 "
            "in k steps.",
        ),
        Mistake(
            lambda k, T, n, C: k / T,
            "That is the share of steps in which the example was added to θ. With what weight is "
            "it added each time?",
        ),
    ],
)
