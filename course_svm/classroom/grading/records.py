"""What nbgrader's tables have no column for, in one more table of the same gradebook."""

from typing import Any

from sqlalchemy import JSON, Column, Connection, MetaData, String, Table, delete, insert, select
from sqlalchemy.schema import CreateTable

CLASS = ""  # in place of a student, for a record about the whole assignment

# The kinds of record. Gradebooks store these names.
SEED = "seed"  # a digest of the seed with which the assignment was released
TASKS = "tasks"  # the tasks that are dropped, or that give everyone full marks
GRADED = "graded"  # the version of her work on each task, when it was last graded
POINTS = "points"  # the reason for each score that `adjust` set
ACCEPTED = "accepted"  # the doubts about a hand-in that the instructor has accepted
UNTIL = "until"  # the date at which an extension ends

_TABLE = Table(
    "course_svm_record",
    MetaData(),
    Column("assignment_id", String(32), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("kind", String(32), primary_key=True),
    Column("content", JSON, nullable=False),
)


class Records:
    """One assignment's records. Each is a dict, found by its student and its kind."""

    def __init__(self, db: Connection, assignment_id: str) -> None:
        db.execute(CreateTable(_TABLE, if_not_exists=True))
        rows = db.execute(select(_TABLE).filter_by(assignment_id=assignment_id))
        self._assignment_id = assignment_id
        self._contents = {(row.student_id, row.kind): row.content for row in rows}

    def get(self, student: str, kind: str) -> dict[str, Any]:
        """A copy of the record, which is empty if there is none."""
        return dict(self._contents.get((student, kind), {}))

    def put(self, db: Connection, student: str, kind: str, content: dict[str, Any]) -> None:
        """Replace the record within the transaction `db`."""
        if content == self.get(student, kind):
            return
        key = {"assignment_id": self._assignment_id, "student_id": student, "kind": kind}
        if (student, kind) in self._contents:
            db.execute(delete(_TABLE).filter_by(**key))
        db.execute(insert(_TABLE), key | {"content": content})
        self._contents[student, kind] = content
