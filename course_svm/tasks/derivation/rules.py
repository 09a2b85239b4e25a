"""The ways in which a line follows from earlier ones. None of them knows a lesson's formula.

Each rule names its `sources`. Its `result` is what the line would be if the student's own
versions of them were right.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...checking.values import Array
from .letters import Numbers
from .trees import Tree, Unreadable, residual, value


class Relation(NamedTuple):
    """It says that `values` are 0 if it is an `equation`, and otherwise that they are at most 0."""

    equation: bool
    values: Array


@dataclass(frozen=True)
class Work:
    """A student's `trees`, and the `right` values of the lines at these `numbers`."""

    trees: dict[str, Tree]
    numbers: Numbers
    right: dict[str, Array]

    def at(self, line: str, **changed: Array) -> Array:
        return value(residual(self.trees[line]), self.numbers | changed)

    def solved(self, equations: dict[str, str]) -> Numbers:
        """Each letter from the line that determines it, which must be linear in that letter."""
        found: Numbers = {}
        for letter, line in equations.items():
            zero = np.zeros_like(self.numbers[letter])
            at_0, at_1 = (self.at(line, **found, **{letter: zero + k}) for k in (0, 1))
            found[letter] = zero + at_0 / (at_0 - at_1)
            if found[letter].shape != zero.shape or not np.allclose(self.at(line, **found), 0):
                raise Unreadable(f"`{line}` does not determine {letter}")
        return found


@dataclass(frozen=True)
class Contains:
    """The line holds each earlier line times a weight: a number, or a letter that is summed."""

    weights: dict[str, str | float]

    @property
    def sources(self) -> list[str]:
        return list(self.weights)

    def result(self, name: str, work: Work) -> list[Relation]:
        total = work.right[name]
        for line, weight in self.weights.items():
            change = work.at(line) - work.right[line]
            if isinstance(weight, str):
                total = total + np.sum(work.numbers[weight] * change, axis=2, keepdims=True)
            else:
                total = total + weight * change
        return [Relation(True, total)]


@dataclass(frozen=True)
class Stationary:
    """The derivative of the line `of` with respect to the letter `by` is 0."""

    of: str
    by: str

    @property
    def sources(self) -> list[str]:
        return [self.of]

    def result(self, name: str, work: Work) -> list[Relation]:
        point = work.numbers[self.by]
        slopes = np.empty_like(point)
        for entry in np.ndindex(point.shape[2:]):
            step = np.zeros(point.shape[2:])
            step[entry] = 0.5  # a central difference of any width is exact for a quadratic
            ahead, behind = (work.at(self.of, **{self.by: point + s}) for s in (step, -step))
            slopes[:, :, *entry] = (ahead - behind)[:, :, 0, 0, 0]
        return [Relation(True, slopes)]


@dataclass(frozen=True)
class Substitution:
    """The line `into`, with letters taken from the lines in `solve`, and others that `vanish`."""

    into: str
    solve: dict[str, str] = field(default_factory=dict)
    vanish: tuple[str, ...] = ()

    @property
    def sources(self) -> list[str]:
        return [self.into, *self.solve.values()]

    def result(self, name: str, work: Work) -> list[Relation]:
        zeros = {letter: np.zeros_like(work.numbers[letter]) for letter in self.vanish}
        return [Relation(True, work.at(self.into, **work.solved(self.solve), **zeros))]


@dataclass(frozen=True)
class Feasible:
    """The `multipliers` are not negative, with those in `solve` eliminated; `keep` still hold."""

    multipliers: tuple[str, ...]
    keep: tuple[str, ...]
    solve: dict[str, str] = field(default_factory=dict)

    @property
    def sources(self) -> list[str]:
        return [*self.keep, *self.solve.values()]

    def result(self, name: str, work: Work) -> list[Relation]:
        numbers = work.numbers | work.solved(self.solve)
        signs = [Relation(False, -numbers[letter]) for letter in self.multipliers]
        return signs + [Relation(True, work.at(line)) for line in self.keep]


Rule = Contains | Stationary | Substitution | Feasible
