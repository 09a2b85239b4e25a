"""Scores out of the gradebook: as a table of our own, or into the sheet that an LMS wants back."""

import csv
import io
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ...wording import listed
from ..course import Course
from ..handins.receipt import Receipt
from ..lms.filling import Score, Scores, format_points
from ..lms.table import Member, Person
from ..term.results import ABSENT, LessonResults, Term, total

WHO = ["student_id", "last_name", "first_name", "email"]
# The columns of nbgrader's own export, and a note.
COLUMNS = [
    "assignment",
    "duedate",
    "timestamp",
    *WHO,
    "raw_score",
    "late_submission_penalty",
    "score",
    "max_score",
    "note",
]


def export_csv(
    course: Course, *lessons: str | None, to: Path | None = None, students: Collection[str] = ()
) -> tuple[Path, list[str]]:
    """Write grades.csv, a row for each student and lesson. Returns it, and what to look into."""
    term, remarks = Term(course), []
    rows: list[list] = [COLUMNS]
    chosen = [name for lesson in lessons or [None] for name in term.lessons(lesson)]
    for results in term.side_by_side(chosen):
        remarks += results.remarks
        for student, entry in results.entries.items():
            if students and student not in students:
                continue
            penalty = None if entry.raw is None else entry.penalty
            about = [results.lesson, results.due, entry.time, *_who(term.students[student])]
            rows.append([*about, entry.raw, penalty, entry.score, results.most, entry.note])
    return _write(to or course.root / "grades.csv", rows), remarks


def export_totals(course: Course) -> tuple[Path, list[str]]:
    """Write totals.csv, a row for each student and a column for each lesson."""
    term = Term(course)
    lessons, remarks = _counted(term)
    rows: list[list] = [[*WHO, *(r.lesson for r in lessons), "total", "max_total", "note"]]
    most = sum(results.most for results in lessons)
    for student, member in term.students.items():
        points, note = total(lessons, student)
        scores = [results.entries[student].score for results in lessons]
        rows.append([*_who(member), *scores, points, most, note])
    return _write(course.root / "totals.csv", rows), remarks


def sheet_scores(term: Term, lesson: str | None) -> Scores:
    """A lesson's scores for an LMS's sheet, or else the term's totals."""
    if lesson is None:
        lessons, remarks = _counted(term)
    else:
        lessons = [term.results(*term.lessons(lesson))]
        remarks = lessons[0].remarks
    scores = []
    for student, member in term.students.items():
        if all(results.entries[student].note == ABSENT for results in lessons):
            continue
        points = total(lessons, student)[0]
        if lesson:
            is_penalised = bool(lessons[0].entries[student].penalty)
            scores.append(Score(lessons[0].person(member), points, is_penalised))
        else:
            scores.append(Score(Person(member, Receipt()), points))
    return Scores(scores, lesson or "the term", sum(results.most for results in lessons), remarks)


def _counted(term: Term) -> tuple[list[LessonResults], list[str]]:
    """The lessons that make up the total: those that are due, and that have any hand-in."""
    now = datetime.now(UTC)
    not_due = [name for name in term.lessons() if (term.due[name] or now) > now]
    names = [name for name in term.lessons() if term.authors[name].receipts and name not in not_due]
    if not names:
        raise CourseError("No assignment is both due and collected, so there is no total.")
    lessons = term.side_by_side(names)
    remarks = [f"The total is of {', '.join(names)}.", *listed("Left out, as not yet due", not_due)]
    for results in lessons:
        absent = [student for student, entry in results.entries.items() if entry.note == ABSENT]
        waiting = [student for student in absent if student in results.extended]
        remarks += [
            *results.remarks,
            *listed(
                f"{results.lesson}: no hand-in, counted as 0",
                [student for student in absent if student not in results.extended],
                10,
            ),
            *listed(
                f"{results.lesson}: no total until the extension ends, or until you collect and "
                "grade the hand-in",
                waiting,
            ),
        ]
    return lessons, remarks


def _who(member: Member) -> list[str]:
    return [member.id, member.last_name, member.first_name, member.email]


def _write(path: Path, rows: list[list]) -> Path:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    content = text.getvalue()
    # Excel misreads accents without a byte order mark, and some other programs fail on one.
    write_whole(path, content.encode("utf-8" if content.isascii() else "utf-8-sig"))
    return path


def _cell(value: object) -> str:
    """A spreadsheet would run a text that starts like a formula."""
    if isinstance(value, int | float):
        return format_points(value)
    text = "" if value is None else str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
