"""One page of a table, as the web page shows it."""

from tallystick.core.errors import ToolError
from tallystick.server.limits import TABLE_PAGE_ROWS
from tallystick.server.replies import TableView
from tallystick.tables.query import run_query
from tallystick.tables.sql.quoting import literal
from tallystick.tables.summary import describe
from tallystick.tables.text import value_text
from tallystick.workspace.paths import Workspace


def table_view(workspace: Workspace, name: str, offset: int) -> TableView:
    found = describe(name, workspace)
    if not found.tables:
        raise ToolError(f'"{name}" holds no table that can be read.')
    table = found.tables[0]
    sql = f"SELECT _row, * FROM {literal(table.name)} LIMIT {TABLE_PAGE_ROWS} OFFSET {offset}"
    result = run_query(sql, workspace)
    return TableView(
        names=[each.name for each in found.tables] + found.more,
        name=table.name,
        row_count=table.rows,
        columns=["Row", *result.columns[1:]],
        rows=[["" if cell is None else value_text(cell) for cell in row] for row in result.rows],
        notes=list(table.notes),
        warnings=list(table.warnings),
    )
