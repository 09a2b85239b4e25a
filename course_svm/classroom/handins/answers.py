"""Find a student's answers among her cells, and note how they differ from the released ones.

Here `i` numbers the student's cells, and `place` the instructor's.
"""

from collections import defaultdict

from nbformat import NotebookNode

from ...cells import grade_id, is_answer, is_figure, is_test
from . import definitions
from .origins import origins

SENTENCE = 10  # words: more than a name or a heading has


class Answers:
    """Where the answers to the `given` cells are in the student's `cells`."""

    def __init__(self, cells: list[NotebookNode], given: list[NotebookNode]) -> None:
        self.cells, self.given = cells, given
        self.origin = origins(cells, given)
        self.notes: list[str] = []
        self.flags: list[str] = []
        self.doubts: dict[str, str] = {}  # by grade id
        self._listed: dict[str, list[str]] = defaultdict(list)  # repairs made to several cells
        self.found: dict[int, list[int]] = {}  # for each answer, the cells that it is made of
        for place, cell in enumerate(given):
            if is_answer(cell):
                find = self._code_answer if cell.cell_type == "code" else self._written_answer
                if found := find(place):
                    self.found[place] = found
        self._note_the_rest()

    def copies(self, place: int) -> list[int]:
        """The student's cells that once were the given cell at `place`."""
        return [i for i, origin in enumerate(self.origin) if origin == place]

    def _edited_copies(self, place: int) -> list[int]:
        untouched = ("", self.given[place].source.strip())
        return [i for i in self.copies(place) if self.cells[i].source.strip() not in untouched]

    def _code_answer(self, place: int) -> list[int]:
        name, stub = grade_id(self.given[place]), self.given[place].source
        function, copies = _function_asked(self.given[place]), self.copies(place)
        attempts = [
            i
            for i, cell in enumerate(self.cells)
            if (cell.cell_type == "code" or i in copies)
            and definitions.attempts(cell.source, function, stub)
        ]
        running = [
            i
            for i in attempts
            if self.cells[i].cell_type == "code"
            and definitions.statements(self.cells[i].source) is not None
        ]
        in_place = [i for i in running if i in copies]
        found = (in_place or running or attempts or self._edited_copies(place))[-1:]
        if len(attempts) > 1 or len(copies) > 1:
            self.notes.append(f"{name} is there more than once.")
        elif found and found[0] not in copies:
            self._listed["Answers were found by their function's name"].append(name)
        if found and self.cells[found[0]].cell_type != "code":
            self.notes.append(f"The answer {name} was in a text cell, and was run as code.")
        if not found and not copies:
            test = next((p for p in range(place, len(self.given)) if is_test(self.given[p])), None)
            if test is None or self.copies(test):
                self.flags.append(f"The cell for {name} is missing, and no other cell defines it.")
            else:
                self.doubts[grade_id(self.given[test])] = (
                    f"The cells for {name} are missing, so the notebook may be from an older kit."
                )
        return found

    def _written_answer(self, place: int) -> list[int]:
        name, edited = grade_id(self.given[place]), self._edited_copies(place)
        if len(edited) > 1:
            self.notes.append(f"The written answer {name} is in several cells, which were joined.")
        if edited:
            return edited
        if found := self._under_question(place):
            self.notes.append(
                f"The written answer {name} was found by its place under the question."
            )
        elif not self.copies(place):
            self.doubts[name] = (
                f"The written answer {name} was not found under its question, so the notebook "
                "may be from an older kit."
            )
        return found

    def _under_question(self, place: int) -> list[int]:
        """The student's text from the question, or the unused answer cell, to our next cell."""
        found: list[int] = []
        question, below = self.given[place - 1].source.strip(), False
        for i, (cell, origin) in enumerate(zip(self.cells, self.origin)):
            if origin is not None and is_figure(self.given[origin]):
                continue
            if origin is not None:
                below = origin in (place - 1, place)
                typed_into = cell.source.strip().removeprefix(question) not in (
                    "",
                    cell.source.strip(),
                )
                if origin == place - 1 and cell.cell_type == "markdown" and typed_into:
                    found.append(i)
            elif below and prose(cell) not in ("", self.given[place].source.strip()):
                found.append(i)
        return found

    def _note_the_rest(self) -> None:
        for place, cell in enumerate(self.given):
            if cell.cell_type == "code" and grade_id(cell) and not is_answer(cell):
                copies = self.copies(place)
                if not copies:
                    self._listed["Deleted cells were put back"].append(grade_id(cell))
                elif len(copies) > 1:
                    self._listed["Copies of given cells were removed"].append(grade_id(cell))
                elif self.cells[copies[0]].source.strip() != cell.source.strip():
                    self._listed["Edited cells were restored"].append(grade_id(cell))
        self._flag_stray_text()
        self.notes += [f"{repair}: {_some(names)}." for repair, names in self._listed.items()]
        order = list(dict.fromkeys(origin for origin in self.origin if origin is not None))
        if order != sorted(order):
            self.notes.append("The cells were put back in the lesson's order.")
        if not any(map(grade_id, self.cells)):
            self.notes.insert(0, "The cells had lost their grading metadata, which was restored.")

    def _flag_stray_text(self) -> None:
        """An unused answer cell scores 0 unseen, though the answer may stand somewhere else."""
        used = {i for found in self.found.values() for i in found}
        strays = [
            prose(cell).split()
            for i, cell in enumerate(self.cells)
            if self.origin[i] is None and i not in used
        ]
        longest: list[str] = max(strays, key=len, default=[])
        for place, cell in enumerate(self.given):
            unused = place not in self.found and self.copies(place)
            if is_answer(cell) and cell.cell_type != "code" and unused and len(longest) >= SENTENCE:
                self.doubts[grade_id(cell)] = (
                    f"The written answer {grade_id(cell)} is blank, but it may be the text "
                    f"that starts `{' '.join(longest[:6])[:60]}`."
                )


def _function_asked(cell: NotebookNode) -> str:
    names = definitions.functions(cell.source)
    return names[-1] if names and grade_id(cell) not in names else grade_id(cell)


def prose(cell: NotebookNode) -> str:
    return definitions.prose(cell.source) if cell.cell_type == "code" else cell.source.strip()


def _some(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"
