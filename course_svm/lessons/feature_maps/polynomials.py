"""Lesson 8: features of any degree, and their number."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from course_svm import AsSet, Exercise, Mistake

from ...steps import feature_maps as maps
from .._types import Array


def products(X: Array, monomials: Iterable[tuple[int, ...]]) -> Array:
    return np.column_stack([X[:, monomial].prod(axis=1) for monomial in monomials])


def _monomials(
    choose: Callable[[range, int], Any] = itertools.combinations_with_replacement,
    degrees: Callable[[int], Iterable[int]] = lambda degree: range(degree + 1),
) -> Callable[[Array, int], Array]:
    return lambda X, degree: products(
        X, (m for k in degrees(degree) for m in choose(range(X.shape[1]), k))
    )


def _each_exponent_up_to(X: Array, degree: int) -> Array:
    exponents = itertools.product(range(degree + 1), repeat=X.shape[1])
    return np.column_stack([(X**each).prod(axis=1) for each in exponents])


def _sums_for_products(X: Array, degree: int) -> Array:
    return np.log(maps.polynomial_features(np.exp(X), degree))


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
            "Some monomials occur several times: x₁x₂ and x₂x₁ are the same feature.",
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
            _monomials(degrees=lambda degree: [degree]),
            "You have only the monomials of exactly that degree. All lower degrees are needed too.",
        ),
        Mistake(
            _monomials(degrees=lambda degree: range(1, degree + 1)),
            "The constant is missing, so at degree 0 you have no column at all.",
        ),
        Mistake(
            _monomials(degrees=range),
            "You stop one degree too early, and at degree 0 have no column at all. A `range` "
            "leaves out its end.",
        ),
        Mistake(
            _monomials(degrees=lambda degree: [0, *range(1, degree)]),
            "The highest degree is missing. A `range` leaves out its end.",
        ),
        Mistake(
            _monomials(degrees=lambda degree: [0, *range(degree + 1)]),
            "The constant occurs twice. The product of no factors is 1 already.",
        ),
        Mistake(
            _monomials(degrees=lambda degree: range(max(degree, 1) + 1)),
            "Your result is right except at degree 0, where the constant is the only monomial.",
        ),
        Mistake(
            _monomials(itertools.permutations),
            "You list x₁x₂ and x₂x₁, but never x₁². Order does not matter in a product, and a "
            "variable may be repeated.",
        ),
        Mistake(
            lambda X, degree: np.hstack([X**k for k in range(degree + 1)]),
            "Powers of `X` give the constant once for each variable, and never a product of "
            "different variables.",
        ),
        Mistake(
            _each_exponent_up_to,
            "You let each exponent go up to the degree. The sum of the exponents must not exceed "
            "the degree.",
        ),
        Mistake(
            _sums_for_products,
            "You add the chosen variables, and sums of variables are still linear. A monomial is "
            "their product.",
        ),
    ],
)

POLYNOMIAL_DIMENSION = Exercise(
    maps.polynomial_dimension,
    points=1,
    visible=[(2, 2), (3, 3), (4, 1), (5, 0), (30, 2)],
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
            "Your count is too low by 1: the constant counts too.",
        ),
        Mistake(
            lambda d, degree: math.comb(d + degree - 1, degree),
            "That counts the monomials of exactly that degree, without the lower ones.",
        ),
        Mistake(
            lambda d, degree: (degree + 1) ** d,
            "You let each exponent go up to the degree. The sum of the exponents must not exceed "
            "the degree.",
        ),
        Mistake(
            lambda d, degree: math.comb(d, degree),
            "That chooses different variables, so x₁² is never counted. How many places does a row "
            "of stars and bars have?",
        ),
        Mistake(
            lambda d, degree: math.perm(d + degree, degree),
            "That is the numerator alone. The stars are all alike, so their order does not count.",
        ),
        Mistake(
            lambda d, degree: (d + 1) ** degree,
            "You count x₁x₂ and x₂x₁ separately. They are one monomial.",
        ),
        Mistake(
            lambda d, degree: math.comb(degree, d + degree),
            "The two numbers are swapped: `math.comb` takes the number of places first, and then "
            "how many to choose.",
        ),
    ],
)
