"""The text that a task needs outside its lesson."""

import re
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ...cells import is_worked
from .outline import Item, Outline, is_text, split_statement

_HEADING = re.compile(r"(?m)^##+ +(.*)")
_SECTION = re.compile(r"(?m)^## ")
_NUMBERED = re.compile(r"(?m)^## (\d+)\. +")
_CITED = re.compile(r"(?i)\bsections? (\d+)(?: and (\d+))?")
_OPTIONAL = re.compile(r"(?m), optional(?=\)$)| \(optional\)$")  # at the end of a heading
_FOLDED = re.compile(r"(?s)<details>.*?</details>\s*")


def task_cells(lesson: Outline, chosen: list[Item]) -> list[NotebookNode]:
    """The chosen tasks, each after the text that leads up to it.

    All the teaching before that is folded, so that every symbol is defined and every reference to
    an earlier section can be followed.
    """
    tasks = {task.start: task for task in lesson.tasks}
    cells: list[NotebookNode] = []
    earlier: list[tuple[NotebookNode, str]] = []
    leading: list[tuple[NotebookNode, str]] = []  # The text cells just above.
    for place, cell in enumerate(lesson.cells):
        task = tasks.get(place)
        if is_text(cell) and not is_worked(cell) and place:
            leading.append((cell, _teaching(cell.source, task)))
        elif task is None:
            earlier, leading = earlier + leading, []
        if task in chosen:
            if any(text.strip() for _, text in earlier):
                cells.append(_folded(earlier, f"before-{task.name}"))
            statement = _joined([*leading, (cell, task.text)], f"task-{task.name}")
            statement.source = _OPTIONAL.sub("", statement.source)
            cells.append(statement)
            cells += deepcopy(task.cells)
            earlier, leading = [], []
        elif task and task.kind != "written":
            leading.append((cell, _not_set(task)))
    _remove_section_numbers([cell for cell in cells if is_text(cell)])
    return cells


def _remove_section_numbers(cells: list[NotebookNode]) -> None:
    """An excerpt's numbers would have gaps. One stays only if the text refers to it."""
    cited = {n for cell in cells for numbers in _CITED.findall(cell.source) for n in numbers}

    def start(heading: re.Match[str]) -> str:
        return f"## Section {heading[1]} of the lesson: " if heading[1] in cited else "## "

    for cell in cells:
        cell.source = _NUMBERED.sub(start, cell.source)


def _teaching(text: str, task: Item | None) -> str:
    """Text that neither leads to a task nor follows a heading only comments on a figure."""
    if task:
        start = _SECTION.search(text)
        text = split_statement(text)[0]
        return text[start.start() :] if start else text
    start = _HEADING.search(text)
    return text[start.start() :] if start else ""


def _not_set(task: Item) -> str:
    """Later tasks may rely on its conventions."""
    statement = _FOLDED.sub("", _HEADING.sub("", task.text)).strip()
    return f"**The task `{task.name}`, which is not part of this assignment.** {statement}"


def _folded(parts: list[tuple[NotebookNode, str]], name: str) -> NotebookNode:
    cell = _joined(parts, name)
    text = _HEADING.sub(r"**\1**", cell.source)
    cell.source = (
        "<details><summary>Background and notation: the lesson up to here, without its figures"
        f"</summary>\n\n{text}\n</details>"
    )
    return cell


def _joined(parts: list[tuple[NotebookNode, str]], name: str) -> NotebookNode:
    text = "\n\n".join(text.strip() for _, text in parts if text.strip())
    cell = new_markdown_cell(text, id=re.sub(r"[^A-Za-z0-9_-]", "_", name)[:60])
    pictures = {k: v for source, _ in parts for k, v in source.get("attachments", {}).items()}
    if pictures:
        cell.attachments = deepcopy(pictures)
    return cell
