"""The search: in which lines does a small edit make the answer right?"""

import ast
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..recording import Case
from . import additions
from .mutants import Mutants
from .replacements import replacements
from .scope import BOUNDS, Edit, Scope
from .statements import statements

MOST_LINES = 3  # that a report marks

_T = TypeVar("_T")
_Rule = Callable[[Scope], Iterator[Sequence[Edit]]]


@dataclass(frozen=True)
class Repair:
    """Edits of one function that make the answer right: each alone, or else all `together`."""

    scope: Scope
    edits: Sequence[Edit]
    together: bool = False
    is_complete: bool = False  # No other edit of these lines would work.

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(sorted({edit.line for edit in self.edits}))


def _alone(*rules: Callable[[Scope], Iterator[Edit]]) -> _Rule:
    return lambda scope: ([edit] for rule in rules for edit in rule(scope))


def _twice(scope: Scope) -> Iterator[Sequence[Edit]]:
    """The same edit of two bounds, constants or comparisons, as in the ranges of two loops."""
    alike = defaultdict(list)
    for edit in itertools.chain(replacements(scope), additions.steps(scope)):
        kind = scope.kind_of(edit)
        if BOUNDS in (kind, edit.kind) or isinstance(edit.old, ast.Constant | ast.Compare):
            alike[kind, _outline(edit.old), _outline(edit.new)].append(edit)
    for edits in alike.values():
        yield from ((a, b) for a, b in itertools.combinations(edits, 2) if a.old is not b.old)


def _outline(node: ast.AST) -> tuple[object, ...]:
    """An expression without the names of the variables inside it."""
    parts = (p.value if isinstance(p, ast.Constant) else type(p) for p in ast.walk(node))
    return getattr(node, "id", ""), *parts


# The likelier edits come first. A sign can be mended in many lines, but was lost in one.
_SMALL = (_alone(replacements, statements), _alone(additions.steps))
_ROUNDS = (*_SMALL, _twice, _alone(additions.variables))


class Search:
    """A right edit passes the `cases`. The `suspects` are the answer's lines to try first."""

    def __init__(
        self, mutants: Mutants, cases: Sequence[Case], suspects: Collection[int], steps: int
    ) -> None:
        self.mutants, self.cases, self.suspects = mutants, cases, suspects
        self.floor = max(0, mutants.budget.left - steps)

    def repair(self, scopes: Sequence[Scope], complete: bool) -> Repair | None:
        """The repair by the first round that has one, if it is in few enough lines."""
        for rule, scope in self._affordable(itertools.product(_ROUNDS, scopes)):
            tries = sorted(rule(scope), key=lambda edits: edits[0].line not in self.suspects)
            right: list[Edit] = []
            for edits in self._affordable(tries):
                is_new = complete or all(edits[0].line != edit.line for edit in right)
                if is_new and self._is_right(scope, edits):
                    if rule is _twice:
                        return Repair(scope, edits, together=True, is_complete=complete)
                    right += edits
            lines = {edit.line for edit in right}
            if len(lines) > MOST_LINES:
                return None
            if right and complete and rule is _SMALL[0]:
                others = [edits for edits in _SMALL[1](scope) if edits[0].line in lines]
                right += [e[0] for e in self._affordable(others) if self._is_right(scope, e)]
            if right:
                return Repair(
                    scope, right, is_complete=complete and self.mutants.budget.left > self.floor
                )
        return None

    def _affordable(self, tries: Iterable[_T]) -> Iterator[_T]:
        return itertools.takewhile(lambda _: self.mutants.budget.left > self.floor, tries)

    def _is_right(self, scope: Scope, edits: Sequence[Edit]) -> bool:
        mutant = self.mutants.edited(scope, *edits)
        return all(case.passes(mutant(case)) for case in self.cases)
