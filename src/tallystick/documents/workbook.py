"""Reading a workbook's sheets: xlsx, xlsm, xlsb, xls and ods."""

from datetime import time, timedelta
from typing import BinaryIO

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from tallystick.documents import ods, xls, xlsx
from tallystick.documents.archive import open_archive
from tallystick.documents.errors import PasswordProtected, Unreadable, reporting_damage
from tallystick.documents.grid import MAX_CELLS, Cell, Grid, column_letters
from tallystick.documents.sheet_details import SheetDetails, time_cell


class Workbook:
    """`sheets` are the names of its worksheets, in order. `name` is for messages."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._name = name
        with reporting_damage(name, "a workbook"):
            self._archive = open_archive(file, name)
            self._members = set(self._archive.namelist() if self._archive else ())
            # Calamine unpacks every sheet of an ods file as it opens it, so check the size first.
            self._details = self._details_by_sheet(file)
            file.seek(0)
            try:
                self._book = CalamineWorkbook.from_filelike(file)
            except PasswordError:
                raise PasswordProtected(name) from None
        found = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [each.name for each in found]
        self.hidden = {each.name for each in found if each.visible != SheetVisibleEnum.Visible}

    def read(self, sheet: str) -> Grid:
        with reporting_damage(self._name, "a workbook"):
            found = self._details.get(sheet)
            if self._archive and "xl/workbook.xml" in self._members:
                found = self._within_size_limit(sheet, xlsx.sheet_details(self._archive, sheet))
            details = found or SheetDetails()
            cells = self._book.get_sheet_by_name(sheet)
            rows = _padded(cells.to_python(skip_empty_area=False), details)
        for (row, column), cell in details.values.items():
            rows[row][column] = cell
        for column, lengths in details.second_day.items():
            _fill_second_day(rows, column, lengths)
        return Grid(
            sheet,
            rows,
            [(*first, *last) for first, last in cells.merged_cell_ranges or ()] + details.merged,
            is_hidden=sheet in self.hidden,
            hidden_rows=frozenset(details.hidden_rows),
            struck=details.struck,
            formats={
                column: [formats.get(row) for row in range(len(rows))]
                for column, formats in details.formats.items()
            },
            uncalculated=details.uncalculated,
            long_times=details.long_times,
            lacks_formats=found is None,
        )

    def _details_by_sheet(self, file: BinaryIO) -> dict[str, SheetDetails]:
        found = {}
        if self._archive is None:
            file.seek(0)
            found = xls.details_by_sheet(file.read())
        elif "content.xml" in self._members:
            found = ods.details_by_sheet(self._archive)
        return {sheet: self._within_size_limit(sheet, details) for sheet, details in found.items()}

    def _within_size_limit(self, sheet: str, details: SheetDetails) -> SheetDetails:
        if details.height * details.width > MAX_CELLS:
            last = f"{column_letters(details.width - 1)}{details.height}"
            raise Unreadable(
                self._name,
                f'its sheet "{sheet}" reaches to {last}, over the limit of {MAX_CELLS:,} cells',
            )
        return details


def _fill_second_day(rows: list[list[Cell]], column: int, lengths: dict[int, timedelta]) -> None:
    """Sets the cells from 24:00 to 47:59 that are formatted as a time of day.

    Beside other times, 26:15 is a duration, such as their sum. In a column with no other times,
    these cells are times of day that a program stored on 1900-01-01, which is day 1.
    """
    others = (row[column] for at, row in enumerate(rows) if at not in lengths)
    has_other_times = any(isinstance(cell, time | timedelta) for cell in others)
    for at, length in lengths.items():
        rows[at][column] = length if has_other_times else time_cell(length - timedelta(days=1))


def _padded(rows: list[list[Cell]], details: SheetDetails) -> list[list[Cell]]:
    """Adds the last rows and columns, which Calamine omits if all are errors or unsaved results."""
    width = max(details.width, len(rows[0]) if rows else 0)
    rows += [[] for _ in range(details.height - len(rows))]
    for row in rows:
        if len(row) < width:
            row += [""] * (width - len(row))
    return rows
