"""A figure that is found again with the same digits, while what stands around it has changed.

Its line may be struck out, belong to another invoice or year, or stand under another heading.
"""

import re
from bisect import bisect_left
from collections.abc import Collection
from functools import cache

from tallystick.core.evidence import SheetRow
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.rows import FIGURE, SEPARATOR
from tallystick.receipts.replay.current_cell import row_cells

# Punctuation, emphasis and brackets around records say nothing, and currencies are checked apart.
_MARK = re.compile(r"""//|[^\w\s.,:;=|*`"'‘’“”\\/{}\[\]•+–—$€£¥₹-]""")
_HEADING = re.compile(r"\s*(?:#{1,6} .+|\[[^\]]+\]|[^\W\d][^:.]{0,60}:|[A-Z][\w &/-]{2,40})\s*")
_WORD = re.compile(r"\w+")


class Surroundings:
    """`checked` are the cells that some number quotes, whose own changes make that number stale."""

    def __init__(self, checked: Collection[Cell]) -> None:
        self._checked = checked
        self._headings = cache(_heading_lines)

    def change(self, old: Cell, new: Cell, said: str, *, has_headings: bool) -> str:
        """Empty if there is none. `said` is the number's sentence, with the request."""
        return (
            _other_marks(old, new)
            or self._other_id(old, new, said)
            or (self._other_heading(old, new, said) if has_headings else "")
        )

    def _other_id(self, old: Cell, new: Cell, said: str) -> str:
        """A year or a room's number is no quantity, so nothing else would notice its change."""
        today = {_digits(each) for each in row_cells(new)}
        named = {each.rstrip(",.") for each in FIGURE.findall(said)}
        for cell in row_cells(old):
            is_other = cell.column != old.column and cell not in self._checked
            if is_other and _digits(cell) in named and _digits(cell) not in today:
                return f"{_digits(cell)} no longer stands beside it"
        return ""

    def _other_heading(self, old: Cell, new: Cell, said: str) -> str:
        before, after = self._heading(old), self._heading(new)
        lost_periods = set(PERIOD.findall(before)) - set(PERIOD.findall(after))
        if _words(before) == _words(after) and lost_periods.isdisjoint(PERIOD.findall(said)):
            return ""
        return f'it now stands under "{after}"' if after else f'"{before}" is no longer above it'

    def _heading(self, cell: Cell) -> str:
        """Its sheet, or the nearest line above it that looks like a heading."""
        if isinstance(place := cell.grid.place_of(cell.row.line), SheetRow):
            return place.sheet
        lines = self._headings(cell.grid)
        above = bisect_left(lines, cell.row.line)
        return cell.grid.lines[lines[above - 1]].strip() if above else ""


def _other_marks(old: Cell, new: Cell) -> str:
    """Such as a strike, a comment's `#`, a `%`, or the brackets of a negative amount."""
    if not old.row.is_table and old.row.name != new.row.name:
        return ""
    before, after = (e.text if e.row.is_table else _line(e) for e in (old, new))
    is_same = _MARK.findall(before) == _MARK.findall(after)
    return "" if is_same else f'it is now written "{after}"'


def _heading_lines(grid: Grid) -> list[int]:
    return [
        at
        for at, line in enumerate(grid.lines)
        if _HEADING.fullmatch(line)
        and not SEPARATOR.search(line)
        and (line.startswith(("#", "[")) or not FIGURE.search(PERIOD.sub("", line)))
    ]


def _line(cell: Cell) -> str:
    return cell.grid.index.text[slice(*cell.grid.line_span(cell.row.line))].strip()


def _digits(cell: Cell) -> str:
    return cell.text.rstrip(",.")


def _words(heading: str) -> list[str]:
    return _WORD.findall(PERIOD.sub("", heading).casefold())
