"""What the places of a PDF's words leave in doubt about its table."""

from collections.abc import Iterator
from itertools import pairwise

from tallystick.core.wording import listed, rows_named
from tallystick.documents.grid import Cell, Grid, cell_text
from tallystick.documents.pdf_pages import DECIMALS
from tallystick.tables.columns.kinds import VALUES, is_year, kind_of
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section

_LEAST_EMPTY = 1 / 3
_TOP_ROWS = 4
_ROWS_COMPARED = 50


def unread_pieces(path: str, grid: Grid, grids: list[Grid], *, is_named: bool) -> Iterator[str]:
    """`grids` are all the file's tables. One that was named may share its header with others."""
    pieces = next(run for run in _runs(grid, grids) if any(each is grid for each in run))
    if is_named and all(each.rows[0] == grid.rows[0] for each in pieces):
        return
    if names := [f"'{path}#{each.name}'" for each in pieces if each is not grid]:
        yield (
            f"more of this table may be in {listed(names, most=12)}, which this reading leaves "
            "out. If so, add those rows with UNION ALL"
        )


def doubtful_rows(grid: Grid, section: Section) -> Iterator[str]:
    rows = {at: [cell_text(grid.rows[at][c]) for c in section.columns] for at in section.data}
    if _has_merged_labels(list(rows.values())):
        yield (
            f'column "{section.names[0]}" has empty cells above its first label, so each label may '
            "be merged over the rows around it. A PDF doesn't say which, so pick them by _row"
        )
    if len(section.columns) > 2 and (loose := [at + 1 for at in rows if _is_loose_text(rows[at])]):
        yield (
            f"only a text stands in {rows_named('row', loose)}, which may be a wrapped line of the "
            "row above or below. It was read as a row, so count a column and not *"
        )


def _runs(grid: Grid, grids: list[Grid]) -> list[list[Grid]]:
    """The tables that are about as wide as `grid`, gathered where they may be one."""
    runs: list[list[Grid]] = []
    for each in grids:
        # A piece loses a column that is empty in it, but a list of two columns is no such piece.
        fewer, more = sorted([len(grid.rows[0]), len(each.rows[0])])
        if more - fewer > (fewer > 2):
            continue
        if runs and _may_go_on(runs[-1], each):
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _may_go_on(run: list[Grid], grid: Grid) -> bool:
    """It is near, and has no header of its own."""
    last = run[-1]
    if grid.pages[0] - last.pages[-1] > 1:
        return False
    # A running head may stand above the repeated header.
    top = (row for at, row in enumerate(grid.rows[:_TOP_ROWS]) if not _has_values(grid, at))
    if any(row in run[0].rows[:_TOP_ROWS] and sum(map(bool, row)) > 1 for row in top):
        return True
    if _has_values(grid, 0):
        return _kinds(grid.rows[0]) in map(_kinds, last.rows[-_ROWS_COMPARED:])
    # In a table of words, a row can't be told from a header.
    is_words = not (_has_values(last, -1) or _has_values(grid, -1))
    return is_words and grid.pages[0] > last.pages[-1] and len(grid.rows[0]) == len(last.rows[0])


def _kinds(row: list[Cell]) -> list[tuple[str, bool]]:
    """Each filled cell's kind, and whether it has decimals, as a page number has not."""
    cells = filter(None, map(cell_text, row))
    return [(kind_of(cell), bool(DECIMALS.search(cell))) for cell in cells]


def _has_values(grid: Grid, row: int) -> bool:
    """Years and dates may head columns, so only the first column's dates count."""
    cells = list(map(cell_text, grid.rows[row]))
    has_number = any(kind_of(cell) == "number" and not is_year(cell) for cell in cells)
    return has_number or kind_of(cells[0]) in VALUES


def _has_merged_labels(rows: list[Row]) -> bool:
    """A label at the top of its group is left to the check for outlines, which can fill it in."""
    labels = [row[0] for row in rows if row[0]]
    is_sparse = 1 < len(labels) <= len(rows) * (1 - _LEAST_EMPTY)
    if not is_sparse or rows[0][0] or any(a == b for a, b in pairwise(labels)):
        return False
    return all(kind_of(label) == "text" or is_year(label) for label in labels)


def _is_loose_text(row: Row) -> bool:
    """A group's heading is alone in its row too, but in the first column and with a capital."""
    cells = list(filter(None, row))
    is_text = len(cells) == 1 and kind_of(cells[0]) == "text"
    return is_text and (not row[0] or row[0][0].islower())
