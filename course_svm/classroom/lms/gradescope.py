"""Gradescope's export: folders `submission_ID/`, and a file that says whose each one is."""

import re
from contextlib import suppress
from typing import Any

import yaml

from ...errors import CourseError
from ..handins.archives import File
from ..handins.receipt import Receipt
from ..handins.times import parse_time
from .system import Delivery, Download, Sorting, System
from .table import Member

METADATA = "submission_metadata.yml"
# It reads every value as text, so ids keep their zeros and Ruby's tags build no objects.
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Gradescope(System):
    name = "Gradescope"
    pattern = re.compile(r"submission_(?P<key>\d+)(?P<file>)")

    def find(self, download: Download, depth: int) -> bool:
        return bool(_metadata_files(download, depth)) and super().find(download, depth)

    def sort(self, download: Download, depth: int) -> Sorting:
        """A submission's number changes when it is replaced, so its first author is the key."""
        sorting, files = super().sort(download, depth), _metadata_files(download, depth)
        metadata = {name: about for file in files for name, about in _load(file).items()}
        names = tuple(f"{file.name}: " for file in files)
        sorting.unplaced = [line for line in sorting.unplaced if not line.startswith(names)]
        latest: dict[str, Delivery] = {}
        for delivery in sorted(sorting.deliveries, key=lambda d: int(d.receipt.key)):
            folder = f"submission_{delivery.receipt.key}"
            if not _describe(delivery, metadata.get(folder), download):
                sorting.unplaced.append(f"{folder}: {METADATA} does not say whose it is")
                continue
            if earlier := latest.get(delivery.receipt.key):
                sorting.superseded += [file.name for _, file in earlier.files]
            latest[delivery.receipt.key] = delivery
        sorting.deliveries = list(latest.values())
        return sorting

    def member(self, receipt: Receipt) -> Member:
        return Member.named(receipt.key, receipt.name)


def _metadata_files(download: Download, depth: int) -> list[File]:
    return [file for file in download.files if file.parts[depth:] == (METADATA,)]


def _load(file: File) -> dict[str, Any]:
    try:
        metadata = yaml.load(file.read(), LOADER)
    except (yaml.YAMLError, CourseError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise CourseError(f"{file.name} cannot be read: {cause}. Export it again.") from error
    return metadata if isinstance(metadata, dict) else {}


def _describe(delivery: Delivery, about: Any, download: Download) -> bool:
    """Give a delivery its authors and its time. False if there are no authors."""
    authors = []
    with suppress(TypeError, KeyError, AttributeError):
        for person in about[":submitters"]:
            name, sid, email = (person.get(key, "").strip() for key in (":name", ":sid", ":email"))
            authors.append(Member.named(sid or email or name, name, email))
    if not authors:
        return False
    author, *delivery.partners = sorted(authors, key=lambda member: (member.email, member.id))
    receipt, delivery.member = delivery.receipt, author
    receipt.version = int(receipt.key)
    receipt.key, receipt.name = author.email or author.id, author.name
    time = about.get(":created_at", "")
    try:  # Rails may write a time as an object with several fields.
        text = time.get("utc", "") if isinstance(time, dict) else time
        delivery.time = parse_time(str(text), download.zone)
    except ValueError as error:
        receipt.why_no_time = f"Lateness is unknown. Gradescope gives a time, but {error}."
    return True
