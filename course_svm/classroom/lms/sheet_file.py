"""A roster or a grade sheet, as CSV or .xlsx: its row of titles, and the column to fill."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from ...errors import CourseError
from ..handins.archives import read_named_file
from ..handins.decoding import other_format
from . import SYSTEMS
from .grid import Grid, tidy
from .system import IDS, LAST_NAMES, NAMES
from .table import Table
from .text_grid import text_grids

SUFFIX = re.compile(rf"(?i)\s*({'|'.join(system.title_suffix for system in SYSTEMS.values())})$")
OTHER_ENCODING = "If these letters look wrong, name the file's encoding, as in --encoding cp1251."


@dataclass
class SheetFile:
    """`header` is the number of the row of titles, and `column` that of the column asked for."""

    path: Path
    grid: Grid
    header: int
    column: int | None = None

    @classmethod
    def read(
        cls, path: Path, column: str | None = None, encoding: str | None = None
    ) -> "SheetFile":
        """Open a sheet, and find its row of titles: the one that names `column`, if it is given."""
        rows = [
            (grid, row, texts)
            for grid in _grids(path, encoding)
            for row, texts in enumerate(grid.top)
            if any(texts)
        ]
        if not rows:
            raise CourseError(f"{path} is empty.")
        # The right separator gives the widest row of titles. A title above it is narrower.
        grid, header, titles = max(
            rows,
            key=lambda found: (
                bool(column and _columns(found[2], column)),
                _names_people(found[2]),
                found[0].is_in_front,
                sum(map(bool, found[2])),
            ),
        )
        sheet = cls(path, grid, header)
        if column:
            sheet.select(column)
        sheet._refuse_shifted_rows()
        return sheet

    def select(self, column: str) -> None:
        """Make the column with this title the one to fill."""
        titles = self.grid.rows[self.header]
        columns = _columns(titles, column)
        if not columns:
            near = get_close_matches(column, titles, 1)
            raise CourseError(
                f"{self.path} has no column {column!r}. "
                + (f"Did you mean {near[0]!r}? " if near else "")
                + f"Its columns are: {', '.join(repr(title) for title in titles if title)}."
                + (f" {OTHER_ENCODING}" if self.grid.guessed else "")
            )
        if len(columns) > 1:
            choices = " and ".join(repr(titles[c]) for c in columns)
            raise CourseError(
                f"{self.path} has the columns {choices}. Give one's full, unique title."
            )
        self.column = columns[0]

    def table(self) -> Table:
        """The titles, and the rows under them that were not empty when the sheet was read."""
        titles = self.grid.rows[self.header]
        body = {
            row: (texts + [""] * len(titles))[: len(titles)]
            for row, texts in enumerate(self.grid.rows)
            if row > self.header and any(texts) and texts != titles
        }
        return Table(titles, body, self.column, bool(self.grid.guessed))

    def fill(self, scores: dict[int, str]) -> None:
        """Write scores into the column. An empty one clears its cell."""
        assert self.column is not None
        self.grid.fill(self.column, scores)

    def _refuse_shifted_rows(self) -> None:
        width = len(self.grid.rows[self.header])
        for row, texts in enumerate(self.grid.rows):
            if row > self.header and any(texts[width:]):
                raise CourseError(
                    f"Row {row + 1} of {self.path} has more cells than there are column titles, so "
                    "a grade could land in the wrong one. Is a separator in a name left unquoted?"
                )


def _grids(path: Path, encoding: str | None) -> list[Grid]:
    """The ways to read a file: each of its worksheets, or its text split at each separator."""
    data = read_named_file(path)
    if data.startswith(b"PK\x03\x04"):
        from .workbook import worksheets  # openpyxl is slow to import.

        return worksheets(path, data)
    if kind := other_format(data):
        raise CourseError(f"{path} is {kind}. Save it as CSV, or as .xlsx without a password.")
    return text_grids(path, data, encoding)


def _columns(titles: list[str], column: str) -> list[int]:
    titles, wanted = [title.casefold() for title in titles], tidy(column).casefold()
    exact = [c for c, title in enumerate(titles) if title == wanted]
    return exact or [c for c, title in enumerate(titles) if SUFFIX.sub("", title) == wanted]


def _names_people(titles: list[str]) -> bool:
    return Table(titles, {}).column(*IDS, *NAMES, *LAST_NAMES, "Email", "Identifier") is not None
