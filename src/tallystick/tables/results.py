"""What a query and a description give back."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from tallystick.core.evidence import FileVersion
from tallystick.core.facts import TableUse
from tallystick.core.messages import Json

ColumnType = Literal["integer", "decimal", "float", "date", "timestamp", "time", "boolean", "text"]


class QueryResult(Struct, frozen=True, kw_only=True):
    """`notes` say how the files were read, and `warnings` why the result may mislead.

    `row_count` is the true count, also when `rows` holds only the first of them.
    """

    columns: list[str]
    rows: list[tuple[Any, ...]]
    row_count: int
    tables: list[TableUse] = []
    notes: list[str] = []
    warnings: list[str] = []
    files: list[FileVersion] = []

    def to_dict(self) -> Json:
        """As `tally sql --json` prints it, with decimals and dates as strings."""
        keys = ("columns", "rows", "tables", "notes", "warnings")
        encoded = msgspec.json.encode({key: getattr(self, key) for key in keys})
        return msgspec.json.decode(encoded, type=Json)


class ColumnSummary(Struct, frozen=True):
    """Numbers and dates have a range. Text has `usual` values, the most common first."""

    name: str
    type: ColumnType
    empty: int
    distinct: int
    lowest: str = ""
    highest: str = ""
    usual: tuple[str, ...] = ()


class TableSummary(Struct, frozen=True):
    """`name` is what a query calls the table, such as `book.xlsx#Sheet2`."""

    name: str
    rows: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
