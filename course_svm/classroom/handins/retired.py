"""Cells that an older kit had, and that the assignment no longer has."""

import hashlib

from nbformat import NotebookNode

from ...cells import grade_id, parse_test
from .origins import origins

_ENTRY = "course_svm_retired"  # of the released notebook's metadata


def note_retired(released: NotebookNode, last: NotebookNode) -> None:
    """Let a new release remember the cells that the `last` one, or one before it, had."""
    retired = {*last.metadata.get(_ENTRY, ()), *map(_digest, last.cells)}
    if retired := retired - set(map(_digest, released.cells)):
        released.metadata[_ENTRY] = sorted(retired)


def without_retired(cells: list[NotebookNode], released: NotebookNode) -> list[NotebookNode]:
    """Her cells without the texts, tests and written answers of tasks that were deleted.

    Code that she wrote for such a task stays, since her other answers may call it.
    """
    digests, current = set(released.metadata.get(_ENTRY, ())), set(map(grade_id, released.cells))
    if not digests and current.issuperset(map(grade_id, cells)):
        return cells
    kept, is_retired = [], False
    for cell, origin in zip(cells, origins(cells, released.cells)):
        if origin is not None:
            is_retired = False
        elif grade_id(cell) and cell.cell_type != "code":  # It belongs to the question above it.
            is_retired = is_retired or _digest(cell) in digests
        else:
            is_retired = _digest(cell) in digests or (bool(grade_id(cell)) and _is_check(cell))
        if not is_retired:
            kept.append(cell)
    return kept


def _digest(cell: NotebookNode) -> str:
    return hashlib.sha256(cell.source.strip().encode()).hexdigest()[:12]


def _is_check(cell: NotebookNode) -> bool:
    try:
        return parse_test(cell.source).exercise is not None
    except ValueError:
        return False
