"""What a derivation is written with, and its lines as plain data. Only this module uses SymPy."""

import contextlib
import functools
import itertools
import json
from collections.abc import Collection, Iterator
from typing import Any

import sympy as sp

from ...checking.values import NotNumbers
from .letters import Letter
from .trees import MOST_DEPTH, MOST_NODES, MOST_TEXT, RELATIONS, Tree

_N = sp.Symbol("n")
_RANGES = {("1", "n"), ("0", "n - 1")}


def Sum(term: Any, *indices: Any) -> Any:
    """The sum of `term` over all the examples, for each of the indices.

    >>> y, t = sp.IndexedBase("y"), sp.Symbol("t")
    >>> Sum(y[t], t)
    Sum(y[t], (t, 1, n))
    """
    if not indices or not all(isinstance(index, sp.Symbol | tuple) for index in indices):
        raise TypeError("Sum takes a term and then its indices, as in Sum(y[t], t)")
    return sp.Sum(term, *(i if isinstance(i, tuple) else (i, 1, _N) for i in indices))


def dot(u: Any, v: Any) -> Any:
    """The inner product of two vectors of a derivation. `dot(u, u)` is a squared length."""
    return _InnerProduct(u, v)


def Eq(left: Any, right: Any) -> Any:
    """The equation `left` = `right`, just as it is written."""
    return sp.Eq(left, right, evaluate=False)


class _InnerProduct(sp.Function):
    def _sympystr(self, printer: Any) -> str:
        return "dot({}, {})".format(*map(printer.doprint, self.args))

    def _latex(self, printer: Any, exp: str = "") -> str:
        product = r"\left\langle {}, {}\right\rangle".format(*map(printer._print, self.args))
        return f"{product}^{{{exp}}}" if exp else product


class _Transposed(sp.Function):
    """A row. Its product with the vector on its right is their inner product."""

    _op_priority = sp.Expr._op_priority + 1  # so that SymPy calls `__rmul__` for `number * row`

    def __mul__(self, vector: Any) -> Any:
        return dot(self.args[0], vector)

    def __rmul__(self, number: Any) -> Any:
        return _Transposed(number * self.args[0])

    def __neg__(self) -> Any:
        return _Transposed(-self.args[0])


_VECTOR_METHODS = {
    "dot": dot,
    "__matmul__": dot,
    "T": property(_Transposed),
    "norm": lambda v: sp.sqrt(dot(v, v)),
}


@contextlib.contextmanager
def vector_methods() -> Iterator[None]:
    """Accept `u.dot(v)`, `u @ v`, `u.T` and `u.norm()`, as NumPy or a SymPy column would.

    A vector may be any sum or product, so the methods go on SymPy's base class, for this time only.
    """
    added = [name for name in _VECTOR_METHODS if not hasattr(sp.Expr, name)]
    for name in added:
        setattr(sp.Expr, name, _VECTOR_METHODS[name])
    try:
        yield
    finally:
        for name in added:
            delattr(sp.Expr, name)


class _ForEachExample(sp.IndexedBase):
    def __getitem__(self, indices: Any, **options: Any) -> Any:
        # Python's own sum(y) would ask for y[0], y[1], ... without end.
        if isinstance(indices, int):
            raise TypeError(f"an index must be a letter, as in {self}[t] or Sum({self}[t], t)")
        return super().__getitem__(indices, **options)


def symbol(letter: Letter) -> Any:
    """What an answer is handed for a letter."""
    return _ForEachExample(letter.name) if letter.indices else sp.Symbol(letter.name)


def written(lines: Any, given: Collection[str]) -> str:
    """An answer's variables as trees in JSON, but for the `given` ones and any that is `...`."""
    if not hasattr(lines, "items"):
        raise NotNumbers("Your function must end with `return locals()`, which returns its lines.")
    trees = {
        str(name): _tree(line, itertools.count(), 0)
        for name, line in lines.items()
        if name not in given and line is not ... and line is not None
    }
    if len(text := json.dumps(trees)) > MOST_TEXT:
        raise NotNumbers("Your derivation is far longer than it needs to be.")
    return text


def _tree(line: Any, count: Iterator[int], depth: int) -> Tree:
    if next(count) > MOST_NODES or depth > MOST_DEPTH:
        return ["unreadable", "long"]

    def of(parts: Collection[Any]) -> list[Tree]:
        if len(parts) > MOST_NODES:
            return [["unreadable", "long"]]
        return [_tree(part, count, depth + 1) for part in parts]

    match line:
        case bool() | sp.logic.boolalg.BooleanAtom():
            return ["unreadable", "truth"]
        case int() | float() | sp.Number():
            return float(line)
        case sp.Symbol() | sp.IndexedBase():
            return ["letter", line.name]
        case sp.Indexed():
            if not all(isinstance(index, sp.Symbol | sp.Idx) for index in line.indices):
                return ["unreadable", "index"]
            return ["letter", line.base.name, *(index.name for index in line.indices)]
        case sp.Sum():
            if any((str(low), str(high)) not in _RANGES for _, low, high in _other_limits(line)):
                return ["unreadable", "limits"]
            indices = [limit[0].name for limit in reversed(line.limits)]
            return functools.reduce(lambda t, i: ["sum", i, t], indices, of([line.function])[0])
        case sp.Add() | sp.Mul() | sp.Pow():
            return [type(line).__name__.lower(), *of(line.args)]
        case _InnerProduct():
            return ["dot", *of(line.args)]
        case _Transposed():
            return of(line.args)[0]
        case sp.Rel() if line.rel_op in RELATIONS:
            return [line.rel_op, *of(line.args)]
        case list() | tuple() | set() | sp.And():
            parts = of(line.args if isinstance(line, sp.And) else line)
            lists = (p[1:] if isinstance(p, list) and p[0] == "all" else [p] for p in parts)
            return ["all", *itertools.chain(*lists)]
    return ["unreadable", "other"]


def _other_limits(total: sp.Sum) -> list[Any]:
    """The limits that `Sum` did not write. Only these are printed, which is slow."""
    return [limit for limit in total.limits if limit[1:] != (1, _N)]
