"""An answer's result as plain numbers, whatever container it came in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .data import MOST_DEPTH, Data, Unusable

Array = NDArray[Any]
Numbers = Array | tuple[Array, ...]
Value = Numbers | Data
MOST_NUMBERS = 100_000


class NotNumbers(Unusable):
    """The result is no number, array or tuple of them. The message is for the student."""


def plain(result: Any, depth: int = 0) -> Numbers:
    """Return a float array, or a tuple of them when the parts differ in shape."""
    if isinstance(result, set | frozenset):
        result = sorted(result)
    if isinstance(result, Iterator):
        result = [item for item, _ in zip(result, range(MOST_NUMBERS + 1))]
    if not isinstance(result, list | tuple):
        return _array(result)
    _limit(len(result))
    if depth > MOST_DEPTH:
        raise NotNumbers(f"Your result is nested more than {MOST_DEPTH} levels deep.")
    if all(isinstance(part, float) for part in result):
        return np.array(result, dtype=float)
    if any(part is None for part in result):
        raise NotNumbers("Your result holds None where a number should be. Was it never set?")
    parts, size = [], 0
    for part in result:
        parts.append(plain(part, depth + 1))
        _limit(size := size + max(1, flat(parts[-1]).size))
    arrays = [part for part in parts if not isinstance(part, tuple)]
    if len(arrays) < len(parts):
        raise NotNumbers("Your function returned nested lists whose rows differ in length.")
    if all(array.size == 1 for array in arrays) and len({array.shape for array in arrays}) > 1:
        return np.array([array.item() for array in arrays])
    return np.array(arrays) if len({array.shape for array in arrays}) <= 1 else tuple(arrays)


def _array(result: Any) -> Array:
    if result is None:
        raise NotNumbers("Your function returned None. Is a `return` missing?")
    if hasattr(result, "toarray"):
        result = result.toarray()
    elif type(result).__name__ == "spmatrix":
        import cvxopt

        result = cvxopt.matrix(result)
    try:
        array = np.asarray(result)
        _limit(array.size)
        if array.dtype.kind == "c" and not array.imag.any():
            array = array.real
        if array.dtype.kind in "biufO":
            return np.array(array, dtype=float)
    except (TypeError, ValueError, OverflowError):
        pass
    raise NotNumbers(f"Your function returned a `{type(result).__name__}`, not real numbers.")


def _limit(size: int) -> None:
    if size > MOST_NUMBERS:
        raise NotNumbers("Your function returned far more numbers than the task asks for.")


def parts(value: Value) -> tuple[Array, ...]:
    """The one or several arrays of a value."""
    if isinstance(value, Data):
        return (value.numbers,)
    return value if isinstance(value, tuple) else (value,)


def flat(value: Value) -> Array:
    """All numbers of a value in one vector."""
    if isinstance(value, Data):
        return value.numbers
    if not isinstance(value, tuple):
        return value.ravel()
    return np.concatenate([part.ravel() for part in value])


def arranged_like(got: Value, model: Value) -> Value:
    """Undo harmless differences of form: (n, 1) for (n,), [x] for x, a list for a tuple."""
    if isinstance(got, Data) or isinstance(model, Data):
        return got
    if isinstance(model, tuple):
        if not isinstance(got, tuple) and (got.ndim == 0 or len(got) != len(model)):
            return got
        given = tuple(np.asarray(part) for part in got)
        return tuple(map(_squeezed, given, model)) if len(given) == len(model) else given
    return got if isinstance(got, tuple) else _squeezed(got, model)


def _squeezed(got: Array, model: Array) -> Array:
    if model.ndim == 0 and got.size == 1:
        return got.reshape(())
    if model.ndim == 1 and (got.ndim == 0 or (got.ndim == 2 and 1 in got.shape)):
        return got.ravel()
    return got


def shape(value: Value) -> tuple[Any, ...]:
    """The shape of an array, the shapes of a tuple's parts, or the form of other data."""
    if isinstance(value, Data):
        return Data, value.form
    return tuple(part.shape for part in value) if isinstance(value, tuple) else value.shape
