"""From cells of text to a table: typing its columns, and setting its totals aside."""

from msgspec.structs import replace

from tallystick.core.wording import listed
from tallystick.tables.columns.choose import choose_readings
from tallystick.tables.columns.convert import Converted, column_of, convert
from tallystick.tables.columns.patterns import CREDIT
from tallystick.tables.columns.profile import profile
from tallystick.tables.columns.reading import Reading
from tallystick.tables.formats.source import Source
from tallystick.tables.sql.quoting import literal
from tallystick.tables.table import Column, Conventions, RawTable, Table
from tallystick.tables.totals.aside import set_totals_aside

_MOST_CREDITS = 1000


def build_table(source: Source, raw: RawTable) -> Table:
    flat = [index for index in range(len(raw.names)) if index not in raw.nested]
    shapes = profile(source.engine, raw.source, flat)
    readings, conventions = choose_readings(raw, shapes, source.conventions)
    table = finish_table(
        source, raw, readings, conventions, convert(source.engine, raw.source, readings)
    )
    columns = (_with_credit_rows(source, raw, *each) for each in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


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
        else Column(name, "text", f"c{index}", is_nested=True)
        for index, name in enumerate(raw.names)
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


def _with_credit_rows(source: Source, raw: RawTable, index: int, column: Column) -> Column:
    if not column.credits_doubt:
        return column
    is_credit = f"regexp_matches(trim(c{index}), {literal(CREDIT)})"
    rows = source.engine.rows(
        f"SELECT _row FROM ({raw.source}) WHERE {is_credit} LIMIT {_MOST_CREDITS + 1}"
    )
    is_few = len(rows) <= _MOST_CREDITS
    return replace(column, credit_rows=tuple(row for (row,) in rows)) if is_few else column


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
