"""Write solutions/NAME/NAME.ipynb from items of the course's lessons."""

import re
import shutil
from collections.abc import Iterator, Sequence
from copy import deepcopy

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from ...catalog import BY_LESSON, COPIED_EXERCISES, COURSE, OWN_EXERCISES
from ...cells import grade_id, is_answer, is_test, points
from ...errors import CourseError
from ...wording import counted
from ..course import Course
from .choosing import Choice, choose, items, outlines
from .new_cells import IMPORTS, cells_of, id_cells, setup_cell
from .setup_code import set_up, whole_lesson, without_imports
from .task_text import task_cells

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_SHOWN = re.compile(r"\b(the (figure|picture|table)|your model)\b")
_INTRODUCTION = r"""
Run each cell with Shift+Enter. After an exercise, its `check` cell tells you what is right and
what is not. Return new arrays, and leave your arguments unchanged.

**Notation.** Unless a task says otherwise, there are $n$ examples $x_t$ with $d$ features each.
They are the rows of `X`, and `y` holds their labels $y_t = \pm 1$. A linear classifier has the
score $f(x) = \theta^\top x + \theta_0$. In the dual problem, example $t$ has the multiplier
$\alpha_t$, and $K_{ij}$ is the inner product, or kernel value, of examples $i$ and $j$.
$C$ is the penalty for each unit of slack."""
_EXCERPTS = """
The tasks come from longer lessons. Above a task, **Background and notation** opens the text that
leads up to it. That text may mention figures and other tasks which are not in this notebook."""
_FORMULAS = r"""
**Formulas in Python.** In a derivation, the parameters are letters. Write `y[t]` for $y_t$,
`dot(u, v)` for $u^\top v$, `Sum(term, t)` for a sum over the examples, `Sum(term, i, j)` for a
double sum, and `left == right` for an equation. If the text of this notebook states a line of a
derivation, that line earns points only together with the lines that it follows from."""


def compose(course: Course, name: str, names: Sequence[str]) -> list[str]:
    """Write the assignment, with its items in the course's order. Returns what to tell the user."""
    if not re.fullmatch(r"[^\W_][\w-]{0,59}", name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Use up to 60 letters, digits, _ and -, as in hw1."
        )
    if course.solutions(name).exists():
        raise CourseError(
            f"solutions/{name} exists, and may hold your edits. Choose another name, or delete it."
        )
    choice = choose(course, names)
    cells = _distinct([_title(name, choice), *_cells(choice)])
    for cell in filter(is_answer, cells):
        cell.source = without_imports(cell.source, choice.checked)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
    try:
        _copy_files(course, choice, name)
        nbformat.write(notebook, course.source(name))
    except BaseException:
        shutil.rmtree(course.solutions(name), ignore_errors=True)
        raise
    graded = [points(cell) for cell in cells if points(cell)]
    size = f"{counted(len(graded), 'task')}, {counted(sum(graded), 'point')}"
    wrote = f"Wrote {course.source(name)}: {size}."
    return [*choice.notes, *_cautions(choice), wrote]


def listing(course: Course) -> list[str]:
    """Every item, by lesson, with its kind and its points."""
    lessons = outlines(course)
    tasks = items(lessons).values()
    lines = []
    for lesson in lessons:
        rows = [(t.name, t.kind, t.points) for t in tasks if t.lesson == lesson.name]
        rows += [
            (t.name, t.kind, t.points) for t in BY_LESSON.get(lesson.name, {}).values() if t.pool
        ]
        lines.append(f"{lesson.name:<48} {sum(task.points for task in lesson.tasks):>3g} points")
        lines += [f"  {name:<35} {kind:<10} {worth:>3g}" for name, kind, worth in rows]
    return lines


def _title(name: str, choice: Choice) -> NotebookNode:
    parts = [f"# {name}"]
    if choice.excerpts or not choice.whole:  # A whole lesson introduces itself.
        parts.append(_INTRODUCTION)
    if any("Sum" in task.needs for task in choice.excerpts):
        parts.append(_FORMULAS)
    if choice.excerpts:
        parts.append(_EXCERPTS)
    return new_markdown_cell("\n".join(parts), id="composed-title")


def _cautions(choice: Choice) -> Iterator[str]:
    """What only a reader of the text can judge."""
    for task in choice.excerpts:
        if task.kind == "written" and (shown := _SHOWN.search(task.text)):
            yield f'{task.name} speaks of "{shown[0]}", which only its whole lesson has.'


def _cells(choice: Choice) -> Iterator[NotebookNode]:
    answered: set[str] = set()
    for lesson in choice.lessons:
        chosen = choice.of(lesson)
        if lesson.name in choice.whole:
            yield from whole_lesson(lesson, answered)
        elif chosen:
            yield new_markdown_cell(f"# From the lesson “{lesson.title}”", id="part")
            yield from set_up(lesson, chosen, choice.references(lesson))
            yield from task_cells(lesson, chosen)
        answered.update(name for task in chosen for name in task.exercises)
    if names := [name for name in dict.fromkeys(choice.problems) if name not in answered]:
        yield new_markdown_cell("# Problems", id="part")
        yield setup_cell(IMPORTS)
        yield from id_cells()
        for name in names:
            yield from cells_of(COURSE[name])


def _distinct(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Give each cell an id of its own. A task that two lessons share is set once."""
    kept: dict[str, NotebookNode] = {}  # by cell id
    sources: dict[str, str] = {}  # by grade id
    for cell in map(deepcopy, cells):
        name = first = cell.get("id", "cell")
        is_repeat = name in kept and kept[name].source == cell.source
        if grade_id(cell) in sources:
            if not (is_answer(cell) or is_test(cell)):  # A set-up cell must run again.
                cell.metadata.nbgrader.grade_id += f"_{len(kept)}"
            elif sources[grade_id(cell)] == cell.source:
                continue
            else:
                raise CourseError(f"Two of these lessons have a cell {grade_id(cell)}. Rename one.")
        if grade_id(cell):
            sources[grade_id(cell)] = cell.source
        elif is_repeat:
            continue
        number = 1
        while name in kept:
            number += 1
            name = f"{first[:58]}_{number}"
        cell.id = name
        kept[name] = cell
    return list(kept.values())


def _copy_files(course: Course, choice: Choice, name: str) -> None:
    """The lessons' data, and the instructor's own exercises."""
    folder = course.solutions(name)
    folder.mkdir(parents=True)
    ignore = shutil.ignore_patterns("*.ipynb", ".*", "__pycache__")
    for lesson in choice.lessons:
        if choice.of(lesson) or lesson.name in choice.whole:
            shutil.copytree(
                course.solutions(lesson.name), folder, ignore=ignore, dirs_exist_ok=True
            )
            if (folder / OWN_EXERCISES).exists():
                (folder / OWN_EXERCISES).rename(folder / COPIED_EXERCISES.format(lesson.name))
