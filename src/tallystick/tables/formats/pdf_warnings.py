"""The warnings that a PDF's table may have been misread."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tallystick.core.wording import listed, quoted, rows_named
from tallystick.documents.grid import Cell, Doubt, Grid, cell_text
from tallystick.documents.pdf.lines import DECIMALS
from tallystick.documents.pdf.page_breaks import HEADER_ROWS
from tallystick.tables.columns.cell_kinds import VALUES, is_year, kind_of
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section
from tallystick.tables.words import AMOUNT_DUE, BALANCE, COUNT_HEADER, MONEY_HEADER, PAYMENT, TOTAL

_LEAST_EMPTY = 1 / 3
_TOP_ROWS = 4
_MUCH_LARGER = 5
_BOX_ROWS = 8
_ROWS_COMPARED = 50


def unread_pieces(path: str, grid: Grid, grids: list[Grid], *, is_named: bool) -> Iterator[str]:
    """Warns of the file's other tables that may be the one meant, or more of this one.

    `grids` are all the file's tables. If the query named this one, others with the same header get
    no warning.
    """
    if not is_named and (others := [f"'{path}#{e.name}'" for e in _alternatives(grid, grids)]):
        yield (
            f"it was read as the file's largest table, but {listed(others)} may be what you mean. "
            f"Name a table, such as '{path}#{grid.name}', to choose"
        )
    pieces = next(run for run in _piece_groups(grid, grids) if any(each is grid for each in run))
    if is_named and all(each.rows[0] == grid.rows[0] for each in pieces):
        return
    if names := [f"'{path}#{each.name}'" for each in pieces if each is not grid]:
        yield (
            f"more of this table may be in {listed(names, most=12)}, which this reading leaves "
            "out. If so, add those rows with UNION ALL"
        )


def doubtful_rows(grid: Grid, section: Section) -> Iterator[str]:
    rows = {at: [cell_text(grid.rows[at][c]) for c in section.columns] for at in section.data}
    yield from _doubt_warnings(grid, section)
    if (
        not section.header
        and len(section.columns) > 2
        and not _is_complete_list(grid, rows.values())
    ):
        yield (
            "no header was found, so this may be only the end of a table, or boxes that stand side "
            "by side. Compare it with the page's text"
        )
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


def _doubt_warnings(grid: Grid, section: Section) -> Iterator[str]:
    """A warning for each kind of `Doubt`. Totals and balances are left to their own checks."""
    first = {each.kind: each for each in reversed(grid.doubts)}
    if joined := next(filter(_heads_count_and_price, grid.doubts), None):
        yield (
            f"{quoted(joined.text)} may be two columns that only a space parts. They were read as "
            "one number x; if they are two, floor(x / 1000) is the first and x % 1000 the second"
        )
    if over := first.get("overprinted"):
        yield (
            f"texts are printed over each other, such as {quoted(over.text)} on page {over.page}, "
            "so their words may be in the wrong rows. Save it again with taller rows"
        )
    if beside := first.get("beside"):
        yield (
            f"figures such as {quoted(beside.text)} stand beside its rows on page {beside.page}, "
            "and were left out. If they are more of its columns, take them from the page's text"
        )
    lost = {e: None for e in grid.doubts if e.kind == "left out" and not _is_total_or_footer(e)}
    if lines := [f"{quoted(each.text)} on page {each.page}" for each in lost]:
        yield (
            f"more of this table may be {listed(lines, most=3)}, which this reading leaves out. "
            "If so, add those figures with UNION ALL"
        )
    apart = [each for each in grid.doubts if each.kind == "apart"]
    for doubt, end in zip(apart, [*(each.row for each in apart[1:]), len(grid.rows)], strict=False):
        rows = section.data[bisect_left(section.data, doubt.row) : bisect_left(section.data, end)]
        if end == doubt.row + 1 and _is_closing_line(grid, doubt):
            continue
        texts = (cell_text(cell) for at in rows for cell in grid.rows[at])
        if rows and rows[0] > section.data[0] and not any(map(TOTAL.search, texts)):
            yield (
                f"from {quoted(doubt.text)} on, it stands apart and may be another table. That was "
                f"read as more rows; WHERE _row NOT BETWEEN {rows[0] + 1} AND {rows[-1] + 1} "
                "leaves it out"
            )
            break


def _heads_count_and_price(doubt: Doubt) -> bool:
    """Whether a joined heading is like `Qty Price`. Others, like `Gross pay`, head one column."""
    first, _, rest = doubt.text.partition(" ")
    return doubt.kind == "joined" and bool(COUNT_HEADER.search(first) and MONEY_HEADER.search(rest))


def _is_closing_line(grid: Grid, line: Doubt) -> bool:
    """Whether a single line after a gap belongs to the table, as a charge or a total does.

    A payment does not, since it must not be added to the rows.
    """
    return grid.pages[line.row] == grid.pages[line.row - 1] and not PAYMENT.search(line.text)


def _is_complete_list(grid: Grid, rows: Iterable[Row]) -> bool:
    """Whether a table with no header starts on page 1 and has rows that are all alike.

    Then it is not the end of another table, nor boxes that stand side by side.
    """
    return grid.pages[0] == 1 and len({tuple(map(kind_of, row)) for row in rows}) == 1


def _is_total_or_footer(line: Doubt) -> bool:
    """Whether the line is a total, a balance, or a footer whose only number is the page number."""
    is_footer = re.fullmatch(rf"\D*{line.page}\D*", line.text)
    return bool(is_footer) or any(each.search(line.text) for each in (TOTAL, BALANCE, AMOUNT_DUE))


def _alternatives(grid: Grid, grids: list[Grid]) -> Iterator[Grid]:
    """The smaller tables that the user may mean instead of `grid`, the largest.

    An invoice's items may have fewer rows than a later table, or than its box of details.
    """
    is_box = len(grid.rows) <= _BOX_ROWS and not _has_amounts(grid)
    for each in grids:
        is_headed = sum(map(bool, each.rows[0])) > 2 and not _has_values(each, 0)
        if each is grid or not (is_headed and _has_amounts(each)) or _repeats_header(grid, each):
            continue
        rows = sum(_has_values(each, at) for at in range(len(each.rows)))
        is_large = rows > max(1, len(grid.rows) / _MUCH_LARGER)
        header = " ".join(map(cell_text, each.rows[0]))
        has_prices = MONEY_HEADER.search(header) or TOTAL.search(header)
        if (is_large and int(each.name) < int(grid.name)) or (is_box and has_prices):
            yield each


def _has_amounts(grid: Grid) -> bool:
    return any(("number", True) in _cell_kinds(row) for row in grid.rows)


def _piece_groups(grid: Grid, grids: list[Grid]) -> list[list[Grid]]:
    """The tables that are about as wide as `grid`, in groups that may each be one table."""
    runs: list[list[Grid]] = []
    for each in grids:
        # A piece may lack one column that is empty in it, as long as it has three left.
        fewer, more = sorted([len(grid.rows[0]), len(each.rows[0])])
        if more - fewer > (fewer > 2) and not _repeats_header(each, grid):
            continue
        if runs and _may_continue(runs[-1], each):
            runs[-1].append(each)
        elif (
            len(runs) > 1 and _is_footer(runs[-1], runs[-2], each) and _may_continue(runs[-2], each)
        ):
            runs[-2].append(each)
        else:
            runs.append([each])
    return runs


def _is_footer(run: list[Grid], above: list[Grid], below: Grid) -> bool:
    """A few lines of an address or a bank's details may end a page, and line up as a table."""
    ends_page = above[-1].pages[-1] == run[-1].pages[-1] < below.pages[0]
    return ends_page and len(run[-1].rows) <= _BOX_ROWS


def _may_continue(run: list[Grid], grid: Grid) -> bool:
    """Whether `grid` is at most a page on, and repeats the run's header or has none of its own."""
    last = run[-1]
    if grid.pages[0] - last.pages[-1] > 1:
        return False
    if _repeats_header(grid, run[0]):
        return True
    if _has_values(grid, 0):
        return _cell_kinds(grid.rows[0]) in map(_cell_kinds, last.rows[-_ROWS_COMPARED:])
    # In a table of words, a row can't be told from a header.
    is_words = not (_has_values(last, -1) or _has_values(grid, -1))
    return is_words and grid.pages[0] > last.pages[-1] and len(grid.rows[0]) == len(last.rows[0])


def _repeats_header(grid: Grid, other: Grid) -> bool:
    """Whether one of the first rows of `grid` is also among the first rows of `other`.

    Empty cells are ignored, as a page header above the table may add columns.
    """
    known = [list(filter(None, row)) for row in other.rows[:HEADER_ROWS]]
    top = (row for at, row in enumerate(grid.rows[:_TOP_ROWS]) if not _has_values(grid, at))
    return any(len(cells := list(filter(None, row))) > 1 and cells in known for row in top)


def _cell_kinds(row: list[Cell]) -> list[tuple[str, bool]]:
    """Each filled cell's kind, and whether it has decimals, which a page number never has."""
    cells = filter(None, map(cell_text, row))
    return [(kind_of(cell), bool(DECIMALS.search(cell))) for cell in cells]


def _has_values(grid: Grid, row: int) -> bool:
    """Whether a row is data. A year or a date may be a heading, so counts only as a first cell."""
    cells = list(map(cell_text, grid.rows[row]))
    has_number = any(kind_of(cell) == "number" and not is_year(cell) for cell in cells)
    return has_number or kind_of(cells[0]) in VALUES


def _has_merged_labels(rows: list[Row]) -> bool:
    """Whether the first column's labels seem centred beside groups of rows.

    Labels at the top of their groups are left to `checks/outline_labels.py`.
    """
    labels = [row[0] for row in rows if row[0]]
    is_sparse = 1 < len(labels) <= len(rows) * (1 - _LEAST_EMPTY)
    if not is_sparse or rows[0][0] or any(a == b for a, b in pairwise(labels)):
        return False
    return all(kind_of(label) == "text" or is_year(label) for label in labels)


def _is_loose_text(row: Row) -> bool:
    """Whether the row is a single text that may be a wrapped line.

    A group's heading is alone in its row too, but in the first column and with a capital.
    """
    cells = list(filter(None, row))
    is_text = len(cells) == 1 and kind_of(cells[0]) == "text"
    return is_text and (not row[0] or row[0][0].islower())
