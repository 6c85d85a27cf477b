"""Warnings for a sheet's rows and figures that are struck out, and so may no longer count."""

from msgspec.structs import replace

from tallystick.core.wording import listed, rows_named
from tallystick.documents.grid import Grid
from tallystick.tables.layout.sections import Section
from tallystick.tables.table import Column, MarkedCells, Table
from tallystick.tables.words import DONE


def with_struck_cells(table: Table, grid: Grid, section: Section) -> Table:
    if not grid.struck:
        return table
    kept = set(section.data) - {row - 1 for row in table.total_rows}
    struck = set(grid.struck)
    rows = {row for row, _ in struck if row in kept}
    rows = {row for row in rows if _is_struck_row(table, grid, struck, row)}
    columns = (_with_struck_figures(table, grid, struck, c, kept - rows) for c in table.columns)
    table = replace(table, columns=tuple(columns))
    if not rows:
        return table
    table = replace(table, notes=(*table.notes, _remark(sorted(row + 1 for row in rows))))
    # A finished task still counts. If every row is struck out, none is mixed with live rows.
    numbers = sorted(row + 1 for row in rows if not _is_done(grid, row))
    if not numbers or rows == kept:
        return table
    advice = f"WHERE _row NOT IN ({', '.join(map(str, numbers[:20]))}) leaves out"
    which = "the first 20" if len(numbers) > 20 else "what is struck"
    doubt = f"{_remark(numbers)}. {advice} {which}"
    return replace(table, doubtful_rows=(*table.doubtful_rows, (doubt, tuple(numbers))))


def _remark(numbers: list[int]) -> str:
    return f"struck out in the sheet, but read like the others: {rows_named('row', numbers)}"


def _is_done(grid: Grid, row: int) -> bool:
    return any(DONE.fullmatch(str(cell).strip()) for cell in grid.rows[row])


def _is_struck_row(table: Table, grid: Grid, struck: set[tuple[int, int]], row: int) -> bool:
    """Whether most of the row's cells are struck out, or its first cell or first text is."""
    places = [(c.position, c.type) for c in table.columns if c.position is not None]
    cells = [((row, at) in struck, kind) for at, kind in places if grid.rows[row][at] != ""]
    marks = [is_struck for is_struck, _ in cells]
    labels = [is_struck for is_struck, kind in cells if kind == "text"]
    return any(marks[:1] + labels[:1]) or 2 * sum(marks) > len(marks)


def _with_struck_figures(
    table: Table, grid: Grid, struck: set[tuple[int, int]], column: Column, rows: set[int]
) -> Column:
    """Adds a warning for struck-out numbers, unless the whole column is struck, like old prices."""
    if (at := column.position) is None or not column.is_number:
        return column
    filled = [row for row in rows if grid.rows[row][at] != ""]
    found = sorted(row + 1 for row in filled if (row, at) in struck)
    if len(found) in (0, len(filled)):
        return column
    places = listed([table.place(row, column) for row in found[:3]], len(found))
    doubt = f'column "{column.name}" is struck out in {places}, but was read there as elsewhere'
    marked = MarkedCells(doubt, "struck out", is_shown=True, rows=tuple(found))
    return replace(column, doubts=(*column.doubts, doubt), marked=(*column.marked, marked))
