"""Arguments and results as text, with the digits that matter."""

import pprint
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...checking.data import Data
from ...checking.raised import MOST_TEXT
from ...checking.values import Value, parts
from .arguments import Keyword, Symbols

DIGITS, MOST_DIGITS = 6, 15


def arguments(parameters: Sequence[str], case: Sequence[Any]) -> dict[str, str]:
    """Each argument of a case, by the name of its parameter."""
    digits = _digits(case)
    return {name: _text(argument, digits) for name, argument in zip(parameters, case)}


def results(*values: Value) -> list[str]:
    """Results that are to be compared: each part on its own lines, and rounding noise as 0."""
    if isinstance(values[0], Data):
        contents = (getattr(value, "content", value) for value in values)
        return [_cut(pprint.pformat(each, width=70, compact=True)) for each in contents]
    cleaned = [[np.where(np.abs(part) < 1e-14, 0.0, part) for part in parts(v)] for v in values]
    digits = _digits(cleaned, noise=1e-6)
    return ["\n".join(_text(part, digits) for part in value) for value in cleaned]


def _cut(text: str) -> str:
    return text if len(text) <= MOST_TEXT else f"{text[:MOST_TEXT]} ..."


def _digits(things: Sequence[Any], noise: float = 1e-13) -> int:
    """Enough to show how each number differs from its neighbours, and from a whole number."""
    numbers = _numbers(things)
    numbers = numbers[np.isfinite(numbers)]
    numbers = np.unique(np.append(numbers, np.round(numbers)))
    sizes = np.maximum(np.abs(numbers[1:]), np.abs(numbers[:-1]))
    gaps = np.diff(numbers) / sizes
    closest = gaps[gaps > noise].min(initial=1)
    return int(np.clip(3 - np.floor(np.log10(closest)), DIGITS, MOST_DIGITS))


def _numbers(thing: Any) -> Any:
    if isinstance(thing, list | tuple):
        return np.concatenate([np.empty(0), *map(_numbers, thing)])
    is_real = isinstance(thing, float | np.ndarray) and np.asarray(thing).dtype == float
    return np.ravel(thing) if is_real else np.empty(0)


def _text(thing: Any, digits: int) -> str:
    if isinstance(thing, Keyword):
        return _text(thing.value, digits)
    if isinstance(thing, Symbols):
        return _text(thing.values, digits)
    if isinstance(thing, list) and any(isinstance(item, np.ndarray) for item in thing):
        return "\n".join(_text(item, digits) for item in thing)
    if not isinstance(thing, np.ndarray):
        return _cut(repr(thing))
    is_table = thing.dtype == float and thing.ndim > 1
    width = max((len(f"{x:.{digits}g}") for x in thing.flat), default=0) if is_table else 0
    formatter: Any = {"float_kind": lambda x: f"{x:{width}.{digits}g}"}
    return np.array2string(thing, separator=", ", threshold=120, formatter=formatter)
