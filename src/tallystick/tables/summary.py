"""Describing a file's tables: their columns, their values, and how they were read."""

import threading

import duckdb

from tallystick.core.errors import ToolError
from tallystick.tables.catalog import Catalog
from tallystick.tables.checks.file_warnings import column_doubts
from tallystick.tables.checks.unread_cells import unread_in
from tallystick.tables.engine import Engine, Stopped
from tallystick.tables.results import ColumnSummary, Description, TableSummary
from tallystick.tables.sql.errors import first_sentence
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.view import View, ViewColumn
from tallystick.workspace.paths import Workspace

MAX_TABLES = 20
_USUAL_VALUES = 12
_MAX_VALUE_CHARS = 80


def describe(
    name: str, workspace: Workspace, *, stop: threading.Event | None = None
) -> Description:
    """Describes a file's tables, or raises `ToolError`. Another thread can set `stop` to cancel."""
    with Engine(workspace.root, stop=stop) as engine:
        catalog = Catalog(engine, workspace)
        names = catalog.table_names(name)
        tables, more = [], names[MAX_TABLES:]
        for each in names[:MAX_TABLES]:
            try:
                tables.append(_summary(engine, catalog.view(each)))
            except (ToolError, duckdb.Error) as error:
                if len(names) == 1 or isinstance(error, Stopped):
                    raise ToolError(
                        first_sentence(error) if isinstance(error, duckdb.Error) else str(error)
                    ) from None
                more.append(f"{each} ({first_sentence(error)})")
        return Description(tables, more, catalog.files, catalog.listings)


def _summary(engine: Engine, view: View) -> TableSummary:
    warnings = [
        f"{table.name}: {warning}"
        for table in view.tables
        for warning in (*table.warnings, *(doubt for doubt, _ in table.doubtful_rows))
    ]
    for column in view.columns.values():
        warnings += column_doubts(view, column)
        warnings += unread_in(engine, view, column) if column.unread else ()
    prefix = f"{view.label}: "
    return TableSummary(
        view.label,
        view.rows,
        tuple(_column_summary(engine, view, column) for column in view.columns.values()),
        tuple(note.removeprefix(prefix) for note in view.notes()),
        tuple(warning.removeprefix(prefix) for warning in warnings),
    )


def _column_summary(engine: Engine, view: View, column: ViewColumn) -> ColumnSummary:
    name = identifier(column.name)
    source = identifier(view.with_details)
    values = f"SELECT {name} AS v, count(*) AS n, min(_row) AS r FROM {source} GROUP BY 1"
    has_range = column.type not in ("text", "boolean")
    shown = "min(v)::VARCHAR, max(v)::VARCHAR, NULL"
    if not has_range:
        usual = f"arg_min(left(v::VARCHAR, {_MAX_VALUE_CHARS}), (-n, r), {_USUAL_VALUES})"
        shown = f"NULL, NULL, {usual} FILTER (v IS NOT NULL)"
    empty, distinct, lowest, highest, common = engine.row(
        f"SELECT coalesce(sum(n) FILTER (v IS NULL), 0), count(v), {shown} FROM ({values})"
    )
    [unread] = engine.row(f"SELECT mode({column.unread}) FROM {source}") if column.unread else [""]
    return ColumnSummary(
        column.name,
        column.type,
        empty,
        distinct,
        lowest or "",
        highest or "",
        tuple(common or ()),
        (unread or "").strip()[:_MAX_VALUE_CHARS],
    )
