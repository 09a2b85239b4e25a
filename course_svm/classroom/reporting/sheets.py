"""The copy of an LMS's sheet. Each export fills in all its columns again, with today's scores."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ...wording import listed
from ..course import Course
from ..lms.filling import fill
from ..lms.sheet_file import SheetFile
from ..term.results import Term
from ..term.worksheet import keep_worksheet
from .export import sheet_scores


@dataclass
class Column:
    """What was asked for one column. Without a `lesson`, it holds the term's totals."""

    title: str
    lesson: str | None
    scale: bool | float
    with_penalties: bool


def export_into(
    course: Course,
    lesson: str | None,
    path: Path,
    column: str,
    *,
    scale: bool | float = False,
    encoding: str | None = None,
    with_penalties: bool = False,
) -> tuple[Path, list[str]]:
    """Write a copy of the sheet, with a lesson's scores in `column`, or else the term's totals."""
    sheet = SheetFile.read(path, column, encoding)
    table, copy = sheet.table(), path.with_stem(f"{path.stem}-filled")
    asked = Column(table.grade(table.titles), lesson, scale, with_penalties)
    source = hashlib.sha256(path.read_bytes()).hexdigest()
    source_before, columns = _read_record(copy)
    earlier = [other for other in columns if other.title != asked.title]

    if lesson:
        keep_worksheet(course, lesson, table)
    term = Term(course)
    given = sheet_scores(term, lesson)
    if not given.scores and earlier == columns:
        raise CourseError(f"Nobody has handed anything in for {given.what} yet.")
    remarks = fill(sheet, given, scale, with_penalties)

    if source != source_before:  # A new download may hold newer grades than ours.
        titles, earlier = [other.title for other in earlier], []
        remarks += listed(f"{path} has changed, so these columns are now as it has them", titles)
    kept = [asked]
    for other in earlier:
        try:
            sheet.select(other.title)
            scores = sheet_scores(term, other.lesson)
            remarks.append(fill(sheet, scores, other.scale, other.with_penalties)[0])
            kept.append(other)
        except CourseError as error:
            remarks.append(f"The column {other.title!r} is no longer filled in. {error}")
    write_whole(copy, sheet.grid.to_bytes())
    record = {"source": source, "columns": [asdict(each) for each in kept]}
    write_whole(_record(copy), json.dumps(record, indent=1).encode())
    return copy, remarks


def _record(copy: Path) -> Path:
    return copy.with_name(f".{copy.name}.json")


def _read_record(copy: Path) -> tuple[str, list[Column]]:
    """The digest of the sheet that a copy was made from, and the columns that were filled in."""
    path = _record(copy)
    if not (copy.exists() and path.exists()):
        return "", []
    try:
        saved = json.loads(path.read_bytes())
        return saved["source"], [Column(**column) for column in saved["columns"]]
    except (ValueError, TypeError, KeyError) as error:
        raise CourseError(f"{path} is damaged. Delete it, and export each column again.") from error
