"""An exercise as plain data: inputs, expected results, and what each known mistake returns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...checking.report import Finding, Report
from ...checking.run import Arguments, Outcome, Reply
from ...checking.values import Array, Value, arranged_like
from ..task import Key
from . import shown
from .arguments import NO_KEYWORD, Keyword, usage_of
from .compare import Comparison
from .run import Calls, run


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

    def stops_in_use(self, outcome: Outcome) -> bool:
        """Whether the task's own `use` raised an exception, outside the student's code."""
        usage = usage_of(self.arguments)
        return bool(usage and usage.use and outcome.error and not outcome.number)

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
        from .search import find  # A passing check does not pay for this import.

        if any(map(Case.stops_in_use, self.visible, reply.outcomes)):
            return Finding()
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
