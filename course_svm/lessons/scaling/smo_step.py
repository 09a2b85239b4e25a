"""Lesson 13: SMO's step on a pair, and its gain."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import scaling
from ...steps.dual import gram_matrix
from .._cases import labels
from .._diagnoses import DENOMINATOR
from .._types import Arguments, Array
from .pair_selection import room

CROSS_TERM = (
    "The curvature is a squared distance, and multiplying out a square gives two cross terms."
)


def smo_gain(r_i: Any, r_j: Any, K_ii: Any, K_jj: Any, K_ij: Any) -> Any:
    """How far the dual rises in a step that the box does not cut short."""
    return (r_i - r_j) ** 2 / (2 * (K_ii + K_jj - 2 * K_ij))


def _two_points(rng: Generator, spread: float) -> Arguments:
    K = gram_matrix(1 + spread * rng.normal(size=(2, 3)))
    return rng.uniform(0.5, 2), rng.uniform(-2, 0), K[0, 0], K[1, 1], K[0, 1]


SMO_GAIN = Exercise(
    smo_gain,
    points=2,
    symbolic=True,
    visible=[(2, -1, 1, 4, 2), (1, -3, 5, 2, 1)],
    hidden={
        "near points": lambda rng: _two_points(rng, 0.3),
        "distant points": lambda rng: _two_points(rng, 3),
    },
    mistakes=[
        Mistake(
            lambda *case: 2 * smo_gain(*case),
            "That is the linear term alone. The quadratic term cancels part of it.",
        ),
        Mistake(
            lambda r_i, r_j, *K: 2 * smo_gain(r_i, r_j, *K) / (r_i - r_j),
            "That is the step δ. The task asks how much the objective rises when you take it.",
        ),
        Mistake(
            lambda *case: 3 * smo_gain(*case),
            "The quadratic term is added. The parabola opens downward, so it is subtracted.",
        ),
        Mistake(
            lambda r_i, r_j, K_ii, K_jj, K_ij: (r_i - r_j) ** 2 / 2 * (K_ii + K_jj - 2 * K_ij),
            DENOMINATOR,
        ),
        Mistake(
            lambda r_i, r_j, K_ii, K_jj, K_ij: smo_gain(r_i, r_j, K_ii, K_jj, K_ij / 2), CROSS_TERM
        ),
        Mistake(
            lambda r_i, r_j, K_ii, K_jj, K_ij: smo_gain(r_i, r_j, K_ii, K_jj, -K_ij),
            "Your curvature is the squared length of the sum of the two feature vectors. θ moves "
            "along their difference.",
        ),
    ],
)


def _step_case(rng: Generator, tight: tuple[int, ...] = (), equal: bool = False) -> list[Arguments]:
    """A case for each pair of labels. `tight` says which of i (0) and j (1) are near a bound.

    One case has multipliers in the millions, and a tiny kernel.
    """
    cases = []
    units, levels = rng.permutation([1, 1, 1, 2.0**24]), rng.permutation([-9, -1, 0, 9])
    for k, pair_labels in enumerate([(1, 1), (1, -1), (-1, 1), (-1, -1)]):
        X, y = rng.integers(-2, 3, (6, 3)), labels(rng, 6)
        pair = i, j = rng.permutation(6)[:2] if k > 1 else np.roll([0, rng.integers(1, 6)], k)
        X[i] = rng.integers(1, 3, 3)
        X[j], y[pair] = X[i] - (0 if equal else rng.integers(1, 5, 3)), pair_labels
        alpha, r = rng.uniform(1, 2, 6), levels[k] + rng.normal(size=6)
        r[i] = r[j] + rng.uniform(1.5, 2.5)
        for side in (0, 1):
            gap, grows = rng.uniform(0.01, 0.03), y[pair[side]] == (1, -1)[side]
            if side in tight:
                alpha[pair[side]] = 3 - gap if grows else gap
            elif k == 1:  # As at the start, both multipliers rise from 0.
                alpha[pair[side]] = 0
        K = gram_matrix(X) / units[k]
        cases.append((alpha * units[k], y - r, i, j, K[i], K[j], y, 3.0 * units[k]))
    return cases


def _step(
    *,
    curvature: Callable[[float, float, float], float] = lambda ii, jj, ij: ii + jj - 2 * ij,
    flat: float = np.inf,
    rooms: Callable[[Array, Array, float], Any] = room,
    signs: Callable[[float, float], tuple[float, float]] = lambda y_i, y_j: (y_i, -y_j),
    rows: Callable[[float, float], tuple[float, float]] = lambda y_i, y_j: (1, -1),
) -> Callable[..., tuple[Array, Array]]:
    """One step of SMO. The defaults are right, and each keyword makes one slip."""

    def step(
        alpha: Array, scores: Array, i: int, j: int, K_i: Array, K_j: Array, y: Array, C: float
    ) -> tuple[Array, Array]:
        r, kappa = y - scores, curvature(K_i[i], K_j[j], K_i[j])
        rise, fall = rooms(alpha, y, C)
        delta = min((r[i] - r[j]) / kappa if kappa > 0 else flat, rise[i], fall[j])
        alpha = alpha.copy()
        alpha[[i, j]] += delta * np.array(signs(y[i], y[j]))
        return alpha, scores + delta * np.dot(rows(y[i], y[j]), [K_i, K_j])

    return step


_free_step = _step(
    curvature=lambda ii, jj, ij: max(ii + jj - 2 * ij, 1e-12),
    rooms=lambda alpha, y, C: np.full((2, len(y)), np.inf),
)


def _special_pairs(rng: Generator) -> list[Arguments]:
    """Each pair of labels, with a step that nothing, i or j cuts short. Last comes the start.

    All other labels are negative. Few binary digits are used, so a tiny curvature is not rounded.
    """
    cases, C = [], 8.0
    nearly_equal, at_the_origin = (0, 2, [1, 3, 1 + 2.0**-11]), (2, 0, [0.0, 3.0, 1.0])
    for (i, j, x), y_i, y_j, tight in product(
        (nearly_equal, at_the_origin), (1, -1), (1, -1), (None, 0, 1)
    ):
        K, y, alpha, r = np.outer(x, x), -np.ones(3), np.ones(3), np.full(3, 9.0)
        rise, fall = (1.5 if side == tight else 6.5 for side in (0, 1))
        y[[i, j]] = y_i, y_j
        alpha[[i, j]] = C - rise if y_i > 0 else rise, fall if y_j > 0 else C - fall
        r[i] += rng.integers(128, 256) / 64 * (x[i] - x[j]) ** 2
        cases.append((alpha, y - r, i, j, K[i], K[j], y, C))
    K = np.diag(rng.uniform(1, 2, 2))
    return [*cases, (np.zeros(2), np.zeros(2), 0, 1, K[0], K[1], np.array([1.0, -1.0]), C)]


SMO_STEP = Exercise(
    scaling.smo_step,
    points=3,
    visible=[
        ([0, 0], [0, 0], 0, 1, [1, -1], [-1, 1], [1, -1], 10.0),
        ([0, 0], [0, 0], 0, 1, [3, 0], [0, 1], [1, -1], 10.0),
        ([0.75, 0.25, 0.5], [-2.5, -1.25, 0], 1, 2, [2, 1, 0], [0, 0, 0], [-1, 1, 1], 1.0),
        ([0.25, 0.5, 0.75], [-1, 0, 1], 0, 1, [1, 0, -1], [0, 0, 0], [-1, -1, 1], 1.0),
        ([1.5, 1.5], [-0.375, 0.375], 1, 0, [0, 0.25], [0.25, 0], [-1, 1], 2.0),
        ([0.5, 0.5], [0, 0], 0, 1, [1, 1], [1, 1], [1, -1], 2.0),
    ],
    hidden={
        "a step that stays inside the box": _step_case,
        "a step that the box cuts short": lambda rng: [
            case for tight in [(0,), (1,), (0, 1)] for case in _step_case(rng, tight)
        ],
        "two examples at the same place": lambda rng: _step_case(rng, equal=True),
        "nearly equal examples, an example at the origin, and the start": _special_pairs,
    },
    mistakes=[
        Mistake(
            _free_step,
            "Your step goes to the top of the parabola even if a multiplier then leaves [0, C].",
        ),
        Mistake(
            lambda *case: (_free_step(*case)[0].clip(0, case[-1]), _free_step(*case)[1]),
            "You clip the multipliers after the step, so they can move by different amounts and "
            "the scores no longer fit them. Shorten δ itself, before using it.",
        ),
        Mistake(
            _step(signs=lambda y_i, y_j: (1, -1)),
            "You move α where αy should move. For a negative label, α goes the other way.",
        ),
        Mistake(
            _step(rows=lambda y_i, y_j: (0, 0)),
            "The multipliers are right, but the scores are the old ones.",
        ),
        Mistake(
            _step(rows=lambda y_i, y_j: (-1, 1)),
            "The scores move the wrong way. Point i gains weight in θ and point j loses it.",
        ),
        Mistake(
            _step(flat=0),
            "Without curvature you do not move. But J then rises along a straight line, until a "
            "multiplier reaches a bound.",
        ),
        Mistake(_step(curvature=lambda ii, jj, ij: ii + jj - ij), CROSS_TERM),
        Mistake(
            _step(curvature=lambda ii, jj, ij: 2 - 2 * ij),
            "You take the diagonal of K to be 1. That holds for the Gaussian kernel, but not for "
            "all.",
        ),
        Mistake(
            _step(rooms=lambda alpha, y, C: (C - alpha, alpha)),
            "You limit the step as if both examples were positive. For a negative label, the room "
            "to rise and the room to fall are swapped.",
        ),
        Mistake(
            _step(rooms=lambda *state: [room(*state)[0]] * 2),
            "You limit the step by how far j can rise. Its αy falls, toward the other bound.",
        ),
        Mistake(
            _step(signs=lambda y_i, y_j: (y_i, y_j)),
            "Both products αy rise, which breaks Σαy = 0. That of j must fall.",
        ),
        Mistake(
            _step(rows=lambda y_i, y_j: (y_i, -y_j)),
            "The labels enter your scores a second time. δ is already the change in αy.",
        ),
        Mistake(
            lambda *case: (scaling.smo_step(*case)[0], _free_step(*case)[1]),
            "The multipliers stop at the bound, but the scores take the full step. Use the "
            "shortened δ for both.",
        ),
        Mistake(
            lambda *case: scaling.smo_step(*case)[0],
            "That is the new α alone. Return the new scores with it.",
        ),
    ],
)
