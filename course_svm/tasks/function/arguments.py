"""Arguments that are not plain numbers, described as data: symbols, keywords and a usage."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checking.values import Array, NotNumbers
from .carried import Function, restored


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


@dataclass(frozen=True, eq=False)
class Usage:
    """The last item of a case, if the answer is not just called for numbers."""

    use: Function | None  # takes the answer and then the case, and returns the result
    is_data: bool  # whether the result may be any plain data


def usage_of(case: Sequence[Any]) -> Usage | None:
    return case[-1] if case and isinstance(case[-1], Usage) else None


NO_KEYWORD = "Your function lacks a keyword parameter of the task."


def called(function: Callable[..., Any], case: Sequence[Any], handed: Sequence[Any]) -> Any:
    """The result of `function` on the arguments `handed`, which were realised from `case`."""
    if usage := usage_of(case):
        if usage.use:
            return handed[-1](function, *handed[:-1])
        handed = handed[:-1]
    keywords = {a.name: value for a, value in zip(case, handed) if isinstance(a, Keyword)}
    if keywords:
        try:
            inspect.signature(function).bind_partial(**keywords)
        except TypeError:
            raise NotNumbers(NO_KEYWORD) from None
    return function(*handed[: len(handed) - len(keywords)], **keywords)


def realised(argument: Any) -> Any:
    """What the answer is handed: its own copy, a real function, or symbols."""
    if isinstance(argument, Keyword):
        return realised(argument.value)
    if isinstance(argument, Usage):
        return restored(argument.use)
    if isinstance(argument, Symbols):
        import sympy

        symbols = [sympy.Symbol(name, real=True) for name in argument.by_name()]
        if argument.values.ndim == 0:
            return symbols[0]
        return sympy.Matrix(*(*argument.values.shape, 1)[:2], symbols)
    return restored(argument)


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
