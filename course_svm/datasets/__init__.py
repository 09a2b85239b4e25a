"""Data for the lessons: real sets that scikit-learn bundles, and generated ones for pictures."""

from .generated import circle, overlapping, separable
from .real import breast_cancer, diabetes, digits, iris, split, wine
from .structured import digit_point_sets, motif_strings, ring_graphs

__all__ = [
    "breast_cancer",
    "circle",
    "diabetes",
    "digit_point_sets",
    "digits",
    "iris",
    "motif_strings",
    "overlapping",
    "ring_graphs",
    "separable",
    "split",
    "wine",
]
