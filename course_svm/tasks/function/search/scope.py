"""What is known of a function's parts, so that only edits that make sense are tried."""

import ast
import functools
import numbers
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....checking.graph import names_in
from .source import Source

BOUNDS = "where a range or a count starts or ends"
UNCLEAR = ""  # the kind of an edit that often works for another reason than the slip
# These bind names that exist only inside them.
_INNER_SCOPES = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_SETTINGS = ("print", "options", "seed", "set", "filterwarnings", "simplefilter", "warn")


@dataclass(frozen=True)
class Edit:
    """`new` in place of `old`. It is a guess that `line` holds a slip of the given `kind`."""

    old: ast.AST
    new: Any
    line: int
    kind: str


@dataclass(frozen=True)
class ValueType:
    """What an expression's value was seen to be when the answer ran."""

    rank: int  # 0 for a number, 1 for a vector, and so on; -1 for anything else
    whole: bool = False
    symbolic: bool = False


def type_of_value(value: Any) -> ValueType:
    if isinstance(value, np.ndarray | np.generic):
        numeric = value.dtype.kind in "biuf"
        return ValueType(value.ndim, value.dtype.kind != "f") if numeric else ValueType(-1)
    if isinstance(value, list | range) and value:
        item = type_of_value(value[0])
        return ValueType(item.rank + 1, item.whole, item.symbolic) if item.rank >= 0 else item
    if type(value).__module__.startswith("sympy.") and not isinstance(value, type):
        return ValueType(sum(n > 1 for n in getattr(value, "shape", ())), symbolic=True)
    if isinstance(value, numbers.Number):
        return ValueType(0, whole=isinstance(value, int))
    return ValueType(-1)


class Scope:
    """One function, with the `types` that its expressions had when it ran."""

    def __init__(self, source: Source, types: dict[Any, ValueType], outside: set[str]) -> None:
        self.source, self.types, self.outside = source, types, outside
        self.variables = source.variables
        self.parent: dict[ast.AST, Any] = {}
        self.nodes: list[Any] = list(self._editable(source.tree))
        names = [node for node in ast.walk(source.tree) if isinstance(node, ast.Name)]
        self.reads = Counter(node.id for node in names if isinstance(node.ctx, ast.Load))
        self.writes = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
        self._assigned: dict[str, int] = {}
        self._named = {
            name: types[source, name] for name in self.variables if (source, name) in types
        }
        for node in self.nodes:
            match node:
                case ast.Name(name) if node in types:
                    self._named.setdefault(name, types[node])
                case ast.Assign([ast.Name(name)], value) if seen := self.type_of(value):
                    self._named.setdefault(name, seen)
                    self._assigned[name] = node.lineno

    def _editable(self, node: ast.AST) -> Iterator[ast.AST]:
        yield node
        for child in ast.iter_child_nodes(node):
            if (child._fields or child._attributes) and not self._is_aside(child):
                self.parent[child] = node
                yield from self._editable(child)

    def _is_aside(self, node: ast.AST) -> bool:
        """Whether `node` only prints or asserts, or changes a library's settings."""
        match node:
            case ast.Assert() | ast.Raise() | ast.JoinedStr() | ast.Expr(ast.Constant()):
                return True
            case ast.Expr(ast.Call(function)):
                words = set(ast.unparse(function).split("."))
                return any(word.startswith(_SETTINGS) for word in words - self.variables.keys())
            case ast.Assign([target]) | ast.AugAssign(target):
                return root(target) not in {*self.variables, ""}
        return False

    def ancestors(self, node: ast.AST) -> list[Any]:
        if node not in self.parent:
            return []
        return [self.parent[node], *self.ancestors(self.parent[node])]

    def line_of(self, node: Any) -> int:
        """The line that an edit of `node` is about: for a variable only passed on, its own."""
        is_once = isinstance(node, ast.Name) and self.reads[node.id] == self.writes[node.id] == 1
        is_passed_on = is_once and not isinstance(self.parent[node], ast.BinOp | ast.Compare)
        return self._assigned.get(node.id, node.lineno) if is_passed_on else node.lineno

    def kind_of(self, edit: Edit) -> str:
        """The kind of slip that `edit` mends. Within a `range` there is only one."""
        above = self.ancestors(edit.old)
        if any(isinstance(node, ast.Call) and root(node.func) == "range" for node in above):
            return BOUNDS
        return UNCLEAR if any(isinstance(node, ast.Slice) for node in above) else edit.kind

    def type_of(self, node: ast.AST) -> ValueType | None:
        """The type of an expression's value, or None if it was never evaluated."""
        if isinstance(node, ast.Constant):
            return type_of_value(node.value)
        if isinstance(node, ast.Name) and node not in self.types:
            return self._named.get(node.id)
        return self.types.get(node)

    def names_at(self, node: Any) -> dict[str, ValueType | None]:
        """The variables that may have a value where `node` stands."""
        above = self.ancestors(node)
        loops = [
            loop for loop in above if isinstance(loop, ast.For | ast.While | ast.comprehension)
        ]
        end = max((getattr(loop, "end_lineno", 0) for loop in loops), default=0)
        names = {name for name, line in self.variables.items() if line < max(node.lineno, end + 1)}
        parameters = set(self.source.parameters)
        names |= parameters
        for inner in self.nodes:
            if isinstance(inner, _INNER_SCOPES):
                own = _bound_by(inner)
                if inner in above:
                    names |= own
                else:
                    names -= {name for name in own if self.writes[name] <= 1} - parameters
        return {name: self._named.get(name) for name in sorted(names - {"_"})}


def _bound_by(node: Any) -> set[str]:
    if isinstance(node, ast.Lambda):
        return {argument.arg for argument in node.args.args}
    return {name for loop in node.generators for name in names_in(loop.target)}


def root(node: ast.AST) -> str:
    """The `a` of `a.b[c]`, or "" if the expression does not begin with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def changed(node: Any, **fields: Any) -> Any:
    """A node like `node` but for some `fields`. The two share their other parts."""
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def filled(template: str, **parts: Any) -> Any:
    """The expression `template`, with each of its names in `parts` replaced by that tree."""

    def fill(node: Any) -> Any:
        if isinstance(node, list):
            return [fill(item) for item in node]
        if isinstance(node, ast.Name):
            return parts.get(node.id, node)
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        return type(node)(**{name: fill(value) for name, value in ast.iter_fields(node)})

    return fill(_parsed(template))


@functools.lru_cache(maxsize=1024)
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body
