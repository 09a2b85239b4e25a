"""Comparisons for a proof by example. They verify the result itself, so any witness passes."""

from dataclasses import dataclass

import numpy as np

from ...checking.values import Array, Value
from .arguments import Function, realised

MOST_POINTS = 100


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Rows of features, with any number of columns, whose inner products are `gram`."""

    gram: Array

    def same(self, got: Value, other: Value) -> bool:
        yours, theirs = self._products(got), self._products(other)
        return yours is not None and theirs is not None and np.allclose(yours, theirs)

    def complaint(self, got: Value, expected: Value) -> str | None:
        if (yours := self._products(got)) is None:
            return "Return a matrix with one row of features for each example."
        if np.allclose(yours, self.gram):
            return None
        if np.allclose(np.diag(yours), np.diag(self.gram)):
            return "Each row has the right length, but the inner products between rows are wrong."
        return "The inner products of your rows are not the kernel's values. Try K(x, x) first."

    def _products(self, rows: Value) -> Array | None:
        if isinstance(rows, tuple) or rows.ndim != 2 or len(rows) != len(self.gram):
            return None
        return rows @ rows.T


@dataclass(frozen=True, eq=False)
class NotPSD:
    """Points on which the matrix of a symmetric `similarity` has a negative eigenvalue."""

    similarity: Function

    def same(self, got: Value, other: Value) -> bool:
        yours, theirs = self._matrix(got), self._matrix(other)
        return yours is not None and theirs is not None and np.array_equal(yours, theirs)

    def complaint(self, got: Value, expected: Value) -> str | None:
        if (matrix := self._matrix(got)) is None:
            return f"Return a list of at most {MOST_POINTS} points, made of finite numbers."
        if np.linalg.eigvalsh(matrix).min() < -1e-8 * np.abs(matrix).max():
            return None
        return "On your points the matrix is positive semidefinite, so they prove nothing."

    def _matrix(self, points: Value) -> Array | None:
        if isinstance(points, tuple) or points.ndim not in (1, 2):
            return None
        if not (0 < len(points) <= MOST_POINTS and np.isfinite(points).all()):
            return None
        similarity = realised(self.similarity)
        return np.array([[similarity(a, b) for b in points] for a in points])


Witness = FeatureMap | NotPSD
