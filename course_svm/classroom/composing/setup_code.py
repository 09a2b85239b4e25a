"""The code that tasks need outside their lesson."""

import ast
import inspect
import re
import textwrap
from collections.abc import Collection
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ...catalog import COURSE
from ...cells import is_figure
from ...checking import graph
from ..handins.definitions import Statement, needed
from .new_cells import setup_cell
from .outline import Item, Outline, code_of

_NOTATION = ("Eq", "Sum", "dot")  # A student's way may need one that the solution does not.


def set_up(lesson: Outline, chosen: list[Item], references: set[str]) -> list[NotebookNode]:
    """The part of a lesson's set-up that the chosen tasks use, and a list of their `references`."""
    given = code_of(lesson.given)
    named = {name for task in chosen for name in re.findall(r"`(\w+)", task.text)}
    libraries = [s for s in given if s.is_import and not _is_ours(s)]
    wanted = named.union(*(task.needs for task in chosen), *(s.binds for s in libraries))
    used = needed(wanted, given)
    ours = {name for s in given if _is_ours(s) for name in s.binds & used} - graph.steps().keys()
    if "Sum" in ours:
        ours.update(_NOTATION)
    rest = [s for s in given if not s.is_import and (s.binds & used or not s.binds)]
    ours |= references | graph.public(name for s in rest for name in s.needs)
    parts = ["\n".join(s.text for s in libraries), _import(ours), "\n".join(s.text for s in rest)]
    cells = [setup_cell("\n\n".join(filter(None, parts)))]
    if references:
        lines = ["You are given these functions, and your answers may call them:", ""]
        lines += [_described(name) for name in sorted(references)]
        cells.append(new_markdown_cell("\n".join(lines), id="given"))
    return cells


def whole_lesson(lesson: Outline, answered: Collection[str]) -> list[NotebookNode]:
    """All of a lesson. In place of a reference that is `answered` above, it uses that answer."""
    cells = deepcopy(lesson.cells)
    requires: dict[str, set[str]] = {}  # For a name, the answers without which it does not work.
    for cell in cells:
        for statement in filter(_is_ours, code_of([cell])):
            if replaced := statement.binds & set(answered):
                requires |= {name: {name} for name in replaced}
                cell.source = cell.source.replace(
                    statement.text, _import(statement.binds - replaced)
                )
        code = code_of([cell])
        required = {name for s in code for need in s.needs for name in requires.get(need, ())}
        if required and is_figure(cell):
            names = ", ".join(f'"{name}"' for name in sorted(required))
            cell.source = f"if solved({names}):\n{textwrap.indent(cell.source, '    ')}"
            requires |= {name: required for statement in code for name in statement.binds}
    return cells


def without_imports(source: str, answered: Collection[str]) -> str:
    """A function that imports a reference uses the notebook's own answer, where there is one.

    >>> without_imports("def f():\\n    from course_svm import g, h\\n    g(h)", ["g"])
    'def f():\\n    from course_svm import h\\n    g(h)'
    """

    def rest(line: re.Match[str]) -> str:
        names = [name for name in line[2].split(", ") if name not in answered]
        return f"{line[1]}{', '.join(names)}\n" if names else ""

    return re.sub(r"(?m)^( +from course_svm import )([\w, ]+)\n", rest, source)


def _is_ours(statement: Statement) -> bool:
    """Whether it takes names from this package, under those same names."""
    match statement.node:
        case ast.ImportFrom("course_svm", names):
            return not any(alias.asname or alias.name == "*" for alias in names)
    return False


def _import(names: Collection[str]) -> str:
    line = f"from course_svm import {', '.join(sorted(names))}" if names else ""
    if len(line) <= 100:
        return line
    return "from course_svm import (\n" + "".join(f"    {n},\n" for n in sorted(names)) + ")"


def _described(name: str) -> str:
    reference = COURSE[name].stand_in
    assert reference is not None
    parameters = inspect.signature(reference).parameters.values()
    shown = [str(p.replace(annotation=p.empty)) for p in parameters if p.kind != p.KEYWORD_ONLY]
    summary = " ".join((inspect.getdoc(reference) or "").partition("\n\n")[0].split())
    return f"- `{name}({', '.join(shown)})`: {summary}"
