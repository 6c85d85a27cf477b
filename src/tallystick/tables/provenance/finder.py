"""The rows behind cells of several queries, whose files are read once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import duckdb

from tallystick.core.errors import ToolError
from tallystick.tables.catalog import Catalog
from tallystick.tables.engine import Engine
from tallystick.tables.execute import RESULT, execute
from tallystick.tables.export.table import table_bytes
from tallystick.tables.provenance.cell_rows import BoundQuery
from tallystick.tables.provenance.left_out import left_out
from tallystick.tables.provenance.results import Provenance, SourceRows
from tallystick.tables.provenance.row_ids import ROW_KEY, RowsUnknown
from tallystick.tables.results import QueryResult
from tallystick.tables.sql import exact, statistics, tree
from tallystick.tables.sql.analysis import mentioned_columns
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.references import bind_tables
from tallystick.tables.text import short_text
from tallystick.tables.view import View
from tallystick.workspace.paths import Workspace

_SHOWN_ROWS = 5


@contextmanager
def row_finder(queries: Iterable[str], workspace: Workspace) -> Iterator["RowFinder"]:
    with Engine(workspace.root) as engine:
        yield RowFinder(engine, Catalog(engine, workspace), queries)


class RowFinder:
    def __init__(self, engine: Engine, catalog: Catalog, queries: Iterable[str]) -> None:
        self._engine = engine
        self._queries: dict[str, tuple[BoundQuery, set[str]] | str] = {}
        self._keys: dict[View, list[str]] = {}
        engine.rows(exact.MACROS + statistics.MACROS)
        loaded = {}
        for sql in dict.fromkeys(queries):
            try:
                query = tree.parse(engine, sql)
                loaded[sql] = query, bind_tables(query, catalog.view)
            except (ToolError, duckdb.Error) as error:
                self._queries[sql] = f"the query now fails ({error})"
        engine.lock()
        for sql, (query, views) in loaded.items():
            try:
                self._queries[sql] = BoundQuery(engine, query, views), mentioned_columns(query)
            except RowsUnknown as reason:
                self._queries[sql] = str(reason)
            except (ToolError, duckdb.Error, RecursionError):
                self._queries[sql] = "the query has a form that can't be followed"

    def rows_behind(self, sql: str, row: Sequence[str], column: int) -> Provenance:
        """`row` has the texts of one row of the result, and `column` counts from 0."""
        known = self._queries[sql]
        if isinstance(known, str):
            return Provenance(untold=known)
        try:
            return self._provenance(*known, row, column)
        except (RowsUnknown, ToolError) as reason:
            return Provenance(untold=str(reason))

    def csv(self) -> bytes:
        """Every row that was found so far, under the columns of all their tables."""
        selects = [self._rows_sql(view, " UNION ".join(keys)) for view, keys in self._keys.items()]
        sql = " UNION ALL BY NAME ".join(f"({select})" for select in selects)
        execute(self._engine, tree.parse(self._engine, sql), [])
        names = [name for name, _ in self._engine.columns(sql)]
        (count,) = self._engine.row(f"SELECT count(*) FROM {RESULT}")
        result = QueryResult(columns=names, rows=[], row_count=count)
        return table_bytes(self._engine, result, ".csv")

    def _provenance(
        self, query: BoundQuery, mentioned: set[str], row: Sequence[str], column: int
    ) -> Provenance:
        found = query.find(row, column)
        followed = sorted(found.annotator.followed)
        if not followed:
            raise RowsUnknown("the value comes from the query's own text, and from no table")
        rows = []
        for view in dict.fromkeys(query.references.views[number] for number in followed):
            keys = query.references.keys_sql(found.ids, view, followed)
            self._keys.setdefault(view, []).append(keys)
            rows.append(self._source_rows(view, keys))
        count = found.equal_rows
        note = f"The result has {count} rows that are alike. These went into any of them."
        omitted = list(left_out(self._engine, query, found, mentioned))
        return Provenance(rows, omitted, [note] if count > 1 else [])

    def _source_rows(self, view: View, keys: str) -> SourceRows:
        (count,) = self._engine.row(f"SELECT count(*) FROM (SELECT DISTINCT * FROM ({keys}))")
        first = self._engine.rows(f"{self._rows_sql(view, keys)} LIMIT {_SHOWN_ROWS}")
        names = ["_file", "_row", *(column.name for column in view.columns.values())]
        texts = [["" if value is None else short_text(value) for value in row] for row in first]
        return SourceRows(view.label, count, view.rows, names, texts)

    def _rows_sql(self, view: View, keys: str) -> str:
        return (
            f"SELECT _file, _row, {view.own_columns} FROM {identifier(view.with_details)} "
            f"WHERE {ROW_KEY} IN ({keys}) ORDER BY _table, _row"
        )
