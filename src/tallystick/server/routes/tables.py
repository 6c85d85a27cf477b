"""Looking at the tables in a workspace's file."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from tallystick.core.errors import ToolError
from tallystick.server.limits import TABLE_PAGE_ROWS
from tallystick.server.openapi import gives, refuses
from tallystick.server.replies import TableView, reply
from tallystick.server.routes.context import TheService
from tallystick.server.routes.files import OwnWorkspace
from tallystick.workspace.paths import Workspace

router = APIRouter(tags=["files"], responses=refuses(400, 422))


@router.get("/agent/tables", responses=gives(TableView, "A page of a table, and how it was read."))
async def view_table(
    service: TheService,
    workspace: OwnWorkspace,
    name: Annotated[str, Query(max_length=4096, description="A file, or one of its `names`.")],
    offset: Annotated[int, Query(ge=0, le=10**12)] = 0,
) -> Response:
    try:
        async with service.heavy_work:
            view = await asyncio.to_thread(_view, workspace, name, offset)
    except ToolError as error:
        raise HTTPException(400, service.runs.redact(str(error))) from None
    return reply(service.runs.redact.struct(view))


def _view(workspace: Workspace, name: str, offset: int) -> TableView:
    from tallystick.tables.query import run_query
    from tallystick.tables.sql.quoting import literal
    from tallystick.tables.summary import describe
    from tallystick.tables.text import value_text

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
