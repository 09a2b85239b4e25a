"""Lesson 12: judging, choosing and learning kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..checking.compare import Close
from ..checking.exercise import Arguments, Exercise, Mistake
from ..checking.values import Array
from ..steps import kernel_selection as steps
from ..steps.dual import gram_matrix, kernel_margin
from ..steps.kernels import fit_kernel_svm, gaussian_kernel
from ._cases import balanced, labels, overlapping, separable


def _line(*x: float) -> Array:
    return np.outer(x, x).astype(float)


def _folded(rng: Generator, sizes: list[int], gaussian: bool) -> Arguments:
    """The first two folds hold both classes, so every training set does."""
    X, y = overlapping(rng, sum(sizes), 2)
    y[:2] = y[sizes[0] : sizes[0] + 2] = [1, -1]
    folds = rng.permutation(len(sizes)).repeat(sizes)
    K = gaussian_kernel(X, X, 1.5) if gaussian else gram_matrix(X + 2)
    order = rng.permutation(len(y))
    return K[np.ix_(order, order)], y[order], rng.uniform(1, 5), folds[order]


def _wrong_by_fold(
    K: Array, y: Array, C: float, folds: Array, *, peek: bool = False, offset: bool = True
) -> list[Array]:
    wrong = []
    for fold in np.unique(folds):
        test, train = folds == fold, (folds != fold) | peek
        alpha, theta0 = fit_kernel_svm(K[np.ix_(train, train)], y[train], C)
        wrong.append(y[test] * (K[np.ix_(test, train)] @ (alpha * y[train]) + offset * theta0) < 0)
    return wrong


CROSS_VALIDATION_ERROR = Exercise(
    steps.cross_validation_error,
    points=3,
    visible=[
        (_line(1, 2, 5, 6), [-1, -1, 1, 1], 10.0, np.array([0, 1, 0, 1])),
        (_line(1, 2, 6, 7, 14), [-1, -1, -1, 1, 1], 10.0, np.array([0, 1, 0, 0, 1])),
    ],
    hidden={
        "folds of equal size": lambda rng: _folded(rng, [5, 5, 5], gaussian=True),
        "folds of different sizes": lambda rng: _folded(rng, [8, 5, 2], gaussian=True),
        "data far from the origin": lambda rng: _folded(rng, [9, 8], gaussian=False),
    },
    mistakes=[
        Mistake(
            lambda *case: np.concatenate(_wrong_by_fold(*case, peek=True)).mean(),
            "That is the training error: the SVM has seen the fold that tests it. Train a new "
            "one for each fold, on the other folds alone.",
        ),
        Mistake(
            lambda *case: np.mean([wrong.mean() for wrong in _wrong_by_fold(*case)]),
            "You average the folds' error rates, so a point in a small fold counts for more. "
            "Every point should count the same.",
        ),
        Mistake(
            lambda *case: np.concatenate(_wrong_by_fold(*case, offset=False)).mean(),
            "The held-out points are scored without the offset θ₀.",
        ),
        Mistake(
            lambda *case: 1 - steps.cross_validation_error(*case),
            "That is the accuracy. The task asks for the share of mistakes.",
        ),
        Mistake(
            lambda *case: np.concatenate(_wrong_by_fold(*case)).sum(),
            "That is the number of mistakes. The task asks for their share of all points.",
        ),
    ],
)


def _multipliers(rng: Generator, scale: float) -> Arguments:
    """The longest feature vector is no support vector."""
    X, y = separable(rng, 7, 3, positives=3)
    lengths = np.linalg.norm(X, axis=1)
    alpha = balanced(rng.uniform(0.2, 2, 7) * (lengths < lengths.max()), y)
    return alpha / scale**2, gram_matrix(scale * X), y


NORMALIZED_MARGIN = Exercise(
    steps.normalized_margin,
    points=1,
    visible=[
        ([0.5, 0.5], _line(2, 4), [-1, 1]),
        ([0, 0.125, 0.125], _line(-5, -1, 3), [-1, -1, 1]),
    ],
    hidden={
        "short feature vectors": lambda rng: _multipliers(rng, 0.1),
        "long feature vectors": lambda rng: _multipliers(rng, 30),
    },
    mistakes=[
        Mistake(kernel_margin, "That is the raw margin, which doubles when the features do."),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / K.diagonal().max(),
            "A diagonal entry of K is a squared length, and the margin is a length.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / K.diagonal().mean() ** 0.5,
            "You divide by a typical length. R is the radius of a ball that holds every example.",
        ),
        Mistake(
            lambda alpha, K, y: kernel_margin(alpha, K, y) / K.diagonal()[alpha > 0].max() ** 0.5,
            "R is taken over the support vectors only. The ball must hold every example.",
        ),
    ],
)


def memorizer_margin(p: Any, q: Any) -> Any:
    """The hard margin when K = I, with p positive and q negative examples."""
    return ((p + q) / (4 * p * q)) ** 0.5


MEMORIZER_MARGIN = Exercise(
    memorizer_margin,
    points=2,
    symbolic=True,
    visible=[(2, 2), (1, 3), (8, 2)],
    hidden={
        "more positive examples": lambda rng: (rng.integers(20, 90), rng.integers(1, 20)),
        "more negative examples": lambda rng: (rng.integers(1, 20), rng.integers(20, 90)),
    },
    mistakes=[
        Mistake(
            lambda p, q: (p + q) ** -0.5,
            "That is right for equal classes only. With unequal ones, the constraint Σαy = 0 "
            "gives the two classes different multipliers.",
        ),
        Mistake(
            lambda p, q: (p + q) / (4 * p * q),
            "That is 1/‖θ‖², the square of the margin.",
        ),
        Mistake(
            lambda p, q: 1 / memorizer_margin(p, q),
            "That is ‖θ‖. One more step gives the margin.",
        ),
        Mistake(
            lambda p, q: ((p + q) / (2 * p * q)) ** 0.5,
            "Your ‖θ‖² is half what it should be. It adds up over both classes, and the dual's "
            "optimal value is only ½‖θ‖².",
        ),
    ],
)


def _labelled_gram(rng: Generator, positives: int) -> Arguments:
    X, y = overlapping(rng, 8, 3, positives)
    return gram_matrix(X), y


KERNEL_ALIGNMENT = Exercise(
    steps.kernel_alignment,
    points=1,
    visible=[
        ([[3, -3], [-3, 3]], [1, -1]),
        ([[3, 0], [0, 4]], [1, -1]),
        ([[2, 1, 0], [1, 1, 0], [0, 0, 3]], [1, 1, -1]),
    ],
    hidden={
        "equal classes": lambda rng: _labelled_gram(rng, 4),
        "unequal classes": lambda rng: _labelled_gram(rng, 2),
    },
    mistakes=[
        Mistake(
            lambda K, y: y @ K @ y / np.linalg.norm(K),
            "A cosine divides by the lengths of both matrices. The length of yyᵀ is missing.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / np.linalg.norm(K) / np.linalg.norm(y),
            "You divide by the length of the vector y. The matrix yyᵀ has n² entries of ±1.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / len(y) / np.sum(K**2),
            "You divide by the squared length of K, so scaling K changes your answer.",
        ),
        Mistake(
            lambda K, y: y @ K @ y / len(y) / np.linalg.norm(K, 2),
            "For a matrix, `np.linalg.norm(K, 2)` is the largest singular value. Here K is "
            "measured as one long vector of entries.",
        ),
    ],
)

COMBINE_KERNELS = Exercise(
    steps.combine_kernels,
    points=1,
    visible=[
        ([[[4, 0], [0, 4]], [[8, 4], [4, 8]]], [0.25, 0.75]),
        ([[[1, 2, 3]], [[0, 1, 0]]], [2, 1]),
    ],
    hidden={
        "as many kernels as rows and columns": lambda rng: (
            rng.normal(size=(3, 3, 3)),
            rng.dirichlet(np.ones(3)),
        ),
        "matrices that are not square, weights of any sum": lambda rng: (
            rng.normal(size=(4, 2, 5)),
            rng.uniform(0, 3, 4),
        ),
    },
    mistakes=[
        Mistake(
            lambda kernels, weights: (kernels * weights).sum(axis=0),
            "Your weights are spread along the last axis, the columns. Each belongs to one whole "
            "matrix, on the first axis.",
        ),
        Mistake(
            lambda kernels, weights: np.average(kernels, axis=0, weights=weights),
            "You rescale the weights to add up to 1. Use them as they are given.",
        ),
        Mistake(
            lambda kernels, weights: steps.combine_kernels(kernels, weights) / len(weights),
            "You take the mean of the weighted matrices. The task asks for their sum.",
        ),
    ],
)


def _views(rng: Generator, redundant: bool) -> Arguments:
    """Three kernels that each see the labels through noise. A fourth may be the first's noise."""
    y = labels(rng, 12)
    noises = [gram_matrix(rng.normal(size=(12, 4))) / 4 for _ in range(3)]
    kernels = [rng.uniform(0.3, 1) * np.outer(y, y) + noise for noise in noises]
    return rng.permutation(np.array([*kernels, noises[0]] if redundant else kernels)), y


def _nearest(kernels: Array, y: Array) -> Array:
    return np.linalg.lstsq(kernels.reshape(len(kernels), -1).T, np.outer(y, y).ravel())[0]


def _alignments(kernels: Array, y: Array) -> Array:
    return np.array([steps.kernel_alignment(K, y) for K in kernels])


def _shares(v: Array) -> Array:
    return v / v.sum()


def _unscaled(kernels: Array, y: Array) -> Array:
    weights = steps.optimize_kernel_weights(kernels, y)
    K = steps.combine_kernels(kernels, weights)
    return weights * (y @ K @ y) / np.sum(K**2)


OPTIMIZE_KERNEL_WEIGHTS = Exercise(
    steps.optimize_kernel_weights,
    points=3,
    visible=[
        ([[[1, 0], [0, 0]], [[0, 0], [0, 4]]], [1, -1]),
        ([[[1, 1], [1, 1]], [[1, 0], [0, 1]]], [1, -1]),
        (np.array([_line(1, 1, 0) + 1, _line(0, 0, 1), np.ones((3, 3))]), [1, 1, -1]),
    ],
    hidden={
        "kernels that all help": lambda rng: _views(rng, redundant=False),
        "a kernel that would need a negative weight": lambda rng: _views(rng, redundant=True),
    },
    compare=Close(atol=5e-3),
    mistakes=[
        Mistake(
            _unscaled,
            "That is v, the nearest combination. Its direction is right; now scale it onto the "
            "simplex.",
        ),
        Mistake(
            lambda kernels, y: _shares(_nearest(kernels, y)),
            "Nothing keeps your weights from going negative, and a difference of kernels need "
            "not be a kernel.",
        ),
        Mistake(
            lambda kernels, y: _shares(_nearest(kernels, y).clip(0)),
            "You solve without the constraint and cut off negative weights afterwards. The other "
            "weights were relying on them: the solver must know that v ≥ 0.",
        ),
        Mistake(
            lambda kernels, y: _shares(_alignments(kernels, y)),
            "You weight each kernel by its own alignment. That ignores how the kernels overlap, "
            "and how large each is.",
        ),
        Mistake(
            lambda kernels, y: np.eye(len(kernels))[_alignments(kernels, y).argmax()],
            "You pick the best single kernel, but a mixture can align better than any one.",
        ),
    ],
)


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
            "There is a ½ too many in the exponent. A weight plays the part of γ, not of 1/σ².",
        ),
        Mistake(
            lambda X, Z, weights: np.exp(-weights * (X[:, None] - Z) ** 2).sum(axis=2),
            "You add one Gaussian for each feature. The sum belongs inside the exponential.",
        ),
    ],
)


def _climb(
    sign: int = 1, floor: float = 0, quotient: bool = True, afresh: bool = True
) -> Callable[..., Array]:
    def climb(X: Array, y: Array, weights: Array, eta: float, count: int) -> Array:
        squares, w = (X[:, None] - X) ** 2, weights
        for _ in range(count):
            K = np.exp(-squares @ (w if afresh else weights))
            slope = np.outer(y, y) - quotient * (y @ K @ y) * K / np.sum(K**2)
            gradient = -np.tensordot(slope * K, squares) / (len(y) * np.linalg.norm(K))
            w = np.maximum(floor, w + sign * eta * gradient)
        return w

    return climb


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
        ([[0], [1]], [-1, 1], [1], 1.0, 2),
        ([[-1, 0], [1, 0], [0, 1]], [1, 1, -1], [0.1, 0.1], 1.0, 1),
    ],
    hidden={
        "one step": lambda rng: _ascent(rng, 1.0, 1),
        "several steps": lambda rng: _ascent(rng, 1.0, 4),
        "a weight that reaches 0": _overshoot,
    },
    compare=Close(rtol=1e-4, atol=1e-4),
    mistakes=[
        Mistake(
            _climb(sign=-1),
            "Your steps lower the alignment. We climb it; and mind that raising a weight lowers "
            "the entries of K.",
        ),
        Mistake(
            _climb(floor=-np.inf),
            "A weight goes negative, and then K is no kernel. Each step must end at 0 or above.",
        ),
        Mistake(
            _climb(quotient=False),
            "You treat ‖K‖ as a constant. It changes with the weights too, which gives the "
            "gradient its second term.",
        ),
        Mistake(
            _climb(afresh=False),
            "Your first step is right, but later ones repeat it. K and the gradient change "
            "whenever the weights do.",
        ),
    ],
)

EXERCISES = [
    CROSS_VALIDATION_ERROR,
    NORMALIZED_MARGIN,
    MEMORIZER_MARGIN,
    KERNEL_ALIGNMENT,
    COMBINE_KERNELS,
    OPTIMIZE_KERNEL_WEIGHTS,
    WEIGHTED_GAUSSIAN_KERNEL,
    OPTIMIZE_FEATURE_WEIGHTS,
]
