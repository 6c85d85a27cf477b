"""A row that appears twice in one table, id and all, as when an export repeats an order."""

from collections.abc import Iterator

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import data_rows
from tallystick.tables.checks.used_rows import uses_rows
from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.table import Table
from tallystick.tables.words import ID_HEADER

_MAX_ROWS = 200_000
"""Comparing whole rows of a larger table would cost more than the query."""
_MAX_SHARE = 0.25
_MOST_LISTED = 1000


def duplicate_rows(analysis: Analysis) -> Iterator[str]:
    functions = {tree.function_name(call) for s in analysis.scopes for call in s.aggregates}
    if not functions & {"sum", "avg", "count_star"} or any(map(_may_remove_them, analysis.nodes())):
        return
    for view in analysis.views:
        if len(view.tables) == 1:
            for warning, rows in duplicates_in(analysis.engine, view.tables[0]):
                if len(rows) > _MOST_LISTED or uses_rows(analysis, view, 0, rows):
                    yield warning


def _may_remove_them(node: tree.Node) -> bool:
    is_distinct = node.get("type") == "DISTINCT_MODIFIER"
    return is_distinct or bool(node.get("qualify") or node.get("having"))


def duplicates_in(engine: Engine, table: Table) -> Iterator[tuple[str, list[int]]]:
    """A warning, and the row number of the last copy of each repeated row.

    Two real sales can look alike, so the first column must be an id that only the copies share.
    """
    key = table.columns[0]
    if not (ID_HEADER.search(key.name) and len(table.columns) > 2 and table.rows <= _MAX_ROWS):
        return
    source = f"{data_rows(table)} AND {key.value} IS NOT NULL"
    rows, ids = engine.row(f"SELECT count(*), count(DISTINCT {key.value}) FROM {source}")
    if not 0 < rows - ids <= rows * _MAX_SHARE:
        return
    cells = ", ".join(column.value for column in table.columns)
    different, repeats = engine.row(
        "SELECT count(*), list(last ORDER BY last) FILTER (n > 1) "
        f"FROM (SELECT count(*) AS n, max({table.row}) AS last FROM {source} GROUP BY {cells})"
    )
    if different == ids:
        warning = (
            f'{table.name} has {counted(rows - ids, "exact repeat")} of a row, "{key.name}" and '
            f"all, as in {table.unit} {repeats[0]}. Each is counted again"
        )
        yield warning, repeats
