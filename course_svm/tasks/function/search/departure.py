"""Where does an answer leave the reference's route? This needs no edit, so it finds wrong ideas."""

import ast
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....checking.graph import names_in
from ....checking.values import Array
from ..arguments import realised
from ..recording import Case
from .mutants import Mutants
from .repairs import MOST_LINES
from .route import sizes_in
from .scope import Scope, root

# Calls that only measure, copy, or make room for a result.
_PLAIN = {
    "array", "asarray", "astype", "copy", "dict", "empty", "enumerate", "float", "len", "list",
    "matrix", "ndindex", "ones", "range", "ravel", "zeros", "zeros_like", "zip",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class _Statement:
    line: int
    values: Sequence[ast.AST]  # the expressions whose values it stores, returns or tests
    reads: set[str]
    writes: set[str]  # A block writes its own name, which the statements in it read.
    is_plain: bool


class Departure:
    """An answer's lines, judged by whether their numbers lie on the routes of some `cases`."""

    def __init__(self, mutants: Mutants, cases: Sequence[Case]) -> None:
        self._mutants, scope = mutants, mutants.scopes[0]
        self._all = [_statement(node, scope) for node in scope.nodes if _values(node)]
        self._known: set[_Statement] = set()
        self._picking: set[_Statement] = set()  # They only choose among numbers already there.
        self._foreign: list[_Statement] = []  # in the order in which they become so
        cases = [case for case in cases if case.route is not None]
        failed = (case for case in cases if not case.passes(mutants.unedited(case)))
        passed = (case for case in cases if case.passes(mutants.unedited(case)))
        for case in itertools.islice(failed, 3):
            known, foreign = self._judged(case)
            self._foreign += [each for each in foreign if each not in self._foreign]
            self._known = (self._known | known) - set(self._foreign)
        # A line takes another right route if the case passes, or if right numbers follow from it.
        others = self._feeding({each for each in self._known if each.writes != {"return"}})
        for case in itertools.islice(passed, 2):
            others |= set(self._judged(case)[1])
        self._foreign = [each for each in self._foreign if each not in others] or self._foreign

    @property
    def first(self) -> int | None:
        """The first line to compute numbers that the reference does not, if there is one."""
        return self._foreign[0].line if self._foreign else None

    def suspects(self) -> list[int]:
        """The lines that are not known to be right, the likeliest first."""
        ends = {each for each in self._all if "return" in each.writes}
        used = ends | self._feeding(ends)
        unjudged = used - (self._known - self._picking) - set(self._foreign)
        if not self._foreign:  # Right numbers can have wrong signs, or lack a last step.
            last = [max(each.line for each in ends)] if ends and self._known else []
            lines = _lines(used if len(_lines(used)) <= MOST_LINES else unjudged | ends)
            return lines if len(lines) >= MOST_LINES else list(dict.fromkeys([*last, *lines]))
        first, *later = self._foreign
        choosing = _lines(unjudged & self._feeding({first}))
        later = [each for each in later if not each.is_plain]
        return list(dict.fromkeys([first.line, *choosing, *(each.line for each in later)]))

    def building(self, parts: str) -> list[int]:
        """The lines that build these `parts` of a program, if they are passed one by one."""
        calls = (node for node in self._mutants.scopes[0].nodes if isinstance(node, ast.Call))
        solving = (c.args for c in calls if ast.unparse(c.func).endswith("qp") and len(c.args) > 2)
        values = [value for args in solving for part, value in zip("PqGhAb", args) if part in parts]
        direct = {each for each in self._all for value in values if each.writes & names_in(value)}
        lines = [value.lineno for value in values if "np" in names_in(value)]
        lines += [*_lines(direct), *_lines(self._feeding(direct))]
        lines += [each.line for each in direct if each.writes & {*parts}]
        return list(dict.fromkeys(lines))[:MOST_LINES]

    def _feeding(self, statements: set[_Statement]) -> set[_Statement]:
        """The statements whose values these use, directly or not."""
        found: set[_Statement] = set()
        while statements:
            reads = {name for each in statements for name in each.reads}
            statements = {each for each in self._all if each.writes & reads} - found
            found |= statements
        return found

    def _judged(self, case: Case) -> tuple[set[_Statement], list[_Statement]]:
        """The statements whose numbers are all on the route, and those that leave it."""
        owners = {node: each for each in self._all for node in each.values}
        given = np.concatenate([sizes_in(realised(a), case) for a in case.arguments])
        events: list[tuple[_Statement, Array]] = []

        def observe(node: ast.AST, value: Any) -> None:
            if node in owners:
                events.append((owners[node], sizes_in(value, case)))

        tolerance = 1e-3 if self._mutants.watched(case, observe) else 1e-6  # after a solver
        last: dict[_Statement, bool] = {}
        foreign: dict[_Statement, None] = {}
        computed: dict[float, _Statement] = {}  # the first to give each number
        for each, sizes in events:
            # Whole numbers and copies of the arguments come out of any code.
            sizes = sizes[~(np.abs(sizes - sizes.round()) < tolerance) & ~np.isinf(sizes)]
            if (sizes := sizes[~np.isin(sizes, given)]).size:
                last[each] = _among(sizes, case.route, tolerance)
                if not last[each]:
                    foreign[each] = None
                for size in sizes.tolist():
                    computed.setdefault(size, each)
        self._picking |= last.keys() - set(computed.values())
        # Of a running sum, only the end counts.
        leaving = [each for each in foreign if not (last[each] and each.reads & each.writes)]
        return last.keys() - leaving, leaving


def _lines(statements: set[_Statement]) -> list[int]:
    return sorted({each.line for each in statements if not each.is_plain}, reverse=True)


def _among(sizes: Array, route: Any, tolerance: float) -> bool:
    below = np.searchsorted(route, sizes * (1 - tolerance) - tolerance / 10)
    return bool((np.append(route, np.inf)[below] <= sizes * (1 + tolerance) + tolerance / 10).all())


def _values(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.Assign(value=ast.Tuple(parts)) | ast.Return(ast.Tuple(parts)):
            return [*parts]
        case ast.Assign(value=value) | ast.Return(value) | ast.If(value) | ast.While(value):
            return [value] if value else []
        case ast.For(iter=items):
            return [items]
        case ast.Expr(ast.Call(ast.Attribute(), arguments)):
            return [*arguments]
    return [node] if isinstance(node, ast.AugAssign) else []


def _statement(node: Any, scope: Scope) -> _Statement:
    values, above = _values(node), scope.ancestors(node)
    targets = getattr(node, "targets", [node.target] if hasattr(node, "target") else [])
    reads = {name for value in values for name in names_in(value)}
    reads |= {f"line {block.lineno}" for block in above if _values(block)}
    writes = {name for t in targets for name in ([root(t)] if root(t) else names_in(t))}
    reads |= {name for target in targets for name in names_in(target)} - writes
    if isinstance(node, ast.For | ast.If | ast.While):
        writes.add(f"line {node.lineno}")
    elif isinstance(node, ast.Expr):
        writes.add(root(node.value.func))  # type: ignore[attr-defined]
    elif isinstance(node, ast.Return):
        function = next(block for block in above if isinstance(block, ast.FunctionDef))
        writes.add("return" if function is scope.source.tree else function.name)
    indices = [target.slice for target in targets if isinstance(target, ast.Subscript)]
    is_plain = all(map(_is_plain, values + indices)) and ast.unparse(node) != "return 0"
    return _Statement(node.lineno, values, reads, writes, is_plain)


def _is_plain(node: ast.AST) -> bool:
    """Whether an expression computes nothing and chooses nothing."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name not in _PLAIN:
            return False
        case ast.Subscript(ast.Attribute(attr="shape")) | ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return True
        case ast.BinOp() | ast.Compare() | ast.AugAssign() | ast.Subscript():
            return False
    return all(map(_is_plain, ast.iter_child_nodes(node)))
