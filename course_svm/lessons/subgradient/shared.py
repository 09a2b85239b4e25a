"""Lesson 5: what the cases and mistakes of several of its topics use."""

from collections.abc import Callable

from numpy.random import Generator

from ...steps import subgradient
from .._types import Arguments

slope = subgradient.hinge_subgradient


def with_margin(rng: Generator, margin: float) -> Arguments:
    """θ, x and y made of powers of two, so that y θᵀx is `margin` in any order of summing."""
    theta, x = rng.choice([-2, -1, -0.5, 0.5, 1, 2], size=(2, 4))
    y = rng.choice([-1.0, 1.0])
    x[-1] = 0
    x[0] = (y * margin - theta[1:] @ x[1:]) / theta[0]
    unit = rng.choice([1 / 8, 8])
    return theta / unit, x * unit, y


def around_the_margin(
    rest: Callable[[Generator], Arguments] = lambda rng: (),
) -> dict[str, Callable[[Generator], Arguments | list[Arguments]]]:
    """Hidden groups of one example each, followed by the arguments that `rest` draws."""

    def group(*margins: float) -> Callable[[Generator], list[Arguments]]:
        return lambda rng: [(*with_margin(rng, margin), *rest(rng)) for margin in margins]

    return {
        "misclassified examples": group(-2.5, -0.25),
        "examples inside the margin, and beyond it": group(0.25, 1.5, 0.75, 3),
        "examples at the kink, and just short of it": group(1, 0.875),
    }


ONE_EXAMPLE = [
    ([1, 0], [2, 3], 1),
    ([1, 0], [2, 3], -1),
    ([1, -1], [1.5, 1], 1),
    ([0.5, 1], [4, -1], 1),
]
AT_THE_KINK = (
    "You use the hinge's slope for an example exactly on the margin. That is a valid subgradient, "
    "but this course chooses 0 at the kink."
)
ONLY_ERRORS = (
    "You use the hinge's slope only for misclassified examples. One that is classified correctly "
    "but inside the margin has a loss too."
)
ONE_STEP_ONLY = "You return the θ after the first step. The later steps have no effect on it."
