"""Lesson 11: the primal and the dual objective."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import kernel_ridge as ridge
from .._types import Arguments, Array
from .shared import LAM_IGNORED, PAIR, TRIPLE, singular, system


def _regression(rng: Generator, n: int, d: int) -> Arguments:
    return rng.normal(size=d), rng.normal(size=(n, d)), rng.normal(size=n), rng.uniform(2, 5)


def _primal(combine: Callable[[Array, Array, float], float]) -> Callable[..., float]:
    return lambda theta, X, y, lam=1.0: combine(theta, y - X @ theta, lam)


RIDGE_PRIMAL_OBJECTIVE = Exercise(
    ridge.ridge_primal_objective,
    points=1,
    visible=[([1], [[1], [2]], [2, 4]), ([2, -1], [[1, 0], [1, 1], [0, 2]], [1, 3, 1], 3.0)],
    hidden={
        "more examples than features": lambda rng: _regression(rng, 8, 3),
        "more features than examples": lambda rng: _regression(rng, 3, 6),
        "the default λ": lambda rng: _regression(rng, 4, 4)[:3],
    },
    mistakes=[
        Mistake(_primal(lambda theta, r, lam: (theta @ theta + r @ r) / 2), LAM_IGNORED),
        Mistake(
            _primal(lambda theta, r, lam: (theta @ theta + lam * r @ r) / 2),
            "Your λ multiplies the errors, as C does in an SVM. Here it multiplies the penalty on "
            "θ.",
        ),
        Mistake(
            _primal(lambda theta, r, lam: (lam * theta @ theta + np.mean(r**2)) / 2),
            "You average the squared errors. They are summed, so that more data has more weight.",
        ),
        Mistake(
            _primal(lambda theta, r, lam: lam * theta @ theta + r @ r),
            "Your result is twice the right value: both terms have a factor ½.",
        ),
        Mistake(
            _primal(lambda theta, r, lam: (lam * (theta @ theta) ** 0.5 + (r @ r) ** 0.5) / 2),
            "You use the two lengths. Both are squared.",
        ),
        Mistake(
            _primal(lambda theta, r, lam: (lam * theta @ theta + r.sum() ** 2) / 2),
            "You add the errors and then square, so they can cancel. Square each one first.",
        ),
        Mistake(
            _primal(lambda theta, r, lam: lam * theta @ theta / 2 + r @ r),
            "The squared errors lack their ½. Both terms have this factor.",
        ),
        Mistake(
            _primal(lambda theta, r, lam: lam * theta @ theta + r @ r / 2),
            "The penalty lacks its ½. Both terms have this factor.",
        ),
    ],
)


RIDGE_DUAL_OBJECTIVE = Exercise(
    ridge.ridge_dual_objective,
    points=1,
    visible=[([1, -1], PAIR, [3, 0]), ([1, 2, -1], TRIPLE, [2, -1, 1], 0.5)],
    hidden={
        "multipliers of both signs": lambda rng: (rng.normal(size=6), *system(rng)),
        "a K without an inverse": lambda rng: (rng.normal(size=6), *singular(rng)),
        "the default λ": lambda rng: (rng.normal(size=6), *system(rng)[:2]),
    },
    mistakes=[
        Mistake(lambda alpha, K, y, lam=1.0: ridge.ridge_dual_objective(alpha, K, y), LAM_IGNORED),
        Mistake(
            lambda alpha, K, y, lam=1.0: ridge.ridge_dual_objective(
                alpha, np.outer(y, y) * K, y, lam
            ),
            "You multiply K by the targets, as the SVM's Q does with labels. Here θ = Σ αₜxₜ has "
            "no yₜ in it, so the plain K is what appears.",
        ),
        Mistake(
            lambda alpha, K, y, lam=1.0: ridge.ridge_dual_objective(alpha, K, y / 2, lam),
            "The linear term is half the right size.",
        ),
        Mistake(
            lambda alpha, K, y, lam=1.0: -lam / 2 * ridge.ridge_dual_objective(alpha, K, y, lam),
            "That is the lower bound J(α). The task asks for R(α), without the factor in front.",
        ),
        Mistake(
            lambda alpha, K, y, lam=1.0: ridge.ridge_dual_objective(alpha, K, -y, lam),
            "The linear term has the wrong sign. Multipliers that agree with the targets should "
            "lower R.",
        ),
        Mistake(
            lambda alpha, K, y, lam=1.0: alpha @ (K @ alpha - 2 * y) + lam * np.linalg.norm(alpha),
            "You use the length of α. It is squared.",
        ),
        Mistake(
            lambda alpha, K, y, lam=1.0: alpha @ ((K + lam) @ alpha - 2 * y),
            "You add λ to every entry of K. The term λ‖α‖² belongs to the diagonal only.",
        ),
        Mistake(
            lambda alpha, K, y, lam=1.0: np.sum(alpha * K * alpha) + alpha @ (lam * alpha - 2 * y),
            "`*` works entry by entry, so both your α's run along the columns of K. One belongs "
            "to the rows.",
        ),
    ],
)


def ridge_primal_minimum(alpha: Any, y: Any, lam: Any) -> Any:
    """The primal's minimum, from the optimal multipliers: ½λ αᵀy."""
    return lam * alpha.dot(y) / 2


def _vectors(rng: Generator, n: int, between: tuple[float, float]) -> Arguments:
    K, y, lam = system(rng, n, between)
    return ridge.solve_kernel_ridge(K, y, lam), y, lam


RIDGE_PRIMAL_MINIMUM = Exercise(
    ridge_primal_minimum,
    points=2,
    symbolic=True,
    visible=[([1, 0], [3, 1], 1), ([1, -1], [4, -4], 3), ([1, 2, -1], [4, 5, 0], 0.5)],
    hidden={
        "a small λ": lambda rng: _vectors(rng, 3, (0.1, 0.5)),
        "a large λ": lambda rng: _vectors(rng, 5, (3, 9)),
    },
    mistakes=[
        Mistake(
            lambda alpha, y, lam: -alpha.dot(y),
            "That is the minimum of R. The primal's minimum equals the best J, which is R times a "
            "factor.",
        ),
        Mistake(
            lambda alpha, y, lam: alpha.dot(y) / 2,
            "Your result is right for λ = 1 only. Follow λ through both terms of the objective.",
        ),
        Mistake(
            lambda alpha, y, lam: lam**2 * alpha.dot(alpha) / 2,
            "That is only the term of the residuals. The penalty on θ counts too.",
        ),
        Mistake(
            lambda *case: -ridge_primal_minimum(*case),
            "The sign is reversed: a sum of squares cannot be negative.",
        ),
        Mistake(
            lambda alpha, y, lam: lam * alpha.dot(y - lam * alpha) / 2,
            "That is only the penalty term. The squared residuals count too.",
        ),
        Mistake(
            lambda alpha, y, lam: lam * alpha.dot(y + lam * alpha) / 2,
            "The term of the residuals is counted twice. By the system, Kα is y − λα, and not y.",
        ),
        Mistake(
            lambda alpha, y, lam: lam * alpha.dot(y) - lam**2 * alpha.dot(alpha) / 2,
            "You drop the term with K from J. It is not 0: the system lets you write it without K.",
        ),
    ],
)
