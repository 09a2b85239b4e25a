"""Lesson 3: from the multipliers to a classifier."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import AsSet, Exercise, Mistake

from ...steps import dual
from .._cases import around, labels, line_gram, other_tol
from .._diagnoses import COLUMNS_OF_K_NEW, OFFSET_SUBTRACTED, TOL_IGNORED
from .._types import Arguments, Array
from .shared import LINE, PLANE, gram_and_labels, optimal_multipliers


def _with_near_zeros(rng: Generator, scale: float) -> Arguments:
    large = rng.permutation(12) < rng.integers(2, 6)
    exponents = np.where(large, rng.uniform(-1, 0, 12), rng.uniform(-11, -9, 12))
    return (scale * 10**exponents,)


def _at_the_threshold(rng: Generator, scale: float) -> list[Arguments]:
    """Multipliers below, at and above the threshold: with the default `tol`, and with another."""

    def alpha(tol: float) -> Array:
        return scale * rng.permutation([1, *rng.uniform(0.5, 1, 2), 0, tol, *around(tol)])

    tol = other_tol(rng)
    return [_with_near_zeros(rng, scale), (alpha(1e-6),), (alpha(tol), tol)]


SUPPORT_VECTORS = Exercise(
    dual.support_vectors,
    points=1,
    visible=[
        ([2, 1e-9, 0.5],),
        ([0, 3e-8, 1e-16, 1e-8],),
        ([0.001, 4e6, 3e3, 2e6, 0],),
        ([4, 0.5, 2], 0.25),
    ],
    hidden={
        "a solver's near-zeros": lambda rng: _with_near_zeros(rng, 1),
        "tiny multipliers": lambda rng: _at_the_threshold(rng, 2.0**-30),
        "huge multipliers": lambda rng: _with_near_zeros(rng, 1e9),
    },
    compare=AsSet(),
    mistakes=[
        Mistake(
            lambda alpha: np.flatnonzero(alpha > 0),
            "You count every positive multiplier, but a solver leaves tiny values such as 1e-9 "
            "where the true value is 0.",
        ),
        Mistake(
            lambda alpha: np.flatnonzero(alpha > 1e-6),
            "Your threshold is fixed, but the multipliers' size depends on the data's units. "
            "Compare each with the largest multiplier.",
        ),
        Mistake(
            lambda alpha: alpha > 1e-6 * alpha.max(),
            "You return True or False for every example. The task asks for the positions of the "
            "True ones.",
        ),
        Mistake(
            lambda alpha: alpha[dual.support_vectors(alpha)],
            "Those are the support vectors' multipliers. The task asks for their positions.",
        ),
        Mistake(lambda alpha, tol=None: dual.support_vectors(alpha), TOL_IGNORED),
    ],
)


def _rough(rng: Generator, support: int, positives: int | None = None) -> Arguments:
    """Multipliers so rough that the support vectors disagree about the offset."""
    K, y = gram_and_labels(rng, 14, 3, positives)
    near_zeros = np.where(np.arange(14) % 3, 1e-11, 0)
    return np.where(rng.permutation(14) < support, rng.uniform(0.2, 1.5, 14), near_zeros), K, y


def _in_two_units(rng: Generator) -> list[Arguments]:
    alpha, K, y = _rough(rng, 4)
    alpha[np.argsort(alpha)[:2]] = around(1e-6 * alpha.max())
    rough, gram, labels = _rough(rng, 5)
    mixed = (rough, gram, rng.permutation(labels))  # The scores are not in the order of the labels.
    return [(rough, gram, labels), (alpha * 1e-8, K * 1e8, y), mixed]


def _offset(
    pick: Callable[[Array], Any] = np.median,
    among: Callable[[Array], Any] = dual.support_vectors,
    each: Callable[[Array, Array, Array], Array] = lambda alpha, K, y: y - K @ (alpha * y),
) -> Callable[[Array, Array, Array], float]:
    return lambda alpha, K, y: pick(each(alpha, K, y)[among(alpha)])


OFFSET_MEDIAN = Exercise(
    dual.offset_median,
    points=3,
    visible=[
        ([2, 2, 0], LINE, [-1, 1, 1]),
        ([1, 0.75, 0.25], PLANE, [-1, 1, 1]),
        ([0.25, 1, 1e-10, 1, 0.25, 0], line_gram(0, 1, 6, 3, 5, 8), [-1, -1, 1, 1, 1, 1]),
        ([2e-8, 2e-8, 0], LINE * 1e8, [-1, 1, 1]),
    ],
    hidden={
        # The first kind also comes with other labels, which an optimum would not survive.
        "rough multipliers, large or tiny, an odd number of support vectors": _in_two_units,
        "rough multipliers, an even number, unequal classes": lambda rng: _rough(rng, 6, 3),
        "an exact optimum": optimal_multipliers,
    },
    mistakes=[
        Mistake(
            _offset(pick=np.mean),
            "You average the support vectors' offsets. When α is inexact, one outlier can change "
            "the mean a lot, but not the median.",
        ),
        *(
            Mistake(
                _offset(pick=lambda offsets, i=i: offsets[i]),  # type: ignore[misc]
                f"You use only the {which} support vector. That works for an exact α. With an "
                "inexact α they give different offsets, so use them all.",
            )
            for i, which in [(0, "first"), (-1, "last")]
        ),
        Mistake(
            _offset(pick=lambda offsets: np.sort(offsets)[len(offsets) // 2]),
            "With an even number of values, the median lies halfway between the middle two.",
        ),
        Mistake(
            _offset(among=lambda alpha: slice(None)),
            "You use every example, but only support vectors lie on the margin. For the others the "
            "equation that you solve for θ₀ does not hold.",
        ),
        Mistake(
            _offset(among=lambda alpha: alpha > 0),
            "You use an example whose multiplier is only a tiny value left by the solver. It is "
            "not a support vector, so it does not lie on the margin.",
        ),
        Mistake(
            _offset(each=lambda alpha, K, y: y - K @ alpha),
            "The labels yₜ are missing inside the sum. In θ, each example is multiplied by its "
            "label.",
        ),
        Mistake(
            _offset(each=lambda alpha, K, y: K @ (alpha * y) - y),
            "The sign is reversed. The offset is what must be added to θᵀxᵢ to reach the label.",
        ),
        Mistake(
            _offset(each=lambda alpha, K, y: y - np.sign(K @ (alpha * y))),
            "You subtract the predicted label. The offset needs the score θᵀxᵢ itself, before "
            "any sign is taken.",
        ),
        Mistake(
            _offset(each=lambda alpha, K, y: 1 - y * (K @ (alpha * y))),
            "That is yᵢθ₀, not θ₀. Multiply both sides of the margin equation by yᵢ first.",
        ),
        Mistake(
            _offset(among=lambda alpha: alpha > 1e-6),
            "Your threshold for support vectors is fixed, so in other units you find none. Compare "
            "each multiplier with the largest.",
        ),
        Mistake(
            _offset(each=lambda alpha, K, y: 1 - K @ (alpha * y)),
            "You set the score of every support vector to +1. A negative support vector's margin "
            "is 1, but its score is −1.",
        ),
        Mistake(
            _offset(each=lambda alpha, K, y: y - K @ alpha * y),
            "The label inside the sum is yₜ, but you apply yᵢ after summing. `@` and `*` are "
            "evaluated from left to right.",
        ),
    ],
)


def _new_points(rng: Generator, m: int) -> Arguments:
    y = labels(rng, 6)
    return rng.uniform(0, 2, 6), rng.uniform(1, 3), rng.normal(size=(m, 6)), y


DISCRIMINANT = Exercise(
    dual.discriminant,
    points=2,
    visible=[
        ([2, 2], -3.0, [[0, 0], [4, 8]], [-1, 1]),
        ([1, 0.5, 0.5], 0.5, [[1, 2, 0], [3, -1, 2]], [-1, 1, 1]),
    ],
    hidden={
        "one new example": lambda rng: _new_points(rng, 1),
        "as many new examples as training ones": lambda rng: _new_points(rng, 6),
        "more new examples than training ones": lambda rng: _new_points(rng, 9),
    },
    mistakes=[
        Mistake(
            lambda alpha, theta0, K_new, y: K_new @ alpha + theta0,
            "The training labels are missing, so every example counts as positive.",
        ),
        Mistake(
            lambda alpha, theta0, K_new, y: K_new @ (alpha * y),
            "The offset θ₀ is missing, so your boundary passes through the origin.",
        ),
        Mistake(lambda alpha, theta0, K_new, y: K_new @ (alpha * y) - theta0, OFFSET_SUBTRACTED),
        Mistake(
            lambda *case: np.sign(dual.discriminant(*case)),
            "You return the predicted labels. The task asks for the scores, whose size matters.",
        ),
        Mistake(lambda alpha, theta0, K_new, y: (alpha * y) @ K_new + theta0, COLUMNS_OF_K_NEW),
        Mistake(
            lambda alpha, theta0, K_new, y: K_new @ alpha * y + theta0,
            "The labels are applied after the sum, since `@` and `*` are evaluated from left to "
            "right. They belong to the training examples, inside it.",
        ),
        Mistake(
            lambda alpha, theta0, K_new, y: K_new @ (alpha * y) + len(y) * theta0,
            "The offset is added once for every training example. It belongs outside the sum.",
        ),
    ],
)
