"""A sheet, or a table in a document, as cells with their places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Literal, NamedTuple

MAX_CELLS = 50_000_000
"""The most cells that a sheet may span from A1 to its last value, empty ones included."""

FIRST_LIKELY_DATE = 20_000
"""From this day number (in 1954) on, a value is taken as a date and not as a duration."""

Cell = str | int | float | bool | date | datetime | time | timedelta
"""An empty cell is "". An error is its text, such as "#DIV/0!". Documents hold only text."""

Area = tuple[int, int, int, int]
"""First row, first column, last row and last column, all inclusive."""


class FigureChange(NamedTuple):
    """How the number that a format shows differs from the stored one, such as "as negative".

    `positive` and `negative` are "" if numbers of that sign keep their sign. `scale` is "" if
    numbers are not scaled down.
    """

    positive: str
    negative: str
    scale: str

    def of(self, cell: Cell) -> str:
        if isinstance(cell, bool) or not isinstance(cell, int | float) or not cell:
            return ""
        sign = self.positive if cell > 0 else self.negative
        return " and ".join(filter(None, [sign, self.scale]))


@dataclass(frozen=True, slots=True)
class NumberFormat:
    """What a cell shows beside its value.

    `currency` is a sign or a code, such as `€` or `CHF`. With `is_percent`, 0.12 shows as 12%.
    A whole number is padded with leading zeros to `zero_padding` digits, as a postcode may be.
    `is_clock` is true of a format that shows a time of day with no date, and `is_stopwatch` of one
    that shows a length of time with fractions of a second. `side` is the `Dr` or `Cr` that an
    accounting program shows after an amount that it stores with no sign.
    """

    currency: str = ""
    is_percent: bool = False
    zero_padding: int = 0
    is_clock: bool = False
    is_stopwatch: bool = False
    side: str = ""
    change: FigureChange | None = None


class Doubt(NamedTuple):
    """A place where a PDF's table may have been misread. `text` quotes the page there.

    "apart": the rows from `row` on may be another table. "joined": the column with this heading may
    be two. The other kinds have a `page`, counted from 1. "left out": a line like a row was not
    read. "beside": figures level with the rows were not read. "overprinted": texts overlap.
    """

    kind: Literal["apart", "joined", "left out", "beside", "overprinted"]
    text: str
    page: int = 0
    row: int = 0


@dataclass(frozen=True, slots=True)
class Grid:
    """`rows` is rectangular and starts at A1. Every index here counts from 0.

    A `merged` area has its value in its first cell. `formats` has only the columns in which some
    number has a format, each with one entry for every row. `uncalculated` holds the row and column
    of each formula that has no stored value, and `long_times` those of each time of 48 hours or
    more that is shown as a time of day. Only a PDF has `doubts` and `pages`, which holds each row's
    page, counting from 1. With `lacks_formats`, only the values could be read. `struck` holds the
    row and column of each value that is struck out.
    """

    name: str
    rows: list[list[Cell]]
    merged: Sequence[Area] = ()
    is_hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    struck: Sequence[tuple[int, int]] = ()
    formats: Mapping[int, Sequence[NumberFormat | None]] = field(default_factory=dict)
    uncalculated: Sequence[tuple[int, int]] = ()
    long_times: Sequence[tuple[int, int]] = ()
    pages: Sequence[int] = ()
    doubts: Sequence[Doubt] = ()
    lacks_formats: bool = False


@cache
def column_index(letters: str) -> int:
    """A is 0, and AA is 26."""
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def column_letters(index: int) -> str:
    quotient, remainder = divmod(index, 26)
    return (column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


def cell_text(cell: Cell) -> str:
    """The cell as text. A float has 15 significant digits, as in a sheet: 0.1 + 0.2 is 0.3."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) <= 2**53 else f"{cell:.15g}"
    if isinstance(cell, timedelta):
        # Eight hours may be stored as 0.333333 days, which is a little less.
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        sign = "-" if cell < timedelta() else ""
        return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
