"""An .xlsx workbook, read and filled in by openpyxl."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell, MergedCell
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from ...errors import CourseError
from ..handins.archives import MB
from .grid import Grid, limit_size, tidy

MAX_UNPACKED = 20 * MB
# openpyxl makes an object for each cell of these ranges.
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([$\w:]+)""")


def worksheets(path: Path, data: bytes) -> list[Grid]:
    """The visible worksheets, with the values that their formulas last had."""
    try:
        _refuse_large(path, data)
        book = _load(data, data_only=True)
    except CourseError:
        raise
    except Exception as error:  # A damaged workbook raises many kinds, with no common base.
        raise CourseError(
            f"{path} is not a whole .xlsx workbook. Download it again, or save it as CSV."
        ) from error
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    cells = sum(sheet.max_row * sheet.max_column for sheet in sheets)
    limit_size(path, max((sheet.max_row for sheet in sheets), default=0), cells)
    return [
        WorksheetGrid(path, data, sheet, sheet.title if sheets[1:] else "", sheet is book.active)
        for sheet in sheets
    ]


def _refuse_large(path: Path, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
            raise CourseError(
                f"{path} unpacks to more than the limit of {MAX_UNPACKED // MB} MB. "
                "Save the class's worksheet alone, or as CSV."
            )
        cells = 0
        for entry in archive.infolist():
            with archive.open(entry) as part:  # No more than the declared size is unpacked.
                for area in _RANGE.findall(part.read(entry.file_size + 1)):
                    size = CellRange(area.decode()).size
                    cells += size["rows"] * size["columns"]
                    limit_size(path, 0, cells)


def _load(data: bytes, **options: bool) -> Workbook:
    with warnings.catch_warnings(action="ignore"):  # They name extensions that hold no cells.
        return load_workbook(io.BytesIO(data), **options)


@dataclass
class WorksheetGrid(Grid):
    path: Path
    data: bytes
    values: Worksheet
    worksheet: str = ""
    is_in_front: bool = True

    def read(self, most: int | None) -> list[list[str]]:
        sheet = self.values
        height = min(sheet.max_row, most or sheet.max_row)
        rows = [[_text(cell) for cell in row] for row in sheet.iter_rows(max_row=height)]
        for area in sheet.merged_cells.ranges:  # such as a team's name beside all its members
            if area.min_col == area.max_col:
                for row in rows[area.min_row : area.max_row]:
                    row[area.min_col - 1] = rows[area.min_row - 1][area.min_col - 1]
        return rows

    def fill(self, column: int, scores: dict[int, str]) -> None:
        sheet = self._book[self.values.title]
        for row in scores:
            cell = sheet.cell(row + 1, column + 1)
            if cell.coordinate in sheet.merged_cells or "%" in cell.number_format:
                raise CourseError(
                    f"The cell {cell.coordinate} of {self.path} is merged or shows a percentage. "
                    "Make the column's cells plain numbers, and export again."
                )
        for row, score in scores.items():
            sheet.cell(row + 1, column + 1).value = float(score) if score else None

    def to_bytes(self) -> bytes:
        self._book.save(file := io.BytesIO())
        return file.getvalue()

    @cached_property
    def _book(self) -> Workbook:
        """With its formulas, and not their values."""
        return _load(self.data, rich_text=True, keep_vba=self.path.suffix.lower() == ".xlsm")


def _text(cell: Cell | MergedCell) -> str:
    """A whole number has no decimals, and the leading zeros that its format shows."""
    value = cell.value
    if isinstance(value, int | float) and float(value).is_integer():
        is_padded = set(cell.number_format) == {"0"}
        return str(int(value)).zfill(len(cell.number_format) if is_padded else 1)
    return "" if value is None else tidy(str(value))
