"""Lesson 4: slacks, the objective and the Lagrangian."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import soft_margin as soft
from ...steps.lagrangian import lagrangian
from ...steps.margins import functional_margins, geometric_margins
from .._cases import overlapping, with_margins
from .._diagnoses import OBJECTIVE_IN_SUM
from .._types import Arguments, Array
from .shared import NEGATIVE_SLACK, NO_LABELS, random_cost


def _classifier(rng: Generator, n: int, d: int) -> Arguments:
    """θ, θ₀, X and y, with points beyond the margin, inside it and on the wrong side."""
    theta, theta0 = rng.uniform(1.2, 2, d) * rng.choice([-1, 1], d), rng.uniform(0.5, 2)
    X, y = overlapping(rng, n, d)
    margins = rng.permutation(np.resize([-1.5, 0.5, 2], n)) + rng.uniform(-0.4, 0.4, n)
    return theta, theta0, with_margins(X, y, theta, theta0, margins), y


ON_A_LINE = ([1], 0.0, [[2], [0.5], [-1]], [1, 1, 1])
IN_THE_PLANE = ([1, -1], 0.5, [[2, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1])


def _without_offset(rng: Generator) -> Arguments:
    theta, _, X, y = _classifier(rng, 6, 2)
    return theta, 0.0, X, y


SLACKS = Exercise(
    soft.slacks,
    points=1,
    visible=[ON_A_LINE, IN_THE_PLANE],
    hidden={
        "points beyond, inside and across the margin": lambda rng: _classifier(rng, 9, 2),
        "more features than examples": lambda rng: _classifier(rng, 4, 6),
        "no offset": _without_offset,
    },
    mistakes=[
        Mistake(lambda *case: 1 - functional_margins(*case), NEGATIVE_SLACK),
        Mistake(
            lambda *case: abs(1 - functional_margins(*case)),
            "Points beyond the margin get a positive slack. Only a margin below 1 needs slack.",
        ),
        Mistake(
            lambda *case: np.maximum(0, -functional_margins(*case)),
            "You measure from the boundary. A point that is classified correctly still needs slack "
            "if its margin is below 1.",
        ),
        Mistake(
            lambda *case: np.maximum(0, 1 - geometric_margins(*case)),
            "You divide by ‖θ‖. The constraint, and so its slack, is about the functional margin.",
        ),
        Mistake(
            lambda theta, theta0, X, y: np.maximum(0, 1 - y * (X @ theta) - theta0),
            "The label must multiply the whole score, the offset included.",
        ),
        Mistake(lambda theta, theta0, X, y: np.maximum(0, 1 - X @ theta - theta0), NO_LABELS),
        Mistake(
            lambda *case: soft.slacks(*case).sum(),
            "That is the total. The task asks for each example's own slack.",
        ),
        Mistake(
            lambda *case: soft.slacks(*case).max(),
            "That is the largest slack. You need a maximum that compares each entry with 0 and "
            "keeps them all.",
        ),
    ],
)


def _objective(total: Callable[[float, Array, float], float]) -> Callable[..., float]:
    """An objective made from ‖θ‖², the unclipped shortfalls 1 − yf, and C."""
    return lambda theta, theta0, X, y, C: total(
        theta @ theta, 1 - functional_margins(theta, theta0, X, y), C
    )


SOFT_PRIMAL_OBJECTIVE = Exercise(
    soft.soft_primal_objective,
    points=1,
    visible=[(*ON_A_LINE, 2.0), (*IN_THE_PLANE, 10.0)],
    hidden={
        "a small C": lambda rng: (*_classifier(rng, 9, 2), rng.uniform(0.01, 0.5)),
        "a large C": lambda rng: (*_classifier(rng, 5, 4), rng.uniform(5, 100)),
    },
    mistakes=[
        Mistake(
            _objective(lambda norm2, short, C: norm2 + C * short.clip(0).sum()),
            "The factor ½ is missing from the first term.",
        ),
        Mistake(
            _objective(lambda norm2, short, C: norm2**0.5 / 2 + C * short.clip(0).sum()),
            "The first term uses the length of θ. It should use the squared length.",
        ),
        Mistake(
            _objective(lambda norm2, short, C: norm2 / 2 + C * short.clip(0).mean()),
            "You average the slacks. The objective has their sum.",
        ),
        Mistake(
            _objective(lambda norm2, short, C: C * norm2 / 2 + short.clip(0).sum()),
            "C multiplies the wrong term. It is the cost of slack, so a large C allows less slack.",
        ),
        Mistake(
            _objective(lambda norm2, short, C: norm2 / 2 + C * (short.clip(0) ** 2).sum()),
            "You square the slacks. That is another kind of SVM: here each unit of slack costs the "
            "same.",
        ),
        Mistake(_objective(lambda norm2, short, C: norm2 / 2 + C * short.sum()), NEGATIVE_SLACK),
        Mistake(
            _objective(lambda norm2, short, C: norm2 / 2 + short.clip(0).sum()),
            "C is not used: in your objective every unit of slack costs 1.",
        ),
        Mistake(
            _objective(lambda norm2, short, C: np.sum(norm2 / 2 + C * short.clip(0))),
            OBJECTIVE_IN_SUM,
        ),
    ],
)


def _variables(rng: Generator, n: int, d: int, stationary: bool) -> Arguments:
    theta, theta0, X, y = _classifier(rng, n, d)
    C, (xi, share, beta) = random_cost(rng), rng.uniform(0.1, 0.9, (3, n))
    return theta, theta0, xi, C * share, C * (1 - share) if stationary else beta, X, y, C


def _coefficient(of_xi: Callable[[Array, Array, float], Array]) -> Callable[..., float]:
    """A Lagrangian in which each slack is multiplied by `of_xi(alpha, beta, C)`."""
    return lambda theta, theta0, xi, alpha, beta, X, y, C: (
        lagrangian(theta, theta0, alpha, X, y) + of_xi(alpha, beta, C) @ xi
    )


def _negative_slacks(rng: Generator) -> Arguments:
    """The slacks break their constraint, and make the objective and the Lagrangian negative."""
    theta, theta0, xi, alpha, beta, X, y, C = _variables(rng, 4, 3, False)
    return theta, theta0, -100 * xi, alpha / 4, C * beta / 4, X, y, C


SOFT_LAGRANGIAN = Exercise(
    soft.soft_lagrangian,
    points=1,
    visible=[
        ([2], 0.0, [1, 0], [1, 3], [2, 1], [[-1], [1]], [-1, 1], 5.0),
        ([1, -1], 0.5, [1, 2], [1, 0.5], [1, 3], [[2, 0], [1, 1]], [1, -1], 2.0),
    ],
    hidden={
        "any multipliers": lambda rng: [_variables(rng, 7, 3, False), _negative_slacks(rng)],
        "multipliers that add up to C": lambda rng: _variables(rng, 4, 5, True),
    },
    mistakes=[
        Mistake(
            _coefficient(lambda alpha, beta, C: C - alpha),
            "β is not used. ξ ≥ 0 is a constraint too, and needs its own term.",
        ),
        Mistake(
            _coefficient(lambda alpha, beta, C: C - alpha + beta),
            "The β term has the wrong sign. A negative slack violates its constraint, so it must "
            "raise J.",
        ),
        Mistake(
            _coefficient(lambda alpha, beta, C: C - beta),
            "The slack is missing from the margin constraint, so it does not relax that "
            "constraint.",
        ),
        Mistake(
            _coefficient(lambda alpha, beta, C: C + alpha - beta),
            "In the margin constraint your slack has the wrong sign: it makes the constraint "
            "harder to meet. Move everything in y f ≥ 1 − ξ to the left.",
        ),
        Mistake(
            lambda theta, theta0, xi, alpha, beta, X, y, C: soft.soft_lagrangian(
                theta, theta0, soft.slacks(theta, theta0, X, y), alpha, beta, X, y, C
            ),
            "You compute the slacks from θ. In the Lagrangian they are variables of their own: use "
            "the `xi` that you are given.",
        ),
        Mistake(
            lambda theta, theta0, xi, alpha, beta, X, y, C: soft.soft_lagrangian(
                theta, theta0, xi, alpha, beta, X, y**2, C
            ),
            NO_LABELS,
        ),
    ],
)
