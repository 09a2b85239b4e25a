"""Lesson 9's pencil problem on the feature map of a kernel."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import nonzero, whole
from .._types import Array, Given
from .._typeset import MONOMIALS, combination, factor, tex


def draw(rng: Random) -> Given | None:
    c, a = rng.randint(1, 4), [rng.randint(1, 4), rng.choice([1, 2, 3, 4, 8])]
    x, z = nonzero(rng, 2, 2), whole(rng, 2, 2)
    return {"c": c, "a": a, "x": x, "z": z} if 1 < abs(c + np.multiply(a, x) @ z) < 12 else None


def state(c: int, a: Array, x: Array, z: Array) -> str:
    return (
        f"The kernel $K(x, z) = ({combination([c, *a], ['', 'x_1 z_1', 'x_2 z_2'])})^2$ equals "
        r"$\phi(x)^\top\phi(z)$ for a feature map $$\phi(x) = (w_1,\ w_2\,x_1,\ w_3\,x_2,\ "
        r"w_4\,x_1^2,\ w_5\,x_1 x_2,\ w_6\,x_2^2)$$ with positive weights. Find them. Then take "
        f"$x = {tex(x)}$ and $z = {tex(z)}$. You can type a square root as `2**0.5`."
    )


def solve(c: int, a: Array, x: Array, z: Array) -> Variant:
    squares = np.array([c * c, 2 * c * a[0], 2 * c * a[1], a[0] ** 2, 2 * a[0] * a[1], a[1] ** 2])
    products = [f"({term})({term.replace('x', 'z')})" if term else "" for term in MONOMIALS]
    xz, xx, zz = c + a * x @ z, c + a * x @ x, c + a * z @ z
    distance = xx**2 + zz**2 - 2 * xz**2
    steps = [
        "Expand the square, and write each term as a factor in $x$ and the same factor in $z$: "
        f"$$K(x, z) = {combination(squares, products)}.$$",
        r"In $\phi(x)^\top\phi(z)$ each weight appears twice, so it is the square root of its "
        f"coefficient: $w = {tex(np.sqrt(squares))}$.",
        f"The kernel needs no features: $K(x, z) = {factor(xz)}^2 = {xz**2}$.",
        r"A distance needs no features either: $$\lVert\phi(x) - \phi(z)\rVert^2 = K(x, x) + K(z, "
        rf"z) - 2K(x, z) = {xx**2} + {zz**2} - 2 \cdot {xz**2} = {distance}.$$",
    ]
    mistakes = [
        Mistake(
            {"weights": squares}, "Each weight appears twice in the inner product of features."
        ),
        Mistake(
            {"weights": np.sqrt(squares / [1, 2, 2, 1, 2, 1])},
            "A square has each mixed term twice.",
        ),
        Mistake({"value": xz}, "The kernel is the square of this value."),
        Mistake(
            {"distance": (x - z) @ (x - z)}, "That is the squared distance before the feature map."
        ),
        Mistake({"distance": distance + xz**2}, "Expanding the square gives the mixed term twice."),
        Mistake({"distance": distance**0.5}, "The task asks for the square of the distance."),
    ]
    return Variant(
        answer={"weights": np.sqrt(squares), "value": xz**2, "distance": distance},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="feature_map_of_a_kernel",
    title="The feature map of a kernel",
    parts=(
        Part("weights", "$w_1$ to $w_6$", 6),
        Part("value", "$K(x, z)$"),
        Part("distance", r"the squared distance $\lVert\phi(x) - \phi(z)\rVert^2$"),
    ),
    draw=draw,
    state=state,
)
