"""A derivation as a task."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...checking.raised import described, variables_so_far
from ...checking.report import Report
from ...checking.run import Arguments, Reply, collect
from ...checking.watch import Watch
from ..task import Key, Prompt, Seed, Task, generator
from .chain import Chain, Line, chain_at_random_numbers
from .letters import Letter
from .trees import parsed
from .typeset import as_html
from .verdict import NOTATION, judged_lines, summary

if TYPE_CHECKING:
    from ..worked import Worked


@dataclass(frozen=True, eq=False)
class ChainPrompt(Prompt):
    """The answer is called once, with these letters, and may call no reference."""

    letters: tuple[Letter, ...]

    def collect(self, answer: Any) -> Reply:
        return collect(answer, [self.letters], _call, allowed=())


def _call(answer: Any, letters: Arguments, watch: Watch, facts: dict[str, Any]) -> None:
    """After an exception, the lines before it count."""
    from .notation import symbol, vector_methods, written

    stopped = {}
    with vector_methods():
        try:
            lines = watch.call(answer, *map(symbol, letters))
        except Exception as error:
            stopped, lines = described(error, answer), variables_so_far(error, answer)
    facts |= stopped | {"written": written(lines, [letter.name for letter in letters])}


@dataclass(frozen=True, eq=False)
class ChainKey(Key):
    name: str
    points: float
    chain: Chain
    seeded: bool

    @property
    def is_hidden(self) -> bool:
        return self.seeded

    @property
    def prompt(self) -> ChainPrompt:
        return ChainPrompt(tuple(self.chain.letters.values()))

    def _judged(self, report: Report, reply: Reply, broken: Collection[str]) -> Report:
        (outcome,) = reply.outcomes
        if outcome.unusable:
            return replace(report, mistake=outcome.unusable)
        trees = parsed(outcome.written if isinstance(outcome.written, str) else "")
        # The blank's `raise` may be left below her lines. It only marks where they end.
        ends_at_blank = outcome.error == "NotImplementedError"
        if ends_at_blank and not trees:
            return replace(report, attempted=False)
        stopped = bool(outcome.error) and not ends_at_blank
        steps = judged_lines(self.chain, trees, "Not reached." if stopped else "Not written yet.")
        report = replace(
            report,
            score=sum(step.earns_credit for step in steps) / len(steps),
            steps=tuple(replace(step, html=as_html(step.shown)) for step in steps),
            formula="\n".join(f"{step.mark} {step.name}: {step.shown}" for step in steps),
            printed=outcome.printed,
        )
        if not stopped:
            return replace(report, attempted=bool(trees), mistake=summary(steps))
        mistake = (
            f"Your derivation stopped with `{outcome.error}`. Only the lines before the error are "
            f"judged. {NOTATION}"
        )
        if any(step.status == "wrong" for step in steps):
            mistake = f"{summary(steps)} {mistake}"
        return replace(report, mistake=mistake, error=outcome.shown_error)


@dataclass(frozen=True, eq=False)
class ChainTask(Task):
    """The task to write the `lines` that `reference` returns for these `letters`."""

    name: str
    points: float
    reference: Callable[..., Any]
    letters: tuple[Letter, ...]
    lines: tuple[Line, ...]

    kind = "derivation"

    @property
    def stand_in(self) -> Callable[..., Any]:
        return self.reference

    def record(self, seed: Seed | None) -> ChainKey:
        return _record(self, seed)

    def solution(self, student: str) -> "Worked":
        from ..worked import worked

        return worked(self.name, self.reference, tuple(line.name for line in self.lines))

    def offer(self) -> str:
        return (
            f"If you are stuck on {self.name}, open its hints, one at a time.\n"
            "After that, this shows the right lines one by one. Run it in a new cell:\n"
            f'`from course_svm import solution; solution("{self.name}")`\n'
            "No later cell needs this derivation, so you can also go on and return later."
        )


@functools.lru_cache(maxsize=64)
def _record(task: ChainTask, seed: Seed | None) -> ChainKey:
    """A seed only changes the numbers that are put in place of the letters."""
    (outcome,) = collect(task.reference, [task.letters], _call, allowed=None).outcomes
    rng = generator(task.name, "hidden" if seed is not None else "visible", seed)
    chain = chain_at_random_numbers(task.lines, task.letters, parsed(outcome.written), rng)
    return ChainKey(task.name, float(task.points), chain, seed is not None)
