"""Grade a lesson's hand-ins: workers grade the notebooks, and this process keeps the books.

The notebook in autograded/ is the cache. It is written last and in one move, so a run that was
killed is finished by running again.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from traitlets.config import Config

from ...cells import grade_id
from ...errors import CourseError
from .. import settings
from ..course import Course
from ..handins.reading import read_hand_in, read_notebook
from ..handins.receipt import read_timestamp
from ..reporting import pages
from ..reporting.pages import StudentRow
from ..reporting.parts import changed_by_hand
from . import storage
from .gradebook import open_ledger
from .result import Result
from .sandbox.confinement import Unconfined
from .scheme import Scheme, prepare
from .standing import Standing, Standings, conditions_key
from .workers import Workers, hire

_MAY_BE_LINKS = ("solutions", "submitted", "autograded", "feedback", "gradebook.db")


@dataclass
class Summary:
    """What a run came to."""

    rows: list[StudentRow]
    report: Path
    executed: int  # the others were unchanged, or could not be read

    @property
    def why_unconfined(self) -> str:
        return pages.why_unconfined(self.rows)


def grade(
    course: Course,
    lesson: str,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Callable[[str], None] = lambda text: None,
    students: Sequence[str] | None = None,
    force: bool = False,
    require_confinement: bool | None = None,
    config: Config | None = None,
) -> Summary:
    """Grade `students`, or everyone, into the gradebook, and write feedback and the report."""
    course.released(lesson)
    config = course.config() if config is None else config
    chosen = course.students(lesson) if students is None else students
    chosen = [student for student in chosen if student not in settings.excluded(config)]
    if not chosen:
        raise CourseError(f"Nothing is handed in yet. Run `course-svm collect {lesson} PATH`.")
    if ignored := settings.ignored(config):
        warn(f"These settings have no effect on this grader: {', '.join(ignored)}.")
    secrets = [course.root, *(course.root / name for name in _MAY_BE_LINKS)]
    secrets.append(config.Exchange.get("root", course.root))
    with (
        open_ledger(course, lesson, config) as ledger,
        hire(jobs, scheduler, list(map(str, secrets))) as workers,
    ):
        if why := workers.why_unconfined:
            if settings.require_confinement(config, require_confinement):
                raise Unconfined(why)
            warn(f"Student code will run UNCONFINED, with your files and the network: {why}.")
        standings = Standings(course, ledger)
        batch = _Batch(standings, workers, timeout or settings.timeout(config))
        batch.run(chosen, force, progress)
        report = pages.write_report(standings, batch.rows)
    return Summary([batch.rows[student] for student in chosen], report, batch.executed)


class _Batch:
    def __init__(self, standings: Standings, workers: Workers, timeout: float) -> None:
        self.standings, self.workers, self.timeout = standings, workers, timeout
        self.course, self.lesson, self.ledger = standings.course, standings.lesson, standings.ledger
        self.released = read_notebook(self.course.released(self.lesson))
        confined = not workers.why_unconfined
        self.conditions = conditions_key(self.course, self.lesson, timeout, confined)
        self.pending: dict[Future[Result], tuple[str, dict[str, str]]] = {}
        self.rows: dict[str, StudentRow] = {}
        self.executed = 0

    @cached_property
    def scheme(self) -> Scheme:
        return prepare(self.course, self.lesson, self.released, self.ledger.sources, self.timeout)

    def run(
        self, students: Sequence[str], force: bool, progress: Callable[[int, int], None]
    ) -> None:
        """Keep only a few notebooks in flight, so that memory does not grow with the class."""

        def drain(most: int) -> None:
            while len(self.pending) > most:
                for future in self.workers.finished(self.pending):
                    self._finish(future, *self.pending.pop(future))
                    progress(len(self.rows), len(students))

        progress(0, len(students))
        for student in students:
            self._start(student, force)
            if student in self.rows:
                progress(len(self.rows), len(students))
            drain(3 * self.workers.width)
        drain(0)

    def _start(self, student: str, force: bool) -> None:
        keys = self.standings.keys(student) | {"conditions": self.conditions}
        stored = None if force else storage.read(self.course, student, self.lesson)
        if stored and stored.keys == keys and stored.verdicts is not None and not stored.timed_out:
            self._enter(student, stored, changed=[])
            self._show(student, stored)
            return
        hand_in = read_hand_in(self.course, student, self.lesson, self.released)
        if hand_in.notebook is None:
            self._keep(student, storage.refusal(self.released, hand_in.flags), keys)
        else:
            self.pending[self.workers.submit(self.scheme, hand_in)] = student, keys

    def _finish(self, future: Future[Result], student: str, keys: dict[str, str]) -> None:
        try:
            result = future.result()
            self.executed += 1
        except Exception as error:  # no notebook may stop the class
            result = storage.refusal(self.released, ["It could not be run."])
            cause = error if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
            result.suspicions.append(str(cause))
        self._keep(student, result, keys)

    def _keep(self, student: str, result: Result, keys: dict[str, str]) -> None:
        result.keys = keys
        result.suspicions += read_timestamp(self.course.submitted(student, self.lesson))[1]
        if result.verdicts is None:
            self.ledger.withdraw(student)
        else:
            earlier = storage.read_last_graded(self.course, student, self.lesson) or result
            before = {grade_id(cell): cell.source for cell in earlier.notebook.cells}
            cells = result.notebook.cells
            changed = [grade_id(c) for c in cells if before.get(grade_id(c)) != c.source]
            changed += changed_by_hand(earlier.notebook, result.notebook)
            self._enter(student, result, changed)
        storage.write(self.course, student, self.lesson, result)
        self._show(student, result)

    def _enter(self, student: str, result: Result, changed: list[str]) -> None:
        time, _ = read_timestamp(self.course.submitted(student, self.lesson))
        self.ledger.save(student, result.notebook, time, changed)

    def _show(self, student: str, result: Result) -> None:
        standing = Standing(student, result, self.ledger.marks(student))
        self.rows[student] = pages.write_feedback(self.standings, standing)
