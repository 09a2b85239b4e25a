"""Put scores into one column of an LMS's sheet, and say what an instructor should look into."""

from dataclasses import dataclass

from ...errors import CourseError
from ...wording import listed
from . import system_named, system_of
from .matching import match_rows
from .sheet_file import OTHER_ENCODING, SheetFile
from .table import Person, Table, read_numbers

EXCUSED = ("ex", "excused", "exempt")  # A person decided this, and no score replaces it.
TWICE = (
    "Left blank, because {lms} may take a second late penalty off. Turn off its late policy, and "
    "add --with-penalties"
)


@dataclass
class Score:
    """What a person has earned. Without `points`, her score is open."""

    person: Person
    points: float | None
    is_penalised: bool = False


@dataclass
class Scores:
    """The scores of `what`, a lesson or the term, for all who handed in. It is out of `most`."""

    scores: list[Score]
    what: str
    most: float
    remarks: list[str]


def fill(sheet: SheetFile, given: Scores, scale: bool | float, with_penalties: bool) -> list[str]:
    """Fill in the sheet's column, and clear it for open scores. Returns what to look into.

    `scale` is the maximum to scale them to, or True for the one that the sheet states.
    """
    table, scores = sheet.table(), given.scores
    system = system_of(table)
    target = _maximum(table, given, scale)
    factor = target / given.most if given.most else 1.0

    matched, by_name = match_rows([score.person for score in scores], table)
    graded = {s.person.id: factor * s.points for s in scores if s.points is not None}
    unmatched = [s.person for s in scores if s.person.id in graded and s.person.id not in matched]
    advice = sorted(
        {system_named(p.receipt.lms).why_unmatched(p.receipt) for p in unmatched} - {""}
    )
    if unmatched and table.guessed:
        advice.append(f"The sheet was read as {sheet.grid.guessed}. {OTHER_ENCODING}")
    if unmatched and not matched:
        cause = f"No row of {sheet.path} matches a graded student, such as {unmatched[0].id}."
        raise CourseError(" ".join([cause, "Is it this class's sheet?", *advice]))
    twice = []
    if system.may_deduct(table) and not with_penalties:
        twice = [s.person.id for s in scores if s.is_penalised and s.points]

    new = {
        row: format_points(graded[who]) if who in graded and who not in twice else ""
        for who, rows in matched.items()
        for row in rows
    }
    filled, absent, excused, cleared, replaced = {}, [], [], [], []
    for row, texts in table.rows.items():
        old, label = table.grade(texts), f"row {row + 1}, {' '.join([t for t in texts if t][:2])}"
        if row not in new:
            if system.is_student(table, texts):
                absent.append(label)
        elif old.casefold() in EXCUSED:
            excused.append(label)
        elif new[row]:
            filled[row] = new[row]
            if read_numbers(old) and float(new[row]) not in read_numbers(old):
                replaced.append(label)
        elif old:
            filled[row] = ""
            cleared.append(f"{label}, which had {old}")
    sheet.fill(filled)

    where = f" in the worksheet {sheet.grid.worksheet!r}" if sheet.grid.worksheet else ""
    count = len(filled) - len(cleared)
    remarks = [
        f"Filled in {count} of the rows under {table.grade(table.titles)!r}{where}.",
        *given.remarks,
        *listed(TWICE.format(lms=system.name), twice),
        *listed("Graded, but with no sure row in the sheet", [person.id for person in unmatched]),
        *advice,
        *listed("Matched by name alone", by_name),
        *listed("Rows with no hand-in, left as they were", absent),
        *listed("Rows that are excused, left as they were", excused),
        *listed("Rows with no final score, which were cleared", cleared),
        *listed("Rows whose earlier grade was replaced", replaced),
    ]
    if scale:
        remarks.append(f"Scores were scaled from a maximum of {given.most:g} to {target:g}.")
    return remarks


def _maximum(table: Table, given: Scores, scale: bool | float) -> float:
    """What the scores are to be out of. It must be what the column is out of, if that is stated."""
    text, title = system_of(table).maximum(table), table.grade(table.titles)
    stated = [points for points in read_numbers(text) if points]  # Extra credit is out of 0.
    if len(stated) > 1 and isinstance(scale, bool):
        raise CourseError(
            f"The column {title!r} is out of {text}, which may mean {stated[0]:g} or "
            f"{stated[1]:g}. Say which, as in --scale {stated[1]:g}."
        )
    if scale is True:
        if not stated:
            raise CourseError(f"The column {title!r} states no maximum. Give it, as in --scale 10.")
        return stated[0]
    target = scale or given.most
    if stated and all(abs(points - target) > 0.005 for points in stated):
        ours = "--scale says" if scale else f"{given.what} is out of"
        raise CourseError(
            f"The column {title!r} is out of {text}, but {ours} {target:g}, so nothing was "
            "written. To scale the scores to the column, give --scale without a number. Or set "
            f"the column's maximum to {target:g} in your LMS, and download the sheet again."
        )
    return target


def format_points(points: float) -> str:
    return f"{round(points, 4):.10g}"
