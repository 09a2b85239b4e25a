"""Noticing that a function is not the one that its cell shows.

A kernel keeps a function when its cell is run again with a syntax error or a misspelt name.
"""

import difflib
import inspect
import re
import sys
from dataclasses import dataclass
from typing import Any

from .references import Namespace, is_exercise


@dataclass
class _Definition:
    function: Any
    cell: str | None  # the id of its cell, which not every editor sends
    outdated: str = ""  # why


_definitions: dict[str, _Definition] = {}


def running_shell() -> Any:
    """IPython's shell, or None outside one. It does not import IPython."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def running_cell() -> int | None:
    """The number of the notebook cell that is running, or None outside a notebook."""
    shell = running_shell()
    return shell.execution_count if shell else None


def _watch_cells() -> None:
    """From now on, note after each of IPython's cells what became of the notebook's functions."""
    shell = running_shell()
    if shell is None:
        return

    def after_cell(result: Any) -> None:
        if result is not None:
            cell = getattr(result.info, "cell_id", None)
            _note(shell.user_ns, result.info.raw_cell, cell, result.success)

    shell.events.register("post_run_cell", after_cell)


def _note(namespace: Namespace, source: str, cell: str | None, succeeded: bool) -> None:
    written = re.findall(r"(?m)^ *def +(\w+)", source)
    for name in _functions(namespace):
        known = _definitions.get(name)
        if known is None or known.function is not namespace[name]:
            _definitions[name] = _Definition(namespace[name], cell)
            continue
        other = next(iter(difflib.get_close_matches(name, written, n=1)), "")
        if cell:
            is_its_cell = cell == known.cell
        else:
            is_its_cell = _is_renamed(known.function, namespace.get(other))
        if not succeeded and (is_its_cell or name in written):
            known.outdated = "its cell stopped with an error. Mend that cell and run it"
        elif is_its_cell and name not in written:
            holds = f"defines `{other}`" if other else "does not define it"
            known.outdated = f"its cell now {holds}. Write `def {name}` there and run the cell"


def _is_renamed(old: Any, new: Any) -> bool:
    """Whether `new` is `old` with a misspelt name, and not a variant, a helper or an exercise."""
    if not inspect.isfunction(new) or is_exercise(new.__name__):
        return False
    is_variant = re.fullmatch(rf"_*{old.__name__}(_.*|\d+)?", new.__name__)
    changes = sum(line[0] != " " for line in difflib.ndiff(old.__name__, new.__name__))
    return not is_variant and changes <= 2 and _parameters(old) == _parameters(new)


def _parameters(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters)


def outdated(answer: Any) -> str:
    """What to say if the cell of `answer` was run again without defining it."""
    known = _definitions.get(getattr(answer, "__name__", ""))
    if known is None or known.function is not answer or not known.outdated:
        return ""
    return (
        f"`{answer.__name__}` was not redefined, because {known.outdated}. "
        "Until then, Python keeps your earlier version."
    )


def misspelt(name: str, namespace: Namespace) -> str:
    """What to say if one of the notebook's other functions has nearly this name."""
    others = [other for other in _functions(namespace) if not is_exercise(other)]
    near = difflib.get_close_matches(name, others, n=1, cutoff=0.8)
    if not near:
        return ""
    return f"You defined `{near[0]}`. If that is your answer, call it `{name}` and run its cell."


def _functions(namespace: Namespace) -> list[str]:
    """The names that a `def` in the notebook gave."""
    return [
        name
        for name, value in list(namespace.items())
        if inspect.isfunction(value) and value.__globals__ is namespace and value.__name__ == name
    ]


_watch_cells()
