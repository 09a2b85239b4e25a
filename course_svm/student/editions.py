"""Which edition of a notebook a student has, and moving her work into a new one.

An edition is a fingerprint of the blank notebook's text. A copy carries it in its metadata, with
a digest of each cell. Those tell the course's cells from the ones that she wrote or changed.
"""

import hashlib
import json
from copy import deepcopy
from pathlib import Path
from typing import Any

from ..cells import Cell, grade_id, is_answer, is_test, source_of
from .notebooks import Notebook

_KEY = "course_svm_edition"
_CELLS_KEY = "course_svm_cells"
# Copies from release 1.0 carry no edition, and those from 1.0 and 2.0 no list of cells.
_FIRST_EDITIONS = json.loads(Path(__file__).with_name("first_editions.json").read_bytes())


def fingerprint(notebook: Notebook) -> str:
    """Running and saving a notebook does not change this, nor does an empty cell at its end."""
    texts = [text for cell in notebook["cells"] if (text := source_of(cell).strip())]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def stamped(original: Notebook) -> Notebook:
    copy = deepcopy(original)
    copy["metadata"][_KEY] = fingerprint(original)
    copy["metadata"][_CELLS_KEY] = " ".join(map(_digest, original["cells"]))
    return copy


def _digest(cell: Cell) -> str:
    return hashlib.sha256(source_of(cell).strip().encode(errors="replace")).hexdigest()[:8]


def is_untouched(copy: Notebook, place: Path) -> bool:
    return fingerprint(copy) == _edition(copy, place)


def is_outdated(copy: Notebook, place: Path, original: Notebook) -> bool:
    current = fingerprint(original)
    return fingerprint(copy) != current and _edition(copy, place) not in (current, None)


def _edition(copy: Notebook, place: Path) -> str | None:
    return copy["metadata"].get(_KEY) or _FIRST_EDITIONS.get(place.stem, {}).get("edition")


def with_work(original: Notebook, copy: Notebook, place: Path) -> Notebook:
    """The new edition with her answers, her checks' results, and each cell that she wrote in."""
    updated = stamped(original)
    add_work(updated, copy["cells"], own_cells(copy, place, original))
    return updated


def own_cells(copy: Notebook, place: Path, original: Notebook) -> list[Cell]:
    """The cells that she wrote in: neither her edition nor the new one has their text."""
    earlier = copy["metadata"].get(_CELLS_KEY) or _FIRST_EDITIONS.get(place.stem, {}).get("cells")
    ours = {*str(earlier).split(), *map(_digest, original["cells"])}
    return [cell for cell in copy["cells"] if cell["source"].strip() and _digest(cell) not in ours]


def add_work(notebook: Notebook, work: list[Cell], own: list[Cell]) -> None:
    """Put into `notebook` the checks' results in `work`, and those of its cells that are `own`."""
    cells, mark = notebook["cells"], fingerprint({"cells": work})
    by_name = {grade_id(cell): cell for cell in cells if grade_id(cell)}
    position = 0  # below the last cell that both editions have
    for hers in work:
        is_hers = hers in own
        cell = by_name.pop(grade_id(hers), None)
        position = cells.index(cell) + 1 if cell else _below_text(cells, position, hers)
        if cell and is_test(cell):
            cell["outputs"] = hers.get("outputs", [])
        if cell and is_answer(cell) and is_hers:
            cell["source"] = hers["source"]
            if "attachments" in hers and cell["cell_type"] == "markdown":
                cell["attachments"] = hers["attachments"]
        elif is_hers:
            cells.insert(position, _as_own(hers, f"own-{mark}-{len(cells)}"))
            position += 1


def _below_text(cells: list[Cell], position: int, hers: Cell) -> int:
    """The place below the cell with the id of `hers`, or `position` if a task comes first."""
    for index, cell in enumerate(cells[position:], start=position):
        if grade_id(cell):
            break
        if cell.get("id") == hers.get("id"):
            return index + 1
    return position


def _as_own(cell: Cell, identifier: str) -> dict[str, Any]:
    """A copy with no role in grading. Both halves of a cell that she split have one grade id."""
    return {**cell, "id": identifier, "metadata": {}}
