"""Edits of whole statements: how they assign, and where they stand."""

import ast
from collections.abc import Iterator
from typing import Any

from ..graph import names_in
from .replacements import CONDITION, EXTRA, NAME, OPERATOR, ORDER, Changes
from .scope import Edit, Scope, changed, filled, root

ADDING = "whether a value is replaced or added to"
IN_PLACE = "an array that is changed in place while it is still needed, or is the caller's"
PLACE = "where the line stands: inside or outside a loop or an `if`"
TOO_EARLY = "the order of the lines: a value is used before or after it changes"
UNUSED = "a result that is computed and then not kept"
NEVER_CHANGES = "a variable that should change in the loop, and never does"
REPEATS = "items that the loop meets more than once"
LEAVING = "how a loop is left"

_BLOCKS = (ast.For, ast.While, ast.If)


def statements(scope: Scope) -> Iterator[Edit]:
    """Every edit of this module, for one function."""
    for node in scope.nodes:
        if isinstance(node, ast.stmt):
            for new, kind, lossy in _rewritten(node, scope):
                yield Edit(node, new, node.lineno, kind, lossy)
            for block in ("body", "orelse"):
                yield from _moved(node, block, scope)


def _rewritten(node: ast.stmt, scope: Scope) -> Changes:
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            if isinstance(target, ast.Subscript) or _is_set_twice(target.id, scope):
                for op in (ast.Add, ast.Sub, ast.Mult):
                    yield ast.AugAssign(target, op(), value), ADDING, False
                read = changed(target, ctx=ast.Load())
                yield changed(node, value=filled("max(A, B)", A=read, B=value)), ADDING, False
                yield ast.Pass(), EXTRA, True
            if isinstance(value, ast.Name | ast.Subscript | ast.Call):
                yield changed(node, value=filled("_np_.array(A, float)", A=value)), IN_PLACE, False
            if isinstance(target, ast.Name) and _in_loop(node, scope):
                for name in sorted(scope.names_at(node).keys() & names_in(value) - {target.id}):
                    also = [target, ast.Name(name, ast.Store())]
                    yield changed(node, targets=also), NAME, False
        case ast.Assign([ast.Tuple([a, b]) as target]) | ast.For(ast.Tuple([a, b]) as target):
            swapped = changed(target, elts=[b, a])
            field = {"target": swapped} if isinstance(node, ast.For) else {"targets": [swapped]}
            yield changed(node, **field), ORDER, False
        case ast.For(iter=items):
            yield changed(node, iter=filled("set(A)", A=items)), REPEATS, False
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], value), ADDING, True
            for other in (ast.Add, ast.Sub, ast.Mult, ast.Div):
                if other is not type(op):
                    yield changed(node, op=other()), OPERATOR, False
            if isinstance(target, ast.Name):
                result = ast.BinOp(changed(target, ctx=ast.Load()), op, value)
                yield ast.Assign([target], result), IN_PLACE, False
            yield ast.Pass(), EXTRA, True
        case ast.Expr(value):
            yield ast.Return(value), UNUSED, False
            for name in sorted(names_in(value) & scope.variables.keys()):
                yield ast.Assign([ast.Name(name, ast.Store())], value), UNUSED, False
            if isinstance(value, ast.Compare) and isinstance(value.left, ast.Name | ast.Subscript):
                target = changed(value.left, ctx=ast.Store())
                yield ast.Assign([target], value.comparators[0]), UNUSED, False
        case ast.If(test, body, orelse):
            yield changed(node, test=filled("not A", A=test)), CONDITION, False
            yield body, CONDITION, True
            yield orelse or ast.Pass(), EXTRA, True
            if orelse:
                yield [changed(node, orelse=[]), *orelse], PLACE, False
        case ast.Break():
            yield ast.Continue(), LEAVING, False
        case ast.Continue():
            yield ast.Pass(), LEAVING, False
    if isinstance(node, ast.Assign | ast.AugAssign):
        yield from _on_a_copy(node, scope)


def _on_a_copy(node: Any, scope: Scope) -> Changes:
    for target in getattr(node, "targets", None) or [node.target]:
        if isinstance(target, ast.Subscript) and (name := root(target)) in scope.source.parameters:
            copy = ast.Assign([ast.Name(name, ast.Store())], filled(f"_np_.array({name})"))
            yield [copy, node], IN_PLACE, False


def _is_set_twice(name: str, scope: Scope) -> bool:
    return scope.writes[name] + (name in scope.source.parameters) > 1


def _in_loop(node: ast.AST, scope: Scope) -> bool:
    return any(isinstance(above, ast.For | ast.While) for above in scope.ancestors(node))


def _moved(node: Any, block: str, scope: Scope) -> Iterator[Edit]:
    """Edits that move one statement of a block into, out of, or past its neighbour."""
    body = getattr(node, block, [])

    def edit(moved: Any, kind: str, new: list[Any]) -> Edit:
        return Edit(node, changed(node, **{block: new}), moved.lineno, kind)

    for i, this in enumerate(body):
        before, after = body[:i], body[i + 1 :]
        if this not in scope.parent:
            continue
        if after and _changes(this) & names_in(after[0]) and not _is_new(this, scope):
            yield edit(this, TOO_EARLY, [*before, after[0], this, *after[1:]])
        elif after and _changes(after[0]) & names_in(this):
            yield edit(after[0], TOO_EARLY, [*before, after[0], this, *after[1:]])
        if not isinstance(this, _BLOCKS):
            continue
        # A line that is taken out of the first branch would hide a slip in a later one.
        for part in ("orelse",) if this.orelse else ("body",):
            for inner in getattr(this, part):
                rest = [other for other in getattr(this, part) if other is not inner]
                without = changed(this, **{part: rest or [ast.Pass()]})
                if inner in scope.parent and not isinstance(inner, ast.Break | ast.Continue):
                    yield edit(inner, PLACE, [*before, inner, without, *after])
                    yield edit(inner, PLACE, [*before, without, inner, *after])
        if after and not isinstance(after[0], ast.Return):
            longer = changed(this, body=[*this.body, after[0]])
            yield edit(after[0], PLACE, [*before, longer, *after[1:]])
        if isinstance(this, ast.If):
            continue
        for start in before:
            if not (isinstance(start, ast.Assign) and _changes(start) & names_in(this)):
                continue
            yield edit(start, PLACE, [*before, changed(this, body=[start, *this.body]), *after])
            if isinstance(start.value, ast.Constant) and not _changes(start) & _changes(this):
                counter: Any = start.targets[0]
                count = ast.AugAssign(counter, ast.Add(), ast.Constant(1))
                longer = changed(this, body=[*this.body, count])
                yield edit(start, NEVER_CHANGES, [*before, longer, *after])


def _is_new(node: ast.stmt, scope: Scope) -> bool:
    return all(scope.variables.get(name) == node.lineno for name in _changes(node))


def _changes(node: ast.AST) -> set[str]:
    parts = ast.walk(node)
    return {root(part) for part in parts if isinstance(getattr(part, "ctx", None), ast.Store)}
