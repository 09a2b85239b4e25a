"""From labels and weights to binary problems, and from their scores back to labels."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets, is_multilabel

from ..solvers.blocks import Array
from ..steps.multiclass import ova_predict

_LABEL_SETS = "give sets of labels as a 0/1 table, as MultiLabelBinarizer makes"


class Problem(NamedTuple):
    """One binary SVM to train: its rows, their targets of ±1, and their weights, all positive."""

    name: str
    rows: Array
    y: Array
    weights: Array


def encode(y: Any, n: int, multilabel: bool = False) -> tuple[Array, Array]:
    """The sorted classes, and each row's class number, or its row of a multi-label table."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    try:
        y = y.toarray() if sparse.issparse(y) else np.asarray(y)
    except ValueError:
        raise ValueError(_LABEL_SETS) from None
    if y.shape[:1] != (n,):
        raise ValueError(f"inconsistent numbers of samples: X has {n}, and y has shape {y.shape}")
    if y.ndim == 2 and is_multilabel(y):
        if not multilabel:
            raise ValueError("multi-label targets need LinearSVM, or KernelSVC(multiclass='ova')")
        return np.arange(y.shape[1]), (y > 0).astype(int)
    y = column_or_1d(y, warn=True)
    if isinstance(y[0], set | frozenset | list):
        raise ValueError(_LABEL_SETS)
    if y.dtype == object and len({isinstance(label, str) for label in y}) > 1:
        raise ValueError("y mixes strings with other values: is a label missing (None or NaN)?")
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("y holds only one class: training needs at least two")
    return classes, codes


def class_weights(class_weight: Any, classes: Array, codes: Array) -> Array:
    """The factor on C for each class. A multi-label table gets a row for each label: off, on."""
    if codes.ndim == 2:
        both = np.arange(2)
        return np.array(
            [class_weights(class_weight, both, c) if np.ptp(c) else [1.0, 1.0] for c in codes.T]
        )
    if class_weight is None:
        return np.ones(len(classes))
    weights = compute_class_weight(class_weight, classes=classes, y=classes[codes])
    if not np.all((weights >= 0) & (weights < np.inf)):
        raise ValueError("class_weight must hold finite weights of 0 or more")
    return weights


def problems(
    classes: Array, codes: Array, by_class: Array, by_sample: Array, pairs: bool
) -> Iterable[Problem]:
    """The binary problems: one for two classes, else one for each pair or for each class.

    As in SVC, +1 is the second of two classes, but the first of a pair among more.
    """
    if codes.ndim == 2:
        return (
            _problem(f"label {label}", column == 1, factors[column] * by_sample)
            for label, (column, factors) in enumerate(zip(codes.T, by_class))
        )
    weights = by_class[codes] * by_sample
    if np.count_nonzero(np.bincount(codes, weights)) < 2:
        raise ValueError("the weights leave fewer than two classes to train on")
    if len(classes) == 2:
        return [_problem("", codes == 1, weights)]
    if pairs:
        return (
            _problem(f"class {a} versus {b}", codes == s, weights * ((codes == s) | (codes == t)))
            for (s, a), (t, b) in combinations(enumerate(classes), 2)
        )
    return (_problem(f"class {a} versus all", codes == s, weights) for s, a in enumerate(classes))


def _problem(name: str, positive: Array, weights: Array) -> Problem:
    rows = np.flatnonzero(weights > 0)
    return Problem(name, rows, np.where(positive[rows], 1.0, -1.0), weights[rows])


def decode(scores: Array, classes: Array, multilabel: bool = False) -> Array:
    """Labels from one score a row, where 0 goes to the second class, or from one for each class."""
    if multilabel:
        return (scores >= 0).astype(int)
    return classes[(scores >= 0).astype(int) if scores.ndim == 1 else ova_predict(scores)]
