"""The cells of an assignment that come from no lesson: its set-up, and tasks that write theirs."""

from collections.abc import Iterable
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ...tasks import variants
from ...tasks.task import Cells, Task

_ID_TEXT = f"""\
## Your student id

The problems below are for pencil and paper, and your numbers follow from your student id. In the \
next cell, replace `raise NotImplementedError()` by a line such as `return "{variants.SAMPLE}"`, \
with your own id in the quotes, and run it. If you study on your own, any name will do. \
Do not change the id afterwards: your problems would change with it.

Type each result as a fraction such as `1 / 3`, a root such as `2**0.5`, or a decimal with three \
digits after the point. All parts of a problem are worth the same. If this notebook came from your \
instructor with a kit, a problem's check tests only the form of your answer. The values are judged \
in grading."""
_ID_CODE = f'''\
def {variants.STUDENT_ID}():
    """Your student id, in quotes."""
    ### BEGIN SOLUTION
    return "{variants.EXAMPLE}"
    ### END SOLUTION'''


def _nbgrader_cell(grade_id: str, source: str, **marks: Any) -> NotebookNode:
    """A code cell with nbgrader's metadata. Each of its `marks` is false unless it is given."""
    plain = {"grade": False, "locked": False, "solution": False, "task": False}
    marks = plain | {"grade_id": grade_id, "schema_version": 3} | marks
    return new_code_cell(source, id=grade_id, metadata={"nbgrader": marks})


def setup_cell(source: str) -> NotebookNode:
    return _nbgrader_cell("setup", source, locked=True)


def imports_cell(written: Iterable[Cells]) -> NotebookNode:
    """The set-up of tasks that wrote their own cells."""
    written = list(written)
    ours = "check, problem" if any(cells.statement for cells in written) else "check"
    lines = dict.fromkeys(line for cells in written for line in cells.setup)
    return setup_cell("\n".join([*lines, f"from course_svm import {ours}"]))


def id_cells() -> list[NotebookNode]:
    """The cells that ask for the student's id. They come once, before the first problem."""
    return [
        new_markdown_cell(_ID_TEXT, id="about_student_id"),
        _nbgrader_cell(variants.STUDENT_ID, _ID_CODE, solution=True),
    ]


def cells_of(task: Task, cells: Cells) -> list[NotebookNode]:
    """The `cells` that a task wrote, and its test. One with variants needs `id_cells` above it."""
    name = task.name
    test = (
        f'check("{name}", {name})\n### BEGIN HIDDEN TESTS\n'
        f'check("{name}", {name}, hidden=True)\n### END HIDDEN TESTS'
    )
    statement = new_code_cell(
        cells.statement, id=f"statement_{name}", metadata={"tags": ["figure"]}
    )
    return [
        new_markdown_cell(cells.text, id=f"task_{name}"),
        *([statement] if cells.statement else []),
        _nbgrader_cell(name, cells.answer, solution=True),
        _nbgrader_cell(f"test_{name}", test, grade=True, locked=True, points=task.points),
    ]
