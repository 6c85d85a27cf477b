"""Finding a cell again in a later version of its source, by its labels and not its position."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from tallystick.core.evidence import FolderEntry, RowCount
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.rows import Row

_Key = tuple[str | int, ...]
"""The parts of a row that identify it: names of `_PARTS`, and the columns that hold ids."""

_PARTS: dict[str, Callable[[Grid, Row], object]] = {
    "name": lambda grid, row: row.name,
    "name without dates": lambda grid, row: _undated(row.name),
    "first label": lambda grid, row: row.name[:1],
    "section": lambda grid, row: _without_dates(grid.section(row)),
    "title": lambda grid, row: _without_dates(grid.title(row)),
    "text": lambda grid, row: grid.lines[row.line].strip(),
}


class CellRelocator:
    """`then` may be only a part of its source, such as one page, while `now` is all of it."""

    def __init__(self, then: Grid, now: Grid, *, is_partial: bool = False) -> None:
        self.then = then
        self.now = now
        self._is_partial = is_partial
        self._groups: dict[tuple[Grid, _Key, bool], dict[object, list[Row]]] = {}

    def cell(self, cell: Cell) -> Cell | None:
        """The cell in the new version. None if its row or column is gone, or several rows fit."""
        place = self.then.place_of(cell.row.line)
        if isinstance(place, RowCount | FolderEntry):
            return self._by_place(place)
        row = self.row(cell.row, cell.column)
        if row is None:
            return None if cell.row.is_table else self._by_own_label(cell)
        cells = self.now.cells(row)
        named = [each for each in cells if cell.heading and each.heading == cell.heading]
        if len(named) == 1:
            return named[0]
        same = cells[cell.column] if len(cells) == len(cell.row.figures) else None
        is_alike = same and len({_without_dates(e.heading).casefold() for e in (same, cell)}) == 1
        return same if is_alike or not cell.heading else None

    def row(self, row: Row, column: int | None = None) -> Row | None:
        """The row in the new version. The figure sought, in `column`, can't help identify it."""
        # Parsing all of a large file takes long, and a line that is still there needs none of it.
        same = self._lines_now.get(self.then.lines[row.line], []) if self._is_partial else []
        found = self.now.row(same[0], as_text=not row.is_table) if len(same) == 1 else None
        is_it = found and found.name and found.name == row.name
        return found if is_it else self._row_by_labels(row, column)

    def has_more_like(self, row: Row) -> bool:
        """Whether the new version has more rows with this row's labels, ignoring dates."""
        old, new = self._alike(row, ("name without dates",))
        return len(new) > len(old)

    @cached_property
    def _lines_now(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for line, text in enumerate(self.now.lines):
            found.setdefault(text, []).append(line)
        return found

    def _row_by_labels(self, row: Row, column: int | None) -> Row | None:
        old, new = self._alike(row, ("name",))
        if not new:
            # The only row of its kind may name another month by now, or have another status.
            for part in ("name without dates", "first label")[: 1 + row.is_table]:
                old, new = self._alike(row, (part,))
                if len(old) == len(new) == 1:
                    return new[0]
            return None
        before = range(len(row.figures) - 1 if column is None else column)
        ids = [at for at in before if Cell(self.then, row, at).text.isdigit()]
        key: _Key = ("name",)
        details: _Key = (
            (*ids,) if self._is_partial else ("section", *ids, *["title"] * row.is_table)
        )
        for detail in details:
            if len(old) > 1 or len(new) > 1:
                key = (*key, detail)
                old, new = self._alike(row, key)
        if len(old) <= 1 and len(new) <= 1:
            return new[0] if new else None
        was, unchanged = self._alike(row, (*key, "text"))
        if len(unchanged) >= max(1, len(was)):
            return unchanged[0]
        # Unlabelled figures, one to a line, can be matched only by their order.
        is_bare = not row.name and len(row.figures) == 1 and len(old) == len(new)
        return new[self._rank[row.line]] if is_bare and key == ("name", "section") else None

    @cached_property
    def rows_then(self) -> list[Row]:
        return _data_rows(self.then)

    @cached_property
    def rows_now(self) -> list[Row]:
        return _data_rows(self.now)

    @cached_property
    def gone(self) -> list[str]:
        """The names of the rows that are no longer there."""
        return self._only_in(self.then, self.now)

    @cached_property
    def added(self) -> list[str]:
        return [] if self._is_partial else self._only_in(self.now, self.then)

    def _only_in(self, grid: Grid, other: Grid) -> list[str]:
        """The names of the rows that are only in `grid`. A row that is the only one of its kind
        counts as the same row when its date changes.
        """
        names = [[row.name for row in _data_rows(each)] for each in (grid, other)]
        ours, theirs = (Counter(map(_undated, each)) for each in names)
        extra = (Counter(names[0]) - Counter(names[1])).elements()
        return [
            ", ".join(name) or "a row"
            for name in extra
            if not ours[_undated(name)] == theirs[_undated(name)] == 1
        ]

    def _alike(self, row: Row, key: _Key) -> tuple[list[Row], list[Row]]:
        """The rows that share these parts with `row`, in the old version and in the new."""
        wanted = _parts_of(self.then, row, key)
        old, new = (self._grouped(grid, key, row.is_table) for grid in (self.then, self.now))
        return old.get(wanted, []), new.get(wanted, [])

    def _grouped(self, grid: Grid, key: _Key, is_table: bool) -> dict[object, list[Row]]:
        if (grid, key, is_table) not in self._groups:
            found = self._groups[grid, key, is_table] = {}
            for line in _data_lines(grid):
                row = grid.row(line, as_text=not is_table)
                if row.is_table == is_table and any(row.figures):
                    found.setdefault(_parts_of(grid, row, key), []).append(row)
        return self._groups[grid, key, is_table]

    @cached_property
    def _rank(self) -> dict[int, int]:
        """Each line's place among the rows of its name and section."""
        kinds = (self._grouped(self.then, ("name", "section"), each) for each in (False, True))
        groups = (rows for kind in kinds for rows in kind.values())
        return {row.line: at for rows in groups for at, row in enumerate(rows)}

    def _by_place(self, place: RowCount | FolderEntry) -> Cell | None:
        starts = {each: start for start, each in self.now.places}
        # A query that used every row gives only the count of those that it read.
        if isinstance(place, RowCount) and place.of == "used" and place not in starts:
            place = RowCount("read", place.table)
        if place not in starts:
            return None
        return Cell(self.now, self.now.row(self.now.line_of(starts[place])), 0)

    def _by_own_label(self, cell: Cell) -> Cell | None:
        """In a line such as `{'North': 120, 'South': 340}`, the entries may change places."""
        label = cell.row.labels[cell.column]
        old, new = (each.get(label, []) for each in self._cells_by_label)
        is_in_list = len(cell.row.figures) > 1
        return new[0] if label and is_in_list and len(old) == len(new) == 1 else None

    @cached_property
    def _cells_by_label(self) -> list[dict[str, list[Cell]]]:
        both: list[dict[str, list[Cell]]] = [{}, {}]
        for found, grid in zip(both, (self.then, self.now), strict=True):
            for row in (grid.row(line, as_text=True) for line in _data_lines(grid)):
                for cell in grid.cells(row):
                    found.setdefault(row.labels[cell.column], []).append(cell)
        return both


def _data_lines(grid: Grid) -> range:
    """The lines that hold data, without the row counts that follow a query's rows."""
    counts = (start for start, place in grid.places if isinstance(place, RowCount))
    end = next(counts, None)
    return range(len(grid.lines) if end is None else grid.line_of(end))


def _data_rows(grid: Grid) -> list[Row]:
    rows = map(grid.row, _data_lines(grid))
    return [row for row in rows if any(row.figures) or (row.is_table and row.name)]


def _undated(name: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_without_dates, name))


def _parts_of(grid: Grid, row: Row, key: _Key) -> object:
    return tuple(
        _PARTS[part](grid, row)
        if isinstance(part, str)
        else part < len(row.figures) and Cell(grid, row, part).text
        for part in key
    )


def _without_dates(label: str) -> str:
    return PERIOD.sub("", label)
