"""The ids typed for pencil problems, compared across the class."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...tasks.variants import EXAMPLE, SAMPLE, student_of
from ..course import Course
from ..lms.table import Member
from ..term.aliases import read_aliases
from ..term.roster import read_roster


@dataclass
class Remarks:
    """For the instructor, by student."""

    flags: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def compare_ids(course: Course, typed: Mapping[str, Sequence[str]]) -> Remarks:
    """Compare the ids that each student typed with the others' and with the class list.

    An LMS may know students by other ids than those they know. So if most of the class typed an
    id that is not on the list, such an id gets a note and no flag.
    """
    remarks, typed = Remarks(), {student: ids for student, ids in typed.items() if ids}
    if not typed:
        return remarks
    roster = {student: Member(student) for student in typed} | read_roster(course)
    aliases = read_aliases(course)
    known = {s: _known_as(member, aliases.get(s, set())) for s, member in roster.items()}
    listed = set().union(*known.values())
    typed_by = defaultdict(list)
    for student, ids in typed.items():
        for each in ids:
            typed_by[each].append(student)
    typed_own = sum(not known[student].isdisjoint(ids) for student, ids in typed.items())
    for each, students in typed_by.items():
        for student in students:
            if others := [other for other in students[:6] if other != student]:
                named = ", ".join(others) + (" and others" if students[6:] else "")
                remarks.flags[student].append(f"Its id `{each}` was also typed by {named}.")
            elif each in known[student] or each in (EXAMPLE, SAMPLE):
                continue
            elif each in listed:
                remarks.flags[student].append(f"Its id `{each}` is another student's.")
            else:
                said = remarks.flags if 2 * typed_own >= len(typed) else remarks.notes
                said[student].append(f"Its id `{each}` is not on the class list.")
    return remarks


def _known_as(member: Member, aliases: set[str]) -> set[str]:
    names = {member.id, member.lms_user_id, member.email, *aliases}
    return set(map(student_of, names | {name.partition("@")[0] for name in names})) - {""}
