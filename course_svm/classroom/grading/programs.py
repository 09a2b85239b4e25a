"""The two orders in which a hand-in's code is run: as Run All has it, and as a second try."""

import builtins
from dataclasses import dataclass

from nbformat import NotebookNode

from ...cells import grade_id, is_answer, is_figure, is_own
from ..handins import definitions
from ..handins.definitions import Statement
from ..handins.repair import HandIn
from .scheme import Scheme, Test


@dataclass(frozen=True, eq=False)
class Code:
    """Code to run, and the `cell` that shows its output."""

    source: str
    cell: NotebookNode | None = None


@dataclass(frozen=True, eq=False)
class Stop:
    """A place where a test can be tried."""

    test: Test
    definition: str  # the cell that last defined the answer
    preparation: tuple[str, ...] = ()  # statements to run first


Program = list[Code | Stop]


def run_all(scheme: Scheme, hand_in: HandIn) -> Program:
    """Her cells in her order, with a stop at each test cell. Figures are left out."""
    program: Program = []
    defined: dict[str, str] = {}
    for cell in hand_in.script:
        if test := scheme.tests.get(grade_id(cell)):
            program.append(Stop(test, defined.get(test.check.answer, "") if test.check else ""))
        elif not is_figure(cell):
            program.append(Code(cell.source, cell))
            defined |= dict.fromkeys(_defines(cell), cell.source)
    return program


def _defines(cell: NotebookNode) -> set[str]:
    functions = set(definitions.functions(cell.source))
    return functions | definitions.bound(cell.source) if is_answer(cell) else functions


class Definitions:
    """A hand-in without its scratch work: all that its code defines, wherever it stands."""

    def __init__(self, hand_in: HandIn) -> None:
        assert hand_in.notebook is not None
        self.lesson = [cell for cell in hand_in.notebook.cells if cell.cell_type == "code"]
        self.script = hand_in.script
        present = set(map(id, self.script))
        cells = [cell for cell in self.lesson if id(cell) not in present] + hand_in.script
        self.cells = [cell for cell in cells if not _is_given(cell)]
        self.given_names: set[str] = set()  # what the lesson's own cells set
        asked: set[str] = set()
        for cell in self.lesson:
            if is_answer(cell):
                asked.update(definitions.functions(cell.source))
            elif _is_given(cell):
                self.given_names |= definitions.bound(cell.source)
        taken = self.given_names | asked
        self.position = {id(cell): number for number, cell in enumerate(cells)}
        self.statements = [
            (cell, statement)
            for cell in self.cells
            for statement in definitions.statements(cell.source) or ()
            if is_answer(cell) or not _overwrites(statement, taken)
        ]

    def is_tidy(self) -> bool:
        """Whether she only wrote functions with new names, in the answer cells and in order.

        Then a second try runs the same code as the first, and can only repeat a wrong result.
        """
        if list(map(id, self.script)) != list(map(id, self.lesson)):
            return False
        names = self.given_names | set(vars(builtins))
        for cell in self.cells:
            if is_figure(cell):
                continue
            statements = definitions.statements(cell.source)
            if is_own(cell) or statements is None:
                return False
            for statement in statements:
                if statement.function is None or statement.function in names:
                    return False
                names.add(statement.function)
        return True

    def needed(self, source: str) -> set[str]:
        """The names that `source` reads, directly or through her definitions."""
        return definitions.needed(definitions.read(source), [s for _, s in self.statements])

    def last_definition(self, name: str) -> NotebookNode | None:
        """The last cell that defines `name`; one that cannot run only if there is no other."""
        cells = [cell for cell in self.cells if name in _defines(cell)]
        running = [cell for cell in cells if definitions.attempts(cell.source, name, "")]
        running = [cell for cell in running if definitions.statements(cell.source)]
        return next(reversed(running or cells), None)

    def second_try(self, scheme: Scheme) -> Program:
        """The lesson's own cells in its order. Before each, only what it needs of hers is run."""
        program: Program = []
        for cell in filter(_is_given, self.lesson):
            if test := scheme.tests.get(grade_id(cell)):
                answer = test.check.answer if test.check else ""
                last = self.last_definition(answer)
                preparation = self._preparation(f"{answer}\n{test.full_code}", cell, last)
                program.append(Stop(test, last.source if last else "", preparation))
            else:
                program += map(Code, (*self._preparation(cell.source, cell), cell.source))
        return program

    def _preparation(
        self, source: str, place: NotebookNode, last: NotebookNode | None = None
    ) -> tuple[str, ...]:
        """A function is the last one defined, and a variable is what it was above `place`."""
        names = self.needed(source)
        useful = [(cell, s) for cell, s in self.statements if s.binds & names]
        useful = [(cell, s) for cell, s in useful if not definitions.is_empty(s) or cell is last]
        above = [s for cell, s in useful if self.position[id(cell)] < self.position[id(place)]]
        below = {name for _, s in useful if s not in above for name in s.binds}
        order = [s for _, s in useful if s.is_import] + [s for _, s in useful if not s.is_import]
        order += [s for s in above if not s.function and s.binds & below]
        order += [s for cell, s in useful if cell is last]
        broken = [
            cell.source
            for cell in self.cells
            if definitions.statements(cell.source) is None and _defines(cell) & names
        ]
        return (*broken, *(statement.text for statement in order))


def _is_given(cell: NotebookNode) -> bool:
    return not (is_answer(cell) or is_own(cell) or is_figure(cell))


def _overwrites(statement: Statement, taken: set[str]) -> bool:
    """Whether it only replaces what the lesson or Python defines, as `np = 3` and `sum = 0` do."""
    if statement.function:
        return False
    if statement.is_import:
        return statement.binds <= taken
    return any(name in taken or hasattr(builtins, name) for name in statement.binds)
