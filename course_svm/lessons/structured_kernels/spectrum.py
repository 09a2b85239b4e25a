"""Lesson 10: the spectrum kernel on strings."""

from collections import Counter

from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import structured_kernels as steps
from .._cases import random_string
from .._types import Arguments


def _windows(s: str, length: int) -> Counter[str]:
    return Counter(s[i : i + length] for i in range(len(s) - length + 1))


def barely_long_enough(rng: Generator, *rest: float) -> list[Arguments]:
    s, length = random_string(rng, 8, "ab"), int(rng.integers(2, 5))
    return [(s, s[-length:], length, *rest), (s[: length - 1], s, length, *rest)]


def _of_different_lengths(rng: Generator) -> list[Arguments]:
    s, t, length = random_string(rng, 20), random_string(rng, 13), int(rng.integers(1, 4))
    return [(s, t, length), (t, s, length)]


def _runs(rng: Generator) -> Arguments:
    s, t = ("a" * int(rng.integers(4, 8)) + random_string(rng, 4, "ab") for _ in range(2))
    return s, t[::-1], int(rng.integers(2, 4))


SPECTRUM_KERNEL = Exercise(
    steps.spectrum_kernel,
    points=2,
    visible=[
        ("cat", "scat", 2),
        ("abb", "bbba", 1),
        ("aaaa", "aaab", 2),
        ("banana", "ananas", 3),
        ("ab", "abc", 3),
    ],
    hidden={
        "strings of different lengths": _of_different_lengths,
        "substrings that repeat and overlap": _runs,
        "a string just long enough, or too short": barely_long_enough,
    },
    mistakes=[
        Mistake(
            lambda s, t, length: len(_windows(s, length).keys() & _windows(t, length).keys()),
            "Each shared substring counts once. A feature is how often the substring occurs, not "
            "whether it does.",
        ),
        Mistake(
            lambda s, t, length: (_windows(s, length) & _windows(t, length)).total(),
            "You take the smaller of the two counts. An inner product multiplies them.",
        ),
        Mistake(
            lambda s, t, length: sum(
                _windows(t[:-1], length)[u] for u in _windows(s[:-1], length).elements()
            ),
            "The substring that ends at the last letter is missed. How many windows of two "
            "letters does a string of three have?",
        ),
        Mistake(
            lambda s, t, length: sum(s.count(u) * t.count(u) for u in _windows(s, length)),
            'Overlapping occurrences are missed: `"aaa".count("aa")` is 1, but "aa" occurs twice.',
        ),
        Mistake(
            lambda s, t, length: sum(n for u, n in _windows(s, length).items() if u in t),
            "You count a substring's occurrences in `s`, but only ask whether it occurs in `t`. "
            "A kernel treats its two arguments alike.",
        ),
        Mistake(
            lambda s, t, length: sum(t.count(u) for u in _windows(s, length).elements()),
            "You find every window of `s`, but `str.count` skips occurrences that overlap. Slide "
            "the window along `t` as well.",
        ),
        Mistake(
            lambda s, t, length: sum(
                s[i : i + length] == t[j : j + length] for i in range(len(s)) for j in range(len(t))
            ),
            "Your window goes past the end of the string, where Python returns a shorter slice "
            "without an error. Only windows of the full length count.",
        ),
        Mistake(
            lambda s, t, length: sum(
                n * n * _windows(t, length)[u] for u, n in _windows(s, length).items()
            ),
            "A substring that repeats in `s` adds its product of counts again at each occurrence. "
            "The sum has one term for each different substring.",
        ),
        Mistake(
            lambda s, t, length: sum(
                s[i : i + length] == t[i : i + length] for i in range(len(s) - length + 1)
            ),
            "You compare only windows at the same position. A substring counts wherever it lies "
            "in either string.",
        ),
        Mistake(
            lambda s, t, length: sum(
                m * n for m, n in zip(_windows(s, length).values(), _windows(t, length).values())
            ),
            "You multiply counts of different substrings: each string lists its own, in its own "
            "order. Look up the same substring in both.",
        ),
    ],
)
