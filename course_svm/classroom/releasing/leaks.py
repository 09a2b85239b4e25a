"""Refuse a kit that holds its own answers, or those of another assignment that is still open."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nbformat import NotebookNode

from ... import catalog
from ...cells import checked_exercise
from ...declarations import read_folder
from ...errors import CourseError
from ...handing_in import CONTENTS
from ...tasks.task import Task
from ..course import Course
from ..handins.reading import read_notebook
from .kit import held_by
from .searching import MARKERS, code_secret, held, secrets
from .sheets import quizzed_in

_SMALL = 10**6  # bytes. Larger side files are searched only for their own assignment's answers.


def refuse_own_answers(course: Course, lesson: str, source: NotebookNode) -> None:
    """Search every file of the kit in release/LESSON/ for what the `source` keeps from students."""
    wanted = secrets(source)
    declarations = (
        *course.solutions(lesson).glob("exercises*.py"),
        *course.root.glob("tasks/*.py"),
    )
    for path in declarations:
        name = f"a copy of {path.relative_to(course.root).as_posix()}"
        wanted.append(code_secret(name, path.read_text("utf-8", errors="ignore")))
    kit, faults = course.release(lesson), []
    for path in _files(kit):
        place = path.relative_to(kit)
        markers = [] if place.parts[0] == "course_svm" else MARKERS  # Our code reads the markers.
        if secret := next(held(path, [*wanted, *markers]), None):
            faults.append(f"{place.as_posix()} would go to students, and it holds {secret.name}.")
    if faults:
        remedy = f"Take that text out, or move the file out of solutions/{lesson}."
        raise CourseError("\n".join([*faults, remedy]))


def _files(kit: Path) -> list[Path]:
    return sorted(path for path in kit.rglob("*") if path.is_file())


def opening_date(kit: Path) -> datetime | None:
    """When the kit in this folder goes out, if the instructor has said so."""
    contents = kit / "course_svm" / CONTENTS.name
    opens = json.loads(contents.read_bytes()).get("opens") if contents.exists() else None
    return datetime.fromisoformat(opens) if opens else None


def too_early(kit: Path) -> str:
    """Why the kit in this folder may not go out yet, or "" if it may."""
    opens = opening_date(kit)
    if opens is None or opens <= datetime.now(UTC):
        return ""
    return (
        f"{kit.name} opens only at {opens.astimezone():%Y-%m-%d %H:%M %Z}. To hand it out today, "
        f"first run: course-svm release {kit.name} --opens {datetime.now():%Y-%m-%d}"
    )


@dataclass(frozen=True)
class _Period:
    """When a kit goes out, and until when someone may hand in. `closes` is None without a date."""

    lesson: str
    opens: datetime
    closes: datetime | None
    is_collected: bool

    def is_open_at(self, time: datetime) -> bool:
        return time < self.closes if self.closes else not self.is_collected


def refuse_open_answers(course: Course, lesson: str, due: datetime | None) -> None:
    """Compare the kit in release/LESSON/, which is `due` then, with every other released kit."""
    dates, extensions = course.due_dates() | {lesson: due}, _longest_extensions(course)
    now, periods = datetime.now(UTC), {}
    for name, date in dates.items():
        if (course.release(name) / f"{name}.ipynb").is_file():
            opens = max(now, opening_date(course.release(name)) or now)
            closes = date + extensions.get(name, timedelta()) if date else None
            periods[name] = _Period(name, opens, closes, bool(course.students(name)))
    this, faults = periods.pop(lesson), []
    for other in periods.values():
        for holder, victim in ((this, other), (other, this)):
            if not victim.is_open_at(holder.opens):
                continue
            if answers := list(dict.fromkeys(_given_away(course, holder.lesson, victim.lesson))):
                faults.append(_fault(holder, victim, answers, is_out=holder is other))
    if faults:
        raise CourseError("\n".join(faults))


def _longest_extensions(course: Course) -> dict[str, timedelta]:
    from nbgrader.api import Assignment, SubmittedAssignment

    with course.gradebook() as gradebook:
        extension = SubmittedAssignment.extension
        rows = gradebook.db.query(Assignment.name, extension).join(Assignment.submissions)
        return dict(rows.filter(extension.is_not(None)).order_by(extension).all())


def _given_away(course: Course, holder: str, victim: str) -> Iterator[str]:
    """The answers to `victim` that are in the kit of `holder`, as references, quizzes or text."""
    kit = course.release(holder)
    references = held_by(kit) | quizzed_in(kit, catalog.COURSE | _shared_tasks(course))
    for name in map(checked_exercise, read_notebook(course.released(victim)).cells):
        if name and name in references:
            yield name
    wanted = secrets(read_notebook(course.source(victim))) if course.source(victim).exists() else []
    for path in _files(kit):
        place = path.relative_to(kit)
        is_small = path.suffix == ".ipynb" or path.stat().st_size <= _SMALL
        if place.parts[0] != "course_svm" and is_small:
            yield from (f"{secret.name} (in {place.as_posix()})" for secret in held(path, wanted))


def _shared_tasks(course: Course) -> dict[str, Task]:
    return {name: each.task for name, each in read_folder(course.root).declared.items()}


def _fault(holder: _Period, victim: _Period, answers: list[str], is_out: bool) -> str:
    if victim.closes:
        closes = victim.closes.astimezone()
        state = f"is open until {closes:%Y-%m-%d %H:%M %Z}"
        opens = closes + timedelta(seconds=59)  # the next whole minute
        remedy = f'course-svm release {holder.lesson} --opens "{opens:%Y-%m-%d %H:%M}"'
    else:
        state = "has no due date and no hand-ins, so it is still open"
        remedy = (
            f"course-svm release {victim.lesson} --due DATE, "
            f"and course-svm release {holder.lesson} --opens DATE"
        )
    lines = [
        f"The kit of {holder.lesson} holds answers to {victim.lesson}, which {state}: "
        f"{', '.join(answers)}.",
        f"If {holder.lesson} goes out only after {victim.lesson} is due, say so: {remedy}",
    ]
    if is_out:
        lines.append(f"If students have it already, set other tasks in {victim.lesson}.")
    return "\n".join(lines)
