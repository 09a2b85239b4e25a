"""More time for a student or a team, kept where nbgrader keeps it: on the submission's row."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from nbgrader import api
from sqlalchemy import Connection, Row, insert, select, update

from ...errors import CourseError
from ..course import Course
from ..lms.table import Member
from .authors import Authors
from .roster import enrol, find_student, read_roster

_ASSIGNMENTS, _SUBMISSIONS = api.Assignment.__table__, api.SubmittedAssignment.__table__


def extend(
    course: Course, lesson: str, who: str, by: timedelta | datetime | None
) -> tuple[list[str], datetime]:
    """Set an extension, as a length or as its end. Returns whom it covers, and their due date."""
    enrol(course, map(Member, course.students(lesson)))
    authors = Authors.of(course, lesson, read_roster(course))
    teams = authors.lesson_roster.teams
    if (team := authors.lesson_roster.team_called(who)) is None:
        who = find_student(course, who).id
        team = teams.get(who)
    students = [student for student in teams if teams[student] == team] or [who]
    with course.gradebook() as gradebook, gradebook.engine.begin() as db:
        assignment = _assignment(db, lesson)
        if assignment is None or assignment.duedate is None:
            raise CourseError(
                f"{lesson} has no due date. Give it one: course-svm release {lesson} --due TIME"
            )
        due = assignment.duedate.replace(tzinfo=UTC)
        if by is None:
            return students, due + _granted(db, assignment).get(students[0], timedelta())
        length = by - due if isinstance(by, datetime) else by
        if length < timedelta():
            raise CourseError(f"That is before {lesson} is due: {due.astimezone():%F %T %Z}.")
        folders = [folder for student in students for folder in authors.hand_ins(student)]
        _grant(db, assignment, dict.fromkeys([*students, *folders], length))
    return students, due + length


def carry_extensions(course: Course, lesson: str) -> None:
    """Give each hand-in the longest extension among those for whom it counts."""
    authors = Authors.of(course, lesson, read_roster(course))
    with course.gradebook() as gradebook, gradebook.engine.begin() as db:
        if assignment := _assignment(db, lesson):
            granted, longer = _granted(db, assignment), {}
            for student, length in sorted(granted.items(), key=lambda item: item[1]):
                for folder in authors.hand_ins(student):
                    if length > granted.get(folder, timedelta()):
                        longer[folder] = length
            _grant(db, assignment, longer)


def _assignment(db: Connection, lesson: str) -> Row | None:
    return db.execute(select(_ASSIGNMENTS).filter_by(name=lesson)).first()


def _granted(db: Connection, assignment: Row) -> dict[str, timedelta]:
    rows = db.execute(select(_SUBMISSIONS).filter_by(assignment_id=assignment.id))
    return {row.student_id: row.extension for row in rows if row.extension}


def _grant(db: Connection, assignment: Row, lengths: Mapping[str, timedelta]) -> None:
    for student, length in lengths.items():
        key = {"assignment_id": assignment.id, "student_id": student}
        change = update(_SUBMISSIONS).filter_by(**key).values(extension=length or None)
        if not db.execute(change).rowcount and length:
            db.execute(insert(_SUBMISSIONS), key | {"extension": length})
