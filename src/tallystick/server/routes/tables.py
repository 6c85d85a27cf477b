"""Looking at the tables in a workspace's file."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from tallystick.core.errors import ToolError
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
    """DuckDB is slow to import, so the import also happens off the event loop."""
    from tallystick.server.table_view import table_view

    return table_view(workspace, name, offset)
