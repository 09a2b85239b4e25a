"""Lesson 5: the stochastic subgradient method and Adagrad."""

from .adagrad import ADAGRAD, ADAGRAD_UPDATE
from .descent import HINGE_SUBGRADIENT_STEP, IMPLIED_MULTIPLIER, SUBGRADIENT_DESCENT
from .hinge import HINGE_LOSS, HINGE_SUBGRADIENT
from .problems import PROBLEMS

TASKS = [
    HINGE_LOSS,
    HINGE_SUBGRADIENT,
    HINGE_SUBGRADIENT_STEP,
    SUBGRADIENT_DESCENT,
    IMPLIED_MULTIPLIER,
    ADAGRAD_UPDATE,
    ADAGRAD,
    *PROBLEMS,
]
