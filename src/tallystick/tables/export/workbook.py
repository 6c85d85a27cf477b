"""A result as a workbook, with real numbers and dates."""

import io
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

from tallystick.core.errors import ToolError
from tallystick.documents.grid import column_letters
from tallystick.tables.engine import Engine
from tallystick.tables.text import value_text

_WIDTHS = (8, 60)
_MEASURED_ROWS = 1000
_MAX_CELL_CHARS = 32_767
# A spreadsheet keeps 15 digits, and would turn the end of a longer id into zeros.
_MAX_WHOLE = 10**15
_FIRST_YEAR = 1900


def workbook_bytes(engine: Engine, columns: list[str], rows: list[tuple[Any, ...]]) -> bytes:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Result")
    for at, name in enumerate(columns):
        longest = max(len(value_text(row[at])) for row in [columns, *rows[:_MEASURED_ROWS]])
        width = max(longest * 1.15, len(name) + 2) + 2
        sheet.column_dimensions[column_letters(at)].width = min(max(width, _WIDTHS[0]), _WIDTHS[1])
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{column_letters(len(columns) - 1)}{len(rows) + 1}"
    header = [_cell(sheet, name) for name in columns]
    for cell in header:
        cell.font = Font(bold=True)
    sheet.append(header)
    for row in rows:
        engine.check()
        sheet.append([None if value is None else _cell(sheet, value) for value in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _cell(sheet: Any, value: Any) -> Any:
    cell: Any = WriteOnlyCell(sheet)
    if isinstance(value, date) and value.year >= _FIRST_YEAR:
        cell.value = value
        cell.number_format = "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime) else "yyyy-mm-dd"
    elif isinstance(value, Decimal) and abs(value) < _MAX_WHOLE:
        cell.value = value
        cell.number_format = f"#,##0.{'0' * -int(value.as_tuple().exponent)}".rstrip(".")
    elif isinstance(value, float | time) or (isinstance(value, int) and abs(value) < _MAX_WHOLE):
        cell.value = value
    else:
        text = ILLEGAL_CHARACTERS_RE.sub("\ufffd", value_text(value))
        if len(text) > _MAX_CELL_CHARS:
            raise ToolError(f"a workbook's cell holds {_MAX_CELL_CHARS:,} characters. Use .csv.")
        cell.value = text
        # openpyxl would store a text that starts with = as a formula.
        cell.data_type = "s"
    return cell
