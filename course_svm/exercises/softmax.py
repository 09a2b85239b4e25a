"""Lesson 7: the softmax loss and the ranking loss."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..checking.exercise import Arguments, Exercise, Mistake
from ..checking.values import Array
from ..steps.softmax import (
    ranking_loss,
    ranking_subgradient,
    softmax,
    softmax_gradient,
    softmax_loss,
)


def _unshifted(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def _shifts_in_place(scores: Array) -> Array:
    scores -= scores.max(axis=1, keepdims=True)
    return softmax(scores)


def _exponentials(scores: Array) -> Array:
    return np.exp(scores - scores.max(axis=1, keepdims=True))


OVERFLOW = (
    "The formula is right, but the exponential of a score near 1000 overflows, and near −1000 it "
    "is 0. Use the freedom to shift a row's scores."
)

SOFTMAX = Exercise(
    softmax,
    points=2,
    visible=[
        ([[0, 0], [0, np.log(3)]],),
        ([[1, 2, 3], [0, 0, 0]],),
        ([[1000, 1000], [-1000, -999]],),
    ],
    hidden={
        "ordinary scores": lambda rng: [(rng.normal(size=shape),) for shape in [(5, 3), (4, 4)]],
        "rows near +1000 and −1000": lambda rng: (
            rng.normal(size=(3, 4)) + [[1000], [-1000], [0]],
        ),
        "scores far apart within a row": lambda rng: (
            rng.permuted(rng.normal(size=(3, 4)) + [1000, 1000, -1000, -1000], axis=1),
        ),
    },
    mistakes=[
        Mistake(_unshifted, OVERFLOW),
        Mistake(
            lambda scores: _unshifted(scores - scores.max()),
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
            "The row sums form a flat array, which NumPy lines up with the columns. They must "
            "stand as a column to divide the rows.",
        ),
        Mistake(
            _shifts_in_place,
            "The probabilities are right, but your shift overwrites the caller's scores, as `-=` "
            "does. Work on a new array.",
        ),
    ],
)


def _model(rng: Generator, n: int = 7, L: int = 4, d: int = 3) -> Arguments:
    return (
        rng.normal(size=(L, d)),
        rng.normal(size=(n, d)),
        rng.integers(L, size=n),
        rng.uniform(0.1, 2),
    )


def _last_class_absent(rng: Generator) -> Arguments:
    W, X, y, lam = _model(rng, 4, 4, 4)
    return W, X, y % 3, lam


def _huge_scores(rng: Generator) -> Arguments:
    """Rows near +1000 and −1000, and a true class that trails by thousands."""
    W, X, y, _ = _model(rng, 5)
    W[:, 0], X[:, 0] = 1, [1000, -1000, 0, 0, 0]
    W[:, 1], X[2, 1] = rng.permutation(4), 1000
    y[2] = W[:, 1].argmin()
    return W, X, y, 0.0


ORDINARY = {
    "different numbers of examples, classes and features": _model,
    "square shapes, and a class without examples": _last_class_absent,
}
THREE_CLASSES = [[1, 0], [0, 2], [-1, 1]]
MODELS = [
    ([[0], [0]], [[2]], np.array([0]), 1.0),
    (THREE_CLASSES, [[1, 0], [0, 1], [1, 1], [2, -1]], np.array([0, 1, 1, 0]), 0.25),
    ([[1], [2]], [[1000], [-1000]], np.array([0, 0]), 0.0),
]


def _loss_mistakes(loss: Callable[..., float]) -> list[Mistake]:
    return [
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, lam * len(y)) / len(y),
            "You average over the examples. This objective adds them up, which changes what λ "
            "means.",
        ),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, lam / 2),
            "Your penalty has a ½, as in the binary SVM. Here λ multiplies the squares directly.",
        ),
        Mistake(lambda W, X, y, lam: loss(W, X, y, 0), "The penalty on the weights is missing."),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, lam * len(y)),
            "You add the penalty once for each example. It belongs outside that sum.",
        ),
        Mistake(
            lambda W, X, y, lam: loss(W, X, y, 0) + lam * np.linalg.norm(W),
            "Your penalty is the length of the weights. It should be the squared length.",
        ),
    ]


def _from_probabilities(chances: Callable[[Array], Array]) -> Callable[..., float]:
    return lambda W, X, y, lam: (
        lam * np.sum(W**2) - np.log(chances(X @ W.T)[np.arange(len(y)), y]).sum()
    )


SOFTMAX_LOSS = Exercise(
    softmax_loss,
    points=3,
    visible=MODELS,
    hidden=ORDINARY | {"scores in the thousands": _huge_scores},
    mistakes=[
        Mistake(
            _from_probabilities(softmax),
            "You take the logarithm of a probability that has been rounded to 0. The loss itself "
            "is finite: get it from the scores, without forming that probability.",
        ),
        Mistake(_from_probabilities(_unshifted), OVERFLOW),
        Mistake(
            lambda W, X, y, lam: lam * np.sum(W**2) - softmax_loss(W, X, y, 0),
            "You add the log-probabilities, which are negative. A loss must grow as the true "
            "class becomes less likely.",
        ),
        *_loss_mistakes(softmax_loss),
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
    ],
)


def _gradient_mistakes(gradient: Callable[..., Array]) -> list[Mistake]:
    return [
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, lam / 2),
            "The penalty's part is half of what it should be. What is the derivative of a square?",
        ),
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, 0),
            "The penalty's part is missing: it pulls every weight toward 0.",
        ),
        Mistake(
            lambda W, X, y, lam: gradient(W, X, y, lam * len(y)) / len(y),
            "You average over the examples, but the loss adds them up.",
        ),
        Mistake(
            lambda W, X, y, lam: 2 * lam * W - gradient(W, X, y, 0),
            "The examples' part points downhill. Raising the true class's score lowers the loss, "
            "so its derivative is negative.",
        ),
        Mistake(
            lambda *case: gradient(*case).T,
            "Your result has a row for each feature. Like W, it needs a row for each class.",
        ),
    ]


def _from_score_slopes(slopes: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """A gradient from `slopes(scores, truth)`, the (n, L) derivatives by the scores."""
    return lambda W, X, y, lam: slopes(X @ W.T, np.eye(len(W))[y]).T @ X + 2 * lam * W


SOFTMAX_GRADIENT = Exercise(
    softmax_gradient,
    points=3,
    visible=MODELS,
    hidden=ORDINARY | {"scores in the thousands": _huge_scores},
    mistakes=[
        *_gradient_mistakes(softmax_gradient),
        Mistake(
            _from_score_slopes(lambda scores, truth: softmax(scores)),
            "The labels play no part in your gradient. The true class's score appears in the "
            "loss a second time, outside the logarithm.",
        ),
        Mistake(
            _from_score_slopes(lambda scores, truth: truth * (softmax(scores) - 1)),
            "Each example changes only its own class's row. The other classes' scores are in "
            "the loss too, through the denominator.",
        ),
        Mistake(_from_score_slopes(lambda scores, truth: _unshifted(scores) - truth), OVERFLOW),
    ],
)


def _with_leads(rng: Generator, *leads: float, tie: bool = False) -> Arguments:
    """Examples with exactly these leads. X is diagonal, in powers of 2, so no score is rounded."""
    n = len(leads)
    scores, y = np.zeros((n, 4)), np.zeros(n, dtype=int)
    for i, lead in enumerate(leads):
        ranking = rng.permutation(4)
        y[i] = ranking[0]
        scores[i, ranking] = rng.integers(-6, 3) + np.array([lead, 0, 0 if tie else -0.25, -2])
    sizes = rng.choice([-2, -0.5, 0.5, 2], n)
    return scores.T / sizes, np.diag(sizes), y, rng.uniform(0.1, 1)


RANKINGS = [
    ([[1], [0.5], [0.25]], [[1]], np.array([0]), 0.0),
    ([[-2], [-1], [-2]], [[1], [3]], np.array([1, 1]), 0.5),
    (THREE_CLASSES, [[2, 1], [1, 0], [0, 1], [-1, -2]], np.array([2, 1, 1, 0]), 0.25),
]
HIDDEN_RANKINGS = ORDINARY | {
    "leads below, at and above 1": lambda rng: _with_leads(rng, -1.5, 0.25, 1, 1, 2.5),
    "rivals that tie": lambda rng: _with_leads(rng, -1, 0, 0.5, tie=True),
}


def _shortfalls(scores: Array, truth: Array) -> Array:
    """1 + sⱼ − s_y for each example and class, and −∞ for the true class."""
    return np.where(truth, -np.inf, 1 + scores - np.sum(truth * scores, axis=1, keepdims=True))


def _ranking(each: Callable[[Array], Array]) -> Callable[..., float]:
    """A loss whose examples cost `each(shortfalls)`."""
    return lambda W, X, y, lam: (
        each(_shortfalls(X @ W.T, np.eye(len(W))[y])).sum() + lam * np.sum(W**2)
    )


def _hidden_behind_zero(W: Array, X: Array, y: Array, lam: float) -> float:
    scores, truth = X @ W.T, np.eye(len(W), dtype=bool)[y]
    lead = scores[truth] - np.where(truth, 0, scores).max(axis=1)
    return np.maximum(0, 1 - lead).sum() + lam * np.sum(W**2)


EVERY_RIVAL = (
    "Every class that comes within 1 of the true one counts. That is Weston and Watkins's loss; "
    "in Crammer and Singer's only the strongest rival does."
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
            "The true class competes against itself, so no example ever costs less than 1. The "
            "rival is the best of the other classes.",
        ),
        Mistake(
            _ranking(lambda short: short.max(axis=1)),
            "A lead above 1 earns a negative loss. As with the hinge, it should cost just 0.",
        ),
        Mistake(
            _ranking(lambda short: np.maximum(0, short.max(axis=1) - 1)),
            "You charge only when the true class is behind. It must be ahead by a margin of 1.",
        ),
        Mistake(
            _hidden_behind_zero,
            "You hide the true class by setting its score to 0. When the other scores are all "
            "negative, that 0 passes for the rival.",
        ),
        *_loss_mistakes(ranking_loss),
    ],
)


def _pushes(rivals: Callable[[Array], Array], lifts: bool = True) -> Callable[..., Array]:
    """A subgradient that lowers the classes marked in `rivals(shortfalls)`."""

    def slopes(scores: Array, truth: Array) -> Array:
        marked = rivals(_shortfalls(scores, truth))
        return marked - lifts * truth * marked.sum(axis=1, keepdims=True)

    return _from_score_slopes(slopes)


def _first_highest(short: Array) -> Array:
    return np.eye(short.shape[1])[short.argmax(axis=1)]


RANKING_SUBGRADIENT = Exercise(
    ranking_subgradient,
    points=3,
    visible=RANKINGS,
    hidden=HIDDEN_RANKINGS,
    mistakes=[
        Mistake(_pushes(lambda short: short > 0), EVERY_RIVAL),
        Mistake(
            _pushes(lambda short: _first_highest(short) * (short >= 0)),
            "A lead of exactly 1 still pushes. As in lesson 5, we choose 0 at the kink.",
        ),
        Mistake(
            _pushes(lambda short: _first_highest(short) * (short > 1)),
            "Only misclassified examples push. One that leads by less than 1 has a loss too.",
        ),
        Mistake(
            _pushes(_first_highest),
            "Every example pushes, even one that leads by 1 or more. There the loss is flat.",
        ),
        Mistake(
            _pushes(lambda short: _first_highest(short[:, ::-1])[:, ::-1] * (short > 0)),
            "Of rivals that tie, you take the last. In this course it is the first.",
        ),
        Mistake(
            _pushes(lambda short: _first_highest(short) * (short > 0), lifts=False),
            "Only the rival's row changes. The lead depends on the true class's weights as well.",
        ),
        *_gradient_mistakes(ranking_subgradient),
    ],
)

EXERCISES = [
    SOFTMAX,
    SOFTMAX_LOSS,
    TWO_CLASS_SOFTMAX_LOSS,
    SOFTMAX_GRADIENT,
    RANKING_LOSS,
    RANKING_SUBGRADIENT,
]
