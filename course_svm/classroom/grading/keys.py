"""What a result was made from: the hand-in's files, the assignment, and the run's conditions.

A result is stale when one of the first two has changed. A change of conditions only makes `grade`
run the notebook again.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ...cells import grade_id, is_figure, is_test
from ...errors import CourseError
from ..course import SETTINGS, Course
from ..handins.archives import folder_files
from ..handins.reading import read_notebook
from .gradebook import Ledger
from .records import CLASS, SEED

_PACKAGE = Path(__file__).parents[2]


def seed_record(course: Course) -> dict[str, str]:
    return {"digest": hashlib.sha256(str(course.seed).encode()).hexdigest()}


def refuse_another_seed(course: Course, ledger: Ledger) -> None:
    """Under another seed, each student would be judged on a variant that she never saw."""
    if ledger.records.get(CLASS, SEED) not in ({}, seed_record(course)):
        raise CourseError(
            f"{ledger.lesson} was released with another seed than the one in {SETTINGS}. Restore "
            "that file from a backup."
        )


def conditions_key(course: Course, lesson: str, timeout: float, confined: bool) -> str:
    """Changes with the time limit, the confinement, the released text and this package's code."""
    digest = hashlib.sha256(repr((float(timeout), confined)).encode())
    for path in (course.released(lesson), *sorted(_PACKAGE.rglob("*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def assignment_key(course: Course, ledger: Ledger) -> str:
    """Changes with the code, tests, points, exercises, data and seed. Empty without a whole kit."""
    if course.last_release(ledger.lesson) != course.release(ledger.lesson):
        return ""
    try:
        released = read_notebook(course.released(ledger.lesson))
    except CourseError:
        return ""
    cells = released.cells
    code = [cell.source for cell in cells if cell.cell_type == "code" and not is_figure(cell)]
    tests = [ledger.sources.get(grade_id(cell)) for cell in cells if is_test(cell)]
    files = files_key(course.solutions(ledger.lesson), but=f"{ledger.lesson}.ipynb")
    parts = [code, tests, ledger.points, files, course.seed, course.follow_through]
    parts += [each.digest() for each in course.own_tasks(ledger.lesson, released)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def files_key(folder: Path, but: str = "") -> str:
    digest = hashlib.sha256()
    with suppress(CourseError, OSError):  # Reading the hand-in will say what is wrong with it.
        for file in (file for file in folder_files(folder) if file.name != but):
            digest.update(json.dumps(file.name).encode())
            with suppress(CourseError):
                digest.update(hashlib.sha256(file.read()).digest())
    return digest.hexdigest()
