"""Sentences that are true of a failing answer, whatever else is wrong with it."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ....checking.graph import names_in
from ....checking.values import flat
from ....wording import as_code
from ..arguments import realised
from ..compare import Close, Optimal
from ..recording import Case
from .mutants import Mutants
from .route import sizes_in
from .source import Extract, Source

_NOT_IN_PLACE = {
    "append", "astype", "clip", "concatenate", "delete", "flatten", "hstack", "maximum", "minimum",
    "ravel", "reshape", "sorted", "subs", "vstack", "where",
}  # fmt: skip


def traps(extract: Extract) -> Iterator[tuple[int, str]]:
    """Lines of the answer, each with a sentence that is true of it whatever else is wrong."""
    source = extract.answer
    nodes = sorted(ast.walk(source.tree), key=lambda node: getattr(node, "lineno", 0))
    written = {
        ast.unparse(node.value.value)
        for node in nodes
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        if isinstance(node.value, ast.Subscript)
    }
    for node in nodes:
        match node:
            case ast.Name(name) if isinstance(extract.data.get(name), np.ndarray):
                yield node.lineno, (
                    f"`{name}` is not an argument of your function. Python takes it from the "
                    "notebook, so it is the same array whatever your function is given."
                )  # fmt: skip
            case ast.Assign(
                [ast.Name(name)],
                ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]), ast.Mult()),
            ) if name in written:
                yield node.lineno, (
                    f"Repeating a list with `*` does not copy it: all rows of `{name}` are one "
                    "and the same list, so writing into one row changes them all."
                )  # fmt: skip
            case ast.Expr(value) if _only_computes(value, extract):
                yield node.lineno, (
                    "A result is computed there and then lost: it is neither stored nor returned."
                )  # fmt: skip


def _only_computes(value: ast.expr, extract: Extract) -> bool:
    if not isinstance(value, ast.Call):
        return isinstance(value, ast.BinOp | ast.Compare | ast.UnaryOp)
    owner, _, name = ast.unparse(value.func).rpartition(".")
    appends_to_a_list = name == "append" and extract.libraries.get(owner) is not np
    has_an_output = any(keyword.arg == "out" for keyword in value.keywords)
    return name in _NOT_IN_PLACE and not appends_to_a_list and not has_an_output


def unused(source: Source, cases: Sequence[Case]) -> str:
    """A sentence on the arguments that the reference reads and the answer does not, or ""."""
    case = cases[-1]
    if case.route is None:
        return ""
    read = {name for statement in source.tree.body for name in names_in(statement)}
    ignored = []
    for name, argument in zip(source.parameters, case.arguments):
        sizes = sizes_in(realised(argument), case).astype(np.float32)
        if name not in read and np.isin(sizes[sizes != sizes.round()], case.route).all():
            ignored.append(name)
    return f"Your function never uses {as_code(ignored)}." if ignored else ""


def broadcasts(mutants: Mutants, cases: Sequence[Case]) -> list[tuple[int, str]]:
    """The lines in which a column meets a flat vector, each with a sentence that says so."""
    given = [[getattr(v, "shape", ()) for v in (*case.arguments, case.expected)] for case in cases]
    if all(any(len(shape) == 2 and len({*shape}) == 1 for shape in each) for each in given):
        return []  # A task with a square matrix may need a table of all pairs.
    shapes: dict[ast.AST, Any] = {}
    mutants.watched(cases[0], lambda node, x: shapes.setdefault(node, getattr(x, "shape", None)))
    found = []
    for node in (node for node in mutants.scopes[0].nodes if isinstance(node, ast.BinOp)):
        a, b, table = (shapes.get(part) or () for part in (node.left, node.right, node))
        n = max(table, default=0)
        if n > 1 and table == (n, n) and {a, b} == {(n,), (n, 1)}:
            fact = f"NumPy broadcasts the shapes {a} and {b} to {table}, a table of all pairs."
            found.append((node.lineno, f"In line {node.lineno}, {fact}"))
    return found


def solver_fault(mutants: Mutants, case: Case) -> tuple[str, str]:
    """The letters of the faulty part of the answer's quadratic program, and a sentence on it."""
    task, result = case.comparisons[0], mutants.unedited(case).value
    if not isinstance(task, Optimal) or result is None or flat(result).size != task.q.size:
        return "", ""
    programs = mutants.watched(case, lambda node, value: None)
    # Only if she returns the solver's x as it is are its unknowns those of the task.
    if len(programs) != 1 or not Close().same(np.ravel(programs[0]["x"]), flat(result)):
        return "", ""
    given = {name: np.array(part) for name, part in programs[0].items() if part is not None}
    best = flat(case.expected)
    tolerance = task.tol * max(np.abs(best).max(), 1e-2)
    if "A" in given and np.any(np.abs(given["A"] @ best - given["b"].ravel()) > tolerance):
        return "Ab", "The right result breaks the equation Ax = b that you give the solver."
    if "G" in given and np.any(given["G"] @ best - given["h"].ravel() > tolerance):
        return "Gh", "The right result breaks the inequalities Gx ≤ h that you give the solver."
    # One factor for the whole objective does not change the solution.
    yours, right = np.append(given["P"], given["q"]), np.append(task.P, task.q)
    if not np.allclose(yours / np.abs(yours).max(), right / np.abs(right).max(), atol=1e-6):
        return "Pq", "The objective that you give the solver in P and q is not that of the task."
    if task.G is not None and np.any(task.G @ flat(result) - task.h > tolerance):
        return "Gh", "The inequalities Gx ≤ h that you give the solver allow too much."
    return "", ""
