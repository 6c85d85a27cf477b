"""Comparing two versions of a CSV file or a workbook, from their bytes. The calls are blocking."""

import csv
import io

from tallystick.core import suffixes
from tallystick.core.errors import ToolError
from tallystick.core.table_changes import TableDiff
from tallystick.documents.grid import Grid, cell_text
from tallystick.documents.workbook import Workbook
from tallystick.tables.changes.sheets import Sheet, compare_sheets
from tallystick.tables.formats.dialect import find_separator, split_lines
from tallystick.workspace.text import text_of

_WORKBOOK_NOTE = "(Values are compared. Formulas, formats and charts are not.)"
_TEXT_NOTE = "(It differs in spaces, quotes, separators, blank lines or encoding.)"


def compare_tables(path: str, old: bytes | None, new: bytes | None) -> TableDiff | None:
    """The differences between the versions, or None if either can't be read as a table."""
    is_text = path.lower().endswith(suffixes.DELIMITED)
    try:
        before, after = (
            {} if data is None else _text_sheets(data) if is_text else _workbook_sheets(data, path)
            for data in (old, new)
        )
    except (ToolError, csv.Error):
        return None
    changes = [compare_sheets(name, before.get(name), after.get(name)) for name in before | after]
    sheets = [each for each in changes if each.summary]
    return TableDiff(sheets, _TEXT_NOTE * (not sheets) if is_text else _WORKBOOK_NOTE)


def _text_sheets(data: bytes) -> dict[str, Sheet]:
    if (text := text_of(data)) is None:
        raise ToolError("it is not text")
    lines = split_lines(text, find_separator(text))
    return {"": {n: row for n, row in zip(lines.numbers, lines.rows, strict=True) if any(row)}}


def _workbook_sheets(data: bytes, path: str) -> dict[str, Sheet]:
    workbook = Workbook(io.BytesIO(data), path)
    return {name: _sheet(workbook.read(name)) for name in workbook.sheets}


def _sheet(grid: Grid) -> Sheet:
    rows = [[cell_text(cell) for cell in row] for row in grid.rows]
    for row, column in grid.uncalculated:
        rows[row][column] = "(a formula with no saved value)"
    return {number: row for number, row in enumerate(rows, 1) if any(row)}
