"""From cells of text to a table: typing its columns, and setting its totals aside."""

from msgspec.structs import replace

from tallystick.core.wording import listed
from tallystick.tables.columns.convert import Converted, column_of, convert
from tallystick.tables.columns.infer_types import choose_readings
from tallystick.tables.columns.reading import Reading
from tallystick.tables.columns.shapes import Shape, count_shapes
from tallystick.tables.formats.source import Source
from tallystick.tables.sql.quoting import literal
from tallystick.tables.table import Column, Conventions, RawTable, Table
from tallystick.tables.totals.set_aside import set_totals_aside
from tallystick.tables.words import TOTAL

_MAX_MARKED_ROWS = 1000


def build_table(source: Source, raw: RawTable) -> Table:
    flat = [index for index in range(len(raw.names)) if index not in raw.nested]
    shapes = count_shapes(source.engine, raw.source, flat)
    table = _typed(source, raw, shapes, source.conventions)
    if table.is_guess and raw.is_report:
        table = _with_mark_from_totals(source, raw, shapes, table)
    columns = (_with_marked_rows(source, raw, *each) for each in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def _typed(
    source: Source, raw: RawTable, shapes: dict[int, list[Shape]], given: Conventions
) -> Table:
    readings, conventions = choose_readings(raw, shapes, given)
    converted = convert(source.engine, raw.source, readings)
    return finish_table(source, raw, readings, conventions, converted)


def _with_mark_from_totals(
    source: Source, raw: RawTable, shapes: dict[int, list[Shape]], guess: Table
) -> Table:
    """Settles an unclear decimal mark by trying both, and seeing which makes a total add up.

    12.000 and 950 make 12.950 only if the point separates thousands.
    """
    has_doubt = any(each.doubts for each in guess.columns if each.type in ("integer", "decimal"))
    texts = (shape.example for found in shapes.values() for shape in found)
    if not (has_doubt and any(map(TOTAL.search, texts))):
        return guess
    point, comma = (
        _typed(source, raw, shapes, replace(source.conventions, decimal_mark=mark)) for mark in ".,"
    )
    if bool(point.total_rows) == bool(comma.total_rows):
        return guess
    table, mark = (point, ".") if point.total_rows else (comma, ",")
    return replace(table, conventions=replace(table.conventions, decimal_mark=mark))


def finish_table(
    source: Source,
    raw: RawTable,
    readings: dict[int, Reading],
    conventions: Conventions,
    converted: Converted,
    row: str = "_row",
    kept: str = "true",
) -> Table:
    columns = [
        column_of(raw, index, readings[index], converted)
        if index in readings
        else _nested_column(raw, index)
        for index in range(len(raw.names))
    ]
    columns = [
        replace(each, doubts=(*each.doubts, raw.doubts[each.name]))
        if each.name in raw.doubts
        else each
        for each in columns
    ]
    table = Table(
        file=source.path,
        part=raw.part,
        stored=str(converted.path),
        columns=tuple(columns),
        rows=converted.rows,
        unit=raw.unit,
        row=row,
        kept=kept,
        conventions=conventions,
        is_guess=any(reading.is_guess for reading in readings.values()),
        notes=(*raw.notes, *_column_notes(raw, readings)),
        warnings=tuple(raw.warnings),
    )
    return set_totals_aside(source.engine, table) if raw.is_report else table


def _nested_column(raw: RawTable, index: int) -> Column:
    name = raw.names[index]
    key = raw.currency_keys.get(name)
    currency = f"upper(c{index}.{key})" if key else ""
    return Column(name, "text", f"c{index}", currency=currency, is_nested=True)


def _with_marked_rows(source: Source, raw: RawTable, index: int, column: Column) -> Column:
    """Finds the rows of a column's `MarkedCells`, so only queries that use them get a warning."""

    def rows_with(mark: str) -> tuple[int, ...]:
        rows = source.engine.rows(
            f"SELECT _row FROM ({raw.source}) "
            f"WHERE regexp_matches(trim(c{index}), {literal(mark)}) LIMIT {_MAX_MARKED_ROWS + 1}"
        )
        return tuple(row for (row,) in rows) if len(rows) <= _MAX_MARKED_ROWS else ()

    marked = (replace(each, rows=rows_with(each.mark)) for each in column.marked)
    return replace(column, marked=tuple(marked))


def _column_notes(raw: RawTable, readings: dict[int, Reading]) -> list[str]:
    """One note for all the columns that were read in the same way."""
    names: dict[str, list[str]] = {}
    for index, reading in readings.items():
        for note in reading.notes:
            names.setdefault(note, []).append(f'"{raw.names[index]}"')
    return [
        f"column {each[0]} {note}" if len(each) == 1 else f"each of {listed(each)} {note}"
        for note, each in names.items()
    ]
