"""Which multipliers the next round of `smo` works on, and how closely it solves for them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import Array
from .certificate import Slopes

# The working set's usual size. Half is carried over, and a quarter comes from each side.
WORKING = 256
# At this violation the bounded multipliers are nearly all known, and Newton can finish.
NEAR = 0.03
# A round aims to leave this share of the violation, and a polishing round the second.
_CUT, _POLISHING_CUT = 0.2, 1e-6
# Below this violation every example is on its own side of the boundary.
_SEPARATED = 2
# A Newton step on n multipliers costs about as much as n² / 100 steps of SMO.
_NEWTON_COST = 1 / 100
# Before Newton is tried, SMO gets this many steps for each free multiplier: far from the optimum,
# and near it.
_STEPS_FAR, _STEPS_NEAR = 4, 1


class WorkingSet(NamedTuple):
    """The multipliers to improve, the violation to aim for, and whether to finish by Newton."""

    chosen: Array
    aim: float
    polish: bool


@dataclass
class Selector:
    """Chooses working sets of about `size`, or of up to `most_free` where Newton needs them."""

    size: int
    most_free: int
    tol: float
    hard: bool

    def select(
        self, beta: Array, slopes: Slopes, free: Array, recent: Array, steps: int
    ) -> WorkingSet:
        """All the free multipliers if that pays, else the `recent` ones, with new violators."""
        violation = slopes.violation
        near = violation <= self.tol or (len(free) <= WORKING and violation <= NEAR)
        whole = self._affords(len(free), near, steps)
        kept = free if whole else recent[: self.size // 2]
        # If the classes cannot be separated, only a working set that is inseparable itself lets α
        # grow without bound and prove it. That may take a large one.
        most = max(self.most_free, self.size // 2)
        if self.hard and violation >= _SEPARATED and not whole and self._affords(most, near, steps):
            kept = free[np.argsort(-np.abs(beta[free]))[:most]]
        if near and whole:
            chosen = _with_violators(kept, slopes, self.size // 16)
            return WorkingSet(chosen, _POLISHING_CUT * violation, polish=True)
        chosen = _with_violators(kept, slopes, self.size // 4)
        return WorkingSet(chosen, _CUT * violation, polish=False)

    def _affords(self, n_free: int, near: bool, steps: int) -> bool:
        """Whether that many multipliers fit the memory at once, and cost less than SMO has."""
        if n_free <= (WORKING if near else WORKING // 2):
            return True
        cost = n_free * ((_STEPS_NEAR if near else _STEPS_FAR) + _NEWTON_COST * n_free)
        return n_free <= self.most_free and steps > cost


def _with_violators(kept: Array, slopes: Slopes, count: int) -> Array:
    """The kept multipliers, and the `count` worst violators on each side among the others."""
    rise, fall, top, bottom = slopes
    if len(rise) <= WORKING // 2:
        return np.arange(len(rise))
    rise[kept], fall[kept] = -np.inf, np.inf
    up, down = np.flatnonzero(rise > bottom), np.flatnonzero(fall < top)
    if len(up) > count:
        up = up[rise[up].argpartition(-count)[-count:]]
    if len(down) > count:
        down = down[fall[down].argpartition(count)[:count]]
    return np.unique(np.concatenate([kept, up, down]))
