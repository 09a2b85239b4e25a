"""Recently used rows of a kernel matrix, in a fixed amount of memory."""

import numpy as np
from scipy.linalg.blas import daxpy

from .blocks import ALL, Array, Blocks


class RowCache:
    """A ring of rows of the symmetric matrix K. The oldest are overwritten first.

    New rows are neighbours in the ring, so one matrix product writes a whole batch in place.
    """

    def __init__(self, K: Blocks, n_bytes: float) -> None:
        n = K.shape[0]
        capacity = 0 if K.factored else int(min(n, n_bytes / (8 * n)))
        self.K = K
        self.ring = np.empty((capacity, n))
        self.slot_of = np.full(n + 1, -1)  # The spare entry belongs to the empty slots.
        self.owner = np.full(capacity, n)
        self.written = 0

    @property
    def overflowed(self) -> bool:
        """Whether some row that was asked for is no longer, or never was, held."""
        return self.written > len(self.ring)

    def store(self, i: int) -> Array:
        """Compute row i into the next slot. For a ring with room for every row."""
        slot = self.slot_of[i] = self.written
        self.owner[slot] = i
        self.written += 1
        return self.K.rows(slice(i, i + 1), self.ring[slot : slot + 1])[0]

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
        if capacity < min(n, 16):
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
            count = min(len(index), capacity - start, 256)
            batch = slice(start, start + count)
            self.slot_of[self.owner[batch]] = -1
            self.owner[batch] = index[:count]
            self.slot_of[index[:count]] = np.arange(start, start + count)
            target -= coef[:count] @ self.K.rows(index[:count], self.ring[batch])
            self.written += count
            index, coef = index[count:], coef[count:]
