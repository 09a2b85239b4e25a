"""The files that grading keeps for a student. None is ever seen half written."""

import dataclasses
import json
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode, v4

from ...files import write_whole
from ..course import Course
from .result import UNSORTED, Result, Verdict

_ENTRY = "course_svm"  # of a graded notebook's metadata


def _path(course: Course, student: str, lesson: str) -> Path:
    return course.autograded(student, lesson) / f"{lesson}.ipynb"


def read(course: Course, student: str, lesson: str) -> Result | None:
    """The stored result, if there is a sound one."""
    try:
        notebook = v4.to_notebook(json.loads(_path(course, student, lesson).read_bytes()))
        entry = notebook.metadata[_ENTRY]
        known = {f.name: entry[f.name] for f in dataclasses.fields(Result) if f.name in entry}
        result = Result(notebook, **known)
        if "doubts" not in entry and result.flags:  # Releases 1.0 and 2.0 had only flags.
            result.doubts[UNSORTED] = result.flags[0]
        if result.verdicts is not None:
            result.verdicts = {name: Verdict(**v) for name, v in entry["verdicts"].items()}
    except (OSError, ValueError, AttributeError, TypeError, KeyError):
        return None
    return result


def write(course: Course, student: str, lesson: str, result: Result) -> None:
    """Store a result as the notebook that Formgrader shows."""
    entry = {name: value for name, value in vars(result).items() if name != "notebook"}
    notebook = {**result.notebook, "metadata": {**result.notebook.metadata, _ENTRY: entry}}
    write_whole(_path(course, student, lesson), json.dumps(notebook, default=vars).encode())


def refusal(released: NotebookNode, flags: list[str]) -> Result:
    """The result for a hand-in that cannot be graded. Formgrader then shows only a notice."""
    notice = v4.new_markdown_cell(
        "# This hand-in could not be graded\n\nDo not mark it. The class report says why."
    )
    return Result(
        v4.new_notebook(cells=[notice], metadata=deepcopy(released.metadata)), flags=flags
    )
