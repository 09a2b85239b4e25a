"""What can be proved about a point of the dual: its offset, its KKT violation and its gap."""

import numpy as np

from . import EPS, Array
from .compiling import compiled
from .dual import Point, Solution

# Rounding excuses a margin that falls short of 1 by this much at most, as in the lessons.
_MET = 1e-6
# A low estimate of the rounding error in Kβ, as a share of max K · max |β|.
NOISE = EPS / 16


def certify(point: Point, y: Array, offset: bool, scale: float, steps: int) -> Solution:
    """The solution that a point stands for, with its `measures`."""
    return Solution._make([point.beta, *measures(point, y, offset, scale, y.copy()), steps, None])


@compiled()
def measures(point: Point, y: Array, offset: bool, scale: float, spare: Array) -> tuple:
    """(θ₀, ‖θ‖, primal, gap, KKT violation) at a feasible point. `scale` is the size of K.

    θ₀ is the median of g over the free multipliers, else the middle of the optimal interval. A
    violation below the rounding error of g would be luck, so no less than that is claimed.
    """
    beta, g, low, high = point
    top, bottom, total, largest, norm2, count = -np.inf, np.inf, 0.0, 0.0, 0.0, 0
    for t in range(len(y)):
        top = max(top, g[t] if beta[t] < high[t] else -np.inf)
        bottom = min(bottom, g[t] if beta[t] > low[t] else np.inf)
        total, largest = total + abs(beta[t]), max(largest, abs(beta[t]))
        norm2 += beta[t] * (y[t] - g[t])
        spare[count] = g[t]
        count += low[t] < beta[t] < high[t]
    theta0, violation = 0.0, 2 * max(top, -bottom)
    if offset:
        theta0, violation = _median(spare[:count]) if count else (top + bottom) / 2, top - bottom
    norm2 = max(norm2, 0.0)
    dual, gap, slack = total - norm2 / 2, 0.0, -np.inf
    for t in range(len(y)):  # The gap is a sum of terms that cannot cancel.
        residual = g[t] - theta0
        gap += ((high[t] if residual > 0 else low[t]) - beta[t]) * residual
        slack = max(slack, y[t] * residual)
    # A hard margin allows no slack, so its primal point is θ scaled until every margin reaches 1.
    # That point also serves where all slack is rounding, which a large C would magnify.
    scaled = max(norm2 / 2 / ((1 - slack) * (1 - slack)) - dual, 0.0) if slack < 1 else np.inf
    if high[0] - low[0] == np.inf:
        gap = scaled
    elif abs(slack) <= min(EPS * (16 + scale * total), _MET):
        gap = min(gap, scaled)
    return theta0, np.sqrt(norm2), dual + gap, gap, max(violation, NOISE * scale * largest)


@compiled(inner=True)
def _median(values: Array) -> float:
    """The median, by Shell sort in place. NumPy's takes seconds to compile."""
    stride = n = len(values)
    while stride > 1:
        stride = (stride + 1) // 3
        for t in range(stride, n):
            value, place = values[t], t
            while place >= stride and values[place - stride] > value:
                values[place] = values[place - stride]
                place -= stride
            values[place] = value
    return (values[(n - 1) // 2] + values[n // 2]) / 2
