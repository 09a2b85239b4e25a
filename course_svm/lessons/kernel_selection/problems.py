"""The pencil problem for lesson 12."""

from random import Random

import numpy as np

from ...checking.values import Array
from ...tasks.page import Page
from ...tasks.problem.form import Part
from ...tasks.problem.variant import Given, Key, Problem, Slip
from .._drawing import whole
from .._typeset import tex


def draw(rng: Random) -> Given | None:
    features, y = np.array([whole(rng, 2, 2) for _ in range(4)]), rng.sample([1, 1, -1, -1], 4)
    K = features @ features.T + rng.randint(0, 2) * np.eye(4, dtype=int)
    if np.sqrt((K**2).sum()) % 1 or not K.diagonal().all() or not y @ K @ y:
        return None
    return {"K": K, "y": y, "scale": rng.randint(2, 10) ** 2}


def state(K: Array, y: Array, scale: int) -> Page:
    return Page(
        f"Four examples have the labels $y = {tex(y)}$ and the Gram matrix $$K = {tex(K)}.$$ The "
        f"kernel is then multiplied by $c = {scale}$."
    )


def solve(K: Array, y: Array, scale: int) -> Key:
    agreement, length, radius = y @ K @ y, np.sqrt((K**2).sum()), np.sqrt(K.diagonal().max())
    alignment, root = agreement / (4 * length), scale**0.5
    steps = [
        rf"$y^\top K y = {agreement}$ adds the entries of pairs with equal labels, and subtracts "
        rf"the others. The root of the sum of all squared entries is $\lVert K\rVert = "
        rf"{tex(length)}$. So $$A = \frac{{y^\top K y}}{{n\,\lVert K\rVert}} = {tex(alignment)}.$$",
        rf"The longest feature vector has the length $R = "
        rf"\sqrt{{\max_t K_{{tt}}}} = {tex(radius)}$.",
        f"Multiplying the kernel by {scale} multiplies every feature by ${tex(root)}$, and so "
        "every distance too. The margin and $R$ grow by that factor, and their ratio stays the "
        "same. In $A$ the factor cancels.",
    ]
    slips = [
        Slip("alignment", 4 * alignment, "Divide by the length of the target matrix yyᵀ too."),
        Slip("alignment", alignment / 4, "The length of the target matrix yyᵀ is n, not n²."),
        Slip("alignment", alignment / length, "The length of K is the root of its summed squares."),
        Slip("radius", radius**2, "A diagonal entry of K is a squared length."),
        Slip(
            "factors", lambda v: v[0] != 1, "Both yᵀKy and the length of K grow by the same factor."
        ),
        Slip("factors", lambda v: v[1] == scale, "The kernel is a product of two feature vectors."),
        Slip("factors", lambda v: v[2] != 1, "The margin and the radius are both lengths."),
    ]
    return Key({"alignment": alignment, "radius": radius, "factors": [1, root, 1]}, steps, slips)


PROBLEM = Problem(
    "alignment_by_hand",
    "Judging a kernel without training",
    "12_kernel_selection",
    3,
    (
        Part("alignment", "the alignment of $K$ with the labels, without centring"),
        Part("radius", "the length $R$ of the longest feature vector, for $K$ as given"),
        Part(
            "factors",
            "the factors by which $cK$ in place of $K$ changes the alignment, the hard margin "
            "(assume that there is one) and the normalised margin",
            3,
        ),
    ),
    draw,
    state,
    solve,
    solvers=("kernel_alignment",),
)
