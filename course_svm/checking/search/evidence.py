"""What the results of an edited answer show."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...tasks.function.compare import Close
from ...tasks.function.recording import Case, Recording
from ..diagnose import alike
from ..run import Outcome
from ..values import Array, Value, arranged_like, flat, parts, shape
from .mutants import Mutant, Mutants

# Agreement is no evidence where it can come about by chance.
FEWEST_SPECIFIC_NUMBERS = 2
FEWEST_DIFFERENT_RESULTS = 15


class Evidence:
    """`confirming` gives cases beyond the visible ones. It is called only when they are needed."""

    def __init__(
        self, mutants: Mutants, recording: Recording, confirming: Callable[[], Sequence[Case]]
    ) -> None:
        self.recording, self.confirming, self.before = recording, confirming, mutants.unedited
        cases = sorted(recording.visible, key=mutants.steps.__getitem__)
        self.failed = [case for case in cases if not case.passes(self.before(case))]
        self.cases = self.failed + [case for case in cases if case not in self.failed]
        # Every edit is tried on two failing cases. In the quickest, a 0 or a 1 may hide its effect.
        samples = recording.visible[len(cases) - recording.samples :]
        general = [case for case in samples if case in self.failed] or self.failed[::-1]
        self.probes = list(dict.fromkeys(self.failed[:1] + general[:1]))

    def is_right(self, mutant: Mutant) -> bool:
        return _passes(mutant, self.cases) and _passes(mutant, self.confirming())

    def has_effect(self, mutant: Mutant) -> bool:
        """Run the probes, and say whether the edit gives results and changes any of them."""
        if any(mutant(case).value is None for case in self.probes):
            return False
        return not all(_same(mutant(case), self.before(case)) for case in self.probes)

    def numbers(self, mutants: Sequence[Mutant]) -> tuple[Array, Array, Array]:
        """The results on the probes: the expected, the answer's, and a row for each mutant.

        A result of the wrong shape is all NaN.
        """
        expected = self._row(lambda case: Outcome(case.expected))
        return expected, self._row(self.before), np.array([self._row(mutant) for mutant in mutants])

    def _row(self, mutant: Mutant) -> Array:
        return np.concatenate([_fitted(case, mutant(case)) for case in self.probes])

    def imitations(self, mutants: Sequence[Mutant]) -> Iterator[list[int]]:
        """For each known mistake, the positions of the mutants that behave like it."""
        rows = np.sort(self.numbers(mutants)[2], axis=1)  # The order of a result may not matter.
        if len({row.tobytes() for row in rows.round(4)}) < FEWEST_DIFFERENT_RESULTS:
            return
        for outcomes in self.recording.mistakes.values():
            mistake = functools.partial(self._outcome, outcomes)
            near = np.isclose(rows, np.sort(self._row(mistake)), 0.02, 0.02, equal_nan=True)
            candidates = map(int, np.flatnonzero(near.all(axis=1)))
            yield [i for i in candidates if self._is_like(mutants[i], mistake)]

    def _outcome(self, outcomes: Sequence[Outcome], case: Case) -> Outcome:
        return outcomes[self.recording.visible.index(case)]

    def _is_like(self, mutant: Mutant, mistake: Mutant) -> bool:
        """Whether the two agree, and do so in results that broken code would not give."""
        if not all(alike(case, mutant(case), mistake(case)) for case in self.cases):
            return False
        if sum(not case.passes(mutant(case)) for case in self.cases) > len(self.failed):
            return False  # The edit has put the mistake in, and has not uncovered it.
        changed = (case for case in self.cases if not alike(case, self.before(case), mutant(case)))
        return _specific((case, mutant(case).value) for case in changed) >= FEWEST_SPECIFIC_NUMBERS

    def is_closer(self, mutant: Mutant) -> bool:
        """Whether results, or parts of tuples, become right, and none becomes wrong."""
        if not any(_right(case, mutant) > _right(case, self.before) for case in self.probes):
            return False
        gained = []
        for case in (*self.cases, *self.confirming()):
            now, before = _right(case, mutant), _right(case, self.before)
            if not before <= now:
                return False
            gained += [(case, parts(case.expected)[i]) for i in now - before]
        return _specific(gained) > FEWEST_SPECIFIC_NUMBERS


def _passes(mutant: Mutant, cases: Sequence[Case]) -> bool:
    return all(case.passes(mutant(case)) for case in cases)


def _same(a: Outcome, b: Outcome) -> bool:
    if a.value is None or b.value is None or a.changed != b.changed:
        return False
    return Close().same(a.value, b.value)


def _fitted(case: Case, outcome: Outcome) -> Array:
    if outcome.value is not None:
        value = arranged_like(outcome.value, case.expected)
        if shape(value) == shape(case.expected):
            return flat(value)
    return np.full(flat(case.expected).size, np.nan)


def _right(case: Case, mutant: Mutant) -> set[int]:
    """The positions of the right parts of a result."""
    value, expected = mutant(case).value, parts(case.expected)
    if value is None:
        return set()
    if not case.complaint(value):
        return set(range(len(expected)))
    got = parts(arranged_like(value, case.expected))
    return {i for i, pair in enumerate(zip(got, expected)) if Close().same(*pair)}


def _specific(results: Iterable[tuple[Case, Value | None]]) -> int:
    """How many numbers in the results would not come out of broken code by chance."""
    specific: set[float] = set()
    for case, value in results:
        if value is not None:
            given = [np.ravel(a) for a in case.arguments if isinstance(a, np.ndarray | float | int)]
            trivial = np.concatenate([[0, 1], *(a for a in given if a.dtype.kind in "if")])
            sizes = np.abs(flat(value))
            specific |= set(sizes[np.isfinite(sizes)].round(4)) - set(np.abs(trivial).round(4))
    return len(specific)
