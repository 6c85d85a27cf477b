"""Finding a cell again in a later version of its source, by its labels and never by its position."""

import re
from collections.abc import Callable
from functools import lru_cache

from tallystick.receipts.extract.words import MONTHS
from tallystick.receipts.match.grid import Cell, Grid, Row

PERIOD = re.compile(
    rf"\b(?:{'|'.join(f'{month[:3].title()}(?:{month[3:]})?' for month in MONTHS)}|Sept"
    r"|Q[1-4]|(?:19|20)[0-9]{2}(?:[-/][01][0-9](?:[-/][0-3][0-9])?)?)\b(?![.,][0-9])"
)
"""A month, a quarter, a year or a date."""

_Key = Callable[[Row], object]


def follow(cell: Cell, now: Grid) -> Cell | None:
    """None if its row or column is gone, or if several rows could be it."""
    row = follow_row(cell.grid, cell.row, now, cell.column)
    if row is None:
        return None if cell.row.is_table else _by_own_label(cell, now)
    cells = [Cell(now, row, column) for column in range(len(row.figures))]
    same = cells[cell.column] if len(cells) == len(cell.row.figures) else None
    if not cell.heading or (same and _timeless(same.heading) == _timeless(cell.heading)):
        named = [each for each in cells if cell.heading and each.heading == cell.heading]
        return named[0] if len(named) == 1 else same
    named = [each for each in cells if each.heading == cell.heading]
    return named[0] if len(named) == 1 else None


def follow_row(then: Grid, row: Row, now: Grid, column: int | None = None) -> Row | None:
    """`column` holds the figure in question, which can't help to tell the row."""
    old, new = (_rows_by(grid, _name, row.is_table).get(row.name, []) for grid in (then, now))
    if not new:
        # The only row of its kind may name another month by now, or have another status.
        for key in (_timeless_name, _first_label) if row.is_table else (_timeless_name,):
            old, new = (_rows_by(grid, key, row.is_table).get(key(row), []) for grid in (then, now))
            if len(old) == len(new) == 1:
                return new[0]
        return None
    for detail in _details(then, row, column):
        if len(old) <= 1 and len(new) <= 1:
            break
        wanted = detail(then, row)
        old = [each for each in old if detail(then, each) == wanted]
        new = [each for each in new if detail(now, each) == wanted]
    if len(old) <= 1 and len(new) <= 1:
        return new[0] if new else None
    line = then.lines[row.line].strip()
    unchanged = [each for each in new if now.lines[each.line].strip() == line]
    if unchanged and len(unchanged) >= sum(then.lines[each.line].strip() == line for each in old):
        return unchanged[0]
    # Bare figures, one to a line, have nothing but their order.
    is_bare = not row.name and len(row.figures) == 1 and len(old) == len(new)
    return new[[each.line for each in old].index(row.line)] if is_bare else None


def _details(then: Grid, row: Row, column: int | None) -> list[Callable[[Grid, Row], object]]:
    """What else can tell rows of one name apart: their section, and the ids before the figure."""

    def text_at(at: int) -> Callable[[Grid, Row], object]:
        return lambda grid, each: Cell(grid, each, at).text if at < len(each.figures) else None

    before = range(len(row.figures) - 1 if column is None else column)
    ids = [text_at(at) for at in before if Cell(then, row, at).text.isdigit()]
    return [lambda grid, each: _timeless(grid.section(each)), *ids]


def _by_own_label(cell: Cell, now: Grid) -> Cell | None:
    """In a line such as `{'North': 120, 'South': 340}`, the entries may change places."""
    label = cell.row.labels[cell.column]
    old, new = (_cells_by_label(grid).get(label, []) for grid in (cell.grid, now))
    return new[0] if label and len(old) == len(new) == 1 else None


@lru_cache(maxsize=16)
def _rows_by(grid: Grid, key: _Key, is_table: bool) -> dict[object, list[Row]]:
    found: dict[object, list[Row]] = {}
    for line in range(len(grid.lines)):
        row = grid.row(line, as_text=not is_table)
        if row.is_table == is_table and any(row.figures):
            found.setdefault(key(row), []).append(row)
    return found


@lru_cache(maxsize=4)
def _cells_by_label(grid: Grid) -> dict[str, list[Cell]]:
    found: dict[str, list[Cell]] = {}
    for rows in _rows_by(grid, _name, False).values():
        for row in rows:
            for column in range(len(row.figures)):
                found.setdefault(row.labels[column], []).append(Cell(grid, row, column))
    return found


def _name(row: Row) -> object:
    return row.name


def _timeless_name(row: Row) -> object:
    return tuple(map(_timeless, row.name))


def _first_label(row: Row) -> object:
    return row.name[:1]


def _timeless(label: str) -> str:
    return PERIOD.sub("", label)
