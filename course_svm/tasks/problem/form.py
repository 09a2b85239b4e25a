"""The parts that a problem asks for, and how what a student writes for one is read."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ...wording import as_code, in_words

Entries = tuple[Any, ...]  # floats or words; a single value is a tuple of one


@dataclass(frozen=True)
class Part:
    """One result: a number or one of `words`, or a list of `size` of them.

    With `subset` it is any choice among the `words`, or the numbers 1 to `size`, in any order.

    >>> Part("alpha", "the multipliers", 3).read(["1/4", 0.5, 0])
    (0.25, 0.5, 0.0)
    """

    name: str
    meaning: str = ""
    size: int = 0
    words: tuple[str, ...] = ()
    subset: bool = False

    def read(self, written: Any) -> Entries:
        """Raises ValueError, with a message for the student that quotes nothing she wrote."""
        try:
            items = _items(written)
            entries = tuple(map(self._word if self.words else _number, items))
        except (TypeError, ValueError, ArithmeticError):
            raise ValueError(f"`{self.name}` must be {self.shape}.") from None
        if self.subset and set(entries) <= set(self.words or range(1, self.size + 1)):
            return tuple(sorted(set(entries)))
        if self.subset or len(entries) != max(self.size, 1):
            raise ValueError(f"`{self.name}` must be {self.shape}.")
        return entries

    def _word(self, item: Any) -> str:
        lower = [word.lower() for word in self.words]
        return self.words[lower.index(str(item).strip().lower())]

    @property
    def shape(self) -> str:
        if self.subset and not self.words:
            return f"a list of numbers from 1 to {self.size}, which may be empty"
        if not self.words:
            return f"a list of {self.size} numbers" if self.size else "a number"
        choices = in_words((f'"{word}"' for word in self.words), "or")
        if self.subset:
            return f"a list whose entries are {choices}"
        return f"a list of {self.size} entries, each {choices}" if self.size else choices

    @property
    def described(self) -> str:
        """The part as a statement lists it, in Markdown."""
        what = f"{self.meaning} ({self.shape})" if self.meaning else self.shape
        return f"`{self.name}`: {what}"

    @property
    def blank(self) -> str:
        """The part as a keyword argument, with dots to fill in."""
        dots = ", ".join(["..."] * (1 if self.subset else self.size))
        return f"{self.name}=[{dots}]" if self.size or self.subset else f"{self.name}=..."

    def filled(self, value: Any) -> str:
        """The part as a keyword argument, with `value` as a student would type it."""
        typed = ", ".join(map(_typed, self.read(value)))
        return f"{self.name}=[{typed}]" if self.size or self.subset else f"{self.name}={typed}"


def _typed(entry: float | str) -> str:
    if isinstance(entry, str):
        return json.dumps(entry, ensure_ascii=False)
    near = Fraction(entry).limit_denominator(100)
    return str(near) if abs(near - entry) < 1e-9 else f"{entry:.3f}"


def _items(written: Any) -> list[Any]:
    if isinstance(written, str):
        return [item for item in written.strip("[]() ").split(",") if item.strip()]
    if isinstance(written, set | frozenset):
        return list(written)
    return np.asarray(written, dtype=object).ravel().tolist()


def _number(item: Any) -> float:
    if isinstance(item, bool | np.bool_):
        raise TypeError
    if isinstance(item, str):
        top, slash, bottom = item.replace("−", "-").partition("/")
        item = float(top) / float(bottom if slash else 1)
    if not math.isfinite(number := float(item)):
        raise ValueError
    return number


def agree(yours: Entries, right: Entries) -> bool:
    """Whether each number is right to three decimals, or is rounded to three digits.

    >>> agree((0.333, 2.24), (1 / 3, 5**0.5)), agree((0.33,), (1 / 3,))
    (True, False)
    """
    return len(yours) == len(right) and all(map(_same, yours, right))


def _same(yours: Any, right: Any) -> bool:
    if isinstance(right, str):
        return yours == right
    return abs(yours - right) < 1e-3 or (abs(right) >= 1 and yours == float(f"{right:.3g}"))


def rounded(results: Mapping[str, Entries]) -> list[str]:
    """All entries, so that a fraction and its three digits give the same text.

    >>> rounded({"a": (1 / 3, 0.333, -0.0), "b": (5**0.5, 2.24, "wider")})
    ['0.333', '0.333', '0', '2.24', '2.24', 'wider']
    """
    entries = (entry for each in results.values() for entry in each)
    return [e if isinstance(e, str) else f"{round(e, 3) + 0:.3g}" for e in entries]


def by_name(parts: Sequence[Part], result: Any) -> Mapping[Any, Any]:
    """A student's results by part: she gives a dictionary, or all parts in their order.

    A part that still has only its dots is left out.
    """
    if isinstance(result, Mapping):
        return {name: value for name, value in result.items() if not _is_dots(value)}
    if len(parts) == 1:
        return {parts[0].name: result}
    if isinstance(result, tuple | list) and len(result) == len(parts):
        return {part.name: value for part, value in zip(parts, result)}
    return {}


def _is_dots(value: Any) -> bool:
    if isinstance(value, list) and value:
        return all(item is ... for item in value)
    return value is ...


def read(parts: Sequence[Part], written: Mapping[Any, Any]) -> tuple[dict[str, Entries], list[str]]:
    """The parts that can be read, and a sentence for each fault of form."""
    entries, faults = {}, []
    for part in parts:
        try:
            if part.name in written:
                entries[part.name] = part.read(written[part.name])
        except ValueError as fault:
            faults.append(str(fault))
    if missing := [part.name for part in parts if part.name not in written]:
        faults.append(f"{as_code(missing)} {'are' if len(missing) > 1 else 'is'} still missing.")
    return entries, faults
