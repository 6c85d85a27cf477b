"""The decision on how to read one column."""

from dataclasses import dataclass

from tallystick.tables.results import ColumnType
from tallystick.tables.table import MarkedCells


@dataclass(frozen=True, slots=True)
class Reading:
    """`value` and `currency` are SQL on the cell, which they call `{cell}`.

    The value is NULL where the cell doesn't parse. `fast_cast` is a cheaper way to the same value,
    for a column whose cells are all written as a program writes them; `is_exact` must hold of the
    cell and its `{value}` for that to count. `is_guess` marks a convention that nothing settles,
    and `has_formulas` a column of text in which some formula has no stored value. `marked` are the
    `doubts` that only some cells raise. `partial_date` is an example of a text column's dates that
    lack a day or a year. With `is_duration`, the value is stored in microseconds, since Parquet has
    no negative intervals.
    """

    type: ColumnType
    value: str = "{cell}"
    currency: str = ""
    fast_cast: str = ""
    is_exact: str = "true"
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    marked: tuple[MarkedCells, ...] = ()
    partial_date: str = ""
    is_duration: bool = False
    is_guess: bool = False
    has_formulas: bool = False
