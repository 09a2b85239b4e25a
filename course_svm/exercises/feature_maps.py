"""Lesson 8: feature maps."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..checking.arguments import Function, realised
from ..checking.compare import AfterMap, AsSet
from ..checking.exercise import Arguments, Exercise, Mistake
from ..checking.values import Array
from ..steps import feature_maps as maps
from ..steps.dual import gram_matrix, support_vectors
from ..steps.lagrangian import theta_from_alpha
from ..steps.soft_margin import soft_offset_median, solve_soft_dual
from ._cases import labels

CIRCLE_FEATURES = Exercise(
    maps.circle_features,
    points=1,
    visible=[([[2, -3]],), ([[1, 2], [0, -1], [3, 0.5]],)],
    hidden={
        "one example": lambda rng: (rng.normal(size=(1, 2)),),
        "as many examples as features": lambda rng: (rng.normal(size=(rng.integers(2, 4), 2)),),
        "many examples": lambda rng: (3 * rng.normal(size=(9, 2)),),
    },
    mistakes=[
        Mistake(
            lambda X: X**2,
            "The constant feature is missing. Its weight is what sets the size of the circle.",
        ),
        Mistake(
            lambda X: np.c_[X**2, np.ones(len(X))],
            "The constant comes last. It must come first, to meet the first weight.",
        ),
        Mistake(
            lambda X: np.c_[np.ones(len(X)), (X**2).sum(axis=1)],
            "You add the two squares. Keep them apart, so that each can have its own weight.",
        ),
        Mistake(
            lambda X: maps.circle_features(X).T,
            "Your examples are columns. As in `X`, each example must be a row.",
        ),
    ],
)


def _products(X: Array, monomials: Iterable[tuple[int, ...]]) -> Array:
    return np.column_stack([X[:, monomial].prod(axis=1) for monomial in monomials])


def _quadratic(pairs: Callable[[range], Iterable[tuple[int, ...]]]) -> Callable[[Array], Array]:
    return lambda X: np.c_[np.ones(len(X)), X, _products(X, pairs(range(X.shape[1])))]


QUADRATIC_FEATURES = Exercise(
    maps.quadratic_features,
    points=2,
    visible=[([[2, 3]],), ([[1, -2], [3, 0.5]],), ([[2, 3, 5]],)],
    hidden={
        "points in the plane": lambda rng: (rng.normal(size=(rng.integers(1, 7), 2)),),
        "one variable": lambda rng: (rng.normal(size=(5, 1)),),
        "three or more variables": lambda rng: (rng.normal(size=(4, rng.integers(3, 6))),),
    },
    mistakes=[
        Mistake(
            _quadratic(lambda variables: [(i, i) for i in variables]),
            "The products of different variables are missing. Without them no ellipse can tilt.",
        ),
        Mistake(
            _quadratic(lambda variables: itertools.combinations(variables, 2)),
            "The squares are missing: a variable is also paired with itself.",
        ),
        Mistake(
            _quadratic(lambda variables: itertools.product(variables, repeat=2)),
            "You list both x₁x₂ and x₂x₁. They are the same feature, and it comes once.",
        ),
        Mistake(
            _quadratic(lambda v: [*zip(v, v), *itertools.combinations(v, 2)]),
            "The right features in another order. The squares do not all come first: every "
            "product that starts with x₁ comes before any that starts with x₂.",
        ),
        Mistake(
            lambda X: maps.quadratic_features(X[:, :2]),
            "Right in the plane, but you use only the first two variables. `X` may have any "
            "number of columns.",
        ),
    ],
)


def circle_weights(a: Any, b: Any, r: Any) -> list[Any]:
    """The weights on (1, x₁, x₂, x₁², x₁x₂, x₂²) of r² minus the squared distance to (a, b)."""
    return [r**2 - a**2 - b**2, 2 * a, 2 * b, -1, 0, -1]


CIRCLE_WEIGHTS = Exercise(
    circle_weights,
    points=2,
    symbolic=True,
    visible=[(0, 0, 2), (1, 2, 3), (-3, 1, 2)],
    hidden={
        "the origin inside the circle": lambda rng: (*rng.uniform(-1, 1, 2), rng.uniform(2, 3)),
        "the origin outside it": lambda rng: (*rng.uniform(-4, -2, 2), rng.uniform(0.2, 0.8)),
    },
    mistakes=[
        Mistake(
            lambda a, b, r: [r**2, 2 * a, 2 * b, -1, 0, -1],
            "The constant feature collects every term without an x in it, and the radius is not "
            "the only one. What should the score be at the origin?",
        ),
        Mistake(
            lambda a, b, r: [r**2 - a**2 - b**2, -2 * a, -2 * b, -1, 0, -1],
            "Your circle is centred on (−a, −b). The minus before each bracket reaches its middle "
            "term too.",
        ),
        Mistake(
            lambda a, b, r: [r**2 - a**2 - b**2, a, b, -1, 0, -1],
            "The linear weights are half the right size. Multiply out one squared bracket again.",
        ),
        Mistake(
            lambda *circle: [-weight for weight in circle_weights(*circle)],
            "The right circle, but your score is negative inside it.",
        ),
    ],
)


def mean_offset(alpha: Array, K: Array, y: Array, C: float) -> float:
    """The mistaken offset that also averages over the multipliers at C."""
    return (y - K @ (alpha * y))[support_vectors(alpha)].mean()


def pins_the_offset(K: Array, y: Array, C: float) -> bool:
    """Whether some support vector is clearly free, so that θ₀ has one right value."""
    return bool(np.any(np.abs(solve_soft_dual(K, y, C) / C - 0.5) < 0.4))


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


def _training(rng: Generator, phi: Function, C: float, positives: int | None = None) -> Arguments:
    while True:
        X, y = rng.uniform(-1.5, 1.5, (12, 2)), labels(rng, 12, positives)
        X[y > 0] *= 0.6
        if pins_the_offset(gram_matrix(realised(phi)(X)), y, C):
            return phi, X, y, C


def _same_scores(phi: Function, X: Array, y: Array, C: float) -> AfterMap:
    return AfterMap(np.c_[realised(phi)(X), np.ones(len(X))])


SQUARES, CUBES = Function("powers", (2,)), Function("powers", (3,))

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
            rng, Function("waves", (2 * rng.normal(size=(2, 5)),)), 2.0
        ),
    },
    compare=_same_scores,
    mistakes=[
        Mistake(
            lambda phi, X, y, C: maps.transform_and_fit(np.asarray, X, y, C),
            "`phi` is never applied, so this is a straight boundary through the raw examples.",
        ),
        Mistake(
            _fit(weights=lambda alpha, X, Z, y: theta_from_alpha(alpha, X, y)),
            "Your θ is built from the raw examples. It lives in feature space, with one weight "
            "for each feature.",
        ),
        Mistake(
            _fit(weights=lambda alpha, X, Z, y: alpha),
            "You return the multipliers, one for each example. The task asks for the weights, one "
            "for each feature.",
        ),
        Mistake(
            lambda phi, X, y, C: maps.transform_and_fit(phi, X, y, np.inf),
            "That is the hard margin: `C` does not reach the solver.",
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
    ],
)


def _monomials(choose: Callable[[range, int], Any]) -> Callable[[Array, int], Array]:
    return lambda X, degree: _products(
        X, (m for k in range(degree + 1) for m in choose(range(X.shape[1]), k))
    )


POLYNOMIAL_FEATURES = Exercise(
    maps.polynomial_features,
    points=3,
    visible=[([[2], [-1]], 3), ([[2, 3], [1, -1]], 2), ([[2, 3, 5]], 3), ([[2, 3]], 0)],
    hidden={
        "degrees 0 and 1": lambda rng: [(rng.normal(size=(4, 3)), degree) for degree in (0, 1)],
        "few variables, high degree": lambda rng: (rng.normal(size=(3, 2)), rng.integers(4, 7)),
        "many variables": lambda rng: (rng.normal(size=(3, rng.integers(3, 6))), 3),
    },
    compare=AsSet(axis=1),
    mistakes=[
        Mistake(
            _monomials(lambda variables, k: {(i,) * k for i in variables}),
            "You have each variable's own powers, but no products of different variables.",
        ),
        Mistake(
            _monomials(lambda variables, k: itertools.product(variables, repeat=k)),
            "Some monomials come several times: x₁x₂ and x₂x₁ are the same feature.",
        ),
        Mistake(
            _monomials(itertools.combinations),
            "No variable is used twice in a product, so x₁² and x₁²x₂ are missing.",
        ),
        Mistake(
            lambda X, degree: maps.polynomial_features(X, degree)[:, 1:],
            "The constant is missing. It is the monomial of degree 0.",
        ),
        Mistake(
            lambda X, degree: _products(
                X, itertools.combinations_with_replacement(range(X.shape[1]), degree)
            ),
            "You have only the monomials of exactly that degree. All lower degrees belong too.",
        ),
    ],
)

POLYNOMIAL_DIMENSION = Exercise(
    maps.polynomial_dimension,
    points=1,
    visible=[(2, 2), (3, 3), (4, 1), (5, 0)],
    hidden={
        "degrees 0 and 1": lambda rng: [(rng.integers(6, 99), degree) for degree in (0, 1)],
        "many variables": lambda rng: (rng.integers(8, 30), rng.integers(2, 4)),
        "a degree above the number of variables": lambda rng: tuple(rng.integers([2, 4], [4, 9])),
    },
    mistakes=[
        Mistake(
            lambda d, degree: d**degree,
            "That counts ordered products of exactly that degree. It gives the rate of growth, "
            "not the number of monomials.",
        ),
        Mistake(
            lambda d, degree: maps.polynomial_dimension(d, degree) - 1,
            "One short: the constant counts too.",
        ),
        Mistake(
            lambda d, degree: math.comb(d + degree - 1, degree),
            "That counts the monomials of exactly that degree, without the lower ones.",
        ),
        Mistake(
            lambda d, degree: (degree + 1) ** d,
            "You let each exponent go up to the degree. It is their sum that may not pass it.",
        ),
    ],
)

EXERCISES = [
    CIRCLE_FEATURES,
    QUADRATIC_FEATURES,
    CIRCLE_WEIGHTS,
    TRANSFORM_AND_FIT,
    POLYNOMIAL_FEATURES,
    POLYNOMIAL_DIMENSION,
]
