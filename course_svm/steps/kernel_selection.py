"""Lesson 12: judging kernels, choosing among them and learning their parameters."""

from typing import Annotated

import numpy as np

from ._inputs import (
    Array,
    Count,
    Gram,
    Labels,
    OtherPoints,
    Penalty,
    PerPoint,
    Points,
    Positive,
    Shape,
    checked,
    non_negative,
    require_both_classes,
)
from .dual import discriminant, kernel_margin
from .kernels import fit_kernel_svm, gaussian_kernel
from .margins import classify

Folds = Annotated[
    Array, Shape("n", "whole numbers that name each point's fold", lambda v: v % 1 == 0)
]
FeatureWeights = Annotated[Array, non_negative("d")]
KernelWeights = Annotated[Array, non_negative("k")]
Grams = Annotated[Array, Shape("k n n")]
CrossGrams = Annotated[Array, Shape("k m n")]


@checked
def cross_validation_error(K: Gram, y: Labels, C: Penalty, folds: Folds) -> float:
    """The share of all n points misclassified by an SVM trained without their own fold.

    folds[t] is the number of the fold that holds point t, so `range(n)` leaves one out at a time.

    >>> x = np.array([-2, -1, 1, 2])
    >>> cross_validation_error(np.outer(x, x), [-1, -1, 1, 1], 10, folds=[0, 1, 1, 0])
    0.0
    """
    require_both_classes(y)
    mistakes = 0
    for fold in np.unique(folds):
        test, train = folds == fold, folds != fold
        missing = {-1, 1} - set(y[train])
        if missing:
            raise ValueError(
                f"fold {fold:g} holds every point of class {max(missing):+d}, which leaves none to "
                "train on: spread each class over at least two folds"
            )
        alpha, theta0 = fit_kernel_svm(K[np.ix_(train, train)], y[train], C)
        scores = discriminant(alpha, theta0, K[np.ix_(test, train)], y[train])
        mistakes += np.sum(classify(scores) != y[test])
    return float(mistakes / len(y))


@checked
def normalized_margin(alpha: PerPoint, K: Gram, y: Labels) -> float:
    """(αᵀQα)^(−1/2) / √max Kᵢᵢ: the margin in units of the longest feature vector.

    >>> normalized_margin([0.125, 0.125], [[4, -4], [-4, 4]], [1, -1])
    1.0
    """
    if not np.any(np.diag(K) > 0):
        raise ValueError("K has no positive diagonal entry, so there is no length to compare with")
    return float(kernel_margin(alpha, K, y) / np.sqrt(np.diag(K).max()))


@checked
def weighted_gaussian_kernel(X: Points, Z: OtherPoints, weights: FeatureWeights) -> Array:
    """exp(−Σⱼ wⱼ (xⱼ − zⱼ)²) for each row x of X and z of Z, shape (n, m).

    >>> weighted_gaussian_kernel([[0, 0]], [[0, 9], [1, 9]], [np.log(2), 0])
    array([[1. , 0.5]])
    """
    return gaussian_kernel(X * np.sqrt(weights), Z * np.sqrt(weights), 1.0)


@checked
def combine_kernels(kernels: CrossGrams, weights: KernelWeights) -> Array:
    """Σₖ wₖ Kₖ for k matrices of one shape. The weights are used as given, and none is negative.

    >>> combine_kernels([[[4, 0]], [[0, 4]]], [0.25, 0.75])
    array([[1., 3.]])
    """
    return np.tensordot(weights, kernels, axes=1)


@checked
def kernel_alignment(K: Gram, y: Labels) -> float:
    """yᵀKy / (n ‖K‖), the cosine between K and the ideal kernel yyᵀ; Frobenius norm, uncentred.

    >>> kernel_alignment([[3, -3], [-3, 3]], [1, -1])
    1.0
    """
    if not K.any():
        raise ValueError("K is all zeros, so it makes no angle with the labels")
    return float(y @ K @ y / (len(y) * np.linalg.norm(K)))


@checked
def centered_alignment(K: Gram, y: Labels) -> float:
    """The cosine between K and yyᵀ after the features and the labels are shifted to mean 0.

    Like the SVM with an offset, it does not depend on where the feature space's origin is.

    >>> centered_alignment([[1, 3], [3, 9]], [1, -1])
    1.0
    """
    require_both_classes(y)
    centered = K - K.mean(axis=0) - K.mean(axis=1, keepdims=True) + K.mean()
    length = np.linalg.norm(centered)
    if length <= 1e-12 * np.linalg.norm(K):
        raise ValueError(
            "K gives all points the same features, up to rounding, so centring leaves only zeros: "
            "centre X before you compute K"
        )
    y = y - y.mean()
    return float(y @ centered @ y / ((y @ y) * length))


@checked
def optimize_kernel_weights(kernels: Grams, y: Labels) -> Array:
    """The weights w ≥ 0, Σw = 1, whose combination of k kernels has the largest alignment, (k,).

    The combination at the smallest angle to yyᵀ is the nearest one: minimise ‖Σ vₖKₖ − yyᵀ‖ over
    v ≥ 0, then w = v / Σv. The answer is unique if the kernels are linearly independent.

    >>> optimize_kernel_weights([np.ones((2, 2)), np.eye(2)], [1, -1])
    array([0., 1.])
    """
    from scipy.optimize import nnls

    if not np.any(y @ kernels @ y > 0):
        raise ValueError("no kernel has a positive alignment with y, so no mixture has one")
    columns = kernels.reshape(len(kernels), -1).T
    sizes = np.linalg.norm(columns, axis=0)
    sizes[sizes == 0] = 1
    v = nnls(columns / sizes, np.outer(y, y).ravel())[0] / sizes
    return v / v.sum()


@checked
def optimize_feature_weights(
    X: Points, y: Labels, weights: FeatureWeights, eta: Positive, steps: Count
) -> Array:
    """Raise the alignment A of the weighted Gaussian: `steps` times, w ← max(0, w + η ∇A). (d,).

    ∂A/∂wⱼ = −Σₐᵦ Sₐᵦ (xₐⱼ − xᵦⱼ)², where S = K ∘ (yyᵀ/n − A K/‖K‖) / ‖K‖. A is not concave in w,
    so the result depends on the starting `weights`.

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> optimize_feature_weights(X, [-1, -1, 1, 1], [1, 1], eta=5, steps=10).round(1)
    array([3.8, 0. ])
    """
    require_both_classes(y)
    X = X - X.mean(axis=0)  # the expanded squares below would cancel far from the origin
    weights = weights.copy()
    for _ in range(int(steps)):
        K = weighted_gaussian_kernel(X, X, weights)
        norm = np.linalg.norm(K)
        S = K * (np.outer(y, y) / len(y) - kernel_alignment(K, y) * K / norm) / norm
        gradient = 2 * np.sum(X * (S @ X), axis=0) - 2 * S.sum(axis=1) @ X**2
        weights = np.maximum(0, weights + eta * gradient)
    return weights
