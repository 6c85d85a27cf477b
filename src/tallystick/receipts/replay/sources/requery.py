"""Running a query again, to see what it returns today."""

import dataclasses
import os
import threading
from collections.abc import Set

from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Part, Place, ResultRows, RowCount
from tallystick.core.facts import Queried
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.findings import CurrentSource
from tallystick.receipts.replay.sources.scratch import Scratch
from tallystick.receipts.replay.sources.source_files import changed_inputs, changed_text
from tallystick.tables.engine import Engine
from tallystick.tables.export.table import table_bytes
from tallystick.tables.query import run_query
from tallystick.tables.results import BELOW_THE_RANGE, DESCRIPTION_OF, IN_ONE_CURRENCY, QueryResult
from tallystick.tables.summary import describe
from tallystick.tables.text import short_text, summary_lines
from tallystick.tables.unseen import UNKNOWN
from tallystick.workspace.paths import Workspace


def requery(
    origin: Origin,
    workspace: Workspace,
    stop: threading.Event | None = None,
    own: Set[str] = frozenset(),
) -> tuple[CurrentSource, set[str]]:
    """Today's result, and the inputs that have changed, apart from the run's `own` files."""

    changed = changed_inputs(origin.evidence, workspace) - own
    if origin.is_description:
        if not (changed or own):
            return CurrentSource(is_same=True), changed
        return _describe_again(origin, workspace, stop, changed), changed
    try:
        result = run_query(origin.detail, workspace, stop=stop)
    except ToolError as error:
        return CurrentSource(None, f"the query now fails ({error})"), changed
    # A glob may have gained or lost a file.
    paths = {each.path for each in result.files} ^ origin.paths
    changed = changed - {each.path for each in origin.evidence.listings} | paths
    if changed and (difference := _reads_something_else(origin, result)):
        return CurrentSource(None, f"{changed_text(changed)}, and {difference}"), changed
    grid = result_grid(result)
    cause = changed_text(changed) or "the query gives another value"
    is_same = (grid.index.text, grid.names) == (origin.index.text, origin.grid.names)
    remarks = (*result.currencies, *result.notes)
    is_new = changed or not is_same
    query = Queried(origin.detail, result.row_count, tuple(result.tables)) if is_new else None
    now = CurrentSource(grid, cause, is_same, remarks=remarks, query=query)
    return _with_what_is_new(now, origin, result) if changed else now, changed


def _with_what_is_new(now: CurrentSource, origin: Origin, result: QueryResult) -> CurrentSource:
    """Adds new warnings and skipped data: a filter may miss a new row, such as one spelt `Open`."""
    warning = next((each for each in result.warnings if each not in origin.warnings), "")
    (then,) = origin.facts(Queried)
    if then.unseen is None:
        return dataclasses.replace(now, new_warning=warning, unseen=UNKNOWN)
    unseen = result.unseen.without(set(then.unseen))
    # Rows that were added, or edited in a column that the query uses, explain any other change.
    has_same_rows = [e.rows_used for e in then.tables] == [e.rows_used for e in result.tables]
    if not (has_same_rows and now.grid and _result_lines(now.grid) == _result_lines(origin.grid)):
        unseen = replace(unseen, cells=())
    return dataclasses.replace(now, new_warning=warning, unseen=unseen)


def _result_lines(grid: Grid) -> list[str]:
    return sorted(grid.lines[: grid.result_rows])


def _describe_again(
    origin: Origin, workspace: Workspace, stop: threading.Event | None, changed: Set[str]
) -> CurrentSource:
    """Describes the table again, keeping only the lines that the original source had."""

    name = origin.detail.removeprefix(DESCRIPTION_OF)
    if origin.evidence.listings and name in origin.paths:
        # A glob that matched one file was described under that file's name.
        name = origin.evidence.listings[0].path
    try:
        found = describe(name, workspace, stop=stop)
    except ToolError as error:
        return CurrentSource(None, f"its table can no longer be read ({error})")
    cause = changed_text(changed) or "its table has changed"
    if not found.tables:
        return CurrentSource(None, cause)
    table, had = found.tables[0], {place for _, place in origin.grid.places}
    parts = [Part("rows"), *(Part(column.name) for column in table.columns)]
    lines = zip((data for _, data in summary_lines(table)), parts, strict=True)
    grid = Grid.of([(data, part) for data, part in lines if data and part in had], is_query=True)
    is_same = grid.index.text == origin.index.text
    return CurrentSource(grid, cause, is_same, remarks=table.notes if changed else ())


def save_again(sql: str, path: str, scratch: Scratch, stop: threading.Event) -> None:
    """Recreates, in the scratch copy, the table that a query saved. Raises `ToolError`."""

    def export(engine: Engine, result: QueryResult) -> None:
        with scratch.copy.replacing(path) as file:
            file.write(table_bytes(engine, result, os.path.splitext(path)[1].lower()))

    run_query(sql, scratch.copy, max_rows=1, stop=stop, export=export)


def _reads_something_else(origin: Origin, result: QueryResult) -> str:
    """The same query may read another sheet today, or a range that no longer fits its table."""
    for then in origin.facts(Queried):
        for old, new in zip(then.tables, result.tables, strict=False):
            if old.name != new.name and not origin.evidence.listings:
                return f"the query now reads {new.name}"
        for note in result.notes:
            if BELOW_THE_RANGE in note and note not in then.notes:
                return "its table now ends elsewhere than the range that the query names"
        for warning in result.warnings:
            if IN_ONE_CURRENCY in warning and warning not in then.warnings:
                return warning
    return ""


def result_grid(result: QueryResult) -> Grid:
    rows = "\n".join("\t".join(map(short_text, row)) for row in result.rows)
    pieces: list[tuple[str, Place | None]] = []
    if rows:
        pieces.append((rows, ResultRows(tuple(result.columns))))
    pieces.append((str(result.row_count), RowCount("result")))
    for at, use in enumerate(result.tables):
        if use.rows_used not in (None, use.rows_read):
            pieces.append((str(use.rows_used), RowCount("used", at)))
        pieces.append((str(use.rows_read), RowCount("read", at)))
    return Grid.of(pieces, is_query=True)
