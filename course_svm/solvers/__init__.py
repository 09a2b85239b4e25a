"""Numerics that know nothing of lessons."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A solver calls this each round with its steps so far, the dual objective and the remaining error.
Progress = Callable[[int, float, float], None]

EPS = float(np.finfo(float).eps)
