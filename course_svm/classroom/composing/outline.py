"""A lesson read as data: its set-up, and its tasks with the cells that belong to each."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from ...cells import checked_exercise, grade_id, is_answer, is_figure, is_test, points
from ..handins.definitions import Statement, statements


@dataclass(eq=False)
class Item:
    """An answer cell with its statement and its tests. Positions count the lesson's cells."""

    lesson: str
    start: int  # The text cell whose end is the statement, if there is one.
    cells: list[NotebookNode]  # All that follows the statement.
    text: str = ""

    @property
    def exercises(self) -> list[str]:
        return [name for cell in self.cells if (name := checked_exercise(cell))]

    @property
    def name(self) -> str:
        return next(iter(self.exercises), grade_id(next(filter(is_answer, self.cells))))

    @property
    def points(self) -> float:
        return sum(map(points, self.cells))

    @property
    def kind(self) -> str:
        if not any(map(is_test, self.cells)):
            return "written"
        return "derivation" if re.match(r"#+ Derivation", self.text) else "exercise"

    @property
    def code(self) -> list[Statement]:
        return code_of(self.cells)

    @property
    def binds(self) -> set[str]:
        return {name for statement in self.code for name in statement.binds}

    @property
    def needs(self) -> set[str]:
        """The names that its solution and its tests take from elsewhere."""
        return {name for statement in self.code for name in statement.needs} - self.binds


@dataclass(eq=False)
class Outline:
    name: str
    cells: list[NotebookNode]
    tasks: list[Item] = field(default_factory=list)
    given: list[NotebookNode] = field(default_factory=list)  # Code outside tasks and figures.

    @property
    def title(self) -> str:
        heading = re.match(r"# +(.*)", self.cells[0].source) if self.cells else None
        return heading[1] if heading else self.name


def code_of(cells: list[NotebookNode]) -> list[Statement]:
    code = (cell.source for cell in cells if cell.cell_type == "code")
    return [statement for source in code for statement in statements(source) or ()]


def is_text(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not is_answer(cell) and not points(cell)


def split_statement(text: str) -> tuple[str, str]:
    """A text cell's teaching, and the task that its last heading starts.

    >>> split_statement("## Margins\\nSo.\\n### Exercise\\nDo.")
    ('## Margins\\nSo.\\n', '### Exercise\\nDo.')
    """
    start = max((match.start() for match in re.finditer(r"(?m)^##+ ", text)), default=0)
    return text[:start], text[start:]


def outline(name: str, notebook: NotebookNode) -> Outline:
    lesson = Outline(name, notebook.cells)
    start: int | None = None
    current: Item | None = None
    for place, cell in enumerate(notebook.cells):
        if is_answer(cell):
            text = "" if start is None else split_statement(notebook.cells[start].source)[1]
            current = Item(name, place if start is None else start, [cell], text)
            lesson.tasks.append(current)
            start = None
        elif current and is_test(cell):
            current.cells.append(cell)
        elif is_text(cell):
            start = place or None  # The first cell is the title.
        elif cell.cell_type == "code" and not is_figure(cell):
            lesson.given.append(cell)
    return lesson
