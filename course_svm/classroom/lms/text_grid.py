"""A CSV file. Cells are kept as written, so that all but ours are saved unchanged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from ...errors import CourseError
from .grid import Grid, limit_size, tidy

_DAMAGED = "is cut short or is not text. Download it again"
SEPARATORS = ",;\t|"
NARROW = ["utf_8", "cp1252", "latin_1"]
WIDE = ["utf_16_le", "utf_16_be", "utf_32_le"]  # In these, separators and digits have zero bytes.


def text_grids(path: Path, data: bytes, encoding: str | None) -> list[Grid]:
    """The file's text, split at each separator that a sheet may have."""
    codec = encoding or _encoding(data)
    try:
        text = data.decode(codec)
    except (LookupError, UnicodeError) as error:
        cause = f"cannot be read with --encoding: {error}" if encoding else _DAMAGED
        raise CourseError(f"{path} {cause}.") from error
    if "\0" in text[:10]:
        raise CourseError(f"{path} {_DAMAGED}.")
    limit_size(path, 0, max(map(text.count, SEPARATORS)))
    guessed = "" if encoding or "utf" in codec else codec
    return [TextGrid(path, text, codec, separator, guessed) for separator in SEPARATORS]


def _encoding(data: bytes) -> str:
    """A list of names is not prose, so no reading is refused for looking untidy."""
    possible = WIDE if 20 * data.count(0) > len(data) else NARROW
    found = from_bytes(data, cp_isolation=possible, threshold=99, preemptive_behaviour=False)
    return best.encoding if (best := found.best()) else "utf_8"


@dataclass
class TextGrid(Grid):
    path: Path
    text: str  # with its byte order mark
    encoding: str
    separator: str
    guessed: str = ""

    def read(self, most: int | None) -> list[list[str]]:
        lines = self._lines if most is None else islice(self._split(), most)
        return [[_text(cell) for cell in cells] for cells, _ in lines]

    def fill(self, column: int, scores: dict[int, str]) -> None:
        """With the decimal mark and the quoting that the sheet has."""
        cells = [text for texts in self.rows for text in texts]
        commas, points = (sum(bool(re.fullmatch(rf"\d+[{m}]\d+", c)) for c in cells) for m in ",.")
        comma = commas > points or (commas == points and self.separator == ";")
        for row, score in scores.items():
            line, score = self._lines[row][0], score.replace(".", ",") if comma else score
            quoted = self.separator in score or all(c.startswith('"') for c in line if c)
            line += [""] * (column + 1 - len(line))
            line[column] = f'"{score}"' if quoted else score

    def to_bytes(self) -> bytes:
        mark = self.text.removesuffix(self.text.lstrip("\ufeff"))
        lines = (self.separator.join(cells) + ending for cells, ending in self._lines)
        return (mark + "".join(lines)).encode(self.encoding)

    @cached_property
    def _lines(self) -> list[tuple[list[str], str]]:
        lines, widest = [], 0
        for cells, ending in self._split():
            lines.append((cells, ending))
            widest = max(widest, len(cells))
            limit_size(self.path, len(lines) - 1, widest * len(lines))
        return lines

    def _split(self) -> Iterator[tuple[list[str], str]]:
        """Each row's cells and line break. The csv module forgets quotes and line breaks."""
        s = re.escape(self.separator)
        cell = re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{s}\r\n]*)({s}|\r?\r?\n|\r|\Z)')
        cells = []
        for match in cell.finditer(self.text.lstrip("\ufeff")):
            cells.append(match[1])
            if match[2] != self.separator:
                yield cells, match[2]
                if not match[2]:
                    return
                cells = []


def _text(cell: str) -> str:
    cell = cell.strip()
    if quoted := re.fullmatch(r'(?s)=?"(.*)"', cell):
        cell = quoted[1].replace('""', '"')
    return tidy(cell)
