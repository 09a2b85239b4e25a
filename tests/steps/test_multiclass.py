from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, label_binarize
from sklearn.svm import SVC

from course_svm import (
    ova_predict,
    ova_targets,
    ovo_scores,
    ovo_targets,
    ovo_votes,
    train_ova,
    train_ovo,
)


@pytest.fixture(scope="module")
def digits():
    """The Gram matrix of 100 digits, their names, and the kernel values of 200 more."""
    X, y = load_digits(n_class=5, return_X_y=True)
    X, names = X / 16, np.array(["zero", "one", "two", "three", "four"])[y]
    return X[:100] @ X[:100].T, names[:100], X[100:300] @ X[:100].T


def peer(C):
    return SVC(kernel="precomputed", C=C, tol=1e-9, decision_function_shape="ovo")


def test_ova_targets_are_scikit_learns():
    y, classes = np.array([7, 3, 3, 9]), [9, 3, 5, 7]
    expected = label_binarize(y, classes=classes, neg_label=-1)
    np.testing.assert_array_equal(ova_targets(y, classes), expected)
    sets = [{3, 9}, set(), [7], (5, 7)]
    expected = 2 * MultiLabelBinarizer(classes=classes).fit_transform(sets) - 1
    np.testing.assert_array_equal(ova_targets(sets, classes), expected)


def test_a_string_is_one_label():
    assert ova_targets(["cat"], ["c", "cat"]).tolist() == [[-1, 1]]


def test_ovo_leaves_out_examples_with_both_labels_or_neither():
    indices, targets = ovo_targets([{0, 1}, {1, 2}, {2}, {0}], 1, 0)
    assert (indices.tolist(), targets.tolist()) == ([1, 3], [1, -1])


@pytest.mark.parametrize("L", [2, 3, 6])
def test_sums_and_votes_match_the_full_table_of_pairs(L):
    pairs = list(combinations(range(L), 2))
    pair_scores = np.random.default_rng(L).normal(size=(9, len(pairs)))
    table = np.zeros((9, L, L))
    for column, (s, t) in zip(pair_scores.T, pairs):
        table[:, s, t], table[:, t, s] = column, -column
    np.testing.assert_allclose(ovo_scores(pair_scores, L), table.sum(axis=2))
    np.testing.assert_array_equal(ovo_votes(pair_scores, L), (table > 0).sum(axis=2))


def test_a_score_of_zero_votes_for_the_first_class():
    assert ovo_votes([[0, 0, 0]], 3).tolist() == [[2, 1, 0]]


@pytest.mark.parametrize("C", [0.02, 1])
def test_ova_is_one_vs_rest(digits, C):
    K, y, K_new = digits
    coef, theta0 = train_ova(K, y, C)
    scores, theirs = K_new @ coef.T + theta0, OneVsRestClassifier(peer(C)).fit(K, y)
    np.testing.assert_allclose(scores, theirs.decision_function(K_new), atol=1e-4)
    np.testing.assert_array_equal(np.unique(y)[ova_predict(scores)], theirs.predict(K_new))


def test_ova_trains_on_label_sets(digits):
    K, y, K_new = digits
    sets = [{name, "even"} if name in ("zero", "two", "four") else {name} for name in y]
    coef, theta0 = train_ova(K, sets, 1)
    theirs = OneVsRestClassifier(peer(1)).fit(K, MultiLabelBinarizer().fit_transform(sets))
    np.testing.assert_allclose(K_new @ coef.T + theta0, theirs.decision_function(K_new), atol=1e-4)


@pytest.mark.parametrize("C", [0.02, 1])
def test_ovo_is_svc(digits, C):
    K, y, K_new = digits
    coef, theta0 = train_ovo(K, y, C)
    scores, theirs = K_new @ coef.T + theta0, peer(C).fit(K, y)
    np.testing.assert_allclose(scores, theirs.decision_function(K_new), atol=1e-4)
    winners = ova_predict(ovo_votes(scores, 5))
    np.testing.assert_array_equal(np.unique(y)[winners], theirs.predict(K_new))


LINE = np.outer([-1, 0, 1], [-1, 0, 1])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (ova_targets, ([1, np.nan], [1]), "missing label"),
        (ova_predict, ([[1, np.nan]],), "scores must be finite"),
        (ovo_targets, ([0, 1], 1, 1), "different classes"),
        (ovo_scores, (np.ones((2, 6)), 3), "6 columns, but 3 classes make 3 pairs"),
        (ovo_votes, (np.ones((2, 1)), 1), "n_classes must be a whole number, 2 or more"),
        (train_ova, (LINE, [4, 4, 4], 1), "only one class"),
        (train_ovo, (LINE, [0, 1], 1), "y has 2 entries, but K has 3 rows"),
        (train_ovo, (LINE, [0, "a", 1], 1), "all numbers or all strings"),
        (train_ova, (LINE, [0, 1, 2], np.inf), "cannot train class 1 versus all"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
