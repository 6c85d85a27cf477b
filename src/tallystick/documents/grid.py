"""A sheet, or a table in a document, as cells with their places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

Cell = str | int | float | bool | date | datetime | time | timedelta
"""An empty cell is "". An error is its text, such as "#DIV/0!". Documents hold only text."""

Area = tuple[int, int, int, int]
"""First row, first column, last row and last column, all inclusive."""


@dataclass(frozen=True, slots=True)
class NumberFormat:
    """What a cell shows beside its value.

    `currency` is a sign or a code, such as `€` or `CHF`. With `is_percent`, 0.12 shows as 12%.
    A whole number is padded with leading zeros to `zero_padding` digits, as a postcode may be.
    """

    currency: str = ""
    is_percent: bool = False
    zero_padding: int = 0


@dataclass(frozen=True, slots=True)
class Grid:
    """`rows` is rectangular and starts at A1. Every index here counts from 0.

    A `merged` area has its value in its first cell. `formats` has only the columns in which some
    number has a format, each with one entry for every row. `uncalculated` holds the row and
    column of each formula that has no stored value. `pages` gives each row's page in a PDF,
    counting from 1.
    """

    name: str
    rows: list[list[Cell]]
    merged: Sequence[Area] = ()
    is_hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    formats: Mapping[int, Sequence[NumberFormat | None]] = field(default_factory=dict)
    uncalculated: Sequence[tuple[int, int]] = ()
    pages: Sequence[int] = ()
