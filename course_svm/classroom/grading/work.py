"""A graded notebook, reduced to what the gradebook needs to know about each task."""

from dataclasses import dataclass

from nbgrader import utils

from ...cells import grade_id, is_answer, is_own, points
from ..reporting.parts import is_untouched, parts, version
from .result import Result


@dataclass(frozen=True)
class Work:
    """A student's work on one task. A person's score holds for one `version` and one maximum."""

    automatic: float | None  # None if a person must mark it
    version: str  # empty if she wrote nothing
    out_of: float
    by_hand: bool


def work_in(result: Result) -> dict[str, Work]:
    """Her work by grade id. Any of her code may affect any test, so it is every test's version."""
    if result.verdicts is None:
        return {}
    cells = {grade_id(cell): cell for cell in result.notebook.cells}
    code = [
        cell
        for cell in result.notebook.cells
        if cell.cell_type == "code"
        if is_own(cell) or (is_answer(cell) and not is_untouched(cell))
    ]
    of_code = version(sorted(code, key=lambda cell: cell.source)) if code else ""
    work = {}
    for part in parts(result.notebook):
        cell = cells[part.name]
        if not part.by_hand:
            work[part.name] = Work(result.verdicts[part.name].points, of_code, points(cell), False)
        elif filled_in := part.filled_in:
            work[part.name] = Work(None, version(filled_in), points(cell), True)
        else:  # nbgrader's task cells may stand for work outside the notebook.
            work[part.name] = Work(None if utils.is_task(cell) else 0.0, "", points(cell), True)
    return work
