"""Lesson 4: solving the dual."""

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import soft_margin as soft
from ...steps.dual import gram_matrix
from .._cases import as_a_student_solves, line_gram, optimal_dual, separable
from .._types import Arguments, Array
from .shared import random_problem


def _binding_C(rng: Generator) -> Arguments:
    """Separable classes with integer labels, and a C below the hard margin's largest α."""
    X, y = separable(rng, 10, 3, positives=3)
    X -= X[0]  # An example at the origin has a row of zeros in K.
    return gram_matrix(X), y.astype(int), soft.solve_soft_dual(gram_matrix(X), y, np.inf).max() / 2


def _solve(K: Array, y: Array, C: float, offset: bool, **changes: Array | None) -> Array:
    return as_a_student_solves(optimal_dual(K, y, C, offset), **changes)


SOLVE_SOFT_DUAL = Exercise(
    soft.solve_soft_dual,
    points=3,
    visible=[
        (line_gram(1, 2), [-1, 1], 0.5),
        (line_gram(1, 2), [-1, 1], 2.0, False),
        (gram_matrix(np.array([[0, 0], [1, 0], [0, 2], [4, 4]])), np.array([-1, 1, 1, 1]), 1.0),
    ],
    hidden={
        "overlapping classes": random_problem,
        "a C that binds on separable, unequal classes, with integer labels": _binding_C,
        "no offset": lambda rng: (*random_problem(rng, positives=4), False),
    },
    compare=optimal_dual,
    mistakes=[
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, np.inf, offset),
            "A multiplier exceeds C: this is still the hard margin. The upper bounds need a second "
            "set of inequalities.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, np.inf, offset).clip(0, C),
            "You clip the hard margin's multipliers to C afterwards. When one is limited, the "
            "others must change too, so the solver has to know the bound.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(
                K, y, C, offset, G=np.eye(len(y)), h=np.full(len(y), C)
            ),
            "A multiplier is negative. The solver needs α ≥ 0 as well as the upper bound.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, C, offset, h=np.repeat([C, 0.0], len(y))),
            "All your multipliers are 0. Either the solver's constraints allow nothing else, or "
            "raising a multiplier does not lower its objective.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, C, True),
            "You require Σ αy = 0 even without an offset. That constraint comes from θ₀, so "
            "without θ₀ it does not apply.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, C, False),
            "With an offset, your multipliers do not meet Σ αy = 0: the solver is not given the "
            "equality constraint.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, C, offset, P=K),
            "The quadratic term has no labels in it. As in lesson 3, the solver needs Q, not K.",
        ),
        Mistake(
            lambda K, y, C, offset=True: _solve(K, y, C, offset, A=y[None] if offset else None),
            "cvxopt takes only floats, and the labels in your equality constraint are integers.",
        ),
    ],
)
