"""Kernel matrices that are never held whole: any block of one, and its product with a vector."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from . import Array

Index = Array | slice
ALL = slice(None)

# A product is summed over tiles of this many entries (2 MB), which stay in the processor's cache.
TILE = 1 << 18
# Whole rows are computed in batches of about this many entries (16 MB).
BATCH = 1 << 21
# Up to this many features, a row is about as quick to compute alone as in a batch.
_FEW_FEATURES = 100
# Sparse rows fuller than this are quicker as dense ones, and not many times larger.
_DENSE_ENOUGH = 0.1
# Expanding γ‖x − z‖² into products loses as many digits as γ‖x‖² has. This allows six.
_EXPANDABLE = 1e6
# Powers are multiplied out over this many entries at a time, which stay in the processor's cache.
_POWER_CHUNK = 1 << 14


class Blocks:
    """The matrix of k(left[i], right[j]), where `k(A, B)` gives the matrix of two sets of samples.

    >>> X = np.array([[1.0], [2.0], [3.0]])
    >>> K = Blocks(lambda A, B: A @ B.T, X, X)
    >>> K.take(np.array([0, 2]), ALL).rows()
    array([[1., 2., 3.],
           [3., 6., 9.]])
    >>> K.dot(np.array([1.0, 0.0, -1.0]))
    array([-2., -4., -6.])
    """

    #: Whether a product is cheaper made afresh than from stored rows.
    factored = False
    #: Whether the kernel needs no test for convexity.
    trusted = False
    #: Whether it is linear or Gaussian on few dense features, so that `rows.py` computes it.
    narrow = False

    def __init__(self, k: Callable[[Any, Any], Array], left: Any, right: Any) -> None:
        self.k, self.left, self.right = k, left, right

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.right.shape[0]

    def take(self, rows: Index, columns: Index) -> Self:
        """A submatrix, still unevaluated."""
        part = copy.copy(self)
        part.left, part.right = self.left[rows], self.right[columns]
        return part

    def rows(self, index: Index = ALL, out: Array | None = None) -> Array:
        """Evaluate some rows, into `out` if it is given."""
        values = self.k(self.left[index], self.right)
        if out is None:
            return values
        out[:] = values
        return out

    def symmetric(self) -> Array:
        """Evaluate a symmetric matrix, from strips of its upper triangle."""
        whole = np.empty(self.shape)
        for i in range(0, len(whole), 256):
            strip = require_finite(self.take(slice(i, i + 256), slice(i, None)).rows())
            whole[i : i + 256, i:], whole[i:, i : i + 256] = strip, strip.T
        return whole

    def dot(self, coef: Any) -> Array:
        """K @ coef, for a vector or a (dense or sparse) matrix, one tile of K at a time."""
        m, n = self.shape
        product = np.zeros((m, *coef.shape[1:]))
        width = max(1, min(n, max(1024, TILE // max(m, 1))))
        height = TILE // width
        buffer = np.empty(min(m, height) * width)
        for j in range(0, n, width):
            strip, weights = self.take(ALL, slice(j, j + width)), coef[j : j + width]
            for i in range(0, m, height):
                shape = min(height, m - i), weights.shape[0]
                tile = buffer[: shape[0] * shape[1]].reshape(shape)
                product[i : i + height] += strip.rows(slice(i, i + height), tile) @ weights
        return product


class Products(Blocks):
    """The matrix finish(left @ right.T), where `finish` works in place and may be None."""

    trusted = True

    def __init__(self, left: Any, right: Any, finish: Callable[[Array], Any] | None) -> None:
        self.left, self.right, self.finish = left, right, finish
        self.factored = finish is None
        few = not sparse.issparse(left) and left.shape[1] <= _FEW_FEATURES
        self.narrow = few and finish in (None, _exp2)

    def rows(self, index: Index = ALL, out: Array | None = None) -> Array:
        if sparse.issparse(self.left):
            product = (self.right @ self.left[index].T).T
            out = product.toarray(order="C") if out is None else product.toarray(out=out)
        else:
            out = np.dot(self.left[index], self.right.T, out)
        if self.finish:
            self.finish(out)
        return out

    def dot(self, coef: Any) -> Array:
        return self.left @ (self.right.T @ coef) if self.factored else super().dot(coef)


def stored(K: Array) -> Blocks:
    """A matrix that is already in memory."""
    return Blocks(lambda i, j: K[np.ix_(i, j)], np.arange(K.shape[0]), np.arange(K.shape[1]))


def linear(X: Any, Z: Any) -> Blocks:
    """xᵀz."""
    return Products(*_same_storage(X, Z), None)


def polynomial(X: Any, Z: Any, degree: int, gamma: float, c: float) -> Blocks:
    """(γ xᵀz + c)^degree."""

    @np.errstate(over="ignore")  # Whoever uses the values refuses infinite ones.
    def finish(products: Array) -> None:
        flat = products.reshape(-1)
        for i in range(0, len(flat), _POWER_CHUNK):  # Multiplying is much quicker than np.power.
            part = flat[i : i + _POWER_CHUNK]
            base = gamma * part + c
            part[:] = 1.0
            for _ in range(degree):
                part *= base

    K = Products(*_same_storage(X, Z), finish)
    K.trusted = c >= 0
    return K


def sigmoid(X: Any, Z: Any, gamma: float, c: float) -> Blocks:
    """tanh(γ xᵀz + c), which is seldom positive semidefinite and is used all the same."""

    def finish(products: Array) -> None:
        products *= gamma
        products += c
        np.tanh(products, products)

    return Products(*_same_storage(X, Z), finish)


def gaussian(X: Any, Z: Any, gamma: float) -> Blocks:
    """exp(−γ‖x − z‖²), from one matrix product: (2γx, −γ‖x‖², 1)ᵀ(z, 1, −γ‖z‖²)."""
    X, Z = _same_storage(X, Z)
    rate = gamma * np.log2(np.e)  # exp2 is quicker than exp.
    if sparse.issparse(X):
        x2, z2 = (-rate * A.multiply(A).sum(axis=1)[:, None] for A in (X, Z))
        left = sparse.hstack([with_constant(2 * rate * X), x2], format="csr")
        right = with_constant(sparse.hstack([Z, z2], format="csr"))
    else:
        centre = Z.mean(axis=0) if len(Z) else 0.0
        right = _augmented(Z, centre, rate)
        left = right.copy() if X is Z else _augmented(X, centre, rate)
        left[:, :-2] *= 2 * rate
        left[:, -2:] = left[:, [-1, -2]]
        z2 = right[:, -1]
    if z2.min(initial=0) >= -_EXPANDABLE:
        return Products(left, right, _exp2)
    exact = Blocks(lambda A, B: np.exp(-gamma * _squared_distances(A, B)), X, Z)
    exact.trusted = True
    return exact


def require_finite(values: Array) -> Array:
    """Refuse kernel values, or sums of them, that are not numbers."""
    if not np.isfinite(values).all():
        raise ValueError("the kernel gave NaN or infinity. If it overflowed, scale the features")
    return values


def compact(X: Any) -> Any:
    """X as a dense array, unless it is sparse enough for that to be wasteful."""
    if not sparse.issparse(X):
        return X
    full = X.nnz >= _DENSE_ENOUGH * X.shape[0] * X.shape[1]
    return X.toarray() if full else sparse.csr_array(X)


def with_constant(X: Any, value: float = 1.0) -> Any:
    """X with one more column, which holds `value`."""
    parts = [X, np.full((X.shape[0], 1), value)]
    return sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)


def _same_storage(X: Any, Z: Any) -> tuple[Any, Any]:
    """Both dense or both sparse, as Z is best kept."""
    right = compact(Z)
    if X is Z:
        return right, right
    if sparse.issparse(right):
        return sparse.csr_array(X), right
    return X.toarray() if sparse.issparse(X) else X, right


def _augmented(X: Array, centre: Array | float, rate: float) -> Array:
    """The rows (x, 1, −rate ‖x‖²), with x measured from the centre."""
    rows = np.empty((len(X), X.shape[1] + 2))
    x = np.subtract(X, centre, out=rows[:, :-2])
    rows[:, -2], rows[:, -1] = 1.0, -rate * np.einsum("ij,ij->i", x, x)
    return rows


def _squared_distances(A: Any, B: Any) -> Array:
    """‖a − b‖² from the differences themselves, which is slower but loses nothing."""
    if not sparse.issparse(A):
        return cdist(A, B, "sqeuclidean")
    distances, repeated = np.empty((A.shape[0], B.shape[0])), np.zeros(B.shape[0], int)
    for i, row in enumerate(distances):
        difference = B - A[repeated + i]
        row[:] = difference.multiply(difference).sum(axis=1)
    return distances


def _exp2(values: Array) -> None:
    np.exp2(values, values)
