"""Lesson 6: what the cases and mistakes of several of its topics use."""

import numpy as np
from numpy.random import Generator

from ...steps import multiclass
from .._types import Array

targets = multiclass.ova_targets


def class_labels(rng: Generator, L: int) -> Array:
    """L labels in a random order, of which one is negative and none is its own position."""
    positive = rng.choice(np.arange(L, 15), L - 1, replace=False)
    return rng.permutation(np.append(positive, -rng.integers(2, 6)))


def labelled(rng: Generator, n: int, classes: Array) -> Array:
    """n labels in which every class occurs."""
    return rng.permutation(np.append(classes, rng.choice(classes, n - len(classes))))
