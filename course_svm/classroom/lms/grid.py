"""What a text file and a worksheet have in common: rows of cells, of a limited size."""

import re
import unicodedata
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from ...errors import CourseError

MAX_ROWS = 50_000
MAX_CELLS = 1_000_000
TOP = 50  # rows, among which the titles are looked for
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")


class Grid(ABC):
    """Cells as tidy texts. Saving changes only those that were filled in."""

    guessed = ""  # the encoding, if it is a guess
    worksheet = ""  # its name, if the workbook has several
    is_in_front = True  # A workbook opens at one of its worksheets.

    @abstractmethod
    def read(self, most: int | None) -> list[list[str]]:
        """The first rows, or all."""

    @abstractmethod
    def fill(self, column: int, scores: dict[int, str]) -> None:
        """Write numbers into a column, by row. An empty text clears its cell."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The whole file."""

    @property
    def top(self) -> list[list[str]]:
        return self.read(TOP)

    @cached_property
    def rows(self) -> list[list[str]]:
        return self.read(None)


def limit_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise CourseError(
            f"{path} is larger than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
            "Keep only this class in it, and delete the empty rows and columns at its end."
        )


def tidy(text: str) -> str:
    """A text with one spelling of each character, and single spaces."""
    return " ".join(_UNSEEN.sub("", unicodedata.normalize("NFKC", text)).split())
