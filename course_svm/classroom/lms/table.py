"""A sheet's texts and a class's people, and the forms in which the two are compared."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..handins.receipt import Receipt


@dataclass
class Table:
    """A sheet's rows by number, each as wide as the titles. `grades` is the column to fill."""

    titles: list[str]
    rows: dict[int, list[str]]
    grades: int | None = None
    guessed: bool = False  # Its encoding is a guess, so only ASCII letters are certain.

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that the sheet has."""
        return next((self._columns[t] for t in map(letters, titles) if t in self._columns), None)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {letters(t): c for c, t in reversed([*enumerate(self.titles)]) if c != self.grades}

    def index(self, column: int | None, key: Callable[[str], str]) -> dict[str, list[int]]:
        """The rows, by the key of their text in a column. Blank cells are left out."""
        found: dict[str, list[int]] = {}
        for row, texts in self.rows.items():
            if column is not None and texts[column]:
                found.setdefault(key(texts[column]), []).append(row)
        return found

    def text(self, texts: list[str], *titles: str) -> str:
        """A row's text under the first of these titles, or ""."""
        column = self.column(*titles)
        return "" if column is None else texts[column]

    def grade(self, texts: list[str]) -> str:
        """A row's text in the column of grades."""
        return "" if self.grades is None else texts[self.grades]


@dataclass
class Member:
    """A student of the class, with the fields of nbgrader's table of students."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @classmethod
    def named(cls, student_id: str, name: str, email: str = "", lms_user_id: str = "") -> "Member":
        """From a name written as `First Last` or `Last, First`."""
        last, comma, first = name.partition(", ")
        if not comma:
            first, _, last = name.rpartition(" ")
        return cls(student_id, first, last, email, lms_user_id)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass
class Listing:
    """A row of a class list. `key` is a number that stands for the student in one lesson only."""

    member: Member
    key: str = ""


@dataclass
class Person:
    """A student with a hand-in, by everything that a sheet might call them."""

    member: Member
    receipt: Receipt

    @property
    def id(self) -> str:
        return self.member.id


def id_key(text: str) -> str:
    """Spreadsheets drop an id's leading zeros, add decimals, and put a mark in front of it."""
    text = unicodedata.normalize("NFKC", text).lstrip("'#").casefold()
    return number[1] if (number := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)) else text


def words(name: str) -> list[str]:
    """A name without its case and punctuation."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", name).casefold())
    return re.findall(r"[^\W_]+", plain)


def letters(name: str) -> str:
    return "".join(words(name))


def plain_id(text: str) -> str:
    """An id without the mark and the decimals that a spreadsheet adds.

    >>> plain_id("#001001.0")
    '001001'
    """
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text.lstrip("'#"))


def read_numbers(text: str) -> list[float]:
    """The numbers that a cell may mean, with either decimal mark.

    >>> read_numbers("1,000.50"), read_numbers("1 000,5"), read_numbers("1,000"), read_numbers("A")
    ([1000.5], [1000.5], [1.0, 1000.0], [])
    """
    if re.fullmatch(r"\d([.,]\d+)?[Ee][+-]?\d\d?", text):
        return [float(text.replace(",", "."))]
    numbers = set()
    for mark, other in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+"
        if found := re.fullmatch(rf"(\d+|{grouped})(?:[{mark}](\d+))?", text):
            numbers.add(float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0")))
    return sorted(numbers)
