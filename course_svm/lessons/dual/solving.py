"""Lesson 3: the dual objective and its maximum."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import dual
from .._cases import as_a_student_solves, optimal_dual, separable
from .._types import Arguments
from .shared import MULTIPLIERS, PLAIN_K, PLANE, feasible_multipliers, gram_and_labels, norm2

DUAL_OBJECTIVE = Exercise(
    dual.dual_objective,
    points=1,
    visible=MULTIPLIERS,
    hidden={
        "feasible multipliers": feasible_multipliers,
        "multipliers that break the equality constraint": lambda rng: (
            rng.uniform(-2, 1, 7),
            *gram_and_labels(rng, positives=2),
        ),
    },
    mistakes=[
        Mistake(
            lambda alpha, K, y: alpha.sum() - norm2(alpha, K, y),
            "The quadratic term is twice as large as it should be. It comes from ‖θ‖²/2, and keeps "
            "that ½.",
        ),
        Mistake(
            lambda alpha, K, y: -dual.dual_objective(alpha, K, y),
            "That is the negative, which a solver minimises. The dual objective is what we "
            "maximise.",
        ),
        Mistake(lambda alpha, K, y: alpha.sum() - alpha @ K @ alpha / 2, PLAIN_K),
        Mistake(
            lambda alpha, K, y: alpha @ y - norm2(alpha, K, y) / 2,
            "The linear term is wrong. It is the plain sum of the multipliers: with labels in it, "
            "it would be the constraint, which is 0.",
        ),
        Mistake(
            lambda alpha, K, y: alpha.sum() + norm2(alpha, K, y) / 2,
            "The quadratic term is added. It must be subtracted, or there is no maximum.",
        ),
        Mistake(
            lambda alpha, K, y: alpha.sum() - np.sum(alpha**2 * dual.signed_gram(K, y)) / 2,
            "Each entry of Q is multiplied twice by its column's multiplier, and never by its "
            "row's. `*` with a flat array always runs along the rows.",
        ),
    ],
)


def two_point_alpha(K11: Any, K12: Any, K22: Any) -> Any:
    """The multiplier that two examples of opposite labels share at the optimum."""
    return 2 / (K11 - 2 * K12 + K22)


def _pair(rng: Generator, spread: float) -> Arguments:
    K = dual.gram_matrix(rng.normal(size=(2, 3)) * spread + 1)
    return K[0, 0], K[0, 1], K[1, 1]


TWO_POINT_ALPHA = Exercise(
    two_point_alpha,
    points=2,
    symbolic=True,
    visible=[(1, 2, 4), (5, 2, 4), (2, -1, 5)],
    hidden={
        "near points": lambda rng: _pair(rng, 0.3),
        "distant points": lambda rng: _pair(rng, 3),
    },
    mistakes=[
        Mistake(
            lambda K11, K12, K22: 2 / (K11 + 2 * K12 + K22),
            "The cross terms have the wrong sign. What is y₁y₂ for opposite labels?",
        ),
        Mistake(
            lambda K11, K12, K22: 2 / (K11 - K12 + K22),
            "The double sum has four terms: the pair (1, 2) appears again as (2, 1).",
        ),
        Mistake(
            lambda K11, K12, K22: two_point_alpha(K11, K12, K22) / 2,
            "Your result is half the right value. Both multipliers count in Σα, and the ½ before "
            "the double sum cancels when you differentiate a².",
        ),
        Mistake(
            lambda K11, K12, K22: 2 / K11 - 2 * K12 + K22,
            "You divide by the first term only. The whole denominator needs brackets.",
        ),
    ],
)


def _integer_labels(rng: Generator) -> Arguments:
    K, y = gram_and_labels(rng, 10, 4, positives=2)
    return K, y.astype(int)


def _repeated(rng: Generator) -> Arguments:
    X, y = separable(rng, 6, 2)
    X -= X[0]  # An example at the origin has a row of zeros in K.
    return dual.gram_matrix(np.vstack([X, X])), np.tile(y, 2)


SOLVE_DUAL = Exercise(
    dual.solve_dual,
    points=3,
    visible=[
        (dual.gram_matrix(np.array([[1, 0], [2, 2]])), [-1, 1]),
        (PLANE, np.array([-1, 1, 1])),
    ],
    hidden={
        "more examples than features": lambda rng: gram_and_labels(rng, 14, 2),
        "unequal classes, with integer labels": _integer_labels,
        "repeated examples, so that α is not unique": _repeated,
    },
    compare=optimal_dual,
    mistakes=[
        Mistake(
            lambda K, y: as_a_student_solves(optimal_dual(K, y), P=K),
            "The solver sees no labels in the quadratic term: it needs the signed matrix Q, not K.",
        ),
        Mistake(
            lambda K, y: as_a_student_solves(optimal_dual(K, y), A=None, b=None),
            "Your multipliers do not meet Σ αy = 0. The solver is not given this constraint, which "
            "comes from the offset.",
        ),
        Mistake(
            lambda K, y: as_a_student_solves(optimal_dual(K, y), G=None, h=None),
            "A multiplier is negative: nothing tells the solver that α ≥ 0.",
        ),
        Mistake(
            lambda K, y: as_a_student_solves(optimal_dual(K, y), q=np.ones(len(y))),
            "All your multipliers are 0, so raising them does not improve the solver's objective, "
            "or its constraints forbid that. cvxopt minimises, and all its inequalities are ≤.",
        ),
        Mistake(
            lambda K, y: as_a_student_solves(optimal_dual(K / 2, y)),
            "Your multipliers are twice as large as they should be. cvxopt puts the ½ before the "
            "quadratic term itself.",
        ),
        Mistake(
            lambda K, y: as_a_student_solves(optimal_dual(K, y), A=y[None]),
            "cvxopt refuses your equality constraint. It must hold floats, and here the labels "
            "are integers.",
        ),
    ],
)
