"""Assignments that are out at the same time, and give each other away."""

from datetime import UTC, datetime

from ...cells import checked_exercise
from ..course import Course
from ..handins.reading import read_notebook
from .kit import held_by


def overlaps(course: Course, lesson: str) -> list[str]:
    """A warning for each kit that holds answers of an assignment that is not yet due.

    One of the two is `lesson`, which has just been released.
    """
    now, dates = datetime.now(UTC), course.due_dates()
    is_open = (due := dates.get(lesson)) is None or due > now
    warnings = []
    for other, due in dates.items():
        if other == lesson or not (course.release(other) / f"{other}.ipynb").is_file():
            continue
        if due and due > now and (names := _given_away(course, lesson, other)):
            warnings.append(
                f"Warning: this kit holds answers to {other}, which is not due until "
                f"{due.astimezone():%Y-%m-%d %H:%M %Z}: {names}. Hand it out after that."
            )
        if is_open and (names := _given_away(course, other, lesson)):
            warnings.append(
                f"Warning: the kit of {other}, which is released, holds answers to {lesson}: "
                f"{names}."
            )
    return warnings


def _given_away(course: Course, holder: str, assignment: str) -> str:
    held = held_by(course.release(holder))
    checked = map(checked_exercise, read_notebook(course.released(assignment)).cells)
    return ", ".join(name for name in checked if name and name in held)
