"""How a chain is declared, and what is recorded of it: numbers, and no line of the reference."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...checking.values import Array
from .letters import Letter, Numbers, drawn
from .rules import Relation, Rule
from .trees import Tree, is_equation, names, residual, terms, value, vet


@dataclass(frozen=True)
class Line:
    """A line of a derivation: a formula, an equation, or a list of constraints.

    without: the letters that must have been eliminated.
    follows: how it follows from earlier lines, if it does.
    advice: what to say if it is wrong and no slip is recognised.
    """

    name: str
    form: Literal["formula", "equation", "constraints"]
    advice: str
    without: tuple[str, ...] = ()
    follows: Rule | None = None


@dataclass(frozen=True, eq=False)
class Target:
    """A right formula or relation, as the values of its terms and a description of each."""

    equation: bool  # false for an inequality
    terms: Array
    descriptions: tuple[str, ...]

    @property
    def total(self) -> Array:
        return self.terms.sum(axis=0)

    @property
    def relation(self) -> Relation:
        return Relation(self.equation, self.total)


@dataclass(frozen=True, eq=False)
class Chain:
    """All that judging a derivation needs."""

    lines: tuple[Line, ...]
    letters: dict[str, Letter]
    numbers: Numbers
    targets: dict[str, tuple[Target, ...]]  # by line; only constraints have other than one


def chain_at_random_numbers(
    lines: tuple[Line, ...],
    given: tuple[Letter, ...],
    reference: Mapping[str, Tree],
    rng: np.random.Generator,
) -> Chain:
    """Evaluate the reference's trees, in which like terms must be collected, at random numbers."""
    letters, numbers = {letter.name: letter for letter in given}, drawn(given, rng)
    targets = {}
    for line in lines:
        vet(tree := reference[line.name], letters)
        parts = tree[1:] if line.form == "constraints" else [tree]
        targets[line.name] = tuple(_target(part, letters, numbers) for part in parts)
    return Chain(lines, letters, numbers, targets)


def _target(tree: Tree, letters: Mapping[str, Letter], numbers: Numbers) -> Target:
    parts = terms(residual(tree))
    values = np.array(np.broadcast_arrays(*(value(part, numbers) for part in parts)))
    descriptions = tuple(_described(part, letters) for part in parts)
    return Target(is_equation(tree), values, descriptions)


def _described(term: Tree, letters: Mapping[str, Letter]) -> str:
    """Enough to find a term by, and too little to write it down from."""
    held = [letters[name] for name in names(term)]
    unknowns = [letter.shown for letter in held if letter.role == "unknown"]
    if not unknowns:
        return "that holds no unknown"
    if len(set(unknowns)) > 1:
        return f"that holds both {' and '.join(sorted(set(unknowns)))}"
    return f"that is {'quadratic' if len(unknowns) > 1 else 'linear'} in {unknowns[0]} alone"
