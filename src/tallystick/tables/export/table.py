"""Saving a result as CSV, Parquet, a workbook or Markdown."""

import codecs
import re
from decimal import Decimal

from tallystick.core.errors import ToolError
from tallystick.tables.engine import Engine
from tallystick.tables.execute import RESULT, fetch
from tallystick.tables.layout.column_names import unique_names
from tallystick.tables.results import QueryResult
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.text import value_text

SUFFIXES = (".csv", ".xlsx", ".parquet", ".md")

# A sheet has 1,048,576 rows, and the header takes one.
_MAX_ROWS = {".xlsx": 2**20 - 1, ".md": 10_000}
MAX_BYTES = 2**30

# What a spreadsheet would run as a formula when it opens a CSV file. A signed number is harmless.
_FORMULA = r"^\s*([=@]|[-+].*[A-Za-z(|!])"
_MARKUP = re.compile(r"([\\|*`<>\[\]&~]|\b_|_\b)")


def table_bytes(engine: Engine, result: QueryResult, suffix: str) -> bytes:
    if result.row_count > _MAX_ROWS.get(suffix, result.row_count):
        raise ToolError(
            f"the result has {result.row_count:,} rows, and a {suffix} file may have "
            f"{_MAX_ROWS[suffix]:,}. Save it as .csv or .parquet."
        )
    if suffix == ".md":
        return _markdown(result.columns, fetch(engine, result.row_count)).encode()
    if suffix == ".xlsx":
        from tallystick.tables.export.workbook import workbook_bytes

        return workbook_bytes(engine, result.columns, fetch(engine, result.row_count))
    return _copied(engine, result.columns, suffix)


def _copied(engine: Engine, columns: list[str], suffix: str) -> bytes:
    """A CSV or Parquet file, written by DuckDB's COPY."""
    cells = []
    names = unique_names(columns, reserved=())
    for (cell, kind), name in zip(engine.columns(f"FROM {RESULT}"), names, strict=True):
        if suffix == ".csv" and kind == "VARCHAR":
            cell = f"if(regexp_matches({cell}, {literal(_FORMULA)}), '''' || {cell}, {cell})"
        elif suffix == ".parquet" and kind == "HUGEINT":
            # DuckDB would store it as a float.
            cell += "::DECIMAL(38, 0)"
        is_formula = suffix == ".csv" and re.search(_FORMULA, name)
        cells.append(f"{cell} AS {identifier(chr(39) + name if is_formula else name)}")
    path = engine.new_file(suffix)
    engine.rows(f"COPY (SELECT {', '.join(cells)} FROM {RESULT}) TO {literal(path)}")
    if path.stat().st_size > MAX_BYTES:
        raise ToolError(
            f"the file would be over {MAX_BYTES >> 20:,} MB. Select fewer rows or columns."
        )
    data = path.read_bytes()
    # Without this mark, Excel reads UTF-8 as the local code page.
    return codecs.BOM_UTF8 + data if suffix == ".csv" and not data.isascii() else data


def _markdown(columns: list[str], rows: list[tuple[object, ...]]) -> str:
    def line(values: list[str] | tuple[object, ...]) -> str:
        texts = (" ".join(value_text(value).split()) for value in values)
        return "| " + " | ".join(_MARKUP.sub(r"\\\1", text) for text in texts) + " |\n"

    is_number = [
        any(type(row[at]) in (int, float, Decimal) for row in rows) for at in range(len(columns))
    ]
    rule = "|" + "".join(" ---: |" if each else " --- |" for each in is_number) + "\n"
    return line(columns) + rule + "".join(map(line, rows))
