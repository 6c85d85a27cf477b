"""A query that picks rows or columns by position, where other data may be today.

No copy is kept of a file that was only queried, so today's table is compared with the words beside
the number.
"""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from tallystick.core.errors import ToolError
from tallystick.core.facts import Queried
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.code.query_text import picks_rows_by_place, without_file_names
from tallystick.receipts.extract.total_words import is_only_total
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.replay.rankings import Rankings
from tallystick.receipts.replay.sources.requery import result_grid
from tallystick.tables.provenance.finder import row_finder
from tallystick.tables.query import run_query
from tallystick.tables.sql.quoting import literal
from tallystick.workspace.paths import Workspace

_ROWS = lazy_pattern(r'(?i)\b_row"?\s*(?:[<>=!]|(?:not\s+)?(?:in|between)\b)')
_COLUMNS = lazy_pattern(r"#[0-9]")
_MOST_ROWS = 10_000


def filters_on_row_number(origin: Origin) -> bool:
    """Whether the query filters on `_row`, and its result has no label to identify the row."""
    if origin.kind != "query" or not _ROWS.search(origin.detail):
        return False
    labels = (label for at in range(origin.grid.result_rows) for label in origin.grid.row(at).name)
    return all(each in origin.paths or f"'{each}'" in origin.detail for each in labels)


def picks_columns_by_number(origin: Origin) -> bool:
    return origin.kind == "query" and bool(_COLUMNS.search(without_file_names(origin.detail)))


class QueryToday:
    """The tables that a query reads today, and which of their rows give its `result`."""

    def __init__(self, query: Queried, result: Grid, workspace: Workspace) -> None:
        self._query = query
        self._result = result
        self._workspace = workspace

    @cached_property
    def tables(self) -> list[Grid]:
        """The query's tables today. Each starts with the columns `_file` and `_row`."""

        selects = (f"SELECT _file, _row, * FROM {literal(e.name)}" for e in self._query.tables)
        try:
            results = [run_query(sql, self._workspace, max_rows=_MOST_ROWS) for sql in selects]
        except ToolError:
            return []
        return list(map(result_grid, results))

    def picks_rows_named(self, texts: Sequence[str]) -> bool:
        """Whether the rows that the query takes today are those that the words name.

        The first of the `texts` that names any row counts. A range of rows need not be named.
        """
        named = next(filter(None, map(self._named_in, texts)), set())
        if picks_rows_by_place(self._query.sql):
            # With several rows and several figures, two labels may have changed places.
            is_clear = len(self._picked) == 1 or "\t" not in self._result.lines[0]
            return bool(named) and named == self._picked and is_clear
        return not named or named <= self._picked

    def _named_in(self, text: str) -> set[tuple[str, str]]:
        return {
            (row.labels[0], Cell(table.relocator.now, row, 1).text)
            for table in self._labelled
            for row in table.named_in(text)
            if not any(map(is_only_total, row.name))
        }

    @cached_property
    def _labelled(self) -> list[Rankings]:
        return [Rankings(CellRelocator(grid, grid)) for grid in self.tables]

    @cached_property
    def _picked(self) -> set[tuple[str, str]]:
        """The file and the number of each row that goes into the result. Empty if unknown."""

        sql, grid = self._query.sql, self._result
        cells = grid.lines[0].split("\t")
        with suppress(ToolError), row_finder([sql], self._workspace) as finder:
            found = [finder.rows_behind(sql, cells, at) for at in range(len(cells))]
            if grid.result_rows == 1 and any(each.rows for each in found):
                _, *rows = csv.reader(io.StringIO(finder.csv().decode()))
                return {(row[0], row[1]) for row in rows}
        return set()
