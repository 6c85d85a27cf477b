"""Joining the pieces of a table that runs on over several pages."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tallystick.documents.grid import Doubt
from tallystick.documents.pdf.lines import DECIMALS, is_number
from tallystick.documents.pdf.words import Word

# Titles and details may stand above the header.
HEADER_ROWS = 20
_ROWS_COMPARED = 50
_FOOT = 0.75

Rows = list[list[str]]


class PageTable(NamedTuple):
    """The part of a table that is on one page.

    `words` went into its rows. `starts` has the x at which each column starts. With `reaches_foot`,
    the page's end may be what ended it. One that `follows_text` has a title or prose above it. The
    row numbers in `doubts` count from its own first row.
    """

    words: list[Word]
    rows: Rows
    starts: list[float]
    doubts: Sequence[Doubt] = ()
    reaches_foot: bool = False
    follows_text: bool = False

    def with_page_height(self, height: float) -> "PageTable":
        return self._replace(reaches_foot=max(word.bottom for word in self.words) > _FOOT * height)


def continues(above: Rows, rows: Rows) -> bool:
    """It has the same columns, and either repeats the header or has rows like those above."""
    if len(above[0]) != len(rows[0]):
        return False
    if not any(map(is_number, rows[0])) and rows[0] in above[:HEADER_ROWS]:
        return True
    shapes = [_shape(row) for row in rows if any(map(is_number, row))]
    # The table above grows with every page, so it is read only until each shape is found.
    unseen = set(shapes)
    for row in takewhile(lambda _: unseen, reversed(above)):
        unseen.discard(_shape(row))
    is_alike = sum(each not in unseen for each in shapes) > len(shapes) / 2
    first = next((row for row in rows if not _is_rest_of_row(row, above[-1])), [])
    return is_alike and any(map(str.isdigit, "".join(first)))


def rejoin_cut_row(above: Rows, rows: Rows) -> None:
    """Move the rest of a row that the page's end cut from `rows` to the last row `above`."""
    header = len(list(takewhile(lambda row: row in above[:HEADER_ROWS], rows)))
    rest = list(takewhile(lambda row: _is_rest_of_row(row, above[-1]), rows[header:]))
    others = above[-_ROWS_COMPARED:] + rows[header + len(rest) :]
    # Where other rows are as empty, these are rows too.
    if {_filled(row) for row in rest}.isdisjoint(map(_filled, others)):
        above[-1] = joined_row([above[-1], *rest])
        del rows[header : header + len(rest)]


def joined_row(lines: Rows) -> list[str]:
    """One row, whose cells each have the texts of their column in all these lines."""
    return [" ".join(filter(None, cell)) for cell in zip(*lines, strict=True)]


def _is_rest_of_row(row: list[str], last: list[str]) -> bool:
    """It only adds to the texts of a row with figures. One with a label may be a heading."""
    adds_text = all(last[at] and not is_number(last[at]) for at in _filled(row))
    has_label = row[0] and not row[0][0].islower()
    return any(row) and adds_text and not has_label and any(map(is_number, last))


def _filled(row: list[str]) -> tuple[int, ...]:
    return tuple(at for at, cell in enumerate(row) if cell)


def _shape(row: list[str]) -> tuple[object, ...]:
    """Which cells hold words, and what kinds of number the rest do: an amount may be out or in."""
    words = tuple(at for at, cell in enumerate(row) if cell and not is_number(cell))
    return words, *(bool(DECIMALS.search(cell)) for cell in row if is_number(cell))
