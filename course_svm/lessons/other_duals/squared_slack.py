"""The term that squared slacks add to the dual."""

from typing import Any

from course_svm import Exercise, Mistake

from .._diagnoses import DENOMINATOR


def squared_slack_term(alpha: Any, C: Any) -> Any:
    """The minimum over ξ of Cξ² − αξ."""
    return -(alpha**2) / (4 * C)


SQUARED_SLACK_TERM = Exercise(
    squared_slack_term,
    points=2,
    symbolic=True,
    visible=[(2, 1), (4, 2), (3, 0.25)],
    hidden={
        "a multiplier below C": lambda rng: (rng.uniform(0.2, 1), rng.uniform(2, 5)),
        "a multiplier above C": lambda rng: (rng.uniform(2, 5), rng.uniform(0.2, 1)),
    },
    mistakes=[
        Mistake(
            lambda alpha, C: alpha / (2 * C),
            "That is the slack at which the minimum is reached. Substitute it to get the value of "
            "the minimum.",
        ),
        Mistake(
            lambda alpha, C: alpha**2 / (4 * C),
            "A minimum cannot be positive here, since ξ = 0 already gives 0. Two terms have ξ: "
            "one from the objective, and one from the margin constraint.",
        ),
        Mistake(
            lambda alpha, C: -(alpha**2) / (2 * C),
            "Your result is twice the right value. The cost is Cξ², with no factor ½, and it is "
            "not 0 at the best ξ.",
        ),
        Mistake(lambda alpha, C: -(alpha**2) / 4 * C, DENOMINATOR),
        Mistake(
            lambda alpha, C: alpha + squared_slack_term(alpha, C),
            "Your term α does not contain ξ, and is in the hard margin's dual already. Keep only "
            "the terms with ξ.",
        ),
    ],
)
