import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC

import course_svm as svm
from course_svm import LinearSVM
from course_svm.models import _first_order

X, y = datasets.make_classification(200, 5, weights=[0.7], flip_y=0.1, random_state=0)
SIGNS = 2.0 * y - 1
FIRST_ORDER = ["subgradient", "adagrad", "coordinate"]


def objective(model, X, y, C):
    theta = model.coef_[0]
    return theta @ theta / 2 + np.sum(
        C * np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))
    )


@pytest.mark.filterwarnings("ignore:Liblinear")
@pytest.mark.parametrize("shape", [(200, 5), (60, 300), (3000, 20)], ids=str)
@pytest.mark.parametrize("C", [0.001, 1, 100])
def test_no_worse_than_liblinear(shape, C):
    X, y = datasets.make_classification(*shape, random_state=0)
    ours = LinearSVM(C=C, fit_intercept=False).fit(X, y)
    theirs = LinearSVC(C=C, loss="hinge", fit_intercept=False, random_state=0).fit(X, y)
    assert ours.objective_ == pytest.approx(objective(ours, X, y, C), rel=1e-9)
    assert ours.objective_ <= objective(theirs, X, y, C) * (1 + 1e-10)


def test_one_versus_all_with_an_unpenalised_offset():
    X, y = datasets.load_wine(return_X_y=True)
    X = scale(X)
    theirs = OneVsRestClassifier(SVC(kernel="linear", tol=1e-9)).fit(X, y).decision_function(X)
    assert_allclose(LinearSVM().fit(X + 1e6, y).decision_function(X + 1e6), theirs, atol=1e-4)


@pytest.mark.parametrize("shape", [(1500, 60), (100, 2000)], ids=str)
def test_sparse_and_dense_input_agree(shape):
    X = sparse.random(*shape, 0.05, format="csr", random_state=0)
    y = np.arange(shape[0]) % 2
    assert_allclose(LinearSVM().fit(X, y).coef_, LinearSVM().fit(X.toarray(), y).coef_, atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", FIRST_ORDER)
@pytest.mark.parametrize("offset", [True, False])
def test_first_order_solvers_come_as_close_as_their_gap_says(solver, offset):
    points, weights = X + offset * 100, np.random.default_rng(0).integers(0, 3, len(y))
    settings = {"C": 0.1, "fit_intercept": offset, "class_weight": {1: 2}}
    best = LinearSVM(**settings).fit(points, y, weights).objective_
    model = LinearSVM(solver=solver, random_state=0, **settings).fit(points, y, weights)
    assert model.objective_ == pytest.approx(objective(model, points, y, 0.1 * weights * (1 + y)))
    assert model.objective_ - model.duality_gap_ <= best <= model.objective_ <= 1.0102 * best


def test_passes_are_the_lessons_steps():
    def third_pass(method):
        passes = method(
            SIGNS[:, None] * X, SIGNS, np.full(200, 0.5), False, np.random.RandomState(0)
        )
        return [passes.send(sent) for sent in (None, 0.0, 0.0, 0.0)][-1]

    random = np.random.RandomState(0)
    order = np.concatenate([random.permutation(200) for _ in range(3)])
    theta = svm.subgradient_descent(X, SIGNS, 0.5, order)
    assert_allclose(third_pass(_first_order.subgradient)[0], theta)
    alpha = svm.coordinate_descent_epoch(np.zeros(200), X, SIGNS, 0.5, order)
    assert_allclose(third_pass(_first_order.coordinate)[1], alpha, atol=1e-12)


@pytest.mark.parametrize("solver", FIRST_ORDER)
def test_first_order_limits_are_explained(solver):
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        assert LinearSVM(solver=solver, max_iter=2).fit(X, y).n_iter_ == 2
    with pytest.raises(ValueError, match="solver='exact'"):
        LinearSVM(solver=solver, C=np.inf).fit(X, y)
