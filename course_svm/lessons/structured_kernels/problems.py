"""The pencil problem for lesson 10."""

from collections import Counter
from random import Random

import numpy as np

from ...checking.values import Array
from ...tasks.page import Page
from ...tasks.problem.form import Part
from ...tasks.problem.variant import Given, Key, Problem, Slip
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


def state(s: str, t: str) -> Page:
    return Page(
        "The spectrum kernel of length 2 has one feature for each pair of letters: how often that "
        f"pair occurs as a substring. Compare $s$ = `{s}` with $t$ = `{t}`."
    )


def solve(s: str, t: str) -> Key:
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
    slips = [
        Slip("value", np.count_nonzero(a * b), "A pair counts as often as it occurs."),
        Slip("value", np.minimum(a, b).sum(), "An inner product multiplies the two counts."),
        Slip("value", np.dot(*_counts(s, t, 2)[1:]), "Substrings may overlap."),
        Slip("own", [a.sum(), b.sum()], "These are the sums of the counts. Square each count."),
        Slip("normalised", a @ b / lengths, "Divide by the lengths, which are square roots."),
    ]
    return Key({"value": a @ b, "own": [a @ a, b @ b], "normalised": normalised}, steps, slips)


PROBLEM = Problem(
    "spectrum_by_hand",
    "A kernel on strings",
    "10_structured_kernels",
    3,
    (
        Part("value", "$K(s, t)$"),
        Part("own", "$K(s, s)$ and $K(t, t)$", 2),
        Part("normalised", "the normalised kernel of $s$ and $t$"),
    ),
    draw,
    state,
    solve,
    solvers=("spectrum_kernel",),
)
