"""Handing one table of a sheet or a text file to DuckDB, with notes on what was left out."""

import operator
from collections.abc import Sequence

import msgspec

from tallystick.core.errors import ToolError
from tallystick.core.wording import counted, quoted, rows_named
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.engine import Engine
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section
from tallystick.tables.limits import MAX_COLUMNS
from tallystick.tables.sql.quoting import literal
from tallystick.tables.table import RawTable, Unit

_BATCH_ROWS = 10_000
_MAX_TITLE_ROWS = 30
_MAX_ROW_BYTES = 2**27


def extract(
    engine: Engine, rows: list[Row], numbers: Sequence[int], section: Section, unit: Unit
) -> RawTable:
    """`numbers` gives each row's number as a person would count it."""
    check_width(len(section.columns))
    pick = operator.itemgetter(*section.columns, 0)
    path = engine.new_file(".jsonl")
    encoder = msgspec.json.Encoder()
    with path.open("wb") as file:
        for start in range(0, len(section.data), _BATCH_ROWS):
            engine.check()
            batch = section.data[start : start + _BATCH_ROWS]
            file.write(encoder.encode_lines([(str(numbers[i]), *pick(rows[i])) for i in batch]))
    source = load_lines(engine, str(path), len(section.columns))
    above = rows[: section.header.start][-_MAX_TITLE_ROWS:]
    titles = " ".join(cell for row in above for cell in row if cell)
    notes = _layout_notes(rows, numbers, section, unit)
    return RawTable(source, section.names, unit, titles=titles, notes=notes)


def load_lines(engine: Engine, path: str, width: int) -> str:
    """Loads JSON lines, each an array of a row's number and its cells. Returns a query on them."""
    cells = ", ".join(f"nullif(r[{at + 2}], '') AS c{at}" for at in range(width))
    table = engine.new_name("cells")
    engine.rows(
        f"CREATE TEMP TABLE {table} AS SELECT r[1]::BIGINT AS _row, {cells} "
        f"FROM read_json({literal(path)}, format = 'newline_delimited', records = false, "
        f"columns = {{r: 'VARCHAR[]'}}, maximum_object_size = {_longest_line(path)})"
    )
    return f"SELECT * FROM {table}"


def _layout_notes(
    rows: list[Row], numbers: Sequence[int], section: Section, unit: Unit
) -> list[str]:
    def named(indexes: Sequence[int]) -> str:
        return rows_named(unit, [numbers[index] for index in indexes])

    notes = []
    if not section.header:
        notes.append("there is no header, so the columns are called column1, column2 and so on")
    elif len(section.header) > 1 or any(index < section.header.start for index in section.remarks):
        notes.append(f"the header is {named(section.header)}")
    if section.remarks:
        first = quoted(" ".join(filter(None, rows[section.remarks[0]])).replace(NATIVE, ""))
        notes.append(f"set aside as titles or notes: {named(section.remarks)}, from {first}")
    if section.repeats:
        notes.append(f"set aside as repeats of the header: {named(section.repeats)}")
    if section.continued:
        notes.append(f"joined to the text of the row above: {named(section.continued)}")
    return notes


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise ToolError(f"it has {counted(width, 'column')}, over the limit of {MAX_COLUMNS:,}")


def _longest_line(path: str) -> int:
    """The buffer size for the longest line. Allocating takes DuckDB time, so it is kept small."""
    with open(path, "rb") as file:
        return min(_MAX_ROW_BYTES, max(2**20, max(map(len, file), default=0) + 1))
