"""A line as a sum of unlike terms, which is how a slip is found and named."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...checking.values import Array
from ...notation import trees
from ...notation.trees import (
    Add,
    Dot,
    Entry,
    Letter,
    Mul,
    NotationError,
    Number,
    Power,
    Total,
    Tree,
)
from .sample import Sample, is_zero, ratio

_MOST_TERMS = 400


@dataclass(frozen=True, eq=False)
class Term:
    """Enough to find a term by, and too little to write it down from.

    variables: its unknowns and multipliers, twice if they are squared.
    data: its other letters. A Gram matrix counts as its vectors.
    pairs: whether it holds inner products of different examples.
    """

    values: Array
    variables: tuple[str, ...]
    data: tuple[str, ...]
    pairs: bool


def unlike_terms(tree: Tree, sample: Sample) -> dict[Tree, Term]:
    """The terms after multiplying out and collecting, by their trees."""
    if _count(tree) > _MOST_TERMS:
        raise NotationError("This line is not right, and it has too many terms to say more.")
    shape = sample.of(tree).shape
    groups: dict[Tree, Array] = {}
    for part in map(_number_first, trees.terms(tree)):
        values = np.broadcast_to(sample.of(part), shape)
        multiples = (g for g, others in groups.items() if is_multiple(values, others))
        like = next(multiples, None)
        if like is not None:
            part, values = trees.add(like, part), groups.pop(like) + values
        if not is_zero(values):
            groups[part] = values
    return {part: _term(part, values, sample) for part, values in groups.items()}


def is_multiple(one: Array, other: Array) -> bool:
    """Whether the values differ by a constant factor."""
    return ratio(one, other, axes=(0, 1, 2, 3)) is not None


def _count(tree: Tree) -> int:
    """At least the number of terms that multiplying out gives."""
    counts = [_count(child) for child in trees.children(tree)]
    if isinstance(tree, Power):
        return min(counts[0], _MOST_TERMS) ** 2
    return sum(counts) if isinstance(tree, Add) else math.prod(counts)


def _number_first(term: Tree) -> Tree:
    """The term with its numbers taken out of its sums and inner products."""
    term = trees.mapped(term, _number_first)
    if not isinstance(term, Total | Dot):
        return term
    factor = math.prod(coefficient(child) for child in trees.children(term))
    bare = trees.mapped(term, lambda child: trees.multiply(Number(1 / coefficient(child)), child))
    return trees.multiply(Number(Fraction(factor)), bare)


def coefficient(term: Tree) -> Fraction:
    """The number with which a term starts."""
    first = term.factors[0] if isinstance(term, Mul) else term
    return first.value if isinstance(first, Number) else Fraction(1)


def _term(group: Tree, values: Array, sample: Sample) -> Term:
    first = group.terms[0] if isinstance(group, Add) else group
    variables = [letter.name for letter in _factors(first) if letter.name in sample.variables]
    names = {letter.of or letter.name for letter in trees.letters(group)}
    data = sorted(names - set(sample.variables))
    return Term(values, tuple(sorted(variables)), tuple(data), _has_pairs(first))


def _factors(term: Tree) -> Iterator[Letter]:
    if isinstance(term, Entry):
        yield term.letter
    for child in trees.children(term):
        twice = isinstance(term, Power) and term.exponent == 2
        yield from list(_factors(child)) * (2 if twice else 1)


def _has_pairs(term: Tree) -> bool:
    for node in trees.nodes(term):
        match node:
            case Entry(_, (first, second)) if first != second:
                return True
            case Dot(left, right) if all(map(_holds_examples, (left, right))):
                free = trees.free_indices(left)
                if not free or free != trees.free_indices(right):
                    return True
    return False


def _holds_examples(vector: Tree) -> bool:
    return any(letter.kind == "vectors" for letter in trees.letters(vector))
