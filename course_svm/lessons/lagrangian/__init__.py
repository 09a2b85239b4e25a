"""Lesson 2: the Lagrangian, the adversary, and the dual function."""

from .bounds import BEST_SCALED_BOUND, DUAL_FUNCTION, ONE_VARIABLE_DUAL
from .derivations import HARD_MARGIN_DUAL
from .primal import LAGRANGIAN, PRIMAL_VALUE
from .problems import PROBLEM
from .stationarity import LAGRANGIAN_GRADIENTS, THETA_FROM_ALPHA

TASKS = [
    ONE_VARIABLE_DUAL,
    HARD_MARGIN_DUAL,
    LAGRANGIAN,
    PRIMAL_VALUE,
    LAGRANGIAN_GRADIENTS,
    THETA_FROM_ALPHA,
    DUAL_FUNCTION,
    BEST_SCALED_BOUND,
    PROBLEM,
]
