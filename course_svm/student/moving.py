"""Her work on a section that a new edition has moved into another lesson."""

import re
import symtable
from pathlib import Path

from ..cells import Cell, grade_id, is_answer
from . import editions
from .notebooks import Notebook


def moved_section(copy: Notebook, original: Notebook, other: Notebook) -> slice | None:
    """The cells of her copy that are now in the `other` lesson, with those between them."""
    gone = set(map(_name, other["cells"])) - set(map(_name, original["cells"]))
    places = [k for k, cell in enumerate(copy["cells"]) if _name(cell) in gone]
    if not any(is_answer(copy["cells"][k]) for k in places):
        return None
    return slice(places[0], places[-1] + 1)


def move(
    copy: Notebook, own: list[Cell], section: slice, there: Notebook, place: Path, blank: Notebook
) -> bool:
    """Take a section out of `copy`, and put its work into `there`. Returns whether it had any.

    `own` are the cells of `copy` that she wrote in. An answer that she has given `there` stays.
    A cell with a definition is kept wherever an answer uses it.
    """
    cells, leaving = copy["cells"], copy["cells"][section]
    helpers = [cell for cell in own if not grade_id(cell) and cell.get("cell_type") == "code"]
    staying = [cell for cell in cells if cell not in leaving]
    needed = _used_by([cell for cell in staying if cell in own], helpers)
    copy["cells"] = [cell for cell in cells if cell in staying or cell in needed]

    answered = {grade_id(cell) for cell in editions.own_cells(there, place, blank)} - {""}
    work = [cell for cell in leaving if grade_id(cell).removeprefix("test_") not in answered]
    hers = _used_by([cell for cell in work if cell in own], helpers)
    if hers:
        editions.add_work(there, [cell for cell in cells if cell in work or cell in hers], own)
    return bool(hers)


def _name(cell: Cell) -> str | None:
    return grade_id(cell) or cell.get("id")


def _used_by(users: list[Cell], helpers: list[Cell]) -> list[Cell]:
    """The `users`, and the `helpers` that define a name which they use, directly or not."""
    words = {word for cell in users for word in re.findall(r"\w+", cell["source"])}
    more = [cell for cell in helpers if cell not in users and _defined(cell) & words]
    return _used_by([*users, *more], helpers) if more else users


def _defined(cell: Cell) -> set[str]:
    try:
        symbols = symtable.symtable(cell["source"], "cell", "exec").get_symbols()
    except (SyntaxError, ValueError):
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
