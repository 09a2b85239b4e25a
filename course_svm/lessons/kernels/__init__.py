"""Lesson 9: kernels."""

from .fitting import FIT_KERNEL_SVM
from .gaussian import GAUSSIAN_FEATURE, GAUSSIAN_KERNEL
from .is_psd import IS_PSD
from .matrices import KERNEL_MATRIX, NORMALIZE_KERNEL
from .pictures import MATCH_C_AND_GAMMA
from .polynomial import POLYNOMIAL_KERNEL, QUADRATIC_KERNEL_FEATURES
from .problems import PROBLEM
from .proofs import MIN_KERNEL_FEATURES, NOT_A_KERNEL

TASKS = [
    QUADRATIC_KERNEL_FEATURES,
    POLYNOMIAL_KERNEL,
    GAUSSIAN_KERNEL,
    GAUSSIAN_FEATURE,
    KERNEL_MATRIX,
    IS_PSD,
    MIN_KERNEL_FEATURES,
    NOT_A_KERNEL,
    NORMALIZE_KERNEL,
    FIT_KERNEL_SVM,
    PROBLEM,
    MATCH_C_AND_GAMMA,
]
