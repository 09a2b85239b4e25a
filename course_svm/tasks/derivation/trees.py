"""A line as plain data, and its value. A tree may come from a process that ran a student's code.

A tree is a number or a list: ["letter", name, *indices], ["add", *trees], ["mul", *trees],
["pow", tree, number], ["dot", tree, tree] or ["sum", index, tree]. A line may also be a relation,
such as ["<=", tree, tree], or ["all", *relations], or ["unreadable", a key of UNREADABLE].
"""

import functools
import itertools
import json
import math
import operator
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...checking.values import Array
from .letters import DATA_SETS, EXAMPLES, POINTS, Letter, Numbers

Tree = Any
RELATIONS = ("==", "<=", ">=", "<", ">")
MOST_TEXT, MOST_NODES, MOST_DEPTH, MOST_NESTED_SUMS = 200_000, 400, 24, 3
UNREADABLE = {
    "long": "This line is far longer than it needs to be.",
    "truth": "Python made `True` or `False` of this. Use `Eq(left, right)`, and not `==`.",
    "limits": "A sum runs over all the examples. Write it as `Sum(term, t)`.",
    "index": "An index must be a letter, as in `y[t]`. `Sum(term, t)` adds up over the examples.",
    "other": "A line may contain only letters, numbers, `+ - * / **`, `Sum`, `dot` and `Eq`.",
}
_TIMES = "Two vectors are multiplied, or one is raised to a power. Use `dot(u, v)`."
_FIRST = np.zeros((1,) * (MOST_NESTED_SUMS + 1), dtype=int)
# Axis 0 is for the line's free index, and axis k for the index of the k-th nested sum.
_GRIDS = np.ix_(*[np.arange(EXAMPLES)] * _FIRST.ndim)


class Unreadable(Exception):
    """A line has no value. The message is for the student."""


def parsed(text: str) -> dict[str, Tree]:
    """The trees by name in what `notation.written` wrote; none if it is anything else."""
    try:
        lines = json.loads(text, parse_int=float) if len(text) <= MOST_TEXT else {}
    except (ValueError, RecursionError):
        return {}
    return lines if isinstance(lines, dict) else {}


def vet(line: Tree, letters: Mapping[str, Letter]) -> None:
    """Raise Unreadable unless `line` is small, well formed, and written in these letters."""
    count = itertools.count()

    def visit(tree: Tree, depth: int, relations: bool) -> None:
        if next(count) > MOST_NODES or depth > MOST_DEPTH:
            raise Unreadable(UNREADABLE["long"])
        match tree:
            case float() if math.isfinite(tree):
                return
            case ["letter", str(name), *indices] if all(map(_is_name, [name, *indices])):
                return _vet_letter(name, len(indices), letters)
            case ["add" | "mul", _, *_] | ["dot", _, _] | ["pow", _, float()]:
                parts = tree[1:]
            case ["sum", index, term] if _is_name(index):
                parts = [term]
            case [str(relation), _, _] if relations and relation in RELATIONS:
                parts = tree[1:]
            case ["all", *parts] if depth == 0:
                pass
            case ["unreadable", str(why)] if why in UNREADABLE:
                raise Unreadable(UNREADABLE[why])
            case _:
                raise Unreadable(UNREADABLE["other"])
        for part in parts:
            visit(part, depth + 1, relations=tree[0] == "all")

    visit(line, 0, relations=True)


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and len(name) <= 20


def _vet_letter(name: str, indices: int, letters: Mapping[str, Letter]) -> None:
    if name == "n" and not indices:
        return
    if name not in letters or letters[name].role == "index":
        raise Unreadable(f"`{name}` is not one of the quantities of this problem.")
    if indices != letters[name].indices:
        proper = name + ("", "[t]", "[i, j]")[letters[name].indices]
        whole = "" if indices else " To add up over the examples, use `Sum(term, t)`."
        raise Unreadable(f"`{name}` has the wrong number of indices. Write `{proper}`.{whole}")


def kind(tree: Tree) -> str:
    return tree[0] if isinstance(tree, list) else "number"


def is_equation(tree: Tree) -> bool:
    """A bare expression counts as one, since it is taken to equal 0."""
    return kind(tree) not in ("<=", ">=")


def names(tree: Tree) -> Iterator[str]:
    """The letters in a tree, once for each time that they occur, and twice in a square."""
    if kind(tree) == "letter":
        yield tree[1]
    elif kind(tree) == "pow" and kind(tree[1]) == "letter" and tree[2] == 2:
        yield from (tree[1][1], tree[1][1])
    elif isinstance(tree, list):
        for part in tree[1:]:
            yield from names(part)


def residual(relation: Tree) -> Tree:
    """The expression that a relation says is 0, or at most 0. A bare expression is its own."""
    if kind(relation) not in RELATIONS:
        return relation
    sign, left, right = relation
    if sign.startswith(">"):
        left, right = right, left
    return ["add", left, ["mul", -1.0, right]]


def terms(tree: Tree) -> list[Tree]:
    """Trees that add up to `tree`, with its brackets multiplied out."""
    match tree:
        case ["add", *parts]:
            return [term for part in parts for term in terms(part)]
        case ["mul" | "dot" as product, *parts]:
            return [[product, *choice] for choice in itertools.product(*map(terms, parts))]
        case ["sum", index, body]:
            return [["sum", index, term] for term in terms(body)]
    return [] if tree == 0 else [tree]


def value(expression: Tree, numbers: Numbers) -> Array:
    """A vetted expression's values, on the axes that `Numbers` have. One index may be free."""
    free: set[str] = set()

    def of(tree: Tree, bound: tuple[str, ...]) -> Array:
        match tree:
            case ["letter", name, *indices]:
                free.update(set(indices) - set(bound))
                axes = {index: axis for axis, index in enumerate(bound, 1)}
                first, second, *_ = [*(_GRIDS[axes.get(i, 0)] for i in indices), _FIRST, _FIRST]
                return numbers[name][:, :, first, second]
            case ["sum", index, term]:
                if len(bound) == MOST_NESTED_SUMS:
                    raise Unreadable("No line needs so many sums inside each other.")
                each, axis = of(term, (*bound, index)), 3 + len(bound)
                return each.sum(axis, keepdims=True) * (EXAMPLES // each.shape[axis])
            case [operation, *parts]:
                return _combined(operation, [of(part, bound) for part in parts])
        return np.full((1,) * (_FIRST.ndim + 3), tree)

    result = of(expression, ())[:, :, :, :, 0, 0]
    if len(free) > 1:
        listed = " and ".join(f"`{index}`" for index in sorted(free)[:2])
        raise Unreadable(f"The indices {listed} are not summed over. Is a `Sum` missing?")
    return np.broadcast_to(result, (DATA_SETS, POINTS, *result.shape[2:]))


def _combined(operation: str, parts: list[Array]) -> Array:
    vectors = sum(part.shape[-1] > 1 for part in parts)
    if operation == "add":
        if vectors and any(part.shape[-1] == 1 and part.any() for part in parts):
            raise Unreadable("A vector and a number are added or compared. Is a `dot` missing?")
        return functools.reduce(operator.add, parts)
    if operation == "dot":
        if vectors < 2:
            raise Unreadable("`dot` takes two vectors. Numbers are multiplied with `*`.")
        return np.sum(parts[0] * parts[1], axis=-1, keepdims=True)
    if vectors > (1 if operation == "mul" else 0):
        raise Unreadable(_TIMES)
    return functools.reduce(operator.mul if operation == "mul" else operator.pow, parts)
