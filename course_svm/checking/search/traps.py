"""Python's own traps, which can be read off the code of an answer that fails."""

import ast
from collections.abc import Iterator

import numpy as np

from .source import Extract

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
