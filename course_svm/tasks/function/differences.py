"""True statements on how wrong results differ from the expected ones. None guesses at a cause."""

from collections.abc import Sequence

import numpy as np

from ...checking.values import Array, Value, flat, parts
from ...wording import in_words
from .compare import AsSet, Close

TRANSPOSED = "Your result is the transpose of the expected one: rows and columns are swapped."
ORDINALS = ("first", "second", "third", "fourth")
MOST_LISTED = 4

# A result, and the expected one of the same shape.
Pair = tuple[Value, Value]


def in_all(pairs: Sequence[Pair], visible: bool) -> str | None:
    """A sign, factor, shift, order or rounding that explains every result."""
    arrays = [(got, right) for got, right in pairs if isinstance(got, np.ndarray)]
    if len(arrays) == len(pairs) and (order := _reordering(arrays)):
        return order
    yours, right = (np.concatenate([flat(value) for value in side]) for side in zip(*pairs))
    finite = np.isfinite(right)
    if not np.array_equal(yours[~finite], right[~finite]) or len(set(right[finite]) - {0}) < 2:
        return None
    yours, right = yours[finite], right[finite]
    if visible and np.ptp(yours) <= 1e-6 * np.ptp(right):
        return "Your function returns the same value in every visible case, and should not."
    factor, shift = np.median(yours[right != 0] / right[right != 0]), np.median(yours - right)
    is_scaled = np.allclose(yours, factor * right, rtol=1e-3, atol=1e-5)
    if is_scaled and np.isclose(factor, -1, atol=1e-3):
        return "The size is right but the sign is reversed."
    if is_scaled and abs(factor - 1) > 1e-3:
        times = f"{factor:.4g} times" if visible else "the same multiple of"
        return f"In each case, your result is {times} the right one."
    if abs(shift) > 1e-3 and np.allclose(yours - shift, right):
        amount = f"{shift:+.4g}" if visible else "the same amount"
        return f"In each case, your result is off by {amount}."
    if np.array_equal(yours, np.trunc(right)) and not np.array_equal(yours, right):
        return "Your result is the right one without its fractions, as integers would hold it."
    if np.allclose(yours, right, rtol=1e-3, atol=1e-3):
        return "Very close, but not close enough."
    if np.allclose(np.abs(yours), np.abs(right)) and np.ptp(np.abs(right)):
        return "Each of your numbers has the right size, but some have the wrong sign."
    return None


def _reordering(pairs: Sequence[tuple[Array, Value]]) -> str | None:
    if all(Close().same(got.T, right) for got, right in pairs):
        return TRANSPOSED
    for axis, items in enumerate(("rows", "columns")):
        if all(got.ndim == 2 and AsSet(axis).same(got, right) for got, right in pairs):
            return f"Your result has the right {items}, but in another order."
    if all(Close().same(np.sort(flat(got)), np.sort(flat(right))) for got, right in pairs):
        return "Your result has the right entries, but in other places."
    return None


def wrong_part(pairs: Sequence[Pair]) -> str | None:
    """Which part of a tuple is wrong, if the others are right in every case."""
    wrong = {
        ordinal
        for got, right in pairs
        if isinstance(right, tuple)
        for ordinal, *both in zip(ORDINALS, parts(got), right)
        if not Close().same(*both)
    }
    if len(wrong) != 1 or any(len(parts(right)) > len(ORDINALS) for _, right in pairs):
        return None
    return f"Of the things that you return, only the {wrong.pop()} is wrong."


def direction(pairs: Sequence[Pair]) -> str:
    """A sentence if all wrong numbers, of which there are several, lie on one side; or ""."""
    yours, right = (np.concatenate([flat(value) for value in side]) for side in zip(*pairs))
    wrong = ~np.isclose(yours, right)
    for side, word in ((yours > right, "large"), (yours < right, "small")):
        if wrong.sum() >= 4 and side[wrong].all():
            return f"In the visible cases, each wrong number is too {word}."
    return ""


def entries(got: Value, right: Value) -> str:
    """A sentence on the entries of one result that are wrong, if others are right; or ""."""
    if not (isinstance(got, np.ndarray) and isinstance(right, np.ndarray) and got.ndim in (1, 2)):
        return ""
    wrong = ~np.isclose(got, right, Close.rtol, Close.atol)
    if wrong.all() or not wrong.any():
        return ""
    zeros = ", where you have 0" if not got[wrong].any() else ""
    places = _places(wrong)
    return f"In this case, it is wrong only {places}{zeros}." if places else ""


def _places(wrong: Array) -> str:
    count = int(wrong.sum())
    if wrong.ndim == 2 and count > 1:
        for axis, item in ((1, "row"), (0, "column")):
            whole = wrong.all(axis=axis)
            if np.array_equal(whole, wrong.any(axis=axis)) and whole.sum() <= MOST_LISTED:
                numbers = in_words(map(str, np.flatnonzero(whole)))
                return f"in {item}{'s' * int(whole.sum() > 1)} {numbers} (counted from 0)"
        diagonal = np.eye(*wrong.shape) == 1
        if np.array_equal(wrong, diagonal) or np.array_equal(wrong, ~diagonal):
            return "on the diagonal" if wrong[0, 0] else "outside the diagonal"
    if count > MOST_LISTED:
        return f"in {count} of its {wrong.size} entries" if 2 * count <= wrong.size else ""
    return f"at {in_words(f'`{place}`' for place in np.argwhere(wrong).tolist())}"
