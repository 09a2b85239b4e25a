"""Lesson 9's `is_psd`. An answer makes two tests, and either or both can be mistaken."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.linalg import det, eigvalsh
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps.kernels import is_psd
from .._cases import around, other_tol
from .._diagnoses import TOL_IGNORED
from .._types import Arguments, Array


def _rounding(K: Array) -> float:
    return 1e-8 * np.abs(K).max()


def _symmetric(K: Array) -> Array:
    return np.abs(K - K.T) <= _rounding(K)


def _not_negative(K: Array) -> Array:
    return eigvalsh(K) >= -_rounding(K)


WRONG_SYMMETRY = [
    Mistake(
        lambda K: True,
        "You accept a matrix that is not symmetric. Its eigenvalues do not show this: test the "
        "symmetry separately, and require both tests to pass.",
    ),
    Mistake(
        lambda K: K == K.T,
        "You require exact symmetry, but rounding can make mirrored entries differ slightly.",
    ),
    Mistake(
        lambda K: np.allclose(K, K.T),
        "Your test of symmetry has a fixed tolerance, as `np.allclose` has, so any tiny matrix "
        "passes it. The tolerance must be relative to the largest entry.",
    ),
]
WRONG_SIGN = [
    Mistake(
        lambda K: K >= 0,
        "You test the signs of the entries. Inner products may be negative, and positive entries "
        "prove nothing: it is the eigenvalues that count.",
    ),
    Mistake(
        lambda K: eigvalsh(K) >= 0,
        "Your test of the eigenvalues has no tolerance. Rounding can turn a 0 into a tiny negative "
        "number, and you would then reject a true Gram matrix.",
    ),
    Mistake(
        lambda K: eigvalsh(K) > 0,
        "You test for positive definite. An eigenvalue of 0 is allowed: there is one whenever "
        "there are more examples than features.",
    ),
    Mistake(
        lambda K: eigvalsh(K) >= -1e-8,
        "Your tolerance for the eigenvalues is fixed, but scaling K must not change the result. "
        "The tolerance must be relative to the largest entry.",
    ),
    Mistake(
        lambda K: det(K) >= 0,
        "The determinant is only the product of the eigenvalues: two negative ones give a positive "
        "product.",
    ),
    Mistake(
        lambda K: all(det(K[:k, :k] / (abs(K).max() or 1)) >= -1e-8 for k in range(1, len(K) + 1)),
        "The leading minors decide only whether a matrix is positive definite. After a minor of 0, "
        "the later ones can be 0 although an eigenvalue is negative.",
    ),
    Mistake(
        lambda K: eigvalsh(K).max() >= -_rounding(K),
        "Your test passes if any one eigenvalue is not negative. It must test the lowest.",
    ),
    Mistake(
        lambda K: True,
        "No eigenvalue is ever rejected. The test must fail if even one eigenvalue is below the "
        "negative tolerance.",
    ),
]


def _mistakes() -> Iterator[Mistake]:
    """Every pair of a test of the sign and a test of the symmetry, except the right pair."""
    for sign in [Mistake(_not_negative, ""), *WRONG_SIGN]:
        for symmetry in [Mistake(_symmetric, ""), *WRONG_SYMMETRY]:
            if faults := [test.diagnosis for test in (sign, symmetry) if test.diagnosis]:
                answer = functools.partial(_both, symmetry.answer, sign.answer)
                yield Mistake(answer, " There is a second fault. ".join(faults))


def _both(symmetry: Callable[[Array], Any], sign: Callable[[Array], Any], K: Array) -> bool:
    return bool(np.all(symmetry(K)) and np.all(sign(K)))


def _spectra(rng: Generator, good: float, bad: float, scale: float = 1) -> list[Arguments]:
    """Two 5 × 5 matrices whose two lowest eigenvalues are `good`, or `bad`."""
    U = np.linalg.qr(rng.normal(size=(5, 5)))[0]
    both = (scale * (U * [low, low, *rng.uniform(1, 3, 3)]) @ U.T for low in (good, bad))
    return [((K + K.T) / 2,) for K in both]


def _asymmetric(rng: Generator) -> list[Arguments]:
    (K,), _ = _spectra(rng, 1, -1)
    skew = np.triu(rng.uniform(0.02, 0.1, K.shape), 1)
    return [(K,), (K + skew,), (K + skew.T,), (K + 1e-12 * skew,), (1e-12 * (K + skew),)]


def _singular(rng: Generator) -> list[Arguments]:
    """The first row and column are 0, and so is every leading minor."""
    return [(np.pad(K, (1, 0)),) for (K,) in _spectra(rng, 0.5, -0.1)]


def _at_the_threshold(rng: Generator, row: int, column: int) -> list[Arguments]:
    """A diagonal matrix with one more entry, just within the allowance or just beyond it."""
    cases = []
    for given in [(), (other_tol(rng),)]:
        (tol,) = given or (1e-8,)
        for share in around(tol):
            K = np.diag(rng.uniform(2, 4, 4)) * 1e-6
            K[row, column] = 0
            K[row, column] = -share * K.max()
            cases.append((K, *given))
    return cases


IS_PSD = Exercise(
    is_psd,
    points=2,
    visible=[
        ([[2, -1], [-1, 2]],),
        ([[1, 2], [2, 1]],),
        ([[1, 0], [0, 0]],),
        ([[1, 0], [0, -1e-12]],),
        ([[1e-10, 0], [0, -1e-10]],),
        ([[-1, 0], [0, -1]],),
        ([[2, 1], [0, 2]],),
        ([[2, 1e-12], [0, 2]],),
        ([[2e-10, 1e-10], [0, 2e-10]],),
        ([[0, 0], [0, -1]],),
        ([[0, 0], [0, 0]],),
        ([[4, 0], [0, -0.5]], 0.25),
    ],
    hidden={
        "symmetric matrices, some with negative eigenvalues": lambda rng: (
            _spectra(rng, 0.5, -0.1) + _singular(rng)
        ),
        "eigenvalues that are 0 but for rounding": lambda rng: [
            *_spectra(rng, -1e-13, -1e-4),
            *_at_the_threshold(rng, 1, 1),
            (np.zeros((3, 3)),),
        ],
        "tiny and huge entries": lambda rng: [
            case for scale in (1e-12, 1e12) for case in _spectra(rng, -1e-13, -0.1, scale)
        ],
        "matrices that are not exactly symmetric": lambda rng: (
            _asymmetric(rng) + _at_the_threshold(rng, *rng.permutation([1, 2, 3])[:2])
        ),
    },
    mistakes=[
        *_mistakes(),
        Mistake(lambda K, tol=None: is_psd(K), TOL_IGNORED),
        Mistake(
            lambda K: np.all(_symmetric(K)) and _not_negative(K),
            "You return a result for each eigenvalue. The task asks for one: do all of them pass?",
        ),
    ],
)
