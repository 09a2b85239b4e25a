"""The answers that a person marks, under codes that do not give their authors away."""

import hmac
import json
from dataclasses import dataclass

from nbformat import NotebookNode

from ....cells import is_own
from ...course import Course
from ...grading.standing import Standing
from ..parts import parts, version

Mark = tuple[float | None, str]  # points, and a comment
UNMARKED: Mark = (None, "")


@dataclass
class Answer:
    student: str
    question: str
    cells: list[NotebookNode]
    flags: list[str]  # why the answer may be elsewhere, or incomplete
    mark: Mark  # in the gradebook
    is_outdated: bool  # That mark was given to an earlier version.

    @property
    def version(self) -> str:
        return version(self.cells)

    @property
    def is_blank(self) -> bool:
        return not self.cells and not self.flags


def answers_of(standing: Standing) -> dict[str, Answer]:
    """A graded student's answers, by question."""
    result, marks = standing.result, standing.marks
    assert result and marks
    answers = {}
    for part in parts(result.notebook):
        if part.by_hand and (name := part.name) in marks.scores:
            cells = part.filled_in
            flags = [flag for flag in result.flags if _is_about(flag, name)]
            if flags and not cells:  # Any text that she added may be the answer.
                cells = [c for c in result.notebook.cells if is_own(c) and c.cell_type != "code"]
            mark = marks.manual.get(name), plain(marks.comments.get(name, ""))
            outdated = name in marks.outdated
            answers[name] = Answer(standing.student, name, cells, flags, mark, outdated)
    return answers


def _is_about(flag: str, name: str) -> bool:
    return flag.startswith((f"The written answer {name} ", f"{name} links "))


def plain(comment: str) -> str:
    """A comment as a browser's text box gives it back."""
    return "\n".join(comment.splitlines()).strip()


def code_for(course: Course, lesson: str, student: str) -> str:
    """It differs between courses and lessons, and cannot be worked out without the seed."""
    about = json.dumps([lesson, student]).encode()
    return hmac.new(str(course.seed).encode(), about, "sha256").hexdigest()[:10]
