"""Lesson 12: learning a weight for each feature."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_svm import Close, Exercise, Mistake

from ...steps import kernel_selection as steps
from ...steps.kernels import gaussian_kernel
from .._cases import overlapping
from .._types import Arguments, Array


def _weighted(term: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda X, Z, weights: np.exp(-term(weights, X[:, None] - Z).sum(axis=2))


WEIGHTED_GAUSSIAN_KERNEL = Exercise(
    steps.weighted_gaussian_kernel,
    points=2,
    visible=[
        ([[0, 0]], [[0, 9], [2, 9]], [0.25, 0]),
        ([[0, 0], [1, 1]], [[1, 0], [0, 2], [1, 1]], [2, 0.5]),
    ],
    hidden={
        "X and Z of different lengths": lambda rng: (
            rng.normal(size=(3, 4)),
            rng.normal(size=(5, 4)),
            rng.uniform(0.05, 0.6, 4),
        ),
        "square X and Z, and a weight of 0": lambda rng: (
            *rng.normal(size=(2, 3, 3)),
            rng.permutation([0, 1, 1]) * rng.uniform(0.1, 0.8, 3),
        ),
    },
    mistakes=[
        Mistake(
            _weighted(lambda w, gap: (w * gap) ** 2),
            "Your weights get squared along with the differences. Each multiplies a difference "
            "that is already squared.",
        ),
        Mistake(_weighted(lambda w, gap: w * abs(gap)), "The differences are not squared."),
        Mistake(
            _weighted(lambda w, gap: w * gap**2 / 2),
            "There is an extra factor ½ in the exponent. A weight corresponds to γ, not to 1/σ².",
        ),
        Mistake(
            lambda X, Z, weights: np.exp(-weights * (X[:, None] - Z) ** 2).sum(axis=2),
            "You add one Gaussian for each feature. The sum belongs inside the exponential.",
        ),
        Mistake(
            _weighted(lambda w, gap: -w * gap**2),
            "Your kernel grows with the distance. The minus sign is missing from the exponent.",
        ),
        Mistake(
            _weighted(lambda w, gap: gap**2 / w),
            "You divide by the weights, as by a variance. A weight corresponds to γ, and 0 must "
            "remove its feature.",
        ),
        Mistake(
            _weighted(lambda w, gap: w**0.5 * gap**2),
            "The square root of a weight would scale a difference before it is squared. A squared "
            "difference needs the weight itself.",
        ),
        Mistake(
            lambda X, Z, weights: gaussian_kernel(X * weights**0.5, Z, 1),
            "Only X is scaled. Both sets of points must be scaled in the same way.",
        ),
        Mistake(
            gaussian_kernel,
            "Lesson 9's kernel takes one γ for all features. Use the weights to scale the points "
            "before you call it.",
        ),
    ],
)


def _ascend(
    *,
    sign: int = 1,
    lower: float = 0,
    pairs: Callable[[Array, Array], Array] = np.outer,
    second: Callable[[float], float] = lambda norm: norm**-2,
    chain: Callable[[Array, Array], Array] = np.multiply,
    recomputed: bool = True,
    continued: bool = True,
) -> Callable[..., Array]:
    """Projected gradient ascent. The defaults are right, and each keyword makes one slip."""

    def ascend(X: Array, y: Array, weights: Array, eta: float, count: int) -> Array:
        squares, w = (X[:, None] - X) ** 2, weights
        for _ in range(count):
            K = np.exp(-squares @ (w if recomputed else weights))
            norm = float(np.linalg.norm(K))
            G = (pairs(y, y) - (y @ K @ y) * K * second(norm)) / (len(y) * norm)
            gradient = -np.tensordot(chain(G, K), squares)
            w = np.maximum(lower, (w if continued else weights) + sign * eta * gradient)
        return w

    return ascend


def _ascent(rng: Generator, eta: float, count: int) -> Arguments:
    return *overlapping(rng, 8, 3), rng.uniform(0.5, 1, 3), eta, count


def _overshoot(rng: Generator) -> Arguments:
    """The last feature only spreads the larger class, so a step takes its weight past 0."""
    X, y = overlapping(rng, 8, 3, positives=6)
    X[:, 2] = 0
    X[y > 0, 2] = rng.uniform(1, 1.5) * np.resize([1, -1], 6)
    return X, y, rng.uniform(0.01, 0.03, 3), 0.5, 2


OPTIMIZE_FEATURE_WEIGHTS = Exercise(
    steps.optimize_feature_weights,
    points=3,
    visible=[
        ([[0], [1]], [-1, 1], [1], 1.0, 1),
        ([[0], [1]], [-1, 1], [1], 0.5, 2),
        ([[-1, 0], [1, 0], [0, 1]], [1, 1, -1], [0.1, 0.1], 1.0, 1),
    ],
    hidden={
        "one step": lambda rng: _ascent(rng, 1.0, 1),
        "several steps": lambda rng: _ascent(rng, 1.5, 4),
        "a weight that reaches 0": _overshoot,
        "a start from weights of 0": lambda rng: (*overlapping(rng, 8, 3), np.zeros(3), 0.2, 1),
    },
    compare=Close(rtol=1e-4, atol=1e-4),
    mistakes=[
        Mistake(
            _ascend(sign=-1),
            "Your steps lower the alignment. We maximise it. Note that raising a weight lowers "
            "the entries of K.",
        ),
        Mistake(
            _ascend(lower=-np.inf),
            "A weight becomes negative, and then K is not a kernel matrix. After each step, every "
            "weight must be at least 0.",
        ),
        Mistake(
            _ascend(second=lambda norm: 0),
            "You treat ‖K‖ as a constant. It changes with the weights too, which gives the "
            "gradient its second term.",
        ),
        Mistake(
            _ascend(recomputed=False),
            "Your first step is right, but later ones repeat it. K and the gradient change "
            "whenever the weights do.",
        ),
        Mistake(
            _ascend(continued=False),
            "Every step starts from the first weights again. It should continue from where the "
            "last one ended.",
        ),
        Mistake(
            _ascend(chain=lambda G, K: G),
            "The factor K is missing from the gradient. The derivative of an exponential contains "
            "the exponential itself.",
        ),
        Mistake(
            _ascend(chain=np.matmul),
            "`G @ K` is a matrix product. The chain rule multiplies the two entry by entry.",
        ),
        Mistake(
            _ascend(second=lambda norm: 1 / norm),
            "The second term of G needs the square of ‖K‖ in its denominator.",
        ),
        Mistake(
            _ascend(pairs=np.dot),
            "For a vector, `y @ y.T` is one number. G needs the outer product: the table of all "
            "products of two labels.",
        ),
        Mistake(
            _ascend(pairs=np.multiply),
            "For a vector, `y * y.T` squares each label, since `.T` does nothing to it. G needs "
            "the product for every pair.",
        ),
        Mistake(
            lambda X, y, weights, eta, count: _ascend()(X, y, weights, 1, count),
            "The step size `eta` is unused.",
        ),
        Mistake(
            lambda X, y, weights, eta, count: _ascend()(X, y, weights, eta, 1),
            "Your result is that of one step, whatever `steps` says.",
        ),
        Mistake(
            lambda X, y, weights, eta, count: weights,
            "Your weights never move. Are the differences squared? If not, the terms for (a, b) "
            "and (b, a) cancel.",
        ),
    ],
)
