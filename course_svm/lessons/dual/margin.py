"""Lesson 3: from the multipliers to the margin."""

from typing import Any

from course_svm import Exercise, Mistake

from ...steps import dual
from .shared import MULTIPLIERS, PLAIN_K, feasible_multipliers, norm2, optimal_multipliers

HALF_POWER = "Python reads `x ** -1 / 2` as `(x ** -1) / 2`: a fraction in a power needs brackets."

KERNEL_MARGIN = Exercise(
    dual.kernel_margin,
    points=1,
    visible=MULTIPLIERS,
    hidden={
        "an exact optimum": optimal_multipliers,
        "multipliers that are not optimal": feasible_multipliers,
    },
    mistakes=[
        Mistake(
            lambda *case: 1 / norm2(*case),
            "The double sum is ‖θ‖², not ‖θ‖: a square root is missing.",
        ),
        Mistake(
            lambda *case: norm2(*case) ** 0.5,
            "That is ‖θ‖. A longer θ means a narrower margin.",
        ),
        Mistake(
            lambda *case: 2 * dual.kernel_margin(*case),
            "That is the width of the whole band. The margin reaches from the boundary to one "
            "edge.",
        ),
        Mistake(lambda alpha, K, y: (alpha @ K @ alpha) ** -0.5, PLAIN_K),
        Mistake(lambda *case: norm2(*case) ** -1 / 2, HALF_POWER),
        Mistake(
            lambda alpha, K, y: alpha.sum() ** -0.5,
            "Your shorter formula holds only at the optimum. The task's formula holds for any α.",
        ),
    ],
)


def margin_from_multipliers(alpha: Any) -> Any:
    """The margin at the optimum, where ‖θ‖² = Σₜ αₜ."""
    return sum(alpha) ** -0.5


MARGIN_FROM_MULTIPLIERS = Exercise(
    margin_from_multipliers,
    points=2,
    symbolic=True,
    visible=[([2, 2],), ([0.5, 1, 1.5],), ([4, 0.5, 2, 2.5],)],
    hidden={
        "few multipliers": lambda rng: (rng.uniform(0.1, 3, rng.integers(2, 4)),),
        "many multipliers": lambda rng: (rng.uniform(0.1, 3, rng.integers(5, 8)),),
    },
    mistakes=[
        Mistake(lambda alpha: 1 / sum(alpha), "Your sum equals ‖θ‖², but the margin is 1/‖θ‖."),
        Mistake(
            lambda alpha: sum(alpha) ** 0.5,
            "That is ‖θ‖ at the optimum. One more step gives the margin.",
        ),
        Mistake(
            lambda alpha: (2 * sum(alpha)) ** -0.5,
            "There is an extra factor 2. Σαₜ is not the optimal value ‖θ‖²/2: the dual objective "
            "has a second term.",
        ),
        Mistake(lambda alpha: sum(alpha) ** -1 / 2, HALF_POWER),
    ],
)
