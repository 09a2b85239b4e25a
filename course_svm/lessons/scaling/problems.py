"""The pencil problem for lesson 13."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import neat, whole
from .._types import Array, Given
from .._typeset import table, tex
from ..soft_margin.problems import infeasible_multipliers


def _rooms(alpha: Array, y: Array, C: float) -> tuple[Array, Array]:
    """How far each αy can rise, and how far it can fall."""
    return np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)


def _pair(r: Array, up: Array, down: Array) -> tuple[int, int]:
    """The most violating pair."""
    return int(np.where(up > 0, r, -np.inf).argmax()), int(np.where(down > 0, r, np.inf).argmin())


def draw(rng: Random) -> Given | None:
    X, y = np.array([whole(rng, 2, 2) for _ in range(4)]), np.array(rng.sample([1, 1, -1, -1], 4))
    C, alpha = rng.choice([0.5, 1]), np.zeros(4)
    alpha[y > 0] = shares = [C * rng.choice([0, 0.5]), C * rng.choice([0.5, 1])]
    alpha[y < 0] = rng.sample(shares, 2)
    r = y - X @ X.T @ (alpha * y)
    i, j = _pair(r, *_rooms(alpha, y, C))
    if len(set(r)) < 4 or r[i] <= r[j] or len(set(map(tuple, X))) < 4 or abs(r).max() > 4:
        return None
    peak = (r[i] - r[j]) / ((X[i] - X[j]) ** 2).sum()
    return {"K": X @ X.T, "y": y, "C": C, "alpha": alpha} if neat(peak, denominator=10) else None


def state(K: Array, y: Array, C: float, alpha: Array) -> str:
    return (
        f"SMO is solving the soft-margin dual with $C = {tex(C)}$, $y = {tex(y)}$ and "
        rf"$$K = {tex(K)}.$$ It has reached $\alpha = {tex(alpha)}$. Take one step on the most "
        r"violating pair: $\alpha_i y_i$ rises by $\delta$, and $\alpha_j y_j$ falls by $\delta$. "
        "Examples are numbered from 1."
    )


def solve(K: Array, y: Array, C: float, alpha: Array) -> Variant:
    r, (up, down) = y - K @ (alpha * y), _rooms(alpha, y, C)
    i, j = _pair(r, up, down)
    curvature = K[i, i] + K[j, j] - 2 * K[i, j]
    peak, direction = (r[i] - r[j]) / curvature, np.eye(4)[i] - np.eye(4)[j]
    delta = min(peak, up[i], down[j])
    after = alpha + delta * y * direction
    rooms = {"r_t": r, r"\text{room to rise}": up, r"\text{room to fall}": down}
    steps = [
        r"Compute $r_t = y_t - \sum_s \alpha_s y_s K_{st}$, and how far each $\alpha_t y_t$ can "
        "move before $\\alpha_t$ leaves $[0, C]$.\n\n" + table(rooms),
        f"Of those that can rise, $i = {i + 1}$ has the largest $r$. Of those that can fall, "
        f"$j = {j + 1}$ has the smallest.",
        f"The curvature is $K_{{ii}} + K_{{jj}} - 2K_{{ij}} = {curvature}$, so the dual is highest "
        f"at $(r_i - r_j)/{curvature} = {tex(peak)}$. Both multipliers must stay in $[0, C]$, so "
        rf"$\delta = \min{tex([peak, up[i], down[j]])} = {tex(delta)}$.",
        rf"Add $y_i\delta$ to $\alpha_i$, and subtract $y_j\delta$ from $\alpha_j$: "
        rf"$\alpha = {tex(after)}$.",
    ]
    mistakes = [
        Mistake({"pair": [j + 1, i + 1]}, "The example whose αy rises comes first."),
        Mistake(
            {"pair": [r.argmax() + 1, r.argmin() + 1]},
            "One of these is at a bound, and cannot move in that direction.",
        ),
        Mistake({"pair": [i, j]}, "Number the examples from 1."),
        Mistake({"delta": peak}, "That step takes a multiplier out of [0, C]."),
        Mistake(
            {"delta": min(up[i], down[j])}, "The dual is highest before the step reaches the bound."
        ),
        *infeasible_multipliers(y, C),
    ]
    return Variant(
        answer={"pair": [i + 1, j + 1], "delta": delta, "alpha": after},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="one_smo_step",
    title="One step of SMO",
    parts=(
        Part("pair", "$i$ and $j$", 2),
        Part("delta", r"the step $\delta$"),
        Part("alpha", "the multipliers after the step", 4),
    ),
    draw=draw,
    state=state,
    solvers=("select_pair", "smo_step"),
)
