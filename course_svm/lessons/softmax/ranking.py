"""Lesson 7: the ranking loss and its subgradient."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps.softmax import ranking_loss, ranking_subgradient
from .._types import Arguments, Array
from .shared import ORDINARY, THREE_CLASSES, from_score_slopes, gradient_mistakes, loss_mistakes


def _with_leads(rng: Generator, *leads: float, tie: bool = False, level: int = 0) -> Arguments:
    """Examples with exactly these leads. X is diagonal, in powers of 2, so no score is rounded."""
    n = len(leads)
    scores, y = np.zeros((n, 4)), np.zeros(n, dtype=int)
    for i, lead in enumerate(leads):
        ranking = rng.permutation(4)
        y[i] = ranking[0]
        scores[i, ranking] = rng.integers(-6, 3) + np.array([lead, 0, 0 if tie else -0.25, -2])
    sizes = rng.choice([-2, -0.5, 0.5, 2], n)
    return (level + scores.T) / sizes, np.diag(sizes), y, 0.0 if level else rng.uniform(0.1, 1)


RANKINGS = [
    ([[1], [0.5], [0.25]], [[1]], np.array([0]), 0.0),
    ([[-2], [-1], [-2]], [[1], [3], [0.5]], np.array([1, 1, 1]), 0.5),
    (THREE_CLASSES, [[2, 1], [1, 0], [0, 1], [-1, -2], [4, 2]], np.array([2, 1, 1, 0, 1]), 0.25),
    ([[-2], [-3]], [[1000]], np.array([0]), 0.0),
]
HIDDEN_RANKINGS = ORDINARY | {
    "leads below, at and above 1": lambda rng: _with_leads(rng, -1.5, 0.25, 1, 1, 2.5),
    "rivals that tie": lambda rng: _with_leads(rng, -1, 0, 0.5, tie=True),
    "scores in the thousands": lambda rng: _with_leads(rng, *rng.integers(-8, 8, 3), level=-4096),
}


def _shortfalls(scores: Array, truth: Array) -> Array:
    """1 + sⱼ − s_y for each example and class, and −∞ for the true class."""
    return np.where(truth, -np.inf, 1 + scores - np.sum(truth * scores, axis=1, keepdims=True))


def _ranking(
    each: Callable[[Array], Array], shortfalls: Callable[..., Array] = _shortfalls
) -> Callable[..., float]:
    """A loss whose examples cost `each(shortfalls)`."""
    return lambda W, X, y, lam: (
        each(shortfalls(X @ W.T, np.eye(len(W))[y])).sum() + lam * np.sum(W**2)
    )


def _behind_zero(scores: Array, truth: Array) -> Array:
    """The shortfalls when the true class competes with a score of 0."""
    return 1 + np.where(truth, 0, scores) - np.sum(truth * scores, axis=1, keepdims=True)


EVERY_RIVAL = (
    "Every class that comes within 1 of the true one counts. That is Weston and Watkins's loss; "
    "in Crammer and Singer's only the strongest rival does."
)
BEHIND_ZERO = (
    "You exclude the true class by setting its score to 0. When the other scores are all negative, "
    "that 0 is taken as the rival's score."
)

RANKING_LOSS = Exercise(
    ranking_loss,
    points=2,
    visible=RANKINGS,
    hidden=HIDDEN_RANKINGS,
    mistakes=[
        Mistake(_ranking(lambda short: np.maximum(0, short)), EVERY_RIVAL),
        Mistake(
            _ranking(lambda short: np.maximum(1, short.max(axis=1))),
            "The true class is compared with itself, so no example has a loss below 1. The rival "
            "is the best of the other classes.",
        ),
        Mistake(
            _ranking(lambda short: short.max(axis=1)),
            "A lead above 1 gets a negative loss. As with the hinge, its loss should be 0.",
        ),
        Mistake(
            _ranking(lambda short: np.maximum(0, short.max(axis=1) - 1)),
            "You give a loss only when the lead is negative. Any lead below 1 has a loss.",
        ),
        Mistake(
            _ranking(lambda short: np.maximum(0, short).max(axis=1), _behind_zero), BEHIND_ZERO
        ),
        Mistake(
            _ranking(lambda short: np.maximum(0, short.max(axis=1).sum())),
            "You clip the total at 0, so one example's large lead cancels another's loss. Clip "
            "each example's loss, then add.",
        ),
        Mistake(
            _ranking(lambda short: np.maximum(0, 2 - short.max(axis=1))),
            "Your lead has the wrong sign. It is the true class's score minus the rival's.",
        ),
        *loss_mistakes(ranking_loss),
    ],
)


def _subgradient(
    rivals: Callable[[Array], Array],
    lifts: bool = True,
    lowers: bool = True,
    shortfalls: Callable[..., Array] = _shortfalls,
) -> Callable[..., Array]:
    """A subgradient that lowers the classes marked in `rivals(shortfalls)`."""

    def slopes(scores: Array, truth: Array) -> Array:
        marked = rivals(shortfalls(scores, truth))
        return lowers * marked - lifts * truth * marked.sum(axis=1, keepdims=True)

    return from_score_slopes(slopes)


def _first_highest(short: Array) -> Array:
    return np.eye(short.shape[1])[short.argmax(axis=1)]


def _rival(short: Array) -> Array:
    return _first_highest(short) * (short > 0)


def _rival_after_deleting(short: Array) -> Array:
    """The rival's position among the other classes, mistaken for its class."""
    r = short.argmax(axis=1)
    return np.eye(short.shape[1])[r - (r > short.argmin(axis=1))] * (short.max(axis=1)[:, None] > 0)


def _each_row_once(W: Array, X: Array, y: Array, lam: float) -> Array:
    examples, rivals = np.nonzero(_rival(_shortfalls(X @ W.T, np.eye(len(W))[y])))
    gradient = 2 * lam * W
    gradient[y[examples]] -= X[examples]
    gradient[rivals] += X[examples]
    return gradient


RANKING_SUBGRADIENT = Exercise(
    ranking_subgradient,
    points=3,
    visible=RANKINGS,
    hidden=HIDDEN_RANKINGS,
    mistakes=[
        Mistake(_subgradient(lambda short: short > 0), EVERY_RIVAL),
        Mistake(
            _subgradient(lambda short: _first_highest(short) * (short >= 0)),
            "A lead of exactly 1 still adds to your subgradient. As in lesson 5, we choose 0 at "
            "the kink.",
        ),
        Mistake(
            _subgradient(lambda short: _first_highest(short) * (short > 1)),
            "Only misclassified examples add to your subgradient. One that leads by less than 1 "
            "has a loss too.",
        ),
        Mistake(
            _subgradient(_first_highest),
            "Every example adds to your subgradient, even one that leads by 1 or more. There the "
            "loss is flat.",
        ),
        Mistake(
            _subgradient(lambda short: _first_highest(short[:, ::-1])[:, ::-1] * (short > 0)),
            "Of rivals that tie, you take the last. In this course it is the first.",
        ),
        Mistake(
            _subgradient(_rival, lifts=False),
            "Only the rival's row changes. The lead depends on the true class's weights as well.",
        ),
        Mistake(
            _subgradient(_rival, lowers=False),
            "Only the true class's row changes. The lead depends on the rival's weights as well.",
        ),
        Mistake(_subgradient(_rival, shortfalls=_behind_zero), BEHIND_ZERO),
        Mistake(
            _subgradient(_first_highest, shortfalls=lambda scores, truth: scores),
            "The true class can be its own rival, and then its two terms cancel. The rival is the "
            "best of the other classes.",
        ),
        Mistake(
            _subgradient(_rival_after_deleting),
            "You find the rival in a list without the true class, where the position of every "
            "later class is 1 lower. That position is not its class number.",
        ),
        Mistake(
            _each_row_once,
            "With an array of row numbers, `+=` changes a row only once, even if its number occurs "
            "several times. Examples that share a class must all count.",
        ),
        *gradient_mistakes(ranking_subgradient),
    ],
)
