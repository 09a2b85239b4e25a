import itertools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.preprocessing import PolynomialFeatures, scale
from sklearn.svm import SVC

from course_svm.steps.feature_maps import (
    circle_features,
    polynomial_dimension,
    polynomial_features,
    quadratic_features,
    transform_and_fit,
)


def test_a_plane_in_circle_features_is_a_circle():
    X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    assert_array_equal(circle_features(X) @ [0.6, -1, -1] > 0, np.hypot(*X.T) < np.sqrt(0.6))


def test_quadratic_features_come_lowest_degree_first():
    assert quadratic_features([[2, 5]]).tolist() == [[1, 2, 5, 4, 10, 25]]


@pytest.mark.parametrize(("d", "degree"), [(1, 5), (2, 0), (2, 1), (3, 3), (6, 4)])
def test_polynomial_features_match_scikit_learn(d, degree):
    X = np.random.default_rng(d).normal(size=(7, d))
    assert_allclose(polynomial_features(X, degree), PolynomialFeatures(degree).fit_transform(X))


@pytest.mark.parametrize(("d", "degree"), [(0, 3), (1, 4), (3, 0), (3, 3), (5, 2)])
def test_dimension_counts_the_tuples_of_exponents(d, degree):
    exponents = itertools.product(range(degree + 1), repeat=d)
    assert polynomial_dimension(d, degree) == sum(sum(e) <= degree for e in exponents)


def test_dimension_stays_exact_past_64_bits():
    whole = polynomial_dimension(784, 10)
    assert whole > 2**64
    assert whole == polynomial_dimension(783, 10) + polynomial_dimension(784, 9)


@pytest.mark.parametrize(
    ("shape", "degree", "dimension"), [((1, 784), 3, "80,931,145"), ((1797, 64), 4, "814,385")]
)
def test_a_map_too_large_is_refused_before_it_is_allocated(shape, degree, dimension):
    X = np.ones(shape)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{dimension} features.*polynomial_kernel"):
            polynomial_features(X, degree)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("degree", [-1, 2.5, np.nan, np.inf])
def test_a_degree_must_be_whole(degree):
    with pytest.raises(ValueError, match="degree must be a whole number"):
        polynomial_features([[1, 2]], degree)


def test_small_integers_do_not_wrap_and_huge_floats_are_refused():
    pixels = np.array([[255, 200]], dtype=np.uint8)
    assert circle_features(pixels).tolist() == [[1, 65025, 40000]]
    assert quadratic_features(pixels)[0, 4] == 51000
    with pytest.raises(ValueError, match="degree 4 overflows"):
        polynomial_features([[1e100]], 4)


def test_transform_and_fit_matches_svc_on_the_mapped_wine():
    wine = load_wine()
    X, y = scale(wine.data[:, [0, 6, 9]]), np.where(wine.target == 1, 1, -1)
    peer = SVC(kernel="linear", C=0.5, tol=1e-10).fit(PolynomialFeatures(2).fit_transform(X), y)
    theta, theta0 = transform_and_fit(quadratic_features, X, y, 0.5)
    assert_allclose([*theta, theta0], [*peer.coef_[0], *peer.intercept_], atol=1e-4)
    assert theta[0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("phi", [np.transpose, np.ravel, lambda X: X * np.nan, lambda X: None])
def test_a_bad_map_is_named(phi):
    with pytest.raises(ValueError, match=r"phi\(X\)"):
        transform_and_fit(phi, [[0, 1], [1, 0], [2, 2]], [1, -1, 1], 1)
