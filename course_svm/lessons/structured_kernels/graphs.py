"""Lesson 10: the random walk kernel on graphs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import structured_kernels as steps
from .._types import Arguments, Array


def _graphs(rng: Generator, sizes: tuple[int, int], share: float) -> Arguments:
    """Two connected graphs, and that share of the largest decay which they allow."""
    upper = [np.triu(rng.random((n, n)) < 0.3, 1) | np.eye(n, k=1, dtype=bool) for n in sizes]
    A, B = (1.0 * (edges | edges.T) for edges in upper)
    return A, B, share * rng.uniform(0.95, 1) / np.linalg.norm(A, 2) / np.linalg.norm(B, 2)


def _walks(total: Callable[[Array, Array], Any]) -> Callable[..., float]:
    """A kernel that makes `total` of I and λ A⊗B."""
    return lambda A, B, decay: total(np.eye(len(A) * len(B)), decay * np.kron(A, B))


EDGE = [[0, 1], [1, 0]]
PATH = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]

RANDOM_WALK_KERNEL = Exercise(
    steps.random_walk_kernel,
    points=2,
    visible=[(EDGE, EDGE, 0.25), (EDGE, PATH, 0.5), (EDGE, EDGE, 0.9)],
    hidden={
        "graphs of the same size": lambda rng: _graphs(rng, (4, 4), 0.5),
        "graphs of different sizes": lambda rng: _graphs(rng, (3, 5), 0.5),
        "a decay near the limit": lambda rng: _graphs(rng, (5, 4), 0.95),
    },
    mistakes=[
        Mistake(
            _walks(lambda eye, W: np.linalg.inv(eye - W).sum() - len(W)),
            "Walks of no steps are missing. The series starts at k = 0, where every pair of "
            "nodes counts once.",
        ),
        Mistake(
            _walks(lambda eye, W: (eye - W).sum()),
            "The matrix is never inverted. The inverse is what sums the geometric series.",
        ),
        Mistake(
            _walks(lambda eye, W: np.linalg.inv(eye + W).sum()),
            "Walks of odd length count negatively. Recall that 1/(1 − r) = 1 + r + r² + …",
        ),
        Mistake(
            _walks(lambda eye, W: np.linalg.inv(eye - W).trace()),
            "Only walks that end where they began are counted. Every entry of the inverse "
            "belongs in the sum.",
        ),
        Mistake(
            lambda A, B, decay: np.linalg.inv(np.eye(len(A)) - decay * A * B).sum(),
            "You multiply A and B entry by entry, which pairs node i only with node i. The "
            "product graph has a node for every pair.",
        ),
        Mistake(
            lambda A, B, decay: np.linalg.inv(np.eye(len(A) * len(B)) - np.kron(A, B)).sum(),
            "The decay is unused. Without it the series diverges, and the matrix is singular or "
            "its inverse means nothing.",
        ),
        Mistake(
            _walks(lambda eye, W: np.linalg.inv(1 - W).sum()),
            "`1 - W` subtracts from a matrix full of ones. The series starts with the identity "
            "matrix.",
        ),
        Mistake(
            _walks(lambda eye, W: np.sum(1 / (eye - W))),
            "`1 / M` and `M ** -1` work entry by entry. The series sums to the inverse of the "
            "matrix.",
        ),
        Mistake(
            _walks(lambda eye, W: sum(np.linalg.matrix_power(W, k).sum() for k in range(100))),
            "You stop the series after 100 terms, and near the limiting decay the rest still "
            "matters. The closed form sums them all.",
        ),
    ],
)


def regular_walk_kernel(n: Any, p: Any, m: Any, q: Any, decay: Any) -> Any:
    """The walk kernel of n nodes with p neighbours each and m nodes with q neighbours each."""
    return n * m / (1 - decay * p * q)


def _regular(rng: Generator, share: float) -> Arguments:
    (n, m), (p, q) = 2 * rng.integers(3, 8, 2), rng.integers(2, 6, 2)
    return n, p, m, q, share * rng.uniform(0.5, 1) / (p * q)


REGULAR_WALK_KERNEL = Exercise(
    regular_walk_kernel,
    points=2,
    symbolic=True,
    visible=[(2, 1, 3, 2, 0.2), (4, 3, 5, 2, 0.125)],
    hidden={
        "a small decay": lambda rng: _regular(rng, 0.2),
        "a large decay": lambda rng: _regular(rng, 0.9),
    },
    mistakes=[
        Mistake(
            lambda n, p, m, q, decay: 1 / (1 - decay * p * q),
            "You count the walks from one pair of starting nodes. A walk may start at any node.",
        ),
        Mistake(
            lambda n, p, m, q, decay: n * m / (1 - decay * (p + q)),
            "At each step, each of the two walks chooses a neighbour independently. So the numbers "
            "of choices multiply.",
        ),
        Mistake(
            lambda n, p, m, q, decay: n * m * decay * p * q / (1 - decay * p * q),
            "Your series starts at one step. Walks of no steps count too.",
        ),
        Mistake(
            lambda n, p, m, q, decay: n * m / (1 + decay * p * q),
            "That is the sum of a series whose signs alternate. Here every term is positive.",
        ),
        Mistake(
            lambda n, p, m, q, decay: 1 / (1 - decay * n * m * p * q),
            "The numbers of nodes are in your ratio. A walk chooses its start once, not at every "
            "step.",
        ),
        Mistake(
            lambda n, p, m, q, decay: n * m / (1 - decay * p) / (1 - decay * q),
            "You sum a series for each graph and then multiply, which pairs walks of different "
            "lengths. Multiply term by term first.",
        ),
        Mistake(
            lambda n, p, m, q, decay: n * m / (1 - decay**0.5 * p * q),
            "Each of the two feature vectors contains the square root of the decay, so their "
            "product contains the decay itself.",
        ),
    ],
)
