"""Putting a budget's guards, and edits, into a function's syntax tree."""

import ast
import copy
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

_PLACE: dict[str, Any] = {"lineno": 1, "col_offset": 0}
_OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.MatMult: "matmul", ast.Div: "truediv",
    ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift",
    ast.RShift: "rshift", ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor",
}  # fmt: skip


class Rewriter:
    """Remembers the rewritten parts of `trees`, so that an edit costs little.

    With `observe`, the code reports the value of each of its expressions.
    """

    def __init__(
        self, trees: Iterable[ast.AST], observe: Callable[[Any, Any], None] | None = None
    ) -> None:
        self._observe = observe
        self._own = {node for tree in trees for node in ast.walk(tree)}
        self._done: dict[ast.AST, Any] = {}
        self._observed: list[ast.AST] = []

    def names(self) -> dict[str, Any]:
        """The names that rewritten code uses, beside a budget's guards."""
        return {"_seen_": self._seen, "_op_": operator}

    def _seen(self, number: int, value: Any) -> Any:
        if self._observe:
            self._observe(self._observed[number], value)
        return value

    def rewritten(
        self, node: Any, new: Mapping[ast.AST, Any] | None = None, above: Collection[ast.AST] = ()
    ) -> Any:
        """`node` with guards, and with `new` parts for old ones, whose ancestors are `above`."""
        if isinstance(node, list):
            items = []
            for item in node:
                part = self.rewritten(item, new, above)
                items += part if isinstance(part, list) else [part]
            return items
        if not isinstance(node, ast.AST) or not (node._fields or node._attributes):
            return node
        if new and node in new:
            others = {old: part for old, part in new.items() if old is not node}
            return self.rewritten(new[node], others, above)
        if node in self._done and node not in above:
            return self._done[node]
        fields = {name: self.rewritten(x, new, above) for name, x in ast.iter_fields(node)}
        result = _guarded(type(node)(**fields, **(_PLACE if node._attributes else {})))
        if self._observe and isinstance(node, ast.expr) and _has_value(node):
            result = self._reporting(node, result)
        elif self._observe and isinstance(node, ast.AugAssign):
            result.value = self._reporting(node, result.value)
        if node in self._own and node not in above:
            self._done[node] = result
        return result

    def _reporting(self, node: ast.AST, value: ast.expr) -> ast.Call:
        self._observed.append(node)
        return _calling("_seen_", ast.Constant(len(self._observed) - 1, **_PLACE), value)


def _has_value(node: ast.expr) -> bool:
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_part = isinstance(node, ast.Starred | ast.Slice | ast.Tuple | ast.FormattedValue)
    return is_read and not is_part and not isinstance(node, ast.Constant)


def _guarded(node: Any) -> Any:
    match node:
        case ast.BinOp(left, op, right):
            return _operating(_OPERATORS[type(op)], left, right)
        case ast.AugAssign(target, op, value):
            read = copy.copy(target)
            read.ctx = ast.Load()
            result = _operating("i" + _OPERATORS[type(op)].rstrip("_"), read, value)
            return ast.Assign([target], result, **_PLACE)
        case ast.Call(function, arguments):
            node.func, node.args = _name("_call_"), [function, *arguments]
        case ast.For() | ast.While() | ast.ExceptHandler():
            node.body = [ast.Expr(_calling("_turn_"), **_PLACE), *node.body]
        case ast.comprehension():
            node.ifs = [_calling("_turn_"), *node.ifs]
    return node


def _operating(operation: str, a: Any, b: Any) -> ast.Call:
    function = ast.Attribute(_name("_op_"), operation, ast.Load(), **_PLACE)
    return _calling("_operate_", function, a, b)


def _calling(name: str, *arguments: Any) -> ast.Call:
    return ast.Call(_name(name), list(arguments), [], **_PLACE)


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load(), **_PLACE)
