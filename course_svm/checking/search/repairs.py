"""The search: which lines can be mended by small edits?

In the order of trust: one edit makes the answer right; two edits do; one edit makes it behave like
a known mistake, or makes more of its results right.
"""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from . import additions
from .evidence import Evidence
from .mutants import Mutant, Mutants
from .pairs import likely_pairs, nearest
from .replacements import EXTRA, replacements
from .scope import Edit, Scope
from .source import Source
from .statements import statements

MOST_LINES = 3  # If more lines than these could each be the one, nothing is said.
MOST_PAIRS = 600
# The share of the budget that is left, at the least, after each phase.
AFTER_SINGLE_EDITS, AFTER_PROBING, AFTER_PAIRS = 0.38, 0.22, 0.13
STEPS_FOR_AN_ALTERNATIVE = 25_000  # in the next round, once one round has found a repair

# The likelier edits come first. A sign can be mended in many lines, but was lost in one.
_ROUNDS = ((replacements, statements), (additions.steps,), (additions.variables,))


@dataclass(frozen=True)
class Repair:
    """Edits of one function, one to a line. They are alternatives, unless needed `together`."""

    source: Source
    edits: Sequence[Edit]
    more: bool = False  # There is more than one slip.
    together: bool = False


class Search:
    """One search. It keeps the single edits that it has `tried`, to combine them later."""

    def __init__(self, mutants: Mutants, evidence: Evidence) -> None:
        self.mutants, self.evidence, self.budget = mutants, evidence, mutants.budget
        self.tried: dict[Scope, list[tuple[Edit, Mutant]]] = {}
        self.effective: dict[Scope, list[tuple[Edit, Mutant]]] = {}  # those that change a probe

    def repair(self, trusted: Collection[Source], one_slip: bool) -> Repair | None:
        """The most trustworthy repair, if any. The `trusted` functions are not edited."""
        scopes = [scope for scope in self.mutants.scopes if scope.source not in trusted]
        for number, scope in itertools.product(range(len(_ROUNDS)), scopes):
            if right := self._right_edits(scope, number, {}):
                if number + 1 < len(_ROUNDS) and len(right) < MOST_LINES:
                    floor = self.budget.left - STEPS_FOR_AN_ALTERNATIVE
                    more = self._right_edits(scope, number + 1, right, floor)
                    right = more if len(more) == len(right) + 1 else right
                return _repair(scope, list(right.values()), MOST_LINES)
        if one_slip:
            return None
        self.effective = {scope: self._with_an_effect(tried) for scope, tried in self.tried.items()}
        scopes = [scope for scope, edits in self.effective.items() if edits]
        attempts = (self._likely_pair, self._like_a_mistake, self._closer, self._any_pair)
        for attempt, scope in itertools.product(attempts, scopes):
            repair = attempt(scope)
            if self.budget.share <= 0:  # Mutants that were not run would count as evidence.
                return None
            if repair:
                return repair
        return None

    def _right_edits(
        self, scope: Scope, number: int, known: dict[int, Edit], floor: int = 0
    ) -> dict[int, Edit]:
        """By line, those `known` and the first edit of a round that makes the answer right."""
        right = dict(known)
        for edit in (edit for rule in _ROUNDS[number] for edit in rule(scope)):
            if self.budget.share < AFTER_SINGLE_EDITS or self.budget.left < floor:
                break
            if edit.line not in right:
                mutant = self.mutants.edited(scope, edit)
                if self.evidence.is_right(mutant):
                    right[edit.line] = edit
                else:
                    self.tried.setdefault(scope, []).append((edit, mutant))
        return right

    def _with_an_effect(self, tried: list[tuple[Edit, Mutant]]) -> list[tuple[Edit, Mutant]]:
        affordable = itertools.takewhile(lambda _: self.budget.share > AFTER_PROBING, tried)
        return [(edit, mutant) for edit, mutant in affordable if self.evidence.has_effect(mutant)]

    def _likely_pair(self, scope: Scope) -> Repair | None:
        edits, mutants = zip(*self.effective[scope])
        remainders = [i for i, edit in enumerate(edits) if edit.kind == EXTRA]
        pairs = likely_pairs(*self.evidence.numbers(mutants), remainders)
        return self._right_pair(scope, ((edits[i], edits[j]) for i, j in pairs), AFTER_PAIRS)

    def _any_pair(self, scope: Scope) -> Repair | None:
        """The nearest edits with every other, even one that shows only in a rare case."""
        edits, mutants = zip(*self.effective[scope])
        expected, _, results = self.evidence.numbers(mutants)
        starts = nearest(expected, results)
        pairs = ((edits[i], other) for i in starts for other, _ in self.tried[scope])
        return self._right_pair(scope, pairs, 0)

    def _right_pair(
        self, scope: Scope, pairs: Iterable[tuple[Edit, Edit]], floor: float
    ) -> Repair | None:
        for a, b in itertools.islice(pairs, MOST_PAIRS):
            if self.budget.share <= floor:
                break
            if a.old is not b.old and self.evidence.is_right(self.mutants.edited(scope, a, b)):
                if a.line == b.line:
                    return Repair(scope.source, [a])
                pair = sorted((a, b), key=lambda edit: edit.line)
                return Repair(scope.source, pair, more=True, together=True)
        return None

    def _like_a_mistake(self, scope: Scope) -> Repair | None:
        tried = self.effective[scope]
        for positions in self.evidence.imitations([mutant for _, mutant in tried]):
            if self.budget.share <= 0:
                break
            edits = [tried[i][0] for i in positions]
            lossless = [edit for edit in edits if not edit.lossy]
            lines = {edit.line for edit in lossless}
            # If dropping a term, or a loss elsewhere, does the same, an edit only hides the slip.
            if lossless and all(edit.line in lines and edit.kind != EXTRA for edit in edits):
                return _repair(scope, lossless, MOST_LINES - 1, more=True)
        return None

    def _closer(self, scope: Scope) -> Repair | None:
        lossless = ((edit, mutant) for edit, mutant in self.effective[scope] if not edit.lossy)
        edits = [edit for edit, mutant in lossless if self.evidence.is_closer(mutant)]
        return _repair(scope, edits, MOST_LINES - 1, more=True)


def _repair(scope: Scope, edits: list[Edit], most: int, more: bool = False) -> Repair | None:
    by_line = {edit.line: edit for edit in reversed(edits)}
    if not 0 < len(by_line) <= most:
        return None
    return Repair(scope.source, [by_line[line] for line in sorted(by_line)], more)
