"""Lesson 10: kernels between two strings, two graphs or two sets of points."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Annotated

import numpy as np

from ._inputs import Array, NonNegative, Shape, checked, non_negative, whole

Text = Sequence[Hashable]  # a string, or a list of words
Length = Annotated[int, whole(least=1)]
Decay = Annotated[float, Shape("", "above 0 and at most 1", lambda v: (v > 0) & (v <= 1))]
Levels = Annotated[int, Shape("", "a whole number from 0 to 60", lambda v: np.isin(v, range(61)))]
Graph = Annotated[Array, non_negative("n n")]
OtherGraph = Annotated[Array, non_negative("m m")]
PointSet = Annotated[Array, Shape("n d", "in [0, 1)", lambda v: (v >= 0) & (v < 1))]
OtherPointSet = Annotated[Array, Shape("m d", "in [0, 1)", lambda v: (v >= 0) & (v < 1))]


@checked
def spectrum_kernel(s: Text, t: Text, length: Length) -> float:
    """Σᵤ (times u occurs in s)(times u occurs in t), over substrings u of the given length.

    Occurrences may overlap. A string shorter than `length` has none, and gives 0.

    >>> spectrum_kernel("banana", "ananas", 3)
    5.0
    """
    _require_text(s=s, t=t)
    in_s, in_t = _substrings(s, int(length)), _substrings(t, int(length))
    return float(sum(count * in_t.get(u, 0) for u, count in in_s.items()))


@checked
def subsequence_kernel(s: Text, t: Text, length: Length, decay: Decay) -> float:
    """Σ λ^(span in s + span in t) over pairs of equal subsequences of the given length.

    This is the kernel of Lodhi et al. (2002), unnormalised, with λ = decay. A span counts its first
    and last letters. E[i, j] weighs the pairs that end at sᵢ and tⱼ; each letter added makes it
    [sᵢ = tⱼ] Σ_{a<i, b<j} λ^(i−a) λ^(j−b) E[a, b], at a cost of O(|s||t|).

    >>> subsequence_kernel("cat", "car", 2, 0.5)
    0.0625
    """
    _require_text(s=s, t=t)
    if length > min(len(s), len(t)):
        return 0.0
    code = {letter: number for number, letter in enumerate([*s, *t])}
    match = np.equal.outer([code[letter] for letter in s], [code[letter] for letter in t])
    E = decay**2 * match
    for _ in range(int(length) - 1):
        E = match * _earlier_rows(_earlier_rows(E.T, decay).T, decay)
    return float(E.sum())


@checked
def random_walk_kernel(A: Graph, B: OtherGraph, decay: NonNegative) -> float:
    """1ᵀ(I − λ A⊗B)⁻¹1 = Σₖ λᵏ (walks of k steps in A)(walks of k steps in B), with λ = decay.

    A and B are adjacency matrices. The series converges only if λ ρ(A) ρ(B) < 1, where ρ is the
    largest |eigenvalue|. Undirected graphs cost O(n³ + m³), directed ones O(n³m³).

    >>> round(random_walk_kernel([[0, 1], [1, 0]], [[0, 1], [1, 0]], 0.5), 9)
    8.0
    """
    if np.array_equal(A, A.T) and np.array_equal(B, B.T):
        (a, U), (b, V) = np.linalg.eigh(A), np.linalg.eigh(B)
        _require_convergence(a, b, decay)
        return float(U.sum(axis=0) ** 2 @ (1 / (1 - decay * np.outer(a, b))) @ V.sum(axis=0) ** 2)
    _require_convergence(np.linalg.eigvals(A), np.linalg.eigvals(B), decay)
    size = len(A) * len(B)
    return float(np.linalg.solve(np.eye(size) - decay * np.kron(A, B), np.ones(size)).sum())


@checked
def pyramid_match_kernel(X: PointSet, Z: OtherPointSet, levels: Levels) -> float:
    """Σₗ 2^(l−L) (Iₗ − Iₗ₊₁) for l = 0..L, with L = levels and I_{L+1} = 0; unnormalised.

    This is the kernel of Grauman and Darrell (2005). Level l cuts [0, 1)ᵈ into 2ˡ bins a side, and
    Iₗ = Σ_bins min(points of X, points of Z) counts the matches there. A match is worth 1 on the
    finest grid and half as much for each coarser grid that it needs.

    >>> pyramid_match_kernel([[0.1], [0.6]], [[0.2], [0.9]], 2)
    1.5
    """
    L = int(levels)
    matches = [(_bins(X, level) & _bins(Z, level)).total() for level in range(L + 1)]
    new_matches = -np.diff([*matches, 0])
    return float(2.0 ** np.arange(-L, 1) @ new_matches)


def _earlier_rows(E: Array, decay: float) -> Array:
    """Row i is Σ_{a<i} λ^(i−a) E[a]."""
    sums = np.zeros(E.shape)
    for i in range(1, len(E)):
        sums[i] = decay * (sums[i - 1] + E[i - 1])
    return sums


def _substrings(s: Text, length: int) -> Counter[tuple[Hashable, ...]]:
    """How often each run of `length` letters occurs."""
    if length > len(s):
        return Counter()
    return Counter(zip(*(s[start:] for start in range(length))))


def _bins(X: Array, level: int) -> Counter[tuple[int, ...]]:
    """How many points each occupied bin holds; the empty ones are never stored."""
    return Counter(map(tuple, (X * 2.0**level).astype(np.int64).tolist()))


def _require_text(**texts: Text) -> None:
    for name, text in texts.items():
        if not isinstance(text, Sequence) and np.ndim(text) != 1:
            raise ValueError(f"{name} must be a string or a list of words, not {text!r}")
        if not len(text):
            raise ValueError(f"{name} is an empty string: a string kernel has nothing to compare")


def _require_convergence(a: Array, b: Array, decay: float) -> None:
    growth = np.abs(a).max(initial=0) * np.abs(b).max(initial=0)
    if decay * growth > 1 - 1e-12:
        raise ValueError(
            f"the walk series diverges: these graphs need a decay below {1 / growth:.6g}, "
            f"not {decay:g}"
        )
