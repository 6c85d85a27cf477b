"""The rows of a changed source: which a text names, and how each ranked then and now."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

from tallystick.receipts.extract.dates import PERIOD, Date, date_in
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.search import MOST_MATCHES


class Rank(NamedTuple):
    """How many other figures are ahead of one, and how many equal it."""

    ahead: int
    tied: int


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

    def relabelled(self, row: Row, said: Terms) -> Row | None:
        """The only new row with this row's figures and half its labels, keeping any `said` word."""
        alike = self._new_by_figures.get(_figures(self.relocator.then, row), [])
        found = [
            each
            for each in (alike if len(alike) <= MOST_MATCHES else ())
            if 2 * len({*row.name} & {*each.name}) >= len(row.name) > 0
        ]
        return found[0] if len(found) == 1 and said.isdisjoint(row.terms - found[0].terms) else None

    @cached_property
    def _new_by_figures(self) -> dict[object, list[Row]]:
        then, now = self.relocator.then, self.relocator.now
        known = {(then.sheet_of(row.line), row.name) for row in self.rows}
        found: dict[object, list[Row]] = {}
        for row in self.relocator.rows_now:
            if (now.sheet_of(row.line), row.name) not in known:
                found.setdefault(_figures(now, row), []).append(row)
        return found

    @cached_property
    def latest_dates(self) -> tuple[Date | None, Date | None]:
        """The latest date that labels a row or heads a column, then and now."""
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
        """Whether the row has another rank in one of these columns, or in any if none is given.

        This suits any word of rank, such as "second". `Superlatives` checks only first place.
        """
        for old, new in self._cells(row):
            if columns and old.column not in columns:
                continue
            # The last row is ranked from below: it stays last however many come in above it.
            is_last = not any(self._rank(old, -1)) and any(self._rank(old, 1))
            then, now = self.ranks(old, -1 if is_last else 1)
            if new is None or new.numeral is None or sum(then) != sum(now):
                return True
        return False

    def ranks(self, cell: Cell, direction: int, *, in_row: bool = False) -> tuple[Rank, Rank]:
        """The cell's rank then and now, counted from the largest, or from the smallest for -1."""
        new = self.relocator.cell(cell)
        now = new if new and new.numeral else cell
        return self._rank(cell, direction, in_row), self._rank(now, direction, in_row)

    def has_rivals_in_row(self, cell: Cell) -> bool:
        """Whether the cell ranks within its row: monthly columns, or `{'North': 9, 'South': 7}`."""
        is_only_line = not (cell.row.is_table or cell.heading) and len(self.rivals(cell)) == 1
        return (is_only_line and len(cell.row.figures) > 1) or bool(PERIOD.fullmatch(cell.heading))

    def _cells(self, row: Row) -> Iterator[tuple[Cell, Cell | None]]:
        for cell in self.relocator.then.cells(row):
            if cell.numeral:
                yield cell, self.relocator.cell(cell)

    def _rank(self, cell: Cell, direction: int, in_row: bool = False) -> Rank:
        assert cell.numeral
        values, own = _in_row(cell) if in_row else self.rivals(cell), cell.numeral.value
        below, above = bisect_left(values, own), len(values) - bisect_right(values, own)
        return Rank(above if direction > 0 else below, len(values) - below - above - 1)

    def rivals(self, cell: Cell) -> list[Decimal]:
        """The sorted figures of the cell's column, including its own."""
        grid, row = cell.grid, cell.row
        return self._column(
            grid, grid.sheet_of(row.line), len(row.figures), cell.column, row.is_total
        )

    def _sorted_column(
        self, grid: Grid, sheet: str, width: int, column: int, of_totals: bool
    ) -> list[Decimal]:
        """Total rows are ranked only against each other."""
        rows = self.rows if grid is self.relocator.then else self.relocator.rows_now
        alike = (
            row for row in rows if len(row.figures) == width and grid.sheet_of(row.line) == sheet
        )
        return _sorted(Cell(grid, row, column) for row in alike if row.is_total == of_totals)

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


def _in_row(cell: Cell) -> list[Decimal]:
    beside = cell.row_cells
    return _sorted(each for each in beside if not cell.heading or PERIOD.fullmatch(each.heading))


def _sorted(cells: Iterable[Cell]) -> list[Decimal]:
    return sorted(each.numeral.value for each in cells if each.numeral)


def _figures(grid: Grid, row: Row) -> tuple[object, ...]:
    return tuple((each.heading, each.numeral.value) for each in grid.cells(row) if each.numeral)
