"""Edits that exchange or remove one part of an expression. NumPy is called `_np_` in them."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from .scope import BOUNDS, UNCLEAR, Edit, Scope, ValueType, changed, filled

BRACKETS = "the brackets, which decide what is computed first"
ORDER = "the order of two things"
COMPARISON = "a comparison"
FACTOR = "a constant factor"
SIGN = "a sign"
FUNCTION = "the choice of a function"
ARGUMENT = "the arguments of a call"
AXIS = "the axis along which a function works"
ROWS = "rows and columns: which is which"
INDEX = "an index"
NAME = "which variable is used"
OUTSIDE = "a name that is neither an argument of the function nor set inside it"
EXTRA = "a term, a factor or a step that does not belong there"
ENTRYWISE = "an operation that NumPy applies to each entry, not to the matrix as a whole"
INTEGERS = "an array of integers, which cannot hold fractions"

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.MatMult, ast.Pow, ast.Add],
    ast.MatMult: [ast.Mult],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
}
_COMPARISONS = (
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
)
# Groups of functions that are mistaken for each other.
_CONFUSED = [
    group.split()
    for group in (
        "min max", "minimum maximum", "argmin argmax", "max argmax", "min argmin", "max maximum",
        "min minimum", "sum mean median", "sum prod", "sum max", "any all", "zeros ones empty",
        "zeros_like ones_like", "ones eye", "dot outer multiply", "outer kron", "sin cos",
        "exp log", "log log2 log10", "floor ceil round", "int round", "hstack vstack column_stack",
        "stack column_stack", "triu tril", "diag trace", "append extend", "sort argsort",
        "eigvals eigvalsh", "eig eigh", "inv pinv", "sqrt square", "comb perm", "set list sorted",
        "combinations combinations_with_replacement permutations", "asarray array",
    )
]  # fmt: skip

# A change is the new tree, and the kind of slip that it mends.
Changes = Iterator[tuple[Any, str]]


def replacements(scope: Scope) -> Iterator[Edit]:
    """Every edit of this module, for one function."""
    for node in scope.nodes:
        rule = _RULES.get(type(node))
        is_read = isinstance(getattr(node, "ctx", None), ast.Load | None)
        if rule and (is_read or isinstance(node, ast.Subscript)):
            for new, kind in rule(node, scope):
                yield Edit(node, new, scope.line_of(node), kind)


def _operation(node: ast.BinOp, scope: Scope) -> Changes:
    a, b, op = node.left, node.right, node.op
    ranks = [seen.rank if seen else -1 for seen in map(scope.type_of, (a, b))]
    for other in _OPERATORS.get(type(op), []):
        if not (ranks == [0, 0] and other is ast.MatMult):
            is_sign = {type(op), other} == {ast.Add, ast.Sub}
            yield changed(node, op=other()), SIGN if is_sign else UNCLEAR
    if isinstance(op, ast.Sub | ast.Div | ast.MatMult | ast.Pow):
        yield changed(node, left=b, right=a), SIGN if isinstance(op, ast.Sub) else ORDER
    if isinstance(op, ast.MatMult) and isinstance(a, ast.Attribute) and a.attr == "T":
        yield filled("A @ B.T", A=a.value, B=b), ROWS
    if isinstance(op, ast.Add | ast.Sub) and ranks == [2, 0]:
        yield changed(node, right=filled("B * _np_.eye(len(A))", A=a, B=b)), ENTRYWISE
    if isinstance(a, ast.BinOp):
        yield changed(a, right=changed(node, left=a.right)), BRACKETS
    for kept, dropped in ((a, b), (b, a)):
        is_scaling = isinstance(op, ast.Mult | ast.Div) and isinstance(dropped, ast.Constant)
        yield kept, FACTOR if is_scaling else EXTRA


def _unary(node: ast.UnaryOp, scope: Scope) -> Changes:
    yield node.operand, SIGN if isinstance(node.op, ast.USub) else UNCLEAR


def _comparison(node: ast.Compare, scope: Scope) -> Changes:
    for i, op in enumerate(node.ops):
        others: list[Any] = [o for group in _COMPARISONS if type(op) in group for o in group]
        if isinstance(op, ast.Eq | ast.NotEq):
            is_none = ast.unparse(node.comparators[i]) == "None"
            others += [ast.Is, ast.IsNot] if is_none else [ast.LtE, ast.GtE, ast.Lt, ast.Gt]
        elif isinstance(op, ast.Is | ast.IsNot):
            others += [ast.Eq, ast.NotEq]
        for other in others:
            if other is not type(op):
                ops = [*node.ops[:i], other(), *node.ops[i + 1 :]]
                yield changed(node, ops=ops), COMPARISON


def _constant(node: ast.Constant, scope: Scope) -> Changes:
    value: Any = node.value
    parent = scope.parent[node]
    if type(value) in (int, float):
        others = [value + 1, value - 1, -value, 0, 1, 2, 0.5, 2 * value]
        if isinstance(value, float) and 0 < value < 1e-2:
            others = [0, 1e-6, 1e-8, 1e-10, -value]
        elif value == 0:
            others += [1e-6, -1e-6, float("inf"), -float("inf")]
        kind = INDEX if isinstance(parent, ast.Subscript | ast.Slice) else UNCLEAR
        if isinstance(parent, ast.keyword) and parent.arg == "axis":
            others, kind = [0, 1, -1], AXIS
        for other in dict.fromkeys(others):
            if other != value:
                yield ast.Constant(other), SIGN if other == -value else kind


def _name(node: ast.Name, scope: Scope) -> Changes:
    seen, is_own = scope.type_of(node), node.id in scope.variables
    if not is_own and node.id in scope.outside:
        return
    for name, other in scope.names_at(node).items():
        if name != node.id and (not seen or not other or not is_own or _alike(seen, other)):
            yield ast.Name(name, ast.Load()), NAME if is_own else OUTSIDE


def _alike(a: ValueType, b: ValueType) -> bool:
    return a.rank == b.rank or (a.rank > 0 and b.rank > 0)


def _subscript(node: ast.Subscript, scope: Scope) -> Changes:
    index = node.slice
    if isinstance(index, ast.Tuple) and len(index.elts) == 2:
        a, b = index.elts
        yield changed(node, slice=filled("_np_.ix_(A, B)", A=a, B=b)), INDEX
        yield changed(node, slice=filled("(_np_.arange(len(A)), B)", A=node.value, B=b)), INDEX
    elif (seen := scope.type_of(node.value)) and seen.rank > 1:
        yield changed(node, slice=filled("A[:, B]", B=index).slice), ROWS
    if isinstance(node.ctx, ast.Load):
        yield node.value, INDEX


def _items(node: ast.Tuple | ast.List, scope: Scope) -> Changes:
    if not isinstance(scope.parent[node], ast.Subscript):
        for items in _with_two_swapped(node.elts):
            yield changed(node, elts=items), ORDER


def _with_two_swapped(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(min(len(items), 7)), 2):
        yield [*items[:i], items[j], *items[i + 1 : j], items[i], *items[j + 1 :]]


def _call(node: ast.Call, scope: Scope) -> Changes:
    function, arguments = node.func, node.args
    name = getattr(function, "attr", getattr(function, "id", ""))
    owner = getattr(function, "value", None)
    is_method = owner is not None and ast.unparse(owner).partition(".")[0] not in scope.outside
    operands = [owner, *arguments] if is_method else arguments
    similar = (other for group in _CONFUSED if name in group for other in group if other != name)
    for other_name in dict.fromkeys(similar):
        yield changed(node, func=filled(f"_np_.{other_name}"), args=operands), FUNCTION
        if owner is None:
            yield changed(node, func=filled(other_name)), FUNCTION
        elif not hasattr(np, other_name) or other_name in ("max", "min", "append"):
            yield changed(node, func=changed(function, attr=other_name)), FUNCTION
    for swapped in _with_two_swapped(arguments):
        yield changed(node, args=swapped), ORDER
    for operand in operands[:2]:
        if not isinstance(operand, ast.Starred):
            yield operand, UNCLEAR
    if len(arguments) > 1:
        yield changed(node, args=arguments[:-1]), ARGUMENT
    yield from _particular(node, name)


def _particular(node: ast.Call, name: str) -> Changes:
    """Slips that belong to certain functions."""

    def also(**given: str) -> ast.Call:
        kept = [keyword for keyword in node.keywords if keyword.arg not in given]
        return changed(node, keywords=kept + [ast.keyword(k, filled(v)) for k, v in given.items()])

    if name in ("sum", "mean", "max", "min", "argmax", "argmin", "norm", "prod", "concatenate"):
        for axis in ("0", "1", "-1"):
            yield also(axis=axis), AXIS
        yield also(axis="1", keepdims="True"), AXIS
    if name in ("array", "zeros_like", "empty_like", "ones_like", "full", "full_like"):
        yield also(dtype="float"), INTEGERS
    if name == "range" and len(node.args) == 2:
        yield changed(node, args=node.args[1:]), BOUNDS


_RULES: dict[type, Any] = {
    ast.BinOp: _operation,
    ast.UnaryOp: _unary,
    ast.Compare: _comparison,
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Subscript: _subscript,
    ast.Tuple: _items,
    ast.List: _items,
    ast.Call: _call,
}
