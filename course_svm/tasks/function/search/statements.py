"""Edits of whole statements: how they assign, and where they stand."""

import ast
from collections.abc import Iterator
from typing import Any

from ....checking.graph import names_in
from .replacements import EXTRA, Changes
from .scope import UNCLEAR, Edit, Scope, changed, root

ADDING = "whether a value is replaced or added to"
PLACE = "where the line stands: inside or outside a loop or an `if`"
LEAVING = "how a loop is left"

_BLOCKS = (ast.For, ast.While, ast.If)


def statements(scope: Scope) -> Iterator[Edit]:
    """Every edit of this module, for one function."""
    for node in scope.nodes:
        if isinstance(node, ast.stmt):
            for new, kind in _rewritten(node, scope):
                yield Edit(node, new, node.lineno, kind)
            for block in ("body", "orelse"):
                yield from _moved(node, block, scope)


def _rewritten(node: ast.stmt, scope: Scope) -> Changes:
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            if isinstance(target, ast.Subscript) or _is_set_twice(target.id, scope):
                for op in (ast.Add, ast.Sub, ast.Mult):
                    yield ast.AugAssign(target, op(), value), ADDING
                yield ast.Pass(), EXTRA
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], value), ADDING
            for other in (ast.Add, ast.Sub, ast.Mult, ast.Div):
                if other is not type(op):
                    yield changed(node, op=other()), UNCLEAR
        case ast.Break():
            yield ast.Continue(), LEAVING


def _is_set_twice(name: str, scope: Scope) -> bool:
    return scope.writes[name] + (name in scope.source.parameters) > 1


def _moved(node: Any, block: str, scope: Scope) -> Iterator[Edit]:
    """Edits that move one statement of a block into or out of a loop or an `if`."""
    body = getattr(node, block, [])

    for i, this in enumerate(body):
        before, after = body[:i], body[i + 1 :]
        if this not in scope.parent or not isinstance(this, _BLOCKS):
            continue
        # A line that is taken out of the first branch would hide a slip in a later one.
        for part in ("orelse",) if this.orelse else ("body",):
            for inner in getattr(this, part):
                rest = [other for other in getattr(this, part) if other is not inner]
                without = changed(this, **{part: rest or [ast.Pass()]})
                if inner in scope.parent and not isinstance(inner, ast.Break | ast.Continue):
                    for pair in ([inner, without], [without, inner]):
                        new = changed(node, **{block: [*before, *pair, *after]})
                        yield Edit(node, new, inner.lineno, PLACE)
        for start in before:
            if not (isinstance(start, ast.Assign) and _changes(start) & names_in(this)):
                continue
            for loop in (inner for inner in ast.walk(this) if isinstance(inner, ast.For)):
                yield Edit(loop, changed(loop, body=[start, *loop.body]), start.lineno, PLACE)


def _changes(node: ast.AST) -> set[str]:
    parts = ast.walk(node)
    return {root(part) for part in parts if isinstance(getattr(part, "ctx", None), ast.Store)}
