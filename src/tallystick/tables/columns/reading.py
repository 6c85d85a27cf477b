"""The decision on how to read one column."""

from dataclasses import dataclass

from tallystick.tables.results import ColumnType
from tallystick.tables.table import MarkedCells


@dataclass(frozen=True, slots=True)
class Reading:
    """`value`, `currency` and `fast_cast` are SQL, in which `{cell}` stands for the cell's text.

    `value` is NULL where the cell doesn't parse. `fast_cast` is a cheaper way to the same value,
    for plain cells such as `12.50`. Its result counts only where the condition `is_exact` holds, in
    which `{value}` stands for that result.

    With `is_guess`, the decimal mark or date order was guessed. `has_formulas` is true of a text
    column with a formula that has no stored value. `marked` are the `doubts` that only some cells
    raise. `order_doubt` is the warning for sorting a text column that holds dates or figures. With
    `is_duration`, the value is stored in microseconds, since Parquet has no negative intervals.
    """

    type: ColumnType
    value: str = "{cell}"
    currency: str = ""
    fast_cast: str = ""
    is_exact: str = "true"
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    marked: tuple[MarkedCells, ...] = ()
    order_doubt: str = ""
    is_duration: bool = False
    is_guess: bool = False
    has_formulas: bool = False
