"""A task with a variant for each student, which follows from a seed and her id."""

import hashlib
import os
import unicodedata
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checking.report import Report
from ..checking.run import Reply
from .page import Page
from .task import Key, Prompt, Seed, Task

if TYPE_CHECKING:
    from .problem.form import Part

Given = dict[str, Any]

# The notebook's function that returns the id.
STUDENT_ID = "student_id"
# The id in an instructor's notebook. No seed changes its variants, so their answers can be typed.
EXAMPLE = "example"
# The id that a notebook's instructions show, which some students will copy.
SAMPLE = "ab1234"
# The seed outside a class, unless the environment gives another.
PRACTICE_SEED = "0"
NO_ID = (
    "Your variant follows from your student id. Make `student_id` return it, in quotes, and run "
    "that cell. Then run this one again."
)
OUTSIDE_KIT = (
    "These values fit the variant that the notebook shows when it is opened outside its kit. "
    "The class has other variants."
)
SEE_VARIANT = "Run the next cell to see your variant."  # Feedback has the variant in its place.
_MOST_QUOTED = 30  # numbers in one array of a variant


@dataclass(frozen=True, eq=False)
class Sheet:
    """All that a kit holds of a variant."""

    given: Given
    page: Page


class VariedTask(Task):
    """Each text is the label of a variant. A class gets `pool` of them, which its seed names."""

    parts: "Sequence[Part]"  # the results that a statement lists, if it lists any
    is_guessable = False  # whether a wrong answer often fits another variant by chance

    @abstractmethod
    def sheet(self, label: str) -> Sheet:
        """The variant that `label` stands for, the same on every computer."""

    @abstractmethod
    def prompt(self) -> Prompt:
        """What the answer to any variant is asked. Its reply comes from `with_id`."""

    @abstractmethod
    def mark(self, report: Report, reply: Reply, label: str) -> Report:
        """The blank `report`, filled in for a whole reply to this variant."""

    @abstractmethod
    def worked(self, label: str) -> Page:
        """The worked solution of this variant."""

    def kit_key(self, label: str) -> Key | None:
        """The key with which a kit judges this variant, or None if a kit judges only the form."""
        return None

    def identity(self, label: str) -> str:
        """A text that two labels share exactly if they stand for the same variant."""
        page = self.sheet(label).page
        return repr([page.text, *(picture.X.tolist() for picture in page.pictures)])

    def results(self, reply: Reply, label: str) -> tuple[list[str], list[str]]:
        """The rounded values in a whole reply, and the right ones. Both are empty without any."""
        return [], []

    def keeping(self, sheets: Mapping[str, Sheet]) -> "VariedTask":
        """The task with these variants, by label, which were handed out."""
        return self

    def solution(self, student: str) -> Page:
        return self.worked(label_for(self, practice_seed(), student)) if student else Page(NO_ID)


@dataclass(frozen=True, eq=False)
class ClassKey(Key):
    """The key of a task with variants in the class with this `seed`. No kit holds one."""

    name: str
    points: float
    task: VariedTask
    seed: str

    has_variants = True

    @property
    def is_hidden(self) -> bool:
        return True

    @property
    def prompt(self) -> Prompt:
        return self.task.prompt()

    def _judged(self, report: Report, reply: Reply, broken: Collection[str]) -> Report:
        student = student_of(reply.student)

        def marked(seed: str) -> Report:
            return self.task.mark(report, reply, label_for(self.task, seed, student))

        result = identified(marked(self.seed), reply)
        if result.passed or not result.student or self.task.is_guessable:
            return result
        return replace(result, remark=OUTSIDE_KIT) if marked(PRACTICE_SEED).passed else result

    def results(self, reply: Reply) -> tuple[list[str], str]:
        if reply.failure or len(reply.outcomes) != len(self.prompt):
            return [], ""
        label = label_for(self.task, self.seed, student_of(reply.student))
        given, right = self.task.results(reply, label)
        return given, digest(right) if right else ""

    def variant_of(self, student: str) -> dict[str, str]:
        facts = {"your id": student}
        given = {} if self.task.choices else sheet_for(self.task, self.seed, student).given
        if 0 < max((np.asarray(v, object).size for v in given.values()), default=0) <= _MOST_QUOTED:
            facts["your variant"] = "\n".join(f"{name} = {_plain(v)}" for name, v in given.items())
        return facts


def digest(results: Sequence[str]) -> str:
    """A short text by which equal results are recognised, and which does not show them."""
    return hashlib.sha256(repr(list(results)).encode()).hexdigest()[:16]


def _plain(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic | float):
        return value
    array = np.asarray(value)
    return (array.round(3) if array.dtype.kind == "f" else array).tolist()


def with_id(reply: Reply, answer: Any) -> Reply:
    """`reply` with the id that the notebook of `answer` gives."""
    return replace(reply, student=student_of(getattr(answer, "__globals__", {}).get(STUDENT_ID)))


def identified(report: Report, reply: Reply) -> Report:
    """`report` with the id in `reply`. Without an id, an answer that ran earns nothing."""
    if not report.attempted or (report.error and not report.score):
        return report
    if student := student_of(reply.student):
        return replace(report, student=student)
    return Report(report.name, report.max_points, report.hidden, mistake=NO_ID, student="")


def student_of(typed: Any) -> str:
    """An id as it is compared, from text, a whole number or a function that returns one; or "".

    >>> student_of(" Ａb 123 "), student_of(4711), student_of(...)
    ('ab123', '4711', '')
    """
    try:
        typed = typed() if callable(typed) else typed
    except Exception:
        return ""
    if type(typed) not in (str, int):
        return ""
    text = unicodedata.normalize("NFKC", str(typed)[:200]).casefold()
    return "".join(c for c in text if c.isprintable() and c not in " `$<>&\\")


def practice_seed() -> str:
    """The seed of hidden cases and of students' variants outside a class."""
    return os.environ.get("COURSE_SVM_SEED") or PRACTICE_SEED


def place(name: str, student: str, pool: int) -> int:
    """Which sheet of a pool is hers. The example's comes after the pool's own."""
    if student == EXAMPLE:
        return pool
    return int.from_bytes(hashlib.sha256(f"{name}/{student}".encode()).digest()) % pool


def pool_label(task: Task, seed: Seed, index: int) -> str:
    """The label of a sheet of a class's pool. No practice variant has such a label."""
    return EXAMPLE if index == task.pool else f"class {seed}/{index}"


def seed_of(label: str) -> str | None:
    """The seed of the class whose pool has this label, or None if it is in no pool."""
    return label.removeprefix("class ").rpartition("/")[0] or None


def label_for(task: Task, seed: Seed, student: str) -> str:
    """The label of a student's variant."""
    return pool_label(task, seed, place(task.name, student, task.pool))


def sheet_for(task: VariedTask, seed: Seed, student: str) -> Sheet:
    """A student's variant."""
    return task.sheet(label_for(task, seed, student))


def varied(tasks: Mapping[str, Task]) -> dict[str, VariedTask]:
    """Those of the `tasks` that have a variant for each student."""
    return {name: task for name, task in tasks.items() if isinstance(task, VariedTask)}
