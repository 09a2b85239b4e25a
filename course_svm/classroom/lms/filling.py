"""Put scores into one column of an LMS's sheet, and say what an instructor should look into."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ...wording import listed
from . import system_named, system_of
from .matching import match_rows
from .sheet_file import OTHER_ENCODING, SheetFile
from .table import Person, read_number

EXCUSED = ("ex", "excused", "exempt")  # A person decided this, and no score replaces it.


@dataclass
class Score:
    """What a person has earned. Without `points`, the row is left as it is."""

    person: Person
    points: float | None
    is_penalised: bool = False


def fill(
    path: Path, sheet: SheetFile, scores: list[Score], what: str, most: float, scale: bool | float
) -> tuple[Path, list[str]]:
    """Write a copy of the sheet with the scores of `what`, which is out of `most`.

    `scale` is the maximum to scale them to, or True for the one that the sheet states.
    """
    table = sheet.table()
    system = system_of(table)
    stated = system.maximum(table)
    target = stated if scale is True else scale or most
    if target is None:
        raise CourseError(f"{path} does not state the column's maximum. Give it, as in --scale 10.")
    factor = target / most if most else 1.0

    matched, by_name = match_rows([score.person for score in scores], table)
    graded = {s.person.id: factor * s.points for s in scores if s.points is not None}
    unmatched = [s.person for s in scores if s.person.id in graded and s.person.id not in matched]
    advice = sorted(
        {system_named(p.receipt.lms).why_unmatched(p.receipt) for p in unmatched} - {""}
    )
    if unmatched and table.guessed:
        advice.append(f"The sheet was read as {sheet.encoding}. {OTHER_ENCODING}")
    if len(unmatched) == len(graded):
        cause = f"No row of {path} matches a graded student, such as {unmatched[0].id}."
        raise CourseError(" ".join([cause, "Is it this class's sheet?", *advice]))

    new = {row: format_points(graded[who]) for who in graded for row in matched.get(who, ())}
    taken = {row for found in matched.values() for row in found}
    filled, absent, excused, outdated, replaced = {}, [], [], [], []
    for row, texts in table.rows.items():
        old, label = table.grade(texts), f"row {row + 1}, {' '.join([t for t in texts if t][:2])}"
        if row in new and old.casefold() in EXCUSED:
            excused.append(label)
        elif row in new:
            filled[row] = new[row]
            if read_number(old) not in (None, float(new[row])):
                replaced.append(label)
        elif row in taken and old:
            outdated.append(label)
        elif row not in taken and system.is_student(table, texts):
            absent.append(label)

    remarks = [
        f"Filled in {len(filled)} of the rows under {table.grade(table.titles)!r}.",
        *listed("Graded, but with no sure row in the sheet", [person.id for person in unmatched]),
        *advice,
        *listed("Matched by name alone", by_name),
        *listed("Rows with no hand-in, left as they were", absent),
        *listed("Rows that are excused, left as they were", excused),
        *listed("Rows with no current score, which keep an earlier entry", outdated),
        *listed("Rows whose earlier grade was replaced", replaced),
    ]
    if scale:
        remarks.append(f"Scores were scaled from a maximum of {most:g} to {target:g}.")
    if stated not in (None, target):
        remarks.append(
            f"The column is out of {stated:g}, but {what} is out of {target:g}. "
            "To scale the scores to the column, give --scale without a number."
        )
    if system.late_warning and any(score.is_penalised for score in scores):
        remarks.append(system.late_warning)
    sheet.fill(filled)
    copy = path.with_stem(f"{path.stem}-filled")
    write_whole(copy, sheet.to_bytes())
    return copy, remarks


def format_points(points: float) -> str:
    return f"{round(points, 4):.10g}"
