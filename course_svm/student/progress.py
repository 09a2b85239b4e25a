"""How far a student is, read from the results saved in her notebooks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..cells import (
    STILL_BORROWED,
    UNANSWERED,
    Cell,
    checked_exercise,
    grade_id,
    is_answer,
    points,
    source_of,
)
from ..errors import CourseError
from . import editions
from .notebooks import Notebook, originals, places, read
from .workspace import EARLIER


@dataclass(frozen=True)
class Progress:
    """One notebook, under its lesson's name unless it was renamed or moved."""

    name: str
    exercises: list[str]
    next_task: str
    passed: set[str] = field(default_factory=set)
    outdated: bool = False
    points: str = ""  # of a review or the mock exam, such as "26/29"
    borrowed: Sequence[str] = ()


def progress(folder: Path) -> list[Progress]:
    """A row for each notebook that holds a lesson, and for each lesson that has no notebook."""
    lessons = {place: blank for place, blank in originals().items() if _checks(blank)}
    exercises = {place: list(_checks(blank)) for place, blank in lessons.items()}
    rows: dict[Path, list[Progress]] = {place: [] for place in lessons}
    others = []
    for place in places(folder):
        if place.parts[0] == EARLIER:
            continue
        copy = read(folder / place)
        if copy is None:
            if place in lessons:
                problem = f"cannot read {place.name}: it is not a whole notebook"
                rows[place].append(Progress(place.stem, exercises[place], problem))
            continue
        lesson = place if place in lessons else _lesson_of(copy, exercises)
        if lesson:
            name = place.stem if place == lesson else place.as_posix()
            outdated = editions.is_outdated(copy, lesson, lessons[lesson])
            # The original lists the tasks, so that a deleted check still counts as one to do.
            original = copy if outdated else lessons[lesson]
            row = _row(name, copy, original, outdated)
            if any(cell.get("id") == "results" for cell in lessons[lesson]["cells"]):
                row = replace(row, points=_points(copy, original))
            rows[lesson].append(row)
        elif _checks(copy):
            others.append(_row(place.as_posix(), copy, copy, outdated=False))
    if not any(rows.values()) and not others:
        raise CourseError(
            f"{folder} holds no lessons: name your workspace, or run `course-svm lab`"
        )
    for place, found in rows.items():
        if not found:
            found.append(Progress(place.stem, exercises[place], "missing: run `course-svm lab`"))
    return [row for found in rows.values() for row in found] + others


def _checks(notebook: Notebook) -> dict[str, Cell]:
    return {name: cell for cell in notebook["cells"] if (name := checked_exercise(cell))}


def _lesson_of(copy: Notebook, exercises: dict[Path, list[str]]) -> Path | None:
    """The lesson that has all of this notebook's exercises, if they are most of that lesson's."""
    hers = set(_checks(copy))
    for place, names in exercises.items():
        if hers <= set(names) and 2 * len(hers) >= len(names):
            return place
    return None


def _row(name: str, copy: Notebook, original: Notebook, outdated: bool) -> Progress:
    checks, cells = _checks(copy), {grade_id(cell): cell for cell in copy["cells"]}
    passed, borrowed = set(), _borrowed(copy)
    core: list[str] = []
    optional: list[str] = []
    for cell, is_optional in _with_optional(original):
        left = optional if is_optional else core
        if exercise := checked_exercise(cell):
            if _earned(checks.get(exercise, {})) == points(cell):
                passed.add(exercise)
            elif exercise in borrowed:
                left.append(f"{exercise} (borrowed)")
            else:
                left.append(exercise + _note(checks.get(exercise)))
        elif is_answer(cell) and points(cell) and _is_blank(cells.get(grade_id(cell))):
            left.append(f"the written answer ({grade_id(cell)})")
    if core:
        next_task = core[0]
    elif optional:
        next_task = f"optional: {optional[0]}"
    else:
        next_task = "done"
    names = list(_checks(original))
    still = [each for each in names if each in borrowed - passed]
    return Progress(name, names, next_task, passed, outdated, borrowed=still)


def _points(copy: Notebook, original: Notebook) -> str:
    checks, tasks = _checks(copy), _checks(original)
    earned = sum(_earned(checks.get(name, {})) for name in tasks)
    return f"{round(earned, 2):g}/{sum(map(points, tasks.values())):g}"


def _with_optional(notebook: Notebook) -> Iterator[tuple[Cell, bool]]:
    """Each cell, and whether it stands under a heading that is marked as optional."""
    headings: dict[int, str] = {}
    for cell in notebook["cells"]:
        if cell.get("cell_type") == "markdown" and not is_answer(cell):
            for marks, title in re.findall(r"(?m)^(#+) (.*)", source_of(cell)):
                headings = {level: text for level, text in headings.items() if level < len(marks)}
                headings[len(marks)] = title
        yield cell, any("optional)" in title for title in headings.values())


def _is_blank(cell: Cell | None) -> bool:
    return cell is None or cell["source"].strip() in UNANSWERED


def _earned(check: Cell) -> float:
    """The points that a check's saved output shows."""
    shown = (output.get("data", {}).get("text/plain", "") for output in check.get("outputs", []))
    numbers = (text for text in map("".join, shown) if re.fullmatch(r"\d+\.\d+", text))
    return max(map(float, numbers), default=0)


def _borrowed(copy: Notebook) -> set[str]:
    """The names that the outputs of `borrow` and of later checks call borrowed."""
    outputs = [output for cell in copy["cells"] for output in cell.get("outputs", [])]
    texts = (each.get("text") or each.get("data", {}).get("text/html", "") for each in outputs)
    text = "\n".join(map("".join, texts))
    lists = re.findall(rf"{STILL_BORROWED} ([\w, ]+)", text)
    return {*re.findall(r"\b(\w+)(?: is|:) borrowed", text), *", ".join(lists).split(", ")}


def _note(check: Cell | None) -> str:
    if check is None:
        return " (its check was deleted)"
    if any(output.get("ename") == "NameError" for output in check.get("outputs", [])):
        return " (its check ran before the cells above it: choose Run > Run All Cells, and save)"
    return ""
