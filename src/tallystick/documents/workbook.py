"""Reading a workbook's sheets: xlsx, xlsm, xlsb, xls and ods."""

from typing import BinaryIO

from python_calamine import CalamineWorkbook, SheetTypeEnum

from tallystick.documents.grid import Grid


def sheet_names(file: BinaryIO, name: str) -> list[str]:
    file.seek(0)
    sheets = CalamineWorkbook.from_filelike(file).sheets_metadata
    return [sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]


def read_sheet(file: BinaryIO, name: str, sheet: str) -> Grid:
    file.seek(0)
    cells = CalamineWorkbook.from_filelike(file).get_sheet_by_name(sheet)
    merged = [(*first, *last) for first, last in cells.merged_cell_ranges or ()]
    return Grid(sheet, cells.to_python(skip_empty_area=False), merged)
