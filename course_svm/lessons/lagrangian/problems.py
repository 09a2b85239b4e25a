"""The pencil problem for lesson 2."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import nonzero, whole
from .._types import Array, Given
from .._typeset import combination, factor, tex


def draw(rng: Random) -> Given | None:
    a, m = np.array(nonzero(rng, 2, 2)), np.array(whole(rng, 2, 3))
    b = int(a @ m + rng.choice([-1, -0.5, 0.5, 1.5, 2, 2, 3, 3]) * (a @ a))
    return {"m": m, "a": a, "b": b} if b - a @ m != a @ a else None


def state(m: Array, a: Array, b: int) -> str:
    squares = " + ".join(
        rf"\tfrac12 ({combination([1, -centre], [f'u_{j}', ''])})^2"
        if centre
        else rf"\tfrac12 u_{j}^2"
        for j, centre in enumerate(m, start=1)
    )
    left = combination(a, ["u_1", "u_2"])
    return (
        rf"$$\text{{minimise}}\quad {squares} \qquad\text{{subject to}}\quad {left} \ge {b}$$"
        "\n\nForm the Lagrangian with one multiplier $\\alpha \\ge 0$, and do not rescale the "
        "constraint. Find the dual function, then maximise it."
    )


def solve(m: Array, a: Array, b: int) -> Variant:
    violation, square = b - a @ m, a @ a
    peak = violation / square
    alpha = max(0.0, peak)
    u = m + alpha * a
    bound, value = violation - square / 2, alpha * violation - alpha**2 * square / 2
    dual = combination([violation, -square / 2], [r"\alpha", r"\alpha^2"])
    verdict = "That is allowed" if peak > 0 else r"That violates $\alpha \ge 0$"
    steps = [
        rf"With $m = {tex(m)}$ and $a = {tex(a)}$, the Lagrangian is $$J(u; \alpha) = \tfrac12 "
        rf"\lVert u - m\rVert^2 - \alpha\,(a^\top u - {factor(b)}).$$",
        r"Its gradient in $u$ is $u - m - \alpha a$, which is 0 at $u = m + \alpha a$. Substitute "
        rf"this, with $a^\top m = {a @ m}$ and $\lVert a\rVert^2 = {square}$: "
        rf"$$J_\text{{dual}}(\alpha) = {dual}.$$ At $\alpha = 1$ this gives the lower bound "
        f"${tex(bound)}$.",
        rf"The parabola has its maximum at $\alpha = {tex(peak)}$. {verdict}, so the best "
        rf"multiplier is $\alpha = {tex(alpha)}$, and $u = m + \alpha a = {tex(u)}$.",
        f"Check: this $u$ is feasible, and its objective ${tex(value)}$ equals the dual value.",
    ]
    mistakes = [
        Mistake(
            {"bound": -violation - square / 2},
            "The constraint has the wrong sign in your Lagrangian.",
        ),
        Mistake(
            {"bound": violation - square},
            "After you substitute u, the objective contributes a term too.",
        ),
        Mistake(
            {"bound": square / 2}, "That is the objective alone, without the multiplier's term."
        ),
        Mistake(
            {"alpha": lambda yours: yours[0] < 0}, "An inequality's multiplier is never negative."
        ),
        Mistake(
            {"u": m + peak * a},
            "The constraint need not hold with equality. Test whether the unconstrained "
            "minimum is feasible.",
        ),
        Mistake({"u": m}, "That is the minimum without the constraint, and it is not feasible."),
        Mistake({"u": m - alpha * a}, "Check the sign where you set the gradient to 0."),
    ]
    return Variant(
        answer={"bound": bound, "alpha": alpha, "u": u, "value": value},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=4,
    name="dual_by_hand",
    title="The dual of a problem with one constraint",
    parts=(
        Part("bound", r"the value of the dual function at $\alpha = 1$"),
        Part("alpha", "the best multiplier"),
        Part("u", "the solution of the problem", 2),
        Part("value", "the minimum of the objective"),
    ),
    draw=draw,
    state=state,
)
