import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.datasets import load_diabetes
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale

from course_svm.steps.kernel_ridge import (
    kernel_ridge_predict,
    ridge_dual_objective,
    ridge_loo_residuals,
    ridge_primal_objective,
    solve_kernel_ridge,
)

rows, targets = map(scale, load_diabetes(return_X_y=True))
X, y, X_new = rows[:30], targets[:30], rows[30:50]
penalties = pytest.mark.parametrize("lam", [1e-3, 1, 40])


@penalties
def test_predictions_match_scikit_learn(lam):
    peer = KernelRidge(alpha=lam, kernel="rbf", gamma=0.1).fit(X, y)
    alpha = solve_kernel_ridge(rbf_kernel(X, gamma=0.1), y, lam)
    assert_allclose(alpha, peer.dual_coef_)
    assert_allclose(kernel_ridge_predict(alpha, rbf_kernel(X_new, X, 0.1)), peer.predict(X_new))


@penalties
def test_the_dual_recovers_ridge_regression_and_its_minimum(lam):
    theta = Ridge(alpha=lam, fit_intercept=False).fit(X, y).coef_
    alpha = solve_kernel_ridge(X @ X.T, y, lam)
    assert_allclose(X.T @ alpha, theta, atol=1e-8)
    assert ridge_dual_objective(alpha, X @ X.T, y, lam) == pytest.approx(
        -2 / lam * ridge_primal_objective(theta, X, y, lam)
    )


def test_a_generic_minimiser_of_each_objective_finds_the_same_model():
    theta = minimize(ridge_primal_objective, np.zeros(10), args=(X, y, 3)).x
    alpha = minimize(ridge_dual_objective, np.zeros(30), args=(X @ X.T, y, 3)).x
    assert_allclose(alpha, solve_kernel_ridge(X @ X.T, y, 3), atol=1e-4)
    assert_allclose(theta, X.T @ alpha, atol=1e-4)


@penalties
def test_loo_residuals_match_refitting_without_each_point(lam):
    peer = KernelRidge(alpha=lam, kernel="rbf", gamma=0.1)
    refitted = cross_val_predict(peer, X, y, cv=LeaveOneOut())
    assert_allclose(ridge_loo_residuals(rbf_kernel(X, gamma=0.1), y, lam), y - refitted)


def test_leaving_out_the_only_point_predicts_zero():
    assert ridge_loo_residuals([[5]], [3]) == pytest.approx([3])


@pytest.mark.parametrize("function", [solve_kernel_ridge, ridge_loo_residuals])
@pytest.mark.parametrize(
    ("K", "lam", "message"),
    [
        ([[1, 0], [0, 1]], 0, "lam must be positive"),
        ([[1, 3], [3, 1]], 1, "not positive definite"),
        ([[1, 1], [1, 1]], 1e-30, "lost in the rounding"),
        ([[1, 1], [0, 1]], 1, "not symmetric"),
        (np.eye(3), 1, "K has n = 3"),
    ],
)
def test_bad_input_is_named(function, K, lam, message):
    with pytest.raises(ValueError, match=message):
        function(K, [1, 2], lam)


@pytest.mark.parametrize("step", [solve_kernel_ridge, ridge_loo_residuals])
@pytest.mark.parametrize("shift", [1e6, 1e7, 1e9])
def test_a_lam_that_rounding_hides_is_refused(step, shift):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 4)) + shift
    with pytest.raises(ValueError, match="Raise lam, or centre X"):
        step(X @ X.T, rng.normal(size=50))
