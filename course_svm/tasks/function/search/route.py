"""A reference's route: the numbers that it computes on its way to a result.

They are kept as sizes in ascending order, without names or signs, so that a kit may carry them.
"""

import contextlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ....checking.values import Array, NotNumbers, flat, plain
from ..arguments import Symbols, called, evaluated, realised
from ..recording import Case
from .mutants import compiled, unnoticed
from .rewriting import Rewriter
from .source import source_of

MOST_NUMBERS = 3000  # in the route of one case
_NO_GUARDS = {"_turn_": lambda: True, "_operate_": lambda operation, a, b: operation(a, b)}


def with_routes(reference: Callable[..., Any], cases: Iterable[Case]) -> tuple[Case, ...]:
    """The cases, each with the route of `reference` if that can be followed."""
    follower = _Follower(reference)
    with unnoticed():
        return tuple(replace(case, route=follower.route(case)) for case in cases)


def sizes_in(value: Any, case: Case) -> Array:
    """The absolute values of the numbers in `value`. Formulas are evaluated on the `case`."""
    if isinstance(value, int | float):
        return np.array([abs(value)], float)
    if isinstance(value, list | tuple | dict):
        parts = value.values() if isinstance(value, dict) else value
        return np.concatenate([np.empty(0), *(sizes_in(part, case) for part in parts)])
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        return np.abs(value, dtype=float).ravel()
    if not type(value).__module__.startswith(("sympy.", "cvxopt.")) or isinstance(value, type):
        return np.empty(0)
    symbols = [a.by_name() for a in case.arguments if isinstance(a, Symbols)]
    values = {name: number for each in symbols for name, number in each.items()}
    try:
        return np.abs(flat(plain(evaluated(value, values) if values else value)))
    except (NotNumbers, TypeError):
        return np.empty(0)


class _Follower:
    """Runs a copy of a reference that reports each value, also in the steps that it calls."""

    def __init__(self, reference: Callable[..., Any]) -> None:
        self._reference, self._copies = reference, dict[Any, Any]()
        self._rewriter = Rewriter((), lambda _, value: self._found.append(self._sizes(value)))

    def route(self, case: Case) -> Array | None:
        self._found, self._sizes = [np.empty(0)], lambda value: sizes_in(value, case)
        with contextlib.suppress(Exception):  # An instructor's reference can be anything.
            called(self._copy(self._reference), case.arguments, [*map(realised, case.arguments)])
            sizes = np.concatenate(self._found).astype(np.float32)
            sizes = np.unique(sizes[np.isfinite(sizes) & (sizes != sizes.round())])
            return sizes if len(sizes) <= MOST_NUMBERS else None
        return None

    def _copy(self, function: Any) -> Any:
        function = inspect.unwrap(function)
        if function not in self._copies:
            tree = source_of(function).tree
            names = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
            names |= self._rewriter.names() | _NO_GUARDS | {"_call_": self._call}
            exec(compiled(self._rewriter.rewritten(tree)), names)
            self._copies[function] = names.pop(tree.name)
        return self._copies[function]

    def _call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        module = str(getattr(function, "__module__", ""))
        is_step = module.startswith("course_svm.steps.") or module == self._reference.__module__
        # A lambda or an inner function has been rewritten with the function around it.
        is_own = inspect.isfunction(function) and "<" not in function.__qualname__
        if is_step and is_own and not inspect.isgeneratorfunction(inspect.unwrap(function)):
            function = self._copy(function)
        return function(*arguments, **keywords)
