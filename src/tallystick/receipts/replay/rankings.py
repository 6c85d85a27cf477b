"""The rows of a source that a sentence names, and how they stand today."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import NO_CLAIM, RANKS
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.relocate_cell import PERIOD, CellRelocator
from tallystick.receipts.match.rows import Row

RANK = re.compile(rf"(?i)\b(?:{RANKS})\b")
_NO_CLAIM = re.compile(rf"(?i)\b(?:{NO_CLAIM})\b")


def claiming_words(text: str) -> str:
    """The text without phrases such as `at least`, which only seem to rank or compare."""
    return _NO_CLAIM.sub("", text)


class Rankings:
    def __init__(self, relocator: CellRelocator) -> None:
        self.relocator = relocator
        self._columns: dict[tuple[Grid, int, int], list[Cell]] = {}
        self._sorted: dict[tuple[Grid, int, int], list[Decimal]] = {}

    @cached_property
    def rows(self) -> list[Row]:
        return self.relocator.rows_then

    @cached_property
    def periods(self) -> set[str]:
        """The months, quarters and years that today's rows and columns name."""
        grid = self.relocator.now
        texts = (grid.index.text, *(str(place) for _, place in grid.places))
        return set(PERIOD.findall(" ".join(texts)))

    @property
    def has_same_rows(self) -> bool:
        return not (self.relocator.added or self.relocator.gone)

    def named_in(self, text: str) -> list[Row]:
        """A row is named by any one of its labels that no other row has."""
        said, lines = terms(text), set()
        for term in said:
            lines |= {line for label, line in self._labels.get(term, ()) if label <= said}
        return [self.relocator.then.row(line) for line in sorted(lines)]

    def is_gone(self, row: Row) -> bool:
        return ", ".join(row.name) in self.relocator.gone

    def has_changed(self, row: Row) -> bool:
        return any(new is None or new.text != old.text for old, new in self._cells(row))

    def has_moved(self, row: Row, columns: set[int]) -> bool:
        """Whether it has lost its place by one of these columns, or by any if none is given."""
        for old, new in self._cells(row):
            if columns and old.column not in columns:
                continue
            if new is None or new.numeral is None:
                return True
            (above, below), (above_now, below_now) = self._place(old), self._place(new)
            # The last stays the last, however many rows come in above it.
            if (below_now > 0) if below == 0 and above else (above_now != above):
                return True
        return False

    def has_lost_the_lead(self, cell: Cell) -> bool:
        """Whether it was alone the largest or the smallest of its column, and no longer is."""
        place = self._place(cell)
        return 0 in place and any(place) and self.has_moved(cell.row, {cell.column})

    def is_no_longer_at_an_end(self, cell: Cell) -> bool:
        """Whether it was the first or the last of its column, and another row is there now."""
        if (new := self.relocator.cell(cell)) is None:
            return False
        then, now = self._column(cell), self._column(new)
        return any(then[end] == cell and now[end] != new for end in (0, -1) if then and now)

    def _cells(self, row: Row) -> Iterator[tuple[Cell, Cell | None]]:
        for column, span in enumerate(row.figures):
            if span and (cell := Cell(self.relocator.then, row, column)).numeral:
                yield cell, self.relocator.cell(cell)

    def _place(self, cell: Cell) -> tuple[int, int]:
        """How many other rows are at least as large in its column, and how many at most."""
        assert cell.numeral
        if (key := _column_key(cell)) not in self._sorted:
            self._sorted[key] = sorted(e.numeral.value for e in self._column(cell) if e.numeral)
        values, own = self._sorted[key], cell.numeral.value
        return len(values) - bisect_left(values, own) - 1, bisect_right(values, own) - 1

    def _column(self, cell: Cell) -> list[Cell]:
        if (key := _column_key(cell)) not in self._columns:
            rows = self.rows if cell.grid is self.relocator.then else self.relocator.rows_now
            width = len(cell.row.figures)
            cells = (Cell(cell.grid, r, cell.column) for r in rows if len(r.figures) == width)
            self._columns[key] = [each for each in cells if each.numeral]
        return self._columns[key]

    @cached_property
    def _labels(self) -> dict[str, list[tuple[frozenset[str], int]]]:
        holders: dict[frozenset[str], list[int]] = {}
        for row in self.rows:
            for label in (*row.name, " ".join(row.name)):
                holders.setdefault(frozenset(terms(label)), []).append(row.line)
        found: dict[str, list[tuple[frozenset[str], int]]] = {}
        for words, lines in holders.items():
            if words and len(set(lines)) == 1:
                found.setdefault(min(words), []).append((words, lines[0]))
        return found


def _column_key(cell: Cell) -> tuple[Grid, int, int]:
    return cell.grid, len(cell.row.figures), cell.column
