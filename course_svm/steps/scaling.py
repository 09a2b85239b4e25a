"""Lesson 13: training without the whole Gram matrix."""

from typing import Annotated

import numpy as np

from ._inputs import (
    Array,
    CrossGram,
    Gram,
    Labels,
    Number,
    Penalty,
    PerPoint,
    Points,
    Positive,
    Shape,
    checked,
    require_both_classes,
)

Order = Annotated[Array, Shape("visits")]
SupportRows = Annotated[Array, Shape("S")]
DualCoefficients = Annotated[Array, Shape("rows S")]
Frequencies = Annotated[Array, Shape("D d")]
Phases = Annotated[Array, Shape("D")]


@checked
def select_pair(alpha: PerPoint, scores: PerPoint, y: Labels, C: Penalty) -> tuple[int, int]:
    """The pair (i, j) that violates the optimality conditions most; ties go to the first.

    `scores` is K(α·y), without an offset, so point t implies the offset rₜ = yₜ − scoresₜ.
    i has the largest r among the points whose αy can rise, and j the smallest among those whose
    αy can fall. α is optimal when rᵢ ≤ rⱼ.

    >>> select_pair([0, 0, 0], [0, 0, 0], [-1, 1, 1], C=1)
    (1, 0)
    """
    require_both_classes(y)
    up, down = _room(alpha, y, C)
    if not (up.any() and down.any()):
        raise ValueError("no pair can move, so alpha breaks the constraint sum(alpha * y) = 0")
    r = y - scores
    i = np.argmax(np.where(up > 0, r, -np.inf))
    j = np.argmin(np.where(down > 0, r, np.inf))
    return int(i), int(j)


@checked
def smo_step(
    alpha: PerPoint,
    scores: PerPoint,
    i: int,
    j: int,
    K_i: PerPoint,
    K_j: PerPoint,
    y: Labels,
    C: Penalty,
) -> tuple[Array, Array]:
    """Maximise the dual over αᵢ and αⱼ, given rows i and j of K. Returns (alpha, scores).

    αᵢyᵢ rises and αⱼyⱼ falls by δ = (rᵢ − rⱼ) / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ), cut short at the box, where
    r = y − scores. Without curvature the dual is a straight line, and δ follows it up to the box.

    >>> smo_step([0, 0], [0, 0], 0, 1, [1, -1], [-1, 1], [1, -1], C=10)
    (array([0.5, 0.5]), array([ 1., -1.]))
    """
    i, j = _indices("i and j", np.array([i, j]), len(y))
    up, down = _room(alpha, y, C)
    slope = (y[i] - scores[i]) - (y[j] - scores[j])
    curvature = K_i[i] + K_j[j] - 2 * K_i[j]
    delta = np.clip(_peak(slope, curvature), -min(down[i], up[j]), min(up[i], down[j]))
    if np.isinf(delta):
        raise ValueError(f"no hard margin separates points {i} and {j}: use a finite C")
    alpha = alpha.copy()
    alpha[i] += y[i] * delta
    alpha[j] -= y[j] * delta
    return np.clip(alpha, 0, C), scores + delta * (K_i - K_j)


@checked
def svc_multipliers(
    support: SupportRows, dual_coef: DualCoefficients, intercept: Number, y: Labels
) -> tuple[Array, float]:
    """(α, θ₀) from the `support_`, `dual_coef_` and `intercept_` of a two-class `SVC`.

    scikit-learn stores αₜyₜ, for the support vectors only.

    >>> svc_multipliers([2, 0], [[-0.5, 0.5]], [3], y=[1, 1, -1])
    (array([0.5, 0. , 0.5]), 3.0)
    """
    if len(dual_coef) != 1:
        raise ValueError("dual_coef must have one row, as it has for two classes")
    rows = _indices("support", support, len(y))
    alpha = np.zeros(len(y))
    alpha[rows] = dual_coef[0] * y[rows]
    if np.any(alpha < 0):
        raise ValueError("the signs of dual_coef do not match y: pass the training labels")
    return alpha, intercept


@checked
def coordinate_descent_epoch(
    alpha: PerPoint, X: Points, y: Labels, C: Positive, order: Order
) -> Array:
    """One pass of LIBLINEAR's method on the linear dual without an offset. Returns alpha.

    For each t in `order`, αₜ ← clip(αₜ + (1 − yₜθᵀxₜ) / ‖xₜ‖², 0, C), with θ = Σ αyx kept up to
    date, so a visit costs O(d). A point at the origin gets αₜ = C.

    >>> coordinate_descent_epoch([0, 0], [[2, 0], [0, 1]], [1, -1], C=0.5, order=[0, 1])
    array([0.25, 0.5 ])
    """
    signed = y[:, None] * X
    curvature = np.sum(X**2, axis=1)
    alpha, theta = alpha.copy(), alpha @ signed
    for t in _indices("order", order, len(y)):
        new = min(max(alpha[t] + _peak(1 - signed[t] @ theta, curvature[t]), 0), C)
        if new != alpha[t]:
            theta += (new - alpha[t]) * signed[t]
            alpha[t] = new
    return alpha


@checked
def nystrom_features(K_new: CrossGram, K_landmarks: Gram) -> Array:
    """K_new K_landmarks^(−1/2): coordinates of m points in the span of n landmarks, (m, n).

    The root is the symmetric one. Eigenvalues up to 1e-10 of the largest count as zero and are
    left out, so landmarks may repeat.

    >>> nystrom_features([[2, 3]], [[4, 0], [0, 9]])
    array([[1., 1.]])
    """
    values, vectors = np.linalg.eigh(K_landmarks)
    size = np.abs(values).max(initial=0)
    if np.any(values < -1e-6 * size) or np.any(abs(K_landmarks - K_landmarks.T) > 1e-6 * size):
        raise ValueError("K_landmarks must be symmetric and positive semi-definite")
    keep = values > 1e-10 * size
    return K_new @ (vectors[:, keep] / np.sqrt(values[keep])) @ vectors[:, keep].T


@checked
def random_fourier_features(X: Points, frequencies: Frequencies, phases: Phases) -> Array:
    """√(2/D) cos(ωₖᵀx + bₖ) for each of D frequencies ωₖ (rows) and phases bₖ, shape (n, D).

    With ω drawn from N(0, 2γI) and b uniformly from [0, 2π), the inner product of two rows is an
    unbiased estimate of exp(−γ‖x − z‖²).

    >>> random_fourier_features([[1]], [[0], [np.pi]], [0, 0])
    array([[ 1., -1.]])
    """
    if not len(phases):
        raise ValueError("frequencies is empty: at least one is needed")
    return np.sqrt(2 / len(phases)) * np.cos(X @ frequencies.T + phases)


def _room(alpha: Array, y: Array, C: float) -> tuple[Array, Array]:
    """How far each αy can rise, and how far it can fall, before α leaves [0, C]."""
    inside = np.clip(alpha, 0, C)
    if np.any(abs(alpha - inside) > 1e-6 * inside.max(initial=1)):
        raise ValueError(f"alpha must lie between 0 and C = {C:g}")
    return np.where(y > 0, C - inside, inside), np.where(y > 0, inside, C - inside)


def _peak(slope: float, curvature: float) -> float:
    """The δ that maximises slope · δ − ½ curvature · δ²."""
    if curvature > 0:
        return slope / curvature
    return np.copysign(np.inf, slope) if slope else 0.0


def _indices(name: str, values: Array, n: int) -> list[int]:
    """`values` as row numbers."""
    if not np.all((values == np.floor(values)) & (values >= 0) & (values < n)):
        raise ValueError(f"{name} must be whole numbers from 0 to {n - 1}")
    return values.astype(int).tolist()
