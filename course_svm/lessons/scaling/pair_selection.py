"""Lesson 13: SMO's choice of a pair."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import scaling
from .._cases import labels
from .._types import Arguments, Array


def _state(
    rng: Generator, bounded: bool = False, tied: bool = False, shift: float = 0
) -> Arguments:
    """With `bounded`, the points with the most extreme r cannot move that way."""
    y, C = labels(rng, 12), float(rng.integers(1, 4))
    r = shift + rng.permutation(np.arange(12) // 4 if tied else rng.normal(size=12))
    alpha = C * rng.uniform(0.1, 0.9, 12)
    if bounded:
        low, high = np.argsort(r)[:2], np.argsort(r)[-2:]
        y[low], y[high] = rng.permutation([1, -1]), rng.permutation([1, -1])
        alpha[low], alpha[high] = C * (y[low] < 0), C * (y[high] > 0)
    return alpha, y - r, y, C


def _winners_at_a_bound(rng: Generator) -> list[Arguments]:
    """Both winners can move only one way, or only by a hair. Last comes the state at the start."""
    cases = []
    for label, hair in product((1, -1), (False, True)):
        alpha, _, y, C = _state(rng)
        r = 100 * label + rng.normal(size=12) / 100
        i, j, space = r.argmax(), r.argmin(), 1e-9 if hair else C
        y[[i, j]] = label
        alpha[[i, j]] = (C - space, space)[::label]
        cases.append((alpha, y - r, y, C))
    return [*cases, (np.zeros(12), np.zeros(12), labels(rng, 12), 0.5)]


def room(alpha: Array, y: Array, C: float) -> tuple[Array, Array]:
    """How far each αy can rise, and how far it can fall."""
    return np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)


def _pair(r: Array, rise: Array, fall: Array) -> tuple[Any, Any]:
    return np.where(rise, r, -np.inf).argmax(), np.where(fall, r, np.inf).argmin()


def _choosing(choose: Callable[[Array, Array, Array], Any]) -> Callable[..., Any]:
    """An answer that finds r and the examples that can move, and leaves the rest to `choose`."""

    def answer(alpha: Array, scores: Array, y: Array, C: float) -> Any:
        rise, fall = room(alpha, y, C)
        return choose(y - scores, rise > 0, fall > 0)

    return answer


def _ranking(r: Callable[[Array, Array], Array]) -> Callable[..., Any]:
    """An answer that ranks the examples by r(scores, y)."""
    return lambda alpha, scores, y, C: scaling.select_pair(alpha, y - r(scores, y), y, C)


def _last_of_ties(alpha: Array, scores: Array, y: Array, C: float) -> Array:
    return len(y) - 1 - np.array(scaling.select_pair(alpha[::-1], scores[::-1], y[::-1], C))


def _each_in_turn(rng: Generator) -> list[Arguments]:
    """Each label with each kind of multiplier has the largest r in turn, and comes first in turn.

    In the last cases, every multiplier is 0.
    """
    C, cases = 4.0, []
    alpha, y = np.repeat([0, rng.uniform(2.5, 3.5), C], 2), np.resize([1.0, -1.0], 6)
    for turn in range(6):
        r = np.roll(np.sort(rng.uniform(0, 0.5, 6)), turn)
        cases += [(alpha, y - r + level, y, C) for level in (-2000, 2000)]
        cases.append((np.roll(alpha, turn), np.zeros(6), np.roll(y, turn), C))
    cases += [(np.zeros(6), np.zeros(6), sign * y, C) for sign in (1, -1)]
    return [*cases, (np.zeros(6), np.minimum(0, 3 * y), y, C)]


SELECT_PAIR = Exercise(
    scaling.select_pair,
    points=2,
    visible=[
        ([0, 0, 0], [0, 0, 0], [-1, 1, 1], 1.0),
        ([1, 0.5, 0.5, 1], [-2, 0.5, 1, 3], [1, 1, -1, -1], 1.0),
        ([0.5, 0, 0, 0.5], [0, 4, -4, 0.5], [1, 1, -1, -1], 2.0),
        ([1, 1, 0.5, 0.5], [2, 2, 3, 2], [1, -1, 1, -1], 1.0),
    ],
    hidden={
        "free multipliers": _state,
        "multipliers at 0 and at C": lambda rng: (
            [_state(rng, bounded=True, shift=shift) for shift in (-100, 0, 100)]
            + _winners_at_a_bound(rng)
        ),
        "ties": lambda rng: [_state(rng, bounded, tied=True) for bounded in (False, True)],
        "each label with each multiplier, and scores of 0 or in the thousands": _each_in_turn,
    },
    mistakes=[
        Mistake(
            lambda alpha, scores, y, C: ((y - scores).argmax(), (y - scores).argmin()),
            "You choose among all points, also those that a bound stops from moving that way. Such "
            "a pair cannot move, so it would be chosen again at every step.",
        ),
        Mistake(
            lambda alpha, scores, y, C: _pair(y - scores, alpha < C, alpha > 0),
            "You ask whether α can rise or fall. The question is about αy, and for a negative "
            "label the two are opposite.",
        ),
        Mistake(
            lambda alpha, scores, y, C: scaling.select_pair(alpha, scores, y, 2 * C),
            "A multiplier that has reached C is still allowed to grow. It has an upper bound as "
            "well as a lower bound.",
        ),
        Mistake(
            lambda *case: scaling.select_pair(*case)[::-1],
            "The pair is right, in the wrong order. First comes the point whose αy rises.",
        ),
        Mistake(_last_of_ties, "Among equal candidates you take the last. Ties go to the first."),
        Mistake(
            _ranking(lambda scores, y: scores - y),
            "Your r has the opposite sign. It is the offset that an example implies: its label "
            "minus its score.",
        ),
        Mistake(
            _ranking(lambda scores, y: scores),
            "You rank the examples by their scores. Rank them by r, the offset that each implies.",
        ),
        Mistake(
            _ranking(lambda scores, y: 1 - y * scores),
            "You rank by 1 − yg, which has the opposite sign to r where the label is negative.",
        ),
        Mistake(
            _choosing(lambda r, rise, fall: _pair(r, fall, rise)),
            "The room to rise and the room to fall are swapped. Read the table again for a "
            "positive example with α = 0.",
        ),
        Mistake(
            _choosing(lambda r, rise, fall: (r[rise].argmax(), r[fall].argmin())),
            "Those are positions among the candidates. The task asks for indices among all "
            "examples.",
        ),
        Mistake(
            _choosing(lambda r, rise, fall: ((r * rise).argmax(), (r * fall).argmin())),
            "You give the examples without room the value 0, which can still be chosen: all the "
            "candidates may lie on one side of 0.",
        ),
        Mistake(
            _choosing(
                lambda r, rise, fall: (np.argmax(r == r[rise].max()), np.argmax(r == r[fall].min()))
            ),
            "You find the best value among the candidates, but then look it up among all "
            "examples. One without room may have the same value.",
        ),
        Mistake(
            _choosing(lambda r, rise, fall: (r[rise].max(), r[fall].min())),
            "Those are the two values of r. The task asks which examples have them.",
        ),
    ],
)
