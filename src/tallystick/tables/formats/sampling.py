"""Typing a large table's columns without looking at the shape of every cell.

Types are guessed from a sample, and checked on every row as it is converted. Where a cell doesn't
fit, the column is typed again with all such cells, so the result is what a small file would give.
"""

from dataclasses import replace

from tallystick.tables.columns.convert import Converted, convert, fast_value
from tallystick.tables.columns.infer_types import choose_readings
from tallystick.tables.columns.reading import Reading
from tallystick.tables.columns.shapes import Shape, count_shapes
from tallystick.tables.formats.source import Source
from tallystick.tables.table import Conventions, RawTable

SAMPLE_ROWS = 2000
_ROW_GROUP = 122_880
_PLACES = 8
_ROWS_AT_A_PLACE = 25


def type_from_sample(
    source: Source, raw: RawTable, cells: str, is_data: str
) -> tuple[dict[int, Reading], Conventions, Converted]:
    """`raw.source` is the sample. `cells` is a query for all rows, and `is_data` picks the data."""
    engine, data = source.engine, f"FROM ({cells}) WHERE {is_data}"
    shapes = count_shapes(engine, raw.source, range(len(raw.names)))
    readings, _ = choose_readings(raw, shapes, source.conventions)
    # Only plain values can be checked as they are converted.
    known = {
        index for index, each in readings.items() if each.type != "text" and not each.fast_cast
    }
    shapes |= count_shapes(engine, data, sorted(known))
    while True:
        readings, conventions = choose_readings(raw, shapes, source.conventions)
        guessed = {index for index, each in readings.items() if each.fast_cast} - known
        converted = convert(engine, cells, readings, guessed, is_data)
        unfit = sorted(index for index in guessed if converted.unread[index])
        later = sorted(_columns_with_later_values(source, raw, shapes, readings, converted) - known)
        if not unfit and not later:
            return readings, conventions, converted
        shapes |= count_shapes(engine, data, later)
        if unfit:
            others = (
                f"if({fast_value(readings[i], i)} IS NULL, c{i}, NULL) AS c{i}" for i in unfit
            )
            for index, found in count_shapes(
                engine, f"SELECT {', '.join(others)} {data}", unfit
            ).items():
                shapes[index] = _scaled_with_misfits(shapes[index], found, converted.filled[index])
        converted.path.unlink()
        known.update(unfit, later)


def _scaled_with_misfits(sample: list[Shape], unfit: list[Shape], filled: int) -> list[Shape]:
    """The shapes that didn't fit, plus the sample's shapes scaled up to the cells that did."""
    values = [shape for shape in sample if shape.kind in ("number", "date")]
    scale = max(1, (filled - sum(s.count for s in unfit)) // sum(s.count for s in values))
    return [*(replace(shape, count=shape.count * scale) for shape in values), *unfit]


def _columns_with_later_values(
    source: Source,
    raw: RawTable,
    shapes: dict[int, list[Shape]],
    readings: dict[int, Reading],
    converted: Converted,
) -> set[int]:
    """Columns that are text or empty in the sample, but may not be in the rest."""
    texts = [index for index, reading in readings.items() if reading.type == "text"]
    blank = (index for index in texts if all(s.kind == "placeholder" for s in shapes[index]))
    found = {index for index in blank if converted.filled[index]}
    if texts:
        cells = ", ".join(f"v{index} AS c{index}" for index in texts)
        spread = f"SELECT {cells} FROM {converted.source} WHERE {_sample_filter(converted.rows)}"
        later_shapes = count_shapes(source.engine, spread, texts)
        later, _ = choose_readings(raw, later_shapes, source.conventions)
        found.update(index for index in texts if later[index].type != "text")
    return found


def _sample_filter(count: int) -> str:
    """SQL that picks rows from all over. DuckDB can skip to the start of a row group."""
    groups = range(0, count, _ROW_GROUP)
    if len(groups) < _PLACES:
        return f"file_row_number % {max(1, count // (_PLACES * _ROWS_AT_A_PLACE))} = 0"
    starts = (groups[at * (len(groups) - 1) // (_PLACES - 1)] for at in range(_PLACES))
    rows = (start + at for start in starts for at in range(_ROWS_AT_A_PLACE))
    return f"file_row_number IN ({', '.join(map(str, rows))})"
