"""The results of tracing a cell back to its source rows."""

from msgspec import Struct


class SourceRows(Struct, frozen=True):
    """`count` of the `rows_read` in a table went into the cell. `rows` are the first of them.

    The first two `columns` are `_file` and `_row`.
    """

    table: str
    count: int
    rows_read: int
    columns: list[str]
    rows: list[list[str]]


class LeftOut(Struct, frozen=True):
    """Rows that would have counted, but for `reason`. `places` names the first of them."""

    table: str
    reason: str
    count: int
    places: list[str]


class Provenance(Struct, frozen=True):
    """`untold` is empty, or says why the rows can't be determined."""

    rows: list[SourceRows] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    untold: str = ""
