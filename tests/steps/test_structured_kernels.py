from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from course_svm import pyramid_match_kernel, random_walk_kernel, spectrum_kernel, subsequence_kernel

strings = st.text("abé", min_size=1, max_size=7)
EDGE = [[0, 1], [1, 0]]
TRIANGLE = 1 - np.eye(3)


@given(strings, strings, st.integers(1, 4))
def test_spectrum_counts_pairs_of_equal_windows(s, t, p):
    starts = product(range(len(s) - p + 1), range(len(t) - p + 1))
    assert spectrum_kernel(s, t, p) == sum(s[i : i + p] == t[j : j + p] for i, j in starts)


@given(strings, strings, st.integers(1, 4), st.floats(0.05, 1))
def test_subsequence_kernel_matches_enumeration(s, t, p, decay):
    expected = sum(
        decay ** (i[-1] - i[0] + j[-1] - j[0] + 2)
        for i, j in product(combinations(range(len(s)), p), combinations(range(len(t)), p))
        if all(s[a] == t[b] for a, b in zip(i, j))
    )
    assert subsequence_kernel(s, t, p, decay) == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("decay", [0.1, 0.5, 1])
def test_the_cat_and_car_of_lodhi_et_al(decay):
    across, cat, car = (
        subsequence_kernel(s, t, 2, decay) for s, t in [("cat", "car"), ("cat",) * 2, ("car",) * 2]
    )
    assert across == pytest.approx(decay**4)
    assert across / np.sqrt(cat * car) == pytest.approx(1 / (2 + decay**2))


def test_words_can_stand_for_letters():
    s, t = ["to", "be", "or", "to", "be"], ["be", "to", "be"]
    assert spectrum_kernel(s, t, 2) == spectrum_kernel("tbotb", "btb", 2) == 2
    assert subsequence_kernel(s, t, 2, 0.5) == subsequence_kernel("tbotb", "btb", 2, 0.5)


def count_walks(A, longest):
    walks, counts = [[node] for node in range(len(A))], []
    for _ in range(longest + 1):
        counts.append(len(walks))
        walks = [[*walk, node] for walk in walks for node in np.flatnonzero(A[walk[-1]])]
    return np.array(counts)


@pytest.mark.parametrize(("seed", "directed"), list(product(range(4), [False, True])))
def test_walk_kernel_matches_enumeration(seed, directed):
    rng = np.random.default_rng(seed)
    A, B = (rng.random((n, n)) < 0.4 for n in (3, 4))
    if not directed:
        A, B = A | A.T, B | B.T
    expected = np.sum(0.005 ** np.arange(7) * count_walks(A, 6) * count_walks(B, 6))
    assert random_walk_kernel(A, B, 0.005) == pytest.approx(expected, rel=1e-8)


def test_regular_graphs_give_a_geometric_series_up_to_the_limit():
    assert random_walk_kernel(EDGE, TRIANGLE, 0.4999) == pytest.approx(6 / (1 - 2 * 0.4999))


def test_graphs_without_cycles_allow_any_decay():
    assert random_walk_kernel([[0, 1], [0, 0]], TRIANGLE, 10) == pytest.approx(2 * 3 + 10 * 1 * 6)


@pytest.mark.parametrize(("seed", "levels"), list(product(range(3), [0, 1, 4])))
def test_pyramid_is_the_best_matching_under_the_grids_similarity(seed, levels):
    rng = np.random.default_rng(seed)
    X, Z = rng.integers(16, size=(7, 2)) / 16, rng.integers(16, size=(11, 2)) / 16
    worth = np.zeros((7, 11))
    for level in range(levels + 1):
        worth[(X[:, None] // 0.5**level == Z // 0.5**level).all(axis=2)] = 2.0 ** (level - levels)
    best = worth[linear_sum_assignment(worth, maximize=True)].sum()
    assert pyramid_match_kernel(X, Z, levels) == pytest.approx(best)


def test_pyramid_needs_no_room_for_empty_bins():
    X = np.random.default_rng(0).random((5, 128))
    assert pyramid_match_kernel(X, X[::-1], 30) == 5
    assert pyramid_match_kernel(X, X[:0], 30) == 0


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (spectrum_kernel, ("", "a", 1), "s is an empty string"),
        (subsequence_kernel, ("a", "", 1, 0.5), "t is an empty string"),
        (spectrum_kernel, ("a", None, 1), "t must be a string"),
        (spectrum_kernel, ("a", "a", 0), "length must be a whole number"),
        (subsequence_kernel, ("a", "a", 1.5, 0.5), "length must be a whole number"),
        (subsequence_kernel, ("a", "a", 1, 2), "decay must be above 0 and at most 1"),
        (random_walk_kernel, (TRIANGLE, TRIANGLE, 0.25), "diverges.*below 0.25"),
        (random_walk_kernel, (EDGE, TRIANGLE, 0.7), "diverges.*below 0.5"),
        (random_walk_kernel, (np.roll(np.eye(3), 1, 0), EDGE, 1), "diverges.*below 1"),
        (random_walk_kernel, ([[0, 1]], EDGE, 0.1), "A has shape"),
        (random_walk_kernel, (EDGE, [[-1]], 0.1), "B must be finite and 0 or more"),
        (pyramid_match_kernel, ([[1.0]], [[0.5]], 2), r"X must be in \[0, 1\)"),
        (pyramid_match_kernel, ([[0.5]], [[0.5, 0.5]], 2), "Z has shape"),
        (pyramid_match_kernel, ([[0.5]], [[0.5]], -1), "levels must be a whole number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
