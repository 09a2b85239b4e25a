"""Feedback for each student and the report on the class: single files that load nothing."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from traitlets.config import Config

from ...errors import CourseError
from ...wording import counted
from ..course import Course
from ..grading.gradebook import Ledger, open_ledger
from ..grading.standing import NOT_GRADED, Standing, Standings
from ..grading.typed_ids import compare_ids
from . import exchange
from .copies import copy_hand_in
from .feedback import MarkedPart, items_of, write_page
from .rendering import render

_BINS = 10


@dataclass
class StudentRow:
    """One student in the class's table. An ungraded one has no `score`."""

    student: str
    score: float | None
    max_score: float
    flags: list[str]  # what the instructor should look at
    notes: list[str] = field(default_factory=list)  # repairs made
    unmarked: int = 0  # answers that wait for a person
    outcomes: dict[str, tuple[str, str]] = field(default_factory=dict)  # state and mistake
    why_unconfined: str = ""
    penalty: float = 0.0
    typed_ids: list[str] = field(default_factory=list)
    name: str = ""
    formgrader_id: str = ""
    has_feedback: bool = False


def why_unconfined(rows: list[StudentRow]) -> str:
    return next((row.why_unconfined for row in rows if row.why_unconfined), "")


def refresh(
    course: Course, lesson: str, students: Sequence[str] | None = None, config: Config | None = None
) -> list[StudentRow]:
    """Write the feedback and the report again, with today's marks. No notebook is run."""
    with open_ledger(course, lesson, config) as ledger:
        standings = Standings(course, ledger)
        chosen = map(standings.of, course.students(lesson) if students is None else students)
        rows = {s.student: write_feedback(standings, s) for s in chosen if s.result}
        if not rows:
            raise CourseError(f"Nothing is graded yet. Run `course-svm grade {lesson}`.")
        write_report(standings, rows)
    return list(rows.values())


def write_feedback(standings: Standings, standing: Standing) -> StudentRow:
    items = items_of(standing, standings.ledger)
    row = _row(standings.ledger, standing, items)
    page = write_page(standings, standing, items)
    exchange.address(standings.course, standing.student, standings.lesson, page)
    return row


def _row(ledger: Ledger, standing: Standing, items: list[MarkedPart]) -> StudentRow:
    result, marks = standing.result, standing.marks
    most = sum(ledger.points.values())
    row = StudentRow(standing.student, None, most, [standing.stale or NOT_GRADED])
    row.name, row.has_feedback = ledger.names.get(standing.student, ""), result is not None
    if result and not standing.stale and (result.verdicts is None or marks):
        row.flags, row.notes = result.flags + result.suspicions, [*result.notes]
        row.why_unconfined, row.typed_ids = result.why_unconfined, result.typed_ids
    if marks and standing.is_graded:
        row.score, row.penalty = marks.total, marks.penalty
        row.unmarked = sum(item.score is None for item in items)
        row.outcomes = {i.verdict.name: (i.state, i.verdict.mistake) for i in items if i.verdict}
        row.formgrader_id = marks.formgrader_id
        if marks.penalty:
            cost = counted(marks.penalty, "point")
            row.notes.insert(0, f"It was {marks.late} late, which costs {cost}.")
        if marks.outdated:
            changed = ", ".join(sorted(marks.outdated))
            row.flags.append(f"Review your mark on {changed}: it has changed since.")
    return row


def write_report(standings: Standings, known: Mapping[str, StudentRow]) -> Path:
    """The report on the whole class. `known` are the rows that were just worked out."""
    course, ledger = standings.course, standings.ledger
    exchange.address_the_rest(course, ledger.lesson)
    rows = []
    for student in course.students(ledger.lesson):
        copy_hand_in(course, student, ledger.lesson)
        if student in known:
            rows.append(known[student])
        else:
            standing = standings.of(student)
            rows.append(_row(ledger, standing, items_of(standing, ledger)))
    about_ids = compare_ids(course, {row.student: row.typed_ids for row in rows})
    for row in rows:
        row.flags += about_ids.flags[row.student]
        row.notes += about_ids.notes[row.student]
    scores = [row.score for row in rows if row.score is not None]
    most = sum(ledger.points.values()) or 1.0
    counts = Counter(min(int(_BINS * score / most), _BINS - 1) for score in scores)
    states: dict[str, Counter[str]] = {}
    mistakes: Counter[tuple[str, str]] = Counter()
    for row in rows:
        for name, (state, mistake) in row.outcomes.items():
            states.setdefault(name, Counter())[state] += 1
            if mistake:
                mistakes[name, mistake] += 1
    path = course.root / "reports" / f"{ledger.lesson}.html"
    render(
        "report.html",
        path,
        lesson=ledger.lesson,
        rows=rows,
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        graded=len(scores),
        most=most,
        median=statistics.median(scores or [0]),
        bins=[(most * i / _BINS, most * (i + 1) / _BINS, counts[i]) for i in range(_BINS)],
        tallest=max(counts.values(), default=1),
        states=states,
        mistakes=mistakes.most_common(15),
        why_unconfined=why_unconfined(rows),
    )
    return path
