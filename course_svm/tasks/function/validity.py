"""Comparisons that judge a result by itself, so that it need not be like the reference's."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ...checking.data import Data
from ...checking.run import Arguments, captured
from ...checking.values import Array, Value, flat, plain, shape
from ...wording import in_words
from .arguments import realised
from .carried import Function

_INVALID = "Your result does not meet the task's condition."


@dataclass(frozen=True, eq=False)
class Satisfies:
    """Any result for which `condition(result, *case)` is true. A kit carries the condition.

    In place of False, it may return a sentence for the student, which should quote no value.
    `summary(result, *case)` returns the numbers by which a known mistake is recognised. By default
    these are the result itself.
    """

    condition: Callable[..., Any]
    summary: Callable[..., Any] | None = None


@dataclass(frozen=True, eq=False)
class Condition:
    """`Satisfies` for the case with these `arguments`, as plain data."""

    condition: Function
    summary: Function | None
    arguments: Arguments

    def verdict(self, got: Value) -> str | None:
        """What is wrong with `got`, or None. It raises whatever the condition raises."""
        said = self._applied(self.condition, got)
        if isinstance(said, str):
            return said or _INVALID
        return None if said else _INVALID

    def complaint(self, got: Value, expected: Value) -> str | None:
        # A condition such as `np.all(...)` or `not error > limit` would hold for these.
        if shape(expected) == () != shape(got):
            return "The task asks for a single number."
        if flat(expected).size and not flat(got).size and not isinstance(got, Data):
            return "Your result is empty."
        if np.isfinite(flat(expected)).all() and not np.isfinite(flat(got)).all():
            return "Your result holds NaN or an infinite number."
        try:
            return self.verdict(got)
        except Exception:
            return "Your result does not have the form that the task asks for."

    def same(self, got: Value, other: Value) -> bool:
        try:
            if self.summary:
                got, other = (plain(self._applied(self.summary, v)) for v in (got, other))
        except Exception:
            return False
        return shape(got) == shape(other) and np.allclose(flat(got), flat(other), equal_nan=True)

    def _applied(self, function: Function, value: Value) -> Any:
        with captured():
            return function.made()(_handed(value), *map(realised, self.arguments))


def _handed(value: Value) -> Any:
    """A copy of a result, with a float for a single number."""
    if isinstance(value, Data):
        return realised(value.content)
    if isinstance(value, tuple):
        return tuple(map(_handed, value))
    return value.copy() if value.ndim else float(value)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Any predictions that agree with at least the share `accuracy` of the true `labels`.

    No kit holds the labels, so a student's own check tests only the form of her predictions.

    balanced: take the mean of the accuracies within each class.
    public: put the labels of the visible cases into the kit, so that her check is a real one.
    """

    labels: Any
    accuracy: float
    _: KW_ONLY
    balanced: bool = False
    public: bool = False

    def __post_init__(self) -> None:
        labels = np.asarray(self.labels)
        labels = labels.astype(float if labels.dtype.kind in "biuf" else str)
        if labels.ndim != 1 or len(np.unique(labels)) < 2:
            raise ValueError("HeldOut takes one label for each row, with two classes or more")
        if not (isinstance(self.accuracy, int | float) and 0 < self.accuracy <= 1):
            raise ValueError("HeldOut takes the accuracy as a share, such as 0.9")
        object.__setattr__(self, "labels", labels)

    def reached(self, got: Value) -> float:
        """The accuracy of `got`, which is 0 unless it has one label for each row."""
        if (yours := _predictions(got)).shape != self.labels.shape:
            return 0.0
        right = yours == self.labels
        if not self.balanced:
            return float(right.mean())
        return float(np.mean([right[self.labels == c].mean() for c in np.unique(self.labels)]))

    def form(self, count: int) -> "Labels":
        return Labels(np.unique(self.labels), count)

    def same(self, got: Value, other: Value) -> bool:
        return self.complaint(got, other) == self.complaint(other, got)

    def complaint(self, got: Value, expected: Value) -> str | None:
        if self.reached(got) >= self.accuracy - 1e-12:
            return None
        if fault := self.form(len(self.labels)).complaint(got, expected):
            return fault
        if self.balanced:
            return "Your balanced error on the held-out rows is above the task's limit."
        return "Your accuracy on the held-out rows is below the task's limit."


@dataclass(frozen=True, eq=False)
class Labels:
    """What a kit holds in place of a `HeldOut`: there must be `count` labels of these `classes`."""

    classes: Array
    count: int

    def same(self, got: Value, other: Value) -> bool:
        return self.complaint(got, other) == self.complaint(other, got)

    def complaint(self, got: Value, expected: Value) -> str | None:
        yours = _predictions(got)
        # The training rows may have a rare class that the held-out rows lack.
        known = [label in self.classes.tolist() for label in yours.ravel().tolist()]
        if yours.shape == (self.count,) and np.mean(known) >= 0.9:
            return None
        names = [f"{c:g}" if isinstance(c, float) else repr(c) for c in self.classes.tolist()]
        which = "+1 or −1" if names == ["-1", "1"] else in_words(names, "or")
        if len(names) > 10:
            return "The task asks for a label for each new row."
        return f"The task asks for a label, {which}, for each new row."


def _predictions(value: Value) -> Array:
    """The labels in a result. Text stays in objects, since NumPy pads it to the longest."""
    if isinstance(value, Data):
        items = value.content if isinstance(value.content, list | tuple) else []
        return np.fromiter(items, dtype=object, count=len(items))
    return np.empty(0) if isinstance(value, tuple) else value


Witness = Condition | Labels  # The reference's result is no help to the student, and is not shown.
