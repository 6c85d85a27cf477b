"""What the places of a PDF's words leave in doubt about its table."""

from collections.abc import Iterator
from itertools import pairwise

from tallystick.core.wording import listed, rows_named
from tallystick.documents.grid import Grid, cell_text
from tallystick.tables.columns.kinds import VALUES, is_year, kind_of
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section

_LEAST_EMPTY = 1 / 3


def pdf_warnings(path: str, grid: Grid, section: Section, grids: list[Grid]) -> Iterator[str]:
    """`grids` are all the file's tables, from its top down."""
    if pieces := [f"'{path}#{each.name}'" for each in _other_pieces(grid, grids)]:
        yield (
            f"{listed(pieces, most=12)} may be more of this table, and was not read. "
            "If it is, add its rows with UNION ALL"
        )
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


def _other_pieces(grid: Grid, grids: list[Grid]) -> Iterator[Grid]:
    """Tables near it whose columns may be the same, where the later has no header of its own."""
    at = next(at for at, each in enumerate(grids) if each is grid)
    yield from (each for each in grids[:at] if _may_go_on(each, grid))
    last = grid
    for each in grids[at + 1 :]:
        if _may_go_on(last, each):
            yield (last := each)


def _may_go_on(first: Grid, second: Grid) -> bool:
    """A piece loses a column that is empty in it, but a list of two columns is no such piece."""
    widths = len(first.rows[0]), len(second.rows[0])
    is_as_wide = widths[0] == widths[1] or (min(widths) > 2 and max(widths) - min(widths) == 1)
    if second.pages[0] - first.pages[-1] > 1 or not is_as_wide:
        return False
    if second.rows[0] == first.rows[0] or _has_values(second, 0):
        return True
    # In a table of words, a row can't be told from a header.
    is_next_page = second.pages[0] > first.pages[-1] and widths[0] == widths[1]
    return is_next_page and not (_has_values(first, -1) or _has_values(second, -1))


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
    return all(kind_of(label) in ("text", "date") or is_year(label) for label in labels)


def _is_loose_text(row: Row) -> bool:
    """A group's heading is alone in its row too, but in the first column and with a capital."""
    cells = list(filter(None, row))
    is_text = len(cells) == 1 and kind_of(cells[0]) == "text"
    return is_text and (not row[0] or row[0][0].islower())
