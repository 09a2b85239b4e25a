"""Lesson 8: features of degree 2, and circles."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from course_svm import Exercise, Mistake

from ...steps import feature_maps as maps
from .._types import Array
from .polynomials import products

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
            "The constant comes last. It must come first, to match the first weight.",
        ),
        Mistake(
            lambda X: np.c_[np.ones(len(X)), (X**2).sum(axis=1)],
            "You add the two squares. Keep them apart, so that each can have its own weight.",
        ),
        Mistake(
            lambda X: maps.circle_features(X).T,
            "Your examples are columns. As in `X`, each example must be a row.",
        ),
        Mistake(
            lambda X: np.c_[np.ones(len(X)), X],
            "The coordinates are not squared, so a plane in these features is still a straight "
            "line.",
        ),
        Mistake(
            lambda X: np.c_[np.ones(len(X)), 2 * X],
            "You double the coordinates. In Python, `*` is a product and not a power.",
        ),
        Mistake(
            lambda X: np.c_[np.zeros(len(X)), X**2],
            "Your constant feature is 0, and no weight can make an offset out of that.",
        ),
        Mistake(
            lambda X: maps.circle_features(X) * [0.6, -1, -1],
            "You multiply by the circle's weights. Those are θ, which is learned later; φ does not "
            "depend on the circle.",
        ),
        Mistake(
            lambda X: np.array([1, X[0] ** 2, X[1] ** 2]),
            "`X[0]` is the first example, not the first coordinate. A coordinate is a column of "
            "`X`, and the constant needs a whole column too.",
        ),
        Mistake(
            lambda X: np.column_stack([1, X**2]),
            "A single 1 is not broadcast to a column here. The constant feature needs an entry for "
            "each example.",
        ),
        Mistake(
            lambda X: np.hstack([np.ones(len(X)), X**2]),
            "Your ones are a flat vector, which `np.hstack` cannot join to a matrix. They must "
            "form a column.",
        ),
    ],
)


def _quadratic(pairs: Callable[[range], Iterable[tuple[int, ...]]]) -> Callable[[Array], Array]:
    return lambda X: np.c_[np.ones(len(X)), X, products(X, pairs(range(X.shape[1])))]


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
            "The products of different variables are missing. Without them an ellipse cannot be "
            "rotated.",
        ),
        Mistake(
            _quadratic(lambda variables: itertools.combinations(variables, 2)),
            "The squares are missing: a variable is also paired with itself.",
        ),
        Mistake(
            _quadratic(lambda variables: itertools.product(variables, repeat=2)),
            "You list both x₁x₂ and x₂x₁. They are the same feature, so list it once.",
        ),
        Mistake(
            _quadratic(lambda v: [*zip(v, v), *itertools.combinations(v, 2)]),
            "The features are right, but in another order. The squares do not all come first: "
            "every product that starts with x₁ comes before any that starts with x₂.",
        ),
        Mistake(
            lambda X: maps.quadratic_features(X[:, :2]),
            "Your result is right in the plane, but you use only the first two variables. `X` may "
            "have any number of columns.",
        ),
        Mistake(
            _quadratic(lambda variables: [(i, j) for j in variables for i in range(j + 1)]),
            "Your result is right in the plane, but with three variables your order differs: x₁x₃ "
            "comes before x₂². Sort the pairs by their smaller index first.",
        ),
        Mistake(
            lambda X: maps.quadratic_features(X)[:, 1:],
            "The constant feature is missing. It comes first.",
        ),
        Mistake(
            lambda X: np.delete(maps.quadratic_features(X), np.s_[1 : 1 + X.shape[1]], axis=1),
            "The coordinates themselves are missing. Without them the centre of the curve is "
            "always the origin.",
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
            "Your circle is centred on (−a, −b). The minus before each bracket applies to its "
            "middle term too.",
        ),
        Mistake(
            lambda a, b, r: [r**2 - a**2 - b**2, a, b, -1, 0, -1],
            "The linear weights are half the right size. Multiply out one squared bracket again.",
        ),
        Mistake(
            lambda *circle: [-weight for weight in circle_weights(*circle)],
            "The circle is right, but your score is negative inside it.",
        ),
        Mistake(
            lambda a, b, r: [r**2 + a**2 + b**2, 2 * a, 2 * b, -1, 0, -1],
            "Only the constant is wrong. The minus before each bracket applies to its last term "
            "too.",
        ),
        Mistake(
            lambda a, b, r: [r**2 + a**2 + b**2, -2 * a, -2 * b, -1, 0, -1],
            "You apply the minus before each bracket only to its first term. It applies to all "
            "three.",
        ),
        Mistake(
            lambda a, b, r: [r - a**2 - b**2, 2 * a, 2 * b, -1, 0, -1],
            "The radius is not squared. The score must be 0 at the distance r from the centre.",
        ),
        Mistake(
            lambda a, b, r: [r**2 - a**2 - b**2, 2 * a, 2 * b, -1, -1],
            "You give five weights for six features. One that does not occur in the score still "
            "needs its place in the list.",
        ),
        Mistake(
            lambda a, b, r: [r**2 - a**2 - b**2, 2 * a, 2 * b, -1, -1, 0],
            "The weights are right, but in another order. In φ₂, x₁x₂ comes between the two "
            "squares.",
        ),
    ],
)
