"""scikit-learn's own checks, and the ways in which people pass estimators around."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_svm import KernelRidgeRegressor, KernelSVC, LinearSVM, SoftmaxClassifier

CLASSES = [KernelSVC, LinearSVM, SoftmaxClassifier, KernelRidgeRegressor]
X, y = load_iris(return_X_y=True)


def expected_failures(model):
    reasons = {}
    if isinstance(model, KernelSVC) and model.kernel == "rbf" and model.gamma == "scale":
        reason = "as in SVC, gamma='scale' reads the variance of X, which repeating rows changes"
        reasons["check_sample_weight_equivalence_on_dense_data"] = reason
        reasons["check_sample_weight_equivalence_on_sparse_data"] = reason
    if getattr(model, "solver", "") in ("subgradient", "adagrad", "coordinate"):
        reason = "the result is approximate, and depends on the number and order of rows"
        reasons["check_sample_weight_equivalence_on_dense_data"] = reason
    if isinstance(model, KernelSVC) and model.kernel == "precomputed":
        reason = "the check's matrix is indefinite, so it is refused"
        reasons["check_estimators_dtypes"] = reason
    return reasons


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(
    [
        *(cls() for cls in CLASSES),
        KernelSVC(gamma=0.5, solver="qp", multiclass="ovo_sum"),
        KernelSVC(kernel="linear", multiclass="ova"),
        KernelSVC(kernel="precomputed"),
        LinearSVM(solver="subgradient", max_iter=40),
        LinearSVM(solver="adagrad", max_iter=40),
        LinearSVM(solver="coordinate", max_iter=40),
        SoftmaxClassifier(loss="ranking"),
        KernelRidgeRegressor(kernel="precomputed"),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cls", CLASSES)
def test_grid_search_over_a_pipeline_on_a_data_frame_then_pickle(cls):
    frame = pd.DataFrame(X, columns=list("abcd")).sample(frac=1, random_state=0)
    target = (
        y[frame.index] if cls is KernelRidgeRegressor else pd.Series(y[frame.index]).astype(str)
    )
    strength = "C" if "C" in cls().get_params() else "lam"
    grid = {f"{cls.__name__.lower()}__{strength}": [0.1, 10]}
    search = GridSearchCV(make_pipeline(StandardScaler(), cls()), grid, cv=3).fit(frame, target)
    assert search.best_score_ > 0.85
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    assert np.array_equal(copy.predict(frame), search.predict(frame))
    assert np.array_equal(clone(copy).fit(frame, target).predict(frame), search.predict(frame))


@pytest.mark.parametrize(
    "model",
    [
        KernelSVC(C=0),
        KernelSVC(C=np.nan),
        KernelSVC(kernel="laplacian"),
        KernelSVC(shrinking="no"),
        KernelSVC(gamma=-1),
        KernelSVC(degree=2.5),
        KernelSVC(solver="libsvm"),
        KernelSVC(multiclass="ovr"),
        KernelSVC(cache_size=0),
        KernelSVC(n_jobs=0),
        KernelSVC(class_weight=[1, 2]),
        LinearSVM(tol="tight"),
        LinearSVM(fit_intercept="no"),
        SoftmaxClassifier(loss="hinge"),
        KernelRidgeRegressor(lam=-1),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(model):
    name = repr(model).partition("(")[2].partition("=")[0]
    with pytest.raises(ValueError, match=f"'s {name} must be"):
        model.fit(X, y)


@pytest.mark.parametrize("cls", CLASSES[:3])
def test_progress_is_printed_only_on_request(cls, capsys):
    cls().fit(X, y)  # The first fit of an installation says that it compiles.
    capsys.readouterr()
    cls().fit(X, y)
    assert capsys.readouterr() == ("", "")
    cls(verbose=True).fit(X, y)
    assert "step " in capsys.readouterr().out


def test_ctrl_c_stops_a_fit_and_leaves_the_model_as_it_was():
    calls_left = [10**9]

    def kernel(A, B):
        calls_left[0] -= 1
        if calls_left[0] == 0:
            raise KeyboardInterrupt
        return A @ B.T

    fresh = KernelSVC(kernel=kernel, cache_size=0.01)
    fitted = clone(fresh).fit(X, y)
    before = fitted.predict(X)
    for model in (fresh, fitted):
        calls_left[0] = 3  # Two calls only try the kernel out.
        with pytest.raises(KeyboardInterrupt):
            model.fit(X[:, :2], y == 1)
    assert np.array_equal(fitted.predict(X), before)
    with pytest.raises(NotFittedError):
        fresh.predict(X)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        *(KernelSVC(gamma=0.5, multiclass=scheme) for scheme in ("ovo", "ovo_sum", "ova")),
        LinearSVM(),
    ],
    ids=repr,
)
def test_a_class_of_weight_0_keeps_its_column_and_changes_no_prediction(model, fit_intercept):
    rng = np.random.default_rng(0)
    labels = np.arange(80) % 4
    rows, new = (
        rng.normal(size=(80, 2)) + 2 * np.c_[labels % 2, labels // 2],
        rng.normal(size=(500, 2)),
    )
    model = clone(model).set_params(fit_intercept=fit_intercept, tol=1e-9)
    weighted = clone(model).fit(rows, labels, labels != 1)
    dropped = model.fit(rows[labels != 1], labels[labels != 1])
    assert weighted.decision_function(new).shape == (500, 4)
    assert np.array_equal(weighted.predict(5 * new), dropped.predict(5 * new))


@pytest.mark.parametrize("cls", CLASSES[:3])
def test_bagging_with_a_class_of_two_rows(cls):
    bag = BaggingClassifier(cls(), n_estimators=20, random_state=0).fit(X[:102], y[:102])
    assert any(100 not in rows and 101 not in rows for rows in bag.estimators_samples_)
    assert bag.decision_function(X).shape == (150, 3)
    assert bag.score(X[:100], y[:100]) > 0.95
