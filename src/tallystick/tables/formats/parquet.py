"""Parquet, which has its own types and is queried in place."""

import duckdb

from tallystick.documents.errors import Unreadable
from tallystick.tables.columns.convert import stored_source
from tallystick.tables.formats.source import Source
from tallystick.tables.layout.column_names import unique_names
from tallystick.tables.results import column_type
from tallystick.tables.sql.errors import first_sentence
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.table import Column, Table

# Money that a program stored as floats has few decimals, and sums exactly once it is decimal.
_SCALE = 6
_EXACT = f"DECIMAL(18, {_SCALE})"


class ParquetReader:
    def __init__(self, source: Source) -> None:
        self._source = source

    def parts(self) -> list[str]:
        return [""]

    def read(self, part: str) -> Table:
        engine, name = self._source.engine, self._source.path
        if part:
            raise self._source.no_parts_error()
        path = self._source.engine_path()
        try:
            stored = engine.columns(
                f"FROM read_parquet({literal(path)}, hive_partitioning = false)"
            )
            floats = [identifier(column) for column, kind in stored if kind == "DOUBLE"]
            tests = [
                f"bool_and(abs({each}) < 1e9 AND round({each} * 1e{_SCALE}) / 1e{_SCALE} = {each})"
                for each in floats
            ]
            counts = ", ".join(["count(*)", *tests])
            rows, *fits = engine.row(f"SELECT {counts} FROM {stored_source(path)}")
        except duckdb.Error as error:
            reason = first_sentence(error).replace(path, name)
            raise Unreadable(name, f"it is damaged, or is not Parquet ({reason})") from None
        exact = {each for each, fit in zip(floats, fits, strict=True) if fit}
        columns = [
            Column(unique, "decimal", f"{identifier(column)}::{_EXACT}")
            if identifier(column) in exact
            else Column(unique, column_type(kind), identifier(column))
            for unique, (column, kind) in zip(
                unique_names([column for column, _ in stored]), stored, strict=True
            )
        ]
        return Table(
            file=name,
            stored=path,
            columns=tuple(columns),
            rows=rows,
            unit="row",
            row="file_row_number + 1",
        )
