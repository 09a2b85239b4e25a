"""The pencil problem for lesson 10."""

from collections import Counter
from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._types import Array, Given
from .._typeset import table, tex


def _counts(s: str, t: str, stride: int = 1) -> tuple[list[str], Array, Array]:
    """The pairs of letters that occur, and how often each string holds them."""
    a, b = (Counter(w[i : i + 2] for i in range(0, len(w) - 1, stride)) for w in (s, t))
    pairs = sorted(a | b)
    return pairs, np.array([a[u] for u in pairs]), np.array([b[u] for u in pairs])


def draw(rng: Random) -> Given | None:
    s, t = ("".join(rng.choices("AACGT", k=rng.randint(5, 8))) for _ in range(2))
    _, a, b = _counts(s, t)
    return {"s": s, "t": t} if (a * b).max() > 1 and (a != b).any() else None


def state(s: str, t: str) -> str:
    return (
        "The spectrum kernel of length 2 has one feature for each pair of letters: how often that "
        f"pair occurs as a substring. Compare $s$ = `{s}` with $t$ = `{t}`."
    )


def solve(s: str, t: str) -> Variant:
    pairs, a, b = _counts(s, t)
    lengths = (a @ a) * (b @ b)
    normalised = a @ b / lengths**0.5
    steps = [
        "Slide a window of two letters along each string, one letter at a time, and count.\n\n"
        + table({r"\phi_u(s)": a, r"\phi_u(t)": b}, "u", pairs),
        f"Each kernel value is an inner product of rows: $K(s, t) = {a @ b}$, $K(s, s) = {a @ a}$ "
        f"and $K(t, t) = {b @ b}$.",
        rf"The normalised kernel is ${a @ b} / \sqrt{{{a @ a} \cdot {b @ b}}} = "
        rf"{tex(normalised)}$.",
    ]
    mistakes = [
        Mistake({"value": np.count_nonzero(a * b)}, "A pair counts as often as it occurs."),
        Mistake({"value": np.minimum(a, b).sum()}, "An inner product multiplies the two counts."),
        Mistake({"value": np.dot(*_counts(s, t, 2)[1:])}, "Substrings may overlap."),
        Mistake(
            {"own": [a.sum(), b.sum()]}, "These are the sums of the counts. Square each count."
        ),
        Mistake({"normalised": a @ b / lengths}, "Divide by the lengths, which are square roots."),
    ]
    return Variant(
        answer={"value": a @ b, "own": [a @ a, b @ b], "normalised": normalised},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="spectrum_by_hand",
    title="A kernel on strings",
    parts=(
        Part("value", "$K(s, t)$"),
        Part("own", "$K(s, s)$ and $K(t, t)$", 2),
        Part("normalised", "the normalised kernel of $s$ and $t$"),
    ),
    draw=draw,
    state=state,
    solvers=("spectrum_kernel",),
)
