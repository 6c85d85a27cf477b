"""Warnings for a sheet's cells whose format shows something other than their value."""

from collections.abc import Iterator

from msgspec.structs import replace

from tallystick.core.wording import listed
from tallystick.documents.grid import Grid
from tallystick.tables.layout.sections import Section
from tallystick.tables.table import Column, Table


def with_format_doubts(table: Table, grid: Grid, section: Section) -> Table:
    kept = set(section.data) - {row - 1 for row in table.total_rows}
    long_times: dict[int | None, list[int]] = {}
    for row, position in grid.long_times:
        if row in kept:
            long_times.setdefault(position, []).append(row + 1)
    columns = []
    for column in table.columns:
        doubts = [
            *_long_times(table, column, long_times.get(column.position, [])),
            *_debits_and_credits(grid, column, kept),
        ]
        columns.append(replace(column, doubts=(*column.doubts, *doubts)))
    return replace(table, columns=tuple(columns))


def _long_times(table: Table, column: Column, rows: list[int]) -> Iterator[str]:
    """192:00 that is shown as 0:00 may be a sum of hours, or an 8 that was typed for 8:00."""
    if rows:
        places = listed([table.place(row, column) for row in rows[:3]], len(rows))
        yield (
            f'column "{column.name}" has 48 hours or more in {places}, which the sheet shows as a '
            "time of day. The full length was read. A plain 8 there means 8 days: if hours were "
            "meant, type 8:00"
        )


def _debits_and_credits(grid: Grid, column: Column, rows: set[int]) -> Iterator[str]:
    formats = grid.formats.get(column.position, ()) if column.position is not None else ()
    sides = {form.side.lower() for row, form in enumerate(formats) if form and row in rows}
    if sides >= {"dr", "cr"}:
        yield (
            f'column "{column.name}" shows Dr and Cr only by its cells\' formats, so debits and '
            "credits were read with the same sign. Save the sheet as CSV to keep them apart"
        )
