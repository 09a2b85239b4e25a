"""Arguments that are not plain numbers, described as data: callables and SymPy symbols."""

import copy
import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checking.values import Array, NotNumbers

# Every kit carries this table, so no entry may be the answer to an exercise.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "affine": lambda A, b, x: A @ np.asarray(x) + b,
    "waves": lambda W, X: np.sin(np.asarray(X) @ W),
    "powers": lambda top, X: np.column_stack([np.asarray(X) ** p for p in range(1, top + 1)]),
    "bilinear": lambda M, a, b: float(np.asarray(a) @ M @ np.asarray(b)),
    "nearer_than": lambda radius, a, b: float(np.linalg.norm(a - b) < radius),
    "shared_items": lambda a, b: float(len(set(a) & set(b))),
    "items_found": lambda a, b: float(sum(item in b for item in a)),
}


@dataclass(frozen=True, eq=False)
class Function:
    """An entry of `FUNCTIONS` with its leading parameters filled in."""

    name: str
    parameters: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Symbols:
    """A symbol, or a SymPy matrix of them, and the values at which a formula is judged."""

    name: str
    values: Array

    def by_name(self) -> dict[str, float]:
        return {
            "_".join([self.name, *(str(i + 1) for i in index)]): float(value)
            for index, value in np.ndenumerate(self.values)
        }


@dataclass(frozen=True, eq=False)
class Keyword:
    """The `value` of a keyword-only parameter."""

    name: str
    value: Any


NO_KEYWORD = "Your function lacks a keyword parameter of the task."


def called(function: Callable[..., Any], case: Sequence[Any], handed: Sequence[Any]) -> Any:
    """The result of `function` on the arguments `handed`, which were realised from `case`."""
    keywords = {a.name: value for a, value in zip(case, handed) if isinstance(a, Keyword)}
    if keywords:
        try:
            inspect.signature(function).bind_partial(**keywords)
        except TypeError:
            raise NotNumbers(NO_KEYWORD) from None
    return function(*handed[: len(handed) - len(keywords)], **keywords)


def realised(argument: Any) -> Any:
    """What the answer is handed: its own copy, a real function, or symbols."""
    if isinstance(argument, np.ndarray) and argument.dtype != object:
        return argument.copy(order="K")
    if isinstance(argument, Keyword):
        return realised(argument.value)
    if isinstance(argument, Function):
        return functools.partial(FUNCTIONS[argument.name], *argument.parameters)
    if isinstance(argument, Symbols):
        import sympy

        symbols = [sympy.Symbol(name, real=True) for name in argument.by_name()]
        if argument.values.ndim == 0:
            return symbols[0]
        return sympy.Matrix(*(*argument.values.shape, 1)[:2], symbols)
    return copy.deepcopy(argument)


def evaluated(formula: Any, values: dict[str, float]) -> Any:
    """Put numbers for the symbols of an expression, or of a matrix or list of them."""
    import sympy

    if isinstance(formula, sympy.MatrixBase | np.ndarray):
        formula = formula.tolist()
    if isinstance(formula, list | tuple):
        return [evaluated(part, values) for part in formula]
    if not isinstance(formula, sympy.Basic):
        return formula
    if not isinstance(formula, sympy.Expr):
        raise NotNumbers("Return an expression, such as `a + b`, not an equation or a condition.")
    if any(part.has(sympy.oo) for part in formula.atoms(sympy.Sum, sympy.Limit)):
        raise NotNumbers("Your formula still holds an infinite sum or a limit: work it out.")
    formula = formula.doit()
    if left := sorted({str(symbol) for symbol in formula.free_symbols} - set(values)):
        raise NotNumbers(
            f"Your formula still contains `{'`, `'.join(left)}`. It may hold only the symbols "
            "that the function is given: eliminating the others is the exercise."
        )
    number = formula.xreplace({s: sympy.Float(values[str(s)], 17) for s in formula.free_symbols})
    return complex(sympy.N(number)) if number != sympy.zoo else np.inf
