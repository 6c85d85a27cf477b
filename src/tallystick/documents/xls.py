"""The number formats, errors, hidden rows and struck cells of the sheets of an xls workbook."""

import io
from typing import Any

import xlrd

from tallystick.documents.format_codes import number_format
from tallystick.documents.grid import NumberFormat
from tallystick.documents.sheet_details import SheetDetails

_NUMBERS = (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)


def details_by_sheet(data: bytes) -> dict[str, SheetDetails]:
    """Each sheet's details, or {} if xlrd can't read the file. Calamine may still read values."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception:  # It raises errors of nearly every class for a damaged file.
        return {}
    codes = (book.format_map[style.format_key].format_str for style in book.xf_list)
    formats = [number_format(code or "") for code in codes]
    fonts = {font.font_index for font in book.font_list if font.struck_out}
    struck_styles = {style.xf_index for style in book.xf_list if style.font_index in fonts}
    return {sheet.name: _details(sheet, formats, struck_styles) for sheet in book.sheets()}


def _details(
    sheet: Any, formats: list[NumberFormat | None], struck_styles: set[int]
) -> SheetDetails:
    details = SheetDetails(hidden_rows={at for at, row in sheet.rowinfo_map.items() if row.hidden})
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.xf_index in struck_styles and cell.value != "":
                details.struck.append((row, column))
            found = formats[cell.xf_index] if cell.ctype in _NUMBERS else None
            if cell.ctype == xlrd.XL_CELL_ERROR:
                details.values[row, column] = xlrd.error_text_from_code.get(cell.value, "#N/A")
                details.height, details.width = row + 1, max(details.width, column + 1)
            elif found and (found.is_clock or found.is_stopwatch):
                details.add_time(row, column, cell.value, found)
            elif found:
                details.formats.setdefault(column, {})[row] = found
    return details
