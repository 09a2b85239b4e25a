"""Functions that cases hand to an answer. Kits carry them, so none may be an answer."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ._types import Array


def affine(A: Array, b: Array, x: Array) -> Array:
    return A @ np.asarray(x) + b


def waves(W: Array, X: Array) -> Array:
    return np.sin(np.asarray(X) @ W)


def powers(top: int, X: Array) -> Array:
    return np.column_stack([np.asarray(X) ** p for p in range(1, top + 1)])


def bilinear(M: Array, a: Array, b: Array) -> float:
    return float(np.asarray(a) @ M @ np.asarray(b))


def shared_items(a: Collection[Any], b: Collection[Any]) -> float:
    return float(len(set(a) & set(b)))
