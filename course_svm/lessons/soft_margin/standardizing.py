"""Lesson 4: standardising with the statistics of the training rows alone."""

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from .._types import Arguments, Array


def standardize_features(X: Array, X_train: Array) -> Array:
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0)


def _tables(rng: Generator, rows: int) -> Arguments:
    units = 10 ** rng.uniform(-2, 2, 3) * [1, -1, 1]
    return rng.normal(3, 1, (rows, 3)) * units, rng.normal(2, 1, (8, 3)) * units


STANDARDIZE_FEATURES = Exercise(
    standardize_features,
    points=1,
    visible=[([[2, 10], [5, 50]], [[0, 10], [2, 30]]), ([[1], [4], [4]], [[0], [4]])],
    hidden={
        "features in different units": lambda rng: _tables(rng, 5),
        "a single new example": lambda rng: _tables(rng, 1),
    },
    mistakes=[
        Mistake(
            lambda X, X_train: standardize_features(X, X),
            "You use the mean and the standard deviation of `X` itself. They must come from "
            "`X_train`.",
        ),
        Mistake(
            lambda X, X_train: (X - X_train.mean()) / X_train.std(),
            "You use one mean and one standard deviation for the whole table. Each column has its "
            "own.",
        ),
        Mistake(
            lambda X, X_train: (X - X_train.mean(axis=0)) / X_train.var(axis=0),
            "You divide by the variance. The standard deviation is its square root.",
        ),
        Mistake(
            lambda X, X_train: (X - X_train.mean(axis=0)) / np.std(X_train, axis=0, ddof=1),
            "Your variance divides by n − 1. The task takes the plain mean of the squares.",
        ),
    ],
)
