"""scikit-learn estimators. docs/estimators.md is their manual."""

from .kernel_ridge import KernelRidgeRegressor
from .kernel_svc import KernelSVC
from .linear_svm import LinearSVM
from .softmax import SoftmaxClassifier

__all__ = ["KernelRidgeRegressor", "KernelSVC", "LinearSVM", "SoftmaxClassifier"]
