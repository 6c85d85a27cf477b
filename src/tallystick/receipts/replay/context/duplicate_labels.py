"""Whether another row has since gained the labels that identified a figure's row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import islice, product

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import PERIOD, has_a_date, is_named_in, names_a_day
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.rows import Row
from tallystick.receipts.replay.findings import SAME, ChangedCell, Finding, doubted
from tallystick.receipts.replay.sources.source_files import is_search

_DATE_OR_TIME = lazy_pattern(rf"{PERIOD.pattern}|\b[0-9][0-9T:/-]*Z?\b")


class DuplicateLabels:
    """Each grid is indexed once, since many searches or pages may share today's file."""

    def __init__(self, goal: str) -> None:
        self._goal = goal
        self._lines = cache(_lines_by_label)
        self._wordings = cache(_count_wordings)

    def check(self, changed: ChangedCell) -> Finding:
        """`West sold 450` was true of West's only row, and may not be once there is a second."""
        sentence = changed.claim.sentence
        said = [terms(each) for each in (sentence.text, sentence.block.lead, self._goal)]
        # A setting that ends with a semicolon looks like a table's row, but has no heading.
        is_a_row = changed.cell.row.is_table and (changed.cell.heading or is_search(changed.origin))
        shared_name = self._of_a_row if is_a_row else self._of_a_line
        name = shared_name(changed, said, names_a_day(sentence.text))
        return doubted(changed.cause, f"it has another row for {', '.join(name)}") if name else SAME

    def _of_a_row(self, changed: ChangedCell, said: list[Terms], is_dated: bool) -> Sequence[str]:
        """The row's labels that are newly shared. A date outside the sentence must be the row's."""
        then, row = changed.cell.grid, changed.cell.row
        labels = _labels_and_id(then, row) if changed.cell.column else row.name
        named = [e for e in labels if (is_dated and has_a_date(e)) or is_named_in(e, said)]
        before, after = (
            _common([self._lines(grid)[then.sheet_of(row.line), label] for label in named])
            for grid in (then, changed.now)
        )
        return named if before == 1 < after else ()

    def _of_a_line(self, changed: ChangedCell, said: list[Terms], is_dated: bool) -> Sequence[str]:
        """`Raised: 450` under `1 June` may be followed by another under `1 July`."""
        then, row = changed.cell.grid, changed.cell.row
        section = then.section(row)
        is_scoped = not is_search(changed.origin) and is_named_in(section, said)
        dates = PERIOD.findall(" ".join(row.name))
        is_dated = is_dated or any(is_named_in(each, said) for each in dates)
        key = section if is_scoped else None, row.name if is_dated else _undated(row)
        has_more = self._wordings(changed.now)[key] > self._wordings(then)[key]
        return row.name if has_more else ()


def _lines_by_label(grid: Grid) -> defaultdict[tuple[str, str], set[int]]:
    found = defaultdict(set)
    for row in CellRelocator(grid, grid).rows_now:
        for label in _labels_and_id(grid, row):
            found[grid.sheet_of(row.line), label].add(row.line)
    return found


def _count_wordings(grid: Grid) -> Counter[object]:
    """Counts each line with and without its section, and with and without its dates."""
    rows = CellRelocator(grid, grid).rows_now
    return Counter(
        key for e in rows for key in product((grid.section(e), None), (e.name, _undated(e)))
    )


def _undated(row: Row) -> str:
    return " ".join(_DATE_OR_TIME.sub("", " ".join(row.name)).split())


def _labels_and_id(grid: Grid, row: Row) -> tuple[str, ...]:
    """A whole number in a table's first column, such as an order's, names its row too."""
    first = Cell(grid, row, 0).text if row.is_table else ""
    return (first, *row.name) if first.isdigit() else row.name


def _common(sets: list[set[int]]) -> int:
    """How many lines are in all the sets. Counting stops at two, to keep the time linear."""
    shared = (
        line for line in min(sets, key=len, default=set()) if all(line in each for each in sets)
    )
    return len(list(islice(shared, 2)))
