"""Blackboard: `TITLE_USERNAME_attempt_TIME_FILE`, and a note `TITLE_USERNAME_attempt_TIME.txt`."""

import os
import re
from contextlib import suppress
from datetime import datetime, tzinfo

from charset_normalizer import from_bytes

from ...errors import CourseError
from ..handins.receipt import Receipt
from ..handins.times import parse_time
from .system import Delivery, Download, NamedFile, Sorting, System
from .table import Listing, Member, Table

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SCORE = "score points punktzahl punkte note puntuación pontuação punteggio poäng puan 分数 점수"


class Blackboard(System):
    name = "Blackboard"
    pattern = re.compile(r"(?P<key>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
    title_suffix = r"(\[[^\]]*\])?\s*\|\s*\d+|\[[^\]]*\]"  # ` [Total Pts: 9 Score] |123`

    def sort(self, download: Download, depth: int) -> Sorting:
        """Take the title off each key. Both it and the username may hold underscores."""
        sorting = super().sort(download, depth)
        receipts = [delivery.receipt for delivery in sorting.deliveries]
        title = "".join(os.path.commonprefix([r.key for r in receipts]).rpartition("_")[:2])
        for receipt in receipts:
            receipt.name, _, username = receipt.name.removesuffix(")").rpartition(" (")
            if username and receipt.key.endswith(f"_{username}"):
                title = receipt.key.removesuffix(username)
        for receipt in receipts:
            receipt.key = receipt.key.removeprefix(title)
        return sorting

    def choose(
        self, entries: list[NamedFile], delivery: Delivery, download: Download
    ) -> list[NamedFile]:
        last, receipt = max(entry.match["time"] for entry in entries), delivery.receipt
        latest = [entry for entry in entries if entry.match["time"] == last]
        receipt.version = int(last.replace("-", ""))
        receipt.name, _, submitted = _note(latest)
        try:
            delivery.time = _time(submitted, last, download.zone)
        except ValueError as error:
            receipt.why_no_time = (
                f"Lateness is unknown. Blackboard gives the time {submitted or last}, but {error}. "
                "Collect it again with --timezone, such as --timezone America/Chicago."
            )
        return latest

    def member(self, receipt: Receipt) -> Member:
        return Member.named(receipt.key, receipt.name, lms_user_id=receipt.key)

    def owns(self, table: Table) -> bool:
        return any(re.search(r"\|\s*\d+$|\[[^\]]*: *\D*\d.*\]$", title) for title in table.titles)

    def listing(self, table: Table, texts: list[str]) -> Listing:
        """In any language it begins with the last name, the first name and the username."""
        member = super().listing(table, texts).member
        if table.column("Username") is None and len(texts) > 3:
            member.last_name, member.first_name, member.id = texts[:3]
        member.lms_user_id = member.id
        return Listing(member)

    def maximum(self, table: Table) -> str:
        """The title ends with how grades are shown, which is also how an upload is read."""
        title = table.grade(table.titles)
        stated = re.search(r"\[[^\[\]]*?: *\D*(\d(?:[\d.,' ]*\d)?) *([^\[\]]*)\][^\[]*$", title)
        if stated and stated[2].casefold() not in ("", *SCORE.split()):
            raise CourseError(
                f"The column {title!r} takes its grades as {stated[2]}, and not as points. In "
                "Blackboard, set the column's primary display to Score, and download the sheet "
                "again, in English if it is still refused."
            )
        return stated[1] if stated else ""


def _note(entries: list[NamedFile]) -> list[str]:
    """In any language its first lines give `Full Name (username)`, the title and the time."""
    lines: list[str] = []
    for entry in entries:
        if not entry.name:
            with suppress(CourseError):
                text = from_bytes(entry.file.read(), threshold=99, cp_isolation=ENCODINGS).best()
                lines = [line.partition(":")[2].strip() for line in str(text or "").splitlines()]
    return [*lines, "", "", ""][:3]


def _time(submitted: str, in_name: str, zone: tzinfo | None) -> datetime:
    """The note states the zone. A date in another language is taken from the file's name."""
    with suppress(ValueError):
        return parse_time(submitted, zone)
    stated = re.search(r"[A-Z]{3,5}([+-][\d:]+)?$", submitted)
    year, month, day, *clock = in_name.split("-")
    return parse_time(f"{year}-{month}-{day} {':'.join(clock)} {stated[0] if stated else ''}", zone)
