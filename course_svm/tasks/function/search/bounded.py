"""Running edited code, which may loop or allocate without end, within a budget of steps.

A step is a call of a Python function, in the answer or in a library. The code is rewritten so
that each turn of a loop is a call too, and so that sizes are looked at before a value is built.
This needs no clock, thread, signal or second process, and so works alike on every system.
"""

import math
import numbers
import operator
import pickle
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ....checking.watch import on_each_call

MOST_ITEMS = 3000  # in an array or a list; the outer product of two such takes 72 MB
ITEMS_IN_A_STEP = 200  # Building a large array counts as several steps.
MOST_BITS = 4000  # in an integer
MOST_POWER, MOST_POWER_OF_A_SUM = 200, 6

_WITH_ANY_INTEGER = (abs, divmod, float, int, max, min, print, range, math.log, math.sqrt, np.sqrt)
_SOLVERS = ("course_svm.steps", "cvxopt.solvers", "cvxopt.coneprog")
_PLAIN = ("builtins", "numpy", "cvxopt.base")
_SIZED = (list, tuple, str, set, dict)


class TooMuch(BaseException):
    """The code has taken too many steps, or has asked for too large a value."""


class Budget:
    """Counts the steps of a search, and stops a call that takes more than its share."""

    def __init__(self, steps: int) -> None:
        self.left, self._floor = steps, -sys.maxsize
        self._solved: dict[tuple[Any, bytes], Any] = {}
        if sympy := sys.modules.get("sympy"):  # What it remembers would change the count.
            sympy.core.cache.clear_cache()

    def run(self, function: Callable[[], Any], steps: int) -> Any:
        """Return `function()`, or raise TooMuch once it has taken `steps` steps."""
        with on_each_call(self._count):
            try:
                self._floor = max(0, self.left - steps)
                return function()
            finally:
                self._floor = -sys.maxsize

    def _count(self, frame: Any, event: str, _: object) -> None:
        if event == "call":
            self.left -= 1
            if self.left < self._floor:
                raise TooMuch

    def guards(self) -> dict[str, Any]:
        """The names that rewritten code calls."""
        return {"_turn_": self._turn, "_call_": self._call, "_operate_": self._operate}

    def _turn(self) -> bool:
        # Python drops a hook that raises, so a bare `except:` would otherwise end the count.
        if self.left < self._floor:
            raise TooMuch
        return True

    def _call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        for argument in (*arguments, *keywords.values()):
            if _as_count(argument, function) > MOST_ITEMS and function not in _WITH_ANY_INTEGER:
                raise TooMuch
        module = str(getattr(function, "__module__", ""))
        if module.startswith(_SOLVERS):
            return self._remembered(function, arguments, keywords)
        if ".linalg" in module:
            if not _all_finite(arguments):
                raise TooMuch  # LAPACK may never return, or print where nothing can capture it.
            self.left -= sum(getattr(argument, "size", 0) for argument in arguments) // 8
        if function is pow:
            return self._operate(operator.pow, *arguments)
        result = self._paid(function(*arguments, **keywords))
        return self._counted(result) if type(result).__module__ == "itertools" else result

    def _operate(self, operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
        _require_small_result(operation, a, b)
        return self._paid(operation(a, b))

    def _paid(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            self.left -= value.size // ITEMS_IN_A_STEP
        return _small(value)

    def _remembered(self, function: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        """Most edits leave the problem that goes to a solver as it was."""
        if not all(type(a).__module__ in _PLAIN and not callable(a) for a in arguments):
            return function(*arguments, **keywords)
        key = function, pickle.dumps((arguments, keywords))
        if key not in self._solved:
            self._solved[key] = pickle.dumps(function(*arguments, **keywords))
        return pickle.loads(self._solved[key])

    def _counted(self, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            self._turn()
            yield item


def _all_finite(arguments: tuple[Any, ...]) -> bool:
    arrays = (a for a in arguments if isinstance(a, np.ndarray) and a.dtype.kind == "f")
    return all(np.isfinite(array).all() for array in arrays)


def _as_count(argument: Any, function: Any) -> float:
    """How many items `function` may make of this argument, or already finds in it."""
    if isinstance(argument, int | np.integer):
        return abs(int(argument))
    if isinstance(argument, np.ndarray):
        return argument.size
    if isinstance(argument, range):
        return len(argument)
    if isinstance(argument, tuple) and all(isinstance(n, int | np.integer) for n in argument):
        return abs(math.prod(map(int, argument)))
    if function is np.arange and isinstance(argument, float) and argument:
        return max(abs(argument), 1 / abs(argument))
    return 0


def _require_small_result(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> None:
    for operand in (a, b):  # The notebook's own arrays can be large.
        if isinstance(operand, np.ndarray) and operand.size > MOST_ITEMS:
            raise TooMuch
    if operation in (operator.pow, operator.ipow, operator.lshift, operator.ilshift):
        # SymPy expands the power of a sum in one step, however many terms that gives.
        most = MOST_POWER_OF_A_SUM if getattr(a, "is_Add", False) else MOST_POWER
        if isinstance(b, numbers.Rational) and abs(int(b.numerator)) > most * int(b.denominator):
            raise TooMuch
    elif operation in (operator.mul, operator.imul):
        for items, times in ((a, b), (b, a)):
            if isinstance(items, _SIZED) and len(items) * _as_count(times, None) > MOST_ITEMS:
                raise TooMuch


def _small(value: Any) -> Any:
    if isinstance(value, float):
        return value
    if isinstance(value, np.ndarray):
        large = value.size > MOST_ITEMS
    elif isinstance(value, _SIZED):
        large = len(value) > MOST_ITEMS
    elif isinstance(value, numbers.Rational):
        large = (int(value.numerator) * int(value.denominator)).bit_length() > MOST_BITS
    else:
        large = False
    if large:
        raise TooMuch
    return value
