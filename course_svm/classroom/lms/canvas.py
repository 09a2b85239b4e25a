"""Canvas: `NAME[_LATE]_USER_ATTACHMENT_FILE`, or `[LATE_]anon_ID_ATTACHMENT_FILE`."""

import io
import re
import zipfile

from ...errors import CourseError
from ..handins.receipt import LATE, Receipt
from .notebook_form import as_notebook
from .system import Delivery, Download, NamedFile, System
from .table import Listing, Member, Person, Table, id_key, letters, read_numbers

ANONYMOUS = "anon_"
ABOUT_COLUMNS = ("points possible", "manual posting", "muted")
HASH = re.compile("[0-9a-f]{40}")


class Canvas(System):
    name = "Canvas"
    pattern = re.compile(
        r"(?:(?P<name>\D*?|[^_]*?)_)??(?P<late>LATE_|late_)?"
        r"(?P<key>(?(name)[1-9]\d*|anon_[A-Za-z0-9]{5}))_(?P<upload>[1-9]\d*)_(?P<file>.+)"
    )
    title_suffix = r"\(\d+\)"
    return_advice = "In Canvas, open the assignment and choose Re-Upload Submissions."

    def is_plausible(self, matches: list[re.Match[str]], lesson: str) -> bool:
        """People also put numbers between underscores, as in `ann_20271_10_kernels.ipynb`."""
        keys = {match["key"] for match in matches}
        one_name_each = len({(match["key"], match["name"]) for match in matches}) == len(keys)
        one_upload = len(keys) > 1 and len({match["upload"] for match in matches}) == 1
        numbers_lesson = [m for m in matches if f"{m['upload']}_{m['file']}".startswith(lesson)]
        return one_name_each and not one_upload and 2 * len(numbers_lesson) <= len(matches)

    def choose(
        self, entries: list[NamedFile], delivery: Delivery, download: Download
    ) -> list[NamedFile]:
        """A zip holds only the current submission, so the files of one zip all count."""

        def submission(entry: NamedFile) -> object:
            return entry.file.parts[: entry.file.parts.index(entry.match[0])], entry.match["late"]

        entries = sorted(entries, key=lambda entry: int(entry.match["upload"]))
        last, receipt = entries[-1], delivery.receipt
        latest = [entry for entry in entries if submission(entry) == submission(last)]
        receipt.version = int(last.match["upload"])
        if last.match["late"]:
            receipt.why_no_time = LATE
        names = [f"{entry.match['upload']}_{entry.match['file']}" for entry in reversed(latest)]
        usable = (
            name for end in (".ipynb", ".zip") for name in names if name.lower().endswith(end)
        )
        receipt.attachment = next(usable, names[0])
        return latest

    def member(self, receipt: Receipt) -> Member:
        if receipt.key.startswith(ANONYMOUS):
            return Member(receipt.key)
        return Member(f"{receipt.name[:40]}_{receipt.key}", lms_user_id=receipt.key)

    def earlier_keys(self, receipts: list[Receipt], earlier: list[Receipt]) -> dict[str, str]:
        """A file keeps its id when Canvas reveals the names, so the marks stay with it."""
        anonymous = {r.version: r.key for r in earlier if r.key.startswith(ANONYMOUS)}
        return {r.key: anonymous[r.version] for r in receipts if r.version in anonymous}

    def owns(self, table: Table) -> bool:
        return table.column("ID") is not None

    def is_student(self, table: Table, texts: list[str]) -> bool:
        return not _is_about_columns(table, texts) and not _is_test_student(table, texts)

    def listing(self, table: Table, texts: list[str]) -> Listing:
        member = super().listing(table, texts).member
        if _is_exported(table):
            member = member if member.name else Member.named("", texts[0], member.email)
            key = member.lms_user_id = id_key(table.text(texts, "ID"))
            member.id = f"{letters(member.last_name + member.first_name)[:40]}_{key}" if key else ""
        return Listing(member)

    def match(self, people: list[Person], table: Table) -> dict[str, list[int]]:
        rows = table.index(table.column("ID"), id_key)
        return {p.id: rows[p.receipt.key] for p in people if p.receipt.key in rows}

    def maximum(self, table: Table) -> str:
        about = [table.grade(row) for row in table.rows.values() if _is_about_columns(table, row)]
        if "(read only)" in about:
            raise CourseError(
                f"Canvas calculates the column {table.grade(table.titles)!r} itself. "
                "Give the column of an assignment."
            )
        return next(filter(read_numbers, about), "") or super().maximum(table)

    def may_deduct(self, table: Table) -> bool:
        return _is_exported(table)

    def why_unmatched(self, receipt: Receipt) -> str:
        if not receipt.key.startswith(ANONYMOUS):
            return ""
        return (
            "Canvas's sheet has no anonymous ids. Once Canvas shows the names, download the "
            "hand-ins and collect them again: your marks stay."
        )

    def feedback(self, receipt: Receipt, lesson: str, page: bytes) -> tuple[str, bytes]:
        """Canvas reads the two ids, and shows the file under the name of that attachment."""
        if not receipt.attachment:
            raise CourseError(
                "Canvas's id of the file was not kept. Collect the same download again"
            )
        upload, suffix = receipt.attachment.partition("_")[0], receipt.attachment.rpartition(".")[2]
        start = receipt.key
        if not start.startswith(ANONYMOUS):  # A name must not look like an id, or like `anon`.
            start = f"{receipt.name if receipt.name.isalpha() else 'student'}_{start}"
            start = re.sub("^anon_", "student_", start)
        if suffix.lower() == "ipynb":
            return f"{start}_{upload}_feedback.ipynb", as_notebook(page.decode())
        if suffix.lower() == "zip":
            with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"{lesson}-feedback.html", page)
            return f"{start}_{upload}_feedback.zip", data.getvalue()
        raise CourseError("Canvas would name the feedback like their file, which is no notebook")


def _is_exported(table: Table) -> bool:
    """A class list that was typed by hand may have a column `ID` too."""
    appended = any(re.search(rf"{Canvas.title_suffix}$", title) for title in table.titles)
    return appended or table.column("SIS User ID", "SIS Login ID") is not None


def _is_about_columns(table: Table, texts: list[str]) -> bool:
    """In any language, such a row of an export has no ID."""
    if table.text(texts, "ID"):
        return False
    return _is_exported(table) or any(text.casefold().startswith(ABOUT_COLUMNS) for text in texts)


def _is_test_student(table: Table, texts: list[str]) -> bool:
    """Student View adds one. It has no SIS id, and is known by its English name or its login."""
    if table.text(texts, "SIS User ID"):
        return False
    if texts[0] == "Student, Test":
        return True
    if not HASH.fullmatch(table.text(texts, "SIS Login ID")):
        return False
    others = (table.text(row, "SIS Login ID") for row in table.rows.values() if row != texts)
    return not any(map(HASH.fullmatch, others))  # A site may hash everyone's login.
