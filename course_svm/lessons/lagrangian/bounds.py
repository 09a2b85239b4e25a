"""Lesson 2: the dual function as a lower bound."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Close, Exercise, Mistake

from ...steps.lagrangian import dual_function, theta_from_alpha
from .._cases import around, balanced
from .._diagnoses import DENOMINATOR
from .._types import Arguments, Array
from .shared import PAIR, TRIO, examples


def one_variable_dual(alpha: Any, m: Any, c: Any) -> Any:
    """The dual function of: minimise (u − m)² subject to u ≥ c."""
    return alpha * (c - m) - alpha**2 / 4


def _cost(u: Any, alpha: Any, m: Any, c: Any) -> Any:
    return (u - m) ** 2 - alpha * (u - c)


def _constraint(rng: Generator, side: int) -> Arguments:
    m = side * rng.uniform(3, 5)
    return rng.uniform(0.5, 5), m, m + side * rng.uniform(0.5, 3)


ONE_VARIABLE_DUAL = Exercise(
    one_variable_dual,
    points=2,
    symbolic=True,
    visible=[(2, 1, 4), (4, 3, 1), (6, -1, 2)],
    hidden={
        "a wall in the way": lambda rng: _constraint(rng, 1),
        "a wall that is not in the way": lambda rng: _constraint(rng, -1),
    },
    mistakes=[
        Mistake(
            lambda alpha, m, c: one_variable_dual(-alpha, m, c),
            "Your penalty has the wrong sign: it raises J when the constraint holds, and lowers J "
            "when it is violated.",
        ),
        Mistake(
            lambda alpha, m, c: m + alpha / 2,
            "That is the u that minimises J. The dual function is the value of J at that u.",
        ),
        Mistake(
            lambda alpha, m, c: alpha * (c - m) - alpha**2 / 2,
            "The α² term is twice as large as it should be. The best u goes into both the "
            "objective and the penalty, and this objective has no ½.",
        ),
        Mistake(
            lambda alpha, m, c: alpha**2 / 4,
            "That is the objective at the best u. The dual function counts the penalty too.",
        ),
        Mistake(
            lambda alpha, m, c: one_variable_dual(alpha, 0, c),
            "The objective's centre m is missing. The best u depends on m, and so does the "
            "penalty.",
        ),
        Mistake(
            lambda alpha, m, c: alpha * (c - m) + alpha**2 / 4,
            "You evaluate the penalty at the objective's centre. The best u goes into the penalty "
            "too, and lowers it.",
        ),
        Mistake(
            lambda alpha, m, c: _cost(m - alpha / 2, alpha, m, c),
            "Your best u moves the wrong way. The penalty for u < c moves it above m: check the "
            "signs in the derivative.",
        ),
        Mistake(
            lambda alpha, m, c: _cost(alpha / 2, alpha, m, c),
            "You use the best u of the worked example, α/2. That objective had its minimum at 0. "
            "Differentiate the J of this task.",
        ),
        Mistake(
            lambda alpha, m, c: (c - m) ** 2,
            "That is the objective at u = c. In the dual function there is no constraint: u is the "
            "point where J is smallest for the given α.",
        ),
    ],
)


def _balanced(rng: Generator, error: float = 0) -> Arguments:
    alpha, X, y = examples(rng, 7, 3)
    return balanced(alpha, y) + error * (y > 0), X, y


def _at_the_threshold(rng: Generator) -> list[Arguments]:
    """The totals differ by just under the allowance, and by just over it."""
    alpha, X, y = _balanced(rng)
    return [(alpha + error * (np.arange(7) == 0), X, y) for error in around(1e-6)]


def _unbalanced(rng: Generator) -> list[Arguments]:
    alpha, X, y = examples(rng, 7, 3, positives=2)
    return [(alpha, X, y), (alpha, X, -y), (alpha, X, -np.abs(y)), *_at_the_threshold(rng)]


def _negative(rng: Generator) -> list[Arguments]:
    alpha, X, y = _balanced(rng)
    first, second = np.flatnonzero(y > 0)[-2:][::-1]
    cases = [(-alpha, X, y)]
    for below in (0.1, *around(1e-6)):
        moved = alpha.copy()
        moved[[first, second]] = -below, alpha[first] + alpha[second] + below
        cases.append((moved, X, y))
    return cases


def _dual_function(
    value: Callable[[float, float], float] = lambda total, norm2: total - norm2 / 2,
    balances: Callable[[Array], bool] = lambda signed: abs(signed.sum()) <= 1e-6,
    least: float = -1e-6,
    otherwise: float = -np.inf,
) -> Callable[[Array, Array, Array], float]:
    def answer(alpha: Array, X: Array, y: Array) -> float:
        theta = theta_from_alpha(alpha, X, y)
        allowed = balances(alpha * y) and alpha.min() >= least
        return value(alpha.sum(), theta @ theta) if allowed else otherwise

    return answer


DUAL_FUNCTION = Exercise(
    dual_function,
    points=3,
    visible=[
        ([1, 1], PAIR, [-1, 1]),
        ([2, 1], PAIR, [-1, 1]),
        ([0.5, 0.5, -1e-9], TRIO, [-1, 1, 1]),
        ([1, 2, -1], TRIO, [-1, 1, 1]),
    ],
    hidden={
        "multipliers that are off only by rounding": lambda rng: [
            _balanced(rng, 1e-9),
            ([(a := rng.uniform(1, 2)), a, -1e-9], rng.normal(size=(3, 2)), [-1, 1, 1]),
        ],
        "one class outweighs the other": _unbalanced,
        "a negative multiplier": _negative,
    },
    compare=Close(atol=1e-5),  # An answer's θ₀ multiplies the rounding error in Σ αₜ yₜ.
    mistakes=[
        Mistake(
            _dual_function(balances=lambda signed: signed.sum() <= 1e-6),
            "You return a finite value although Σ αy is negative. Whenever Σ αy is not 0, θ₀ can "
            "make J as low as you like.",
        ),
        Mistake(
            _dual_function(balances=lambda signed: signed.sum() == 0),
            "Multipliers with only a rounding error get −∞. Allow the tolerance that the task "
            "gives, both for Σ αy = 0 and for α ≥ 0.",
        ),
        Mistake(
            _dual_function(least=-np.inf),
            "A negative multiplier gets a finite value. It is not allowed, because it would raise "
            "J when the constraint holds.",
        ),
        Mistake(
            _dual_function(balances=lambda signed: True, least=-np.inf),
            "You use the formula for every α. It holds only if Σ αy = 0 and no multiplier is "
            "negative.",
        ),
        Mistake(
            _dual_function(otherwise=np.inf),
            "The infinity has the wrong sign. The dual function is a minimum over θ and θ₀.",
        ),
        Mistake(
            _dual_function(lambda total, norm2: total - norm2),
            "You subtract a whole ‖θ‖². The penalties subtract that much, but the objective adds "
            "half of it.",
        ),
        Mistake(
            _dual_function(lambda total, norm2: total + norm2 / 2),
            "The quadratic term is added. The objective does add ½‖θ‖², but the penalties take a "
            "whole ‖θ‖² away.",
        ),
        Mistake(
            _dual_function(lambda total, norm2: norm2 / 2 - total),
            "That is the negative of the dual function.",
        ),
        Mistake(
            _dual_function(balances=lambda signed: abs(signed).sum() <= 1e-6),
            "Even multipliers with Σ αy = 0 get −∞. The terms of the two classes must be able to "
            "cancel: sum with the labels first, and take the absolute value afterwards.",
        ),
        Mistake(
            _dual_function(lambda total, norm2: total - norm2**0.5 / 2),
            "You subtract half the length of θ. It should be half the squared length.",
        ),
    ],
)


def best_scaled_bound(alpha: Any, theta: Any) -> Any:
    """The largest dual value among the multiples of α, where θ = Σₜ αₜ yₜ xₜ."""
    return sum(alpha) ** 2 / (2 * theta.dot(theta))


BEST_SCALED_BOUND = Exercise(
    best_scaled_bound,
    points=2,
    symbolic=True,
    visible=[([1, 1], [1, 0]), ([2, 1, 1], [1, 2]), ([3, 3], [2, 1, 2])],
    hidden={
        "few examples": lambda rng: (rng.uniform(0.2, 2, 3), rng.normal(size=4)),
        "many examples": lambda rng: (rng.uniform(0.2, 2, 7), rng.normal(size=2)),
    },
    mistakes=[
        Mistake(
            lambda alpha, theta: sum(alpha) / theta.dot(theta),
            "That is the best factor c. The task asks for the bound that it gives.",
        ),
        Mistake(
            lambda alpha, theta: 2 * best_scaled_bound(alpha, theta),
            "Your result is twice the right value. At the best c, the quadratic term cancels half "
            "of the linear one.",
        ),
        Mistake(
            lambda alpha, theta: sum(alpha) - theta.dot(theta) / 2,
            "That is the bound for c = 1. Scaling α scales its two terms differently, so another c "
            "gives a higher bound.",
        ),
        Mistake(
            lambda alpha, theta: alpha.dot(alpha) / (2 * theta.dot(theta)),
            "The square of a sum is not the sum of the squares.",
        ),
        Mistake(lambda alpha, theta: sum(alpha) ** 2 / 2 * theta.dot(theta), DENOMINATOR),
    ],
)
