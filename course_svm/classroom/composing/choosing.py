"""Which tasks an assignment has, and which references its notebook is given."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ... import catalog
from ...checking import graph
from ...errors import CourseError
from ...material import SOLUTIONS
from ...tasks.variants import varied
from ..course import Course
from ..handins.reading import read_notebook
from ..releasing.kit import given_away_by, offers
from .outline import Outline, Task, code_of, outline

_VARIED = varied(catalog.COURSE)


@dataclass
class Choice:
    """`tasks` includes those of the `whole` lessons. `notes` say what was added, and why."""

    lessons: list[Outline]
    whole: set[str] = field(default_factory=set)
    tasks: set[Task] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def of(self, lesson: Outline) -> list[Task]:
        return [task for task in lesson.tasks if task in self.tasks]

    @property
    def excerpts(self) -> list[Task]:
        """The tasks that are set without the rest of their lesson."""
        parts = (lesson for lesson in self.lessons if lesson.name not in self.whole)
        return [task for lesson in parts for task in self.of(lesson)]

    @property
    def checked(self) -> set[str]:
        return {name for task in self.tasks for name in task.exercises}

    def references(self, lesson: Outline) -> set[str]:
        """What a lesson's chosen tasks are given: what they need, and what they offer as help."""
        checked = {name: catalog.COURSE[name] for name in self.checked & catalog.COURSE.keys()}
        free = offers({"cells": []}, checked, also=_imported(lesson))
        given = set()
        for task in self.of(lesson):
            usable = catalog.before(task.name) or _imported(lesson)
            given |= set(re.findall(r"`(\w+)", task.text)) & usable & free
            given |= graph.public(task.needs)
        return given - {name for task in self.tasks for name in task.binds}


def outlines(course: Course) -> list[Outline]:
    """The course's own lessons in their order, then the instructor's."""
    names = sorted(course.lessons(), key=lambda name: not (SOLUTIONS / name).is_dir())
    return [outline(name, read_notebook(course.source(name))) for name in names]


def items(lessons: list[Outline]) -> dict[str, Task]:
    """The graded tasks by name. Where a name is used twice, the first lesson has it."""
    found: dict[str, Task] = {}
    for task in (task for lesson in lessons for task in lesson.tasks):
        if task.points and task.name not in _VARIED:
            found.setdefault(task.name, task)
    return found


def choose(course: Course, names: Sequence[str]) -> Choice:
    """The named items, and every other task without which they could not be set."""
    choice = Choice(outlines(course))
    known = items(choice.lessons)
    for name in names:
        if name in known:
            choice.tasks.add(known[name])
        elif name in _VARIED:
            choice.problems.append(name)
        else:
            choice.whole.add(_lesson(course, name, [*known, *_VARIED, *course.lessons()]))
    for lesson in choice.lessons:
        if lesson.name in choice.whole:
            choice.tasks.update(lesson.tasks)
    _put_in_order(choice, known)
    while missing := _missing(choice, known):
        task, reason = missing
        choice.tasks.add(task)
        choice.notes.append(reason)
    return choice


def _put_in_order(choice: Choice, known: dict[str, Task]) -> None:
    """An instructor's version of a lesson stands before that lesson, whose tasks may use it."""
    names = [lesson.name for lesson in choice.lessons]

    def place(lesson: Outline) -> tuple[int, bool]:
        homes = [known[task.name].lesson for task in lesson.tasks if task.name in known]
        return min(map(names.index, [lesson.name, *homes])), lesson.name not in choice.whole

    choice.lessons = sorted(choice.lessons, key=place)


def _lesson(course: Course, name: str, known: list[str]) -> str:
    try:
        return course.lesson(name)
    except CourseError:
        if newer := _newer_lesson_with(name):
            raise CourseError(
                f"{name} is in this version's {newer}, but not in your course's. To use this "
                f"version, move the folder {newer} out of solutions/, if it is there, and run "
                "`course-svm init .`. Do not do that to a lesson that you have handed out."
            ) from None
        guesses = difflib.get_close_matches(name, known, n=1)
        hint = f" Did you mean {guesses[0]}?" if guesses else ""
        raise CourseError(
            f"{name!r} does not name one task, problem or lesson.{hint} "
            "`course-svm compose --list` shows them all."
        ) from None


def _newer_lesson_with(name: str) -> str | None:
    """The package's lesson that has this task, which an older or an edited notebook may lack."""
    ours = sorted(SOLUTIONS.glob("*/*.ipynb"))
    task = items([outline(path.stem, read_notebook(path)) for path in ours]).get(name)
    return task.lesson if task else None


def _missing(choice: Choice, known: dict[str, Task]) -> tuple[Task, str] | None:
    """A task whose answer a chosen one needs, and which no kit could supply; and the reason."""
    closed = catalog.closed(choice.checked)
    for lesson in choice.lessons:
        needs = [(task.name, task.needs) for task in choice.of(lesson)]
        if lesson.name in choice.whole:
            needs.append((lesson.name, _imported(lesson)))
        for user, names in needs:
            for name in sorted(names - choice.checked):
                if name in closed and name in known:
                    revealed = sorted(given_away_by(name, choice.checked))
                    return known[name], (
                        f"Added {name}: {user} needs it, and its reference would give away "
                        f"{' and '.join(revealed)}."
                    )
                makers = [task for task in lesson.tasks if name in task.binds]
                if makers and name not in graph.steps() and choice.tasks.isdisjoint(makers):
                    return makers[0], f"Added {makers[0].name}: {user} needs its answer."
    return None


def _imported(lesson: Outline) -> set[str]:
    """The references that a lesson's set-up takes."""
    return graph.public(name for statement in code_of(lesson.given) for name in statement.binds)
