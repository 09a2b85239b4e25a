"""One `collect` at a time, and a trace of any that did not finish."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ...files import write_whole
from ..course import Course


def class_lock(course: Course) -> FileLock:
    """Held while students are named and enrolled, so that a second command waits for the first."""
    return FileLock(course.root / "submitted" / ".lock")


def interrupted(course: Course, lesson: str) -> list[str]:
    """The paths of the downloads whose collecting began and has not ended."""
    path = _trace(course, lesson)
    return json.loads(path.read_bytes()) if path.exists() else []


@contextmanager
def traced(course: Course, lesson: str, download: Path) -> Iterator[None]:
    """The trace stays unless the body ends. A download that no longer exists is forgotten."""
    path, name = _trace(course, lesson), str(download.resolve())
    others = [each for each in interrupted(course, lesson) if each != name and Path(each).exists()]
    write_whole(path, json.dumps([*others, name]).encode())
    yield
    if others:
        write_whole(path, json.dumps(others).encode())
    else:
        path.unlink()


def _trace(course: Course, lesson: str) -> Path:
    return course.root / "submitted" / f".collecting-{lesson}.json"
