"""The class, in nbgrader's table of students."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from difflib import get_close_matches
from pathlib import Path

from nbgrader.api import Student
from sqlalchemy import insert, select, update

from ...errors import CourseError
from ...files import folded
from ...wording import counted, listed
from ..course import Course
from ..lms import system_of
from ..lms.sheet_file import OTHER_ENCODING, SheetFile
from ..lms.table import Listing, Member, id_key, letters
from .aliases import add_aliases, aliases_in, read_aliases
from .authors import LessonRoster
from .identity import ids, index, link, spellings, student_id
from .worksheet import keep_worksheet

_STUDENTS = Student.__table__
_NO_TAGS = str.maketrans("<>", "‹›")  # Formgrader puts a name into its page as it is.
_NOBODY = ("", "total", "average")


def read_roster(course: Course) -> dict[str, Member]:
    """Everyone in the gradebook, by id."""
    with course.gradebook() as gradebook:
        rows = gradebook.db.execute(select(_STUDENTS).order_by(_STUDENTS.c.id)).mappings()
        return {row["id"]: Member(**{k: text or "" for k, text in row.items()}) for row in rows}


def enrol(course: Course, members: Iterable[Member]) -> None:
    """Add students, and fill in what is blank for those who are there. Nothing is overwritten."""
    roster = read_roster(course)
    with course.gradebook() as gradebook, gradebook.engine.begin() as db:
        for member in members:
            first, last = (
                name.translate(_NO_TAGS) for name in (member.first_name, member.last_name)
            )
            member = replace(member, first_name=first, last_name=last)
            if member.id not in roster:
                db.execute(insert(_STUDENTS), {k: v or None for k, v in asdict(member).items()})
                roster[member.id] = member
                continue
            known = roster[member.id]
            if known.name:
                member = replace(member, first_name="", last_name="")
            if news := {k: v for k, v in asdict(member).items() if v and not getattr(known, k)}:
                db.execute(update(_STUDENTS).where(_STUDENTS.c.id == member.id).values(news))


def import_roster(
    course: Course,
    path: Path,
    lesson: str | None = None,
    teams: str | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Enrol a sheet's students. For a `lesson`, keep its numbers, and the column `teams`."""
    sheet = SheetFile.read(path, teams, encoding)
    table = sheet.table()
    system = system_of(table)
    rows = {tuple(t): row for row, t in table.rows.items() if system.is_student(table, t)}
    listings = {row: system.listing(table, table.rows[row]) for row in rows.values()}
    unnamed = [row for row, entry in listings.items() if letters(entry.member.id) in _NOBODY]
    listings = {row: entry for row, entry in listings.items() if row not in unnamed}
    if not listings:
        raise CourseError(
            f"{path} names no students. It needs a column ID, Email or Name, or the two columns "
            f"First name and Last name. Its columns are: {', '.join(map(repr, table.titles))}."
        )
    _refuse_unsure_ids(path, listings)
    roster = read_roster(course)
    members = _with_ids(list(listings.values()), roster)
    enrol(course, members)
    add_aliases(course, {m.id: aliases_in(table, table.rows[r]) for r, m in zip(listings, members)})
    new = sum(member.id not in roster for member in members)
    where = f"The worksheet {sheet.grid.worksheet!r} of " if sheet.grid.worksheet else ""
    remarks = [
        f"{where}{path} lists {counted(len(members), 'student')} ({new} new).",
        *listed("Rows that name nobody", [f"row {row + 1}" for row in unnamed]),
    ]
    holders = index(members, lambda member: {letters(member.name)})
    namesakes = [member for same in holders.values() if len(same) > 1 for member in same]
    remarks += listed("Namesakes", [member.id for member in namesakes])
    if system.namesake_advice and namesakes:
        remarks.append(system.namesake_advice)
    if table.guessed and (odd := [m.name for m in members if not m.name.isascii()]):
        remarks.append(
            f"It was read as {sheet.grid.guessed}, with names like {odd[0]}. {OTHER_ENCODING}"
        )
    if lesson:
        keep_worksheet(course, lesson, table)
        lesson_roster = LessonRoster.read(course, lesson)
        before = dict(lesson_roster.teams)
        spelt: dict[str, str] = {}  # `Red` and `red` are one team.
        if teams:  # The file lists all teams, so whoever it leaves out has none.
            lesson_roster.teams, lesson_roster.chosen = {}, {}
        for (row, entry), member in zip(listings.items(), members):
            if entry.key:
                lesson_roster.lms, lesson_roster.keys[entry.key] = system.name, member.id
            if teams and (team := table.grade(table.rows[row])):
                lesson_roster.teams[member.id] = spelt.setdefault(team.casefold().rstrip("."), team)
        lesson_roster.write(course, lesson)
        if teams:
            team_names = set(lesson_roster.teams.values())
            remarks.append(f"{lesson} has {counted(len(team_names), 'team')}.")
            remarks += listed("No longer in a team", sorted(before.keys() - lesson_roster.teams))
    return remarks


def _refuse_unsure_ids(path: Path, listings: dict[int, Listing]) -> None:
    seen: dict[str, int] = {}
    for row, entry in listings.items():
        member = entry.member
        key = id_key(member.lms_user_id or member.email or entry.key or member.id)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", member.id):
            raise CourseError(
                f"Row {row + 1} of {path} has the id {member.id}, which a spreadsheet has rounded. "
                "Download the sheet again, or save it as .xlsx."
            )
        if seen.setdefault(key, row) != row:
            raise CourseError(
                f"Rows {seen[key] + 1} and {row + 1} of {path} are both {key}, so nothing was "
                "imported. Delete one, or give each its own ID or email address."
            )


def _with_ids(listings: list[Listing], roster: dict[str, Member]) -> list[Member]:
    """Each student under the id that the gradebook has, or under a new one that nobody has."""
    linked = link([entry.member for entry in listings], list(roster.values()))
    new = [student_id(e.member.id) for n, e in enumerate(listings) if n not in linked]
    wanted = Counter(map(folded, [*roster, *new]))
    members = []
    for position, entry in enumerate(listings):
        member, name = entry.member, student_id(entry.member.id)
        if position in linked:
            name = linked[position].id
        elif wanted[folded(name)] > 1:
            mark = member.email or member.lms_user_id or entry.key or str(position + 1)
            name = student_id(f"{name}_{mark}")
        members.append(replace(member, id=name))
    return members


def find_student(course: Course, given: str) -> Member:
    """The student with this id, email address or full name."""
    roster, aliases = read_roster(course), read_aliases(course)
    if given in roster:
        return roster[given]
    everyone = list(roster.values())
    by_id = index(everyone, lambda m: ids(m) | set(map(id_key, aliases.get(m.id, ()))))
    found = by_id.get(id_key(given)) or index(everyone, spellings).get(letters(given))
    if found and len(found) == 1:
        return found[0]
    if found:
        raise CourseError(f"{given!r} could be {' or '.join(m.id for m in found)}. Give the id.")
    near = get_close_matches(given, [*roster, *(member.name for member in everyone)], 1)
    raise CourseError(
        f"There is no student {given!r}. "
        + (f"Did you mean {near[0]!r}? " if near else "")
        + "`course-svm roster SHEET` adds those who have handed in nothing yet."
    )
