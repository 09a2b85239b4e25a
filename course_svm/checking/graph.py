"""Which function of the reference calls which, and so what an answer may use and a kit may hold.

It is read from the source of `steps`, where no two modules define the same function.
"""

import ast
import functools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

STEPS = Path(__file__).parents[1] / "steps"
# Helpers with these names only refuse bad input, so they give no answer away.
_GUARDS = ("_require", "_unless")


@dataclass(frozen=True)
class ReferenceFunction:
    """A function of `steps`: an exercise's reference, or a private helper."""

    module: str
    calls: frozenset[str]


@functools.cache
def modules() -> dict[str, ast.Module]:
    """The parsed source of each lesson's module."""
    return {path.stem: ast.parse(path.read_bytes()) for path in sorted(STEPS.glob("[!_]*.py"))}


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


@functools.cache
def steps() -> dict[str, ReferenceFunction]:
    found: dict[str, tuple[str, set[str]]] = {}
    for module, tree in modules().items():
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
        in_scope = {function.name for function in functions}
        in_scope |= {alias.name for i in imports if i.module in modules() for alias in i.names}
        found |= {f.name: (module, names_in(f) & in_scope) for f in functions}
    return {
        name: ReferenceFunction(module, frozenset(used & found.keys()))
        for name, (module, used) in found.items()
    }


def public(names: Iterable[str]) -> set[str]:
    """Those of `names` that are references of exercises."""
    return {name for name in names if name in steps() and not name.startswith("_")}


def reached(names: Iterable[str]) -> set[str]:
    """These functions, and all that they call, directly or not."""
    found = set(names) & steps().keys()
    while new := {called for name in found for called in steps()[name].calls} - found:
        found |= new
    return found


def reaching(names: Iterable[str]) -> set[str]:
    """These functions, and all from which one of them can be called."""
    found = set(names) & steps().keys()
    while new := {name for name, step in steps().items() if step.calls & found} - found:
        found |= new
    return found


def helpers(name: str) -> set[str]:
    """The private functions of its own module that do part of a reference's work."""
    if name not in steps():
        return set()
    return {
        called
        for called in steps()[name].calls
        if called.startswith("_")
        and not called.startswith(_GUARDS)
        and steps()[called].module == steps()[name].module
    }


def closed(checked: Collection[str], order: Sequence[str]) -> set[str]:
    """All that would give one of the `checked` exercises away.

    A helper is part of the answer of the first exercise in `order` that uses it.
    """
    first_user = {helper: name for name in reversed(order) for helper in helpers(name)}
    return reaching({*checked, *(helper for helper, name in first_user.items() if name in checked)})


def allowed(name: str, earlier: Sequence[str] | None) -> set[str]:
    """The references that an answer may call: the `earlier` ones, except any that give it away.

    With None, the exercise has no place in the course, so only its kit limits it further.
    """
    usable = public(steps() if earlier is None else earlier)
    return public(reached(usable - closed([name], [*(earlier or ()), name])))
