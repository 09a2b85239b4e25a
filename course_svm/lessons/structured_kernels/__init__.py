"""Lesson 10: kernels on strings, graphs and point sets."""

from .graphs import RANDOM_WALK_KERNEL, REGULAR_WALK_KERNEL
from .point_sets import PYRAMID_MATCH_KERNEL
from .problems import PROBLEM
from .spectrum import SPECTRUM_KERNEL
from .subsequences import CAT_CAR_SIMILARITY, SUBSEQUENCE_KERNEL

TASKS = [
    SPECTRUM_KERNEL,
    CAT_CAR_SIMILARITY,
    SUBSEQUENCE_KERNEL,
    REGULAR_WALK_KERNEL,
    RANDOM_WALK_KERNEL,
    PYRAMID_MATCH_KERNEL,
    PROBLEM,
]
