"""Tables in workbooks, Word files and PDFs, which all come as grids of cells."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.wording import listed, rows_named
from tallystick.documents import word
from tallystick.documents.errors import Unreadable
from tallystick.documents.grid import Cell, Grid, NumberFormat, cell_text
from tallystick.documents.workbook import Workbook
from tallystick.tables.build import build_table
from tallystick.tables.columns.cell_kinds import kind_of
from tallystick.tables.columns.patterns import NATIVE, TRIMMED, UNCALCULATED
from tallystick.tables.formats.format_doubts import with_format_doubts
from tallystick.tables.formats.source import Source
from tallystick.tables.formats.struck_cells import with_struck_cells
from tallystick.tables.layout.extract import extract
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.main_table import choose_section, range_parts
from tallystick.tables.layout.merged_cells import fill_merged
from tallystick.tables.layout.sections import Section, find_sections
from tallystick.tables.names import format_of, split_range
from tallystick.tables.table import Table


@dataclass(slots=True)
class _Sheet:
    grid: Grid
    rows: list[Row]
    sections: list[Section]


class SheetReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._is_workbook = format_of(source.path) == "workbook"
        self._is_pdf = format_of(source.path) == "pdf"
        self._names, self._grid_of = _open(source)
        self._sheet = functools.lru_cache(maxsize=2)(self._read_sheet)

    def parts(self) -> list[str]:
        return [
            f"{name}!{area}" if area else name
            for name in self._names
            for area in range_parts(self._sheet(name).sections)
        ]

    def read(self, part: str) -> Table:
        name, area = (part, None) if part in self._names else split_range(part)
        noun = "sheet" if self._is_workbook else "table"
        chosen = self._source.choose(name, self._names, noun) if name else self._main_sheet()
        sheet = self._sheet(chosen)
        prefix = f"{self._source.path}#{chosen}!"
        if not sheet.sections:
            raise ToolError(f"'{self._source.path}#{chosen}' is empty.")
        rows = sheet.rows if area is None else _text_rows(sheet.grid)
        section, notes, warnings = choose_section(rows, sheet.sections, area, prefix)
        merged_notes, merged_warnings = fill_merged(rows, sheet.grid.merged, section)
        notes, warnings = notes + merged_notes, warnings + merged_warnings
        raw = extract(self._source.engine, rows, range(1, len(rows) + 1), section, "row")
        raw.part = chosen + (f"!{part.rpartition('!')[2].upper()}" if area else "")
        raw.positions = section.columns if self._is_workbook else []
        raw.notes += [*notes, *_sheet_notes(sheet.grid, section)]
        raw.warnings += warnings
        if self._is_pdf and area is None:
            # Imported here because it loads PDFium, which would slow down reading a workbook.
            from tallystick.tables.formats.pdf_warnings import doubtful_rows, unread_pieces

            grids = list(map(self._grid_of, self._names))
            raw.warnings += unread_pieces(self._source.path, sheet.grid, grids, is_named=bool(name))
            raw.warnings += doubtful_rows(sheet.grid, section)
        others = [f'"{each}"' for each in self._names if each != chosen]
        if others and not name:
            raw.notes.insert(
                0, f"the file's other {noun}s were not read: {listed(others, most=12)}"
            )
        table = with_format_doubts(build_table(self._source, raw), sheet.grid, section)
        table = replace(table, other_parts=tuple(f"{noun} {each}" for each in others))
        return with_struck_cells(table, sheet.grid, section)

    def _main_sheet(self) -> str:
        """The first sheet with a real table, skipping a cover or a sheet of notes.

        In a PDF it is the largest, since an address or a box of details lines up as a table does.
        """
        if self._is_pdf and self._names:
            return max(self._names, key=lambda name: _rank_and_size(self._sheet(name)))
        best, best_rank = "", 0
        for name in self._names:
            sheet = self._sheet(name)
            rank = max(_ranks(sheet), default=0)
            if rank > best_rank:
                best, best_rank = name, rank
            if rank == _BEST_RANK or (rank and not self._is_workbook):
                break
        if not best:
            hint = "" if self._is_workbook else ". get_file_content gives its text"
            raise Unreadable(self._source.path, f"no table was found in it{hint}")
        return best

    def _read_sheet(self, name: str) -> _Sheet:
        self._source.engine.check()
        grid = self._grid_of(name)
        rows = _text_rows(grid)
        spanning = {top for top, left, _, right in grid.merged if right - left > 1}
        return _Sheet(grid, rows, find_sections(rows, grid.merged, spanning))


_BEST_RANK = 4


def _ranks(sheet: _Sheet) -> Iterator[int]:
    """How much each section looks like the main table, from 1 (hidden) to `_BEST_RANK`."""
    for section in sheet.sections:
        is_table = section.size > 0 and bool(section.header)
        # Two columns of words are as likely a list of terms or settings.
        values = (kind_of(sheet.rows[i][c]) for i in section.data[:9] for c in section.columns)
        is_rich = len(section.columns) > 2 or len(section.data) > 9 or "number" in values
        yield 1 if sheet.grid.is_hidden else 2 + is_table + (is_table and is_rich)


def _rank_and_size(sheet: _Sheet) -> tuple[int, int]:
    sizes = (section.size for section in sheet.sections)
    return max(zip(_ranks(sheet), sizes, strict=True), default=(0, 0))


def _open(source: Source) -> tuple[list[str], Callable[[str], Grid]]:
    """The names of the sheets or tables, and a function to read one. PDFium is loaded lazily."""
    if format_of(source.path) == "workbook":
        workbook = Workbook(source.file, source.path)
        return workbook.sheets, workbook.read
    read = word.read_tables
    if format_of(source.path) == "pdf":
        from tallystick.documents.pdf.reader import read_tables as read
    grids = {grid.name: grid for grid in read(source.file, source.path)}
    return list(grids), grids.__getitem__


def _text_rows(grid: Grid) -> list[Row]:
    rows = [[_text(cell) for cell in row] for row in grid.rows]
    for column, formats in grid.formats.items():
        for index, form in enumerate(formats):
            if form and rows[index][column].startswith(NATIVE):
                rows[index][column] = _formatted(rows[index][column][1:], form)
    for row, column in grid.uncalculated:
        rows[row][column] = UNCALCULATED
    return rows


def _text(cell: Cell) -> str:
    if type(cell) is str:
        return cell.strip(TRIMMED)
    return NATIVE + cell_text(cell) if type(cell) in (int, float) else cell_text(cell)


def _formatted(number: str, form: NumberFormat) -> str:
    """The number as the sheet shows it, so that it parses like the same sheet saved as CSV."""
    if form.zero_padding > 2 and number.isdigit():
        return number.zfill(form.zero_padding)
    if form.is_percent:
        return f"{NATIVE}{cell_text(float(number) * 100)}%"
    return f"{NATIVE}{number} {form.currency}".rstrip()


def _sheet_notes(grid: Grid, section: Section) -> list[str]:
    notes = ["this sheet is hidden"] if grid.is_hidden else []
    if hidden := grid.hidden_rows.intersection(section.data):
        named = rows_named("row", [index + 1 for index in hidden])
        notes.append(f"hidden or filtered out in the sheet, but read like the others: {named}")
    if grid.lacks_formats:
        notes.append(
            "this kind of workbook gives only values, so 12% is read as 0.12 and 01067 as 1067. "
            "Save it as xlsx to keep its formats"
        )
    if grid.pages:
        notes.append(f"the table is on {rows_named('page', grid.pages)}")
    return notes
