"""A near-optimal start for a linear SVM with many more rows than features.

Mehrotra's interior-point method on the dual. K = XXᵀ has rank d, so by Woodbury's identity a Newton
step costs O(nd²), and a few dozen of them are enough whatever n and C are.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from .blocks import Array, Blocks, with_constant


def suits(K: Blocks, C: Array) -> bool:
    """Whether `warm_start` applies, and is likely to save time."""
    if not K.factored or not np.isfinite(C).all():
        return False
    n, d = K.left.shape
    return n >= max(1000, 10 * d) and d <= 1000


def warm_start(K: Blocks, y: Array, C: Array, offset: bool) -> Array | None:
    """A feasible β = yα with nearly every multiplier on the right bound, or None on failure."""
    with np.errstate(all="ignore"):
        (alpha, room), (excess, slack) = _central_path(K.left, y, C, offset)
        size = alpha.max()
        alpha = np.where(alpha < excess * size, 0.0, np.where(room < slack * size, C, alpha))
    alpha = np.clip(alpha, 0.0, C)
    if not np.isfinite(alpha).all():
        return None
    if offset:  # Rounding upset Σαy = 0. Take the surplus off the heavier class, the free first.
        surplus = alpha @ y
        heavy = np.flatnonzero(alpha * y * surplus > 0)
        heavy = heavy[np.argsort(alpha[heavy] / C[heavy])]
        before = np.cumsum(alpha[heavy]) - alpha[heavy]
        alpha[heavy] -= np.clip(abs(surplus) - before, 0.0, alpha[heavy])
    return alpha * y


def _central_path(X: Array, y: Array, C: Array, offset: bool) -> tuple[Array, Array]:
    """The rows (α, C − α) and their multipliers (yf − 1 where positive, ξ), near the optimum."""
    n, d = X.shape
    X = with_constant(X) if offset else X
    penalised = np.arange(X.shape[1]) < d
    x, z, w = np.array([C / 2, C / 2]), np.ones((2, n)), np.zeros(X.shape[1])
    for _ in range(80):
        products = x * z
        if not products.sum() > 1e-10 * x[0].sum():
            break
        weight = 1 / (z / x).sum(axis=0)
        scaled = X * np.sqrt(weight)[:, None]
        factor, failed = dpotrf(np.diag(penalised) + scaled.T @ scaled)
        if failed:
            break
        shortfall, imbalance = 1 - y * (X @ w), (x[0] * y) @ X - penalised * w
        target = np.zeros((2, n))  # What x · z should become: first 0, then a centred value.
        for predictor in (True, False):
            pull = shortfall + target[0] - target[1]
            dw = dpotrs(factor, imbalance + (weight * pull * y) @ X)[0]
            d_alpha = weight * (pull - y * (X @ dw))
            dx = np.array([d_alpha, -d_alpha])
            ratio = dx / x
            dz = target - z - z * ratio
            step = 1 / max(1.0, -ratio.min() / 0.995, -(dz / z).min() / 0.995)
            if predictor:
                reached = np.vdot(x + step * dx, z + step * dz) / products.sum()
                target = (reached**3 * products.mean() - dx * dz) / x
        x, z, w = x + step * dx, z + step * dz, w + step * dw
    return x, z
