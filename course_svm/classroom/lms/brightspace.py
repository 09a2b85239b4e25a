"""Brightspace: `USER-FOLDER - NAME - Jan 15, 2027 430 PM`, then ` - FILE` or `/FILE`.

USER is an internal number that its sheet lacks, so a row is found by the name or by the roster.
"""

import re

from ..handins.receipt import Receipt
from ..handins.times import parse_time
from .system import Delivery, Download, NamedFile, System, is_work
from .table import Member, Table, read_number


class Brightspace(System):
    name = "Brightspace"
    pattern = re.compile(
        r"(?P<key>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>[^-]*?\b\d{4}),? "
        r"(?P<hour>\d\d?)[_.]?(?P<minute>\d\d)(?P<half> ?[AaPp][Mm])?(?: - (?P<file>.+))?"
    )
    title_suffix = r"(Points Grade\s*)?<[^>]*>"

    def choose(
        self, entries: list[NamedFile], delivery: Delivery, download: Download
    ) -> list[NamedFile]:
        """Every upload is in the zip. The last notebook counts, with what was added after it."""
        texts = ["{day} {hour}:{minute}{half}".format_map(e.match.groupdict("")) for e in entries]
        try:
            times = [parse_time(text, download.zone) for text in texts]
        except ValueError as error:
            delivery.receipt.why_no_time = (
                f"Lateness is unknown. Brightspace gives the time {texts[0]}, but {error}."
            )
            return entries
        work = [time for time, entry in zip(times, entries) if is_work(entry.file.name)]
        delivery.time = last = max(work or times)
        delivery.receipt.version = int(f"{last:%Y%m%d%H%M}")
        return [entry for time, entry in zip(times, entries) if time >= last]

    def member(self, receipt: Receipt) -> Member:
        """Some sites put the student's number or username before the name."""
        number, _, name = receipt.name.rpartition(" - ")
        return Member.named(
            f"{name}_{receipt.key}", name, lms_user_id=number or f"d2l-{receipt.key}"
        )

    def owns(self, table: Table) -> bool:
        marked = any("MaxPoints" in title for title in table.titles)
        return marked or table.column("End-of-Line Indicator", "OrgDefinedId") is not None

    def maximum(self, table: Table) -> float | None:
        stated = re.search(r"(?i)Max ?Points: ?([\d.,]+)", table.grade(table.titles))
        return read_number(stated[1]) if stated else None
