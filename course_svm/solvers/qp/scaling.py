"""Restating a quadratic program so that rounding costs it as little as possible."""

import numpy as np

from .. import EPS, Array
from .program import QuadraticProgram
from .validity import is_definite


def variable_scales(P: Array) -> Array:
    """A power of two for each variable, which brings P's large diagonal entries to the median.

    A polynomial kernel's diagonal can span twelve orders of magnitude. Unscaled, the rounding error
    of its largest row would swamp the small rows, which are the likely support vectors.
    """
    diagonal = P.diagonal()
    if not np.any(diagonal > 0):
        return np.ones(len(P))
    median = np.median(diagonal[diagonal > 0])
    return 2.0 ** -np.floor(np.log2(np.maximum(diagonal / median, 1)) / 2)


def without_constant_part(p: QuadraticProgram) -> QuadraticProgram:
    """Drop from P what is constant on Ax = b, which can dwarf the rest."""
    P, q = p.P, p.q
    if len(p.b):
        inverse = np.linalg.pinv(p.A)
        q = q + P @ (inverse @ p.b)
        for _ in range(2):  # The second pass removes the rounding error of the first.
            P = P - inverse @ (p.A @ P)
            P = P - (P @ inverse) @ p.A
        P = (P + P.T) / 2
    return p._replace(P=P, q=q)


def without_noise(p: QuadraticProgram, before: float) -> QuadraticProgram:
    """Drop from P the rounding errors of the entries, as large as `before`, that it came from."""
    P, after = p.P, abs(p.P).max()
    if after and (before > 1e3 * after or not is_definite(P, 4 * len(P) * EPS * after)):
        values, vectors = np.linalg.eigh(P)
        # Noise reaches about as far above zero as below, and would pass for curvature.
        real = values > max(-4 * values[0], 2 * len(P) ** 0.5 * EPS * before)
        P = (vectors[:, real] * values[real]) @ vectors[:, real].T
    return p._replace(P=P)


def units(p: QuadraticProgram) -> list[float]:
    """Guesses at the size of x, as powers of two so that rescaling is exact."""
    bounds = abs(np.r_[p.lower, p.upper])
    box = bounds[np.isfinite(bounds)].max(initial=0)
    natural = abs(p.q).max() / abs(p.P).max() if p.P.any() else 0
    forced = np.r_[-p.h, abs(p.b), p.lower, -p.upper].max(initial=0)
    first = max(min(natural or box, box or natural), forced) or 1.0
    guesses = [first, box if box > 2 * first else first * 1e6]
    return [2.0 ** np.round(np.log2(guess)) for guess in guesses]
