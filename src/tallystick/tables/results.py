"""The results of running a query and of describing a file."""

import re
from decimal import Decimal
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tallystick.core.evidence import FileVersion
from tallystick.core.facts import TableUse
from tallystick.core.messages import Json
from tallystick.tables.unseen import Unseen

ColumnType = Literal["integer", "decimal", "float", "date", "timestamp", "time", "boolean", "text"]
NUMBER_TYPES: frozenset[ColumnType] = frozenset({"integer", "decimal", "float"})
DATE_TYPES: frozenset[ColumnType] = frozenset({"date", "timestamp"})

# `tally verify` looks for these phrases in a result's notes and warnings.
BELOW_THE_RANGE = "the table goes on below the range, which leaves out"
IN_ONE_CURRENCY = "as if they were in one currency"

DESCRIPTION_OF = "description of "
"""Comes before the table's name in a description's evidence, where a query has its SQL."""


class QueryResult(Struct, frozen=True, kw_only=True):
    """`notes` say how the files were read, and `warnings` why the result may mislead.

    `row_count` is the true count, also when `rows` holds only the first of them. `files` are the
    versions that were read, and `literals` the constants in the query that can affect a value.
    `listings` are the versions of its globs, and `currencies` those of the cells that it used.
    """

    columns: list[str]
    rows: list[tuple[Any, ...]]
    row_count: int
    tables: list[TableUse] = []
    notes: list[str] = []
    warnings: list[str] = []
    files: list[FileVersion] = []
    literals: list[str] = []
    listings: list[FileVersion] = []
    currencies: list[str] = []
    unseen: Unseen = Unseen()

    def to_dict(self) -> Json:
        """The result as `tally sql --json` prints it, with decimals and dates as strings."""
        keys = ("columns", "tables", "notes", "warnings")
        # A small decimal would be written with an exponent.
        rows = [[format(v, "f") if isinstance(v, Decimal) else v for v in row] for row in self.rows]
        encoded = msgspec.json.encode(
            {"columns": self.columns, "rows": rows} | {key: getattr(self, key) for key in keys}
        )
        found = msgspec.json.decode(encoded, type=Json)
        if len(self.rows) < self.row_count:
            found["row_count"] = self.row_count
            found["warnings"].append(self.cut_notice)
        return found

    @property
    def cut_notice(self) -> str:
        shown = len(self.rows)
        return f"the result has {self.row_count:,} rows, and only the first {shown:,} are here"


class ColumnSummary(Struct, frozen=True):
    """Numbers and dates have a range. Text has `usual` values, the most common first.

    `usual_unread` is the most common text among the cells that didn't parse.
    """

    name: str
    type: ColumnType
    empty: int
    distinct: int
    lowest: str = ""
    highest: str = ""
    usual: tuple[str, ...] = ()
    usual_unread: str = ""


class TableSummary(Struct, frozen=True):
    """`name` is what a query calls the table, such as `book.xlsx#Sheet2`."""

    name: str
    rows: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Description(Struct, frozen=True):
    """A file's tables. `more` names the tables past the limit, and those that can't be read."""

    tables: list[TableSummary]
    more: list[str] = []
    files: list[FileVersion] = []
    listings: list[FileVersion] = []


def column_type(sql_type: str) -> ColumnType:
    """Our column type for a DuckDB type. Lists, structures and all else count as text."""
    kinds: dict[str, ColumnType] = {
        r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER": "integer",
        r"DECIMAL\([\d, ]+\)": "decimal",
        "DOUBLE|FLOAT": "float",
        "DATE": "date",
        r"TIMESTAMP[\w ]*": "timestamp",
        r"TIME[\w ]*|INTERVAL": "time",
        "BOOLEAN": "boolean",
    }
    return next((kind for form, kind in kinds.items() if re.fullmatch(form, sql_type)), "text")
