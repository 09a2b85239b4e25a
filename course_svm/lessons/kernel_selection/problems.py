"""The pencil problem for lesson 12."""

from random import Random

import numpy as np

from course_svm import Mistake, Part, Problem, Variant

from .._drawing import whole
from .._types import Array, Given
from .._typeset import tex


def draw(rng: Random) -> Given | None:
    features, y = np.array([whole(rng, 2, 2) for _ in range(4)]), rng.sample([1, 1, -1, -1], 4)
    K = features @ features.T + rng.randint(0, 2) * np.eye(4, dtype=int)
    if np.sqrt((K**2).sum()) % 1 or not K.diagonal().all() or not y @ K @ y:
        return None
    return {"K": K, "y": y, "scale": rng.randint(2, 10) ** 2}


def state(K: Array, y: Array, scale: int) -> str:
    return (
        f"Four examples have the labels $y = {tex(y)}$ and the Gram matrix $$K = {tex(K)}.$$ The "
        f"kernel is then multiplied by $c = {scale}$."
    )


def solve(K: Array, y: Array, scale: int) -> Variant:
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
    mistakes = [
        Mistake({"alignment": 4 * alignment}, "Divide by the length of the target matrix yyᵀ too."),
        Mistake({"alignment": alignment / 4}, "The length of the target matrix yyᵀ is n, not n²."),
        Mistake(
            {"alignment": alignment / length}, "The length of K is the root of its summed squares."
        ),
        Mistake({"radius": radius**2}, "A diagonal entry of K is a squared length."),
        Mistake(
            {"factors": lambda v: v[0] != 1},
            "Both yᵀKy and the length of K grow by the same factor.",
        ),
        Mistake(
            {"factors": lambda v: v[1] == scale}, "The kernel is a product of two feature vectors."
        ),
        Mistake({"factors": lambda v: v[2] != 1}, "The margin and the radius are both lengths."),
    ]
    return Variant(
        answer={"alignment": alignment, "radius": radius, "factors": [1, root, 1]},
        steps=steps,
        mistakes=mistakes,
    )


PROBLEM = Problem(
    solve,
    points=3,
    name="alignment_by_hand",
    title="Judging a kernel without training",
    parts=(
        Part("alignment", "the alignment of $K$ with the labels, without centring"),
        Part("radius", "the length $R$ of the longest feature vector, for $K$ as given"),
        Part(
            "factors",
            "the factors by which $cK$ in place of $K$ changes the alignment, the hard margin "
            "(assume that there is one) and the normalised margin",
            3,
        ),
    ),
    draw=draw,
    state=state,
    solvers=("kernel_alignment",),
)
