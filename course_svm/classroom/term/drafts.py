"""What an LMS's sheet says against a hand-in, such as that it is a draft, kept in its receipt."""

from ..course import Course
from ..handins.receipt import Receipt
from ..lms import system_of
from ..lms.table import Member, Person, Table


def keep_doubts(course: Course, lesson: str, table: Table) -> None:
    """Record the doubts of a lesson's own sheet, and withdraw those that it no longer has."""
    system = system_of(table)
    receipts = {
        name: Receipt.read(course.submitted(name, lesson)) for name in course.students(lesson)
    }
    senders = [Person(Member(name), r) for name, r in receipts.items() if r.lms == system.name]
    for name, rows in (system.match(senders, table) or {}).items():
        receipt, said = receipts[name], system.doubts(table, table.rows[rows[0]])
        doubts = {subject: text for subject, text in (receipt.doubts | said).items() if text}
        if doubts != receipt.doubts:
            receipt.doubts = doubts
            receipt.write(course.submitted(name, lesson))
