"""Naming a failure: a known mistake, or else a generic pattern.

Nothing said of a hidden case quotes its values or text that the answer chose.
"""

import difflib
import itertools
import re
from collections.abc import Mapping, Sequence

import numpy as np

from ..tasks.function.arguments import NO_KEYWORD
from ..tasks.function.compare import DIFFERS, AsSet, Close, HeldOut, Optimal
from ..tasks.function.recording import Case, Recording
from ..tasks.function.witnesses import Witness
from .advice import advice_for
from .run import Outcome
from .values import Value, arranged_like, flat, shape

_TRANSPOSED = "Your result is the transpose of the expected one: rows and columns are swapped."
_ORDINALS = ("first", "second", "third", "fourth")


def known_mistake(recording: Recording, outcomes: Sequence[Outcome]) -> str | None:
    """The diagnosis of the mistake that behaves like the answer on every visible case."""
    written = len(recording.visible) - recording.samples
    for diagnosis, theirs in recording.mistakes.items():
        # The iterator gives the written cases first. The samples are run only if those agree.
        triples = zip(recording.visible, outcomes, theirs)
        if all(alike(*t) for t in itertools.islice(triples, written)) and _agree(list(triples)):
            return diagnosis
    return None


def _agree(samples: Sequence[tuple[Case, Outcome, Outcome]]) -> bool:
    """Whether random cases confirm a similarity that small numbers can give by accident.

    A mistake may fail in more than one way where it raises, overflows or loses its digits.
    """
    unlike = [
        (case, yours, theirs)
        for case, yours, theirs in samples
        if theirs.value is not None and np.isfinite(flat(theirs.value)).all()
        if not alike(case, yours, theirs)
    ]
    if len(unlike) != 1:
        return not unlike
    ((case, yours, theirs),) = unlike
    return len(samples) > 2 and not case.passes(yours) and not case.passes(theirs)


def most_informative(failed: Sequence[Case], results: Mapping[Case, Outcome]) -> Case:
    """The smallest case with an exception, or else with a wrong shape, or else with any failure."""

    def rank(case: Case) -> tuple[bool, bool, int]:
        value = results[case].value
        fits = value is None or shape(arranged_like(value, case.expected)) == shape(case.expected)
        return not results[case].error, fits, size(case)

    return min(failed, key=rank)


def size(case: Case) -> int:
    return sum(np.size(a) if isinstance(a, np.ndarray) else 1 for a in case.arguments)


def alike(case: Case, yours: Outcome, theirs: Outcome) -> bool:
    """Whether two answers behave in the same way on `case`."""
    if NO_KEYWORD in (yours.unusable, theirs.unusable):  # Such an answer skips the case.
        return True
    if yours.value is None or theirs.value is None:
        if yours.error != theirs.error:
            return False
        a, b = (re.sub(r"\d+", "", o.message + o.unusable) for o in (yours, theirs))
        return difflib.SequenceMatcher(a=a, b=b).ratio() > 0.8
    other = arranged_like(theirs.value, case.expected)
    got = arranged_like(arranged_like(yours.value, case.expected), other)
    same_form = shape(other) == shape(case.expected)
    rules = [rule for rule in case.comparisons if same_form or isinstance(rule, AsSet)]
    same = all(rule.same(got, other) for rule in rules or [Close(1e-3, 1e-4)])
    return same and (theirs.changed < 0 or yours.changed == theirs.changed)


def generic(
    recording: Recording, results: Sequence[tuple[Case, Outcome]], case: Case, outcome: Outcome
) -> str:
    """Describe how `outcome` fails on `case`, with the pattern that all `results` share."""
    visible = case in recording.visible
    if outcome.error:
        advice = advice_for(outcome.error, outcome.message, outcome.line)
        named = re.match(r"[\w.]*?(\w{1,40})(:|$)", outcome.message) if visible else None
        return f"Your function stopped with `{named[1] if named else outcome.error}`. {advice}"
    if outcome.value is None:
        return outcome.unusable if visible else "Your function did not return real numbers."
    got, expected = arranged_like(outcome.value, case.expected), case.expected
    complaint = case.complaint(got)
    if complaint is None:
        name = dict(enumerate(recording.parameters)).get(outcome.changed, "an argument")
        return (
            f"The result is right, but your function changes `{name}` in place, which damages "
            "the caller's data. `+=` and `a[i] = ...` write into an array: work on a new one."
        )
    if isinstance(case.comparisons[0], Witness):
        return complaint
    if isinstance(got, tuple) and case.complaint(got[::-1]) is None:
        return "You return the right things in the wrong order."
    if shape(got) != shape(expected):
        return _wrong_form(got, case, visible)
    if np.isnan(flat(got)).any():
        return "Your result holds NaN. Look for 0/0, inf − inf, or the mean or median of nothing."
    if np.isinf(flat(got)).any() and np.isfinite(flat(expected)).all():
        return (
            "Your result is infinite where it should be finite. Look for an overflow, a 1/0, "
            "or an `if` that rejects too much."
        )
    if found := _pattern(results, visible) or _wrong_part(got, case):
        return found
    if not visible or any(isinstance(rule, Optimal | HeldOut) for rule in case.comparisons):
        return complaint
    if outcome.formula:
        return (
            f"{complaint} Read your formula as Python understood it: are brackets missing? If it "
            "is what you meant, redo the derivation with this case's numbers."
        )
    if any(o.value is not None and not c.complaint(o.value) for c, o in results):
        return f"{complaint} Another case passes: what is special about this one?"
    return f"{complaint} Work this case out by hand from the task, and print your steps beside it."


def _wrong_form(got: Value, case: Case, visible: bool) -> str:
    expected = case.expected
    if isinstance(expected, tuple):
        if not isinstance(got, tuple) or len(got) != len(expected):
            return f"The task asks for {len(expected)} things, returned together as a tuple."
        for ordinal, yours, right in zip(_ORDINALS, got, expected):
            if visible and yours.shape != right.shape:
                return f"The {ordinal} thing that you return is {_form(yours)}, not {_form(right)}."
    elif isinstance(got, tuple):
        return "You return several things of different shapes, but the task asks for one."
    elif got.ndim == 2 and case.complaint(got.T) is None:
        return _TRANSPOSED
    elif expected.ndim == 0:
        return "The task asks for a single number, but you return an array. Is a sum missing?"
    elif got.size == 1 < expected.size and not isinstance(case.comparisons[0], AsSet):
        return (
            "You return a single number, but the task asks for an array. Does a sum run over too "
            "much, or is `return` inside a loop?"
        )
    if not visible:
        return "Your result has the wrong shape."
    return f"Your result has shape {shape(got)}, but the expected one has {shape(expected)}."


def _form(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def _pattern(results: Sequence[tuple[Case, Outcome]], visible: bool) -> str | None:
    """A sign, factor, shift or rounding that explains every result."""
    pairs = [
        (arranged_like(outcome.value, case.expected), case.expected)
        for case, outcome in results
        if outcome.value is not None
    ]
    if len(pairs) < len(results) or any(shape(got) != shape(right) for got, right in pairs):
        return None
    if all(isinstance(got, np.ndarray) and Close().same(got.T, right) for got, right in pairs):
        return _TRANSPOSED
    yours, right = (np.concatenate([flat(value) for value in side]) for side in zip(*pairs))
    finite = np.isfinite(right)
    if not np.array_equal(yours[~finite], right[~finite]) or len(set(right[finite]) - {0}) < 2:
        return None
    yours, right = yours[finite], right[finite]
    factor, shift = yours @ right / (right @ right), np.mean(yours - right)
    scaled = np.allclose(yours, factor * right, atol=1e-4 * np.abs(yours).max())
    if visible and np.ptp(yours) == 0:
        return "Your function returns the same value in every visible case, and should not."
    if scaled and np.isclose(factor, -1, atol=1e-3):
        return "The size is right but the sign is reversed. Look for a lost or extra minus."
    if scaled and abs(factor - 1) > 1e-3:
        times = f"{factor:.4g} times" if visible else "a multiple of"
        return f"Your result is {times} the right one: check the constant factor."
    if abs(shift) > 1e-3 and np.allclose(yours - shift, right):
        amount = f"{shift:+.4g}" if visible else "one amount"
        return f"Your result is off by {amount} each time: a constant term is missing or extra."
    if np.array_equal(yours, np.trunc(right)):
        return "Your result has lost its fractions. Is it stored in an array of integers?"
    if np.allclose(yours, right, rtol=1e-3, atol=1e-3):
        return (
            "Very close, but not close enough. Do you round, add a small constant, or stop early?"
        )
    return None


def _wrong_part(got: Value, case: Case) -> str | None:
    """Which part of a tuple is wrong, if the others are right."""
    if not isinstance(case.expected, tuple) or case.complaint(got) != DIFFERS:
        return None
    same = map(case.comparisons[0].same, got, case.expected)
    wrong = [ordinal for ordinal, right in zip(_ORDINALS, same) if not right]
    if len(wrong) != 1:
        return None
    return f"Of the things that you return, only the {wrong[0]} is wrong."
