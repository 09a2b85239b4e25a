"""Rebuild a hand-in on the released notebook, so that only the student's own work comes from it.

The result has the instructor's cells in the instructor's order, with the answers filled in. A cell
that the student added stands before the cell that followed it in the hand-in.
As in `answers`, `i` numbers the student's cells, and `place` the instructor's.
"""

from copy import deepcopy
from dataclasses import dataclass, field

from nbformat import NotebookNode, from_dict

from ...cells import grade_id, is_answer, is_figure, is_test, points
from . import definitions
from .answers import Answers, prose
from .retired import without_retired

MARKERS = "It has BEGIN SOLUTION markers, which only the solutions have."


@dataclass
class HandIn:
    """A notebook ready to grade, or None.

    `script` has its code cells in the order of the student's own notebook. `notes` are repairs
    made, and `flags` need a person.
    `doubts` are the flags that keep the score open, each by its subject: a task's grade id, or
    words such as "the files".
    """

    notebook: NotebookNode | None
    script: list[NotebookNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)


def repair(notebook: NotebookNode, released: NotebookNode) -> HandIn:
    """The released notebook, filled in with the work in `notebook`. Neither is changed."""
    work = Answers(without_retired(notebook.cells, released), released.cells)
    cells, script = _rebuild(work)
    for number, cell in enumerate(cells):
        if released.nbformat_minor >= 5:
            cell.setdefault("id", f"own-cell-{number}")
    rebuilt = NotebookNode(released, cells=cells, metadata=deepcopy(released.metadata))
    hand_in = HandIn(rebuilt, script, work.notes, [*work.flags, *work.doubts.values()])
    hand_in.doubts = work.doubts
    return hand_in


def has_markers(notebook: NotebookNode) -> bool:
    """Whether a cell has the marker of a solution, which no released notebook has."""
    return any("BEGIN SOLUTION" in cell.source for cell in notebook.cells)


def _rebuild(work: Answers) -> tuple[list[NotebookNode], list[NotebookNode]]:
    """The cells in the lesson's order, and the code among them in the student's."""
    filled = [_fill(work, place) for place in range(len(work.given))]
    before: dict[int, list[NotebookNode]] = {}
    waiting: list[NotebookNode] = []
    script: list[NotebookNode] = []
    for i, origin in enumerate(work.origin):
        answered = [place for place, found in work.found.items() if i in found]
        hers = [filled[answered[0]]] if answered else _own(work, i)
        if not answered:
            waiting += hers
        if (anchor := answered[0] if answered else origin) is not None:
            before.setdefault(anchor, []).extend(waiting)
            waiting = []
        script += hers if origin is None else _in_running_order(filled[origin], hers, work.cells[i])
    cells = [cell for p, ours in enumerate(filled) for cell in (*before.get(p, ()), ours)]
    return cells + waiting, [cell for cell in script if cell.cell_type == "code"]


def _own(work: Answers, i: int) -> list[NotebookNode]:
    """What is the student's own in a cell that is no answer: a cell, or nothing."""
    cell, place = work.cells[i], work.origin[i]
    if place is not None:
        kept = (work.given[place], *(work.cells[k] for k in work.found.get(place, ())))
        if cell.source.strip() in {other.source.strip() for other in kept}:
            return []
    marks: dict[str, object] = {"course_svm": {"own": True}}
    if place is None and grade_id(cell) and cell.cell_type == "code":
        marks["course_svm"] = {"own": True, "retired": True}  # her answer to a deleted task
    if place is not None and not is_answer(given := work.given[place]):
        if cell.cell_type != "code":
            return []
        if is_figure(given):
            if definitions.bound(cell.source) <= definitions.bound(given.source):
                return []
            marks["tags"] = ["figure"]
    own = {"cell_type": cell.cell_type, "metadata": marks, "source": cell.source}
    if cell.cell_type == "code":
        own |= {"execution_count": None, "outputs": []}
    elif cell.get("attachments"):
        own["attachments"] = cell.attachments
    return [from_dict(own)] if cell.source.strip() else []


def _fill(work: Answers, place: int) -> NotebookNode:
    cell, found = deepcopy(work.given[place]), work.found.get(place)
    if found and cell.cell_type == "code":
        cell.source = work.cells[found[0]].source
    elif found:
        question = work.given[place - 1].source.strip()
        texts = (prose(work.cells[i]) or work.cells[i].source for i in found)
        texts = (text.removeprefix(question).strip() for text in texts)
        cell.source = "\n\n".join(dict.fromkeys(texts))
        for i in found:
            if attachments := work.cells[i].get("attachments"):
                cell.attachments = {**cell.get("attachments", {}), **attachments}
    elif cell.cell_type == "code" and is_figure(cell):
        for i in work.copies(place):
            cell.outputs = deepcopy(work.cells[i].get("outputs")) or cell.outputs
    elif is_test(cell):
        full = repr(points(cell))
        if any(full in work.cells[i].get("results", ()) for i in work.copies(place)):
            cell.metadata["course_svm"] = {"passed": True}  # on her computer, by her word
    return cell


def _in_running_order(
    ours: NotebookNode, hers: list[NotebookNode], saved: NotebookNode
) -> list[NotebookNode]:
    """What runs where she `saved` a cell of ours, perhaps edited. Tests and set-up always do."""
    if is_answer(ours):
        return [ours] if saved.source == ours.source else hers
    return [*hers, ours] if is_test(ours) else [ours, *hers]
