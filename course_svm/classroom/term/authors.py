"""Whose work a hand-in is. A team's hand-in is graded and marked once, and counts for them all."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ..course import Course
from ..handins.receipt import Receipt
from ..lms import system_named
from ..lms.table import Member, letters, words


@dataclass
class LessonRoster:
    """What holds for one lesson alone, and so has no place in nbgrader's table of students."""

    lms: str = ""
    keys: dict[str, str] = field(default_factory=dict)  # the student for each number of `lms`
    teams: dict[str, str] = field(default_factory=dict)  # the team of each student

    @classmethod
    def read(cls, course: Course, lesson: str) -> "LessonRoster":
        path = _path(course, lesson)
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else cls()
        except (ValueError, TypeError) as error:
            raise CourseError(f"{path} is damaged. Delete it, and import it again.") from error

    def write(self, course: Course, lesson: str) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        write_whole(_path(course, lesson), text.encode())

    def join(self, student: str, team: str) -> None:
        """Put a student into a team, or into none if `team` is blank."""
        self.teams.pop(student, None)
        if team:
            self.teams[student] = team

    def team_called(self, name: str) -> str | None:
        """The one team that has this name, in any case and punctuation."""
        found = [team for team in set(self.teams.values()) if letters(team) == letters(name)]
        return found[0] if len(found) == 1 else None

    def student(self, receipt: Receipt, roster: dict[str, Member]) -> str | None:
        """Who has a receipt's number. A team may have the same number, but not the name."""
        member = roster.get(self.keys.get(receipt.key, "")) if receipt.lms == self.lms else None
        return member.id if member and set(words(member.name)) & set(words(receipt.name)) else None

    def receipt(self, member: Member) -> Receipt:
        """The receipt that a hand-in of her own would have, or a blank one."""
        key = next((key for key, student in self.keys.items() if student == member.id), None)
        return Receipt(self.lms, key, member.name) if key else Receipt()


@dataclass
class Authors:
    """A lesson's hand-ins, each by the name of its folder in submitted/."""

    lesson_roster: LessonRoster
    receipts: dict[str, Receipt]
    own: dict[str, str] = field(default_factory=dict)  # the hand-in that each student made
    shared: dict[str, list[str]] = field(default_factory=dict)  # those of their team, for the rest

    @classmethod
    def of(cls, course: Course, lesson: str, roster: dict[str, Member]) -> "Authors":
        lesson_roster = LessonRoster.read(course, lesson)
        receipts = {s: Receipt.read(course.submitted(s, lesson)) for s in course.students(lesson)}
        authors = cls(lesson_roster, receipts)
        of_team = defaultdict(list)
        for hand_in, student in _senders(receipts, lesson_roster, roster).items():
            name = receipts[hand_in].name or hand_in
            if student not in lesson_roster.teams and (team := lesson_roster.team_called(name)):
                of_team[team].append(hand_in)
            else:
                authors.own[student] = hand_in
                of_team[lesson_roster.teams.get(student, "")].append(hand_in)
        for student, team in lesson_roster.teams.items():
            if student not in authors.own and of_team[team]:
                authors.shared[student] = of_team[team]
        return authors

    def hand_ins(self, student: str) -> list[str]:
        """Her own, or else her team's. If there are several, none of them can count for her."""
        return [self.own[student]] if student in self.own else self.shared.get(student, [])

    def team_folders(self) -> set[str]:
        """The folders that are named for no student, such as a team's."""
        listed = {*self.own, *self.lesson_roster.teams, *self.lesson_roster.keys.values()}
        return self.receipts.keys() - listed


def _senders(
    receipts: dict[str, Receipt], lesson_roster: LessonRoster, roster: dict[str, Member]
) -> dict[str, str]:
    """Who sent each hand-in. Its folder keeps its name if that became known only later."""
    by_lms_id = {member.lms_user_id: member.id for member in roster.values() if member.lms_user_id}
    senders = {}
    for hand_in, receipt in receipts.items():
        lms_id = system_named(receipt.lms).member(receipt).lms_user_id
        senders[hand_in] = lesson_roster.student(receipt, roster) or by_lms_id.get(lms_id, hand_in)
    sent = Counter(senders.values())
    return {
        folder: student if sent[student] == 1 else folder for folder, student in senders.items()
    }


def _path(course: Course, lesson: str) -> Path:
    return course.root / "rosters" / f"{lesson}.json"
