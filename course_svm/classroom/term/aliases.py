"""A student's further ids, such as her login. nbgrader's table has no place for them."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ..course import Course
from ..lms.system import IDS
from ..lms.table import Table, plain_id


def aliases_in(table: Table, texts: list[str]) -> set[str]:
    """Every id in a sheet's row."""
    titles = (*IDS, "SIS User ID", "SIS Login ID")
    return {plain_id(table.text(texts, title)) for title in titles} - {""}


def read_aliases(course: Course) -> dict[str, set[str]]:
    """The ids that the imported sheets gave each student."""
    path = _path(course)
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        return {student: set(map(str, names)) for student, names in saved.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged. Delete it, and import the roster again.") from error


def add_aliases(course: Course, found: Mapping[str, set[str]]) -> None:
    known = read_aliases(course)
    merged = {s: sorted(known.get(s, set()) | found.get(s, set())) for s in known | dict(found)}
    write_whole(_path(course), json.dumps(merged, indent=1, ensure_ascii=False).encode())


def _path(course: Course) -> Path:
    return course.root / "rosters" / "all.ids.json"
