"""Warnings and notes for a sheet's cells whose format shows something other than their value."""

from collections.abc import Iterator

from msgspec.structs import replace

from tallystick.core.wording import listed
from tallystick.documents.grid import Grid, cell_text
from tallystick.tables.layout.sections import Section
from tallystick.tables.table import Column, MarkedCells, Table


def with_format_doubts(table: Table, grid: Grid, section: Section) -> Table:
    kept = set(section.data) - {row - 1 for row in table.total_rows}
    long_times: dict[int | None, list[int]] = {}
    for row, position in grid.long_times:
        if row in kept:
            long_times.setdefault(position, []).append(row + 1)
    columns, notes = [], list(table.notes)
    for column in table.columns:
        times = list(_long_times(table, column, long_times.get(column.position, [])))
        changes = dict(_changed_figures(table, grid, column, kept))
        notes += [remark for remark, changes_sign in changes.items() if not changes_sign]
        doubts = (
            *column.doubts,
            *(t.doubt for t in times),
            *_debits_and_credits(grid, column, kept),
            *(remark for remark, changes_sign in changes.items() if changes_sign),
        )
        columns.append(replace(column, doubts=doubts, marked=(*column.marked, *times)))
    return replace(table, columns=tuple(columns), notes=tuple(notes))


def _long_times(table: Table, column: Column, rows: list[int]) -> Iterator[MarkedCells]:
    """192:00 that is shown as 0:00 may be a sum of hours, or an 8 that was typed for 8:00."""
    if rows:
        places = listed([table.place(row, column) for row in rows[:3]], len(rows))
        doubt = (
            f'column "{column.name}" has 48 hours or more in {places}, which the sheet shows as a '
            "time of day. The full length was read. A plain 8 there means 8 days: if hours were "
            "meant, type 8:00"
        )
        yield MarkedCells(doubt, "48:00", rows=tuple(rows))


def _changed_figures(
    table: Table, grid: Grid, column: Column, kept: set[int]
) -> Iterator[tuple[str, bool]]:
    """Remarks on numbers shown unlike their value, each with whether the sign differs.

    A scale only abbreviates the true number.
    """
    if (at := column.position) is None or not column.is_number:
        return
    changed: dict[tuple[str, bool], list[int]] = {}
    for row, form in enumerate(grid.formats.get(at, ())):
        if form and form.change and row in kept and (how := form.change.of(grid.rows[row][at])):
            changed.setdefault((how, how != form.change.scale), []).append(row)
    for (how, changes_sign), rows in changed.items():
        places = listed([table.place(row + 1, column) for row in rows[:3]], len(rows))
        remark = (
            f'column "{column.name}" has a number format that shows {places} {how}. The stored '
            f"figures were read, such as {cell_text(grid.rows[rows[0]][at])}, and not those shown"
        )
        yield remark, changes_sign


def _debits_and_credits(grid: Grid, column: Column, rows: set[int]) -> Iterator[str]:
    if (at := column.position) is None:
        return
    formats = enumerate(grid.formats.get(at, ()))
    cells = (
        (form.side.lower(), grid.rows[row][at])
        for row, form in formats
        if form and form.side and row in rows
    )
    signs = {(side, cell > 0) for side, cell in cells if isinstance(cell, int | float) and cell}
    if any({("dr", sign), ("cr", sign)} <= signs for sign in (True, False)):
        yield (
            f'column "{column.name}" shows Dr and Cr only by its cells\' formats, so debits and '
            "credits were read with the same sign. Save the sheet as CSV to keep them apart"
        )
