"""Lesson 11: the kernel trick for the squared loss, where the dual is one linear system."""

import numpy as np

from ._inputs import Array, CrossGram, Gram, PerPoint, Points, Positive, Weights, checked


@checked
def ridge_primal_objective(theta: Weights, X: Points, y: PerPoint, lam: Positive = 1.0) -> float:
    """P(θ) = ½λ‖θ‖² + ½‖Xθ − y‖², for θ (d,), X (n, d) and real targets y (n,).

    >>> ridge_primal_objective([1], [[1], [2]], [1, 4], lam=3)
    3.5
    """
    residuals = y - X @ theta
    return float(lam * theta @ theta + residuals @ residuals) / 2


@checked
def ridge_dual_objective(alpha: PerPoint, K: Gram, y: PerPoint, lam: Positive = 1.0) -> float:
    """R(α) = αᵀKα + λ‖α‖² − 2αᵀy, with the plain K (n, n). Its minimum is −2/λ times the primal's.

    >>> ridge_dual_objective([1, -1], [[2, 1], [1, 2]], [3, 0])
    -2.0
    """
    return float(alpha @ K @ alpha + lam * alpha @ alpha - 2 * alpha @ y)


@checked
def solve_kernel_ridge(K: Gram, y: PerPoint, lam: Positive = 1.0) -> Array:
    """α = (K + λI)⁻¹y, of shape (n,), which minimises the dual. The primal's θ is Xᵀα.

    >>> solve_kernel_ridge([[2, 1], [1, 2]], [3, 0])
    array([ 1.125, -0.375])
    """
    return _solve_ridged(K, lam, y)


@checked
def kernel_ridge_predict(alpha: PerPoint, K_new: CrossGram) -> Array:
    """f(x) = Σₜ αₜ K(x, xₜ) for each row of K_new (m, n): (m,).

    >>> kernel_ridge_predict([1, -2], [[3, 1], [0, 1], [2, 1]])
    array([ 1., -2.,  0.])
    """
    return K_new @ alpha


@checked
def ridge_loo_residuals(K: Gram, y: PerPoint, lam: Positive = 1.0) -> Array:
    """yᵢ − f₋ᵢ(xᵢ) = αᵢ / [(K + λI)⁻¹]ᵢᵢ, where f₋ᵢ is trained without point i: (n,).

    >>> ridge_loo_residuals([[2, 1], [1, 2]], [3, 0])
    array([ 3., -1.])
    """
    inverse = _solve_ridged(K, lam, np.eye(len(K)))
    return inverse @ y / np.diag(inverse)


def _solve_ridged(K: Array, lam: float, right: Array) -> Array:
    """(K + λI)⁻¹ right, by Cholesky, which fails just where the dual has no single minimum."""
    from scipy.linalg import cho_factor, cho_solve
    from scipy.linalg.lapack import dpocon

    if np.any(np.abs(K - K.T) > 1e-6 * np.abs(K).max(initial=0)):
        raise ValueError("K is not symmetric: training needs the kernel of X with itself")
    system = K + lam * np.eye(len(K))
    lost = f"lam = {lam:g} is lost in the rounding of entries as large as {abs(K).max(initial=0):g}"
    remedy = "Raise lam, or centre X and standardise its features before you compute K"
    try:
        factor = cho_factor(system)
    except np.linalg.LinAlgError:
        raise ValueError(
            "K + lam·I is not positive definite: either K is not a kernel matrix (try is_psd), "
            f"or {lost}. {remedy}"
        ) from None
    # The relative error is about 1e-16 times the condition number, once the diagonal is made 1.
    root = np.sqrt(np.diag(system))
    norm = np.abs(system / np.outer(root, root)).sum(axis=0).max(initial=0)
    if len(K) and dpocon(factor[0] / root, norm)[0] < 1e-13:
        raise ValueError(f"rounding hides the solution: {lost}. {remedy}")
    return cho_solve(factor, right)
