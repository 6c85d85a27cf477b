"""Running a query again, to see what it gives today."""

import threading
from collections.abc import Set

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Place, ResultRows, RowCount
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.replay.current_value import CurrentSource
from tallystick.receipts.replay.inputs import changed_inputs, naming
from tallystick.tables.results import QueryResult
from tallystick.tables.text import short_text
from tallystick.workspace.paths import Workspace


def requery(
    origin: Origin, workspace: Workspace, stop: threading.Event, own: Set[str]
) -> tuple[CurrentSource, set[str]]:
    """With the files that have changed. `own` are those that the run made, which are no change."""
    from tallystick.tables.query import run_query

    assert origin.evidence
    changed = changed_inputs(origin.evidence, workspace) - own
    if not any(isinstance(place, RowCount) for _, place in origin.grid.places):
        # A table's description has no query to run, and holds while its file is the same.
        return CurrentSource(None, naming(changed), is_same=not changed), changed
    try:
        result = run_query(origin.detail, workspace, stop=stop)
    except ToolError as error:
        return CurrentSource(None, f"the query now fails ({error})"), changed
    # A glob may have gained or lost a file.
    paths = {each.path for each in result.files} ^ {each.path for each in origin.evidence.files}
    changed = changed - {each.path for each in origin.evidence.listings} | paths
    grid = _grid(result)
    cause = naming(changed) or "the query gives another value"
    is_same = grid.index.text == origin.index.text
    return CurrentSource(grid, cause, is_same, currencies=tuple(result.currencies)), changed


def _grid(result: QueryResult) -> Grid:
    rows = "\n".join("\t".join(map(short_text, row)) for row in result.rows)
    pieces: list[tuple[str, Place | None]] = [(rows, ResultRows(tuple(result.columns)))] * bool(
        rows
    )
    pieces.append((str(result.row_count), RowCount("result")))
    for at, use in enumerate(result.tables):
        if use.rows_used not in (None, use.rows_read):
            pieces.append((str(use.rows_used), RowCount("used", at)))
        pieces.append((str(use.rows_read), RowCount("read", at)))
    return Grid.of(pieces, is_query=True)
