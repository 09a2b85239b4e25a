"""Lesson 4: how far a solution is from the optimum."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import soft_margin as soft
from ...steps.dual import dual_objective, gram_matrix, signed_gram
from .._cases import around, balanced, labels, line_gram, other_tol, separable
from .._diagnoses import TOL_IGNORED
from .._types import Arguments, Array
from .shared import (
    NEGATIVE_SLACK,
    NO_LABELS,
    NOT_RELATIVE,
    in_small_units,
    random_problem,
    rough_multipliers,
)


def _optimum(rng: Generator, n: int = 10, d: int = 2) -> Arguments:
    """An exact α with its K, y and C, in which no free multiplier is near a bound."""
    while True:
        K, y, C = random_problem(rng, n, d)
        alpha = soft.solve_soft_dual(K, y, C)
        if np.all((alpha == 0) | (alpha == C) | (abs(alpha / C - 0.5) < 0.499)):
            return alpha, K, y, C


def _with_offset(case: Arguments, error: float = 0) -> Arguments:
    return case[0], soft.soft_offset_median(*case) + error, *case[1:]


def _nearly_solved(rng: Generator) -> list[Arguments]:
    """An optimum just short of both bounds: as it is, and with its offset moved each way."""
    alpha, K, y, C = _optimum(rng)
    case = alpha.clip(1e-11 * C, (1 - 1e-11) * C), K, y, C
    return [_with_offset(case, sign * rng.uniform(0.05, 0.2)) for sign in (0, 1, -1)]


def _one_wrong_kind(rng: Generator) -> list[Arguments]:
    """Every α at 0; at a large C and at a small one; then free, too small and too large."""
    X, y = separable(rng, 8, 2, positives=4)
    K, theta0 = gram_matrix(X - X.mean(axis=0)), rng.uniform(0.1, 0.3)
    levels = [(0, 1), (2, 2), (0.001, 0.001), (0.001, 1), (2, 5)]
    cases = [(np.full(8, float(a)), K, y, float(C)) for a, C in levels]
    shifted = [(alpha, theta0, *rest) for alpha, *rest in [*cases, in_small_units(*cases[-1])]]
    # The first margin is far below 0, which a multiplier at C allows.
    return [*shifted, ([0.5, 0], rng.uniform(3, 5), np.eye(2), [-1, 1], 0.5)]


def _at_the_thresholds(rng: Generator, *given: float) -> list[Arguments]:
    """For each bound, a case whose violation shows where its threshold lies.

    K is diagonal, which sets each margin alone. A `given` tol is also met exactly.
    """
    (tol,) = given or (1e-6,)
    C, theta0 = 2.0 ** rng.choice([-3, -2, 2, 3]), rng.uniform(0.05, 0.1)
    shares = np.sort([*around(tol), *given])[::-1]
    misses = np.sort(rng.uniform(0.1, 0.9, len(shares)))
    cases = []
    for alpha, margins in [(shares / 2, 1 + misses), (1 - shares, 1 - misses)]:
        alpha, y = C * np.append(alpha, 0.5), np.append(labels(rng, len(alpha)), -1)
        K = np.diag((np.append(margins, 0.95) - y * theta0) / alpha)
        cases.append((alpha, theta0, K, y, C, *given))
    return cases


def _nearly_solved_or_at_the_thresholds(rng: Generator) -> list[Arguments]:
    return _nearly_solved(rng) + _at_the_thresholds(rng) + _at_the_thresholds(rng, other_tol(rng))


def _violation(
    pick: Callable[[Array, Array], Any] = lambda over, under: max([0, *over, *under]),
    kinds: Callable[[Array, float], Any] = lambda alpha, C: soft._off_the_bounds(alpha, C, 1e-6),
) -> Callable[..., float]:
    """`kinds` gives the masks of examples that need a margin of at most 1, and of at least 1."""

    def answer(alpha: Array, theta0: float, K: Array, y: Array, C: float) -> float:
        excess = y * (K @ (alpha * y) + theta0) - 1
        at_most, at_least = (np.broadcast_to(mask, len(y)) for mask in kinds(alpha, C))
        return pick(excess[at_most], -excess[at_least])

    return answer


PAIR = line_gram(-1, 1), [-1, 1]


def _one_violation(rng: Generator) -> list[Arguments]:
    """One free example of either class has too large a margin."""
    K = np.diag([rng.uniform(3, 4), 2, 0.5])
    return [([0.5, 0.5, 1], 0.0, K, [label, -label, label], 1.0) for label in (1, -1)]


KKT_VIOLATION = Exercise(
    soft.kkt_violation,
    points=2,
    visible=[
        ([0.25, 0.25], 0.25, *PAIR, 1.0),
        ([1, 1], 0.5, *PAIR, 1.0),
        ([0.25, 0.25 - 1e-12, 1e-12], 0.0, line_gram(-1, 1, 4), [-1, 1, 1], 0.25),
        ([0.5, 0.5, 0], 0.0, line_gram(-1, 1, 0.5), [-1, 1, 1], 1.0),
        ([1e-8, 1e-8], 0.0, line_gram(-1e4, 1e4), [-1, 1], 1.0),
        ([0.25, 0.25], 0.0, *PAIR, 0.3125, 0.25),
    ],
    hidden={
        "all multipliers of one kind": _one_wrong_kind,
        "an optimum with a solver's rounding, and offsets slightly wrong": (
            _nearly_solved_or_at_the_thresholds
        ),
        "rough multipliers of all three kinds": lambda rng: _with_offset(
            rough_multipliers(rng, 3, gap=0)
        ),
        "no offset, and a single violation": _one_violation,
    },
    mistakes=[
        Mistake(lambda *case, tol=None: soft.kkt_violation(*case), TOL_IGNORED),
        Mistake(
            _violation(lambda over, under: np.r_[over, under].clip(0).sum()),
            "You add the violations up. The task asks for the largest.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: (False, True)),
            "That is the largest slack. An example at C may be inside the margin, but must not be "
            "beyond it.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: (False, alpha < C * (1 - 1e-6))),
            "You look only for margins that are too small. A support vector whose margin is above "
            "1 is a violation too.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: (alpha > 1e-6 * alpha.max(), False)),
            "You look only for margins that are too large. An example inside the margin whose "
            "multiplier is below C is a violation too.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: (alpha > 1e-6 * alpha.max(),) * 2),
            "You require margin 1 for every support vector and test no other example, as if there "
            "were two kinds of point. There are three, each with its condition.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: (alpha > 0, alpha < C)),
            "A multiplier very near 0 or C is treated as free, so you require margin 1 for it. Use "
            "the tolerances.",
        ),
        Mistake(
            lambda alpha, theta0, K, y, C: soft.kkt_violation(alpha, 0, K, y, C),
            "Your margins leave out the offset.",
        ),
        Mistake(
            lambda alpha, theta0, K, y, C: _violation()(alpha, theta0, K * y, y**2, C), NO_LABELS
        ),
        Mistake(
            _violation(lambda over, under: max([*over, *under])),
            "Your result can be negative. An example that meets its condition has a violation of "
            "0.",
        ),
        Mistake(
            _violation(lambda over, under: max(0, over.max(), under.max())),
            "You take the largest of an empty group. There may be no example of some kind, and "
            "then it adds no violation.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: soft._off_the_bounds(alpha, C, 1e-6)[::-1]),
            "The conditions are swapped. An example at α = 0 may be beyond the margin, and one at "
            "C may be inside it.",
        ),
        Mistake(
            _violation(
                kinds=lambda alpha, C: (alpha >= C * (1 - 1e-6), alpha <= 1e-6 * alpha.max())
            ),
            "The free support vectors are not tested. Their margin must be exactly 1, so a larger "
            "or a smaller one is a violation.",
        ),
        Mistake(
            _violation(
                kinds=lambda alpha, C: (alpha > 1e-6 * alpha.max(), alpha <= 1e-6 * alpha.max())
            ),
            "You accept a free support vector with a margin below 1. Only an example at C may be "
            "inside the margin.",
        ),
        Mistake(
            _violation(kinds=lambda alpha, C: (alpha > 1e-6, alpha < C * (1 - 1e-6))), NOT_RELATIVE
        ),
    ],
)


def _feasible(rng: Generator, offset: bool) -> Arguments:
    """Feasible multipliers, large enough for some margins to exceed 1."""
    K, y, C = random_problem(rng, 9, 3, positives=3)
    alpha = C * rng.uniform(0.1, 1, 9)
    return (balanced(alpha, y), rng.uniform(-3, -1), K, y, C) if offset else (alpha, 0.0, K, y, C)


def _gap(primal: Callable[[float, Array, float], float]) -> Callable[..., float]:
    """A gap whose primal is made from ‖θ‖², the unclipped shortfalls 1 − yf, and C."""

    def answer(alpha: Array, theta0: float, K: Array, y: Array, C: float) -> float:
        scores = K @ (alpha * y)
        value = primal((alpha * y) @ scores, 1 - y * (scores + theta0), C)
        return value - dual_objective(alpha, K, y)

    return answer


def _one_class(rng: Generator) -> list[Arguments]:
    alpha, theta0, K, y, C = _feasible(rng, offset=False)
    small = alpha / (alpha @ np.abs(K)).max()  # Then every example has some slack.
    y = -np.abs(y)
    return [(np.minimum(small, C), theta0, K, y, C), (0 * alpha, rng.uniform(1, 2), K, y, C)]


DUALITY_GAP = Exercise(
    soft.duality_gap,
    points=2,
    visible=[
        ([0.25, 0.25], 0.0, *PAIR, 2.0),
        ([0.5, 0.5], 0.0, *PAIR, 2.0),
        ([1, 1, 0], -1.5, line_gram(1, 2, 5), [-1, 1, 1], 3.0),
    ],
    hidden={
        "feasible multipliers": lambda rng: _feasible(rng, True),
        "no offset, so that the classes need not balance": lambda rng: _feasible(rng, False),
        "an optimum, and offsets slightly wrong": _nearly_solved,
        "one class only, without an offset or with all multipliers at 0": _one_class,
    },
    mistakes=[
        Mistake(
            lambda *case: -soft.duality_gap(*case),
            "You subtract the primal from the dual. The primal is the upper bound, so a gap is "
            "never negative.",
        ),
        Mistake(
            _gap(lambda norm2, short, C: norm2 / 2),
            "Your primal value is the hard margin's: the cost of the slacks is missing.",
        ),
        Mistake(
            _gap(lambda norm2, short, C: norm2 / 2 + short.clip(0).sum()),
            "The slacks are in your primal value, but not their cost C.",
        ),
        Mistake(
            _gap(lambda norm2, short, C: C * short.clip(0).sum()),
            "Half of ‖θ‖² is missing. It appears in both objectives with opposite signs, so in "
            "the difference the two halves add up.",
        ),
        Mistake(_gap(lambda norm2, short, C: norm2 / 2 + C * short.sum()), NEGATIVE_SLACK),
        Mistake(
            lambda alpha, theta0, K, y, C: soft.duality_gap(alpha, 0, K, y, C),
            "Your slacks leave out the offset. The dual has no θ₀, but the primal has.",
        ),
        Mistake(
            _gap(lambda norm2, short, C: norm2**2 / 2 + C * short.clip(0).sum()),
            "You square twice: αᵀQα is already ‖θ‖².",
        ),
        Mistake(
            _gap(lambda norm2, short, C: C * short.clip(0).sum() - norm2 / 2),
            "The halves of ‖θ‖² cancel, but they should add up. Subtract the whole dual objective, "
            "including its negative term.",
        ),
        Mistake(
            lambda alpha, theta0, K, y, C: (
                soft.duality_gap(alpha, theta0, K, y, C)
                + (alpha @ K @ alpha - alpha @ signed_gram(K, y) @ alpha) / 2
            ),
            "The labels are missing from ‖θ‖² in your primal value: it needs Q, not K.",
        ),
        Mistake(
            lambda alpha, theta0, K, y, C: (
                alpha @ signed_gram(K, y) @ alpha
                - alpha.sum()
                + C * np.maximum(0, 1 - K @ (alpha * y) - theta0).sum()
            ),
            NO_LABELS,
        ),
    ],
)
