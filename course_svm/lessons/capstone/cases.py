"""The capstone's cases: random rows of the breast cancer table."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import HeldOut

from ...datasets import breast_cancer
from .._types import Arguments, Array

STRONG, WEAK = [0, 1, 4, 6, 7, 8, 9], [1, 4, 8, 9]  # columns that predict well, and poorly
OTHER_UNITS = [1, 1, 1, 1, 1, 1, 1e5]
_tumours = functools.cache(breast_cancer)


def _sample(rng: Generator, columns: list[int], malignant: int, benign: int) -> Arguments:
    """Training rows with these numbers of each class, and all other rows with their labels."""
    X, y = _tumours()
    counts = ((1, malignant), (-1, benign))
    chosen = [rng.choice(np.flatnonzero(y == label), n, replace=False) for label, n in counts]
    train = rng.permutation(np.concatenate(chosen))
    rest = rng.permutation(np.setdiff1d(np.arange(len(y)), train))
    return X[train][:, columns], y[train], X[rest][:, columns], y[rest]


def to_split(rng: Generator, malignant: int) -> Arguments:
    X, y, *_ = _sample(rng, [0, 1], malignant, 16 - malignant)
    return X, y, int(rng.integers(1000))


def to_score(rng: Generator, malignant: int, C: float) -> Arguments:
    X, y, X_new, _ = _sample(rng, STRONG, malignant, 40 - malignant)
    return X, y, X_new[:4], C, round(rng.uniform(0.2, 0.4), 2)


def to_validate(rng: Generator, Cs: list[float], gammas: list[float]) -> Arguments:
    return *_sample(rng, WEAK, 18, 54)[:2], Cs, gammas


def in_other_units(rng: Generator) -> Arguments:
    X, y, X_new, _ = _sample(rng, STRONG, 40, 140)
    return X * OTHER_UNITS, y, X_new * OTHER_UNITS


def rare_and_hard(rng: Generator) -> Arguments:
    return _sample(rng, WEAK, 40, 240)[:3]


def held_out(X: Array, y: Array, X_new: Array) -> HeldOut:
    """The true labels of the new rows, found in the table, and the limit that the task states."""
    table, labels = _tumours()
    is_weak = X.shape[1] == len(WEAK)
    rows = table[:, WEAK] if is_weak else table[:, STRONG] * OTHER_UNITS
    label_of = {tuple(row): label for row, label in zip(rows, labels)}
    y_new = [label_of[tuple(row)] for row in X_new]
    return HeldOut(y_new, 0.65 if is_weak else 0.8, balanced=True, public=True)


class Drawn(Sequence[Arguments]):
    """Visible cases that are drawn with fixed seeds when needed, since loading the data is slow."""

    def __init__(self, *draws: Callable[[Generator], Arguments]) -> None:
        self.draws = draws

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, index: Any) -> Any:
        return self.draws[index](np.random.default_rng([14, index]))
