"""A label that appears only in the first row of its group, as in a pivot table or a statement."""

from collections.abc import Iterator
from itertools import takewhile

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import data_rows
from tallystick.tables.engine import Engine
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.table import Column, Table

_LEAST_EMPTY = 1 / 3


def outline_labels(analysis: Analysis) -> Iterator[str]:
    """No warning if the query fills in or tests for empty cells, since its writer knows of them."""
    nodes = analysis.nodes()
    if any(each.get("ignore_nulls") or each.get("type") == "OPERATOR_IS_NULL" for each in nodes):
        return
    for view in analysis.views:
        used = {column.name for column in analysis.used_columns(view)}
        for table in view.tables:
            for column in (each for each in _sparse_labels(table) if each.name in used):
                if empty := _cells_below_labels(analysis.engine, table, column):
                    yield (
                        f'{table.name}: column "{column.name}" has {counted(empty, "empty cell")}, '
                        "each of which may belong to the label above it. To fill them in, use "
                        f"last_value({identifier(column.name)} IGNORE NULLS) OVER (ORDER BY _row)"
                    )


def _sparse_labels(table: Table) -> Iterator[Column]:
    """The leading columns that hold labels with many gaps. The last column is never a label."""

    def is_sparse(column: Column) -> bool:
        has_gaps = 1 < (column.filled or 0) <= table.rows * (1 - _LEAST_EMPTY)
        return has_gaps and column.type in ("text", "date") and not column.unread

    return takewhile(is_sparse, table.columns[:-1] if table.unit != "record" else ())


def _cells_below_labels(engine: Engine, table: Table, column: Column) -> int:
    """The number of empty cells, or 0 if the column is not an outline.

    In an outline, the first row has a label and no label repeats the one before it.
    """
    empty, is_outline = engine.row(
        "SELECT count(*) - count(label), "
        "bool_and(coalesce(label, above) IS NOT NULL AND label IS DISTINCT FROM above) "
        f"FROM (SELECT {column.value} AS label, lag({column.value} IGNORE NULLS) "
        f"OVER (ORDER BY {table.row}) AS above FROM {data_rows(table)})"
    )
    return int(empty) if is_outline else 0
