"""Lesson 10: the pyramid match kernel on sets of points."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import structured_kernels as steps
from .._types import Arguments, Array


def _pyramid(
    match: Callable[[int, int], int] = min,
    cut: Callable[[Array, int], Array] = lambda P, level: np.floor(P * 2**level),
    weight: Callable[[Array], Array] = lambda level: 2.0 ** (level - level[-1]),
    new: Callable[[Array], Array] = lambda matches: -np.diff(matches, append=0),
) -> Callable[..., float]:
    def kernel(X: Array, Z: Array, levels: int) -> float:
        matches = []
        for level in range(levels + 1):
            in_X, in_Z = (Counter(map(tuple, cut(P, level))) for P in (X, Z))
            matches.append(sum(match(count, in_Z[box]) for box, count in in_X.items()))
        return float(weight(np.arange(levels + 1)) @ new(np.array(matches)))

    return kernel


def _bins_of_own_range(P: Array, level: int) -> Array:
    return np.floor((P - P.min(axis=0)) / np.ptp(P, axis=0) * 2**level).clip(max=2**level - 1)


def _one_level_more(X: Array, Z: Array, levels: int) -> float:
    """Subtracts the matches of level L + 1."""
    finer = _pyramid(weight=lambda level: level == level[-1])
    return steps.pyramid_match_kernel(X, Z, levels) - finer(X, Z, levels + 1)


def _match_at_every_level(rng: Generator) -> list[Arguments]:
    """X lies in the first of the finest bins. Each coarser bin holds one more point of Z."""
    cases: list[Arguments] = []
    for levels in (2, 3):
        widths = 0.5 ** np.arange(levels + 1)[:, None]
        X, Z = rng.random(widths.shape) / 2**levels, rng.uniform(0.5, 1, widths.shape) * widths
        cases.append((X, Z, levels))
    return cases


PYRAMID_MATCH_KERNEL = Exercise(
    steps.pyramid_match_kernel,
    points=3,
    visible=[
        ([[0.1], [0.6]], [[0.2], [0.9]], 2),
        ([[0.4], [0.5]], [[0.5], [0.7], [0.9]], 1),
        ([[0.1, 0.1], [0.8, 0.6]], [[0.1, 0.6], [0.8, 0.1], [0.2, 0.2]], 1),
        ([[0.1], [0.3], [0.8]], [[0.9], [0.6]], 0),
        ([[0.1], [0.3]], [[0.2], [0.3]], 3),
    ],
    hidden={
        "sets of different sizes on a line": lambda rng: (
            rng.random((7, 1)),
            rng.random((11, 1)),
            int(rng.integers(0, 5)),
        ),
        "two or three dimensions": lambda rng: [
            (rng.random((14, d)), rng.random((10, d)), int(rng.integers(1, 4))) for d in (2, 3)
        ],
        "repeated points, and points on the edges of bins": lambda rng: (
            rng.integers(4, size=(12, 2)) / 4,
            rng.integers(8, size=(9, 2)) / 8,
            2,
        ),
        "a new match at every level": _match_at_every_level,
    },
    mistakes=[
        Mistake(
            _pyramid(new=lambda matches: matches),
            "A pair that matches on a fine grid is counted again on every coarser one. Each level "
            "counts only its new matches.",
        ),
        Mistake(
            _pyramid(weight=lambda level: 0.5**level),
            "The order of the weights is reversed. A match on the finest grid is the closest, and "
            "has the largest weight.",
        ),
        Mistake(
            _pyramid(match=lambda a, b: a * b),
            "You multiply the two counts of a bin. In a matching each point is used once, so the "
            "smaller count is the limit.",
        ),
        Mistake(
            _pyramid(cut=lambda P, level: np.round(P * 2**level)),
            "Your bins are shifted by half a width. A bin runs from its left edge up to the next "
            "one, so round down, not to the nearest.",
        ),
        Mistake(
            _pyramid(weight=lambda level: 2.0 ** (level - level[-1]) * (level > 0)),
            "Level 0 is missing: one bin that holds everything, where all remaining points can "
            "match.",
        ),
        Mistake(
            _pyramid(weight=lambda level: 2.0 ** (level - level[-1]) * (level < level[-1])),
            "The finest level is missing. From 0 to L there are L + 1 levels.",
        ),
        Mistake(
            _one_level_more,
            "You subtract the matches of a grid finer than level L. There is none: all matches at "
            "level L are new.",
        ),
        Mistake(
            _pyramid(cut=lambda P, level: np.floor(P * (level + 1))),
            "Each level adds one bin to an axis. It should cut every bin in two.",
        ),
        Mistake(
            _pyramid(cut=_bins_of_own_range),
            "Each set gets a grid of its own, from its smallest point to its largest, as NumPy's "
            "histograms do by default. Both need the same grid on [0, 1).",
        ),
        Mistake(
            lambda X, Z, levels: sum(
                steps.pyramid_match_kernel(x[:, None], z[:, None], levels) for x, z in zip(X.T, Z.T)
            ),
            "You match each coordinate on its own. Two points share a bin only if they do so on "
            "every axis at once.",
        ),
    ],
)
