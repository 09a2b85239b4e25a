import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_svmlight_file
from sklearn.metrics import pairwise
from sklearn.preprocessing import MinMaxScaler, scale
from sklearn.svm import SVC

from course_svm.steps.dual import discriminant, dual_objective, kernel_margin
from course_svm.steps.kernels import (
    fit_kernel_svm,
    gaussian_kernel,
    is_psd,
    kernel_matrix,
    normalize_kernel,
    polynomial_kernel,
    quadratic_kernel_features,
)

X, Z = np.split(np.random.default_rng(0).normal(size=(19, 4)), [12])


@pytest.mark.parametrize(("degree", "gamma", "c"), [(1, 1, 0), (2, 0.5, 1), (5, 0.1, -2)])
def test_polynomial_kernel_matches_scikit_learn(degree, gamma, c):
    assert_allclose(
        polynomial_kernel(X, Z, degree, gamma, c),
        pairwise.polynomial_kernel(X, Z, degree, gamma, c),
    )


@pytest.mark.parametrize("gamma", [1e-3, 0.7, 20])
def test_gaussian_kernel_matches_scikit_learn(gamma):
    assert_allclose(gaussian_kernel(X, Z, gamma), pairwise.rbf_kernel(X, Z, gamma))


@pytest.mark.parametrize("shift", [1e6, 1e9])
def test_gaussian_kernel_keeps_its_digits_far_from_the_origin(shift):
    grid = np.round(X * 64) / 64  # so that shifting rounds nothing
    both = np.vstack([grid + shift, grid - shift])  # no centring helps here
    K = gaussian_kernel(both, both, 0.5)
    assert_allclose(K, np.kron(np.eye(2), pairwise.rbf_kernel(grid, gamma=0.5)), rtol=1e-13)
    assert_array_equal(K, K.T)
    assert_array_equal(np.diag(K), 1)


@pytest.mark.parametrize("d", [1, 2, 4])
def test_quadratic_kernel_features_reproduce_the_kernel(d):
    A, B = X[:, :d], Z[:, :d]
    assert_allclose(
        quadratic_kernel_features(A) @ quadratic_kernel_features(B).T, (1 + A @ B.T) ** 2
    )


def test_kernel_matrix_takes_any_objects_in_any_iterable():
    assert_allclose(kernel_matrix(np.dot, X, Z), X @ Z.T)
    assert kernel_matrix(pow, iter([2, 3]), iter([1, 2, 3])).tolist() == [[2, 4, 8], [3, 9, 27]]
    words = iter(["a", "b"])
    assert_array_equal(kernel_matrix(str.__eq__, words, words), np.eye(2))
    assert kernel_matrix(np.dot, [], Z).shape == (0, len(Z))


@pytest.mark.parametrize("size", [1e-12, 1, 1e12])
def test_is_psd_forgives_rounding_and_nothing_else_at_any_scale(size):
    assert is_psd(size * X @ X.T) is True  # rank 4 of 12
    assert is_psd(size * (X @ X.T - 1e-4 * np.eye(len(X)))) is False
    assert not is_psd(size * np.array([[2, 1], [0, 2]]))
    assert is_psd(np.zeros((3, 3)))


def test_normalize_kernel_gives_cosines():
    assert_allclose(normalize_kernel(X @ X.T), pairwise.cosine_similarity(X))
    assert_allclose(normalize_kernel(1e200 * X @ X.T), pairwise.cosine_similarity(X))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (gaussian_kernel, (X, Z[:, :3], 1), "X has d = 4"),
        (gaussian_kernel, (X, Z, -1), "gamma must be"),
        (polynomial_kernel, (X, Z, 1.5, 1, 1), "degree must be a whole number"),
        (polynomial_kernel, (1e6 * X, Z, 80, 1, 1), "degree 80 overflows"),
        (kernel_matrix, (np.multiply, X, Z), r"k\(a, b\) must be a single number"),
        (kernel_matrix, (lambda a, b: np.nan, X, Z), r"k\(a, b\) must be finite"),
        (is_psd, (X,), "does not fit"),
        (normalize_kernel, (np.diag([1, 0, 2]),), r"K\[1, 1\] is 0"),
        (fit_kernel_svm, (np.eye(2), [0, 1], 1), "labels of -1 or \\+1"),
        (fit_kernel_svm, (np.eye(2), [1, 1], 1), "one class"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize("C", [1, np.inf])
def test_xor_has_the_published_solution(C):
    corners, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-1, 1, 1, -1]
    K = polynomial_kernel(corners, corners, 2, 1, 1)
    alpha, theta0 = fit_kernel_svm(K, y, C)
    assert_allclose(alpha, 1 / 8)
    assert theta0 == pytest.approx(0, abs=1e-9)
    assert dual_objective(alpha, K, y) == pytest.approx(1 / 4)
    assert kernel_margin(alpha, K, y) == pytest.approx(np.sqrt(2))


@pytest.mark.parametrize("C", [0.01, 1])
def test_scores_match_svc_on_breast_cancer(C):
    rows, target = load_breast_cancer(return_X_y=True)
    train, test = np.split(scale(rows), [250])
    y = 2 * target[:250] - 1
    alpha, theta0 = fit_kernel_svm(gaussian_kernel(train, train, 0.03), y, C)
    assert_allclose(
        discriminant(alpha, theta0, gaussian_kernel(test, train, 0.03), y),
        SVC(C=C, gamma=0.03, tol=1e-9).fit(train, y).decision_function(test),
        atol=1e-4,
    )


@pytest.mark.parametrize(("C", "gamma", "percent"), [(1, 0.25, 96.15), (2, 2, 96.875)])
def test_svmguide1_has_the_published_accuracy(data_folder, C, gamma, percent):
    """LIBSVM's guide: the share of 4,000 test rows, with features scaled to [-1, 1].

    The dense QP on all 3,089 rows is slow, so it gets those near or inside a peer's margin, and the
    rest are then shown to satisfy their constraints, which proves the optimum to be the same.
    """
    (train, y), (test, truth) = (
        (rows.toarray(), 2 * labels - 1)
        for rows, labels in (
            load_svmlight_file(data_folder / f) for f in ("svmguide1", "svmguide1.t")
        )
    )
    scaler = MinMaxScaler((-1, 1)).fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    near = y * SVC(C=C, gamma=gamma).fit(train, y).decision_function(train) < 1.2
    alpha, theta0 = fit_kernel_svm(gaussian_kernel(train[near], train[near], gamma), y[near], C)

    def scores(rows):
        return discriminant(alpha, theta0, gaussian_kernel(rows, train[near], gamma), y[near])

    assert np.all(y[~near] * scores(train[~near]) > 1)
    margins = truth * scores(test)  # LIBSVM stops at 1e-3, which decides one row at C = 1
    assert np.sum(margins > 1e-3) <= round(40 * percent) <= np.sum(margins > -1e-3)
