"""The points that a student has earned in a review or in the mock exam."""

import json
import sys
from typing import Any

from ..cells import checked_exercise
from ..tasks.closed_book import in_kit
from ..tasks.page import Page
from ..tasks.variants import NO_ID, STUDENT_ID, student_of
from ..wording import counted, in_words, unknown
from . import redefinitions
from .causes import Checked
from .references import Borrowed, declared


def results(notebook: str) -> Page:
    """Your points for each task of one of the course's notebooks, and the lessons to read again.

    It judges the answers that the kernel holds now. A kit cannot, and says so.

    >>> str(results("04b_review")) == NO_ID
    True
    """
    if in_kit():
        return Page("This kit cannot judge your results. Your feedback will show your points.")
    namespace = sys._getframe(1).f_globals
    names = _tasks_of(notebook)
    if any(declared(name).pool for name in names) and not student_of(namespace.get(STUDENT_ID)):
        return Page(NO_ID)
    rows, total, most = [], 0.0, 0.0
    again: dict[str, None] = {}
    for name in names:
        (earned, note), worth = _earned(name, namespace.get(name)), declared(name).points
        link = _link(name) if earned < worth else ""
        rows.append(f"| `{name}` | {round(earned, 2):g} of {worth:g}{note} | {link} |")
        total, most, again[link] = total + earned, most + worth, None
    verdict = f"**You have {round(total, 2):g} of {counted(most, 'point')}.**"
    if links := [link for link in again if link]:
        verdict += f" Read {in_words(links)} again."
    return Page("\n".join(["| Task | Points | Read again |", "|:--|:--|:--|", *rows, "", verdict]))


def _tasks_of(notebook: str) -> list[str]:
    from ..material import NOTEBOOKS

    paths = {path.stem: path for path in NOTEBOOKS.glob("*/*.ipynb")}
    if notebook not in paths:
        raise ValueError(unknown(notebook, paths, "notebook"))
    cells = json.loads(paths[notebook].read_bytes())["cells"]
    return [name for cell in cells if (name := checked_exercise(cell))]


def _earned(name: str, answer: Any) -> tuple[float, str]:
    """An answer's points, and why it has none if it was not judged."""
    if isinstance(answer, Borrowed):
        return 0, " (borrowed)"
    if answer is None or redefinitions.outdated(answer):
        return 0, " (its cell has not run)"
    report = Checked(name, answer, hidden=True).report
    return report.points, "" if report.attempted else " (not attempted)"


def _link(name: str) -> str:
    from ..catalog import lesson_of

    lesson = lesson_of(name)
    return f"[lesson {lesson.partition('_')[0].lstrip('0')}](../{lesson}/{lesson}.ipynb)"
