"""One variant of a problem, and how a student's results are marked against it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...wording import as_code
from ..page import Text
from ..task import Mistake
from .form import Entries, Part, agree

_CLOSE = "It is close. Give a fraction, or three digits after the decimal point."


@dataclass(frozen=True, eq=False)
class Variant:
    """A problem with its numbers filled in. A kit holds only its `text` and what is `given`.

    text: the statement, in Markdown with formulas, or a list of paragraphs and `Picture`s.
    answer: for each part, by its name, the right number or list of numbers.
    given: the numbers of the statement by name, for students who want them in Python.
    steps: the paragraphs and `Picture`s of the worked solution.
    mistakes: likely wrong values, as in `Mistake({"margin": 4}, "That is the whole band.")`.
    """

    text: Text = ""
    answer: Mapping[str, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)
    steps: Text = ()
    mistakes: Sequence[Mistake] = ()

    def mark(
        self, parts: Sequence[Part], entries: Mapping[str, Entries]
    ) -> tuple[float, list[str]]:
        """The share of parts that are right, and what to say unless that is all of them."""
        right, said = [], []
        for part in parts:
            if part.name not in entries:
                continue
            yours, expected = entries[part.name], part.read(self.answer[part.name])
            if agree(yours, expected):
                right.append(part.name)
                continue
            known = (m.diagnosis for m in self.mistakes if _explains(m, part, yours))
            why = _CLOSE if _is_rounded(part, yours, expected) else next(known, None)
            why = why or _pattern(part, yours, expected)
            said.append(f"`{part.name}` is wrong. {why}".strip())
        if 0 < len(right) < len(parts):
            said.append(f"{as_code(right)} {'are' if len(right) > 1 else 'is'} right.")
        return len(right) / len(parts), said


def _is_rounded(part: Part, yours: Entries, right: Entries) -> bool:
    """Whether each entry is right, or is the right one rounded or cut to one or two decimals."""
    if part.words or part.subset:
        return False
    for entry, exact in zip(yours, right):
        short = [cut(exact * unit) / unit for cut in (round, math.trunc) for unit in (10, 100)]
        if not any(agree((entry,), (value,)) for value in (exact, *filter(None, short))):
            return False
    return True


def _explains(mistake: Mistake, part: Part, yours: Entries) -> bool:
    if part.name not in mistake.answer:
        return False
    value = mistake.answer[part.name]
    if callable(value):
        return bool(value(np.array(yours)))
    try:
        return agree(yours, part.read(value))
    except ValueError:  # With this variant's numbers, the mistake gives no usable result.
        return False


def _pattern(part: Part, yours: Entries, right: Entries) -> str:
    """What can be said of a wrong value that is no known mistake."""
    if part.subset:
        return "It lacks a number." if set(yours) < set(right) else "It holds a wrong number."
    if not part.words:
        for factor, remark in (
            (-1, "Its sign is reversed."),
            (2, "It is twice the right value."),
            (0.5, "It is half the right value."),
        ):
            if agree(yours, tuple(factor * entry for entry in right)):
                return remark
        if np.allclose(yours, right, rtol=0, atol=0.01):
            return _CLOSE
    if not part.size:
        return ""
    wrong = [str(i) for i, (a, b) in enumerate(zip(yours, right), start=1) if not agree((a,), (b,))]
    if len(wrong) == part.size:
        return "None of its entries is right."
    return f"Look again at {'entries' if len(wrong) > 1 else 'entry'} {', '.join(wrong)}."
