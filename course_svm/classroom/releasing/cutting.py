"""The source of `steps`, cut down to some of its functions."""

import ast
import functools
import re
from collections.abc import Collection

from ...checking import graph
from ..handins.definitions import Statement, needed, statements

_EXAMPLES = re.compile(r'(?s)\n\s*>>> .*?(?=\n *""")')


def cut_steps(functions: Collection[str]) -> dict[str, str]:
    """By module, the source of these functions and of all that they need, and of nothing else."""
    wanted: dict[str, set[str]] = {}
    waiting = [(graph.steps()[name].module, {name}) for name in functions]
    while waiting:
        module, names = waiting.pop()
        new = needed(names, _statements(module)) - wanted.setdefault(module, set())
        wanted[module] |= new
        for statement in _statements(module):
            match statement.node:
                case ast.ImportFrom(str(other)) if other in graph.modules():
                    if imported := new & statement.binds:
                        waiting.append((other, imported))
    left_out = graph.steps().keys() - graph.reached(functions)
    return {module: _cut(module, wanted[module], left_out) for module in sorted(wanted)}


@functools.cache
def _statements(module: str) -> tuple[Statement, ...]:
    return statements((graph.STEPS / f"{module}.py").read_text("utf-8")) or ()


def _cut(module: str, names: set[str], left_out: Collection[str]) -> str:
    parts = [f'"""{ast.get_docstring(graph.modules()[module])}"""\n']
    for statement in _statements(module):
        node, source = statement.node, statement.text
        if not statement.binds & names:
            continue
        if isinstance(node, ast.ImportFrom):
            aliases = [alias for alias in node.names if (alias.asname or alias.name) in names]
            source = ast.unparse(ast.ImportFrom(node.module, aliases, node.level))
        examples = _EXAMPLES.search(source)
        if examples and any(word in left_out for word in re.findall(r"\w+", examples[0])):
            source = source.replace(examples[0], "")
        parts.append(f"\n\n{source}" if isinstance(node, ast.FunctionDef) else source)
    return "\n".join(parts) + "\n"
