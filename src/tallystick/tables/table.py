"""A table as it is loaded: first as cells of text, then as typed columns in a Parquet file."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, Self

from msgspec import Struct

from tallystick.documents.grid import column_letters
from tallystick.tables.results import NUMBER_TYPES, ColumnType

Unit = Literal["line", "row", "record"]
"""What a message calls a row: a text file's line, a sheet's row or a JSON record."""

Mark = Literal[".", ","]
Order = Literal["dmy", "mdy"]


class Conventions(Struct, frozen=True):
    """How a file writes numbers and dates. Each field is empty where that is not known."""

    decimal_mark: Mark | Literal[""] = ""
    date_order: Order | Literal[""] = ""

    @classmethod
    def agreed(cls, found: Collection["Conventions"]) -> Self:
        """The decimal mark and date order that some of `found` prove and none contradicts."""
        marks = {each.decimal_mark for each in found} - {""}
        orders = {each.date_order for each in found} - {""}
        return cls(marks.pop() if len(marks) == 1 else "", orders.pop() if len(orders) == 1 else "")


@dataclass(slots=True)
class RawTable:
    """A table before its columns have types. `source` is a query for `_row` and `c0`, `c1`….

    The `c` columns are text, except the `nested` ones, which are lists or structures. `positions`
    has each column's position in its sheet. With `is_report`, the table was laid out for people,
    and may have total rows. Without `has_tabs_or_breaks`, no cell holds a tab or a line break.
    `doubts` maps a column's name to a warning for queries that use it. `titles` is the text above
    the table. `currency_keys` has the field that names the currency in a nested column, as SQL.
    """

    source: str
    names: list[str]
    unit: Unit
    part: str = ""
    positions: list[int] = field(default_factory=list)
    nested: set[int] = field(default_factory=set)
    separator: str = ""
    titles: str = ""
    is_report: bool = True
    has_tabs_or_breaks: bool = True
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    currency_keys: dict[str, str] = field(default_factory=dict)


class MarkedCells(Struct, frozen=True):
    """The cells of a column that differ from the rest, such as `+100` among unsigned debits.

    `mark` is the pattern that finds them. `doubt` is the end of the warning, which a query gets
    only if it uses their `rows`. `rows` is empty if there are too many to keep. With `is_shown`, a
    query that only lists rows with their labels needs no warning. `missing_code` is the integer
    part of the cells' value, if that may be a code for missing data, such as -9999.
    """

    doubt: str
    mark: str
    is_shown: bool = False
    missing_code: int = 0
    rows: tuple[int, ...] = ()


class Column(Struct, frozen=True, omit_defaults=True):
    """`value`, `stored`, `unread` and `currency` are SQL on the stored file.

    `stored` is the value before a text is trimmed, and `filled` counts the cells that have one.
    `unread` gives the text of each cell that didn't parse, and is empty if all did. `currency`
    gives each cell's currency, and is empty if none has one. `doubts` are warnings for queries that
    use the column, and the `marked` ones apply only to some rows. `order_doubt` is the warning for
    sorting a text column that holds dates or figures.
    """

    name: str
    type: ColumnType
    value: str
    unread: str = ""
    currency: str = ""
    stored: str = ""
    filled: int | None = None
    is_nested: bool = False
    position: int | None = None
    doubts: tuple[str, ...] = ()
    marked: tuple[MarkedCells, ...] = ()
    order_doubt: str = ""

    @property
    def is_empty(self) -> bool:
        return self.filled == 0

    @property
    def is_number(self) -> bool:
        return self.type in NUMBER_TYPES and not self.is_empty


class Table(Struct, frozen=True, kw_only=True):
    """A typed table, in the Parquet file `stored`.

    `row` is SQL for `_row`. `kept` is a condition that leaves out the rows that were set aside,
    such as the `total_rows`. `conventions` are those that the file's own values prove. With
    `is_guess`, some column's decimal mark or date order had to be guessed. Each of `doubtful_rows`
    is a warning, with the rows that a query must use to get it. `other_parts` are its file's other
    sheets, or a document's other tables.
    """

    file: str
    part: str = ""
    stored: str
    columns: tuple[Column, ...]
    rows: int
    unit: Unit
    row: str = "_row"
    kept: str = "true"
    conventions: Conventions = Conventions()
    is_guess: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    total_rows: tuple[int, ...] = ()
    doubtful_rows: tuple[tuple[str, tuple[int, ...]], ...] = ()
    other_parts: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.file}#{self.part}" if self.part else self.file

    def place(self, row: int, column: Column) -> str:
        """Where a cell is, for messages: `C7` in a sheet, and otherwise `line 7`."""
        if column.position is None:
            return f"{self.unit} {row}"
        return f"{column_letters(column.position)}{row}"
