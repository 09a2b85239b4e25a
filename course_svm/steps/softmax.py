"""Lesson 7: one loss for all L classes. Row j of W scores class j, and y is in 0, …, L − 1."""

from typing import Annotated

import numpy as np

from ._inputs import Array, NonNegative, Points, Shape, checked, whole
from .multiclass import Scores

ClassWeights = Annotated[Array, Shape("L d")]
ClassNumbers = Annotated[Array, whole("n", called="class numbers")]


@checked
def softmax(scores: Scores) -> Array:
    """pⱼ = exp(sⱼ) / Σₖ exp(sₖ) in each row, without overflow. Shape (n, L).

    >>> softmax([[0, np.log(3)], [1000, 1000]])
    array([[0.25, 0.75],
           [0.5 , 0.5 ]])
    """
    return np.exp(_log_softmax(scores))


@checked
def softmax_loss(W: ClassWeights, X: Points, y: ClassNumbers, lam: NonNegative) -> float:
    """Σᵢ −log p(yᵢ | xᵢ) + λ Σⱼ ‖wⱼ‖², where p is the softmax of the scores W xᵢ.

    >>> softmax_loss([[1000], [0]], [[1]], [1], lam=0)
    1000.0
    """
    return float(lam * np.sum(W**2) - _log_softmax(X @ W.T)[_one_hot(y, len(W))].sum())


@checked
def softmax_gradient(W: ClassWeights, X: Points, y: ClassNumbers, lam: NonNegative) -> Array:
    """Row j is Σᵢ (p(j | xᵢ) − [yᵢ = j]) xᵢ + 2λ wⱼ. Shape (L, d).

    >>> softmax_gradient(np.zeros((2, 2)), [[2, 4]], [0], lam=1)
    array([[-1., -2.],
           [ 1.,  2.]])
    """
    return (softmax(X @ W.T) - _one_hot(y, len(W))).T @ X + 2 * lam * W


@checked
def ranking_loss(W: ClassWeights, X: Points, y: ClassNumbers, lam: NonNegative) -> float:
    """Crammer and Singer's Σᵢ max(0, 1 − leadᵢ) + λ Σⱼ ‖wⱼ‖².

    The lead is the true class's score minus the highest score of another class.

    >>> ranking_loss([[1], [0.5], [0.25]], [[1]], [0], lam=0)
    0.5
    """
    lead, _ = _lead_and_rival(X @ W.T, _one_hot(y, len(W)))
    return float(np.maximum(0, 1 - lead).sum() + lam * np.sum(W**2))


@checked
def ranking_subgradient(W: ClassWeights, X: Points, y: ClassNumbers, lam: NonNegative) -> Array:
    """2λW, and for each lead below 1, −xᵢ in the true row and +xᵢ in the rival's. Shape (L, d).

    Of rivals that tie, the first counts.

    >>> ranking_subgradient(np.zeros((3, 1)), [[2]], [0], lam=1).ravel()
    array([-2.,  2.,  0.])
    """
    truth = _one_hot(y, len(W))
    lead, rival = _lead_and_rival(X @ W.T, truth)
    signs = np.eye(len(W))[rival] - truth
    return signs[lead < 1].T @ X[lead < 1] + 2 * lam * W


def _log_softmax(scores: Array) -> Array:
    """log pⱼ = sⱼ − log Σₖ exp(sₖ), after shifting each row so that its highest score is 0."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _lead_and_rival(scores: Array, truth: Array) -> tuple[Array, Array]:
    """How far each true class is ahead of the best other class, and which class that is."""
    others = np.where(truth, -np.inf, scores)
    return scores[truth] - others.max(axis=1), others.argmax(axis=1)


def _one_hot(y: Array, L: int) -> Array:
    """The (n, L) table that is True at each example's class."""
    if np.any(y >= L):
        raise ValueError(f"y holds class {y.max():g}, but W has rows for classes 0 to {L - 1}")
    return y[:, None] == np.arange(L)
