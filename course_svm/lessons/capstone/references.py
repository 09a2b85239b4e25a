"""The capstone's references, and the parts that its mistakes change.

scikit-learn is imported where it is used, so that checks of other lessons do not wait for it.
"""

from typing import Any

from .._types import Array


def svc(scale: bool = True, class_weight: Any = "balanced", **settings: Any) -> Any:
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    scaler = StandardScaler() if scale else "passthrough"
    return Pipeline([("scaler", scaler), ("svc", SVC(class_weight=class_weight, **settings))])


def _search(model: Any, Cs: Any, gammas: Any, scoring: str = "balanced_accuracy") -> Any:
    from sklearn.model_selection import GridSearchCV

    return GridSearchCV(model, {"svc__C": Cs, "svc__gamma": gammas}, scoring=scoring, cv=3)


def split(X: Array, y: Array, seed: int, **changes: Any) -> tuple[Array, ...]:
    from sklearn.model_selection import train_test_split

    options = {"test_size": 0.25, "stratify": y, "random_state": seed} | changes
    return tuple(train_test_split(X, y, **options))


def grid_errors(model: Any, X: Array, y: Array, Cs: Array, gammas: Array, **options: str) -> Array:
    results = _search(model, Cs, gammas, **options).fit(X, y).cv_results_
    return 1 - results["mean_test_score"].reshape(len(Cs), len(gammas))


def split_rows(X: Array, y: Array, seed: int) -> tuple[Array, ...]:
    """X_train, X_test, y_train and y_test, with a stratified quarter held out."""
    return split(X, y, seed)


def library_scores(X: Array, y: Array, X_new: Array, C: float, gamma: float) -> Array:
    """The scores of a Gaussian SVM with balanced class weights, on standardised features."""
    return svc(C=C, gamma=gamma, tol=1e-6).fit(X, y).decision_function(X_new)


def validation_errors(X: Array, y: Array, Cs: Array, gammas: Array) -> Array:
    """That model's balanced error in three-fold cross-validation, with a row for each C."""
    return grid_errors(svc(), X, y, Cs, gammas)


def own_scores(X: Array, y: Array, X_new: Array, C: float, gamma: float) -> Array:
    """The student's own SVM must agree with LIBSVM."""
    return library_scores(X, y, X_new, C, gamma)


def predict_held_out(X: Array, y: Array, X_new: Array) -> Array:
    """Labels from that model, with C and gamma chosen by cross-validation."""
    return _search(svc(), [1, 10], [0.01, 0.1]).fit(X, y).predict(X_new)
