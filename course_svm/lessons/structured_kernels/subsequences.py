"""Lesson 10: the subsequence kernel on strings."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import structured_kernels as steps
from .._cases import random_string
from .._types import Arguments, Array
from .spectrum import barely_long_enough


def _subsequences(power: Callable[[int, int], float]) -> Callable[..., float]:
    """The kernel in which an occurrence weighs decay ** power(span, length)."""

    def features(s: str, length: int, decay: float) -> dict[str, float]:
        weights: dict[str, float] = {}
        for places in combinations(range(len(s)), length):
            u = "".join(s[i] for i in places)
            weights[u] = weights.get(u, 0) + decay ** power(places[-1] - places[0] + 1, length)
        return weights

    def kernel(s: str, t: str, length: int, decay: float) -> float:
        in_t = features(t, length, decay)
        return sum(w * in_t.get(u, 0) for u, w in features(s, length, decay).items())

    return kernel


def _tables(
    *,
    first: int = 2,
    nearest: int = 1,
    extra_span: int = 0,
    matched: bool = True,
    fresh: bool = True,
    dtype: type = float,
    total: Callable[[Array], Any] = np.sum,
) -> Callable[..., float]:
    """The lesson's dynamic program. The defaults are right, and each keyword makes one slip."""

    def kernel(s: str, t: str, length: int, decay: float) -> float:
        M = np.equal.outer(list(s), list(t))
        E = decay**first * M
        for _ in range(length - 1):
            new = np.zeros(M.shape, dtype) if fresh else E
            for i, j in np.argwhere(M | (not matched)):
                steps_back = i - np.arange(i + 1 - nearest), j - np.arange(j + 1 - nearest)
                spans = np.add.outer(*steps_back) + extra_span
                new[i, j] = np.sum(decay**spans * E[: spans.shape[0], : spans.shape[1]])
            E = new
        return float(total(E))

    return kernel


def _two_strings(rng: Generator, length: int) -> Arguments:
    return random_string(rng, 9), random_string(rng, 7), length, rng.uniform(0.5, 0.9)


SUBSEQUENCE_KERNEL = Exercise(
    steps.subsequence_kernel,
    points=3,
    visible=[
        ("ab", "ba", 1, 0.5),
        ("cat", "ct", 2, 0.5),
        ("abab", "ab", 2, 1.0),
        ("aab", "aaba", 2, 0.5),
        ("cart", "cat", 3, 0.5),
        ("ab", "abc", 3, 0.5),
    ],
    hidden={
        "subsequences of one or two letters": lambda rng: [
            _two_strings(rng, 1),
            _two_strings(rng, 2),
        ],
        "subsequences of three or four letters": lambda rng: [
            _two_strings(rng, 3),
            _two_strings(rng, 4),
        ],
        "a string just long enough, or too short": lambda rng: barely_long_enough(
            rng, rng.uniform(0.5, 0.9)
        ),
        "a decay of 1": lambda rng: (random_string(rng, 7), random_string(rng, 6), 2, 1.0),
    },
    mistakes=[
        Mistake(
            _subsequences(lambda span, length: span - 1),
            "Each span is one letter too short. It counts both ends, so even a single letter has "
            "span 1 in each string.",
        ),
        Mistake(
            _subsequences(lambda span, length: span - length),
            "You apply the decay only to the gaps. The span counts the matched letters too.",
        ),
        Mistake(
            _subsequences(lambda span, length: length),
            "Gaps cost nothing in your answer. The decay applies to every letter from the first "
            "matched one to the last, matched or not.",
        ),
        Mistake(
            _subsequences(lambda span, length: span if span == length else np.inf),
            "Occurrences with gaps are lost. The previous matched letter may lie anywhere earlier "
            "in the string, not only just before this one.",
        ),
        Mistake(
            _subsequences(lambda span, length: span / 2),
            "The decay is applied once for a pair of occurrences. It must be applied for the span "
            "in each of the two strings.",
        ),
        Mistake(
            lambda s, t, length, decay: steps.subsequence_kernel(s, t, length + 1, decay),
            "Your subsequences are one letter too long. E₁ already has one letter: how many more "
            "tables lead to Eₖ?",
        ),
        Mistake(
            _tables(first=1),
            "Your first table applies the decay once. A single letter has span 1 in each of the "
            "two strings.",
        ),
        Mistake(
            _tables(nearest=0),
            "One letter is matched twice. The letter before must lie strictly earlier, in both "
            "strings.",
        ),
        Mistake(
            _tables(nearest=2),
            "The letter before is never allowed to be the adjacent one. Your sums stop one term "
            "too early: `range(i)` already ends at i − 1.",
        ),
        Mistake(
            _tables(extra_span=2),
            "The decay is applied twice for each further letter. The powers i − a and j − b "
            "already include it.",
        ),
        Mistake(
            _tables(extra_span=-2),
            "After the first letter, you apply the decay only to the gaps. A matched letter "
            "lengthens the span too.",
        ),
        Mistake(
            _tables(matched=False),
            "Your pairs may end in two different letters. Every table needs the factor M, not "
            "only the first.",
        ),
        Mistake(
            _tables(fresh=False),
            "You overwrite the table while you still read it, so later entries mix two lengths. "
            "Fill a new one.",
        ),
        Mistake(
            _tables(dtype=int),
            "Your table holds integers, so the fractions stored in it are truncated. "
            "`np.zeros_like` copies the type of its argument.",
        ),
        Mistake(
            _tables(total=lambda E: E[-1, -1]),
            "You return the table's last entry: only the pairs that end at both last letters. A "
            "pair may end anywhere.",
        ),
    ],
)


def cat_car_similarity(decay: Any) -> Any:
    """The normalised subsequence kernel of "cat" and "car" at length 2 (Lodhi et al. 2002)."""
    return 1 / (2 + decay**2)


CAT_CAR_SIMILARITY = Exercise(
    cat_car_similarity,
    points=2,
    symbolic=True,
    visible=[(0.5,), (1.0,), (0.25,)],
    hidden={
        "a strong decay": lambda rng: (rng.uniform(0.1, 0.5),),
        "a weak decay": lambda rng: (rng.uniform(0.5, 1),),
    },
    mistakes=[
        Mistake(
            lambda decay: decay**4,
            "That is the kernel before it is normalised. Divide by the lengths of the two "
            "feature vectors.",
        ),
        Mistake(
            lambda decay: 1 / 2,
            'A feature is missing from each word: "ct" is a subsequence of "cat", with a gap.',
        ),
        Mistake(
            lambda decay: 1 / (2 + decay),
            "A word's kernel with itself adds up the squares of its features, so a gap's decay is "
            "applied twice.",
        ),
        Mistake(
            lambda decay: decay**4 / (2 * decay**4 + decay**6) ** 2,
            "You divide by the product of the two self-kernels. They are squared lengths, so a "
            "square root is missing.",
        ),
    ],
)
