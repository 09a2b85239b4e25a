"""Lesson 13: training without the whole Gram matrix."""

from .approximations import NYSTROM_FEATURES, RANDOM_FOURIER_FEATURES
from .coordinate_descent import COORDINATE_DESCENT_EPOCH
from .library import SVC_MULTIPLIERS
from .pair_selection import SELECT_PAIR
from .problems import PROBLEM
from .smo_step import SMO_GAIN, SMO_STEP

TASKS = [
    SELECT_PAIR,
    SMO_STEP,
    SMO_GAIN,
    SVC_MULTIPLIERS,
    COORDINATE_DESCENT_EPOCH,
    NYSTROM_FEATURES,
    RANDOM_FOURIER_FEATURES,
    PROBLEM,
]
