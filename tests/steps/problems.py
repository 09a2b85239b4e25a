"""Training sets that the tests of lessons 1 to 4 share, each as (X, y)."""

import numpy as np
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_iris

CORNERS = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
XOR = CORNERS, -CORNERS.prod(axis=1)


def separable_iris():
    X, species = load_iris(return_X_y=True)
    return X, np.where(species == 0, 1.0, -1.0)


def overlapping_iris():
    X, species = load_iris(return_X_y=True)
    return X[50:], np.where(species[50:] == 1, 1.0, -1.0)


def cancer(standardised=True):
    X, benign = load_breast_cancer(return_X_y=True)
    return (X - X.mean(axis=0)) / X.std(axis=0) if standardised else X, 2.0 * benign - 1


@st.composite
def generated(draw, separable):
    """Small sets with unequal classes. Some lie on a grid, which brings ties and duplicates."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, d = draw(st.integers(2, 25)), draw(st.integers(1, 6))
    y = np.r_[1.0, -1.0, rng.choice([1.0, -1.0], n - 2, p=[0.3, 0.7])]
    X = rng.normal(size=(n, d))
    if draw(st.booleans()):
        X = X.round()
    X[:, 0] = y * (abs(X[:, 0]) + 0.25) if separable else X[:, 0] + y / 2
    return X @ np.linalg.qr(rng.normal(size=(d, d)))[0] + rng.normal(size=d), y
