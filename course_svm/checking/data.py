"""A result that is more than numbers: text, None, and lists, tuples, sets and dicts."""

import functools
import itertools
import numbers
from collections.abc import Iterator, Mapping, Set, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_ITEMS = 100_000  # numbers, characters and containers in one result
MOST_DEPTH = 20


class Unusable(Exception):
    """The result cannot be compared. The message is for the student."""


@dataclass(frozen=True, eq=False)
class Data:
    """The `content` of a result, copied into Python's own types. An array becomes a list.

    Two results agree if they have the same `form` and their `numbers` are close.

    >>> a, b = Data({"w": np.ones(2), "b": 0}), Data({"b": 0.5, "w": (1, 1)})
    >>> a.form == b.form, b.numbers.tolist()
    (True, [0.5, 1.0, 1.0])
    """

    content: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "content", _Copier().copy(self.content, 0))

    @functools.cached_property
    def form(self) -> Any:
        """All but the numbers. Keys and the members of a set belong to it, also if numbers."""
        return _form(self.content)

    @functools.cached_property
    def numbers(self) -> NDArray[Any]:
        return np.fromiter(_numbers(self.content), dtype=float)


class _Copier:
    """Copies one result, and stops as soon as it is too large."""

    def __init__(self) -> None:
        self.room = MOST_ITEMS

    def copy(self, thing: Any, depth: int) -> Any:
        self.room -= 1 + (len(thing) if isinstance(thing, str) else 0)
        if self.room < (thing.size if isinstance(thing, np.ndarray) else 0):
            raise Unusable("Your function returned far more than the task asks for.")
        if depth > MOST_DEPTH:
            raise Unusable(f"Your result is nested more than {MOST_DEPTH} levels deep.")
        if isinstance(thing, np.generic) or (isinstance(thing, np.ndarray) and not thing.ndim):
            thing = thing.item()
        if thing is None or isinstance(thing, bool):
            return thing
        if isinstance(thing, str):
            return str.__str__(thing)
        if isinstance(thing, numbers.Real):
            return _number(thing)
        return self._container(thing, functools.partial(self.copy, depth=depth + 1))

    def _container(self, thing: Any, copy: Any) -> Any:
        if isinstance(thing, Mapping):
            return {_hashable(copy(key)): copy(value) for key, value in thing.items()}
        if isinstance(thing, Set):
            return {_hashable(copy(item)) for item in thing}
        if isinstance(thing, tuple):
            return tuple(map(copy, thing))
        if isinstance(thing, list | range | Iterator | ValuesView):
            return list(map(copy, thing))
        if hasattr(thing, "__array__"):
            return list(map(copy, np.atleast_1d(np.asarray(thing))))
        raise Unusable(
            f"Your result holds a `{type(thing).__name__[:40]}`. It may hold only numbers, text, "
            "arrays, lists, tuples, sets and dicts."
        )


def _number(number: Any) -> float:
    try:
        as_float = float(number)
    except OverflowError:
        raise Unusable("Your result holds a number that is far too large.") from None
    return int(number) if isinstance(number, numbers.Integral) else as_float


def _hashable(key: Any) -> Any:
    """A key that equal keys share: 2.0 becomes 2."""
    if isinstance(key, float | bool) and float(key).is_integer():
        return int(key)
    if isinstance(key, list | tuple):
        return tuple(map(_hashable, key))
    if isinstance(key, set | dict):
        return tuple(sorted(key, key=repr))
    return key


def _form(thing: Any) -> Any:
    if isinstance(thing, dict):
        return dict, tuple((key, _form(thing[key])) for key in sorted(thing, key=repr))
    if isinstance(thing, set):
        return set, frozenset(thing)
    if isinstance(thing, list | tuple):
        return list, tuple(map(_form, thing))
    return float if isinstance(thing, int | float) else thing


def _numbers(thing: Any) -> Iterator[float]:
    if isinstance(thing, dict):
        thing = [thing[key] for key in sorted(thing, key=repr)]
    if isinstance(thing, list | tuple):
        yield from itertools.chain.from_iterable(map(_numbers, thing))
    elif isinstance(thing, int | float):
        yield thing


def difference(got: Data, expected: Data) -> str:
    """A sentence on how the form of `got` differs from the expected one. It quotes neither."""
    if got.content is None:
        return "Your function returned None. Is a `return` missing?"
    return _difference(got.content, expected.content, "Your result")


def _difference(got: Any, expected: Any, subject: str) -> str:
    if _kind(got) != _kind(expected):
        return f"{subject} is {_kind(got)}, but should be {_kind(expected)}."
    if isinstance(expected, dict | set):
        what = "a key" if isinstance(expected, dict) else "an item"
        if any(key not in got for key in expected):
            return f"{subject} lacks {what}."
        if len(got) > len(expected):
            return f"{subject} has {what} too many."
    if isinstance(expected, dict):
        got, expected = [got[key] for key in expected], list(expected.values())
    if not isinstance(expected, list | tuple):
        return f"{subject} differs from the expected text."
    if len(got) != len(expected):
        return f"{subject} has too {'few' if len(got) < len(expected) else 'many'} items."
    pairs = (pair for pair in zip(got, expected) if _form(pair[0]) != _form(pair[1]))
    return _difference(*next(pairs), "A part of your result")


def _kind(thing: Any) -> str:
    names: dict[type, str] = {
        dict: "a dict",
        set: "a set",
        list: "a list",
        tuple: "a list",
        str: "a string",
    }
    return "None" if thing is None else names.get(type(thing), "a number")
