"""A problem for pencil and paper, and the solution of one of its variants."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np

from ...checking.report import Report
from ...checking.run import Reply
from ...wording import as_code
from .. import task
from ..page import Page, Picture
from ..variants import EXAMPLE, SEE_VARIANT, STUDENT_ID, ClassKey, Given, Sheet, VariedTask
from .form import Entries, Part, agree
from .graded import Form, FormKey, marked


@dataclass(frozen=True, eq=False)
class Slip:
    """A wrong `value` of a part, or a test that recognises one, and what to say about it."""

    part: str
    value: Any | Callable[[np.ndarray], bool]
    diagnosis: str

    def explains(self, yours: Entries) -> bool:
        if callable(self.value):
            return bool(self.value(np.array(yours)))
        return agree(yours, tuple(np.ravel(self.value).tolist()))


@dataclass(frozen=True, eq=False)
class Key:
    """The right answer by part, the working that leads to it, and the likely slips."""

    answer: dict[str, Any]
    steps: Sequence[str]
    slips: Sequence[Slip] = ()
    pictures: tuple[Picture, ...] = ()

    def mark(
        self, parts: Sequence[Part], entries: Mapping[str, Entries]
    ) -> tuple[float, list[str]]:
        """The share of parts that are right, and what to say unless that is all of them."""
        right, said = [], []
        for part in parts:
            if part.name not in entries:
                continue
            yours, expected = entries[part.name], part.read(self.answer[part.name])
            if agree(yours, expected):
                right.append(part.name)
                continue
            slips = (s.diagnosis for s in self.slips if s.part == part.name and s.explains(yours))
            why = next(slips, None) or _pattern(part, yours, expected)
            said.append(f"`{part.name}` is wrong. {why}".strip())
        if 0 < len(right) < len(parts):
            said.append(f"{as_code(right)} {'are' if len(right) > 1 else 'is'} right.")
        return len(right) / len(parts), said


@dataclass(frozen=True, eq=False)
class Problem(VariedTask):
    """A kind of problem. `state` and `solve` take what `draw` returns, as keywords.

    lesson: the last lesson that it needs.
    draw: returns None if its numbers came out badly, and is then called again.
    solvers: the references that would solve it, which its kit leaves out.
    pool: how many variants a class shares.
    in_use: by label, the numbers of variants that were handed out. They are not drawn again.
    """

    name: str
    title: str
    lesson: str
    points: float
    parts: tuple[Part, ...]
    draw: Callable[[Random], Given | None]
    state: Callable[..., Page]
    solve: Callable[..., Key]
    solvers: tuple[str, ...] = ()
    pool: int = 1000
    in_use: Mapping[str, Given] = field(default_factory=dict)

    kind = "problem"

    @property
    def reveals(self) -> tuple[str, ...]:
        return self.solvers

    def sheet(self, label: str) -> Sheet:
        rng = Random(f"{self.name}/{label}")
        drawn = self.in_use.get(label)
        while drawn is None:
            drawn = self.draw(rng)
        given = {k: np.array(v) if isinstance(v, list | tuple) else v for k, v in drawn.items()}
        return Sheet(given, self.state(**given))

    def keeping(self, sheets: Mapping[str, Sheet]) -> "Problem":
        return self.changed(in_use={label: sheet.given for label, sheet in sheets.items()})

    def prompt(self) -> Form:
        return Form(self.parts)

    def record(self, seed: task.Seed | None) -> task.Key:
        if seed is None:
            return FormKey(self.name, float(self.points), self.parts)
        return ClassKey(self.name, float(self.points), self, str(seed))

    def mark(self, report: Report, reply: Reply, label: str) -> Report:
        marker = functools.partial(_solved(self, label).mark, self.parts)
        return marked(report, self.parts, reply.outcomes[0], marker)

    def worked(self, label: str) -> Page:
        key = _solved(self, label)
        steps = [f"**{i}.** {step}" for i, step in enumerate(key.steps, start=1)]
        typed = ", ".join(part.filled(key.answer[part.name]) for part in self.parts)
        return Page("\n\n".join(["**Solution**", *steps, f"**Answer:** `{typed}`"]), key.pictures)

    def cells(self) -> task.Cells:
        name, answer = self.name, _solved(self, EXAMPLE).answer
        blanks = "".join(f"        {part.blank},\n" for part in self.parts)
        results = "".join(f"        {part.filled(answer[part.name])},\n" for part in self.parts)
        results = results.replace("/", " / ")
        return task.Cells(
            f"### {self.title}: `{name}` ({self.points:g} points)\n\n{SEE_VARIANT}",
            f'def {name}():\n    """Put your results in place of the dots, and delete the line '
            f'with `raise`."""\n    ### BEGIN SOLUTION\n    return dict(\n{results}    )\n'
            f"    ### END SOLUTION\n    return dict(\n{blanks}    )",
            statement=f'problem("{name}", student={STUDENT_ID})',
        )


@functools.lru_cache(maxsize=64)
def _solved(problem: Problem, label: str) -> Key:
    return problem.solve(**problem.sheet(label).given)


def _pattern(part: Part, yours: Entries, right: Entries) -> str:
    """What can be said of a wrong value that is no known slip."""
    if part.subset:
        return "It lacks a number." if set(yours) < set(right) else "It holds a wrong number."
    if not part.words:
        for factor, remark in (
            (-1, "Its sign is reversed."),
            (2, "It is twice the right value."),
            (0.5, "It is half the right value."),
        ):
            if agree(yours, tuple(factor * entry for entry in right)):
                return remark
        if np.allclose(yours, right, rtol=0, atol=0.01):
            return "It is close. Give a fraction, or three digits after the decimal point."
    if not part.size:
        return ""
    wrong = [str(i) for i, (a, b) in enumerate(zip(yours, right), start=1) if not agree((a,), (b,))]
    if len(wrong) == part.size:
        return "None of its entries is right."
    return f"Look again at {'entries' if len(wrong) > 1 else 'entry'} {', '.join(wrong)}."
