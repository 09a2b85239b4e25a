"""Lesson 4: the offset, with and without free support vectors."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import soft_margin as soft
from ...steps.dual import gram_matrix, offset_median, support_vectors
from .._cases import around, labels, line_gram, other_tol, separable
from .._diagnoses import TOL_IGNORED
from .._types import Arguments, Array
from .shared import NOT_RELATIVE, in_small_units, rough_multipliers


def offset_interval(x_minus: Any, x_plus: Any, C: Any) -> tuple[Any, Any]:
    """The least and the greatest optimal θ₀ for two points on a line, both with α = C."""
    theta = C * (x_plus - x_minus)
    return -1 - theta * x_minus, 1 - theta * x_plus


OFFSET_INTERVAL = Exercise(
    offset_interval,
    points=2,
    symbolic=True,
    visible=[(-1, 1, 0.25), (1, 2, 0.5), (0, 3, 0.1)],
    hidden={
        "the positive example on the right": lambda rng: (*np.sort(rng.uniform(-3, -1, 2)), 0.3),
        "the positive example on the left": lambda rng: (*-np.sort(rng.uniform(1, 4, 2)), 0.2),
        "both examples far to the right": lambda rng: (
            rng.uniform(5, 6),
            rng.uniform(7, 7.5),
            0.25,
        ),
    },
    mistakes=[
        Mistake(
            lambda *case: offset_interval(*case)[::-1],
            "The ends are swapped. A multiplier at C means a margin of at most 1, and multiplying "
            "by the label −1 reverses an inequality.",
        ),
        Mistake(
            lambda a, b, C: (-1 - C * (b + a) * a, 1 - C * (b + a) * b),
            "Your θ adds the two examples. In θ each is multiplied by its label.",
        ),
        Mistake(
            lambda a, b, C: (-1 + C * (b - a) * a, 1 + C * (b - a) * b),
            "θx has the wrong sign. Check which example is subtracted in θ, and what happens to θx "
            "when it moves to the other side of the inequality.",
        ),
        Mistake(
            lambda a, b, C: (1 - C * (b - a) * a, 1 - C * (b - a) * b),
            "The label of the negative example is missing. It is the margin that is at most 1, not "
            "the score.",
        ),
        Mistake(
            lambda a, b, C: (-1 + C * (b - a) * a, 1 - C * (b - a) * b),
            "In the lower end, θx has the wrong sign. The label −1 multiplies the whole score, θx "
            "as well as θ₀.",
        ),
    ],
)


def _none_free(rng: Generator) -> Arguments:
    """An optimum with every α at a bound, where an example with α = 0 narrows θ₀'s interval."""
    while True:
        X, y = separable(rng, 8, 2)
        K, C = gram_matrix(X), rng.uniform(0.03, 0.2)
        alpha = soft.solve_soft_dual(K, y, C)
        if np.isin(alpha, [0, C]).all():
            case = alpha, K, y, C
            if abs(soft.soft_offset_median(*case) - _support_only(*case)) > 1e-3:
                return case


def _free(alpha: Array, C: float) -> Array:
    return np.logical_and(*soft._off_the_bounds(alpha, C, 1e-6))


def _only_the_first_free(rng: Generator) -> Arguments:
    """The index 0 counts as false, so `any` of the free indices misses this example."""
    alpha, K, y, C = rough_multipliers(rng, 1)
    order = np.argsort(~_free(alpha, C), kind="stable")
    return alpha[order], K[np.ix_(order, order)], y[order], C


def _at_the_thresholds(rng: Generator, *given: float) -> list[Arguments]:
    """For each threshold, multipliers on either side of it. A `given` tol is also met exactly.

    K is diagonal. The implied offsets rise towards the bound, so each example moves the median.
    """
    (tol,) = given or (1e-6,)
    near, cases = np.sort([*around(tol), *given])[::-1], []
    for shares in ([0.5, 0.25, *near / 2], [0.5, 0.25, *(1 - near)]):
        C, y = 2.0 ** rng.choice([-3, -2, 2, 3]), np.append(-1, labels(rng, len(shares) - 1))
        alpha, implied = C * np.array(shares), np.sort(rng.uniform(-0.9, 0.9, len(y)))
        cases.append((alpha, np.diag((1 - y * implied) / alpha), y, C, *given))
    return cases


def _only_bounds(rng: Generator) -> list[Arguments]:
    """An optimum, and then rough multipliers with one example of each class at each bound."""
    cases = [_none_free(rng)]
    for C, sign in product((0.25, 0.5, 2.0, 4.0), (1, -1)):
        K, y = gram_matrix(rng.normal(size=(4, 3))), sign * np.array([1.0, -1, 1, -1])
        cases.append((np.array([0, 0, C, C]), K, y, C))
    return cases


def _offset(
    among: Callable[[Array, float], Array] = _free,
    pick: Callable[[Array], Any] = np.median,
    otherwise: Callable[..., Any] = soft.soft_offset_median,
) -> Callable[..., float]:
    def answer(alpha: Array, K: Array, y: Array, C: float) -> float:
        implied = (y - K @ (alpha * y))[among(alpha, C)]
        return pick(implied) if implied.size else otherwise(alpha, K, y, C)

    return answer


def _support_only(alpha: Array, K: Array, y: Array, C: float) -> float:
    kept = support_vectors(alpha)
    return soft.soft_offset_median(alpha[kept], K[np.ix_(kept, kept)], y[kept], C)


def _interval(
    pick: Callable[[Array, Array], Any] = lambda lower, upper: (lower.max() + upper.min()) / 2,
    is_lower_bound: Callable[[Array, Array], Array] = np.not_equal,
) -> Callable[..., float]:
    """`is_lower_bound` is told which examples are positive, and which are at C."""

    def answer(alpha: Array, K: Array, y: Array, C: float) -> float:
        implied, is_lower = y - K @ (alpha * y), is_lower_bound(y > 0, alpha > C / 2)
        return pick(implied[is_lower], implied[~is_lower])

    return answer


SIX = line_gram(0, 1, 2, 3, 5, 6), [-1, -1, 1, -1, 1, 1]
NEAR_BOUNDS = [1e-10, 0.5, 1 - 1e-10, 1, 0.5, 0]


def _narrowed_intervals(rng: Generator) -> list[Arguments]:
    """Optima on a line with θ = 1, where both examples with α = 0 narrow θ₀'s interval."""
    cases: list[Arguments] = []
    for start in (-5, -1, 5):
        x = start + np.array([rng.uniform(1.6, 1.9), -rng.uniform(1.1, 1.4), 0.5, 0])
        cases.append(([0, 0, 2, 2], line_gram(*x), [1, -1, 1, -1], 2.0))
    return cases


SOFT_OFFSET_MEDIAN = Exercise(
    soft.soft_offset_median,
    points=3,
    visible=[
        ([0.25, 0.5, 1, 1, 0.75, 0], *SIX, 1.0),
        (NEAR_BOUNDS, *SIX, 1.0),
        ([0, 0.5, 0.5, 0], line_gram(-1, 1, 2, 6), [-1, -1, 1, 1], 0.5),
        ([0.01] * 4, line_gram(0, 1, 2, 6), [-1, -1, 1, 1], 0.01),
        ([2e-8, 1e-8, 1e-8], line_gram(1e4, 2e4, 3e4), [-1, 1, 1], 1.0),
        ([0.25, 2, 4, 3.75, 2, 0], *SIX, 4.0, 0.125),
    ],
    hidden={
        "rough multipliers, some exactly at C": lambda rng: rough_multipliers(rng, 3, gap=0),
        "multipliers a hair from 0 and from C": lambda rng: [
            rough_multipliers(rng, 4),
            _only_the_first_free(rng),
            *_at_the_thresholds(rng),
            *_at_the_thresholds(rng, other_tol(rng)),
        ],
        "no free support vector": _only_bounds,
        "tiny multipliers, all far below C": lambda rng: in_small_units(*rough_multipliers(rng, 2)),
        "an interval that lies far from 0, or has a bound at 0": _narrowed_intervals,
    },
    mistakes=[
        Mistake(
            lambda alpha, K, y, C, tol=None: soft.soft_offset_median(alpha, K, y, C), TOL_IGNORED
        ),
        Mistake(
            lambda alpha, K, y, C: offset_median(alpha, K, y),
            "You use every support vector, as in lesson 3. One whose multiplier has reached C need "
            "not lie on the margin, so use only the free ones.",
        ),
        Mistake(
            _offset(among=lambda alpha, C: (alpha > 0) & (alpha < C)),
            "You test 0 < α < C with no tolerance. A solver stops very near the bounds but not on "
            "them, so nearly every example counts as free.",
        ),
        Mistake(
            _offset(among=lambda alpha, C: (alpha > 1e-6 * alpha.max()) & (alpha < C)),
            "A multiplier very slightly below C counts as free. The upper bound needs a tolerance, "
            "just as the lower one does.",
        ),
        Mistake(
            _offset(pick=np.mean),
            "You take the mean of the free support vectors' offsets, which one outlier can change "
            "a lot.",
        ),
        Mistake(
            _offset(pick=lambda implied: implied[0]),
            "You use only one free support vector. With an inexact α they give different offsets, "
            "so use them all.",
        ),
        Mistake(
            lambda *case: -soft.soft_offset_median(*case),
            "The sign is reversed: the implied offset is the label minus θᵀxᵢ.",
        ),
        Mistake(
            _offset(otherwise=lambda *case: np.nan),
            "With no free support vector you take the median of an empty array. This case can "
            "occur, and then θ₀ is the midpoint of an interval.",
        ),
        Mistake(
            _offset(otherwise=lambda *case: 0.0),
            "With no free support vector you return 0, which need not lie in the interval of "
            "optimal offsets.",
        ),
        Mistake(
            _offset(otherwise=_support_only),
            "With no free support vector, you find the interval from the multipliers at C alone. "
            "Examples with α = 0 limit it too: they must stay outside the margin.",
        ),
        Mistake(
            _offset(otherwise=_interval(is_lower_bound=lambda positive, at_C: positive)),
            "You use only the label to decide whether a bound is a lower or an upper one. It also "
            "depends on the multiplier: α = C reverses the inequality.",
        ),
        Mistake(
            _offset(otherwise=_interval(is_lower_bound=lambda positive, at_C: ~positive)),
            "You treat every example as if it were at C. At α = 0 the inequality points the other "
            "way, so lower bounds and upper bounds swap.",
        ),
        Mistake(
            _offset(otherwise=_interval(lambda lower, upper: (lower.min() + upper.max()) / 2)),
            "You take the weakest bounds, or have lower bounds and upper bounds swapped. θ₀ must "
            "be above every lower bound and below every upper bound.",
        ),
        Mistake(
            _offset(otherwise=_interval(lambda lower, upper: (upper.min() - lower.max()) / 2)),
            "That is half the interval's width. The task asks for its midpoint.",
        ),
        Mistake(
            _offset(otherwise=_interval(lambda lower, upper: lower.max() + upper.min() / 2)),
            "Your midpoint halves only one end of the interval. Are brackets missing?",
        ),
        Mistake(
            lambda alpha, K, y, C: (_offset() if alpha.max() > 1e-6 else _interval())(
                alpha, K, y, C
            ),
            NOT_RELATIVE,
        ),
    ],
)
