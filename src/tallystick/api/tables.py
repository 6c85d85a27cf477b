"""`tallystick.query`: exact SQL on a folder's tables, with no model."""

import os

from tallystick.core.errors import UsageError
from tallystick.runtime.workspaces import TOO_BROAD, choose_workspace
from tallystick.settings import load_settings
from tallystick.tables.limits import MAX_RESULT_ROWS
from tallystick.tables.query import run_interruptibly
from tallystick.tables.results import QueryResult
from tallystick.workspace.paths import Workspace


def query(
    sql: str, workspace: str | os.PathLike[str] | None = None, *, max_rows: int = MAX_RESULT_ROWS
) -> QueryResult:
    """Run one SELECT, such as `SELECT sum(amount) FROM 'sales.csv'`. Raises `ToolError`."""
    if max_rows < 0:
        raise UsageError("max_rows can't be negative")
    settings = load_settings()
    chosen = choose_workspace(workspace or settings.workspace)
    if not chosen.files:
        raise UsageError(TOO_BROAD.replace("-w", "workspace="))
    return run_interruptibly(sql, Workspace(chosen.path, settings.home), max_rows)
