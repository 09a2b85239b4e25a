"""The value of a tree at given numbers."""

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .trees import Add, Delta, Dot, Entry, Mul, NotationError, Number, Power, Total, Tree, children

Array = NDArray[np.float64]
MOST_INDICES = 4
_FEATURE = ""  # the name of a vector's own axis
_TIMES = "Two vectors are multiplied, or one is raised to a power. Use `dot(u, v)`."


class _Named(NamedTuple):
    """An array, and the names of its last axes."""

    array: Array
    axes: tuple[str, ...]

    def along(self, axes: Sequence[str]) -> Array:
        """The array with these last axes. Those that it lacks have length 1."""
        names = [*self.axes, *(axis for axis in axes if axis not in self.axes)]
        array = self.array.reshape(self.array.shape + (1,) * (len(names) - len(self.axes)))
        lead = array.ndim - len(names)
        return array.transpose(*range(lead), *(lead + names.index(axis) for axis in axes))


def value(tree: Tree, numbers: Mapping[str, ArrayLike], free: Sequence[str] = ()) -> Array:
    """The tree's value, with an axis for each index in `free`, and a last one if it is a vector.

    `numbers` has an array for each letter, with an axis for each index and a last one for a vector,
    and the number of examples as "n". Axes in front of these are broadcast, so that one call can
    evaluate at many points. An axis along which the value does not vary may have length 1.

    >>> from course_svm.notation import Sum, index, scalars
    >>> a, t = scalars("a"), index("t")
    >>> value((a[t] / Sum(a[t], t)).tree, {"a": [1, 3], "n": 2}, free=["t"])
    array([0.25, 0.75])
    """
    result = _of(tree, numbers)
    if left := [axis for axis in result.axes if axis not in (*free, _FEATURE)]:
        raise NotationError(f"The index `{left[0]}` is not summed over. Is a `Sum` missing?")
    return result.along([*free, _FEATURE] if _FEATURE in result.axes else free)


def _of(tree: Tree, numbers: Mapping[str, ArrayLike]) -> _Named:
    match tree:
        case Number(number):
            return _Named(np.asarray(float(number)), ())
        case Entry(letter, indices):
            axes = (*indices, _FEATURE) if letter.vector else indices
            return _entry(np.asarray(numbers[letter.name], dtype=float), axes)
        case Delta(indices):
            return _entry(np.eye(_examples(numbers)), indices)
        case Total(index, term):
            each = _of(term, numbers)
            rest = tuple(axis for axis in each.axes if axis != index)
            if index not in each.axes:
                return _Named(each.array * _examples(numbers), rest)
            return _Named(each.along([*rest, index]).sum(axis=-1), rest)
    return _combined(tree, [_of(child, numbers) for child in children(tree)])


def _examples(numbers: Mapping[str, ArrayLike]) -> int:
    return int(np.asarray(numbers["n"]).item())


def _entry(array: Array, axes: tuple[str, ...]) -> _Named:
    if len(set(axes)) < len(axes):
        return _Named(np.diagonal(array, axis1=-2, axis2=-1), axes[:1])
    return _Named(array, axes)


def _combined(tree: Tree, parts: list[_Named]) -> _Named:
    indices = tuple(dict.fromkeys(axis for part in parts for axis in part.axes if axis))
    if len(indices) > MOST_INDICES:
        raise NotationError("No line needs so many sums inside each other.")
    numbers = [part for part in parts if _FEATURE not in part.axes]
    vectors = len(parts) - len(numbers)
    axes = (*indices, _FEATURE) if vectors else indices
    arrays = [part.along(axes) for part in parts]
    match tree:
        case Add():
            if vectors and any(part.array.any() for part in numbers):
                raise NotationError("A vector and a number are added or compared.")
            return _Named(functools.reduce(operator.add, arrays), axes)
        case Dot():
            if numbers:
                raise NotationError("`dot` takes two vectors. Numbers are multiplied with `*`.")
            return _Named(np.einsum("...k,...k->...", *arrays), indices)
        case Mul() if vectors < 2:
            return _Named(functools.reduce(operator.mul, arrays), axes)
        case Power(_, exponent) if not vectors:
            return _Named(arrays[0] ** float(exponent), axes)
    raise NotationError(_TIMES)
