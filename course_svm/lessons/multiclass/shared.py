"""Lesson 6: what the cases and mistakes of several of its topics use."""

import numpy as np
from numpy.random import Generator

from ...steps import multiclass
from .._types import Array

targets = multiclass.ova_targets


def class_labels(rng: Generator, L: int) -> Array:
    """L labels in a random order, none of which is its own position."""
    return rng.choice(np.arange(L, 20), L, replace=False)


def labelled(rng: Generator, n: int, classes: Array) -> Array:
    """n labels in which every class occurs."""
    return rng.permutation(np.append(classes, rng.choice(classes, n - len(classes))))
