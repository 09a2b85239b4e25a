"""An exercise as plain data: inputs, expected results, and what each known mistake returns."""

import functools
import hashlib
import inspect
import os
import pickle
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...checking import graph
from ...checking.values import Value, arranged_like, plain
from ..derivation.chain import Chain, chain_at_random_numbers
from ..derivation.trees import parsed
from ..problem.graded import PRACTICE_SEED, Paper
from .arguments import NO_KEYWORD, Keyword, Symbols
from .compare import Comparison
from .exercise import Arguments, Exercise
from .run import Outcome, run

CASES_IN_A_GROUP = 4
MOST_DRAWS = 60
CONFIRMING_DRAWS = 2  # of each kind


@dataclass(frozen=True, eq=False)
class Case:
    arguments: Arguments
    expected: Value
    comparisons: tuple[Comparison, ...]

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
class Recording:
    """All that judging needs. Without `hidden` groups it is fit to be put in a kit."""

    name: str
    points: float
    parameters: tuple[str, ...]
    visible: tuple[Case, ...]
    mistakes: dict[str, Sequence[Outcome]]  # by diagnosis, on the visible cases
    hidden: dict[str, tuple[Case, ...]]  # by kind of case
    allowed: tuple[str, ...] = ()  # the references that an answer may call
    chain: Chain | None = None  # for a derivation, what is judged in place of the cases
    paper: Paper | None = None  # the same for a pencil problem
    samples: int = 0  # how many of the visible cases, the last ones, were drawn and not written

    @property
    def cases(self) -> list[Case]:
        """The visible cases, then the hidden ones."""
        return [*self.visible, *(case for group in self.hidden.values() for case in group)]

    @property
    def inputs(self) -> list[Arguments]:
        """What to `run` an answer on."""
        return [case.arguments for case in self.cases]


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


def practice_seed() -> str:
    """The seed of hidden cases and of students' variants outside a class."""
    return os.environ.get("COURSE_SVM_SEED") or PRACTICE_SEED


@functools.lru_cache(maxsize=64)
def record(exercise: Exercise, seed: int | str | None) -> Recording:
    """Run the reference. Hidden cases are drawn only if there is a `seed`."""
    if exercise.chain or exercise.problem:
        return _record_without_cases(exercise, seed)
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
        allowed=graph.allowed(exercise),
        samples=len(samples),
    )


def _record_without_cases(exercise: Exercise, seed: int | str | None) -> Recording:
    """The answer to a derivation or a pencil problem is run once, and may call no reference."""
    (given,) = exercise.visible
    visible = (Case(given, np.zeros(0), ()),)
    hidden: dict[str, Any] = {} if seed is None else dict.fromkeys(exercise.hidden, ())
    recording = Recording(exercise.name, float(exercise.points), (), visible, {}, hidden)
    if problem := exercise.problem:  # Only with a seed are its values judged.
        paper = Paper(problem.parts) if seed is None else Paper(problem.parts, problem, str(seed))
        return replace(recording, paper=paper)
    # A seed only changes the numbers that are put in place of the letters.
    (outcome,) = run(exercise.reference, [given]).outcomes
    rng = _generator(exercise, "hidden" if seed is not None else "visible", seed)
    chain = chain_at_random_numbers(exercise.chain, given, parsed(outcome.derivation), rng)
    return replace(recording, parameters=_parameters(exercise), chain=chain)


def _generator(exercise: Exercise, kind: str, seed: int | str | None) -> np.random.Generator:
    key = hashlib.sha256(f"{seed}/{exercise.name}/{kind}".encode()).digest()
    return np.random.default_rng(int.from_bytes(key))


@functools.lru_cache(maxsize=64)
def confirming(exercise: Exercise) -> tuple[Case, ...]:
    """Further public cases, on which the search for a slip confirms a repair."""
    if exercise.chain or exercise.problem:
        return ()
    return _public_draws(exercise, CONFIRMING_DRAWS, "confirming")


def _public_draws(exercise: Exercise, times: int, purpose: str) -> tuple[Case, ...]:
    """Cases like the hidden ones, which a kit may carry.

    A case that comes out again with other random numbers is left out: it is fixed, and is one of
    the hidden cases too.
    """
    cases = []
    for kind, draw in exercise.hidden.items():
        rng = _generator(exercise, f"{kind}/{purpose}", None)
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
    rng = _generator(exercise, kind, seed)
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
