"""Joining the pieces of a table that runs on over several pages."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tallystick.documents.grid import Doubt
from tallystick.documents.pdf.lines import DECIMALS, is_number
from tallystick.documents.pdf.words import Word

# How many top rows may hold the header, since titles and details can come before it.
HEADER_ROWS = 20
_ROWS_COMPARED = 50
# A table that ends below this share of the page's height reaches its foot.
_FOOT = 0.75

Rows = list[list[str]]


class PageTable(NamedTuple):
    """The part of a table that is on one page.

    `words` are the words in its rows. `starts` has the x at which each column starts. With
    `reaches_foot`, the end of the page may have cut the table off. With `follows_text`, a title or
    prose is above it. The row numbers in `doubts` count from this part's first row.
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
    """Whether `rows` are more of the table `above`.

    They must have the same number of columns, and either repeat its header or resemble its rows.
    """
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
    """Moves the rest of a row that a page break cut, from `rows` to the last row of `above`."""
    header = len(list(takewhile(lambda row: row in above[:HEADER_ROWS], rows)))
    rest = list(takewhile(lambda row: _is_rest_of_row(row, above[-1]), rows[header:]))
    others = above[-_ROWS_COMPARED:] + rows[header + len(rest) :]
    # If other rows fill exactly the same columns, the `rest` are separate rows.
    if {_filled(row) for row in rest}.isdisjoint(map(_filled, others)):
        above[-1] = joined_row([above[-1], *rest])
        del rows[header : header + len(rest)]


def joined_row(lines: Rows) -> list[str]:
    """The lines merged into one row, by joining the texts in each column."""
    return [" ".join(filter(None, cell)) for cell in zip(*lines, strict=True)]


def _is_rest_of_row(row: list[str], last: list[str]) -> bool:
    """Whether `row` holds only more text for the text cells of `last`, a row with figures.

    A first cell that doesn't start in lower case may be a heading, so that row is left alone.
    """
    adds_text = all(last[at] and not is_number(last[at]) for at in _filled(row))
    has_label = row[0] and not row[0][0].islower()
    return any(row) and adds_text and not has_label and any(map(is_number, last))


def _filled(row: list[str]) -> tuple[int, ...]:
    return tuple(at for at, cell in enumerate(row) if cell)


def _shape(row: list[str]) -> tuple[object, ...]:
    """Which cells hold words, and whether each number has decimals.

    The numbers' columns are ignored, since a statement's amount may be under Out or In.
    """
    words = tuple(at for at, cell in enumerate(row) if cell and not is_number(cell))
    return words, *(bool(DECIMALS.search(cell)) for cell in row if is_number(cell))
