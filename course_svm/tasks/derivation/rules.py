"""The ways in which a line follows from earlier ones. None of them knows a formula.

Each rule names its `sources`. Its `result` is what the line would be if the student's own
versions of them were right.
"""

from dataclasses import dataclass

import numpy as np

from ...checking.values import Array
from ...notation import arrays
from ...notation.calculus import derivative
from ...notation.trees import Entry, NotationError, Tree
from .regions import Constraint
from .sample import POINTS, SETS, Sample, is_zero


@dataclass(frozen=True)
class Work:
    """A student's formulas and equations as `trees`, and the `right` values of those lines."""

    trees: dict[str, Tree]
    sample: Sample
    right: dict[str, Array]

    def at(self, line: str, changed: dict[str, Array] | None = None) -> Array:
        return self.sample.changed(changed or {}).of(self.trees[line])

    def entry(self, name: str) -> Tree:
        """The letter of this name, with an index if it takes one."""
        (letter,) = (letter for letter in self.sample.letters if letter.name == name)
        return arrays.with_indices(arrays.whole(letter))[0]

    def solved(self, equations: dict[str, str]) -> dict[str, Array]:
        """Each letter from the line that determines it, which must be linear in that letter."""
        found: dict[str, Array] = {}
        for letter, line in equations.items():
            zero = np.zeros_like(self.sample.numbers[letter])
            at_0, at_1 = (self.at(line, found | {letter: zero + k}) for k in (0, 1))
            if at_0.size == zero.size:
                found[letter] = (at_0 / (at_0 - at_1)).reshape(zero.shape)
            if letter not in found or not is_zero(self.at(line, found) / (1 + np.abs(at_0))):
                raise NotationError(f"`{line}` does not determine {letter}")
        return found


@dataclass(frozen=True)
class Contains:
    """The line holds each earlier line times a weight: a number, or a multiplier that is summed."""

    weights: dict[str, str | float]

    @property
    def sources(self) -> list[str]:
        return list(self.weights)

    def result(self, name: str, work: Work) -> Array:
        total = work.right[name]
        for line, weight in self.weights.items():
            change = work.at(line) - work.right[line]
            if isinstance(weight, str):
                each = work.sample.numbers[weight].reshape(SETS, POINTS, -1, 1) * change
                total = total + each.sum(axis=2, keepdims=True)
            else:
                total = total + weight * change
        return total


@dataclass(frozen=True)
class Stationary:
    """The derivative of the line `of` with respect to the letter `by` is 0."""

    of: str
    by: str

    @property
    def sources(self) -> list[str]:
        return [self.of]

    def result(self, name: str, work: Work) -> Array:
        entry = work.entry(self.by)
        assert isinstance(entry, Entry)
        return work.sample.of(derivative(work.trees[self.of], entry))


@dataclass(frozen=True)
class Substitution:
    """The line `into`, with letters taken from the lines in `solve`, and others that `vanish`."""

    into: str
    solve: dict[str, str]
    vanish: tuple[str, ...] = ()

    @property
    def sources(self) -> list[str]:
        return [self.into, *self.solve.values()]

    def result(self, name: str, work: Work) -> Array:
        zeros = {letter: np.zeros_like(work.sample.numbers[letter]) for letter in self.vanish}
        return work.at(self.into, work.solved(self.solve) | zeros)


@dataclass(frozen=True)
class Feasible:
    """The multipliers in `signed` are at least 0, and the lines in `conditions` hold."""

    signed: tuple[str, ...]
    conditions: tuple[str, ...]

    @property
    def sources(self) -> list[str]:
        return list(self.conditions)

    def constraints(self, work: Work) -> list[Constraint]:
        rows = work.sample.coefficients
        signs = [Constraint(False, -rows(work.entry(name))) for name in self.signed]
        return signs + [Constraint(True, rows(work.trees[line])) for line in self.conditions]


Rule = Contains | Stationary | Substitution | Feasible
