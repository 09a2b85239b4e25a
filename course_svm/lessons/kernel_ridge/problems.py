"""The pencil problem for lesson 11."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import neat, nonzero
from .._types import Array, Given
from .._typeset import combination, factor, table, tex


def draw(rng: Random) -> Given | None:
    *x, new = rng.sample(range(-2, 4), 3)
    y, lam, degree = nonzero(rng, 2, 6), rng.randint(1, 4), rng.choice([1, 2])
    (a, b), (_, d) = ((1 + np.outer(x, x)) ** degree + lam * np.eye(2, dtype=int)).tolist()
    alpha = [(d * y[0] - b * y[1]) / (a * d - b * b), (a * y[1] - b * y[0]) / (a * d - b * b)]
    if not b or max(a, d) > 30 or not all(alpha) or not neat(*alpha, denominator=6):
        return None
    return {"x": x, "y": y, "lam": lam, "degree": degree, "new": new}


def state(x: Array, y: Array, lam: int, degree: int, new: int) -> str:
    kernel = "1 + xz" if degree == 1 else f"(1 + xz)^{degree}"
    return (
        r"Kernel ridge regression minimises $\tfrac12\lambda\lVert\theta\rVert^2 + \tfrac12\sum_t "
        r"(f(x_t) - y_t)^2$, and predicts $f(x) = \sum_t \alpha_t K(x_t, x)$. Fit it to these two "
        rf"examples, with $K(x, z) = {kernel}$ and $\lambda = {lam}$. The new input is $x = {new}$."
        "\n\n" + table({"x_t": x, "y_t": y})
    )


def solve(x: Array, y: Array, lam: int, degree: int, new: int) -> Variant:
    K, k = (1 + np.outer(x, x)) ** degree, (1 + x * new) ** degree
    system = K + lam * np.eye(2)
    alpha, alone = np.linalg.solve(system, y), y[1] / system[1, 1]
    left_out = y[0] - K[0, 1] * alone
    unknowns = [r"\alpha_1", r"\alpha_2"]
    equations = r", \qquad ".join(f"{combination(r, unknowns)} = {t}" for r, t in zip(system, y))
    steps = [
        rf"The Gram matrix is $K = {tex(K)}$.",
        rf"Training solves $(K + \lambda I)\,\alpha = y$: $${equations}.$$ So "
        rf"$\alpha = {tex(alpha)}$.",
        rf"The kernel values at the new input are ${tex(k)}$, so $f({new}) = "
        rf"{combination(k, unknowns)} = {tex(alpha @ k)}$.",
        rf"Trained on $x_2$ alone, $\alpha_2 = y_2 / (K_{{22}} + \lambda) = {tex(alone)}$. The "
        rf"residual at $x_1$ is ${y[0]} - {factor(K[0, 1])} \cdot {factor(alone)} "
        rf"= {tex(left_out)}$.",
    ]
    mistakes = [
        Mistake(
            {"alpha": np.linalg.solve(K, y)}, "That fits the targets exactly. It does not use λ."
        ),
        Mistake({"alpha": np.linalg.solve(K + lam, y)}, "λ is added to the diagonal only."),
        Mistake(
            {"alpha": y / system.diagonal()},
            "The equations are coupled: each contains both multipliers.",
        ),
        Mistake({"prediction": (alpha * y) @ k}, "Unlike the SVM's, this sum has no factor y."),
        Mistake({"left_out": lam * alpha[0]}, "That is the residual when both examples are used."),
        Mistake(
            {"left_out": K[0, 1] * alone}, "That is the prediction. Subtract it from the target."
        ),
    ]
    return Variant(
        answer={"alpha": alpha, "prediction": alpha @ k, "left_out": left_out},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="ridge_on_two_points",
    title="Kernel ridge regression on two examples",
    parts=(
        Part("alpha", "the two multipliers", 2),
        Part("prediction", "the prediction at the new input"),
        Part("left_out", "the residual $y_1 - f(x_1)$ when $f$ is trained on $x_2$ alone"),
    ),
    draw=draw,
    state=state,
    solvers=("solve_kernel_ridge", "ridge_loo_residuals"),
)
