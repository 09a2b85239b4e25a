"""Lesson 2: the Lagrangian's gradients, and the θ at which they vanish."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_svm import Exercise, Mistake

from ...steps.lagrangian import lagrangian_gradients, theta_from_alpha
from .._types import Array
from .shared import ARGUMENTS, PAIR, SHAPES, TRIO, examples


def _gradients(
    d_theta: Callable[[Array, Array], Array] = np.subtract,
    d_theta0: Callable[[Array, Array], Any] = lambda alpha, y: -alpha @ y,
) -> Callable[..., tuple[Array, float]]:
    return lambda theta, theta0, alpha, X, y: (
        d_theta(theta, theta_from_alpha(alpha, X, y)),
        d_theta0(alpha, y),
    )


LAGRANGIAN_GRADIENTS = Exercise(
    lagrangian_gradients,
    points=2,
    visible=ARGUMENTS,
    hidden=SHAPES,
    mistakes=[
        Mistake(
            _gradients(d_theta=np.add),
            "In the gradient for θ the examples' sum is added. It has a minus sign in J, and keeps "
            "it.",
        ),
        Mistake(
            _gradients(d_theta=lambda theta, pull: -pull),
            "You differentiate the penalties only. The objective ½‖θ‖² depends on θ too.",
        ),
        Mistake(
            _gradients(d_theta=lambda theta, pull: 2 * theta - pull),
            "θ counts twice. The 2 from differentiating a square cancels the objective's ½.",
        ),
        Mistake(
            lambda theta, theta0, alpha, X, y: (theta - alpha @ X, -alpha @ y),
            "The labels are missing from the gradient for θ. Each example enters J through its "
            "margin, which includes its label.",
        ),
        Mistake(
            _gradients(d_theta0=np.dot),
            "The derivative for θ₀ has no minus sign. The sign does not matter once the derivative "
            "is set to 0, but the task asks for the derivative itself.",
        ),
        Mistake(
            _gradients(d_theta0=lambda alpha, y: -alpha.sum()),
            "The labels are missing from the derivative for θ₀. A larger offset raises the margins "
            "of one class and lowers those of the other.",
        ),
        Mistake(
            _gradients(d_theta0=lambda alpha, y: -alpha * y),
            "θ₀ is one number, so its derivative is one number: the examples' terms add up.",
        ),
        Mistake(
            _gradients(d_theta=lambda theta, pull: theta - pull.sum()),
            "In the gradient for θ, your sum runs over the features as well as the examples. A "
            "sum of rows is still a vector.",
        ),
        Mistake(
            lambda theta, theta0, alpha, X, y: (theta - alpha * y * X, -alpha @ y),
            "`*` pairs the n weights with the columns of `X`, and adds nothing up. Each weight "
            "belongs to a row, and the rows are summed.",
        ),
        Mistake(
            lambda theta, theta0, alpha, X, y: (theta - (alpha * y) @ X, theta0 - alpha @ y),
            "Your derivative for θ₀ contains θ₀, as if the objective had a term in θ₀². J is "
            "linear in θ₀.",
        ),
    ],
)

THETA_FROM_ALPHA = Exercise(
    theta_from_alpha,
    points=1,
    visible=[([1, 1], PAIR, [-1, 1]), ([2, 1, 0.5], TRIO, [-1, 1, 1])],
    hidden={
        "more examples than features": lambda rng: examples(rng, 8, 3, positives=2),
        "as many examples as features": lambda rng: examples(rng, 4, 4),
    },
    mistakes=[
        Mistake(
            lambda alpha, X, y: alpha @ X,
            "The labels are missing. A positive example is added to θ, and a negative one is "
            "subtracted.",
        ),
        Mistake(
            lambda alpha, X, y: -theta_from_alpha(alpha, X, y),
            "The sign is reversed. The sum changes sign when it moves to the other side of the "
            "equation.",
        ),
        Mistake(
            lambda alpha, X, y: X @ (alpha * y),
            "You weight the columns of `X`, which are features. Multipliers belong to its rows.",
        ),
        Mistake(
            lambda alpha, X, y: theta_from_alpha(alpha, X, y) / len(y),
            "You average over the examples. θ is their weighted sum.",
        ),
        Mistake(
            lambda alpha, X, y: (alpha * y)[:, None] * X,
            "Each example is weighted, but they are not yet added up into one vector.",
        ),
        Mistake(
            lambda alpha, X, y: theta_from_alpha(alpha, X, y).sum(),
            "Your sum runs over the features as well as the examples. A sum of rows is still a "
            "vector.",
        ),
    ],
)
