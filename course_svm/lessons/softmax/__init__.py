"""Lesson 7: the softmax loss and the ranking loss."""

from .gradient import SOFTMAX_GRADIENT
from .loss import SOFTMAX, SOFTMAX_LOSS, TWO_CLASS_SOFTMAX_LOSS
from .problems import PROBLEM
from .ranking import RANKING_LOSS, RANKING_SUBGRADIENT

TASKS = [
    SOFTMAX,
    SOFTMAX_LOSS,
    TWO_CLASS_SOFTMAX_LOSS,
    SOFTMAX_GRADIENT,
    RANKING_LOSS,
    RANKING_SUBGRADIENT,
    PROBLEM,
]
