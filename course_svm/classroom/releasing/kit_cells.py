"""The three cells with which a kit explains itself. Grading runs none of them."""

import json
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ...cells import grade_id, is_answer, is_test, parse_test, points
from ...handing_in import CONTENTS
from .kit import held_by

LIBRARIES = "jupyterlab numpy scipy matplotlib cvxopt scikit-learn sympy ipywidgets"
ABOUT, OPENING, CLOSING = "kit-about", "kit-opening", "kit-closing"

BESIDE_ITS_KIT = "Keep this notebook beside the folder `course_svm` that came with it."
_OPENING = """\
# Run this cell first. It checks that the notebook is beside its kit.
def _find_kit(name):
    import json, pathlib, sys

    contents = pathlib.Path("course_svm", "{contents}")
    found = json.loads(contents.read_bytes())["name"] if contents.exists() else None
    if found != name and (found or "course_svm" not in sys.modules):
        raise RuntimeError(
            f"This notebook needs the kit of {{name}}, and {{pathlib.Path.cwd()}} holds "
            + (f"the kit of {{found}}. " if found else "no kit. ")
            + f"Unzip {{name}}.zip into a new folder, and move this notebook into the folder "
            "that holds course_svm, in place of the blank one. Then open it from there."
        )


_find_kit({name!r})"""
_CLOSING = """\
# Before you hand in: save the notebook, then run this cell.
# It runs the saved notebook from the top in a new Python, as the grader will.
from course_svm.handing_in import check_saved

check_saved()"""


def explain(
    blank: NotebookNode, folder: Path, due: datetime | None, opens: datetime | None
) -> None:
    """Add the cells to the students' notebook, and tell the kit in `folder` what it consists of."""
    name = folder.name
    contents = {
        "name": name,
        "opens": opens.isoformat() if opens else None,
        "tests": {grade_id(cell): _test(cell) for cell in blank.cells if is_test(cell)},
        "written": {
            grade_id(cell): cell.source for cell in blank.cells if is_answer(cell) and points(cell)
        },
    }
    (folder / "course_svm" / CONTENTS.name).write_text(json.dumps(contents), "utf-8")
    locked = {"deletable": False, "editable": False}
    skipped = locked | {"tags": ["figure"]}
    opening = _OPENING.format(contents=CONTENTS.name, name=name)
    has_title = bool(blank.cells) and blank.cells[0].cell_type == "markdown"
    place = 1 if has_title else 0
    blank.cells[place:place] = [
        new_markdown_cell(_about(blank, held_by(folder), due), id=ABOUT, metadata=locked),
        new_code_cell(opening, id=OPENING, metadata=skipped | {"jupyter": {"source_hidden": True}}),
    ]
    blank.cells.append(new_code_cell(_CLOSING, id=CLOSING, metadata=skipped))
    if blank.nbformat_minor < 5:  # Its cells may have no ids yet.
        blank.nbformat_minor = 5
        for number, cell in enumerate(blank.cells):
            cell.setdefault("id", f"cell-{number}")


def _test(cell: NotebookNode) -> tuple[str, str]:
    """A test's name, and its code with the check last, where its report is the cell's value."""
    code = parse_test(cell.source)
    if code.exercise is None:
        return grade_id(cell), cell.source
    return (
        code.exercise,
        f"{code.rest}\n__import__('course_svm').check({code.exercise!r}, {code.answer})",
    )


def _about(blank: NotebookNode, offered: set[str], due: datetime | None) -> str:
    automatic = sum(points(cell) for cell in blank.cells if is_test(cell))
    total = sum(map(points, blank.cells))
    lines = ["**About this assignment**", ""]
    if due:
        time, offset = f"{due.astimezone():%A %Y-%m-%d, %H:%M}", f"{due.astimezone():%z}"
        lines.append(f"- **Due:** {time} (UTC{offset[:3]}:{offset[3:]}).")
    lines += [
        "- **You need** Python 3.11 to 3.14 (on macOS 13 or 14: Python 3.11 or 3.12), with "
        f"`pip install --only-binary=:all: {LIBRARIES}`. {BESIDE_ITS_KIT}",
        f"- **Points:** {total:g}, of which {automatic:g} are graded automatically. A `check` "
        "tries a few visible cases. The grade comes from more cases of the same kind.",
        "- **An answer may call** NumPy, SciPy, SymPy, cvxopt and your own functions, your earlier "
        "answers included. A scikit-learn model or kernel earns nothing, unless the task asks for "
        "one.",
        "- **Hand in** this notebook alone, as an `.ipynb` file. Before that, save it and run its "
        "last cell.",
    ]
    if offered:
        lines += [
            "",
            "<details><summary>Functions that you can import from course_svm</summary>",
            "",
            ", ".join(f"`{name}`" for name in sorted(offered)) + ".",
            "",
            "An answer may call those that come before its exercise in the course.",
            "</details>",
        ]
    return "\n".join(lines)
