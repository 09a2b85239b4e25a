"""Edits that exchange or remove one part of an expression. NumPy is called `_np_` in them."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from .scope import Edit, Scope, ValueType, changed, filled

OPERATOR = "an operator"
BRACKETS = "the brackets, which decide what is computed first"
ORDER = "the order of two things"
COMPARISON = "a comparison"
CONDITION = "how conditions are combined"
CONSTANT = "a constant"
FACTOR = "a constant factor"
SIGN = "a sign"
FUNCTION = "the choice of a function"
ARGUMENT = "the arguments of a call"
AXIS = "the axis along which a function works"
ROWS = "rows and columns: which is which"
INDEX = "an index"
BOUNDS = "where a range or a count starts or ends"
NAME = "which variable is used"
OUTSIDE = "a name that is neither an argument of the function nor set inside it"
EXTRA = "a term, a factor or a step that does not belong there"
ENTRYWISE = "an operation that NumPy applies to each entry, not to the matrix as a whole"
POSITIONS = "whether a position counts within a selection or within the whole array"
VALUES = "whether the values are wanted, or their positions"
INTEGERS = "an array of integers, which cannot hold fractions"
SHARED_ROWS = "a list that is repeated with `*`, so that all its rows are one and the same list"

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.MatMult, ast.Pow, ast.Add],
    ast.MatMult: [ast.Mult],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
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

# A change is the new tree, the kind of slip that it mends, and whether it is lossy.
Changes = Iterator[tuple[Any, str, bool]]


def replacements(scope: Scope) -> Iterator[Edit]:
    """Every edit of this module, for one function."""
    for node in scope.nodes:
        rule = _RULES.get(type(node))
        is_read = isinstance(getattr(node, "ctx", None), ast.Load | None)
        if rule and (is_read or isinstance(node, ast.Subscript)):
            for new, kind, lossy in rule(node, scope):
                yield Edit(node, new, node.lineno, kind, lossy)


def _operation(node: ast.BinOp, scope: Scope) -> Changes:
    a, b, op = node.left, node.right, node.op
    ranks = [seen.rank if seen else -1 for seen in map(scope.type_of, (a, b))]
    numbers = ranks == [0, 0]
    for other in _OPERATORS.get(type(op), []):
        if not (numbers and other is ast.MatMult):
            yield changed(node, op=other()), OPERATOR, False
    if isinstance(op, ast.Sub | ast.Div | ast.MatMult | ast.Pow):
        yield changed(node, left=b, right=a), ORDER, False
    if isinstance(op, ast.Mult | ast.MatMult) and not numbers:
        yield filled("_np_.outer(A, B)", A=a, B=b), OPERATOR, False
    if isinstance(op, ast.MatMult) and isinstance(a, ast.Attribute) and a.attr == "T":
        yield filled("A @ B.T", A=a.value, B=b), ROWS, False
    if isinstance(op, ast.Pow) and ranks[0] == 2:
        yield filled("_np_.linalg.matrix_power(A, B)", A=a, B=b), ENTRYWISE, False
    if isinstance(op, ast.Div) and ranks[1] == 2:
        yield filled("_np_.dot(_np_.linalg.inv(B), A)", A=a, B=b), ENTRYWISE, False
    if isinstance(op, ast.Add | ast.Sub) and ranks == [0, 2]:
        yield changed(node, left=filled("A * _np_.eye(len(B))", A=a, B=b)), ENTRYWISE, False
    if isinstance(op, ast.Add | ast.Sub) and ranks == [2, 0]:
        yield changed(node, right=filled("B * _np_.eye(len(A))", A=a, B=b)), ENTRYWISE, False
    if isinstance(op, ast.Add) and ranks == [1, 1]:
        yield filled("_np_.append(A, B)", A=a, B=b), ENTRYWISE, False
    if isinstance(op, ast.Mult) and isinstance(a, ast.List) and len(a.elts) == 1:
        yield filled("[A for _ in range(B)]", A=a.elts[0], B=b), SHARED_ROWS, False
    if isinstance(a, ast.BinOp):
        yield changed(a, right=changed(node, left=a.right)), BRACKETS, False
    if isinstance(b, ast.BinOp):
        yield changed(b, left=changed(node, right=b.left)), BRACKETS, False
        if isinstance(b.left, ast.BinOp):
            inner = changed(b.left, left=changed(node, right=b.left.left))
            yield changed(b, left=inner), BRACKETS, False
    if isinstance(a, ast.UnaryOp):
        yield changed(a, operand=changed(node, left=a.operand)), BRACKETS, False
    if isinstance(a, ast.Call) and a.args:
        yield changed(a, args=[changed(node, left=a.args[0]), *a.args[1:]]), BRACKETS, False
    if isinstance(b, ast.Call) and b.args:
        yield changed(b, args=[changed(node, right=b.args[0]), *b.args[1:]]), BRACKETS, False
    for kept, dropped in ((a, b), (b, a)):
        is_scaling = isinstance(op, ast.Mult | ast.Div) and isinstance(dropped, ast.Constant)
        yield kept, FACTOR if is_scaling else EXTRA, not is_scaling


def _unary(node: ast.UnaryOp, scope: Scope) -> Changes:
    yield node.operand, SIGN if isinstance(node.op, ast.USub) else CONDITION, False
    if isinstance(inner := node.operand, ast.BinOp):
        yield changed(inner, left=changed(node, operand=inner.left)), BRACKETS, False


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
                yield changed(node, ops=ops), COMPARISON, False


def _conditions(node: ast.BoolOp, scope: Scope) -> Changes:
    yield changed(node, op=ast.Or() if type(node.op) is ast.And else ast.And()), CONDITION, False
    yield filled("A & B", A=node.values[0], B=node.values[1]), CONDITION, False
    for value in node.values:
        yield value, CONDITION, True


def _choice(node: ast.IfExp, scope: Scope) -> Changes:
    yield changed(node, body=node.orelse, orelse=node.body), ORDER, False
    yield node.body, EXTRA, True


def _constant(node: ast.Constant, scope: Scope) -> Changes:
    value, parent = node.value, scope.parent[node]
    if isinstance(value, bool):
        yield ast.Constant(not value), CONSTANT, False
    elif isinstance(value, int | float):
        others = [value + 1, value - 1, -value, 0, 1, 2, 0.5, 2 * value]
        if isinstance(value, float) and 0 < value < 1e-2:
            others = [0, 1e-6, 1e-8, 1e-10, -value]
        elif value == 0:
            others += [1e-6, -1e-6, float("inf"), -float("inf")]
        kind = INDEX if isinstance(parent, ast.Subscript | ast.Slice) else CONSTANT
        if isinstance(parent, ast.keyword) and parent.arg == "axis":
            others, kind = [0, 1, -1], AXIS
        for other in dict.fromkeys(others):
            if other != value:
                yield ast.Constant(other), SIGN if other == -value else kind, other == 0
        if type(value) is int and kind == CONSTANT and isinstance(parent, ast.Call | ast.List):
            yield ast.Constant(float(value)), INTEGERS, False


def _name(node: ast.Name, scope: Scope) -> Changes:
    seen, is_own = scope.type_of(node), node.id in scope.variables
    if not is_own and node.id in scope.outside:
        return
    for name, other in scope.names_at(node).items():
        if name != node.id and (not seen or not other or not is_own or _alike(seen, other)):
            lossy = is_own and scope.reads[node.id] == 1
            yield ast.Name(name, ast.Load()), NAME if is_own else OUTSIDE, lossy


def _alike(a: ValueType, b: ValueType) -> bool:
    return a.rank == b.rank or (a.rank > 0 and b.rank > 0)


def _attribute(node: ast.Attribute, scope: Scope) -> Changes:
    if node.attr == "T":
        yield node.value, ROWS, False
    if node.attr == "size":
        yield filled("len(A)", A=node.value), FUNCTION, False


def _subscript(node: ast.Subscript, scope: Scope) -> Changes:
    index = node.slice
    if isinstance(index, ast.Tuple) and len(index.elts) >= 2:
        a, b, *rest = index.elts
        yield changed(node, slice=changed(index, elts=[b, a, *rest])), ROWS, False
        if not rest:
            yield changed(node, slice=filled("_np_.ix_(A, B)", A=a, B=b)), INDEX, False
            rows = filled("(_np_.arange(len(A)), B)", A=node.value, B=b)
            yield changed(node, slice=rows), INDEX, False
    elif isinstance(index, ast.Slice):
        for end in ("lower", "upper"):
            if getattr(index, end):
                yield changed(node, slice=changed(index, **{end: None})), BOUNDS, False
    elif (seen := scope.type_of(node.value)) and seen.rank > 1:
        yield changed(node, slice=filled("A[:, B]", B=index).slice), ROWS, False
        if isinstance(node.ctx, ast.Load):
            yield filled("A[B][:, B]", A=node.value, B=index), INDEX, False
    if isinstance(node.ctx, ast.Load):
        yield node.value, INDEX, False
        if isinstance(index, ast.Compare):
            yield filled("_np_.flatnonzero(A)", A=index), VALUES, False


def _items(node: ast.Tuple | ast.List, scope: Scope) -> Changes:
    if not isinstance(scope.parent[node], ast.Subscript):
        for items in _with_two_swapped(node.elts):
            # The order of a list is a free choice, which later lines have to follow.
            yield changed(node, elts=items), ORDER, isinstance(node, ast.List)


def _with_two_swapped(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(min(len(items), 7)), 2):
        yield [*items[:i], items[j], *items[i + 1 : j], items[i], *items[j + 1 :]]


def _call(node: ast.Call, scope: Scope) -> Changes:
    function, arguments, keywords = node.func, node.args, node.keywords
    name = getattr(function, "attr", getattr(function, "id", ""))
    owner = getattr(function, "value", None)
    is_method = owner is not None and ast.unparse(owner).partition(".")[0] not in scope.outside
    operands = [owner, *arguments] if is_method else arguments
    similar = (other for group in _CONFUSED if name in group for other in group if other != name)
    for other_name in dict.fromkeys(similar):
        yield changed(node, func=filled(f"_np_.{other_name}"), args=operands), FUNCTION, False
        if owner is None:
            yield changed(node, func=filled(other_name)), FUNCTION, False
        elif not hasattr(np, other_name) or other_name in ("max", "min", "append"):
            yield changed(node, func=changed(function, attr=other_name)), FUNCTION, False
    for swapped in _with_two_swapped(arguments):
        yield changed(node, args=swapped), ORDER, False
    for operand in operands[:2]:
        if not isinstance(operand, ast.Starred):
            yield operand, EXTRA, True
    if len(arguments) > 1:
        yield changed(node, args=arguments[:-1]), ARGUMENT, True
    if len(arguments) == 1 and isinstance(inner := arguments[0], ast.BinOp):
        yield changed(inner, left=changed(node, args=[inner.left])), BRACKETS, False
        yield changed(inner, right=changed(node, args=[inner.right])), BRACKETS, False
    for keyword in keywords:
        rest = [other for other in keywords if other is not keyword]
        yield changed(node, keywords=rest), AXIS if keyword.arg == "axis" else ARGUMENT, False
    yield from _particular(node, name, operands)


def _particular(node: ast.Call, name: str, operands: list[Any]) -> Changes:
    """Slips that belong to certain functions."""

    def also(**given: str) -> ast.Call:
        kept = [keyword for keyword in node.keywords if keyword.arg not in given]
        return changed(node, keywords=kept + [ast.keyword(k, filled(v)) for k, v in given.items()])

    if name in ("sum", "mean", "max", "min", "argmax", "argmin", "norm", "prod", "concatenate"):
        for axis in ("0", "1", "-1"):
            yield also(axis=axis), AXIS, False
        yield also(axis="1", keepdims="True"), AXIS, False
    if name in ("array", "zeros_like", "empty_like", "ones_like", "full", "full_like"):
        yield also(dtype="float"), INTEGERS, False
    if name in ("argmax", "argmin") and operands and isinstance(operands[0], ast.Subscript):
        whole, selection = operands[0].value, operands[0].slice
        if not isinstance(selection, ast.Slice | ast.Tuple):
            position = filled("_np_.arange(len(A))[B][C]", A=whole, B=selection, C=node)
            yield position, POSITIONS, False
    if name == "any" and operands:
        yield filled("len(A) > 0", A=operands[0]), VALUES, False
    if name == "enumerate":
        yield also(start="1"), BOUNDS, False
    if name == "len" and operands:
        yield filled("len(A[0])", A=operands[0]), ROWS, False
    if name == "range" and len(node.args) == 1:
        yield filled("range(1, A)", A=node.args[0]), BOUNDS, True
        yield filled("range(1, A + 1)", A=node.args[0]), BOUNDS, False
        yield filled("range(A)[::-1]", A=node.args[0]), ORDER, False
    if name == "range" and len(node.args) == 2:
        yield changed(node, args=node.args[1:]), BOUNDS, False
        yield filled("range(A - 1, B - 1)", A=node.args[0], B=node.args[1]), BOUNDS, False


_RULES: dict[type, Any] = {
    ast.BinOp: _operation,
    ast.UnaryOp: _unary,
    ast.Compare: _comparison,
    ast.BoolOp: _conditions,
    ast.IfExp: _choice,
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Tuple: _items,
    ast.List: _items,
    ast.Call: _call,
}
