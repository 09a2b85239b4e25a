"""An answer's source code, with the helpers and the variables that it uses."""

import ast
import builtins
import functools
import inspect
import linecache
import numbers
import textwrap
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ....checking.graph import names_in

MOST_ITEMS = 100_000  # in a notebook's variable that is copied for each mutant

# Edited code is run hundreds of times, so it may only compute: no files, figures or waiting.
_LIBRARIES = frozenset({
    "bisect", "builtins", "cmath", "collections", "copy", "course_svm", "cvxopt", "decimal",
    "fractions", "functools", "heapq", "itertools", "math", "numbers", "numpy", "operator",
    "random", "re", "scipy", "sklearn", "statistics", "string", "sympy", "typing", "warnings",
})  # fmt: skip
_NOT_COMPUTING = frozenset({
    "__import__", "breakpoint", "check", "dump", "eval", "exec", "globals", "input", "memmap",
    "open", "plot", "plots", "save", "savemat", "savetxt", "savez", "savez_compressed", "setattr",
    "solved", "tofile", "vars",
})  # fmt: skip


class NotSearchable(Exception):
    """The answer has no source, or uses something of which no private copy can be made."""


@dataclass(frozen=True, eq=False)
class Source:
    """A function's text and syntax tree. Line 1 is its `def`."""

    text: tuple[str, ...]
    tree: ast.FunctionDef
    first: int  # the number of the `def` line in its cell or file

    @functools.cached_property
    def parameters(self) -> list[str]:
        return [node.arg for node in ast.walk(self.tree.args) if isinstance(node, ast.arg)]

    @functools.cached_property
    def variables(self) -> dict[str, int]:
        """Each name that the function binds, with the first line that does."""
        found: dict[str, int] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found[node.id] = min(found.get(node.id, node.lineno), node.lineno)
            elif isinstance(node, ast.arg):
                found[node.arg] = min(found.get(node.arg, node.lineno), node.lineno)
        return found

    @property
    def code(self) -> dict[int, str]:
        """The lines by number, without the docstring and blank lines."""
        left_out = range(0)
        if ast.get_docstring(self.tree) is not None and self.tree.body[0].lineno > 1:
            left_out = range(self.tree.body[0].lineno, (self.tree.body[0].end_lineno or 0) + 1)
        lines = enumerate(self.text, 1)
        return {number: line for number, line in lines if line and number not in left_out}


def source_of(function: Any) -> Source:
    """The source of a `def`, or of a lambda that is the only one in its statement.

    A class becomes a function that returns its methods by name.
    """
    if isinstance(function, type):
        return _source_of_class(function)
    function = inspect.unwrap(function)
    if not isinstance(function, FunctionType):
        raise NotSearchable
    code = function.__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    if not lines:
        raise NotSearchable
    block = "".join(inspect.getblock(lines))
    indented = block[0].isspace()
    try:
        module = ast.parse("if True:\n" + block if indented else block)
    except SyntaxError:
        raise NotSearchable from None
    kind = ast.Lambda if code.co_name == "<lambda>" else ast.FunctionDef
    found: list[Any] = [node for node in ast.walk(module) if isinstance(node, kind)]
    if not found or (len(found) > 1 if kind is ast.Lambda else found[0].name != code.co_name):
        raise NotSearchable
    node = found[0]
    above = node.lineno - 1 - indented
    ast.increment_lineno(node, 1 - node.lineno)
    body = [ast.copy_location(ast.Return(node.body), node)] if kind is ast.Lambda else node.body
    tree: Any = ast.parse("def function(): pass").body[0]  # No decorators and no annotations.
    tree.args, tree.body = node.args, body
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    text = textwrap.dedent("\n".join(block.split("\n")[above : above + node.end_lineno]))
    return Source(tuple(map(str.rstrip, text.split("\n"))), tree, code.co_firstlineno + above)


def _methods(answer: Any) -> list[Any]:
    """The functions that are defined in the body of a class. A function is its only method."""
    if not isinstance(answer, type):
        return [answer]
    functions = (each for each in vars(answer).values() if isinstance(each, FunctionType))
    return [each for each in functions if each.__qualname__.startswith(answer.__qualname__)]


def _source_of_class(cls: type) -> Source:
    code = _methods(cls)[0].__code__
    lines = linecache.getlines(code.co_filename)
    starts = (n for n in range(code.co_firstlineno, 0, -1) if lines[n - 1].startswith("class "))
    first = next(starts)
    text = "".join(inspect.getblock(lines[first - 1 :]))
    node: Any = ast.parse(text).body[0]
    methods = [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
    result = ", ".join(f"{name!r}: {name}" for name in methods)
    tree: Any = ast.parse(f"def function(): return {{{result}}}").body[0]
    tree.body[:0] = node.body
    return Source(tuple(map(str.rstrip, text.split("\n"))), tree, first)


@dataclass(eq=False)
class Extract:
    """The part of a notebook that is needed to run an answer again, away from it."""

    answer: Source
    bases: tuple[type, ...] = ()  # if the answer is a class
    functions: dict[str, Source] = field(default_factory=dict)  # the student's, that it can reach
    libraries: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)  # the notebook's own: copy before use


def extracted(answer: Any) -> Extract:
    """Follow the names in `answer` through the student's functions."""
    extract = Extract(source_of(answer), getattr(answer, "__bases__", ()))
    if not all(map(_is_library, extract.bases)):
        raise NotSearchable
    waiting = _methods(answer)
    sources = dict.fromkeys(waiting, extract.answer)
    home = _home(waiting[0])
    while waiting:
        function = waiting.pop()
        for name, value in _outside(inspect.unwrap(function), sources[function]).items():
            if _is_data(value):
                extract.data[name] = value
            elif _is_library(value):
                extract.libraries[name] = value
            elif _home(value) is home:
                if value not in sources:
                    sources[value] = source_of(value)
                    waiting.append(value)
                extract.functions[name] = sources[value]
            else:
                raise NotSearchable
    return extract


def _home(function: Any) -> object:
    return getattr(inspect.unwrap(function), "__globals__", None)


def _outside(function: FunctionType, source: Source) -> dict[str, Any]:
    """The values of the names that a function takes from outside itself."""
    names = set()
    for node in ast.walk(source.tree):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) if name in _NOT_COMPUTING:
                if name not in source.variables:
                    raise NotSearchable
            case ast.Name(name):
                names.add(name)
            case ast.Import(aliases) if not all(_may_import(alias.name) for alias in aliases):
                raise NotSearchable
            case ast.ImportFrom(module) if not _may_import(module):
                raise NotSearchable
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    enclosing = {name: cell.cell_contents for name, cell in cells}
    looked_up = _global_names(function.__code__) | enclosing.keys()
    looked_up |= names_in(source.tree.args)
    scope = vars(builtins) | function.__globals__ | enclosing
    return {name: scope[name] for name in sorted(names & looked_up & scope.keys())}


def _global_names(code: Any) -> set[str]:
    inner = (_global_names(constant) for constant in code.co_consts if inspect.iscode(constant))
    return set(code.co_names).union(*inner)


def _may_import(module: object) -> bool:
    return str(module).partition(".")[0].lstrip("_") in _LIBRARIES


def _is_library(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return _may_import(value.__name__)
    if isinstance(value, np.ufunc) or value is np.r_ or value is np.c_:
        return True
    if isinstance(value, functools.partial):  # It may hold one of the student's functions.
        return False
    return callable(value) and _may_import(getattr(value, "__module__", None))


def _is_data(value: Any, depth: int = 0) -> bool:
    if isinstance(value, np.ndarray):
        return value.size <= MOST_ITEMS and value.dtype != object
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | set | frozenset):
        return depth < 4 and len(value) <= 1000 and all(_is_data(v, depth + 1) for v in value)
    if type(value).__module__.startswith(("sympy.core.", "sympy.matrices.")):
        return not isinstance(value, type)
    return value is None or isinstance(value, numbers.Number | str | range | np.random.Generator)
