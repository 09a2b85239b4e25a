"""Kernel ridge regression."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgWarning, cho_factor, cho_solve, lstsq
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ..solvers import EPS, Array
from ..solvers.blocks import Blocks, require_finite
from ..solvers.convexity import require_convex
from ._fitting import fitting, sample_weights
from ._kernels import KernelModel, copy_of


class KernelRidgeRegressor(MultiOutputMixin, RegressorMixin, KernelModel):
    """Minimise ½λ‖θ‖² + ½ Σᵢ (θᵀφ(xᵢ) − yᵢ)², by solving (K + λI)α = y. There is no offset.

    Parameters
    ----------
    lam : float, default=1.0
        λ, which scikit-learn's KernelRidge calls `alpha`.
    kernel, degree, gamma, coef0 : default="rbf", 3, "scale", 0.0
        As in `KernelSVC`.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n,) or (n, n_targets)
        α.
    X_fit_ : the training samples, or an empty array for a precomputed kernel.

    Examples
    --------
    >>> KernelRidgeRegressor(lam=5, kernel="linear").fit([[1], [2]], [2, 4]).predict([[3]])
    array([3.])
    """

    def __init__(
        self,
        lam: float = 1.0,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
    ) -> None:
        self.lam = lam
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on targets (n,) or (n, n_targets). Weights scale the squared errors."""
        with fitting(self):
            X = self._training_samples(X)
            if y is None:
                raise ValueError("fit requires y to be passed, but the target y is None")
            y = check_array(y, ensure_2d=False, dtype=float, input_name="y")
            check_consistent_length(X, y)
            root = np.sqrt(sample_weights(sample_weight, len(y)))
            alpha = _solve(self._blocks(X, X), root, self.lam, (root * y.T).T)
            self.dual_coef_ = (root * alpha.T).T
            precomputed = self.kernel == "precomputed"
            self.X_fit_ = np.empty((0, 0)) if precomputed else copy_of(X, np.arange(len(y)))
        return self

    def predict(self, X: Any) -> Array:
        """f(x) = Σᵢ αᵢ k(x, xᵢ) for each sample."""
        check_is_fitted(self)
        return require_finite(self._blocks(self._samples(X), self.X_fit_).dot(self.dual_coef_))


def _solve(kernel: Blocks, root: Array, lam: float, y: Array) -> Array:
    """`solve_kernel_ridge` for any number of targets, with rows and columns weighted by `root`."""

    def system() -> Array:
        """Made afresh for each attempt, which overwrites it so as to need no second matrix."""
        K = require_finite(kernel.rows())
        if not kernel.trusted:
            require_convex(K, offset=False)
        if np.any(root != 1):
            K *= root
            K *= root[:, None]
        K.flat[:: len(K) + 1] += lam
        return K.T

    try:
        factor = cho_factor(system(), lower=True, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:
        warnings.warn(
            f"K + λI is not positive definite at lam = {lam:g}, so this is a least-squares "
            "solution. Raise lam, or scale the features",
            LinAlgWarning,
            stacklevel=3,
        )
    else:
        return cho_solve(factor, y, check_finite=False)
    noise = EPS * len(y)  # Singular values below this share of the largest are rounding.
    return lstsq(system(), y, noise, overwrite_a=True, check_finite=False)[0]
