"""The pencil problem for lesson 8."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import nonzero
from .._types import Array, Given
from .._typeset import MONOMIALS, combination, tex


def draw(rng: Random) -> Given | None:
    (a, b), radius, k = nonzero(rng, 2, 4), rng.randint(2, 10), rng.choice([-3, -2, -1, 1, 2, 3])
    return {"theta": k * np.array([a * a + b * b - radius**2, -2 * a, -2 * b, 1, 0, 1])}


def state(theta: Array) -> str:
    return (
        r"A linear classifier on the features $\phi(x) = (1,\ x_1,\ x_2,\ x_1^2,\ x_1 x_2,\ "
        rf"x_2^2)$ predicts the sign of $\theta^\top\phi(x)$, with $$\theta = {tex(theta)}.$$ In "
        "the plane of $x_1$ and $x_2$, its boundary is a circle. Find that circle."
    )


def solve(theta: Array) -> Variant:
    k, centre = theta[3], -theta[1:3] / (2 * theta[3])
    square, inside = centre @ centre - theta[0] / k, -np.sign(k)
    squares = " + ".join(
        f"({combination([1, -c], [x, ''])})^2" for c, x in zip(centre, MONOMIALS[1:])
    )
    complete = "Complete" if k == 1 else f"Divide by ${k}$, and complete"
    steps = [
        f"The boundary is where the score is 0: $${combination(theta, MONOMIALS)} = 0.$$",
        f"{complete} both squares: $${squares} = {tex(square)}.$$ So the centre "
        f"is ${tex(centre)}$, and the radius is ${tex(square**0.5)}$.",
        f"At the centre the score is ${tex(-k * square)}$, so the inside has the "
        f"label ${inside:+d}$.",
    ]
    mistakes = [
        Mistake(
            {"centre": -centre}, "The square (x − a)² is 0 at x = a, and its linear term is −2ax."
        ),
        Mistake({"centre": 2 * centre}, "The linear term of (x − a)² has a factor 2."),
        Mistake({"centre": k * centre}, "First divide by the weight of the squares."),
        Mistake({"radius": square}, "That is the square of the radius."),
        Mistake(
            {"radius": abs(theta[0] / k) ** 0.5}, "Completing the squares changes the constant."
        ),
        Mistake({"inside": -inside}, "Compute the score at the centre, with θ as it is given."),
    ]
    return Variant(
        answer={"centre": centre, "radius": square**0.5, "inside": inside},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="circle_from_weights",
    title="From weights to a curve",
    parts=(
        Part("centre", "the centre of the circle", 2),
        Part("radius", "its radius"),
        Part("inside", "the label, $-1$ or $+1$, that is predicted inside it"),
    ),
    draw=draw,
    state=state,
)
