"""Which of a table's rows a query uses, and how many."""

from collections.abc import Sequence

from tallystick.core.facts import TableUse
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.scopes import Detail, Scope
from tallystick.tables.view import View


def table_uses(analysis: Analysis) -> list[TableUse]:
    return [TableUse(view.label, view.rows, _rows_used(analysis, view)) for view in analysis.views]


def _rows_used(analysis: Analysis, view: View) -> int | None:
    """How many rows pass the filters and joins. None if that is unknown."""
    reads = analysis.readings(view)
    if reads is None:
        return None
    if any(_takes_every_row(scope) for scope, _ in reads):
        return view.rows
    rows = " UNION ALL ".join(scope.rows_sql({"_id": Detail(path)}) for scope, path in reads)
    found = analysis.ask(f"SELECT count(DISTINCT _id) FROM ({rows})")
    return found[0][0] if found else None


def _takes_every_row(scope: Scope) -> bool:
    source = scope.node["from_table"]
    is_whole = source["type"] == "BASE_TABLE" and not source.get("sample")
    return is_whole and not scope.node["where_clause"] and not scope.node["sample"]


def uses_rows(analysis: Analysis, view: View, table: int, rows: Sequence[int]) -> bool:
    """Whether any of these rows of the view's nth table may reach the result."""
    return uses_rows_where(analysis, view, among_rows(table, rows))


def uses_rows_where(analysis: Analysis, view: View, test: str) -> bool:
    """Whether any row for which this condition on the view holds may reach the result."""
    reads = analysis.readings(view)
    return reads is None or any(
        analysis.ask(f"FROM ({scope.rows_sql({'_is': Detail(path, test)})}) WHERE _is LIMIT 1")
        != []
        for scope, path in reads
    )


def among_rows(table: int, rows: Sequence[int]) -> str:
    """A condition on a view's details, which holds for these rows of its nth table."""
    return f"(_table = {table} AND _row IN ({', '.join(map(str, rows))}))"
