"""Recently used rows of a kernel matrix, in a fixed amount of memory."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import daxpy

from . import Array
from .blocks import ALL, BATCH, Blocks, Products

# Fewer rows than this are not worth storing, or computing as a batch.
_FEW_ROWS = 16


class RowCache:
    """A ring of rows of the symmetric matrix K. The oldest are overwritten first.

    New rows are neighbours in the ring, so one matrix product writes a whole batch in place.
    """

    def __init__(self, K: Blocks, n_bytes: float) -> None:
        self.memory = np.empty(0 if K.factored else int(min(K.shape[0] ** 2, n_bytes / 8)))
        self.reset(K)

    def reset(self, K: Blocks) -> None:
        """Forget every row, and serve K from the same memory."""
        n = K.shape[0]
        capacity = min(n, len(self.memory) // n)
        self.K = K
        self.ring = self.memory[: capacity * n].reshape(capacity, n)
        self.slot_of = np.full(n + 1, -1)  # The spare entry belongs to the empty slots.
        self.owner = np.full(capacity, n)
        self.written = 0

    def narrow(self, active: Array) -> None:
        """Serve K[active, active] from now on, keeping what is known of it."""
        wide, slots = self.ring, self.slot_of[active]
        held = np.flatnonzero(slots >= 0)
        held = held[np.argsort(slots[held])]  # In this order no row is overwritten before it moves.
        self.reset(self.K.take(active, active))
        for new, old in enumerate(slots[held].tolist()):
            self.ring[new] = wide[old].take(active)
        self.written = len(held)
        self.owner[: len(held)], self.slot_of[held] = held, np.arange(len(held))

    @property
    def overflowed(self) -> bool:
        """Whether some row that was asked for is no longer, or never was, held."""
        return self.written > len(self.ring)

    def filler(self) -> Callable[[int], Array]:
        """A function that computes a new row into the next slot, for use before the ring wraps.

        K must be dense `Products`. Laid out by feature, narrow data gives a row twice as fast.
        """
        assert isinstance(self.K, Products)
        left, by_feature, finish = self.K.left, self.K.right.T.copy(), self.K.finish
        assert finish is not None

        def fill(i: int) -> Array:
            slot = self.slot_of[i] = self.written
            self.owner[slot] = i
            self.written += 1
            row = left[i].dot(by_feature, self.ring[slot])
            finish(row)
            return row

        return fill

    def block(self, index: Array) -> Array:
        """The square block K[index, index], read from the ring as far as it is there."""
        slots = self.slot_of[index]
        held, missing = np.flatnonzero(slots >= 0), np.flatnonzero(slots < 0)
        if len(missing) > len(held):
            return self.K.take(index, index).rows()
        block = np.empty((len(index), len(index)))
        for place, slot in zip(held.tolist(), slots[held].tolist()):
            self.ring[slot].take(index, None, block[place], "clip")
        if len(missing):
            block[missing] = block[:, missing].T
            block[np.ix_(missing, missing)] = self.K.take(index[missing], index[missing]).rows()
        return block

    def subtract(self, index: Array, coef: Array, target: Array) -> None:
        """target −= K[:, index] @ coef, in place."""
        capacity, n = self.ring.shape
        if capacity < min(n, _FEW_ROWS):
            target -= self.K.take(ALL, index).dot(coef)
            self.written += len(index)
            return
        slots = self.slot_of[index]
        held = slots >= 0
        for slot, weight in zip(slots[held].tolist(), coef[held].tolist()):
            daxpy(self.ring[slot], target, n, -weight)
        index, coef = index[~held], coef[~held]
        while len(index):
            start = self.written % capacity
            # Some kernels work on a copy of the batch, so its size is limited.
            count = min(len(index), capacity - start, max(_FEW_ROWS, BATCH // n))
            batch = slice(start, start + count)
            self.slot_of[self.owner[batch]] = -1
            self.owner[batch] = index[:count]
            self.slot_of[index[:count]] = np.arange(start, start + count)
            target -= coef[:count] @ self.K.rows(index[:count], self.ring[batch])
            self.written += count
            index, coef = index[count:], coef[count:]
