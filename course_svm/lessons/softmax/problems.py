"""The pencil problem for lesson 7."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import nonzero
from .._types import Array, Given
from .._typeset import table, tex


def draw(rng: Random) -> Given | None:
    k = rng.sample(range(1, 13), 3)
    if sum(k) not in (8, 10, 12, 16, 20):
        return None
    shift, label = rng.choice([100, 500, 1000]), rng.randrange(3)
    return {"shift": shift, "k": k, "label": label, "x": nonzero(rng, 2, 4)}


def state(shift: int, k: Array, label: int, x: Array) -> str:
    scores = [rf"${shift} + \ln {each}$" for each in k]
    return (
        f"The example $x = {tex(x)}$ belongs to class {label}. A softmax classifier gives it these "
        r"scores $s_j = w_j^\top x$. There is no regularisation."
        "\n\n" + table({"s_j": scores}, "j", range(3))
    )


def solve(shift: int, k: Array, label: int, x: Array) -> Variant:
    p, target = k / k.sum(), np.eye(3)[label]
    gradient = (p[label] - 1) * x
    steps = [
        f"Subtracting {shift} from every score changes no probability. Then the exponentials are "
        f"${tex(k)}$, with the sum {k.sum()}, so $p = {tex(p)}$.",
        rf"The loss is $-\ln p_{label}$. Its derivative in $s_j$ is $p_j$, minus 1 for the true "
        f"class: ${tex(p - target)}$.",
        rf"Since $s_{label} = w_{label}^\top x$, the chain rule gives $\nabla_{{w_{label}}} = "
        rf"{tex(p[label] - 1)} \cdot {tex(x)} = {tex(gradient)}$.",
    ]
    mistakes = [
        Mistake({"p": k}, "These are the exponentials. Probabilities add up to 1."),
        Mistake(
            {"p": lambda v: np.ptp(v) < 0.01}, "Only the differences between the scores matter."
        ),
        Mistake(
            {"p": np.log(k) / np.log(k).sum()}, "Take exponentials before you divide by the sum."
        ),
        Mistake({"slopes": p}, "The true class's score also appears in the numerator."),
        Mistake(
            {"slopes": target - p}, "That is the derivative of ln p. The loss is its negative."
        ),
        Mistake(
            {"gradient": p[label] * x}, "The true class's score also appears in the numerator."
        ),
    ]
    return Variant(
        answer={"p": p, "slopes": p - target, "gradient": gradient}, steps=steps, mistakes=mistakes
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="softmax_by_hand",
    title="The softmax and its gradient",
    parts=(
        Part("p", "the probability of each class", 3),
        Part("slopes", "the derivative of this example's loss with respect to each score", 3),
        Part("gradient", "that loss's gradient with respect to the true class's weights", 2),
    ),
    draw=draw,
    state=state,
    solvers=("softmax",),
)
