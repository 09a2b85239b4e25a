"""Generated points in the plane, for pictures. Each function returns X (n, 2) and y (n,) of ±1."""

import numpy as np

_ACROSS = np.array([0.8, 0.6])
_ALONG = np.array([-0.6, 0.8])
_CENTRE = np.array([1.5, 1.0])


def separable(n: int = 20, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Generated: two clouds with an empty band between them, which misses the origin."""
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(n) < n // 2, -1.0, 1.0)
    across = y * (0.5 + np.abs(rng.normal(0.4, 0.7, n)))
    return _placed(across, rng.uniform(-2, 2, n)), y


def overlapping(n: int = 60, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Generated: two Gaussian clouds that overlap."""
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(n) < n // 2, -1.0, 1.0)
    return _placed(y + rng.normal(0, 0.8, n), rng.normal(0, 1, n)), y


def circle(n: int = 100, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Generated: points of [−1, 1]², +1 inside the circle of radius √0.6 and none very near it."""
    X = np.random.default_rng(seed).uniform(-1, 1, (2 * n + 50, 2))
    inside = 0.6 - (X**2).sum(axis=1)
    clear = np.abs(inside) > 0.08
    return X[clear][:n], np.sign(inside[clear][:n])


def _placed(across: np.ndarray, along: np.ndarray) -> np.ndarray:
    return _CENTRE + np.outer(across, _ACROSS) + np.outer(along, _ALONG)
