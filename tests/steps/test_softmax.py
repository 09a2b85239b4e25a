import numpy as np
import pytest
from scipy import special
from scipy.optimize import approx_fprime, minimize
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from course_svm import (
    adagrad,
    ranking_loss,
    ranking_subgradient,
    softmax,
    softmax_gradient,
    softmax_loss,
)

X, y = load_wine(return_X_y=True)
X = scale(X)
W = np.random.default_rng(0).normal(size=(3, 13))


def flat(function, lam):
    return lambda w: np.ravel(function(w.reshape(W.shape), X, y, lam))


def test_softmax_is_scipys_even_far_from_zero():
    scores = np.random.default_rng(1).normal(size=(3, 4)) + [[0], [1000], [-1000]]
    np.testing.assert_allclose(softmax(scores), special.softmax(scores, axis=1))


def test_the_losses_are_scikit_learns():
    penalty = 0.3 * np.linalg.norm(W) ** 2
    log_loss = metrics.log_loss(y, special.softmax(X @ W.T, axis=1), normalize=False)
    assert softmax_loss(W, X, y, 0.3) == pytest.approx(log_loss + penalty)
    hinge = len(y) * metrics.hinge_loss(y, X @ W.T)
    assert ranking_loss(W, X, y, 0.3) == pytest.approx(hinge + penalty)


def test_the_loss_stays_exact_when_the_true_class_underflows():
    assert softmax_loss([[1000], [-1000]], [[1], [-1]], [1, 0], 0) == 4000


@pytest.mark.parametrize(
    ("loss", "gradient"), [(softmax_loss, softmax_gradient), (ranking_loss, ranking_subgradient)]
)
def test_gradients_match_finite_differences(loss, gradient):
    numeric = approx_fprime(W.ravel(), flat(loss, 0.3), 1e-7)
    np.testing.assert_allclose(gradient(W, X, y, 0.3).ravel(), numeric, atol=1e-4)


def test_the_softmax_minimum_is_logistic_regression():
    ours = minimize(flat(softmax_loss, 2), np.zeros(W.size), jac=flat(softmax_gradient, 2)).x
    theirs = LogisticRegression(fit_intercept=False, tol=1e-10)
    theirs.fit(X, y, sample_weight=np.full(len(y), 1 / 4))  # Its default penalty is λ = 1/2.
    np.testing.assert_allclose(ours, theirs.coef_.ravel(), atol=1e-4)


def test_the_ranking_minimum_is_liblinears():
    ours = adagrad(flat(ranking_subgradient, 10), np.zeros(W.size), 0.05, 1e-8, 1500)
    theirs = LinearSVC(
        C=1 / 20, multi_class="crammer_singer", fit_intercept=False, tol=1e-8, random_state=0
    ).fit(X, y)
    assert 1 <= flat(ranking_loss, 10)(ours) / ranking_loss(theirs.coef_, X, y, 10) < 1.002


def test_a_lead_of_exactly_one_adds_nothing_and_the_first_tied_rival_counts():
    assert not ranking_subgradient([[0], [1], [0]], [[1]], [1], 0).any()
    assert ranking_subgradient([[1], [0], [1]], [[1]], [1], 0).ravel().tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    "function", [softmax_loss, softmax_gradient, ranking_loss, ranking_subgradient]
)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((W, X, y + 1, 1), "y holds class 3, but W has rows for classes 0 to 2"),
        ((W, X, y - 1, 1), "y must be class numbers"),
        ((W, X, y / 2, 1), "y must be class numbers"),
        ((W.T, X, y, 1), "W has d = 3"),
        ((W, X, y, -1), "lam must be finite and 0 or more"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
