"""The half of the engine that calls an answer. It needs no reference and knows no right result."""

import builtins
import contextlib
import io
import logging
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checking.raised import MOST_TEXT, described, variables_so_far
from ...checking.values import NotNumbers, Value, parts, plain
from ...checking.watch import Watch, ready_made_diagnosis
from ..derivation.letters import Letter
from ..problem.graded import Form, filled_in
from .arguments import Function, Keyword, Symbols, called, evaluated, realised


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one call came to: a `value`, an `error`, or a result that is `unusable`."""

    value: Value | None = None
    error: str = ""  # the name of the nearest built-in exception
    message: str = ""  # the exception as Python prints it
    line: str = ""  # the student's line that raised it
    unusable: str = ""
    changed: int = -1  # the position of an argument that was changed in place
    formula: str = ""
    printed: str = ""
    derivation: str = ""  # in place of a value: the lines of a chain, as trees in JSON
    number: int = 0  # in its cell, of the line of the answer itself that was running then
    shapes: str = ""  # of the variables in `line`

    def __post_init__(self) -> None:
        # An outcome may come from a process that ran a student's code.
        texts = (self.error, self.message, self.line, self.unusable, self.formula, self.printed)
        arrays = () if self.value is None else parts(self.value)
        if not (
            all(isinstance(text, str) for text in (*texts, self.derivation, self.shapes))
            and all(isinstance(array, np.ndarray) and array.dtype == float for array in arrays)
            and (arrays or self.error or self.unusable or self.derivation)
            and (not self.error or isinstance(getattr(builtins, self.error, None), type))
            and isinstance(self.changed, int)
            and isinstance(self.number, int)
        ):
            raise ValueError("malformed outcome")

    @property
    def shown_error(self) -> str:
        return f"{self.line}\n{self.message}".strip()


@dataclass(frozen=True, eq=False)
class Attempt:
    """An outcome for each case, or the `failure` that costs the whole exercise."""

    outcomes: tuple[Outcome, ...] = ()
    uses: tuple[str, ...] = ()  # the student's own functions that were called
    failure: str = ""

    def __post_init__(self) -> None:
        if not (
            isinstance(self.outcomes, tuple)
            and isinstance(self.uses, tuple)
            and all(isinstance(outcome, Outcome) for outcome in self.outcomes)
            and all(isinstance(text, str) for text in (*self.uses, self.failure))
        ):
            raise ValueError("malformed attempt")


class Interrupted(KeyboardInterrupt):
    """The `case` on which an answer was interrupted, and its `outcome` so far."""

    def __init__(self, case: tuple[Any, ...], outcome: Outcome) -> None:
        super().__init__()
        self.case, self.outcome = case, outcome


def run(
    answer: Any, cases: Sequence[tuple[Any, ...]], allowed: Collection[str] | None = None
) -> Attempt:
    """Call `answer` on each case. Calling a reference that is not `allowed` is a failure.

    With None, nothing is watched.
    """
    if not callable(answer):
        kind = type(answer).__name__
        return Attempt(failure=f"Your answer is a `{kind}`, not a function. Is its name reused?")
    watch = Watch(getattr(answer, "__globals__", {}), allowed)
    outcomes = tuple(_call(answer, case, watch) for case in cases)
    if watch.ready_made:
        return Attempt(failure=ready_made_diagnosis(watch.ready_made))
    return Attempt(outcomes, tuple(sorted(watch.uses)))


def _call(answer: Callable[..., Any], case: tuple[Any, ...], watch: Watch) -> Outcome:
    arguments = [realised(argument) for argument in case]
    facts: dict[str, Any] = {}
    with captured() as printed:
        try:
            if any(isinstance(argument, Letter) for argument in case):
                facts = _derived(answer, case, arguments, watch)
            else:
                result = watch.call(_result, answer, case, arguments)
                if any(isinstance(argument, Symbols) for argument in case):
                    facts["formula"] = str(result)[:MOST_TEXT]
                facts |= measured(result, case, arguments)
        except NotNumbers as problem:
            facts["unusable"] = str(problem)
        except (Exception, SystemExit) as error:
            facts |= described(error, answer)
        except KeyboardInterrupt as error:
            so_far = Outcome(**described(error, answer), printed=printed.getvalue())
            raise Interrupted(case, so_far) from None
    return Outcome(**facts, printed=printed.getvalue())


def _derived(
    answer: Callable[..., Any], letters: tuple[Letter, ...], symbols: list[Any], watch: Watch
) -> dict[str, Any]:
    """The fields of a derivation's outcome. After an exception, the lines before it count."""
    from ..derivation.notation import vector_methods, written

    facts = {}
    with vector_methods():
        try:
            lines = watch.call(answer, *symbols)
        except Exception as error:
            facts, lines = described(error, answer), variables_so_far(error, answer)
    return facts | {"derivation": written(lines, [letter.name for letter in letters])}


def _result(answer: Callable[..., Any], case: tuple[Any, ...], arguments: list[Any]) -> Any:
    if arguments and isinstance(arguments[0], Form):
        return filled_in(arguments[0], answer)
    return called(answer, case, arguments)


def measured(result: Any, case: tuple[Any, ...], arguments: list[Any]) -> dict[str, Any]:
    """An outcome's `value` and `changed`, after a call with the `arguments` made from `case`."""
    values = {k: v for a in case if isinstance(a, Symbols) for k, v in a.by_name().items()}
    value = plain(evaluated(result, values) if values else result)
    changed = (i for i, pair in enumerate(zip(case, arguments)) if not _intact(*pair))
    return {"value": value, "changed": next(changed, -1)}


def _intact(original: Any, handed: Any) -> bool:
    if isinstance(original, Keyword):
        return _intact(original.value, handed)
    if isinstance(original, np.ndarray):
        handed = np.asarray(handed)
        if original.shape == handed.shape and original.tobytes() == handed.tobytes():
            return True
        return np.array_equal(original, handed, equal_nan=original.dtype == float)
    if isinstance(original, list | tuple):
        return len(original) == len(handed) and all(map(_intact, original, handed))
    return isinstance(original, Function | Symbols) or original == handed


class _FirstLines(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MOST_TEXT - self.tell()])
        return len(text)


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody types during a check: use the function's arguments instead of input()")


@contextlib.contextmanager
def captured() -> Iterator[io.StringIO]:
    """Keep prints, warnings and logs out of the cell: nbgrader scores any stderr as 0."""
    printed, ask, silenced = _FirstLines(), builtins.input, logging.root.manager.disable
    with (
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
        warnings.catch_warnings(action="default"),
        np.errstate(all="warn", under="ignore"),
    ):
        warnings.showwarning = lambda message, *_, **__: print("Warning:", message, file=sys.stderr)
        builtins.input = _no_input
        logging.disable()
        try:
            yield printed
        finally:
            builtins.input = ask
            logging.disable(silenced)
