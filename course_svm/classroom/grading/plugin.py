"""What `nbgrader autograde`, `generate_feedback` and Formgrader's buttons do in our courses."""

import fnmatch
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.plugins import ExportPlugin
from traitlets.config import Config

from ...errors import CourseError
from .. import settings
from ..course import Course
from ..nbgrader_compat import before_returning_feedback, take_over
from ..reporting import pages
from ..reporting.export import export_csv
from . import batch


def plug_in(c: Config) -> None:
    """Take over grading and feedback for the course that `c` configures."""
    c.CourseSVM.plugged_in = True
    take_over(Autograde, _autograde)
    take_over(GenerateFeedback, _generate_feedback)
    before_returning_feedback(_generate_feedback)
    c.ExportApp.plugin_class = FinalScores


class FinalScores(ExportPlugin):
    """`nbgrader export`, which by itself would write open scores too, and 0 for ungraded work."""

    def export(self, gradebook: Any) -> None:
        try:
            path, remarks = export_csv(
                Course.open(self.parent.coursedir.root),
                *map(str, self.assignment),
                to=Path(self.to or "grades.csv"),
                students=set(map(str, self.student)),
            )
        except CourseError as error:
            self.parent.fail("%s", error)
        self.log.info("%s", "\n".join([*remarks, f"Wrote {path}"]))


def _chosen(app: Any) -> tuple[Course, str, list[str]]:
    """The course, the lesson and the students that nbgrader was asked for."""
    place = app.coursedir
    settings.refuse_other_folders(app.config)
    course = Course.open(place.root)
    lesson = course.lesson(place.assignment_id)
    students = [
        student
        for student in course.students(lesson)
        if student == place.student_id or fnmatch.fnmatchcase(student, place.student_id)
        if student not in place.student_id_exclude.split(",")
    ]
    return course, lesson, students


def _autograde(app: Autograde) -> None:
    course, lesson, students = _chosen(app)
    if not app.create_student:
        with course.gradebook() as gradebook:
            if unknown := set(students) - {student.id for student in gradebook.students}:
                raise CourseError(f"Not in the gradebook: {', '.join(sorted(unknown))}.")
    summary = batch.grade(
        course, lesson, students=students, force=app.force, config=app.config, warn=app.log.warning
    )
    for row in summary.rows:
        for note in row.notes:
            app.log.info("%s: %s", row.student, note)
    _log_flags(app, summary.rows)
    if ungraded := [row.student for row in summary.rows if row.score is None]:
        raise CourseError(f"Left ungraded: {', '.join(ungraded)}.")


def _generate_feedback(app: Any) -> None:
    course, lesson, students = _chosen(app)
    rows = pages.refresh(course, lesson, students, app.config)
    _log_flags(app, [row for row in rows if row.score is None])
    app.log.info("Pages of feedback written: %d", len(rows))


def _log_flags(app: Any, rows: list[pages.StudentRow]) -> None:
    for row in rows:
        for flag in row.flags:
            app.log.warning("%s: %s", row.student, flag)
