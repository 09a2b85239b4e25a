"""An exercise's cells, written from the source of its reference."""

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from ...checking.raised import namespace_of
from ..task import Cells, Task, heading
from .source import NoSource, binds, is_import, needed, reads, top_level

_MARKER = re.compile(r"(?m)^.*### (BEGIN|END) SOLUTION.*\n?")


def cells_for(task: Task, reference: Any, answered: Mapping[str, Task], rules: str) -> Cells:
    """The text is the docstring and the `rules`. Students get the signatures and what they need.

    All else that the solution needs from its file is copied inside the solution's marks.
    """
    text, node, module = top_level(reference)
    if not (statement := _docstring(text, node)):
        raise NoSource("give the reference a docstring, which becomes the text of the task")
    # Its solution calls the notebook's own answers, as a student's would.
    variables = namespace_of(inspect.unwrap(reference))
    own = {name for name, other in answered.items() if variables.get(name) is other.stand_in}
    others = [s for s in _one_name_each(module) if not binds(s) & {task.name, *own}]
    named = set(re.findall(r"`(\w+)", statement))
    given = needed(reads(_without_bodies(node)), others)
    given += [s for s in others if is_import(s) and binds(s) & named and s not in given]
    private = [s for s in others if s not in given and binds(s) != {"np"}]
    if any("__file__" in reads(s) for s in needed(reads(node), others)):
        raise NoSource("the reference reads a file that no kit holds. Pass that data as arguments")
    shown = [ast.unparse(s) for s in given if not is_import(s)]
    return Cells(
        f"{heading('Exercise', task)}\n\n{statement}\n\n{rules}".strip(),
        "\n\n\n".join([*shown, _marked(text, node, private, keep_docstring=False)]),
        setup=["import numpy as np", *(ast.unparse(s) for s in given if is_import(s))],
    )


def _docstring(text: str, node: ast.FunctionDef | ast.ClassDef) -> str:
    """The docstring as it was typed, since Python reads the `\\t` of a formula as a tab."""
    if not ast.get_docstring(node):
        return ""
    typed = ast.get_source_segment(text, node.body[0]) or ""
    if typed[:3] not in ('"""', "'''") or "\\\\" in typed:
        return ast.get_docstring(node) or ""
    return inspect.cleandoc(typed[3:-3]).strip()


def _one_name_each(module: ast.Module) -> Iterator[ast.stmt]:
    """The file's statements, with an import of its own for each imported name."""
    for statement in module.body:
        if isinstance(statement, ast.Import):
            yield from (ast.Import([alias]) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield from (ast.ImportFrom(statement.module, [alias], 0) for alias in statement.names)
        else:
            yield statement


def _without_bodies(node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
    node = copy.deepcopy(node)
    for part in [node] if isinstance(node, ast.FunctionDef) else node.body:
        if isinstance(part, ast.FunctionDef):
            part.body = [ast.Pass()]
    return node


def _marked(text: str, node: ast.stmt, private: list[ast.stmt], keep_docstring: bool) -> str:
    """The source of a statement, in which the body of each function is marked as a solution."""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return ast.unparse(node)
    bare = copy.copy(node)
    bare.body = [ast.Pass()]
    header = ast.unparse(bare).removesuffix("    pass").strip()
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    parts = []
    if keep_docstring and ast.get_docstring(node):
        parts.append(textwrap.dedent(ast.get_source_segment(text, node.body[0], padded=True) or ""))
    if isinstance(node, ast.ClassDef):
        parts.append("\n\n".join(_marked(text, s, private, keep_docstring=True) for s in body))
    else:
        helpers = map(ast.unparse, needed(reads(node), private))
        parts += ["### BEGIN SOLUTION", *helpers, _source(text, body), "### END SOLUTION"]
    return f"{header}\n" + textwrap.indent("\n".join(parts), "    ")


def _source(text: str, body: list[ast.stmt]) -> str:
    """The statements as they were typed, with their comments, if they can be indented anew."""
    plain = "\n".join(map(ast.unparse, body)) or "pass"
    lines = text.split("\n")[body[0].lineno - 1 : body[-1].end_lineno] if body else []
    typed = textwrap.dedent(_MARKER.sub("", "\n".join(lines)))
    try:
        moved = ast.parse(f"if True:\n{textwrap.indent(typed, '    ')}").body[0]
    except SyntaxError:
        return plain
    is_same = "\n".join(map(ast.unparse, getattr(moved, "body", ()))) == plain
    has_long_text = '"""' in typed or "'''" in typed
    return typed if is_same and not has_long_text else plain
