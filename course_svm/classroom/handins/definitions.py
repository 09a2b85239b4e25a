"""What a cell's source defines and what it needs, found without running it."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

# These magics run their code in the notebook's own namespace. Others, as %%writefile, do not.
_TRANSPARENT = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|(?<!\S)%time +")
_ONE_PARSER = threading.Lock()  # neither ast.parse nor catch_warnings is safe among threads


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement at the top level of a cell, with the global names that it sets and reads."""

    text: str
    node: ast.stmt
    binds: frozenset[str]
    needs: frozenset[str]

    @property
    def function(self) -> str | None:
        """The name of the function or the class that it defines."""
        match self.node:
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.Assign([ast.Name(name)], ast.Lambda())
            ):
                return name
        return None

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


@lru_cache(maxsize=1024)
def statements(source: str) -> tuple[Statement, ...] | None:
    """A cell's statements, read as IPython reads them; None if the cell cannot run."""
    with _ONE_PARSER, warnings.catch_warnings(action="ignore"):
        try:
            try:
                tree = ast.parse(source)
            except SyntaxError:
                tree = ast.parse(source := _as_python(source))
            lines = source.split("\n")
            return tuple(_statement(node, lines) for node in tree.body)
        except (SyntaxError, ValueError, RuntimeError, MemoryError):
            return None


def _as_python(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(_TRANSPARENT.sub("", source))


def _statement(node: ast.stmt, lines: list[str]) -> Statement:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    text = "\n".join(lines[first - 1 : node.end_lineno])
    if node.col_offset or ";" in lines[(node.end_lineno or first) - 1]:
        text = ast.unparse(node)
    try:
        table = symtable.symtable(text, "cell", "exec")
    except SyntaxError:  # as for an `await` outside a function, which IPython allows
        return Statement(text, node, frozenset(), frozenset())
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
        binds.update(_written_into(node))
    return Statement(text, node, frozenset(binds), frozenset(_globals_read(table)))


def _written_into(node: ast.stmt) -> Iterator[str]:
    """The `a` of `a[i] = ...` and of `a.b = ...`."""
    for target in ast.walk(node):
        if isinstance(getattr(target, "ctx", None), ast.Store):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
                if isinstance(target, ast.Name):
                    yield target.id


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for inner in table.get_children():
        yield from _globals_read(inner)


def functions(source: str) -> list[str]:
    """The names of the functions that a cell defines, or tries to.

    >>> functions("def f(x): return x\\ng = lambda x: x\\nh = f(1)")
    ['f', 'g']
    >>> functions("def f(x) return x"), functions("%%writefile f.py\\ndef f(x): return x")
    (['f'], [])
    """
    parsed = statements(source)
    if parsed is None:
        return re.findall(r"(?m)^ ?(?:def|class) +(\w+)", source)
    return [statement.function for statement in parsed if statement.function]


def attempts(source: str, name: str, stub: str) -> bool:
    """Whether `source` defines `name` with more than the `stub` that was handed out."""
    parsed = statements(source)
    if parsed is None:
        return name in functions(source)
    given = [statement.text for statement in statements(stub) or ()]
    return any(s.function == name and s.text not in given and not is_empty(s) for s in parsed)


def is_empty(statement: Statement) -> bool:
    """Whether it defines a function of only a docstring, `pass`, `...` or `raise`.

    So does a class with only such methods.
    """
    return _is_empty(statement.node)


def _is_empty(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef) and all(
        isinstance(s, ast.Pass | ast.Raise)
        or (isinstance(node, ast.ClassDef) and _is_empty(s))
        or (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))
        for s in node.body
    )


def bound(source: str) -> set[str]:
    """The global names that a cell sets."""
    return {name for statement in statements(source) or () for name in statement.binds}


def read(source: str) -> set[str]:
    """The global names that a cell reads."""
    return {name for statement in statements(source) or () for name in statement.needs}


def needed(names: Collection[str], among: Sequence[Statement]) -> set[str]:
    """`names`, and all that the statements which set them read in turn.

    >>> sorted(needed({"f"}, statements("a = 1\\nb = 2\\nx = a\\nf = lambda b: b * x")) - {"*"})
    ['a', 'f', 'x']
    """
    setters: dict[str, list[Statement]] = {}
    for statement in among:
        for name in statement.binds:
            setters.setdefault(name, []).append(statement)
    found, waiting = set(), ["*", *names]
    while waiting:
        found.add(name := waiting.pop())
        waiting += [other for statement in setters.pop(name, ()) for other in statement.needs]
    return found


def imported(source: str) -> set[str]:
    """The top-level modules that a cell imports."""
    return set(re.findall(r"(?m)^[ \t]*(?:from|import) +(\w+)", source))


def prose(source: str) -> str:
    """The text in a code cell that holds only text: bare, as comments, or as strings.

    >>> prose('answer = "Signs cancel."'), prose("print('So.')"), prose("x = 1")
    ('Signs cancel.', 'So.', '')
    """
    parsed = statements(source)
    if not parsed:
        return "" if functions(source) else source.strip()
    texts = []
    for statement in parsed:
        match statement.node:
            case ast.Expr(ast.Constant(str(text))) | ast.Assign(_, ast.Constant(str(text))):
                texts.append(text.strip())
            case ast.Expr(ast.Call(ast.Name("print" | "Markdown"), [ast.Constant(str(text))])):
                texts.append(text.strip())
            case ast.Expr(ast.Name() | ast.Call(ast.Name("print"), [ast.Name()])) if texts:
                continue
            case _:
                return ""
    # Backslashes are LaTeX here, and Python would read the `\t` of `\theta` as a tab.
    return source.strip() if "\\" in source else "\n\n".join(texts)
