"""Where an instructor's function is defined, and which names its code uses."""

import ast
import dis
import functools
import inspect
import linecache
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda


class NoSource(ValueError):
    """The message says what to do about it."""


def file_of(thing: Any) -> tuple[str, ast.Module]:
    """The text and the syntax tree of the file that defines a function or a class."""
    members = vars(thing).values() if isinstance(thing, type) else [thing]
    codes = (each.__code__ for each in members if isinstance(each, FunctionType))
    texts = ("".join(linecache.getlines(code.co_filename)) for code in codes)
    if not (text := next(filter(None, texts), "")):
        name = getattr(thing, "__name__", type(thing).__name__)
        raise NoSource(f"the source of `{name}` cannot be read. Define it with `def` in this file")
    return text, _parsed(text)


@functools.lru_cache(maxsize=16)
def _parsed(text: str) -> ast.Module:
    return ast.parse(text)


def top_level(thing: Any) -> tuple[str, ast.FunctionDef | ast.ClassDef, ast.Module]:
    """For a function or a class: the text of its file, its definition, and the file's tree."""
    text, module = file_of(inspect.unwrap(thing))
    for node in reversed(module.body):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == thing.__qualname__:
            return text, node, module
    raise NoSource(f"define `{thing.__name__}` at the top level of the file, not inside other code")


def definition(function: FunctionType) -> Definition:
    """The `def` or the `lambda` of a function."""
    code = function.__code__
    parameters = inspect.getargs(code).args
    spans = [span for span in code.co_positions() if None not in span and span[2:] != (0, 0)]
    found: list[Definition] = []
    for node in ast.walk(file_of(function)[1]):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min([node.lineno, *(d.lineno for d in node.decorator_list)]) == code.co_firstlineno:
                found.append(node)
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            named = [
                a.arg for a in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
            ]
            if named == parameters and spans and all(_holds(node, span) for span in spans):
                found.append(node)
    if not found:
        raise NoSource(f"the source of `{code.co_name}` cannot be found. Define it with `def`")
    return found[-1]  # the innermost


def _holds(node: Any, span: tuple[Any, ...]) -> bool:
    first, last, start, end = span
    is_after = (node.lineno, node.col_offset) <= (first, start)
    return is_after and (last, end) <= (node.end_lineno, node.end_col_offset)


def is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def reads(node: ast.stmt) -> set[str]:
    """The global names that a statement reads, also inside its functions."""
    return set(_named(_compiled(node), ("LOAD_GLOBAL", "LOAD_NAME"), inside=True))


def binds(node: ast.stmt) -> set[str]:
    """The global names that a statement sets."""
    return set(_named(_compiled(node), ("STORE_NAME",), inside=False))


def _compiled(node: ast.stmt) -> CodeType:
    return compile(ast.fix_missing_locations(ast.Module([node], [])), "<statement>", "exec")


def _named(code: CodeType, operations: tuple[str, ...], inside: bool) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in operations)
    for constant in code.co_consts if inside else ():
        if isinstance(constant, CodeType):
            yield from _named(constant, operations, inside)


def needed(names: set[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    """In their order, the statements that set `names`, and those that these need in turn."""
    sets = {statement: binds(statement) for statement in statements}
    found: set[ast.stmt] = set()
    while new := {statement for statement in statements if sets[statement] & names} - found:
        found |= new
        names = set().union(*map(reads, new))
    return [statement for statement in statements if statement in found]
