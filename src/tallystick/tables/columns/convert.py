"""Turning a table's text into typed columns in a Parquet file, and counting what didn't parse."""

from dataclasses import dataclass
from pathlib import Path

from tallystick.tables.columns import patterns
from tallystick.tables.columns.patterns import NATIVE, SPACES, UNCALCULATED
from tallystick.tables.columns.reading import Reading
from tallystick.tables.engine import Engine
from tallystick.tables.sql.quoting import literal, literals
from tallystick.tables.table import Column, RawTable


@dataclass(frozen=True, slots=True)
class Converted:
    """For each column `i`, the file has `v<i>`, its values, and `x<i>`, the text that didn't parse.

    Where cells name a currency, that is `u<i>`. `filled` counts the cells that have a value.
    """

    path: Path
    rows: int
    filled: dict[int, int]
    unread: dict[int, int]

    @property
    def source(self) -> str:
        return stored_source(str(self.path))


def stored_source(path: str) -> str:
    # DuckDB would take [, * and ? in a folder's name for a pattern.
    exact = "".join(f"[{sign}]" if sign in "[*?" else sign for sign in path)
    return f"read_parquet({literal(exact)}, file_row_number = true, hive_partitioning = false)"


def convert(
    engine: Engine, source: str, readings: dict[int, Reading], *, is_quick: bool = False
) -> Converted:
    """Columns of `source` that have no reading, such as `_row`, are stored as they are."""
    cells = ", ".join(f"c{index}" for index in readings)
    values, outputs = [], []
    for index, reading in readings.items():
        cell, value = f"c{index}", f"v{index}"
        if reading.type == "text":
            outputs.append(f"{cell} AS {value}")
            continue
        is_unread = f"{value} IS NULL"
        if is_quick and reading.quick:
            values.append(f"{_on(reading.quick, cell)} AS {value}")
            is_unread += f" OR NOT ({_on(reading.is_exact, cell).replace('{value}', value)})"
        else:
            values.append(f"{_on(reading.value, cell)} AS {value}")
        outputs.append(f"{value}, CASE WHEN {is_unread} THEN {_unless_empty(cell)} END AS x{index}")
        if reading.currency:
            outputs.append(f"{_on(reading.currency, cell)} AS u{index}")
    typed = ", ".join([cells, *(f"v{i}" for i, each in readings.items() if each.type != "text")])
    others = f"COLUMNS(lambda name: name NOT IN ({literals(typed.split(', '))}))"
    path = engine.new_file(".parquet")
    engine.rows(
        f"COPY (SELECT {', '.join([others, *outputs])} "
        f"FROM (SELECT {', '.join(['*', *values])} FROM ({source}))) "
        f"TO {literal(path)} (FORMAT parquet, COMPRESSION uncompressed)"
    )
    return _counted(engine, path, readings)


def column_of(raw: RawTable, index: int, reading: Reading, converted: Converted) -> Column:
    name = raw.names[index]
    value, unread = f"v{index}", f"x{index}"
    if reading.type == "text":
        value = text_sql(value)
        unread = f"if(v{index} = '{UNCALCULATED}', v{index}, NULL)"
    return Column(
        name,
        reading.type,
        value,
        unread=unread if converted.unread[index] else "",
        currency=f"u{index}" if reading.currency else "",
        stored=f"v{index}",
        filled=converted.filled[index] - converted.unread[index] * (reading.type == "text"),
        position=raw.positions[index] if raw.positions else None,
        doubts=tuple(f'column "{name}" {doubt}' for doubt in reading.doubts),
    )


def text_sql(cell: str) -> str:
    """Spaces around a text and the way that an accent is stored can't be seen, so they go."""
    trimmed = f"trim({cell}, '{SPACES}{NATIVE}{UNCALCULATED}')"
    # Trimming is slow, and most texts start and end with a plain character.
    needs_none = f"strlen({cell}) = length({cell}) AND {cell} >= '!' AND NOT suffix({cell}, ' ')"
    return f"CASE WHEN {needs_none} THEN {cell} ELSE nullif(nfc_normalize({trimmed}), '') END"


def _on(template: str, cell: str) -> str:
    return template.replace("{cell}", cell)


def _unless_empty(cell: str) -> str:
    markers = literals(["", *sorted(patterns.EMPTY_MARKERS)])
    return f"if(lower(trim({cell}, '{SPACES}')) IN ({markers}), NULL, {cell})"


def _counted(engine: Engine, path: Path, readings: dict[int, Reading]) -> Converted:
    counts = ["count(*)"]
    for index, reading in readings.items():
        unread = f"count(x{index})"
        if reading.type == "text":
            unread = f"coalesce(count_if(v{index} = '{UNCALCULATED}'), 0)"
        counts += [f"count(v{index})", unread]
    rows, *found = engine.row(f"SELECT {', '.join(counts)} FROM {stored_source(str(path))}")
    filled, unread_counts = (dict(zip(readings, found[at::2], strict=True)) for at in (0, 1))
    return Converted(path, rows, filled, unread_counts)
