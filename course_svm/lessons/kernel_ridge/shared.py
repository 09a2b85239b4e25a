"""Lesson 11: what the cases and mistakes of several of its topics use."""

from numpy.random import Generator

from ...steps.dual import gram_matrix
from ...steps.kernels import gaussian_kernel
from .._types import Arguments

PAIR = [[2, 1], [1, 2]]
TRIPLE = [[1, 1, 0], [1, 2, 1], [0, 1, 1]]
LAM_EVERYWHERE = "You add λ to every entry of K. It belongs on the diagonal only."
LAM_IGNORED = "Your result is right for λ = 1 only: `lam` is not used."


def system(rng: Generator, n: int = 6, lam: tuple[float, float] = (2, 5)) -> Arguments:
    X = rng.normal(size=(n, 2))
    return gaussian_kernel(X, X, 0.5), rng.normal(1, 2, n), rng.uniform(*lam)


def singular(rng: Generator) -> Arguments:
    return gram_matrix(rng.normal(size=(6, 2))), rng.normal(1, 2, 6), rng.uniform(0.2, 0.6)
