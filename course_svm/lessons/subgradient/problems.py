"""Pencil problems for lesson 5."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import nonzero, whole
from .._types import Array, Given
from .._typeset import examples, tex


def _descent(theta: Array, X: Array, y: Array, keep: float, weight: float) -> list[Array]:
    """θ at the start and after each step: `keep` θ, plus `weight` y x if y θᵀx < 1."""
    path = [theta]
    for x, label in zip(X, y):
        path.append(keep * path[-1] + (weight * label * x if label * path[-1] @ x < 1 else 0))
    return path


def draw_subgradient(rng: Random) -> Given | None:
    theta, y = 2 * np.array(nonzero(rng, 2, 2)), np.array(nonzero(rng, 2, 1))
    X, eta = np.array([nonzero(rng, 2, 3), whole(rng, 2, 3)]), rng.choice([0.5, 0.25])
    n, C = rng.choice([(8, 0.5), (8, 0.25), (20, 0.1), (40, 0.1), (4, 0.5), (10, 0.2)])
    margins = y * np.sum(X * _descent(theta, X, y, 1 - eta, eta * n * C)[:2], axis=1)
    if margins.min() > 1 or 1 in margins or not X[1].any():
        return None
    return {"theta": theta, "X": X, "y": y, "eta": eta, "C": C, "n": n}


def state_subgradient(theta: Array, X: Array, y: Array, eta: float, C: float, n: int) -> str:
    return (
        r"Stochastic subgradient descent minimises $\tfrac12\lVert\theta\rVert^2 + C\sum_i "
        rf"\max(0,\, 1 - y_i\,\theta^\top x_i)$ over $n = {n}$ examples, with $C = {tex(C)}$. In a "
        rf"step, one example represents all $n$. Start at $\theta = {tex(theta)}$. Take a step "
        rf"on $x_1$, then one on $x_2$, each of size $\eta = {tex(eta)}$."
        f"\n\n{examples(X, y)}"
    )


def solve_subgradient(theta: Array, X: Array, y: Array, eta: float, C: float, n: int) -> Variant:
    keep, weight = 1 - eta, eta * n * C
    path = _descent(theta, X, y, keep, weight)
    steps = [
        r"A step is $\theta \leftarrow \theta - \eta\,(\theta + nC\,g)$, where $g = -y\,x$ if "
        rf"$y\,\theta^\top x < 1$, and $g = 0$ otherwise. Here $1 - \eta = {tex(keep)}$ and "
        rf"$\eta\,nC = {tex(weight)}$."
    ]
    for t, (before, x, label, after) in enumerate(zip(path, X, y, path[1:]), start=1):
        margin = label * before @ x
        term = rf" + {tex(weight)} \cdot {tex(label * x)}" if margin < 1 else ""
        effect = r"below 1, so $g = -y\,x$" if margin < 1 else r"above 1, so $\theta$ only shrinks"
        steps.append(
            rf"$y_{t}\,\theta^\top x_{t} = {tex(margin)}$ is {effect}: "
            rf"$$\theta \leftarrow {tex(keep)} \cdot {tex(before)}{term} = {tex(after)}.$$"
        )
    mistakes = [
        Mistake({part: value}, diagnosis)
        for wrong, diagnosis in [
            ((1, weight), "Every step also shrinks θ, whatever the margin is."),
            ((keep, eta * C), "One example represents all n, so its loss counts n times."),
            ((keep, -weight), "A margin below 1 adds a multiple of y x to θ. You subtracted it."),
            ((1 + eta, -weight), "You stepped along the subgradient. Descent steps against it."),
        ]
        for part, value in zip(("first", "second"), _descent(theta, X, y, *wrong)[1:])
    ]
    for other in (keep * path[1], keep * path[1] + weight * y[1] * X[1]):
        mistakes.append(Mistake({"second": other}, "Test the second margin again, with the new θ."))
    return Variant(answer={"first": path[1], "second": path[2]}, steps=steps, mistakes=mistakes)


def draw_adagrad(rng: Random) -> Given | None:
    sides = rng.sample([(3, 4), (4, 3), (6, 8), (8, 6), (30, 40), (40, 30), (2, 0), (5, 12)], 2)
    gradients = np.transpose(sides) * [nonzero(rng, 2, 1), nonzero(rng, 2, 1)]
    return {"theta": whole(rng, 2, 4), "gradients": gradients, "eta": rng.choice([0.5, 1, 2, 5])}


def state_adagrad(theta: Array, gradients: Array, eta: float) -> str:
    return (
        rf"Adagrad, with a diagonal $G$, starts at $\theta = {tex(theta)}$ and $G = 0$. It uses "
        rf"$\eta = {tex(eta)}$ and $\varepsilon = 0$. The first gradient is $g_1 = "
        rf"{tex(gradients[0])}$, and the second is $g_2 = {tex(gradients[1])}$. Take both steps."
    )


def solve_adagrad(theta: Array, gradients: Array, eta: float) -> Variant:
    G = np.cumsum(gradients**2, axis=0)

    def path(directions: Array) -> Array:
        return theta - eta * np.cumsum(directions, axis=0)

    directions = gradients / np.sqrt(G)
    first, second = path(directions)
    steps = [
        r"Each step first adds $g^2$ to $G$, and then moves each entry by $-\eta\, g/\sqrt{G}$."
    ]
    for t, (before, after) in enumerate([(theta, first), (first, second)]):
        steps.append(
            rf"After $g_{t + 1}$, $G = {tex(G[t])}$ and $\sqrt G = {tex(np.sqrt(G[t]))}$: $$\theta "
            rf"\leftarrow {tex(before)} - {tex(eta)} \cdot {tex(directions[t])} = {tex(after)}.$$"
        )
    mistakes = [
        Mistake({part: value}, diagnosis)
        for wrong, diagnosis in [
            (gradients / G, "The step divides by the square root of G."),
            (-directions, "You stepped along the gradient. Descent steps against it."),
            (np.sign(gradients), "G keeps the squares of all the gradients so far."),
            (gradients / np.sqrt(G.sum(axis=1))[:, None], "Each weight has its own entry of G."),
            (gradients / np.sqrt(G[0]), "The new gradient is added to G before the step."),
        ]
        for part, value in zip(("first", "second"), path(wrong))
    ]
    mistakes += [
        Mistake({"G": gradients[1] ** 2}, "G keeps the squares of all the gradients so far."),
        Mistake({"G": np.sqrt(G[1])}, "That is the square root of G."),
        Mistake({"G": gradients.sum(axis=0) ** 2}, "Square each gradient before you add."),
    ]
    return Variant(
        answer={"first": first, "second": second, "G": G[1]}, steps=steps, mistakes=mistakes
    )


TWO_STEPS = (
    Part("first", r"$\theta$ after the first step", 2),
    Part("second", r"$\theta$ after the second step", 2),
)
PROBLEMS = (
    Problem(
        solve_subgradient,
        points=2,
        name="two_subgradient_steps",
        title="Two subgradient steps",
        parts=TWO_STEPS,
        draw=draw_subgradient,
        state=state_subgradient,
        solvers=("hinge_subgradient_step",),
    ),
    Problem(
        solve_adagrad,
        points=3,
        name="two_adagrad_steps",
        title="Two Adagrad steps",
        parts=(*TWO_STEPS, Part("G", "the diagonal of $G$ after the second step", 2)),
        draw=draw_adagrad,
        state=state_adagrad,
        solvers=("adagrad_update",),
    ),
)
