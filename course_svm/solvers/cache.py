"""Recently used rows of a kernel matrix, in a fixed amount of memory."""

import numpy as np
from scipy.linalg.blas import daxpy

from . import Array
from .blocks import ALL, BATCH, Blocks
from .rows import subtract_rows

# Fewer rows than this are not worth storing, or computing as a batch.
_FEW_ROWS = 16
# A narrow kernel is not stored, but computed on this many columns at a time.
_COLUMNS = 512


class RowCache:
    """A ring of rows of the symmetric matrix K. The oldest are overwritten first.

    New rows are neighbours in the ring, so one matrix product writes a whole batch in place.
    """

    def __init__(self, K: Blocks, n_bytes: float) -> None:
        n, kept = K.shape[0], not (K.narrow or K.factored)
        self.K, self.ring = K, np.empty((int(min(n, n_bytes / 8 / n)) * kept, n))
        self.slot_of = np.full(n + 1, -1)  # The spare entry belongs to the empty slots.
        self.owner, self.written = np.full(len(self.ring), n), 0

    def block(self, index: Array) -> Array:
        """The square block K[index, index], read from the ring as far as it is there."""
        slots = self.slot_of[index]
        held, missing = np.flatnonzero(slots >= 0), np.flatnonzero(slots < 0)
        if not len(held):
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
        if self.K.narrow and not self.K.factored:
            left = self.K.left[index]
            for part in (slice(i, i + _COLUMNS) for i in range(0, n, _COLUMNS)):
                columns = self.K.right[part].T.copy()
                subtract_rows(left, coef, columns, target[part], np.empty(columns.shape[1]))
            return
        if capacity < min(n, _FEW_ROWS):
            target -= self.K.take(ALL, index).dot(coef)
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
