"""Lesson 6: one versus all and one versus one."""

from .predicting import OVA_PREDICT, OVO_SCORES, OVO_VOTES
from .problems import PROBLEM
from .targets import OVA_TARGETS, OVO_TARGETS
from .training import OVO_COST_RATIO, TRAIN_OVA, TRAIN_OVO

TASKS = [
    OVA_TARGETS,
    OVA_PREDICT,
    TRAIN_OVA,
    OVO_TARGETS,
    TRAIN_OVO,
    OVO_COST_RATIO,
    OVO_SCORES,
    OVO_VOTES,
    PROBLEM,
]
