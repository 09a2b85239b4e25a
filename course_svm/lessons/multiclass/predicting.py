"""Lesson 6: from the binary scores to a class."""

from collections.abc import Callable
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import multiclass
from .._types import Arguments, Array


def _tied(rng: Generator) -> Arguments:
    scores = rng.uniform(-2, 1, (6, 4))
    for row in scores:
        row[rng.permutation(4)[:2]] = 1.5
    return (scores,)


OVA_PREDICT = Exercise(
    multiclass.ova_predict,
    points=1,
    visible=[
        ([[-1, 2, 0.5], [-3, -2, -0.5]],),
        ([[1, 3, 3], [0.5, -4, 2], [2, 0, -1]],),
    ],
    hidden={
        "several classifiers say yes": lambda rng: (rng.normal(1, 1, (7, 4)),),
        "every classifier says no": lambda rng: (-rng.uniform(0.1, 3, (5, 5)),),
        "ties": _tied,
    },
    mistakes=[
        Mistake(
            lambda scores: scores.argmax(axis=0),
            "You find the best example for each class. The task is the best class for each "
            "example.",
        ),
        Mistake(
            lambda scores: scores.max(axis=1),
            "Those are the winning scores. The prediction is the column number of each.",
        ),
        Mistake(
            lambda scores: np.abs(scores).argmax(axis=1),
            "You pick the score farthest from 0. A very negative score is a strong rejection of "
            "the class.",
        ),
        Mistake(
            lambda scores: (scores > 0).argmax(axis=1),
            "You pick the first classifier with a positive score. There may be several or none, so "
            "the sizes of the scores must decide.",
        ),
        Mistake(
            lambda scores: np.maximum(scores, 0).argmax(axis=1),
            "When all scores are negative you choose column 0. The least negative one should "
            "still win: does your best score so far start at 0?",
        ),
        Mistake(
            lambda scores: scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1),
            "A tie goes to your last column. In this course it goes to the first.",
        ),
        Mistake(
            lambda scores: scores.argmax(),
            "You find the highest score of the whole table. Each row needs its own winner.",
        ),
    ],
)


def _totals(
    first: Callable[[Array], Any],
    second: Callable[[Array], Any],
    by_second: bool = False,
    adds: bool = True,
) -> Callable[[Array, int], Array]:
    """A student's totals, where a pair's score f gives `first(f)` to s and `second(f)` to t."""

    def total(pair_scores: Array, L: int) -> Array:
        totals = np.zeros((len(pair_scores), L))
        pairs = sorted(combinations(range(L), 2), key=lambda pair: pair[by_second])
        for f, (s, t) in zip(pair_scores.T, pairs):
            totals[:, s] = adds * totals[:, s] + first(f)
            totals[:, t] = adds * totals[:, t] + second(f)
        return totals

    return total


def _pair_scores(rng: Generator, n: int, L: int) -> Arguments:
    return rng.normal(size=(n, comb(L, 2))), L


PAIR_SCORES = [([[1, 2, 4], [-1, 0, 3]], 3), ([[1, -2, 3, -4, 5, -6]], 4), ([[2], [-3]], 2)]
HIDDEN_PAIR_SCORES: dict[str, Callable[[Generator], Any]] = {
    "two or three classes": lambda rng: [_pair_scores(rng, 6, 2), _pair_scores(rng, 3, 3)],
    "more pairs than classes": lambda rng: _pair_scores(rng, 4, int(rng.integers(4, 7))),
}
PAIR_ORDER = (
    "Your pairs run (0, 1), (0, 2), (1, 2), (0, 3), …. All pairs with class 0 come first, which "
    "matters when there are four or more classes."
)
OVERWRITES = (
    "Each pair overwrites what its classes had so far. A class is in several pairs, so add their "
    "results."
)

OVO_SCORES = Exercise(
    multiclass.ovo_scores,
    points=2,
    visible=PAIR_SCORES,
    hidden=HIDDEN_PAIR_SCORES,
    mistakes=[
        Mistake(
            _totals(np.negative, np.positive),
            "The score is added to the losing class. A positive score favours the first class of "
            "its pair.",
        ),
        Mistake(
            _totals(np.positive, np.zeros_like),
            "The second class of each pair gets nothing. Its score against the first is not "
            "stored, but it still counts.",
        ),
        Mistake(
            _totals(np.positive, np.positive),
            "Both classes of a pair gain the score. It must be added for one, and subtracted for "
            "the other.",
        ),
        Mistake(
            _totals(lambda f: np.maximum(f, 0), lambda f: np.maximum(-f, 0)),
            "Only the winner's total changes. The loser's must fall by as much.",
        ),
        Mistake(_totals(np.positive, np.negative, by_second=True), PAIR_ORDER),
        Mistake(_totals(np.positive, np.negative, adds=False), OVERWRITES),
        Mistake(
            lambda *case: multiclass.ovo_scores(*case).argmax(axis=1),
            "That is the class with the largest sum. The task asks for every class's sum.",
        ),
    ],
)

OVO_VOTES = Exercise(
    multiclass.ovo_votes,
    points=1,
    visible=PAIR_SCORES,
    hidden=HIDDEN_PAIR_SCORES
    | {
        "scores of exactly 0": lambda rng: (
            rng.permutation(np.resize([-1, -1e-9, -0.0, 0, 1e-9, 1], 18)).reshape(3, 6),
            4,
        )
    },
    mistakes=[
        Mistake(
            _totals(lambda f: f < 0, lambda f: f >= 0),
            "The vote goes to the loser. A positive score favours the first class of its pair.",
        ),
        Mistake(
            _totals(lambda f: f > 0, lambda f: f <= 0),
            "A score of exactly 0 votes for your second class. As in lesson 1, 0 counts as "
            "positive.",
        ),
        Mistake(
            _totals(lambda f: f > 0, lambda f: f < 0),
            "A score of exactly 0 gives no vote. Every pair has a winner, and 0 counts as "
            "positive.",
        ),
        Mistake(
            _totals(lambda f: f >= 0, np.zeros_like),
            "The second class of a pair never gets a vote, even when it wins.",
        ),
        Mistake(
            _totals(lambda f: np.where(f >= 0, 1, -1), lambda f: np.where(f >= 0, -1, 1)),
            "You take a vote from the loser. Count the wins only.",
        ),
        Mistake(
            lambda *case: multiclass.ovo_votes(*case).argmax(axis=1),
            "That is the class with most votes. The task asks for every class's count.",
        ),
        Mistake(_totals(lambda f: f >= 0, lambda f: f < 0, by_second=True), PAIR_ORDER),
        Mistake(_totals(lambda f: f >= 0, lambda f: f < 0, adds=False), OVERWRITES),
        Mistake(
            _totals(lambda f: f >= 0, lambda f: f <= 0),
            "A score of exactly 0 votes for both classes. Each pair has one vote.",
        ),
        Mistake(
            _totals(np.sign, lambda f: -np.sign(f)),
            "You add up signs, which gives wins minus defeats. Count the wins only.",
        ),
    ],
)
