"""Whether a score is final. Every export, total, page of feedback and zip depends on `why_open`."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...wording import in_words, listed
from ..handins.receipt import TIMESTAMP, Receipt, read_timestamp
from .records import ACCEPTED
from .result import ID, UNSORTED

if TYPE_CHECKING:
    from .standing import Standing, Standings

# The notes in grades.csv.
UNGRADED, STALE = "not graded", "changed since it was graded"
UNMARKED, OUTDATED = "written answers not marked", "changed since it was marked"
DOUBTFUL = "needs a decision"
NO_KIT = "The assignment's kit is missing, or its release was interrupted."
UNREADABLE, TIME = "the whole hand-in", "the time"  # subjects of doubts


@dataclass(frozen=True)
class Open:
    """One reason why a score is not final, and the command that settles it.

    `adjust --accept` can settle it if it has a `subject`. `other` is another way to settle it.
    """

    note: str
    why: str
    command: str
    subject: str = ""
    other: str = ""

    @property
    def remedy(self) -> str:
        if self.other:
            return f"{self.other} Otherwise run: {self.command}"
        return f"Run: {self.command}"


def why_open(standings: Standings, standing: Standing) -> list[Open]:
    """Why a hand-in's score is not final. The list is empty if it is final."""
    lesson, result, marks = standings.lesson, standing.result, standing.marks
    if standings.interrupted:
        return unfinished_collecting(standings)
    if not standings.assignment:
        return [Open(STALE, NO_KIT, command("release", lesson))]
    if result is None:
        return [Open(UNGRADED, "It has not been graded yet.", command("grade", lesson))]
    if marks is None:
        return [Open(STALE, standing.stale, command("grade", lesson))]
    reasons = _unmarked(standings, standing)
    accepted = standings.ledger.records.get(standing.student, ACCEPTED)
    settled = standings.ledger.rulings.keys() | (marks.manual.keys() - marks.outdated)
    if settled.issuperset(marks.scores):  # Nothing that the grader found has any effect.
        settled |= {UNREADABLE, UNSORTED, ID}
    if accepted.get("files") == standing.files:
        settled.update(accepted["subjects"])
    return reasons + [each for each in _doubts(standings, standing) if each.subject not in settled]


def unfinished_collecting(standings: Standings) -> list[Open]:
    """A download that was collected only in part may hold newer work of any student."""
    why = "The collecting of a download was interrupted."
    return [
        Open(UNGRADED, why, command("collect", standings.lesson, path))
        for path in standings.interrupted
    ]


def _unmarked(standings: Standings, standing: Standing) -> list[Open]:
    assert standing.marks is not None
    marks, mark = standing.marks, command("mark", standings.lesson)
    reasons = []
    if waiting := [name for name, score in marks.scores.items() if score is None]:
        reasons.append(Open(UNMARKED, f"There is no mark for {in_words(waiting)}.", mark))
    for name in marks.outdated:
        why = f"The answer or its maximum has changed since you marked {name}."
        can_stand = marks.manual[name] <= standings.ledger.points[name]
        if name in standing.work and standing.work[name].by_hand:
            settle = mark
        else:
            settle = _adjust(standings, standing, "--task", name, "--undo")
        reasons.append(Open(OUTDATED, why, settle, name if can_stand else ""))
    return reasons


def _doubts(standings: Standings, standing: Standing) -> list[Open]:
    assert standing.result is not None
    result, accept = standing.result, _adjust(standings, standing, "--accept")
    folder = standings.course.submitted(standing.student, standings.lesson)
    place = folder.relative_to(standings.course.root).as_posix()
    doubts = {ID: standings.ids.why_not_hers(standing.student, result.typed_ids)}
    doubts |= result.doubts | Receipt.read(folder).doubts
    reasons = []
    if result.verdicts is None:
        other = f"Accepting it gives 0. You can put a readable file into {place}, and grade again."
        why = " ".join(["It could not be graded.", *result.flags[:1]])
        reasons.append(Open(UNGRADED, why, accept, UNREADABLE, other))
        doubts = {}
    for subject, why in doubts.items():
        if subject == UNSORTED:
            why = f"An earlier release flagged it: {why}"
            reasons.append(Open(DOUBTFUL, why, command("grade", standings.lesson), subject))
        elif subject in standings.ledger.points:
            other = f"To give other points, use `adjust` with --task {subject} and --points."
            reasons.append(Open(DOUBTFUL, why, accept, subject, other))
        elif why:
            other = "" if subject == ID else f"You can correct {place}, and grade again."
            reasons.append(Open(DOUBTFUL, why, accept, subject, other))
    if (unknown := read_timestamp(folder)[1]) and standings.lateness.is_penalised:
        other = f"To apply the late policy, write the time into {place}/{TIMESTAMP}, and grade."
        reasons.append(Open(DOUBTFUL, unknown[0], accept, TIME, other))
    return reasons


def _adjust(standings: Standings, standing: Standing, *options: str) -> str:
    return command("adjust", standings.lesson, "--student", standing.student, *options)


def command(*words: str) -> str:
    """A command of ours, as it is typed into this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["course-svm", *words])


def explained(lesson: str, reasons: Mapping[str, Sequence[Open]]) -> list[str]:
    """Lines that say whose scores are open, why, and which command settles each."""
    students = defaultdict(list)
    for student, hers in reasons.items():
        for reason in hers:
            students[reason].append(student)
    if not students:
        return []
    lines = [f"{lesson}: scores that are not final: {sum(map(bool, reasons.values()))}."]
    for reason, names in students.items():
        who = listed("Students", names, 30)[0] if names[1:] else names[0]
        why = "".join(c if c.isprintable() else " " for c in reason.why)
        lines += [f"  {who}", f"    {why}", f"    {reason.remedy}"]
    return lines
