"""Edits that add what was left out: a sign, a root, a factor, a term. NumPy is `_np_` in them."""

import ast
from collections.abc import Iterator
from typing import Any

from .replacements import FACTOR, INDEX, INTEGERS, ROWS, SIGN
from .scope import BOUNDS, UNCLEAR, Edit, Scope, ValueType, filled

POWER = "a power or a root"
SIZE = "whether a value may be negative"
MISSING_FACTOR = "a factor that is missing"

_PRODUCTS = (ast.Mult, ast.Div, ast.MatMult, ast.USub)
_SUMS = (ast.Add, ast.Sub)
_VALUES = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute, ast.Constant)


def steps(scope: Scope) -> Iterator[Edit]:
    """Edits that apply one more operation to a value."""
    for node, seen in _numbers(scope):
        for template, kind in _steps(node, seen, scope):
            yield Edit(node, filled(template, A=node), scope.line_of(node), kind)


def _steps(node: Any, seen: ValueType, scope: Scope) -> Iterator[tuple[str, str]]:
    if _is_count(node, scope):
        if seen.rank == 0 and not _is_part_of(node, _SUMS, scope):
            kind = INDEX if isinstance(scope.parent[node], ast.Subscript) else BOUNDS
            yield from (("A + 1", kind), ("A - 1", kind))
        return
    if not _is_part_of(node, _PRODUCTS, scope):
        yield from (("-A", SIGN), ("2 * A", FACTOR), ("A / 2", FACTOR))
    if isinstance(node, ast.Constant):
        return
    yield from (("A ** 2", POWER), ("A ** 0.5", POWER))
    if not isinstance(node, ast.Name) or seen.whole or node.id not in scope.source.parameters:
        yield from (("1 / A", POWER), ("abs(A)", SIZE))
        if not _is_part_of(node, _SUMS, scope):
            yield from (("A + 1", UNCLEAR), ("A - 1", UNCLEAR), ("1 - A", UNCLEAR))
        if not seen.symbolic:
            yield from (("_np_.exp(A)", UNCLEAR), ("_np_.log(A)", UNCLEAR))
    if seen.rank > 0 and not seen.symbolic:
        yield from (("_np_.sum(A)", UNCLEAR), ("_np_.max(A)", UNCLEAR))
        yield from ((f"A[{name}]", INDEX) for name in _index_vectors(node, scope))
        if seen.whole:
            yield "_np_.array(A, float)", INTEGERS
        if seen.rank == 1:
            yield from (("A[:, None]", UNCLEAR), ("A[None]", UNCLEAR), ("_np_.diag(A)", UNCLEAR))
        else:
            yield from (("_np_.transpose(A)", ROWS), ("_np_.ravel(A)", UNCLEAR))
            yield "_np_.diag(A)", UNCLEAR


def variables(scope: Scope) -> Iterator[Edit]:
    """Edits that bring in another variable, those that the function never reads first."""
    edits: list[tuple[bool, Edit]] = []
    for node, seen in _numbers(scope):
        for other, rank, read in _quantities(node, scope):
            templates = []
            if rank == seen.rank and (not isinstance(node, ast.Name) or "(" in other):
                templates.append(("B", UNCLEAR))
            if rank in (0, seen.rank) or (rank == 1 and seen.rank == 2):
                if not _is_part_of(node, _SUMS, scope):
                    templates += [("A + B", UNCLEAR), ("A - B", UNCLEAR)]
                if not _is_count(node, scope) and not _is_part_of(node, _PRODUCTS, scope):
                    templates += [("A * B", MISSING_FACTOR), ("A / B", MISSING_FACTOR)]
                elif rank and _is_part_of(node, (ast.MatMult,), scope):
                    templates.append(("A * B", MISSING_FACTOR))
            for template, kind in templates:
                new = filled(template, A=node, B=filled(other))
                # A variable that is in use may only cancel itself.
                edit = Edit(node, new, scope.line_of(node), UNCLEAR if read else kind)
                edits.append((read, edit))
    yield from (edit for _, edit in sorted(edits, key=lambda pair: pair[0]))


def _quantities(node: Any, scope: Scope) -> Iterator[tuple[str, int, bool]]:
    """Simple expressions that could be missing at `node`, their ranks, and if they are in use."""
    for name, seen in _others(node, scope):
        read = scope.reads[name] > 0
        yield name, seen.rank, read
        if name in scope.source.parameters and seen.rank > 0:
            yield f"len({name})", 0, True


def _others(node: Any, scope: Scope) -> list[tuple[str, ValueType]]:
    return [(name, seen) for name, seen in scope.names_at(node).items() if seen and seen.rank >= 0]


def _index_vectors(node: Any, scope: Scope) -> list[str]:
    return [name for name, seen in _others(node, scope) if seen == ValueType(1, whole=True)]


def _numbers(scope: Scope) -> Iterator[tuple[Any, ValueType]]:
    """The expressions whose values were numbers or arrays."""
    for node in scope.nodes:
        if isinstance(node, _VALUES) and isinstance(getattr(node, "ctx", None), ast.Load | None):
            seen = scope.type_of(node)
            if seen and seen.rank >= 0 and _is_value_used(node, scope):
                yield node, seen


def _is_value_used(node: ast.AST, scope: Scope) -> bool:
    """False if only its size is read, or if it is written into."""
    match scope.parent[node]:
        case ast.Attribute(attr="shape") | ast.Call(ast.Name("len")):
            return False
        case ast.Subscript(value, ctx=ast.Store()) | ast.Attribute(value, ctx=ast.Store()):
            return node is not value
    return True


def _is_part_of(node: ast.AST, operators: tuple[type, ...], scope: Scope) -> bool:
    parent = scope.parent[node]
    return isinstance(parent, ast.BinOp | ast.UnaryOp) and isinstance(parent.op, operators)


def _is_count(node: ast.AST, scope: Scope) -> bool:
    """Whether `node` serves as an index, a size or the end of a range."""
    parent = scope.parent[node]
    match parent:
        case ast.Subscript(slice=index):
            return node is index
        case ast.Call(function):
            return ast.unparse(function).endswith(("range", "zeros", "ones", "eye", "reshape"))
        case ast.Tuple() | ast.BinOp():
            return _is_count(parent, scope)
    return isinstance(parent, ast.Slice | ast.keyword)
