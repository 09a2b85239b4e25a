"""Lesson 8: training an SVM on features."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from course_svm import AfterMap, Exercise, Mistake

from ...steps import feature_maps as maps
from ...steps.dual import gram_matrix, signed_gram
from ...steps.lagrangian import theta_from_alpha
from ...steps.soft_margin import soft_offset_median, solve_soft_dual
from .._cases import free_in_one_class, has_unique_offset, labels, mean_offset
from .._functions import powers, waves
from .._types import Arguments, Array


def _fit(
    solve: Callable[[Array, Array, float], Array] = solve_soft_dual,
    weights: Callable[[Array, Array, Array, Array], Array] = (
        lambda alpha, X, Z, y: theta_from_alpha(alpha, Z, y)
    ),
    offset: Callable[[Array, Array, Array, float], float] = soft_offset_median,
) -> Callable[..., tuple[Array, float]]:
    """A student's `transform_and_fit` with one stage replaced."""

    def fit(phi: Callable[[Array], Array], X: Array, y: Array, C: float) -> tuple[Array, float]:
        K = gram_matrix(phi(X))
        alpha = solve(K, y, C)
        return weights(alpha, X, phi(X), y), offset(alpha, K, y, C)

    return fit


def _fit_raw_gram(
    phi: Callable[[Array], Array], X: Array, y: Array, C: float, offset_only: bool = False
) -> tuple[Array, float]:
    K = gram_matrix(X)
    alpha = solve_soft_dual(gram_matrix(phi(X)) if offset_only else K, y, C)
    return theta_from_alpha(alpha, phi(X), y), soft_offset_median(alpha, K, y, C)


def _fit_signed_gram(
    phi: Callable[[Array], Array], X: Array, y: Array, C: float
) -> tuple[Array, float]:
    Q = signed_gram(gram_matrix(phi(X)), y)
    alpha = solve_soft_dual(Q, y, C)
    return theta_from_alpha(alpha, phi(X), y), soft_offset_median(alpha, Q, y, C)


def _training(
    rng: Generator, phi: Callable[[Array], Array], C: float, positives: int | None = None
) -> Arguments:
    while True:
        X, y = rng.uniform(-1.5, 1.5, (12, 2)), labels(rng, 12, positives)
        X[y > 0] *= 0.6
        if has_unique_offset(gram_matrix(phi(X)), y, C):
            return phi, X, y, C


def _same_scores(phi: Callable[[Array], Array], X: Array, y: Array, C: float) -> AfterMap:
    return AfterMap(np.c_[phi(X), np.ones(len(X))])


SQUARES, CUBES = partial(powers, 2), partial(powers, 3)

TRANSFORM_AND_FIT = Exercise(
    maps.transform_and_fit,
    points=3,
    visible=[
        (SQUARES, [[-1], [0], [1]], [-1, 1, -1], 10.0),
        (SQUARES, [[-2], [-1], [0], [1], [2]], [-1, -1, 1, 1, -1], 0.5),
    ],
    hidden={
        "a large C": lambda rng: _training(rng, CUBES, 10.0),
        "a small C, and unequal classes": lambda rng: _training(rng, SQUARES, 0.7, positives=5),
        "a map that is no polynomial": lambda rng: _training(
            rng,
            partial(
                waves,
                2
                * rng.normal(
                    size=(2, 5),
                ),
            ),
            2.0,
        ),
        "free support vectors in one class only": lambda rng: [
            (partial(powers, 1), *case) for case in free_in_one_class(rng)
        ],
    },
    compare=_same_scores,
    mistakes=[
        Mistake(
            lambda phi, X, y, C: maps.transform_and_fit(np.asarray, X, y, C),
            "`phi` is never applied, so this is a straight boundary through the raw examples.",
        ),
        Mistake(
            _fit(weights=lambda alpha, X, Z, y: theta_from_alpha(alpha, X, y)),
            "Your θ is built from the raw examples. It is a vector in feature space, with one "
            "weight for each feature.",
        ),
        Mistake(
            _fit(weights=lambda alpha, X, Z, y: alpha),
            "You return the multipliers, one for each example. The task asks for the weights, one "
            "for each feature.",
        ),
        Mistake(
            lambda phi, X, y, C: maps.transform_and_fit(phi, X, y, np.inf),
            "That is the hard margin: `C` is not passed to the solver.",
        ),
        Mistake(
            _fit(offset=mean_offset),
            "The weights are right, but your offset averages over all support vectors. Those with "
            "α = C need not lie on the margin.",
        ),
        Mistake(
            _fit(solve=lambda K, y, C: solve_soft_dual(K, y, C, False), offset=lambda *_: 0.0),
            "You train without an offset. The map need not supply a constant feature, so θ₀ is "
            "still needed.",
        ),
        Mistake(
            _fit_raw_gram,
            "Your Gram matrix is that of the raw examples, so the solver looks for a straight "
            "boundary. It must see the inner products of the features.",
        ),
        Mistake(
            lambda phi, X, y, C: _fit_raw_gram(phi, X, y, C, offset_only=True),
            "The weights are right, but your offset comes from the Gram matrix of the raw "
            "examples. It needs the same matrix as the solver.",
        ),
        Mistake(
            _fit_signed_gram,
            "The labels are applied twice and cancel. Lesson 4's functions take the plain K and "
            "multiply it by the labels themselves.",
        ),
        Mistake(
            _fit(weights=lambda alpha, X, Z, y: alpha @ Z),
            "Your θ leaves out the labels. A positive example is added to θ, and a negative one is "
            "subtracted.",
        ),
        Mistake(
            lambda *case: maps.transform_and_fit(*case)[0],
            "You return θ alone. The task asks for the pair of θ and θ₀.",
        ),
        Mistake(
            lambda phi, X, y, C: gram_matrix(np.array([phi(x) for x in X])),
            "You call `phi` on one example at a time. It takes the whole matrix at once.",
        ),
    ],
)
