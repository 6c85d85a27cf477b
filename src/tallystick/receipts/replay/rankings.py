"""The rows of a source that a sentence names, and how they stand today."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property

from tallystick.core.evidence import SheetRow
from tallystick.receipts.extract.label_dates import Date, date_in
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import TOTAL
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.relocate_cell import PERIOD, CellRelocator
from tallystick.receipts.match.rows import Row

_TOTAL = re.compile(rf"(?i)(?:grand )?(?:{TOTAL}):?")


class Rankings:
    def __init__(self, relocator: CellRelocator) -> None:
        self.relocator = relocator
        self._column = cache(self._sorted_column)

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

    @cached_property
    def latest_dates(self) -> tuple[Date | None, Date | None]:
        """The latest that labels a row or heads a column, then and now."""
        then, now = (
            max(filter(None, (date_in(label) for row in rows for label in row.name)), default=None)
            for rows in (self.rows, self.relocator.rows_now)
        )
        return then, now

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

    def beaten_by(self, cell: Cell, direction: int, *, by_month: bool) -> tuple[int, int]:
        """How many figures were larger, and how many are now. For a direction of -1, smaller.

        They are those of its column, or `by_month` those of its row whose heading is a period.
        """

        def count(each: Cell) -> int:
            assert each.numeral
            values, own = _months(each) if by_month else self._rivals(each), each.numeral.value
            if direction > 0:
                return len(values) - bisect_right(values, own)
            return bisect_left(values, own)

        new = self.relocator.cell(cell)
        return count(cell), count(new if new and new.numeral else cell)

    def _cells(self, row: Row) -> Iterator[tuple[Cell, Cell | None]]:
        for column, span in enumerate(row.figures):
            if span and (cell := Cell(self.relocator.then, row, column)).numeral:
                yield cell, self.relocator.cell(cell)

    def _place(self, cell: Cell) -> tuple[int, int]:
        """How many other rows are at least as large in its column, and how many at most."""
        assert cell.numeral
        values, own = self._rivals(cell), cell.numeral.value
        return len(values) - bisect_left(values, own) - 1, bisect_right(values, own) - 1

    def _rivals(self, cell: Cell) -> list[Decimal]:
        """The figures of its column in order, its own among them."""
        grid, row = cell.grid, cell.row
        return self._column(grid, _sheet(grid, row), len(row.figures), cell.column, _is_total(row))

    def _sorted_column(
        self, grid: Grid, sheet: str, width: int, column: int, of_totals: bool
    ) -> list[Decimal]:
        """A total is no rival of the rows that it adds up."""
        rows = self.rows if grid is self.relocator.then else self.relocator.rows_now
        alike = (row for row in rows if len(row.figures) == width and _sheet(grid, row) == sheet)
        return _sorted(Cell(grid, row, column) for row in alike if _is_total(row) == of_totals)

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


def _months(cell: Cell) -> list[Decimal]:
    beside = (Cell(cell.grid, cell.row, at) for at in range(len(cell.row.figures)))
    return _sorted(each for each in beside if PERIOD.fullmatch(each.heading))


def _sorted(cells: Iterable[Cell]) -> list[Decimal]:
    return sorted(each.numeral.value for each in cells if each.numeral)


def _sheet(grid: Grid, row: Row) -> str:
    place = grid.place_of(row.line)
    return place.sheet if isinstance(place, SheetRow) else ""


def _is_total(row: Row) -> bool:
    return bool(row.name and _TOTAL.fullmatch(row.name[0]))
