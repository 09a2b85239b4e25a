"""An exercise as plain data: inputs, expected results, and what each known mistake returns."""

from __future__ import annotations

import functools
import inspect
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...checking import graph
from ...checking.report import Finding, Report
from ...checking.run import Arguments, Outcome, Reply
from ...checking.values import Array, Value, arranged_like, plain
from ...checking.watch import SCIKIT_LEARN
from ..task import Key, generator
from . import shown
from .arguments import NO_KEYWORD, Keyword, Symbols
from .compare import Comparison
from .run import Calls, run

if TYPE_CHECKING:
    from .exercise import Exercise

CASES_IN_A_GROUP = 4
MOST_DRAWS = 60
CONFIRMING_DRAWS = 2  # of each kind


@dataclass(frozen=True, eq=False)
class Case:
    arguments: Arguments
    expected: Value
    comparisons: tuple[Comparison, ...]
    route: Array | None = None  # of a confirming case: the numbers that the reference computes

    def complaint(self, value: Value) -> str | None:
        """What is wrong with `value` as the result of this case, or None."""
        value = arranged_like(value, self.expected)
        complaints = (rule.complaint(value, self.expected) for rule in self.comparisons)
        return next(filter(None, complaints), None)

    def passes(self, outcome: Outcome) -> bool:
        """Whether the result is right, and the arguments were left as they were.

        An answer may leave out a keyword-only parameter. It is then judged on the other cases.
        """
        if outcome.unusable == NO_KEYWORD:
            return any(isinstance(argument, Keyword) for argument in self.arguments)
        if outcome.value is None or outcome.changed >= 0:
            return False
        return not self.complaint(outcome.value)


@dataclass(frozen=True, eq=False)
class Recording(Key):
    """All that judging needs. Without `hidden` groups it is fit to be put in a kit."""

    name: str
    points: float
    parameters: tuple[str, ...]
    visible: tuple[Case, ...]
    mistakes: dict[str, Sequence[Outcome]]  # by diagnosis, on the visible cases
    hidden: dict[str, tuple[Case, ...]]  # by kind of case
    allowed: tuple[str, ...] = ()  # the references that an answer may call
    samples: int = 0  # how many of the visible cases, the last ones, were drawn and not written

    @property
    def cases(self) -> list[Case]:
        """The visible cases, then the hidden ones."""
        return [*self.visible, *(case for group in self.hidden.values() for case in group)]

    @property
    def inputs(self) -> list[Arguments]:
        """What to `run` an answer on."""
        return [case.arguments for case in self.cases]

    @property
    def is_hidden(self) -> bool:
        return bool(self.hidden)

    @property
    def prompt(self) -> Calls:
        return Calls(self.inputs, self.allowed)

    @property
    def hidden_prompt(self) -> Calls | None:
        return replace(self.prompt, cases=self.inputs[len(self.visible) :]) if self.hidden else None

    def _judged(self, report: Report, reply: Reply, broken: Collection[str]) -> Report:
        from .judge import judged

        return judged(report, self, reply, broken)

    def is_known(self, mistake: str | None) -> bool:
        return mistake in self.mistakes

    def locate(
        self, answer: Any, reply: Reply, confirming: Callable[[], Any], tasks: Collection[str]
    ) -> Finding:
        from ...checking.search import find  # A passing check does not pay for this import.

        return find(answer, self, reply, confirming, tasks)

    def shown(self, case: Arguments) -> dict[str, str] | None:
        is_visible = any(case is each.arguments for each in self.visible)
        return shown.arguments(self.parameters, case) if is_visible else None


class Outcomes(Sequence[Outcome]):
    """A mistake's outcomes. Each is computed when first read, so a passing check runs none."""

    def __init__(self, answer: Callable[..., Any], cases: Sequence[Case]) -> None:
        self._answer, self._cases = answer, cases
        self._known: dict[Case, Outcome] = {}

    def __getitem__(self, index: Any) -> Any:
        case = self._cases[index]
        if case not in self._known:
            (self._known[case],) = run(self._answer, [case.arguments]).outcomes
        return self._known[case]

    def __len__(self) -> int:
        return len(self._cases)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)  # A marking scheme is pickled, and must hold no code.


@functools.lru_cache(maxsize=64)
def record(exercise: Exercise, seed: int | str | None) -> Recording:
    """Run the reference. Hidden cases are drawn only if there is a `seed`."""
    if seed is not None:
        seen = record(exercise, None)
        hidden = {kind: _group(exercise, kind, seed) for kind in exercise.hidden}
        return replace(seen, hidden=hidden)
    samples = _public_draws(exercise, exercise.samples, "samples") if exercise.samples else ()
    visible = (*(_case(exercise, arguments) for arguments in exercise.visible), *samples)
    return Recording(
        exercise.name,
        float(exercise.points),
        _parameters(exercise),
        visible,
        mistakes={m.diagnosis: Outcomes(m.answer, visible) for m in exercise.mistakes},
        hidden={},
        allowed=_allowed(exercise),
        samples=len(samples),
    )


def _allowed(exercise: Exercise) -> tuple[str, ...]:
    names = graph.allowed(exercise.name, exercise.may_call)
    if exercise.scikit_learn:
        names.add(SCIKIT_LEARN)
    return tuple(sorted(names))


@functools.lru_cache(maxsize=64)
def confirming(exercise: Exercise) -> tuple[Case, ...]:
    """Further public cases, on which the search for a slip confirms a repair."""
    from ...checking.search.route import with_routes

    return with_routes(exercise.reference, _public_draws(exercise, CONFIRMING_DRAWS, "confirming"))


def _public_draws(exercise: Exercise, times: int, purpose: str) -> tuple[Case, ...]:
    """Cases like the hidden ones, which a kit may carry.

    A case that comes out again with other random numbers is left out: it is fixed, and is one of
    the hidden cases too.
    """
    cases = []
    for kind, draw in exercise.hidden.items():
        rng = generator(exercise.name, f"{kind}/{purpose}", None)
        draws = [_listed(draw(rng)) for _ in range(times + 1)]
        counts = Counter(pickle.dumps(case) for drawn in draws for case in drawn)
        fresh = [case for drawn in draws[:-1] for case in drawn if counts[pickle.dumps(case)] == 1]
        cases += [_case(exercise, case) for case in fresh]
    return tuple(cases)


def _listed(drawn: Arguments | list[Arguments]) -> list[Arguments]:
    return drawn if isinstance(drawn, list) else [drawn]


def _parameters(exercise: Exercise) -> tuple[str, ...]:
    return tuple(inspect.signature(exercise.reference).parameters)


def _group(exercise: Exercise, kind: str, seed: int | str) -> tuple[Case, ...]:
    """Draw cases until there are enough of them and no one result is right for all."""
    rng = generator(exercise.name, kind, seed)
    cases: list[Case] = []
    for _ in range(MOST_DRAWS):
        cases += [_case(exercise, case) for case in _listed(exercise.hidden[kind](rng))]
        if len(cases) >= CASES_IN_A_GROUP and any(c.complaint(cases[0].expected) for c in cases):
            return tuple(cases)
    raise ValueError(f"{exercise.name}: all cases of the kind {kind!r} have the same answer")


def _case(exercise: Exercise, given: Arguments) -> Case:
    if not isinstance(given, tuple):
        raise ValueError(f"{exercise.name}: a case must be a tuple of arguments, such as (x,)")
    numbers = arguments = tuple(map(_argument, given))
    if exercise.symbolic:
        arrays = (np.asarray(number, dtype=float) for number in numbers)
        arguments = tuple(map(Symbols, _parameters(exercise), arrays))
    arguments = _with_keywords(exercise, arguments)
    several = False

    def reference(*handed: Any, **keywords: Any) -> Any:
        nonlocal several
        result = exercise.reference(*handed, **keywords)
        several = isinstance(result, tuple)
        return result

    outcome = run(reference, [arguments]).outcomes[0]
    if outcome.value is None:
        cause = outcome.message or outcome.unusable
        raise ValueError(f"{exercise.name}: the reference fails on one of its cases. {cause}")
    expected = _as_tuple(outcome.value) if several else outcome.value
    if exercise.symbolic:  # SymPy has no vectors, only columns
        expected = tuple(map(_vector, expected)) if several else _vector(expected)
    compare = exercise.compare(*numbers) if callable(exercise.compare) else exercise.compare
    return Case(arguments, expected, compare if isinstance(compare, tuple) else (compare,))


def _with_keywords(exercise: Exercise, arguments: Arguments) -> Arguments:
    """The `arguments`, with those for keyword-only parameters marked as such."""
    marked = list(arguments)
    parameters = list(inspect.signature(exercise.reference).parameters.values())
    for i, parameter in enumerate(parameters[: len(arguments)]):
        if parameter.kind is parameter.KEYWORD_ONLY:
            marked[i] = Keyword(parameter.name, arguments[i])
    return tuple(marked)


def _as_tuple(value: Value) -> tuple[Any, ...]:
    return tuple(np.asarray(part) for part in value)


def _vector(array: Any) -> Any:
    return array[:, 0] if np.shape(array)[1:] == (1,) else array


def _argument(given: Any) -> Any:
    """Lists of plain numbers become float arrays, and NumPy's scalars become Python's."""
    if isinstance(given, list) and given and _only_numbers(given):
        value = plain(given)
        return given if isinstance(value, tuple) else value
    return given.item() if isinstance(given, np.generic) else given


def _only_numbers(given: Any) -> bool:
    if isinstance(given, list):
        return all(map(_only_numbers, given))
    return isinstance(given, int | float)
