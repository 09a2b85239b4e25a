"""A downloaded grade sheet. Cells are kept as written, so that all but ours are saved unchanged."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from charset_normalizer import from_bytes

from ...errors import CourseError
from ..handins.archives import read_named_file
from ..handins.decoding import other_format
from . import SYSTEMS
from .table import Table

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16_le", "utf_16_be", "utf_32_le", "cp1252", "latin_1"]
SUFFIX = re.compile(rf"(?i)\s*({'|'.join(system.title_suffix for system in SYSTEMS.values())})$")
OTHER_ENCODING = "If these letters look wrong, name the file's encoding, as in --encoding cp1251."


@dataclass
class SheetFile:
    """`rows` hold cells with their quotes, and `endings` each row's line break."""

    encoding: str
    byte_order_mark: str
    separator: str
    rows: list[list[str]]
    endings: list[str]
    header: int = 0
    column: int | None = None
    guessed: bool = False

    @classmethod
    def read(
        cls, path: Path, column: str | None = None, encoding: str | None = None
    ) -> "SheetFile":
        """Open a sheet, and find its row of titles: the one that names `column`, if it is given."""
        texts = _readings(path, encoding)
        if not all(text.strip("\ufeff \t\r\n") for text in texts.values()):
            raise CourseError(f"{path} is empty.")
        sheets = []
        for codec, text in texts.items():
            body = text.lstrip("\ufeff")
            mark, guessed = text.removesuffix(body), not encoding and "utf" not in codec
            sheets += [cls(codec, mark, s, *_split(body, s), guessed=guessed) for s in SEPARATORS]
        # The right separator gives the widest row of titles. A title above it is narrower.
        rows = [(sheet, row) for sheet in sheets for row in range(min(len(sheet.rows), 50))]
        named = [(sheet, row) for sheet, row in rows if column and sheet._columns(row, column)]
        sheet, row = max(named or rows, key=lambda found: sum(map(bool, found[0].texts(found[1]))))
        sheet.header = row
        if "\0" in "".join(sheet.texts(row)):
            raise CourseError(f"{path} is cut short or is not text. Download it again.")
        if column:
            sheet.column = sheet._find(path, column)
        sheet._refuse_shifted_rows(path)
        return sheet

    def texts(self, row: int) -> list[str]:
        return [_text(cell) for cell in self.rows[row]]

    def table(self) -> Table:
        """The titles, and the rows under them that are not empty."""
        titles = self.texts(self.header)
        rows = {row: self.texts(row) for row in range(self.header + 1, len(self.rows))}
        body = {
            row: (texts + [""] * len(titles))[: len(titles)]
            for row, texts in rows.items()
            if any(texts) and texts != titles
        }
        return Table(titles, body, self.column, self.guessed)

    def fill(self, scores: dict[int, str]) -> None:
        """Write scores into the column, with the decimal mark and quoting that the sheet has."""
        assert self.column is not None
        cells = [text for texts in self.table().rows.values() for text in texts]
        commas, points = (sum(bool(re.fullmatch(rf"\d+[{m}]\d+", c)) for c in cells) for m in ",.")
        comma = commas > points or (commas == points and self.separator == ";")
        for row, score in scores.items():
            line, score = self.rows[row], score.replace(".", ",") if comma else score
            quoted = self.separator in score or all(c.startswith('"') for c in line if c)
            line += [""] * (self.column + 1 - len(line))
            line[self.column] = f'"{score}"' if quoted else score

    def to_bytes(self) -> bytes:
        lines = (self.separator.join(row) + end for row, end in zip(self.rows, self.endings))
        return (self.byte_order_mark + "".join(lines)).encode(self.encoding)

    def _find(self, path: Path, column: str) -> int:
        titles, columns = self.texts(self.header), self._columns(self.header, column)
        if not columns:
            near = get_close_matches(column, titles, 1)
            raise CourseError(
                f"{path} has no column {column!r}. "
                + (f"Did you mean {near[0]!r}? " if near else "")
                + f"Its columns are: {', '.join(repr(title) for title in titles if title)}."
                + (f" {OTHER_ENCODING}" if self.guessed else "")
            )
        if len(columns) > 1:
            choices = " and ".join(repr(titles[c]) for c in columns)
            raise CourseError(f"{path} has the columns {choices}. Give one's full, unique title.")
        return columns[0]

    def _columns(self, row: int, column: str) -> list[int]:
        titles, wanted = [title.casefold() for title in self.texts(row)], _text(column).casefold()
        exact = [c for c, title in enumerate(titles) if title == wanted]
        return exact or [c for c, title in enumerate(titles) if SUFFIX.sub("", title) == wanted]

    def _refuse_shifted_rows(self, path: Path) -> None:
        width = len(self.rows[self.header])
        for row in range(self.header + 1, len(self.rows)):
            if any(self.texts(row)[width:]):
                raise CourseError(
                    f"Row {row + 1} of {path} has more cells than there are column titles, so a "
                    f"grade could land in the wrong one. Is a {self.separator!r} left unquoted?"
                )


def _readings(path: Path, encoding: str | None) -> dict[str, str]:
    """The text in each encoding that fits, likeliest first. A byte order mark stays in it."""
    data = read_named_file(path)
    if kind := other_format(data):
        raise CourseError(f"{path} is {kind}. Download or save the sheet as CSV.")
    if encoding:
        try:
            return {encoding: data.decode(encoding)}
        except (LookupError, UnicodeError) as error:
            raise CourseError(f"{path} cannot be read with --encoding: {error}.") from error
    # A list of names is not prose, so no reading is refused for looking untidy.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=99, preemptive_behaviour=False)
    return {match.encoding: data.decode(match.encoding) for match in matches}


def _split(text: str, separator: str) -> tuple[list[list[str]], list[str]]:
    """Python's csv module forgets quotes and line breaks, which the LMS should get back."""
    s = re.escape(separator)
    cell = re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{s}\r\n]*)({s}|\r*\n|\r|\Z)')
    rows: list[list[str]] = [[]]
    endings = []
    for match in cell.finditer(text):
        rows[-1].append(match[1])
        if match[2] != separator:
            endings.append(match[2])
            if not match[2]:
                break
            rows.append([])
    return rows, endings


def _text(cell: str) -> str:
    cell = cell.strip()
    if quoted := re.fullmatch(r'(?s)=?"(.*)"', cell):
        cell = quoted[1].replace('""', '"')
    return " ".join(unicodedata.normalize("NFKC", cell).replace("\u200b", "").split())
