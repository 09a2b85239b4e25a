import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

from course_svm import (
    dual_function,
    lagrangian,
    lagrangian_gradients,
    primal_value,
    solve_dual,
    solve_primal,
    theta_from_alpha,
)
from tests.steps.problems import cancer, generated, separable_iris

PAIR = [[-1], [1]], [-1, 1]


def balanced(y):
    """Some multipliers with Σ αy = 0."""
    alpha = np.arange(1.0, len(y) + 1)
    return alpha / np.where(y > 0, alpha[y > 0].sum(), alpha[y < 0].sum())


@given(generated(separable=False))
def test_the_gradients_match_finite_differences(data):
    X, y = data
    alpha, point = np.linspace(0, 1, len(y)), np.linspace(-1, 2, X.shape[1] + 1)
    numeric = approx_fprime(point, lambda p: lagrangian(p[:-1], p[-1], alpha, X, y), 1e-7)
    exact = lagrangian_gradients(point[:-1], point[-1], alpha, X, y)
    assert_allclose(np.r_[exact], numeric, atol=1e-5)


@given(generated(separable=True))
def test_the_lagrangian_lies_between_the_dual_and_the_primal(data):
    X, y = data
    alpha, (theta, theta0) = balanced(y), solve_primal(X, y)
    lowest = lagrangian(theta_from_alpha(alpha, X, y), 3.0, alpha, X, y)
    assert dual_function(alpha, X, y) == pytest.approx(lowest)
    between = lagrangian(2 * theta, 2 * theta0, alpha, X, y)
    assert lowest - 1e-12 <= between <= primal_value(2 * theta, 2 * theta0, X, y)


def assert_strong_duality(X, y):
    alpha, (theta, theta0) = solve_dual(X @ X.T, y), solve_primal(X, y)
    assert dual_function(alpha, X, y) == pytest.approx(primal_value(theta, theta0, X, y), rel=1e-8)
    assert_allclose(theta_from_alpha(alpha, X, y), theta, atol=1e-8 * abs(theta).max())


@given(generated(separable=True))
def test_the_two_optima_agree(data):
    assert_strong_duality(*data)


@pytest.mark.parametrize("load", [separable_iris, cancer])
def test_the_two_optima_agree_on_real_data(load):
    assert_strong_duality(*load())


def test_a_violation_of_up_to_a_millionth_is_feasible():
    assert primal_value([1 - 9e-7], 0, *PAIR) == pytest.approx(0.5, abs=1e-5)
    assert primal_value([1 - 2e-6], 0, *PAIR) == np.inf
    assert dual_function([0.5, 0.5 + 9e-7], *PAIR) == pytest.approx(0.5, abs=1e-5)
    assert dual_function([0.5, 0.5 + 2e-6], *PAIR) == -np.inf
    assert dual_function([-9e-7, -9e-7], *PAIR) == pytest.approx(0, abs=1e-5)
    assert dual_function([-2e-6, -2e-6], *PAIR) == -np.inf
