"""Lesson 7: the softmax and its loss."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_svm import Exercise, Mistake

from ...steps.softmax import softmax, softmax_loss
from .._types import Array
from .shared import HIDDEN_MODELS, MODELS, OVERFLOW, loss_mistakes, unshifted


def _shifts_in_place(scores: Array) -> Array:
    scores -= scores.max(axis=1, keepdims=True)
    return softmax(scores)


def _exponentials(scores: Array) -> Array:
    return np.exp(scores - scores.max(axis=1, keepdims=True))


SOFTMAX = Exercise(
    softmax,
    points=2,
    visible=[
        ([[0, 0], [0, np.log(3)]],),
        ([[1, 2, 3], [0, 0, 0]],),
        ([[1000, 1000], [-1000, -999]],),
        ([[1000, -1000]],),
    ],
    hidden={
        "ordinary scores": lambda rng: [(rng.normal(size=shape),) for shape in [(5, 3), (4, 4)]],
        "rows near +1000 and −1000": lambda rng: (
            rng.normal(size=(3, 4)) + [[1000], [-1000], [0]],
        ),
        "scores far apart within a row": lambda rng: (
            rng.permuted(rng.normal(size=(3, 4)) + [1000, 1000, -1000, -1000], axis=1),
        ),
        "scores in the thousands": lambda rng: (rng.normal(size=(2, 3)) + [[5000], [-5000]],),
    },
    mistakes=[
        Mistake(unshifted, OVERFLOW),
        Mistake(
            lambda scores: unshifted(scores - scores.max()),
            "You shift all rows by the same number, so a row far below the others becomes 0/0. "
            "Each row needs its own shift.",
        ),
        Mistake(
            lambda scores: softmax(scores.T).T,
            "Your columns add up to 1. The classes of one example run along a row.",
        ),
        Mistake(
            lambda scores: _exponentials(scores) / _exponentials(scores).sum(),
            "Your whole table adds up to 1. Each row is a distribution of its own.",
        ),
        Mistake(
            lambda scores: _exponentials(scores) / _exponentials(scores).sum(axis=1),
            "The row sums form a flat array, which NumPy broadcasts with one entry for each "
            "column. They must form a column to divide the rows.",
        ),
        Mistake(
            _shifts_in_place,
            "The probabilities are right, but your shift overwrites the caller's scores, as `-=` "
            "does. Work on a new array.",
        ),
        Mistake(
            lambda scores: unshifted(scores - scores.mean(axis=1, keepdims=True)),
            "Your shift leaves some exponents far above 0 when a row's scores are far apart. "
            "Which shift leaves none above 0?",
        ),
        Mistake(
            lambda scores: softmax(scores - scores.max(axis=1)),
            "The row maxima form a flat array, which NumPy broadcasts with one entry for each "
            "column. They must form a column to shift the rows.",
        ),
        Mistake(
            lambda scores: (powers := np.exp(scores - scores.max(axis=1))) / powers.sum(axis=1),
            "The rows' maxima and sums form flat arrays, which NumPy broadcasts with one entry for "
            "each column. Each must form a column, of shape (n, 1).",
        ),
    ],
)


def _from_probabilities(probabilities: Callable[[Array], Array]) -> Callable[..., float]:
    return lambda W, X, y, lam: (
        lam * np.sum(W**2) - np.log(probabilities(X @ W.T)[np.arange(len(y)), y]).sum()
    )


def _from_shifted(total: Callable[[Array, Array, Array], Any]) -> Callable[..., float]:
    """A loss from `total(shifted scores, logs, y)`, with each row's logarithm in a column."""

    def loss(W: Array, X: Array, y: Array, lam: float) -> float:
        scores = X @ W.T
        logs = np.log(_exponentials(scores).sum(axis=1, keepdims=True))
        shifted = scores - scores.max(axis=1, keepdims=True)
        return np.sum(total(shifted, logs, y)) + lam * np.sum(W**2)

    return loss


SOFTMAX_LOSS = Exercise(
    softmax_loss,
    points=3,
    visible=MODELS,
    hidden=HIDDEN_MODELS,
    mistakes=[
        Mistake(
            _from_probabilities(softmax),
            "You take the logarithm of a probability that has been rounded to 0. The loss itself "
            "is finite: get it from the scores, without forming that probability.",
        ),
        Mistake(_from_probabilities(unshifted), OVERFLOW),
        Mistake(
            lambda W, X, y, lam: lam * np.sum(W**2) - softmax_loss(W, X, y, 0),
            "You add the log-probabilities, which are negative. A loss must grow as the true "
            "class becomes less likely.",
        ),
        Mistake(
            lambda W, X, y, lam: softmax_loss(W, X, y, lam) - (X @ W.T).max(axis=1).sum(),
            "You shift the scores inside the logarithm, but not the true class's score outside "
            "it. The shift cancels only if both have it.",
        ),
        Mistake(
            _from_shifted(lambda shifted, logs, y: logs.T - shifted[:, y]),
            "Indexing with `[:, y]` takes every label's column from every row, an n × n table. "
            "Each row should give just one entry.",
        ),
        Mistake(
            _from_shifted(lambda shifted, logs, y: logs - shifted[np.arange(len(y)), y]),
            "You combine a column of shape (n, 1) with a flat array of shape (n,), and NumPy "
            "broadcasts them to an n × n table. Every loss is then counted n times.",
        ),
        Mistake(
            _from_shifted(
                lambda shifted, _, y: np.log(np.exp(shifted).sum()) - shifted[np.arange(len(y)), y]
            ),
            "The sum inside your logarithm runs over the whole table. Each example has its own, "
            "over its classes.",
        ),
        *loss_mistakes(softmax_loss),
    ],
)


def two_class_softmax_loss(lead: Any) -> Any:
    """The softmax loss of an example whose true class is `lead` ahead of the only other one."""
    import sympy

    return sympy.log(1 + sympy.exp(-lead))


TWO_CLASS_SOFTMAX_LOSS = Exercise(
    two_class_softmax_loss,
    points=2,
    symbolic=True,
    visible=[(0,), (2,), (-1,)],
    hidden={
        "the true class ahead": lambda rng: (rng.uniform(0.1, 4),),
        "the true class behind": lambda rng: (-rng.uniform(0.1, 4),),
    },
    mistakes=[
        Mistake(
            lambda lead: two_class_softmax_loss(-lead),
            "Your loss grows with the lead. The lead is the true class's score minus the other's.",
        ),
        Mistake(
            lambda lead: -two_class_softmax_loss(lead),
            "That is the log-probability. The loss is its negative.",
        ),
        Mistake(
            lambda lead: 1 / (1 + np.e**-lead),
            "That is the probability of the true class. One more step gives the loss.",
        ),
        Mistake(
            lambda lead: two_class_softmax_loss(2 * lead),
            "Your two scores are `lead` and its negative, so their difference is twice the lead.",
        ),
    ],
)
