"""Whether the labels that singled out a figure's row are shared with another row by now."""

from functools import cache
from itertools import islice

from tallystick.receipts.extract.dates import has_a_date, is_named_in, names_a_day
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.rows import Row
from tallystick.receipts.replay.findings import SAME, ChangedCell, Finding, doubted
from tallystick.receipts.replay.sources.source_files import is_search

_ANYWHERE = "\0"
"""The scope of a line whose title is not known."""


class Namesakes:
    """Each grid is indexed once, since many searches or pages may share today's file."""

    def __init__(self, goal: str) -> None:
        self._goal = goal
        self._lines = cache(_lines_by_label)

    def check(self, changed: ChangedCell) -> Finding:
        """`West sold 450` was true of West's only row, and may not be once there is a second."""
        cell, sentence = changed.cell, changed.claim.sentence
        then, row = cell.grid, cell.row
        said = [terms(each) for each in (sentence.text, sentence.block.lead, self._goal)]
        labels = _labels_and_id(then, row) if cell.column else row.name
        # A date outside the sentence counts only if it is the row's.
        is_dated = names_a_day(sentence.text)
        named = [e for e in labels if (is_dated and has_a_date(e)) or is_named_in(e, said)]
        if not (name := named if row.is_table else row.name):
            return SAME
        scope = _ANYWHERE if is_search(changed.origin) and not row.is_table else _scope(then, row)
        before, after = (
            _common([self._lines(grid).get((scope, label), set()) for label in name])
            for grid in (then, changed.now)
        )
        problem = f"it has another row for {', '.join(name)}"
        return doubted(changed.cause, problem) if before == 1 < after else SAME


def _lines_by_label(grid: Grid) -> dict[tuple[str, str], set[int]]:
    found: dict[tuple[str, str], set[int]] = {}
    for row in CellRelocator(grid, grid).rows_now:
        for label in _labels_and_id(grid, row):
            for scope in (_scope(grid, row), _ANYWHERE):
                found.setdefault((scope, label), set()).add(row.line)
    return found


def _scope(grid: Grid, row: Row) -> str:
    """The sheet of a table's row, or the title above any other line."""
    return grid.sheet_of(row.line) if row.is_table else grid.section(row)


def _labels_and_id(grid: Grid, row: Row) -> tuple[str, ...]:
    """A whole number in a table's first column, such as an order's, names its row too."""
    first = Cell(grid, row, 0).text if row.is_table else ""
    return (first, *row.name) if first.isdigit() else row.name


def _common(sets: list[set[int]]) -> int:
    """How many lines are in all of them, counted no further than two, so that it stays linear."""
    shared = (line for line in min(sets, key=len) if all(line in each for each in sets))
    return len(list(islice(shared, 2)))
