import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn import metrics
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

from course_svm import (
    adagrad,
    adagrad_update,
    hinge_loss,
    hinge_subgradient,
    hinge_subgradient_step,
    solve_soft_dual,
    subgradient_descent,
)

C = 0.05
small_vectors = st.lists(st.integers(-3, 3), min_size=2, max_size=2).map(np.array)


@pytest.fixture(scope="module")
def cancer():
    X, y = load_breast_cancer(return_X_y=True)
    return scale(X[::4]), 2.0 * y[::4] - 1


def objective(theta, X, y):
    return theta @ theta / 2 + C * len(y) * metrics.hinge_loss(y, X @ theta)


def qp_optimum(X, y):
    return objective((solve_soft_dual(X @ X.T, y, C, offset=False) * y) @ X, X, y)


def test_hinge_loss_is_scikit_learns(cancer):
    X, y = cancer
    theta = np.random.default_rng(0).normal(size=30)
    assert hinge_loss(theta, X, y).mean() == pytest.approx(metrics.hinge_loss(y, X @ theta))


@given(small_vectors, small_vectors, small_vectors, st.sampled_from([-1, 1]))
def test_the_subgradients_line_lies_below_the_loss(theta, other, x, y):
    line = hinge_loss(theta, [x], [y]) + hinge_subgradient(theta, x, y) @ (other - theta)
    assert line <= hinge_loss(other, [x], [y])


def test_at_the_kink_a_step_only_shrinks():
    assert hinge_subgradient_step([-1, 4], [1, 0], -1, 0.25, 3, 7).tolist() == [-0.75, 3]


def test_the_mean_step_follows_the_objectives_gradient(cancer):
    X, y = cancer
    theta = np.random.default_rng(1).normal(size=30)
    steps = [hinge_subgradient_step(theta, x, label, 0.1, C, len(y)) for x, label in zip(X, y)]
    gradient = approx_fprime(theta, objective, 1e-7, X, y)
    np.testing.assert_allclose(np.mean(steps, axis=0), theta - 0.1 * gradient, atol=1e-6)


def test_descent_is_its_steps_in_order(cancer):
    X, y = cancer
    order = np.random.default_rng(2).integers(len(y), size=60)
    theta = np.zeros(30)
    for t, i in enumerate(order, start=1):
        theta = hinge_subgradient_step(theta, X[i], y[i], 1 / t, C, len(y))
    np.testing.assert_allclose(subgradient_descent(X, y, C, order), theta)


def test_descent_reaches_the_qps_optimum(cancer):
    X, y = cancer
    theta = subgradient_descent(X, y, C, np.random.default_rng(3).integers(len(y), size=40_000))
    assert 1 <= objective(theta, X, y) / qp_optimum(X, y) < 1.01


def test_adagrad_reaches_the_qps_optimum(cancer):
    X, y = cancer

    def gradient(theta):
        return theta - C * (y * (y * (X @ theta) < 1)) @ X

    theta = adagrad(gradient, np.zeros(30), 0.05, 1e-8, 1500)
    assert 1 <= objective(theta, X, y) / qp_optimum(X, y) < 1.002


def test_adagrad_uses_the_diagonal_of_the_summed_outer_products():
    theta, G, full = np.zeros(3), np.zeros(3), np.zeros((3, 3))
    for g in np.random.default_rng(4).normal(size=(5, 3)):
        full += np.outer(g, g)
        root = np.sqrt(0.5 * np.eye(3) + np.diag(np.diag(full)))
        expected = theta - 0.3 * np.linalg.solve(root, g)
        theta, G = adagrad_update(theta, G, g, 0.3, 0.5)
        np.testing.assert_allclose([theta, G], [expected, np.diag(full)])


def test_no_steps_leave_the_start_and_inputs_are_not_changed():
    theta, G = np.ones(2), np.ones(2)
    adagrad_update(theta, G, [1, 2], 1, 1)
    unmoved = adagrad(np.negative, theta, 1, 1, 0)
    assert unmoved is not theta
    assert unmoved.tolist() == theta.tolist() == G.tolist() == [1, 1]
    assert subgradient_descent([[1, 2]], [1], 1, []).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (hinge_loss, ([1], [[1]], [0]), "labels of -1 or"),
        (hinge_subgradient, ([1], [1], 0), "a label of -1 or"),
        (hinge_subgradient, ([1], [1, 2], 1), "theta has d = 1"),
        (subgradient_descent, ([[1]], [1], 1, [1]), "X has rows 0 to 0"),
        (subgradient_descent, ([[1]], [1], 1, [-1]), "order must be whole"),
        (subgradient_descent, ([[1]], [1], np.inf, [0]), "C must be positive and finite"),
        (adagrad_update, ([1, 1], np.eye(2), [1, 1], 1, 1), r"G must have shape \(d\)"),
        (adagrad_update, ([1], [-1], [1], 1, 1), "G must be finite and 0 or more"),
        (adagrad_update, ([1], [0], [0], 1, 0), "eps must be positive"),
        (adagrad, (np.negative, [1], 1, 1, 2.5), "steps must be a whole number"),
        (adagrad, (lambda theta: theta * np.nan, [1], 1, 1, 1), "g must be finite"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
