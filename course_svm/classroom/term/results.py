"""What each student has in each lesson, and in the term. A stale score is never among it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from nbgrader import api
from sqlalchemy import select

from ...errors import CourseError
from ...wording import listed
from ..course import Course
from ..grading.gradebook import awaits_review
from ..grading.standing import doubts
from ..lms.table import Member, Person
from .authors import Authors
from .roster import read_roster

ABSENT, UNGRADED, UNMARKED = "no hand-in", "not graded", "written answers not marked"
OUTDATED, STALE = "changed since it was marked", "changed since it was graded"
SEVERAL = "the team has several hand-ins"
# What the instructor is told about each note, and how many students are named.
REMARKS = {
    STALE: ("the hand-in or the assignment has changed, so left blank until you grade again", None),
    UNGRADED: ("handed in but not graded, so left blank", None),
    SEVERAL: ("their team has several hand-ins, so left blank", None),
    UNMARKED: ("written answers not marked yet, counted as 0", 10),
    OUTDATED: ("changed since you marked it, and your old mark counts", None),
}


@dataclass
class Entry:
    """A student's result in a lesson. Without `raw` points there is no score."""

    note: str = ""
    raw: float | None = None
    penalty: float = 0.0
    time: datetime | None = None

    @property
    def score(self) -> float | None:
        return None if self.raw is None else max(0.0, self.raw - self.penalty)


@dataclass
class LessonResults:
    """A lesson's results, with an entry for everyone in the class."""

    lesson: str
    due: datetime | None
    most: float
    authors: Authors
    entries: dict[str, Entry] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def person(self, member: Member) -> Person:
        """A student with what the LMS calls her in this lesson."""
        if hand_in := self.authors.own.get(member.id):
            return Person(member, self.authors.receipts[hand_in])
        return Person(member, self.authors.lesson_roster.receipt(member))


class Term:
    """The class, and the lessons that were released to it."""

    def __init__(self, course: Course) -> None:
        self.course, roster = course, read_roster(course)
        self.authors = {
            lesson: Authors.of(course, lesson, roster)
            for lesson in course.due_dates()
            if course.release(lesson).is_dir() or course.students(lesson)
        }
        own = {student for authors in self.authors.values() for student in authors.own}
        team_folders = {
            name for authors in self.authors.values() for name in authors.team_folders()
        }
        self.students = {
            name: roster.get(name, Member(name))
            for name in sorted({*roster, *own})
            if name in own or name not in team_folders or roster[name].email
        }

    def lessons(self, only: str | None = None) -> list[str]:
        found = [lesson for lesson in self.authors if only in (None, lesson)]
        if not found:
            raise CourseError(f"{only or 'A lesson'} must be released first.")
        return found

    def absent(self, lesson: str) -> list[str]:
        """Those who have handed in nothing, alone or in a team."""
        return [name for name in self.students if not self.authors[lesson].hand_ins(name)]

    def results(self, lesson: str) -> LessonResults:
        doubted = doubts(self.course, lesson)  # It also brings the late penalties up to date.
        with self.course.gradebook() as gradebook:
            assignment = gradebook.find_assignment(lesson)
            results = LessonResults(
                lesson, assignment.duedate, assignment.max_score, self.authors[lesson]
            )
            graded = _entries(gradebook, assignment)
        graded |= dict.fromkeys(doubted.stale, Entry(STALE))
        for student in self.students:
            match results.authors.hand_ins(student):
                case [] if student in results.authors.receipts:  # It is another student's.
                    results.entries[student] = Entry(ABSENT)
                case []:
                    results.entries[student] = graded.get(student, Entry(ABSENT))
                case [hand_in]:
                    results.entries[student] = graded.get(hand_in, Entry(UNGRADED))
                case _:
                    results.entries[student] = Entry(SEVERAL)
        for note, (remark, most) in REMARKS.items():
            noted = [student for student, entry in results.entries.items() if entry.note == note]
            results.remarks += listed(f"{lesson}: {remark}", noted, most)
        late = [student for student, entry in results.entries.items() if entry.penalty]
        results.remarks += [
            *listed(f"{lesson}: late penalties", late, 10),
            *listed(f"{lesson}: flagged in the class report", doubted.flagged, 10),
            *listed(
                f"{lesson}: graded by release 1.0, so grade again if their files have changed",
                doubted.unverified,
                10,
            ),
        ]
        return results


def total(results: list[LessonResults], student: str) -> Entry:
    """The sum of a student's scores. A missing hand-in counts as 0. A blank leaves it blank."""
    entries = {result.lesson: result.entries[student] for result in results}
    note = "; ".join(f"{lesson}: {entry.note}" for lesson, entry in entries.items() if entry.note)
    handed_in = [entry for entry in entries.values() if entry.note != ABSENT]
    if any(entry.raw is None for entry in handed_in):
        return Entry(note)
    return Entry(note, sum(entry.score or 0.0 for entry in handed_in))


def _entries(gradebook: api.Gradebook, assignment: api.Assignment) -> dict[str, Entry]:
    """Each graded hand-in's points, in one query: nbgrader's objects take one for each total."""
    tests = {
        cell.id
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells
        if cell.name not in {answer.name for answer in notebook.solution_cells}
    }
    submission, notebook = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
    grade = api.Grade.__table__
    query = (
        select(
            grade,
            submission.c.student_id,
            submission.c.timestamp,
            notebook.c.late_submission_penalty,
        )
        .select_from(submission.join(notebook).join(grade))
        .where(submission.c.assignment_id == assignment.id)
    )
    grades = defaultdict(list)
    for row in gradebook.db.execute(query):
        grades[row.student_id].append(row)
    entries = {}
    for student, rows in grades.items():
        scores = {
            r.cell_id: r.auto_score if r.manual_score is None else r.manual_score for r in rows
        }
        if any(scores.get(test) is None for test in tests):
            entries[student] = Entry(UNGRADED)
            continue
        raw = sum(
            scores[r.cell_id] + (r.extra_credit or 0.0)
            for r in rows
            if scores[r.cell_id] is not None
        )
        note = ""
        if None in scores.values():
            note = UNMARKED
        elif any(map(awaits_review, rows)):
            note = OUTDATED
        entries[student] = Entry(
            note, raw, rows[0].late_submission_penalty or 0.0, rows[0].timestamp
        )
    return entries
