"""The structured kernels on public data. With `pytest -s` these print the docs' accuracies."""

from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pytest

from course_svm import (
    cross_validation_error,
    normalize_kernel,
    pyramid_match_kernel,
    random_walk_kernel,
    spectrum_kernel,
    subsequence_kernel,
)
from course_svm.datasets import digit_point_sets


def gram(kernel, examples):
    K = np.zeros((len(examples), len(examples)))
    for i, j in combinations_with_replacement(range(len(examples)), 2):
        K[i, j] = K[j, i] = kernel(examples[i], examples[j])
    return K


def gain_over_majority(name, K, y, C):
    folds = np.random.default_rng(0).permutation(len(y)) % 5
    accuracy = 1 - cross_validation_error(K, y, C, folds)
    majority = max(np.mean(y > 0), np.mean(y < 0))
    print(f"\n{name}: n = {len(y)}, accuracy {accuracy:.1%}, majority class {majority:.1%}")
    return accuracy - majority


@pytest.mark.parametrize(
    "kernel",
    [partial(spectrum_kernel, length=4), partial(subsequence_kernel, length=4, decay=0.5)],
    ids=["spectrum", "subsequence"],
)
def test_string_kernels_find_splice_junctions(data_folder, kernel):
    rows = np.char.strip(np.loadtxt(data_folder / "splice.data", str, delimiter=","))
    rows = rows[np.unique(rows[:, 2], return_index=True)[1]]
    rows = np.random.default_rng(1).permutation(rows)[:250]
    K = normalize_kernel(gram(kernel, [str(dna)[25:35] for dna in rows[:, 2]]))
    y = np.where(rows[:, 0] == "N", -1, 1)
    assert gain_over_majority(kernel.func.__name__, K, y, C=1) > 0.15


def test_the_walk_kernel_finds_mutagens(data_folder):
    edges, owner, y = (
        np.loadtxt(data_folder / "MUTAG" / f"MUTAG_{part}.txt", int, delimiter=",")
        for part in ("A", "graph_indicator", "graph_labels")
    )
    bonds = np.zeros((len(owner), len(owner)), bool)
    bonds[tuple(edges.T - 1)] = True
    graphs = [bonds[np.ix_(owner == k, owner == k)] for k in np.unique(owner)]
    K = gram(partial(random_walk_kernel, decay=0.1), graphs)
    assert gain_over_majority("random_walk_kernel", K / K.mean(), y, C=10) > 0.15


def test_the_pyramid_kernel_tells_threes_from_eights():
    sets, digits = digit_point_sets()
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(digits, [3, 8])))[:120]
    K = normalize_kernel(gram(partial(pyramid_match_kernel, levels=3), [sets[t] for t in chosen]))
    y = np.where(digits[chosen] == 3, 1, -1)
    assert gain_over_majority("pyramid_match_kernel", K, y, C=10) > 0.35
