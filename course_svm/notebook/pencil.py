"""Pencil problems and concept questions, as a notebook asks for them."""

import functools
import gzip
import operator
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ..checking import closed_book, wire
from ..checking.report import Report
from ..tasks.function.exercise import unknown
from ..tasks.function.recording import practice_seed
from ..tasks.problem import graded
from ..tasks.problem.form import Part
from ..tasks.problem.page import Page
from ..tasks.problem.variant import Given, Key, Sheet
from .redefinitions import running_shell


@dataclass(frozen=True, eq=False, repr=False)
class Variant:
    """One variant of a problem. `given` holds its numbers, and `str()` is its statement."""

    name: str
    given: Given
    _page: Page
    _parts: tuple[Part, ...]
    _points: float
    _key: Callable[[], Key] | None = None
    _shown_in: int | None = None

    def check(self, **answer: Any) -> Report:
        """Judge the parts that you give. Fractions and three-digit decimals pass."""
        key = self._key() if self._key else None
        report = Report(self.name, float(self._points), hidden=key is not None)
        return graded.marked(report, self._parts, answer, key)

    def solution(self) -> Page:
        """The worked solution, with this variant's numbers."""
        if self._key is None:
            return Page("This closed-book kit holds no solutions.") if self.given else self._page
        key = self._key()
        steps = [f"**{i}.** {step}" for i, step in enumerate(key.steps, start=1)]
        typed = ", ".join(part.filled(key.answer[part.name]) for part in self._parts)
        return Page("\n\n".join(["**Solution**", *steps, f"**Answer:** `{typed}`"]), key.pictures)

    def __repr__(self) -> str:
        return self._page.text

    def _ipython_display_(self) -> None:
        if self._shown_in != _running_cell():  # `problem` has just shown it
            self._page._ipython_display_()


def problem(name: str, variant: int = 0, *, student: Any = None, show: bool = True) -> Variant:
    """A problem for pencil and paper. In a notebook, this shows its statement unless told not to.

    Every whole number gives a `variant` to practise on. With a `student` id in its place, it is
    the variant on which that student is graded.

    >>> task = problem("two_adagrad_steps", 7)
    >>> task.check(first=[0, 0]).passed
    False
    """
    sheet, parts, points, key = (
        _from_kit(name, student) if closed_book.in_kit() else _drawn(name, variant, student)
    )
    if student is not None and not graded.student_of(student):
        sheet, key = Sheet({}, Page(graded.NO_ID)), None
    page = _statement(sheet, parts, student) if sheet.given else sheet.page
    task = Variant(name, sheet.given, page, parts, points, key, _running_cell() if show else None)
    if show and _running_cell() is not None:
        page._ipython_display_()
    return task


def quiz(*names: str) -> Page:
    """The concept questions of these lessons, or of these names. Click a choice to see why.

    >>> "Question 3" in str(quiz("03_dual"))
    True
    """
    if closed_book.in_kit():
        texts = [text for name in names for text in _stored(name, "quiz")]
    else:
        from ..lessons._concepts import folded

        texts = [text for name in names for text in folded(name)]
    numbered = (f"**Question {i}.** {text}" for i, text in enumerate(texts, start=1))
    return Page("\n\n---\n\n".join(numbered))


_Found = tuple[Sheet, tuple[Part, ...], float, Callable[[], Key] | None]


def _running_cell() -> int | None:
    """The number of the notebook cell that is running, or None outside a notebook."""
    shell = running_shell()
    return shell.execution_count if shell else None


def _drawn(name: str, variant: int, student: Any) -> _Found:
    from ..lessons._concepts import QUESTIONS
    from ..lessons._problems import GRADED, PROBLEMS

    kind = QUESTIONS[name].as_problem() if name in QUESTIONS else GRADED.get(name)
    if kind is None:
        guess = unknown(name, [*PROBLEMS, *QUESTIONS], "problem")
        raise ValueError(f"{guess}\nThe pencil problems are {', '.join(PROBLEMS)}.")
    if student is not None:
        sheet = graded.sheet_for(kind, practice_seed(), graded.student_of(student))
    else:
        try:
            sheet = kind.sheet(str(operator.index(variant)))
        except TypeError:
            raise TypeError("a variant is a whole number; give an id as student=...") from None
    # A second copy of the numbers, in case the caller changes those of the task.
    key = functools.cache(functools.partial(kind.solve, **deepcopy(sheet.given)))
    return sheet, kind.parts, kind.points, key


def _from_kit(name: str, student: Any) -> _Found:
    if student is None:
        raise ValueError(
            "a kit holds only graded variants, as in problem(name, student=student_id). "
            "To practise on others, install the whole course and work outside this folder"
        )
    parts, points, sheets = _stored(name, "problem")
    sheet = sheets[graded.place(name, graded.student_of(student), len(sheets) - 1)]
    return sheet, parts, points, None


def _stored(name: str, kind: str) -> Any:
    held = {path.name.split(".")[0]: path for path in closed_book.SHEETS.glob(f"*.{kind}.gz")}
    if name not in held:
        raise ValueError(f"this kit holds no {kind} {name!r}. It has: {', '.join(held) or 'none'}")
    return wire.loads(gzip.decompress(held[name].read_bytes()))


def _statement(sheet: Sheet, parts: tuple[Part, ...], student: Any) -> Page:
    asked = "\n".join(f"- `{part.name}`: {part.meaning} ({part.shape})" for part in parts)
    blanks = ", ".join(part.blank for part in parts)
    if student is None:
        last = (
            f"After `task = problem(...)`, check your results with `task.check({blanks})`. "
            "Then compare with `task.solution()`."
        )
    else:
        last = f"This is the variant for the id `{graded.student_of(student)}`."
        if not closed_book.in_kit():
            last += " For a class, open the notebook in its kit, which gives you other numbers."
    return Page(f"{sheet.page.text}\n\nGive\n\n{asked}\n\n{last}", sheet.page.pictures)
