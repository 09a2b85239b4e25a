"""The pencil problem for lesson 1."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import nonzero, whole
from .._plane import with_line
from .._types import Array, Given
from .._typeset import examples, factor, table, tex


def draw(rng: Random) -> Given | None:
    theta = np.array(rng.choice([(3, 4), (4, 3)])) * nonzero(rng, 2, 1)
    theta0, X, y = rng.randint(-9, 9), [whole(rng, 2, 3) for _ in range(3)], nonzero(rng, 3, 1)
    scores = X @ theta + theta0
    if len(set(scores) - {0}) < 3 or scores[0] % 5 or abs(sum(y)) == 3 or not theta0:
        return None
    if sum(y * scores < 0) > 1:
        return None
    return {"theta": theta, "theta0": theta0, "X": X, "y": y}


def state(theta: Array, theta0: int, X: Array, y: Array) -> str:
    return (
        rf"A linear classifier has $\theta = {tex(theta)}$ and $\theta_0 = {theta0}$. "
        f"Find its margins on these examples.\n\n{examples(X, y)}"
    )


def solve(theta: Array, theta0: int, X: Array, y: Array) -> Variant:
    scores, length = X @ theta + theta0, float(np.linalg.norm(theta))
    functional, step = y * scores, scores[0] / length**2
    nearest = X[0] - step * theta
    rows = {"f(x_t)": scores, "y_t f(x_t)": functional, r"\gamma_t": functional / length}
    steps = [
        rf"The functional margin is the label times the score $f(x) = \theta^\top x + \theta_0$. "
        rf"Divide it by $\lVert\theta\rVert = {tex(length)}$ for the geometric margin $\gamma_t$. "
        f"A negative margin means a wrong prediction.\n\n{table(rows)}",
        r"The shortest way to the boundary is parallel to $\theta$, so the nearest point is"
        rf"$$x_1 - \frac{{f(x_1)}}{{\lVert\theta\rVert^2}}\,\theta = {tex(X[0])} - "
        rf"{factor(step)} \cdot {tex(theta)} = {tex(nearest)}.$$",
    ]
    mistakes = [
        Mistake({"functional": scores}, "These are the scores. A margin also uses the label."),
        Mistake({"functional": abs(scores)}, "A misclassified example has a negative margin."),
        Mistake({"functional": y * (X @ theta) + theta0}, "The label multiplies the offset too."),
        Mistake({"geometric": scores / length}, "A margin also uses the label."),
        Mistake(
            {"geometric": abs(scores) / length}, "A misclassified example has a negative margin."
        ),
        Mistake({"geometric": functional / length**2}, "You divided by the squared length of θ."),
        Mistake({"nearest": X[0] + step * theta}, "You stepped away from the boundary."),
        Mistake(
            {"nearest": X[0] - step * length * theta}, "The direction θ does not have length 1."
        ),
    ]
    answer = {"functional": functional, "geometric": functional / length, "nearest": nearest}
    return Variant(answer=answer, steps=[*steps, with_line(X, y, theta, theta0)], mistakes=mistakes)


PROBLEM = Problem(
    solve,
    points=3,
    name="margins_by_hand",
    title="Margins and distances",
    parts=(
        Part("functional", "the functional margin of each example", 3),
        Part("geometric", "the geometric margin of each example", 3),
        Part("nearest", "the point of the boundary that is nearest to $x_1$", 2),
    ),
    draw=draw,
    state=state,
    solvers=("functional_margins", "geometric_margins", "project_onto_boundary"),
)
