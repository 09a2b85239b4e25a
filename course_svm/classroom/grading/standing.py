"""Where each hand-in stands now: its stored result, its marks, and whether its score is final."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from traitlets.config import Config

from ...cells import grade_id, is_answer, is_test, points
from ...tasks.task import Task
from ..course import Course
from ..handins.collecting import interrupted
from ..handins.reading import read_hand_in
from ..handins.receipt import read_timestamp
from ..reporting.parts import typed
from ..term.aliases import read_aliases
from ..term.authors import Authors
from ..term.roster import read_roster
from . import storage
from .final import Open, why_open
from .gradebook import Ledger, Marks
from .keys import assignment_key, files_key
from .lateness import Lateness
from .result import Result
from .typed_ids import TypedIds
from .work import Work, work_in

_CHANGED = {
    "hand-in": "The hand-in has changed since it was graded.",
    "assignment": "The assignment has changed since this was graded.",
}


@dataclass
class Standing:
    """A hand-in, by the name of its folder. It has `marks` if it has a result that is not stale."""

    student: str
    files: str  # their key
    result: Result | None
    stale: str = ""  # the reason
    work: dict[str, Work] = field(default_factory=dict)
    marks: Marks | None = None
    time: datetime | None = None
    late: timedelta = timedelta()
    penalty: float = 0.0
    open: list[Open] = field(default_factory=list)  # why the score is not final

    @property
    def is_graded(self) -> bool:
        return bool(self.work)

    @property
    def so_far(self) -> float | None:
        """The points that it has now. Only the instructor may see them while they are open."""
        if self.marks is None or (self.open and not self.is_graded):
            return None
        return max(0.0, self.marks.raw - self.penalty)

    @property
    def score(self) -> float | None:
        """The final score, or None. Nothing else may leave the course as a result."""
        return None if self.open else self.so_far


class Standings:
    """The standings in one lesson."""

    def __init__(self, course: Course, ledger: Ledger, config: Config | None = None) -> None:
        self.course, self.ledger, self.lesson = course, ledger, ledger.lesson
        self.lateness = Lateness(ledger, course.config() if config is None else config)
        self.assignment = assignment_key(course, ledger)
        self.interrupted = interrupted(course, self.lesson)
        self.roster = read_roster(course)
        self.authors = Authors.of(course, self.lesson, self.roster)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return self.course.exercises(self.lesson)

    @cached_property
    def ids(self) -> TypedIds:
        def read_all() -> dict[str, list[str]]:
            results = ((s, storage.read(self.course, s, self.lesson)) for s in self.hand_ins)
            return {student: result.typed_ids for student, result in results if result}

        return TypedIds(self.roster, read_aliases(self.course), self.authors.readers, read_all)

    @cached_property
    def hand_ins(self) -> dict[str, list[str]]:
        """The hand-ins that count for someone, each with those students."""
        return {hand_in: readers for hand_in, readers in self.authors.readers.items() if readers}

    def keys(self, student: str) -> dict[str, str]:
        """The keys that a result made now would have."""
        hand_in = files_key(self.course.submitted(student, self.lesson))
        return {"hand-in": hand_in, "assignment": self.assignment}

    def of(self, student: str, result: Result | None = None) -> Standing:
        """The standing of a hand-in. `result` saves reading the stored one."""
        result, keys = result or storage.read(self.course, student, self.lesson), self.keys(student)
        standing = Standing(student, keys["hand-in"], result)
        standing.stale = self._why_stale(student, result, keys) if result else ""
        if result and not standing.stale:
            standing.work = work_in(result)
            unreadable = "" if result.verdicts is not None else standing.files
            standing.marks = self.ledger.marks(student, standing.work, unreadable)
            self._penalise(standing, standing.marks)
        standing.open = why_open(self, standing)
        return standing

    def _penalise(self, standing: Standing, marks: Marks) -> None:
        student = standing.student
        standing.time, _ = read_timestamp(self.course.submitted(student, self.lesson))
        due = self.lateness.deadline([student, *self.authors.readers.get(student, ())])
        if standing.time and due:
            standing.late = max(standing.time - due, timedelta())
        standing.penalty = self.lateness.penalty(student, marks.raw, standing.late)
        self.ledger.penalise(student, standing.penalty)

    def _why_stale(self, student: str, result: Result, keys: dict[str, str]) -> str:
        if result.keys or not self.assignment:
            changed = [name for name in keys if keys[name] != result.keys.get(name)]
            return _CHANGED[changed[0]] if changed else ""
        # Release 1.0 kept no keys, so its notebook is compared with the one that is graded today.
        cells = result.notebook.cells
        tests = {grade_id(cell): cell.source for cell in cells if is_test(cell)}
        graded = {grade_id(cell): points(cell) for cell in cells if points(cell)}
        worth = {name: most for name, most in self.ledger.points.items() if most}
        if graded != worth or not tests.items() <= self.ledger.sources.items():
            return _CHANGED["assignment"]
        today = read_hand_in(self.course, student, self.lesson).notebook
        answers = [typed(cell) for cell in cells if is_answer(cell)]
        if today is None or answers != [cell.source for cell in today.cells if is_answer(cell)]:
            return _CHANGED["hand-in"]
        return ""
