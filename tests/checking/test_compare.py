import numpy as np
import pytest

from course_svm import AfterMap, AsSet, Close, Optimal

a = np.array


def test_close_wants_the_same_infinities_and_shape():
    assert Close().same(a([np.inf, 1]), a([np.inf, 1 + 1e-9]))
    assert not Close().same(a([-np.inf, 1]), a([np.inf, 1]))
    assert not Close().same(a([1.0]), a([1.0, 1.0]))


def test_sets_ignore_order_but_not_repeats_or_pairing():
    M = a([[1.0, 2], [3, 4]])
    assert AsSet(axis=1).same(M[:, ::-1], M)
    assert not AsSet(axis=1).same(M[::-1], M)
    assert not AsSet().same(a([1.0, 1, 2]), a([1.0, 2, 2]))
    assert AsSet().same((M[0, ::-1], M[1, ::-1]), (M[0], M[1]))
    assert not AsSet().same((M[0, ::-1], M[1]), (M[0], M[1]))
    assert AsSet().same((M[0], M[1, :1]), (M[0], M[1, :1]))


def test_a_map_ignores_its_null_space():
    total = AfterMap(np.ones((1, 2)))
    assert total.same(a([0.0, 2]), a([1.0, 1]))
    assert not total.same(a([1.0, 2]), a([1.0, 1]))


@pytest.mark.parametrize(
    ("x", "words"),
    [
        ([0, 1, 1], None),
        ([-1, 2, 1], "inequality"),
        ([1, 0, 2], "equality"),
        ([2, 0, 2], "optimum"),
    ],
)
def test_any_feasible_minimiser_is_optimal(x, words):
    """The dual for the points 1, 1 (positive) and −1 (negative), halved: α₁ + α₂ = α₃ = 1."""
    y = a([1.0, 1, -1])
    dual = Optimal(np.full((3, 3), 0.5), -np.ones(3), -np.eye(3), np.zeros(3), y[None], a([0.0]))
    complaint = dual.complaint(a(x, float), a([0.5, 0.5, 1]))
    assert words in complaint if words else complaint is None
