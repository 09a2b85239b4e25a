import numpy as np
import pytest

from course_svm import datasets, solve_primal


@pytest.mark.parametrize("seed", range(3))
def test_generated_sets_are_what_their_names_say(seed):
    X, y = datasets.separable(31, seed)
    theta, theta0 = solve_primal(X, y)
    assert X.shape == (31, 2) and np.all(y * (X @ theta + theta0) > 0.99)
    with pytest.raises(ValueError, match="separa"):
        solve_primal(*datasets.overlapping(100, seed))
    X, y = datasets.circle(500, seed)
    assert len(y) == 500 and np.array_equal(y > 0, np.linalg.norm(X, axis=1) < 0.6**0.5)


def test_real_sets_have_their_published_counts():
    assert np.sum(datasets.breast_cancer()[1] == 1) == 212
    assert np.bincount(datasets.wine()[1]).tolist() == [59, 71, 48]
    assert datasets.digits()[0].max() == 1 and datasets.diabetes()[0].shape == (442, 10)
    X, y = datasets.iris("virginica", "setosa")
    assert X[y == 1, 0].mean() == pytest.approx(5.006) and len(y) == 100
    with pytest.raises(ValueError, match="two different species"):
        datasets.iris("setosa", "rose")


def test_a_split_standardises_by_the_training_rows_alone():
    X_train, X_test, _, y_test = datasets.split(*datasets.wine(), standardize=True)
    assert np.allclose(X_train.mean(axis=0), 0) and np.allclose(X_train.std(axis=0), 1)
    assert not np.allclose(X_test.mean(axis=0), 0) and len(y_test) == 54


@pytest.mark.parametrize("gaps", [0, 1, 7])
def test_generated_strings_hide_the_word_in_class_plus_one_only(gaps):
    strings, y = datasets.motif_strings(30, gaps)
    found = [any("kernel" in s[k :: gaps + 1] for k in range(gaps + 1)) for s in strings]
    assert found == list(y > 0)


def test_generated_graphs_are_simple_and_class_plus_one_has_a_hub():
    for A, label in zip(*datasets.ring_graphs(30)):
        assert np.array_equal(A, A.T) and not A.trace() and A.sum() == 2 * (len(A) + 4)
        assert label < 0 or A.sum(axis=0).max() >= 5
