"""The kernel SVM, as a stand-in for scikit-learn's SVC."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from ..solvers import blocks
from ..solvers.blocks import ALL, Array, Blocks
from ..solvers.certificate import Solution, require_finite, require_psd
from ..solvers.smo import Progress
from ..steps.multiclass import ovo_scores, ovo_votes
from . import _targets, _training
from ._fitting import fitting, one_of, sample_weights
from ._kernels import KernelModel

# A user's kernel is tested whole up to this many rows, and block by block beyond.
_TESTED_WHOLE = 2000
# Rows predicted at a time, which bounds the table of pairwise scores.
_BATCH = 4096


class KernelSVC(ClassifierMixin, KernelModel):
    """A support vector classifier: minimise ½‖θ‖² + C Σᵢ max(0, 1 − yᵢ(θᵀφ(xᵢ) + θ₀)).

    Parameters
    ----------
    C : float, default=1.0
        The price of slack. `inf` is the hard margin, which raises on inseparable data.
    kernel : {"rbf", "linear", "poly", "precomputed"} or callable, default="rbf"
        A callable is either `k(A, B)`, giving the matrix for two sets of samples, or `k(a, b)`,
        giving a number for two samples. Its samples may be any objects.
    degree, gamma, coef0 : default=3, "scale", 0.0
        As in SVC: "rbf" is exp(−γ‖x − z‖²) and "poly" is (γ xᵀz + coef0)^degree.
    tol : float, default=1e-3
        The bound on both the KKT violation and the relative duality gap. A miss warns.
    cache_size : float, default=200
        Megabytes for kernel values.
    class_weight : dict or "balanced", default=None
        A factor on C for the examples of each class.
    verbose : bool, default=False
        Print progress once a second.
    max_iter : int, default=-1
        The most SMO steps for each binary SVM. -1 allows 200 a row, and at least 2,000,000.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        A score for each class, or for each pair of classes.
    random_state : default=None
        Accepted because calls to SVC often pass it. A fit uses no randomness.
    fit_intercept : bool, default=True
        Whether there is an offset θ₀.
    solver : {"smo", "qp"}, default="smo"
        "qp" hands the whole Gram matrix to cvxopt, for up to 5,000 rows.
    multiclass : {"ovo", "ovo_sum", "ova"}, default="ovo"
        Pairs by votes, pairs by summed scores, or one versus all, which takes multi-label targets.

    Attributes
    ----------
    classes_, class_weight_, support_, support_vectors_, n_support_, n_iter_
        As in SVC.
    dual_coef_ : ndarray of shape (n_classes - 1, n_SV), or (n_classes, n_SV) for "ova"
        αᵢyᵢ, laid out as in SVC.
    intercept_ : ndarray of shape (n_SVMs,)
        θ₀.
    coef_ : ndarray of shape (n_SVMs, n_features)
        θ, for the linear kernel only.
    margin_, objective_, duality_gap_ : float, or ndarray of shape (n_SVMs,)
        1/‖θ‖, the primal objective, and primal − dual.

    Examples
    --------
    >>> X, y = [[1, 1], [-1, -1], [1, -1], [-1, 1]], ["same", "same", "differ", "differ"]
    >>> xor = KernelSVC(C=float("inf"), kernel="poly", degree=2, gamma=1, coef0=1).fit(X, y)
    >>> xor.dual_coef_.round(6), round(xor.margin_**2, 6)
    (array([[-0.125, -0.125,  0.125,  0.125]]), 2.0)
    """

    coef_: Array
    intercept_: Array

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        random_state: Any = None,
        fit_intercept: bool = True,
        solver: str = "smo",
        multiclass: str = "ovo",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.random_state = random_state
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.multiclass = multiclass

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self.multiclass == "ova"
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on X (n, d), on n objects, or on a precomputed (n, n) kernel. Weights scale C."""
        with fitting(
            self,
            solver=one_of("smo", "qp"),
            multiclass=one_of("ovo", "ovo_sum", "ova"),
            decision_function_shape=one_of("ovr", "ovo"),
        ):
            X = self._training_samples(X)
            self.classes_, codes = _targets.encode(y, X.shape[0], self.multiclass == "ova")
            self.class_weight_ = _targets.class_weights(self.class_weight, self.classes_, codes)
            self._multilabel = codes.ndim == 2
            self._pairs = self.multiclass != "ova" and len(self.classes_) > 2
            if self.decision_function_shape == "ovo" and self.multiclass == "ova":
                raise ValueError(
                    "decision_function_shape='ovo' needs multiclass='ovo' or 'ovo_sum'"
                )
            weights = sample_weights(sample_weight, X.shape[0])
            problems = _targets.problems(
                self.classes_, codes, self.class_weight_, weights, self._pairs
            )
            linear = self.kernel == "linear"
            points, centre = (
                _training.centred(X, self.fit_intercept) if linear else (X, np.empty(0))
            )
            K = self._gram(points)

            def train(problem: _targets.Problem, progress: Progress | None) -> Solution:
                rows = ALL if len(problem.rows) == X.shape[0] else problem.rows
                dual = K.take(rows, rows), problem.y, self.C * problem.weights, self.fit_intercept
                if self.solver == "qp":
                    return _training.by_qp(*dual)
                return _training.by_smo(*dual, self.tol, self.max_iter, progress, self.cache_size)

            coef, solutions = _training.train_all(
                problems, train, self.fit_intercept, self.tol, self.verbose
            )
            _training.record(self, solutions)
            self._keep_support(coef, codes, X)
            self.__dict__.pop("coef_", None)
            if linear:
                _training.record_hyperplanes(self, coef, solutions, points, centre)
        return self

    def decision_function(self, X: Any) -> Array:
        """Scores, as SVC gives them: (n,) for two classes, else by class or by pair.

        By class, "ovo" gives the votes plus less than ⅓ that grows with the summed scores.
        """
        return self._by_batch(X, self._decision)

    def predict(self, X: Any) -> Array:
        """The class of each sample, or its row of a multi-label table. Ties go to the first."""
        return self._by_batch(X, self._labels)

    def _gram(self, X: Any) -> Blocks:
        """The training kernel. A callable may be slow, so it is called once if the result fits."""
        K, n = self._blocks(X, X), X.shape[0]
        if callable(self.kernel) and 8 * n**2 <= self.cache_size * 2**20 / 2:
            K = blocks.stored(K.rows())
        if not K.trusted and n <= _TESTED_WHOLE and 8 * n**2 <= self.cache_size * 2**20 / 4:
            require_psd(require_finite(K.rows()))
            K.trusted = True
        return K

    def _keep_support(self, coef: Any, codes: Array, X: Any) -> None:
        """Keep the rows that any SVM uses, grouped by class as in SVC."""
        support, L = np.unique(coef.indices), len(self.classes_)
        if self._multilabel:
            self.n_support_ = np.diff(coef.indptr).astype(np.int32)
        else:
            support = support[np.argsort(codes[support], kind="stable")]
            self.n_support_ = np.bincount(codes[support], minlength=L).astype(np.int32)
        self.support_ = support.astype(np.int32)
        self.support_vectors_ = np.empty((0, 0)) if self.kernel == "precomputed" else X[support]
        coef = coef[:, support]
        if not self._pairs:
            self.dual_coef_ = coef.toarray()
            return
        # A support vector's column lists its SVMs against the other classes, in order.
        entries, (first, second) = coef.tocoo(), np.triu_indices(L, k=1)
        slot = np.where(entries.data > 0, second[entries.row] - 1, first[entries.row])
        self.dual_coef_ = np.zeros((L - 1, len(support)))
        self.dual_coef_[slot, entries.col] = entries.data

    def _by_batch(self, X: Any, finish: Any) -> Array:
        check_is_fitted(self)
        X = self._samples(X)
        batches = gen_batches(X.shape[0], _BATCH)
        return np.concatenate([finish(self._scores(X[batch])) for batch in batches])

    def _scores(self, X: Any) -> Array:
        """f(x) from each binary SVM, as (n, n_SVMs)."""
        if self.kernel == "linear":
            return X @ self.coef_.T + self.intercept_
        K = self._blocks(X, self.support_vectors_)
        if self.kernel == "precomputed":
            K = K.take(ALL, self.support_)
        if not self._pairs:
            return require_finite(K.dot(self.dual_coef_.T) + self.intercept_)
        first, second = np.triu_indices(len(self.classes_), k=1)
        scores = np.repeat(self.intercept_[:, None], X.shape[0], axis=1)
        for s, end in enumerate(np.cumsum(self.n_support_)):
            own = slice(end - self.n_support_[s], end)
            scores[(first == s) | (second == s)] += K.take(ALL, own).dot(self.dual_coef_.T[own]).T
        return require_finite(scores.T)

    def _decision(self, scores: Array) -> Array:
        if not self._pairs or self.decision_function_shape == "ovo":
            return scores[:, 0] if scores.shape[1] == 1 else scores
        total = ovo_scores(scores, len(self.classes_))
        if self.multiclass == "ovo_sum":
            return total
        return ovo_votes(scores, len(self.classes_)) + total / (3 * (np.abs(total) + 1))

    def _labels(self, scores: Array) -> Array:
        if self._pairs:
            rule = ovo_votes if self.multiclass == "ovo" else ovo_scores
            return _targets.decode(rule(scores, len(self.classes_)), self.classes_)
        return _targets.decode(self._decision(scores), self.classes_, self._multilabel)
